; The grammar takes any indentation, and Python 2's statements.
[(module) (block) (decorated_definition)] @aligned_children
[(elif_clause) (else_clause) (except_clause) (finally_clause)] @aligned
((print_statement "print" . argument: (_)) @error (#not-match? @error "^print\\s*[-+*(\\[>]") (#set! message "`print` needs brackets"))
((try_statement "try" @error body: (block) .) (#set! message "`try` needs `except` or `finally`"))
((argument_list
  (keyword_argument) . [(identifier) (attribute) (call) (string) (integer) (float) (true) (false) (none) (list)] @error)
  (#set! message "a positional argument follows a keyword argument"))
