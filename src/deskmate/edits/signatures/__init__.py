"""Changing a signature: the function, its overrides and its calls."""
