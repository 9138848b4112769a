"""Language servers: the client, the pool, and each server's quirks."""
