((source_file
  [(block) (expression_statement) (return_statement) (if_statement) (for_statement) (short_var_declaration)
   (assignment_statement)] @error)
  (#set! message "a statement outside a function"))
