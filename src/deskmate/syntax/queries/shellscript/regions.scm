(comment) @comment
[(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
[(simple_expansion) (expansion) (command_substitution) (arithmetic_expansion)] @code
[(heredoc_body) (heredoc_end)] @verbatim
