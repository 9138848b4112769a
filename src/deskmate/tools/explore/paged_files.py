"""`read` of a PDF by page, and of a workbook by sheet and row."""

import os
import re
from functools import partial

from deskmate.analysis.targets import Targets
from deskmate.base.activity import waiting
from deskmate.base.errors import BadInput, NotFound
from deskmate.base.worker import Workers
from deskmate.documents.store import Store
from deskmate.settings.source import Root
from deskmate.sources.formats.pdf import read_pages
from deskmate.sources.formats.workbook import Sheet, Wanted, read_sheets
from deskmate.text.wording import count
from deskmate.tools.budget import TEXT_BUDGET

_TARGET = re.compile(
    r"(?P<path>.+?\.(?P<kind>pdf|xlsx|xlsm))(?:#(?!page=\d)(?P<sheet>[^:/]+))?"
    r"(?:(?::|#page=)(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: \(.*\))?|(?P<other>[:!][^/]*))?",
    re.IGNORECASE,
)
_SECONDS = 60
_BUDGET = TEXT_BUDGET - 3000
_BREAK = re.compile(r"\r\n|[\r\n\t]")


class PagedFiles:
    """Reads such files in a worker process."""

    def __init__(self, root: Root, store: Store, targets: Targets, workers: Workers) -> None:
        self._root, self._store, self._targets, self._workers = root, store, targets, workers

    async def read(self, text: str, outline: bool) -> str | None:
        """None if the target is no such file."""
        found = _TARGET.fullmatch(text.strip()) if len(text) < 5000 else None
        try:
            if not found or os.path.isdir(path := self._targets.file(found["path"])):
                return None
        except NotFound:  # it may be a symbol, such as Report.pdf
            return None
        name, wanted = self._root.relative(path), None
        if found["other"]:
            form = ":3-5 for pages" if found["kind"].lower() == "pdf" else "#SHEET:3-5 for rows"
            raise BadInput(f"{found['other'][:50]} names no part of {name}; write {name}{form} 3 to 5")
        if found["first"]:
            wanted = range(int(found["first"]) - 1, int(found["last"] or found["first"]))
            if not wanted or wanted.start < 0:
                raise BadInput("pages and rows count from 1, and a range runs from its first to its last")
        with self._store.open(path) as file, waiting(f"{name} to be read"):
            run = partial(self._workers.run, what=f"reading {name}", seconds=_SECONDS, stdin=file)
            if found["kind"].lower() != "pdf":
                sheets = await run(
                    partial(read_sheets, name, Wanted(found["sheet"], wanted, 1 if outline else _BUDGET))
                )
                return "\n\n".join(_sheet(name, sheet, wanted) for sheet in sheets) or f"{name} has no sheet of cells"
            if found["sheet"]:
                raise BadInput(f"a PDF is read by page, as in {name}:3 or {name}:3-5")
            texts, total = await run(partial(read_pages, name, wanted, 0 if outline else _BUDGET))
        return _pages(name, texts, wanted or range(total), total)


def _pages(name: str, texts: list[str], wanted: range, total: int) -> str:
    pages = [f"{name}:{page} (page {page} of {total})\n{text}" for page, text in enumerate(texts, wanted.start + 1)]
    if (after := wanted.start + len(texts)) < (last := min(wanted.stop, total)):
        pages.append(f"(cut short; go on with {name}:{after + 1}-{last})")
    return "\n\n".join(pages)


def _sheet(name: str, sheet: Sheet, wanted: range | None) -> str:
    label, rows = f"{name}#{sheet.name}", ("" if sheet.counted else "at least ") + count(sheet.total, "row")
    if wanted and wanted.start >= sheet.total:
        raise BadInput(f"{label} has {rows}, so there is no row {wanted.start + 1}")
    if not sheet.total:
        return f"{label} is empty"
    lines = [f"({rows}, hidden)" if sheet.hidden else f"({rows})"]
    if sheet.rows:
        lines[0] = f"{label}:{min(sheet.rows) + 1}-{max(sheet.rows) + 1} (of {lines[0][1:]}"
        lines.append("\t".join(["", *map(_letters, range(max(map(len, sheet.rows.values()))))]))
        lines += ("\t".join([str(number + 1), *map(_one_line, cells)]) for number, cells in sheet.rows.items())
    else:
        lines[0] = f"{label} {lines[0]}"
        if sheet.next_row is None:
            lines[0] += " has nothing in those rows"
    if sheet.next_row is not None:
        last = wanted.stop if wanted else sheet.total if sheet.counted else 1 << 20
        lines.append(f"(cut short; go on with {label}:{sheet.next_row + 1}-{last})")
    return "\n".join(lines)


def _one_line(text: str) -> str:
    return _BREAK.sub(lambda found: r"\t" if found[0] == "\t" else r"\n", text)


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
