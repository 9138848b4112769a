"""Which names each piece of a file uses, and what runs without being named."""
