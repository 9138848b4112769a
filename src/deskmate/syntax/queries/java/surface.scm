; What no other file can depend on. A call cannot name a parameter.
(method_declaration parameters: (formal_parameters (formal_parameter name: (_) @idle)))
(constructor_declaration parameters: (formal_parameters (formal_parameter name: (_) @idle)))
(block (_) @idle)
