(global_statement (identifier) @name)
