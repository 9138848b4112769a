"""What a parser says about a text: its regions, declarations and errors. The only package that knows tree-sitter."""
