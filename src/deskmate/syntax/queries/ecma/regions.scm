[(comment) (hash_bang_line)] @comment
[(string) (template_string) (regex)] @string
(template_substitution) @code
(pair key: (property_identifier) @key)
(pair_pattern key: (property_identifier) @key)
[(import_statement) (export_clause) (namespace_export)] @import
