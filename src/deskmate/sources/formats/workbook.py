"""The sheets of a workbook, as text."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from deskmate.base.errors import NotFound
from deskmate.masking import masked_slice
from deskmate.sources.formats.cells import in_full
from deskmate.sources.formats.grid import Grid, RowBlock
from deskmate.sources.formats.spreadsheet import sheets_of
from deskmate.text.budget import Budget
from deskmate.text.wording import some

EXTENSIONS = ("xlsx", "xlsm", "xls", "xlsb", "ods")
_ALL_ROWS = range(1 << 31)
_ROW_WIDTH = 100_000


class Wanted(NamedTuple):
    """The sheet and rows to read, and the room for them."""

    sheet: str | None  # None for every sheet, or for the first if there are `rows`
    rows: range | None  # 0-based
    budget: int


@dataclass
class Sheet:
    """Some rows of one sheet."""

    name: str
    hidden: bool
    rows: dict[int, list[str]] = field(default_factory=dict)  # 0-based; empty rows are left out
    next_row: int | None = None  # the first that was wanted and did not fit
    total: int = 0  # up to the last row that holds something
    merges: list[str] = field(default_factory=list)  # those that reach into `rows`


def read_sheets(name: str, wanted: Wanted) -> list[Sheet]:
    """Of the workbook on stdin."""
    with sheets_of(sys.stdin.buffer, name) as every:
        grids = list(every)
        if wanted.sheet is not None:
            grids = [grids[sheet_number([grid.name for grid in grids], wanted.sheet, name)]]
        elif wanted.rows:
            grids = grids[:1]
        results, room = [], wanted.budget
        for number, grid in enumerate(grids):
            result, used = _read(grid, wanted.rows or _ALL_ROWS, room // (len(grids) - number))
            results.append(result)
            room -= used
        return results


def sheet_number(sheets: list[str], wanted: str, name: str) -> int:
    """Letter case and outer spaces count only to tell two sheets apart."""
    if wanted in sheets:
        return sheets.index(wanted)
    for number, sheet in enumerate(sheets):
        if sheet.strip().casefold() == wanted.strip().casefold():
            return number
    raise NotFound(f"{name} has no sheet {wanted}; it has: {some(sheets, 50)}")


def sheet_lines(file: IO[bytes], name: str) -> Iterator[tuple[str, int, str]]:
    """Each row that holds something, as `read` shows it: its sheet, its 1-based number, and its cells between tabs."""
    with sheets_of(file, name) as grids:
        for grid in grids:
            for number, cells in _rows(grid, _ALL_ROWS):
                yield grid.name, number + 1, "\t".join(cells)


def _read(grid: Grid, wanted: range, room: int) -> tuple[Sheet, int]:
    sheet, budget = Sheet(grid.name, grid.hidden), Budget(room)
    for number, cells in _rows(grid, wanted):
        length = sum(map(len, cells)) + len(cells) + len(str(number)) + 1
        if room <= 0 or not budget.admits(length):
            sheet.next_row = number
            break
        sheet.rows[number] = cells
    sheet.total, merges = grid.extent()
    if sheet.rows:
        first, last = min(sheet.rows), max(sheet.rows)
        sheet.merges = [str(area) for area in merges if area.rows.start <= last and first < area.rows.stop]
    return sheet, budget.used


def _rows(grid: Grid, wanted: range) -> Iterator[tuple[int, list[str]]]:
    for block in grid.shown_blocks(wanted):
        for number, values in block.filled_rows():
            if number in wanted:
                yield number, _cells(block, number, values)


def _cells(block: RowBlock, row: int, values: list[object]) -> list[str]:
    cells, room = list[str](), _ROW_WIDTH
    for column, value in enumerate(values):
        text = in_full(value, block.formats.get((row, column), ""))
        if (room := room - len(text) - 1) < 0:
            return [*cells, f"{masked_slice(text, 0, room)} (cut short: the row has over {_ROW_WIDTH} characters)"]
        cells.append(text)
    return cells
