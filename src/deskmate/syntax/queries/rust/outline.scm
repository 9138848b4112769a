(function_item name: (_) @name body: (_) @body) @Function
(function_signature_item name: (_) @name) @Function
(macro_definition name: (_) @name . _ @body) @Function
(struct_item name: (_) @name) @Struct
(union_item name: (_) @name) @Struct
(enum_item name: (_) @name body: (_) @body) @Enum
(enum_variant name: (_) @name) @EnumMember
(field_declaration name: (_) @name) @Field
(trait_item name: (_) @name body: (_) @body) @Interface
((impl_item type: (_) @name body: (_) @body) @Namespace (#set! extends))
(type_item name: (_) @name) @Class
(associated_type name: (_) @name) @Class
(const_item name: (_) @name) @Constant
(static_item name: (_) @name) @Variable
(mod_item name: (_) @name) @Module
