(subscript_expression index: (_) @key)
(computed_property_name (_) @key)
(variable_declarator name: (identifier) value: [(template_string) (binary_expression)]) @variable
