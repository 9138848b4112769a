(pair . (_) @unique)
(table . [(bare_key) (quoted_key) (dotted_key)] @unique)
(table_array_element . [(bare_key) (quoted_key) (dotted_key)] @restarts)
