(namespace_definition name: (_) @name body: (_) @body) @Namespace
(class_declaration name: (_) @name body: (_) @body) @Class
(trait_declaration name: (_) @name body: (_) @body) @Class
(interface_declaration name: (_) @name body: (_) @body) @Interface
(enum_declaration name: (_) @name body: (_) @body) @Enum
(enum_case name: (_) @name) @EnumMember
(function_definition name: (_) @name body: (_) @body) @Function
((method_declaration name: (_) @name body: (_)? @body) @Constructor (#eq? @name "__construct"))
(method_declaration name: (_) @name body: (_)? @body) @Method
(property_element name: (_) @name) @Property
(const_element . (name) @name) @Constant
((property_promotion_parameter name: (_) @name) @Property (#set! member))
