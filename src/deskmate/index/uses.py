"""Each source file's units in the index, and the files that have a name."""

from collections.abc import Collection
from sqlite3 import Connection

from msgspec import msgpack

from deskmate.index.tables import Table
from deskmate.languages.calling.reading import read_units
from deskmate.languages.calling.units import FileUnits
from deskmate.syntax.parsed import Parsed

_UNITS = msgpack.Decoder(FileUnits)


class UnitTable(Table):
    """Names are found in any case."""

    schema = """
        CREATE TABLE units (file INTEGER PRIMARY KEY, units BLOB);
        CREATE VIRTUAL TABLE unit_names USING fts5 (
            names, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '_$'");
    """

    def rows(self, source: Parsed, name: str) -> FileUnits:
        return read_units(source, name)

    def insert(self, database: Connection, file: int, rows: FileUnits) -> None:
        database.execute("INSERT INTO units VALUES (?, ?)", (file, msgpack.encode(rows)))
        database.execute("INSERT INTO unit_names (rowid, names) VALUES (?, ?)", (file, _names(rows)))

    def delete(self, database: Connection, file: int) -> None:
        if rows := stored_units(database, file):
            database.execute("DELETE FROM units WHERE file = ?", (file,))
            statement = "INSERT INTO unit_names (unit_names, rowid, names) VALUES ('delete', ?, ?)"
            database.execute(statement, (file, _names(rows)))


UNITS = UnitTable()


def stored_units(database: Connection, file: int) -> FileUnits | None:
    row = database.execute("SELECT units FROM units WHERE file = ?", (file,)).fetchone()
    return _UNITS.decode(row[0]) if row else None


def files_naming(database: Connection, name: str) -> Collection[int]:
    """At least those that declare, use or import a name."""
    if not name.replace("$", "_").isidentifier():
        return ()
    return [
        file for (file,) in database.execute("SELECT rowid FROM unit_names WHERE unit_names MATCH ?", (f'"{name}"',))
    ]


def _names(rows: FileUnits) -> str:
    return " ".join(sorted(rows.every_name()))
