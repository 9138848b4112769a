; The grammar takes a stray keyword for a command, and lets a body be empty.
((command . name: (command_name (word) @error))
  (#any-of? @error "fi" "done" "esac" "then" "do" "else" "elif" "}") (#set! message "this keyword belongs to nothing"))
([(if_statement "then" @error . ["fi" (elif_clause) (else_clause)])
  (do_group "do" @error . "done")
  (compound_statement "{" @error . "}")]
  (#set! message "a body needs a command, such as `:`"))
