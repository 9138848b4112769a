(class_declaration "interface" name: (_) @name) @Interface
(class_declaration name: (_) @name (enum_class_body) @body) @Enum
(class_declaration name: (_) @name (class_body)? @body) @Class
(object_declaration name: (_) @name (class_body)? @body) @Class
(companion_object name: (_) @name) @Class
(type_alias type: (_) @name) @Class
(enum_entry (identifier) @name) @EnumMember
(function_declaration name: (_) @name (function_body)? @body) @Function
(secondary_constructor "constructor" @name (block)? @body) @Constructor
(property_declaration (variable_declaration (identifier) @name)) @Variable
(class_parameter ["val" "var"] . (identifier) @name) @Field
[(block) (lambda_literal)] @block
