(namespace_definition name: (_) @name body: (_) @body) @Namespace
(class_specifier name: (_) @name body: (_) @body) @Class
(alias_declaration name: (_) @name) @Class
(concept_definition name: (_) @name) @Interface
((friend_declaration (declaration declarator: (_) @name) @Function) (#set! skip))
(function_definition
  !type
  declarator: (function_declarator declarator: (qualified_identifier name: (identifier))) @name
  body: (_)? @body) @Constructor
(field_declaration_list
  (function_definition !type declarator: (function_declarator declarator: (identifier) @name) body: (_)? @body) @Constructor)
(field_declaration_list
  (declaration !type declarator: (function_declarator declarator: (identifier) @name)) @Constructor (#set! secondary))
(function_definition declarator: (function_declarator declarator: (qualified_identifier)) @name body: (_)? @body) @Method

; A pure virtual method is defined nowhere else.
(field_declaration declarator: [(function_declarator) (_ (function_declarator))] @name default_value: (number_literal)) @Method
