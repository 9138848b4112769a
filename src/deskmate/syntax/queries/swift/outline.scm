((class_declaration declaration_kind: "extension" name: (_) @name body: (_) @body) @Namespace (#set! extends))
(class_declaration declaration_kind: "struct" name: (_) @name body: (_) @body) @Struct
(class_declaration declaration_kind: "enum" name: (_) @name body: (_) @body) @Enum
(class_declaration name: (_) @name body: (_) @body) @Class
(protocol_declaration name: (_) @name body: (_) @body) @Interface
(typealias_declaration name: (type_identifier) @name) @Class
(associatedtype_declaration name: (type_identifier) @name) @Class
(enum_entry name: (simple_identifier) @name) @EnumMember

; Not `function_declaration`, for which a query takes a tenth of a second to compile. The second is an operator.
(_ "func" name: (simple_identifier) @name body: (_)? @body) @Function
((_ "func" name: _ @name body: (_)? @body) @Function (#match? @name "^[-+*/%<>=!&|^~?.]+$"))
(init_declaration "init" @name body: (_)? @body) @Constructor
(deinit_declaration "deinit" @name body: (_) @body) @Method
(subscript_declaration "subscript" @name (computed_property) @body) @Method
(property_declaration name: (pattern bound_identifier: (_) @name)) @Variable
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @Field
(statements) @block
