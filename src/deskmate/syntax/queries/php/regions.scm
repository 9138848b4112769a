(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (text)] @string
(encapsed_string [(variable_name) (member_access_expression) (member_call_expression) (subscript_expression)] @code)
(heredoc_body [(variable_name) (member_access_expression) (member_call_expression) (subscript_expression)] @code)
(argument name: (_) @keyword_argument)
(namespace_use_declaration) @import
