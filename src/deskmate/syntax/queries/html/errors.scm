((erroneous_end_tag) @error (#set! message "this end tag closes nothing"))
