"""The Python environment of a project. It is found by reading files, and no program is run."""
