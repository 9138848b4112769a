(field_declaration tag: (_) @tag)
