"""The tables that are filled from a file's parse."""

import re
from collections.abc import Mapping
from sqlite3 import Connection
from typing import Any

from deskmate.languages.imports import Import
from deskmate.languages.registry import rules_for
from deskmate.masking.masks import MASK, SHORT_MASK
from deskmate.syntax.declarations import pack, unpack, walk
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import LanguageEntry
from deskmate.text.positions import Span
from deskmate.wire.home import digest

_SIGNS_AROUND = re.compile(r"\A\W+|\W+\Z")
_ANY_NAME = "*"
_NOWHERE = Span(0, 0)


class Table:
    """Something that the index keeps about each file. A file's id is never used again for other content."""

    schema = ""

    def covers(self, language: LanguageEntry) -> bool:
        return language.is_code and bool(language.grammar)

    def rows(self, source: Parsed, name: str) -> Any:
        """What `insert` takes. The source has its secrets masked, and `name` is its path from the root."""
        raise NotImplementedError

    def insert(self, database: Connection, file: int, rows: Any) -> None:
        raise NotImplementedError

    def delete(self, database: Connection, file: int) -> None:
        raise NotImplementedError


class DeclarationTable(Table):
    """Each source file's declarations whole, and their names in lower case without a sign such as `$` around them."""

    schema = """
        CREATE TABLE outlines (file INTEGER PRIMARY KEY, text_digest TEXT, declarations BLOB);
        CREATE TABLE declared (name TEXT, file INTEGER, PRIMARY KEY (name, file)) WITHOUT ROWID;
        CREATE INDEX declared_by_file ON declared (file);
    """

    def rows(self, source: Parsed, name: str) -> tuple[set[str], str, bytes]:
        names = {_SIGNS_AROUND.sub("", each.name.lower()) for each in walk(source.declarations)}
        if source.refusal or MASK.search(source.text) or SHORT_MASK in source.text:  # the real text may parse otherwise
            return {_ANY_NAME}, "", b""
        return names, _digest_of(source), pack(source.declarations)

    def insert(self, database: Connection, file: int, rows: tuple[set[str], str, bytes]) -> None:
        names, text_digest, declarations = rows
        database.executemany("INSERT INTO declared VALUES (?, ?)", ((name, file) for name in names))
        database.execute("INSERT INTO outlines VALUES (?, ?, ?)", (file, text_digest, declarations))

    def delete(self, database: Connection, file: int) -> None:
        database.execute("DELETE FROM declared WHERE file = ?", (file,))
        database.execute("DELETE FROM outlines WHERE file = ?", (file,))

    @staticmethod
    def files_with(database: Connection, word: str, *, whole: bool) -> tuple[list[int], list[int]]:
        """Those that declare a name which is this word or holds it, in any case; and those whose names are unknown."""
        exact = "SELECT file FROM declared WHERE name = ?"
        query = exact if whole else "SELECT file FROM declared WHERE instr(name, ?)"
        found, unknown = database.execute(query, (word.lower(),)), database.execute(exact, (_ANY_NAME,))
        return [file for (file,) in found], [file for (file,) in unknown]

    @staticmethod
    def restore(database: Connection, sources: Mapping[int, Parsed]) -> None:
        """Give each its declarations, if they were taken from the same text."""
        query = "SELECT declarations FROM outlines WHERE file = ? AND text_digest = ?"
        for file, source in sources.items():
            for (packed,) in database.execute(query, (file, _digest_of(source))).fetchall():
                source.declarations = unpack(packed)


def _digest_of(source: Parsed) -> str:
    return digest(source.text.encode(errors="replace"))


ImportRow = tuple[str, str, str, bool, bool, bool, bool]


class ImportTable(Table):
    """Imports as they are written. What they lead to depends on the other files, so that is not stored."""

    schema = """
        CREATE TABLE imports (file INTEGER, module TEXT, name TEXT, binding TEXT,
            aliased INTEGER, exported INTEGER, type_only INTEGER, deferred INTEGER);
        CREATE INDEX imports_by_file ON imports (file);
    """

    def covers(self, language: LanguageEntry) -> bool:
        return rules_for(language.id).knows_imports

    def rows(self, source: Parsed, name: str) -> list[ImportRow]:
        return [
            (each.module, each.name, each.binding, each.aliased, each.exported, each.type_only, each.deferred)
            for each in rules_for(source.language.id).imports(source)
        ]

    def insert(self, database: Connection, file: int, rows: list[ImportRow]) -> None:
        database.executemany(f"INSERT INTO imports VALUES ({file}, ?, ?, ?, ?, ?, ?, ?)", rows)

    def delete(self, database: Connection, file: int) -> None:
        database.execute("DELETE FROM imports WHERE file = ?", (file,))

    @staticmethod
    def rows_of(database: Connection, file: int) -> list[ImportRow]:
        columns = "module, name, binding, aliased, exported, type_only, deferred"
        return database.execute(f"SELECT {columns} FROM imports WHERE file = ? ORDER BY rowid", (file,)).fetchall()

    @staticmethod
    def import_of(row: ImportRow) -> Import:
        """Its spans are empty."""
        module, name, binding, *flags = row
        return Import(module, _NOWHERE, _NOWHERE, _NOWHERE, name, None, binding, None, *map(bool, flags))
