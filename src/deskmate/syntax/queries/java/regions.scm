[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
(element_value_pair key: (_) @keyword_argument)
(import_declaration) @import
