"""Parquet and JSON, which state their own types and which the engine reads by itself."""

from typing import TYPE_CHECKING

import msgspec

from deskmate.masking import mask
from deskmate.sources.sql.files.numbers import exact_type, type_name
from deskmate.sources.sql.files.tables import FileTable, TableColumn, quoted, text_literal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Only ISO dates are dates: the engine would guess the order of 01-02-2024.
_JSON_OPTIONS = "sample_size = -1, dateformat = 'iso', timestampformat = 'iso', maximum_object_size = {}"
_MAY_HOLD_SECRET = "[A-Za-z0-9_+/.=~-]{20}"
_WITHOUT_TEXT = ("tinyint", "smallint", "integer", "bigint", "hugeint", "float", "double", "decimal", "boolean", "date")


def parquet_table(connection: "DuckDBPyConnection", path: str) -> tuple[FileTable, str]:
    """The table, and a query for its rows."""
    connection.execute(f"CREATE VIEW staged AS FROM read_parquet({text_literal(path)}, hive_partitioning = false)")
    return _table(connection, FileTable(), exact=False)


def json_table(connection: "DuckDBPyConnection", path: str, longest_value: int) -> tuple[FileTable, str]:
    options = _JSON_OPTIONS.format(max(1 << 24, longest_value))
    connection.execute(
        f"CREATE TABLE staged AS FROM read_json({text_literal(path)}, {options}, hive_partitioning = false)"
    )
    table, rows = FileTable(), connection.table("staged")
    lists = [name for name, kind in zip(rows.columns, rows.types, strict=True) if str(kind).endswith(")[]")]
    if len(rows) == 1 and len(lists) == 1 and str(rows.types[rows.columns.index(lists[0])]).startswith("STRUCT"):
        items = f"SELECT unnest({quoted(lists[0])}) AS item FROM staged"
        connection.execute(f"CREATE OR REPLACE TABLE staged AS SELECT unnest(item) FROM ({items})")
        table.layout = f"the rows are the items of {quoted(mask(lists[0]))}"
    return _table(connection, table, exact=True)


def _table(connection: "DuckDBPyConnection", table: FileTable, *, exact: bool) -> tuple[FileTable, str]:
    rows, values = connection.sql("FROM staged"), []
    for number, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True)):
        value, column = f"staged.{quoted(name)}", TableColumn(mask(name), "")
        if kind.id == "double" and exact:
            if len(rows.filter(f"abs({quoted(name)}) >= {2**53}").limit(1)):
                column.remark = "has numbers that are rounded to 17 digits"
            elif digits := exact_type(connection, "staged", value):
                value = f"{value}::{type_name(*digits)}"
        elif kind.id not in _WITHOUT_TEXT:
            value = _masked(connection, name, str(kind), f"masks{number}")
        values.append(f"{value} AS {quoted(column.name)}")
        table.columns.append(column)
    return table, f"SELECT {', '.join(values)} FROM staged"


def _masked(connection: "DuckDBPyConnection", name: str, kind: str, masks: str) -> str:
    """SQL for a column with its secrets masked. A mask has no quotation mark, so it also fits into a nested value."""
    value = f"staged.{quoted(name)}"
    is_nested = kind.endswith((")", "]")) or kind == "VARIANT"
    text = f"to_json({value})::VARCHAR" if is_nested else f"{value}::VARCHAR"
    found = connection.execute(f"SELECT DISTINCT {text} FROM staged WHERE regexp_matches({text}, '{_MAY_HOLD_SECRET}')")
    changed, context = [], f"{name}: "  # some secrets are known only by the name before them
    while batch := [original for (original,) in found.fetchmany(10_000)]:
        if mask(joined := "\n".join(context + original for original in batch)) != joined:
            changed += [(old, new) for old in batch if (new := mask(context + old)[len(context) :]) != old]
    if not changed:
        return value
    pairs = "SELECT unnest(?::JSON::VARCHAR[][]) AS pair"
    connection.execute(f"CREATE TABLE {masks} AS {pairs}", [msgspec.json.encode(changed).decode()])
    masked = f"coalesce((SELECT pair[2] FROM {masks} WHERE pair[1] = {text}), {text})"
    if mask(kind) != kind:  # a key of an object is a secret
        return masked
    return f"{masked}::JSON::{kind}" if is_nested else f"{masked}::{kind}"
