"""A small shop, for the guide."""
