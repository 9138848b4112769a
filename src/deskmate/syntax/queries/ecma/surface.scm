; Names that label something, and so refer to no declaration.
(pair key: (property_identifier) @label)
(method_definition name: (property_identifier) @label)
