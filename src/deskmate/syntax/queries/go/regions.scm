(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(keyed_element key: (literal_element (identifier) @key))
(import_declaration) @import
