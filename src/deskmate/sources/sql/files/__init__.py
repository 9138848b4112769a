"""SQL over data files, on DuckDB. Only `source.py` runs in the server; the rest runs in a worker process."""
