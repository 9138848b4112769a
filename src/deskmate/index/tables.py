"""The tables that are filled from a file's parse."""

import re
from sqlite3 import Connection
from typing import Any

from deskmate.languages.imports import Import
from deskmate.languages.registry import rules_for
from deskmate.syntax.declarations import qualified_name, walk
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import LanguageEntry
from deskmate.text.positions import Span, Text

_SIGNS_AROUND = re.compile(r"\A\W+|\W+\Z")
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
    """Every declaration in code. `key` is its name in lower case, without a sign such as `$` or `?` around it."""

    schema = """
        CREATE TABLE declarations (file INTEGER, key TEXT, qualified TEXT, kind TEXT, line INTEGER, depth INTEGER);
        CREATE INDEX declarations_by_file ON declarations (file);
        CREATE INDEX declarations_by_key ON declarations (key, file);
    """

    def rows(self, source: Parsed, name: str) -> list[tuple[str, str, str, int, int]]:
        text, separator = Text(source.text), source.language.separator
        return [
            (
                _SIGNS_AROUND.sub("", each.name.lower()),
                qualified_name(each.path, separator),
                each.kind,
                text.line_of(each.name_span.start),
                len(each.path) - 1,
            )
            for each in walk(source.declarations)
        ]

    def insert(self, database: Connection, file: int, rows: list[tuple[str, str, str, int, int]]) -> None:
        database.executemany(f"INSERT INTO declarations VALUES ({file}, ?, ?, ?, ?, ?)", rows)

    def delete(self, database: Connection, file: int) -> None:
        database.execute("DELETE FROM declarations WHERE file = ?", (file,))

    @staticmethod
    def files_with(database: Connection, word: str, *, whole: bool) -> list[int]:
        """Those that declare a name which is this word, or holds it, in any case."""
        condition = "key = ?" if whole else "instr(key, ?)"
        found = database.execute(f"SELECT DISTINCT file FROM declarations WHERE {condition}", (word.lower(),))
        return [file for (file,) in found]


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
