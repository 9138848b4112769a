(class_definition name: (_) @name body: (_) @body) @Class
(function_definition name: (_) @name body: (_) @body) @Function
(assignment left: (identifier) @name) @Variable
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @Variable
