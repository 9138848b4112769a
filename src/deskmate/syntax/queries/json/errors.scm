((document [(object) (array) (string)] . [(object) (array) (string)] @error)
  (#set! message "a second value at the top level"))
