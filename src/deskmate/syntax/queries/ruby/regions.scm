(comment) @comment
[(string) (heredoc_body) (regex) (string_array) (subshell)] @string
(interpolation) @code
(hash (pair key: (hash_key_symbol) @key))
(argument_list (pair key: (hash_key_symbol) @keyword_argument))
((comment) @verbatim (#match? @verbatim "^=begin"))
