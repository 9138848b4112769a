(class_definition name: (_) @name body: (_) @body) @Class
((function_definition name: (_) @name body: (_) @body) @Constructor (#eq? @name "__init__"))
(function_definition name: (_) @name body: (_) @body) @Function

((expression_statement (assignment left: (identifier) @name)) @Constant (#match? @name "^[A-Z_][A-Z0-9_]*$"))
(expression_statement
  (assignment
    left: [(identifier) @name
           (pattern_list [(identifier) @name (list_splat_pattern (identifier) @name)])
           (tuple_pattern [(identifier) @name (list_splat_pattern (identifier) @name)])
           (list_pattern [(identifier) @name (list_splat_pattern (identifier) @name)])])) @Variable
(expression_statement
  (assignment
    right: [(assignment left: (identifier) @name)
            (assignment right: (assignment left: (identifier) @name))
            (assignment right: (assignment right: (assignment left: (identifier) @name)))])) @Variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @Variable
