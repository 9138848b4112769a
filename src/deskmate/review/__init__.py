"""The user's review of agents' edits, after they land or before."""
