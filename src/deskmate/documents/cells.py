"""A notebook's cell as a document of its own, so that it is read and edited as a file is."""

import re
from typing import NamedTuple

from deskmate.base.errors import BadInput
from deskmate.documents.document import Document
from deskmate.text.encoding import Decoded
from deskmate.text.wording import count

_TARGET = re.compile(
    r"(?P<path>.+?\.ipynb)(?:#(?P<cell>\d{1,9})(?:-(?P<last_cell>\d{1,9})|:(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?)?"
    r"|(?P<other>#(?!L\d)[^/]*?))?(?: rev=[0-9a-f]{8})?(?: \[(?:unsaved|conflict)\])?",
    re.IGNORECASE,
)


class CellTarget(NamedTuple):
    """A notebook, some of its cells, or some lines of one. Numbers are 0-based."""

    path: str  # as it was given
    cells: range | None
    lines: range | None
    is_malformed: bool

    @classmethod
    def parse(cls, text: str) -> "CellTarget | None":
        """None for any other target, such as lines of a notebook's JSON."""
        if not (found := _TARGET.fullmatch(text.strip()) if len(text) < 5000 else None):
            return None
        cells = _range(found["cell"], found["last_cell"])
        return cls(found["path"], cells, _range(found["first"], found["last"]), bool(found["other"]))

    def chosen(self, name: str, total: int) -> range:
        cells = range(total) if self.cells is None else self.cells
        if self.is_malformed or (self.cells is not None and (not cells or cells.start < 0)):
            raise BadInput(f"a notebook's cells count from 1: write {name}#3, {name}#3-5, or {name}#3:1-2 for lines")
        if self.lines is not None and (not self.lines or self.lines.start < 0):
            raise BadInput("lines count from 1, and a range runs from its first line to its last")
        if self.cells and cells.start >= total:
            raise BadInput(f"{name} has {count(total, 'cell')}, so there is no cell {cells.start + 1}")
        return range(cells.start, min(cells.stop, total))


def cell_document(notebook: Document, index: int, source: str) -> Document:
    part = f"#{index + 1}"
    return Document(notebook.path + part, notebook.name + part, Decoded(source, "utf-8", b""), notebook.state)


def _range(first: str | None, last: str | None) -> range | None:
    return range(int(first) - 1, int(last or first)) if first else None
