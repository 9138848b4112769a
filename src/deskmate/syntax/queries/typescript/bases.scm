(class_heritage [(extends_clause value: [(identifier) (member_expression)] @base) (implements_clause (_) @base)])
(interface_declaration (extends_type_clause type: (_) @base))
