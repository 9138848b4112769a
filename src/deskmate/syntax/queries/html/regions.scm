(comment) @comment
[(text) (quoted_attribute_value)] @string
(attribute_name) @key
(text) @indentable
