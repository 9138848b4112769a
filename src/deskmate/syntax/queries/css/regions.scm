(comment) @comment
(string_value) @string
(property_name) @key
(import_statement) @import
