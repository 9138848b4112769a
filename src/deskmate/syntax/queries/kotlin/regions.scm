[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal) (character_literal)] @string
(interpolation) @code
(value_argument (identifier) @keyword_argument . "=")
(import) @import
