"""Keeping calls fresh and apart: the barrier and the gate."""
