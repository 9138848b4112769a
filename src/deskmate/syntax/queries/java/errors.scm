((program [(return_statement) (if_statement) (for_statement) (while_statement) (expression_statement)] @error)
  (#set! message "a statement outside a method"))
