(comment) @comment
(string) @string
[(bare_key) (quoted_key)] @key
