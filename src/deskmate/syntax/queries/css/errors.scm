((declaration (plain_value) @error) (#match? @error "^[-a-z]+:$") (#set! message "missing `;` before this property"))
