(class_declaration name: (_) @name body: (_) @body) @Class
(function_declaration name: (_) @name body: (_) @body) @Function
(method_definition name: (_) @name body: (_) @body) @Method
(variable_declarator name: (identifier) @name) @Variable
