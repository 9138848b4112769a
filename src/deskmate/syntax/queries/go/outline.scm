(function_declaration name: (_) @name body: (_)? @body) @Function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @scope)) name: (_) @name body: (_)? @body) @Method

; One of a group in brackets.
(type_declaration "(" (type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @Struct)
(type_declaration "(" (type_spec name: (_) @name type: (interface_type "{" @body)) @Interface)
(type_declaration "(" (_ name: (_) @name) @Class)
(const_declaration "(" (const_spec (identifier) @name) @Constant)
(var_spec_list (var_spec (identifier) @name) @Variable)

; One that stands alone includes its keyword.
(type_declaration (type_spec name: (_) @name type: (struct_type (field_declaration_list) @body))) @Struct
(type_declaration (type_spec name: (_) @name type: (interface_type "{" @body))) @Interface
(type_declaration (_ name: (_) @name)) @Class
(const_declaration (const_spec (identifier) @name)) @Constant
(var_declaration (var_spec (identifier) @name)) @Variable

(field_declaration (field_identifier) @name) @Field
((field_declaration !name type: (_) @name) @Field (#set! secondary))
(method_elem name: (_) @name) @Method
(func_literal) @block
