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
from deskmate.tools.budget import TEXT_BUDGET
from deskmate.tools.explore.sheets import SheetReader

_TARGET = re.compile(
    r"(?P<path>.+?\.pdf)(?:#(?!page=\d)(?P<sheet>[^:/]+))?"
    r"(?:(?::|#page=)(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?(?: \(.*\))?|(?P<other>[:!][^/]*))?",
    re.IGNORECASE,
)
_SECONDS = 60
_BUDGET = TEXT_BUDGET - 3000


class PagedFiles:
    """Reads such files in a worker process."""

    def __init__(self, root: Root, store: Store, targets: Targets, workers: Workers, sheets: SheetReader) -> None:
        self._sheets = sheets
        self._root, self._store, self._targets, self._workers = root, store, targets, workers

    async def read(self, text: str, outline: bool) -> str | None:
        """None if the target is no such file."""
        if sheets := await self._sheets.read(text, outline):
            return sheets
        found = _TARGET.fullmatch(text.strip()) if len(text) < 5000 else None
        try:
            if not found or os.path.isdir(path := self._targets.file(found["path"])):
                return None
        except NotFound:  # it may be a symbol, such as Report.pdf
            return None
        name, wanted = self._root.relative(path), None
        if found["other"]:
            raise BadInput(f"{found['other'][:50]} names no part of {name}; write {name}:3-5 for pages 3 to 5")
        if found["first"]:
            wanted = range(int(found["first"]) - 1, int(found["last"] or found["first"]))
            if not wanted or wanted.start < 0:
                raise BadInput("pages and rows count from 1, and a range runs from its first to its last")
        with self._store.open(path) as file, waiting(f"{name} to be read"):
            run = partial(self._workers.run, what=f"reading {name}", seconds=_SECONDS, stdin=file)
            if found["sheet"]:
                raise BadInput(f"a PDF is read by page, as in {name}:3 or {name}:3-5")
            texts, total = await run(partial(read_pages, name, wanted, 0 if outline else _BUDGET))
        return _pages(name, texts, wanted or range(total), total)


def _pages(name: str, texts: list[str], wanted: range, total: int) -> str:
    pages = [f"{name}:{page} (page {page} of {total})\n{text}" for page, text in enumerate(texts, wanted.start + 1)]
    if (after := wanted.start + len(texts)) < (last := min(wanted.stop, total)):
        pages.append(f"(cut short; go on with {name}:{after + 1}-{last})")
    return "\n\n".join(pages)
