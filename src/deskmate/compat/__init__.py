"""Other protocols' shapes for the same work: coc-mcp, and the gateway's plain HTTP form."""
