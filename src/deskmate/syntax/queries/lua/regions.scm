(comment) @comment
(string) @string
(field name: (identifier) @key . "=")
