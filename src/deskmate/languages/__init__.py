"""The habits of each language: its imports, exports and module names. Pure: it reads only what it is given."""
