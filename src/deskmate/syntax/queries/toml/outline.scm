((table . [(bare_key) (quoted_key) (dotted_key)] @name) @Key (#set! gathers))
((table_array_element . [(bare_key) (quoted_key) (dotted_key)] @name) @Key (#set! gathers))
(pair . (_) @name) @Key
(array (inline_table) @Item)
