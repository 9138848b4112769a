"""The map of a folder: its files and their main symbols, by how much the project uses them."""
