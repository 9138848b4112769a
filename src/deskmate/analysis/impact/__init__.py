"""What a change to a symbol can reach: its callers, its tests, and whether anything uses it at all."""
