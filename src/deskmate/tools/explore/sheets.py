"""`read` of a workbook, by sheet and row."""

import os
import re
from functools import partial

from deskmate.analysis.targets import Targets
from deskmate.base.activity import waiting
from deskmate.base.errors import BadInput, NotFound
from deskmate.base.worker import Workers
from deskmate.documents.store import Store
from deskmate.settings.source import Root
from deskmate.sources.formats.sheet_xml import letters
from deskmate.sources.formats.workbook import EXTENSIONS, Sheet, Wanted, read_sheets
from deskmate.text.wording import count, some
from deskmate.tools.budget import TEXT_BUDGET

_TARGET = re.compile(
    rf"(?P<path>.+?\.(?:{'|'.join(EXTENSIONS)}))(?:#(?P<sheet>[^:/]+))?"
    r"(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: \(.*\))?|(?P<other>[:!][^/]*))?",
    re.IGNORECASE,
)
_SECONDS = 60
_BUDGET = TEXT_BUDGET - 3000
_BREAK = re.compile(r"\r\n|[\r\n\t]")
_MERGES = 60


class SheetReader:
    """Reads workbooks in a worker process."""

    def __init__(self, root: Root, store: Store, targets: Targets, workers: Workers) -> None:
        self._root, self._store, self._targets, self._workers = root, store, targets, workers

    async def read(self, text: str, outline: bool) -> str | None:
        """None if the target is no workbook."""
        found = _TARGET.fullmatch(text.strip()) if len(text) < 5000 else None
        try:
            if not found or os.path.isdir(path := self._targets.file(found["path"])):
                return None
        except NotFound:  # it may be a symbol, such as Report.xlsx
            return None
        name, wanted = self._root.relative(path), None
        if found["other"]:
            raise BadInput(f"{found['other'][:50]} names no part of {name}; write {name}#SHEET:3-5 for rows 3 to 5")
        if found["first"]:
            wanted = range(int(found["first"]) - 1, int(found["last"] or found["first"]))
            if not wanted or wanted.start < 0:
                raise BadInput("rows count from 1, and a range runs from its first to its last")
        work = partial(read_sheets, name, Wanted(found["sheet"], wanted, 1 if outline else _BUDGET))
        with self._store.open(path) as file, waiting(f"{name} to be read"):
            sheets = await self._workers.run(work, what=f"reading {name}", seconds=_SECONDS, stdin=file)
        return sheets_text(name, sheets, wanted)


def sheets_text(name: str, sheets: list[Sheet], wanted: range | None) -> str:
    return "\n\n".join(_sheet(name, sheet, wanted) for sheet in sheets) or f"{name} has no sheet of cells"


def sql_hint(name: str) -> str:
    return f"to filter, count or sum all its rows, use sql database={name}"


def _sheet(name: str, sheet: Sheet, wanted: range | None) -> str:
    label, rows = f"{name}#{sheet.name}", count(sheet.total, "row")
    if wanted and wanted.start >= sheet.total:
        raise BadInput(f"{label} has {rows}, so there is no row {wanted.start + 1}")
    if not sheet.total:
        return f"{label} is empty"
    lines = [f"({rows}, hidden)" if sheet.hidden else f"({rows})"]
    if sheet.rows:
        lines[0] = f"{label}:{min(sheet.rows) + 1}-{max(sheet.rows) + 1} (of {lines[0][1:]}"
        lines.append("\t".join(["", *map(letters, range(max(map(len, sheet.rows.values()))))]))
        lines += ("\t".join([str(number + 1), *map(_one_line, cells)]) for number, cells in sheet.rows.items())
    else:
        lines[0] = f"{label} {lines[0]}"
        if sheet.next_row is None:
            lines[0] += " has nothing in those rows"
    if sheet.merges:
        lines.append(f"(merged: {some(sheet.merges, _MERGES)})")
    if sheet.next_row is not None:
        if not wanted:
            lines.append(f"({sql_hint(name)})")
        lines.append(f"(cut short; go on with {label}:{sheet.next_row + 1}-{wanted.stop if wanted else sheet.total})")
    return "\n".join(lines)


def _one_line(text: str) -> str:
    return _BREAK.sub(lambda found: r"\t" if found[0] == "\t" else r"\n", text)
