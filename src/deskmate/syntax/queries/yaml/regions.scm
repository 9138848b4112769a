(comment) @comment
[(string_scalar) (single_quote_scalar) (double_quote_scalar) (block_scalar)] @string
(block_mapping_pair key: (_) @key)
(flow_pair key: (_) @key)
[(string_scalar) (single_quote_scalar) (double_quote_scalar) (block_scalar)] @indentable
((block_scalar) @keeps_blank_lines (#match? @keeps_blank_lines "^[|>][1-9]?[+]"))
