"""What every format of spreadsheet is read as."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

from deskmate.sources.formats.sheet_xml import Area


@dataclass(frozen=True)
class Uncalculated:
    """A formula that was saved without its result."""

    formula: str

    def __str__(self) -> str:
        return f"{self.formula} (not calculated)"


@dataclass
class RowBlock:
    """Consecutive rows, from column A on. An empty cell is None, and an error is the reader's own object."""

    first: int  # 0-based
    rows: list[list[Any]]
    formats: dict[tuple[int, int], str] = field(default_factory=dict)

    def put(self, row: int, column: int, value: object) -> None:
        if not self.rows:
            self.first = row
        if row < self.first:
            self.rows[:0] = [[] for _ in range(self.first - row)]
            self.first = row
        self.rows += ([] for _ in range(row + 1 - self.first - len(self.rows)))
        cells = self.rows[row - self.first]
        cells += [None] * (column + 1 - len(cells))
        cells[column] = value

    def filled_rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Those that hold something, each with its number, up to its last value."""
        for number, cells in enumerate(self.rows, self.first):
            end = len(cells)
            while end and cells[end - 1] in (None, ""):
                end -= 1
            if end:
                yield number, cells[:end]


@dataclass
class SheetExtras:
    """What the reader leaves out of a sheet."""

    merges: list[Area] | None = None  # None if the reader has them
    values: list[tuple[Area, object]] = field(default_factory=list)


class Grid(Protocol):
    """One sheet."""

    name: str
    hidden: bool

    def blocks(self) -> Iterator[RowBlock]:
        """All its values."""

    def shown_blocks(self, wanted: range) -> Iterator[RowBlock]:
        """At least the wanted rows, with their number formats where those are known. The caller may stop early."""

    def extent(self) -> tuple[int, Sequence[Area]]:
        """How many rows it has, up to the last that holds something, and its merged cells."""


def open_workbook(file: IO[bytes] | bytes) -> Any:
    from python_calamine import CalamineWorkbook

    return CalamineWorkbook.from_filelike(io.BytesIO(file) if isinstance(file, bytes) else file)


def block_of(sheet: Any) -> RowBlock:
    """The values of one of the reader's sheets."""
    top, left = sheet.start or (0, 0)
    rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
    return RowBlock(top, [[None] * left + row for row in rows] if left else rows)
