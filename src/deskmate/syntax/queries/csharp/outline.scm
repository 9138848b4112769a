(namespace_declaration name: (_) @name body: (_) @body) @Namespace
(file_scoped_namespace_declaration name: (_) @name) @Namespace
(class_declaration name: (_) @name body: (_)? @body) @Class
(record_declaration name: (_) @name body: (_)? @body) @Class
(struct_declaration name: (_) @name body: (_)? @body) @Struct
(interface_declaration name: (_) @name body: (_)? @body) @Interface
(enum_declaration name: (_) @name body: (_)? @body) @Enum
(enum_member_declaration name: (_) @name) @EnumMember
(delegate_declaration name: (_) @name) @Class
(method_declaration name: (_) @name body: (_)? @body) @Method
(local_function_statement name: (_) @name body: (_)? @body) @Function
(constructor_declaration name: (_) @name body: (_)? @body) @Constructor
((destructor_declaration body: (_)? @body) @Method (#set! name "Finalize"))
(operator_declaration "operator" @name body: (_)? @body) @Method
(conversion_operator_declaration "operator" @name body: (_)? @body) @Method
(indexer_declaration "this" @name) @Property
(property_declaration name: (_) @name) @Property
(event_declaration name: (_) @name) @Event
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @Event
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @Field
(record_declaration (parameter_list (parameter name: (_) @name) @Property))
