[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string
(field_initializer field: (_) @key)
(use_declaration) @import
