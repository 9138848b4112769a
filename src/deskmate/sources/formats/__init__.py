"""Formats that are not plain text. Their parsers run in a worker process, and import their libraries there."""
