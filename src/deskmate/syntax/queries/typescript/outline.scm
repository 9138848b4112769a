(abstract_class_declaration name: (_) @name body: (_) @body) @Class
(interface_declaration name: (_) @name body: (_) @body) @Interface
(type_alias_declaration name: (_) @name) @Interface
(enum_declaration name: (_) @name body: (_) @body) @Enum
(enum_body name: (_) @name @EnumMember)
(enum_assignment name: (_) @name) @EnumMember
(internal_module name: (_) @name body: (_) @body) @Namespace
(module name: (_) @name) @Module
(function_signature name: (_) @name) @Function
((method_signature name: (_) @name) @Constructor (#eq? @name "constructor"))
(method_signature name: (_) @name) @Method
(abstract_method_signature name: (_) @name) @Method
(public_field_definition name: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @Method
(public_field_definition name: (_) @name) @Property
(property_signature name: (_) @name) @Property

; Types that are written in passing declare no members.
[(type_arguments) (type_parameters) (conditional_type) (formal_parameters)] @block
((required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @Property (#set! member))
((optional_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @Property (#set! member))
((variable_declarator value: [(as_expression (object (pair key: (_) @name) @Property)) (satisfies_expression (object (pair key: (_) @name) @Property))]) (#set! local))
