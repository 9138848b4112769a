(comment) @comment
[(text) (quoted_attribute_value)] @string
(attribute_name) @key
(text) @indentable
((element (start_tag (tag_name) @_tag) (_) @verbatim) (#any-of? @_tag "pre" "textarea"))
