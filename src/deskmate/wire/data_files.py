"""Whether a workspace has tables, for which an agent is offered `sql` without being given its group."""

import contextlib
import os
from collections import deque

HAS_TABLES = "tables"  # sent among the groups, since the tool list and its recording depend on those
_ENDINGS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".csv", ".tsv", ".parquet", ".jsonl", ".ndjson")
_NOT_THE_USERS = ("node_modules", "venv", "vendor", "target", "__pycache__")
_ENTRIES = 3000  # a few milliseconds of a bridge's start


def has_tables(root: str) -> bool:
    """Going by the entries that are nearest to the root."""
    folders, left = deque([root]), _ENTRIES
    while folders:
        with contextlib.suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in entries:
                if not (left := left - 1):
                    return False
                if entry.name.startswith(".") or entry.name in _NOT_THE_USERS:
                    continue
                if entry.name.lower().endswith(_ENDINGS):
                    return True
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return False
