(class_declaration name: (_) @name body: (_) @body) @Class
(function_declaration name: (_) @name body: (_) @body) @Function
(generator_function_declaration name: (_) @name body: (_) @body) @Function
((method_definition name: (_) @name body: (_) @body) @Constructor (#eq? @name "constructor"))
(method_definition name: (_) @name body: (_) @body) @Method
((export_statement value: (class body: (_) @body)) @Class (#set! name "default"))
((export_statement value: [(function_expression body: (_) @body) (arrow_function body: (_) @body)]) @Function
  (#set! name "default"))
((export_statement value: [(object) (call_expression)]) @Variable (#set! name "default"))

; A name that is given a function or a class.
(variable_declarator
  name: (identifier) @name
  value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (generator_function body: (_) @body)]) @Function
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @Class
(pair key: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @Method
((expression_statement
  (assignment_expression
    left: (member_expression object: (member_expression object: (identifier) @scope property: (_) @_prototype) property: (_) @name)
    right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @Method
  (#eq? @_prototype "prototype"))
((expression_statement
  (assignment_expression
    left: (member_expression object: (_) @_exports property: (_) @name)
    right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @Function
  (#any-of? @_exports "exports" "module.exports" "this"))
((expression_statement
  (assignment_expression
    left: (_) @_exports
    right: [(function_expression name: (_) @name body: (_) @body) (class name: (_) @name body: (_) @body)])) @Function
  (#eq? @_exports "module.exports"))
(expression_statement
  (assignment_expression
    left: (member_expression object: (identifier)) @name
    right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)])) @Function

; What `require` binds is an import.
((variable_declarator
  name: [(identifier) @name
         (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)])]
  value: [(call_expression function: (identifier) @_require)
          (member_expression object: (call_expression function: (identifier) @_require))]) @Variable
  (#eq? @_require "require") (#set! skip))
(lexical_declaration "const" (variable_declarator name: (identifier) @name) @Constant)
(variable_declarator
  name: [(identifier) @name
         (array_pattern [(identifier) @name (rest_pattern (identifier) @name)])
         (object_pattern
           [(shorthand_property_identifier_pattern) @name
            (pair_pattern value: (identifier) @name)
            (object_assignment_pattern left: (shorthand_property_identifier_pattern) @name)
            (rest_pattern (identifier) @name)])]) @Variable
((variable_declarator value: (object (pair key: (_) @name) @Property)) (#set! local))

[(arrow_function) (function_expression) (generator_function) (class_static_block) (for_statement) (for_in_statement)] @block
