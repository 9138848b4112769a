"""Ranked search: the passages of the project that best answer a question or a bug report."""
