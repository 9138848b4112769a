(function_definition name: (_) @name body: (_) @body) @Function
(program (variable_assignment name: (variable_name) @name) @Variable)
(program (declaration_command (variable_assignment name: (variable_name) @name) @Variable))
