"""The language servers that deskmate knows: one small adapter each, and a table of the rest."""
