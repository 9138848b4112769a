(function_declaration name: (method_index_expression) @name body: (_)? @body) @Method
(function_declaration name: (_) @name body: (_)? @body) @Function
(assignment_statement
  (variable_list . name: [(identifier) (dot_index_expression)] @name)
  (expression_list . value: (function_definition body: (_)? @body))) @Function
(field name: (identifier) @name value: (function_definition body: (_)? @body)) @Function

; What `require` binds is an import.
((assignment_statement (variable_list name: (_) @name) (expression_list . (function_call name: (identifier) @_require))) @Variable
  (#eq? @_require "require") (#set! secondary))
(variable_declaration (assignment_statement (variable_list name: (identifier) @name)) @Variable)
(variable_declaration (variable_list name: (identifier) @name)) @Variable
(chunk (assignment_statement (variable_list name: [(identifier) (dot_index_expression)] @name)) @Variable)
(block) @block
