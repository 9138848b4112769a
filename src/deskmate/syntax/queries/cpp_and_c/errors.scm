((translation_unit [(return_statement) (if_statement) (for_statement) (while_statement)] @error)
  (#set! message "a statement outside a function"))
