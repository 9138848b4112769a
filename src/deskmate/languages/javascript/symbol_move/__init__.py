"""Moving top-level symbols from one ES module to another."""
