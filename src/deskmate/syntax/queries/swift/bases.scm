(inheritance_specifier inherits_from: (_) @base)
