((document [(object) (array) (string)] . [(object) (array) (string)] @error)
  (#set! message "a second value at the top level"))
((string_content) @error (#match? @error "[\t\n]") (#set! message "a tab or a line end in a string must be escaped"))
