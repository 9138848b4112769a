"""The server's side of the editor link."""
