"""Moving top-level symbols from one Python module to another."""
