(comment) @comment
(string) @string
(expression_statement . (string) @docstring .)
(interpolation) @code
(format_specifier) @string
(format_expression) @code
(keyword_argument name: (identifier) @keyword_argument)
[(import_statement) (import_from_statement) (future_import_statement)] @import
(expression_statement . (string) @indentable .)
