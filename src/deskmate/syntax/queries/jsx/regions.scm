(jsx_text) @string
(jsx_text) @indentable
