"""The sheets of an xlsx workbook, as text. Rows are streamed, so a large sheet costs time and not memory."""

import sys
import time
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, NamedTuple

from deskmate.base.errors import NotFound, NotText, TooLarge
from deskmate.masking import masked_slice
from deskmate.sources.formats.cells import shown
from deskmate.sources.formats.sheet_xml import from_row, last_row
from deskmate.text.budget import Budget
from deskmate.text.wording import size, some

UNPACKED_LIMIT = 500_000_000
_LAST_ROW = 1 << 20
_COUNTING_SECONDS = 3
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
    counted: bool = True  # False if `total` is only as far as we looked


def read_sheets(name: str, wanted: Wanted) -> list[Sheet]:
    """Of the workbook on stdin."""
    book = _Book(name)
    sheets = book.values.worksheets
    if wanted.sheet is not None:
        sheets = [sheet for sheet in sheets if sheet.title.strip().casefold() == wanted.sheet.strip().casefold()]
        sheets = [sheet for sheet in sheets if sheet.title == wanted.sheet] or sheets
        if not sheets:
            titles = some([sheet.title for sheet in book.values.worksheets], 50)
            raise NotFound(f"{name} has no sheet {wanted.sheet}; it has: {titles}")
    elif wanted.rows:
        sheets = sheets[:1]
    results, budget = [], wanted.budget
    for number, sheet in enumerate(sheets):
        result, used = book.read(sheet, wanted.rows or range(_LAST_ROW), budget // (len(sheets) - number))
        results.append(result)
        budget -= used
    return results


class _Book:
    def __init__(self, name: str) -> None:
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(sys.stdin.buffer).infolist())
        except zipfile.BadZipFile:
            raise NotText(
                f"{name} is not an xlsx workbook: it is damaged, has a password, or is another format"
            ) from None
        if unpacked > UNPACKED_LIMIT:
            raise TooLarge(f"{name} unpacks to {size(unpacked)}, over the limit of {size(UNPACKED_LIMIT)}")
        self.values = _load(data_only=True)

    @cached_property
    def _formulas(self) -> Any:
        return _load(data_only=False)

    def read(self, source: Any, wanted: range, room: int) -> tuple[Sheet, int]:
        sheet, budget = Sheet(source.title, source.sheet_state != "visible"), Budget(room)
        for number, row in self._rows(source, wanted.start):
            sheet.total = number + 1
            if number >= wanted.stop:
                break
            cells = _cells(row)
            length = sum(map(len, cells)) + len(cells) + len(str(number)) + 1
            if room <= 0 or not budget.admits(length):
                sheet.next_row = number
                break
            sheet.rows[number] = cells
        else:
            if sheet.total or not wanted.start:
                return sheet, budget.used
        self._count(source, sheet)
        return sheet, budget.used

    def _count(self, source: Any, sheet: Sheet) -> None:
        """Looks back from the end, in growing steps, since a sheet often ends in rows that are only formatted."""
        end, step, deadline = last_row(_xml(source)), 100, time.monotonic() + _COUNTING_SECONDS
        while True:
            start = max(sheet.total, end - step)
            known = sheet.total
            for number, _ in self._rows(source, start):
                sheet.total = number + 1
                if time.monotonic() > deadline:
                    sheet.counted = False
                    return
            if sheet.total > known or start == known:
                return
            step *= 10

    def _rows(self, source: Any, start: int) -> Iterator[tuple[int, list[tuple[object, str]]]]:
        """Each row that holds something. Where a formula was saved without its result, we give the formula."""
        formulas: Iterator[tuple[int, Any]] | None = None
        for number, row in _numbered(source, start):
            values = [cell.value for cell in row]
            if any(cell.value is None and cell.data_type == "n" and hasattr(cell, "row") for cell in row):
                formulas = formulas or _numbered(self._formulas[source.title], number)
                written = [cell.value for cell in next(cells for at, cells in formulas if at == number)]
                values = [
                    _unsolved(text) if value is None else value for value, text in zip(values, written, strict=True)
                ]
            while values and values[-1] in (None, ""):
                values.pop()
            if values:
                yield number, [(value, cell.number_format or "") for value, cell in zip(values, row, strict=False)]


def _load(*, data_only: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(sys.stdin.buffer, read_only=True, data_only=data_only, keep_links=False)


def _xml(source: Any) -> IO[bytes]:
    stream: IO[bytes] = type(source)._get_source(source)
    return stream


def _numbered(source: Any, start: int) -> Iterator[tuple[int, Any]]:
    """The library would parse every row before `start`, so we hand it the XML without them."""
    source.reset_dimensions()  # the size that a file states is often wrong
    source._get_source = lambda: from_row(_xml(source), start + 1)
    return zip(range(start, _LAST_ROW), source.iter_rows(min_row=start + 1), strict=False)


def _unsolved(formula: object) -> str | None:
    return f"{getattr(formula, 'text', formula)} (not calculated)" if formula else None


def _cells(row: list[tuple[object, str]]) -> list[str]:
    cells, room = list[str](), _ROW_WIDTH
    for value, pattern in row:
        text = shown(value, pattern)
        if (room := room - len(text) - 1) < 0:
            return [*cells, f"{masked_slice(text, 0, room)} (cut short: the row has over {_ROW_WIDTH} characters)"]
        cells.append(text)
    return cells
