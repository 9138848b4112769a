"""Rows on their way into the engine: masked, trimmed and counted, but not yet typed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import msgspec

from deskmate.base.errors import TooLarge
from deskmate.masking import mask
from deskmate.sources.formats.cells import plain
from deskmate.sources.sql.files.spellings import shapes_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

COLUMN_LIMIT = 2000
_SHAPE_LIMIT = 2000
_NUMBERS = {float, int}
_NONE = type(None)


@dataclass
class StagedColumn:
    """In the table `staged` it is two columns: `n3` for the cells stored as numbers, and `t3` for the rest."""

    index: int
    numbers: int = 0
    shapes: Counter[bytes] = field(default_factory=Counter)

    @property
    def is_free_text(self) -> bool:
        return len(self.shapes) > _SHAPE_LIMIT

    @property
    def number(self) -> str:
        return f"n{self.index}" if self.numbers else "NULL::DOUBLE"

    @property
    def text(self) -> str:
        return f"nullif(t{self.index}, '')" if self.shapes else "NULL::VARCHAR"


class StagedRows:
    """Fills the table `staged`, whose column `line` has each row's own 1-based number."""

    def __init__(self, connection: "DuckDBPyConnection", name: str) -> None:
        self._connection, self._name = connection, name
        self._created: set[str] = set()
        self.columns: dict[int, StagedColumn] = {}
        connection.execute("CREATE OR REPLACE TABLE staged (line INTEGER)")

    def add(self, lines: Sequence[int], rows: Sequence[Sequence[Any]]) -> None:
        lists: dict[str, Sequence[Any]] = {"line": lines}
        for index, cells in enumerate(zip_longest(*rows)):
            numbers, texts = _split(cells)
            if numbers:
                self._column(index).numbers += len(numbers) - numbers.count(None)
                lists[f"n{index}"] = numbers
            if any(texts):
                column, lists[f"t{index}"] = self._column(index), texts
                if not column.is_free_text:
                    column.shapes.update(shapes_of("\0".join(filter(None, texts))))
        for name in lists.keys() - self._created - {"line"}:
            self._connection.execute(f"ALTER TABLE staged ADD COLUMN {name} {_type(name)}")
            self._created.add(name)
        selected = ", ".join(f"""unnest(from_json(?, '["{_type(name)}"]')) AS {name}""" for name in lists)
        values = [msgspec.json.encode(cells).decode() for cells in lists.values()]
        self._connection.execute(f"INSERT INTO staged BY NAME SELECT {selected}", values)

    def remove(self, condition: str) -> None:
        """Delete rows, and forget what they held."""
        removed = self._connection.execute(f"DELETE FROM staged WHERE {condition} RETURNING *")
        values = defaultdict[str, list[Any]](list)
        for row in removed.fetchall():
            for (name, *_), value in zip(removed.description, row, strict=True):
                values[name] += [] if value in (None, "") else [value]
        for index, column in self.columns.items():
            column.numbers -= len(values[f"n{index}"])
            if values[f"t{index}"] and not column.is_free_text:
                column.shapes -= Counter(shapes_of("\0".join(values[f"t{index}"])))

    def _column(self, index: int) -> StagedColumn:
        if index not in self.columns and len(self.columns) == COLUMN_LIMIT:
            raise TooLarge(f"{self._name} is over the limit of {COLUMN_LIMIT} columns")
        return self.columns.setdefault(index, StagedColumn(index))


def mask_rows(rows: list[list[Any]]) -> None:
    """Before the engine sees them, so that no function can take a secret apart. Cells beside each other are context."""
    text = "\n".join(["\t".join([cell for cell in row if type(cell) is str]) for row in rows])
    if (masked := mask(text)) == text:
        return
    position = 0
    for row in rows:
        columns = [column for column, cell in enumerate(row) if type(cell) is str]
        for column in columns:
            row[column] = masked[position : position + len(row[column])]
            position += len(row[column]) + 1
        position += 0 if columns else 1


def _type(name: str) -> str:
    return {"n": "DOUBLE", "t": "VARCHAR", "l": "INTEGER"}[name[0]]


def _split(cells: Sequence[Any]) -> tuple[Sequence[float | None], Sequence[str]]:
    """A column's numbers and its texts. Either is empty if there are none."""
    kinds = set(map(type, cells))
    if kinds <= {*_NUMBERS, _NONE}:
        return cells if kinds != {_NONE} else (), ()
    numbers = [cell if type(cell) in _NUMBERS else None for cell in cells] if kinds & _NUMBERS else ()
    if kinds == {date}:
        spelt = {day: day.isoformat() for day in set(cells)}
        return (), list(map(spelt.__getitem__, cells))
    if kinds != {str}:
        cells = [cell if type(cell) is str else _text(cell) for cell in cells]
    texts = list(map(str.strip, cells))
    if not (joined := "\0".join(texts)).isascii():  # what looks the same should compare the same
        tidied = unicodedata.normalize("NFC", re.sub("[\u00a0\u202f\u2009]", " ", joined))
        texts = tidied.split("\0") if tidied != joined and joined.count("\0") < len(texts) else texts
    return numbers, texts


def _text(cell: object) -> str:
    if cell is None or type(cell) in _NUMBERS:
        return ""
    return cell.isoformat() if type(cell) is date else mask(plain(cell))
