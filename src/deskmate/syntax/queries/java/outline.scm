(class_declaration name: (_) @name body: (_) @body) @Class
(record_declaration name: (_) @name body: (_) @body) @Class
(interface_declaration name: (_) @name body: (_) @body) @Interface
(annotation_type_declaration name: (_) @name body: (_) @body) @Interface
(enum_declaration name: (_) @name body: (_) @body) @Enum
(enum_constant name: (_) @name) @EnumMember
(method_declaration name: (_) @name parameters: (_) @overload body: (_)? @body) @Method
(annotation_type_element_declaration name: (_) @name) @Method
(constructor_declaration name: (_) @name parameters: (_) @overload body: (_) @body) @Constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @Constructor
(field_declaration declarator: (variable_declarator name: (_) @name)) @Field
(constant_declaration declarator: (variable_declarator name: (_) @name)) @Constant
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @Field))
