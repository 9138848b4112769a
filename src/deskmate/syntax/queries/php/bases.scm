[(base_clause (_) @base) (class_interface_clause (_) @base)]
