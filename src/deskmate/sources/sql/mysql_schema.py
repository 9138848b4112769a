"""The tables of a MySQL or MariaDB database, one line each."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

# The URL's database, or without one, all but the server's own.
_WANTED = """WHERE table_schema = DATABASE() OR DATABASE() IS NULL
  AND table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"""
_TABLES = f"""
SELECT table_schema, table_name, table_type, table_comment, DATABASE() FROM information_schema.tables {_WANTED}
ORDER BY table_schema, table_name"""
_COLUMNS = f"""
SELECT table_schema, table_name, column_name, column_type, is_nullable FROM information_schema.columns {_WANTED}
ORDER BY ordinal_position"""
_INDEXES = f"""
SELECT table_schema, table_name, index_name, non_unique, column_name FROM information_schema.statistics {_WANTED}
ORDER BY index_name != 'PRIMARY', index_name, seq_in_index"""
_REFERENCES = f"""
SELECT table_schema, table_name, constraint_name, referenced_table_schema, referenced_table_name, column_name,
  referenced_column_name FROM information_schema.key_column_usage {_WANTED}
ORDER BY constraint_name, ordinal_position"""


def definitions(listing: Callable[[str], Sequence[Sequence[Any]]]) -> list[str]:
    parts: dict[tuple[str, str], list[str]] = defaultdict(list)
    for database, table, column, kind, nullable in listing(_COLUMNS):
        parts[database, table].append(f"{_name(column)} {kind}{'' if nullable == 'YES' else ' NOT NULL'}")

    indexes: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for *index, column in listing(_INDEXES):
        indexes[tuple(index)].append(_name(column) if column else "an expression")
    for (database, table, name, repeats), columns in indexes.items():
        kind = "PRIMARY KEY" if name == "PRIMARY" else "UNIQUE" if repeats == "0" else "INDEX"
        parts[database, table].append(f"{kind} ({', '.join(columns)})")

    references: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    for *key, column, target in listing(_REFERENCES):
        if target:
            references[tuple(key)].append((_name(column), _name(target)))
    for (database, table, _, other_database, other), pairs in references.items():
        own, theirs = (", ".join(side) for side in zip(*pairs, strict=True))
        parts[database, table].append(
            f"FOREIGN KEY ({own}) REFERENCES {_qualified(other_database, other, database)} ({theirs})"
        )

    lines = []
    for database, table, kind, comment, current in listing(_TABLES):
        is_view = kind.endswith("VIEW")
        name, note = _qualified(database, table, current), f" -- {comment}" if comment and not is_view else ""
        lines.append(f"{'VIEW' if is_view else 'TABLE'} {name} ({', '.join(parts[database, table])});{note}")
    return lines


def _qualified(database: str, table: str, current: str | None) -> str:
    return _name(table) if database == current else f"{_name(database)}.{_name(table)}"


def _name(name: str) -> str:
    return name if re.fullmatch(r"(?!\d)\w+", name) else f"`{name.replace('`', '``')}`"
