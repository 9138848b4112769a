(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string
(field_designator (field_identifier) @key)
(preproc_include) @import
