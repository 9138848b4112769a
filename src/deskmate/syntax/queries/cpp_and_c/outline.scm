(function_definition declarator: (_) @name body: (_)? @body) @Function

; A prototype. A function's name in brackets is a pointer to one.
((declaration
  declarator: [(function_declarator declarator: (parenthesized_declarator) @name)
               (pointer_declarator (function_declarator declarator: (parenthesized_declarator) @name))]) @Variable)
((field_declaration
  declarator: [(function_declarator declarator: (parenthesized_declarator) @name)
               (pointer_declarator (function_declarator declarator: (parenthesized_declarator) @name))]) @Field)
((declaration
  declarator: [(function_declarator) (_ (function_declarator)) (_ (pointer_declarator (function_declarator)))] @name) @Function
  (#set! secondary))
((field_declaration
  declarator: [(function_declarator) (_ (function_declarator)) (_ (pointer_declarator (function_declarator)))] @name) @Method
  (#set! secondary))

((declaration (storage_class_specifier "extern") declarator: (_) @name) @Variable (#set! secondary))
(declaration declarator: (_) @name) @Variable
(field_declaration declarator: (_) @name) @Field

; `typedef struct tag { ... } name` is known by its name, and the tag stands beside it.
(type_definition type: [(struct_specifier body: (_)) (union_specifier body: (_))] declarator: (_) @name) @Struct
(type_definition type: (enum_specifier body: (_)) declarator: (_) @name) @Enum
((type_definition type: (struct_specifier !body) declarator: (_) @name) @Struct (#set! secondary))
(type_definition declarator: (_) @name) @Class
((type_definition type: (_ name: (_) @name @Struct body: (_))) (#set! local))
(struct_specifier name: (_) @name body: (_) @body) @Struct
(union_specifier name: (_) @name body: (_) @body) @Struct
(enum_specifier name: (_) @name body: (_) @body) @Enum
(enumerator name: (_) @name) @EnumMember

(preproc_def name: (_) @name) @Constant
(preproc_function_def name: (_) @name value: (_)? @body) @Function
(compound_statement) @block
