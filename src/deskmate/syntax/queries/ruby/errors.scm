; The grammar takes a stray keyword for a name.
([(program (identifier) @error) (body_statement (identifier) @error) (then (identifier) @error)]
  (#any-of? @error "end" "else" "elsif" "when" "rescue" "ensure" "then") (#set! message "this keyword belongs to nothing"))
