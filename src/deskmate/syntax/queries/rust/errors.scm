((source_file (let_declaration) @error) (#set! message "a statement outside a function"))
