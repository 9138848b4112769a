"""What the server does when an agent uses its own tools, as its hooks report."""
