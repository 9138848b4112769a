"""From the entries of an `edit` call that name a notebook's cells to edits of its JSON."""

import hashlib
import re
from itertools import pairwise

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Refused
from deskmate.documents.cells import CellTarget, cell_document
from deskmate.documents.document import Document
from deskmate.documents.masked_edits import with_secrets
from deskmate.edits.entries import EditEntry, ended, insertion, replacements, with_revision
from deskmate.masking import mask
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.matching import matches
from deskmate.text.notebook import Notebook, notebook_of
from deskmate.text.positions import Span, check_lines
from deskmate.text.wording import some

_KIND_LINE = re.compile(r"# ?%%(?: \[(markdown|raw)\])?[ \t]*(?:\r?\n|\Z)")  # as in a script that stands for a notebook


class CellEdits:
    """The changes to one notebook. Cells keep the numbers that they had before the call."""

    def __init__(self, document: Document) -> None:
        self._document, self._notebook = document, notebook_of(document.text)
        cells = self._notebook.cells if self._notebook else []
        self._cells = [cell_document(document, index, cell.source) for index, cell in enumerate(cells)]
        self._edits: dict[int, list[TextEdit]] = {}
        self._inserted: dict[int, list[str]] = {}  # by the cell that they come before
        self._deleted: set[int] = set()

    def add(self, entry: EditEntry, target: CellTarget) -> bool:
        """False for an entry about the whole file, which is then edited as JSON."""
        if target.cells is None and not target.is_malformed:
            return bool(self._notebook) and self._add_to_whole(entry)
        name = self._document.name
        if not self._notebook:
            raise BadInput(f"{name} is not valid JSON with a list of cells; edit its lines, as in {name}:10-40")
        chosen = target.chosen(name, len(self._cells))
        if len(target.cells or ()) > 1:
            raise BadInput(f"an edit names one cell, such as {name}#{chosen.start + 1}")
        self._add_to_cell(entry, chosen.start, target.lines)
        return True

    def finish(self) -> list[TextEdit]:
        if not (notebook := self._notebook):
            return []
        if both := sorted(self._edits.keys() & self._deleted):
            raise Refused(f"{self._cells[both[0]].name} is both changed and deleted; keep one of those edits")
        edits = {index: notebook.with_source(notebook.cells[index], self._source(index)) for index in self._edits}
        if run := [f"#{index + 1}" for index in sorted(edits) if notebook.cells[index].fields.get("outputs")]:
            remark(f"the output of {self._document.name}{some(run, 5)} is kept, and is from before the edit")
        if not self._inserted and not self._deleted:
            return list(edits.values())
        if min([*self._inserted, *(index + 1 for index in self._deleted)]) < len(self._cells):
            remark(f"later cells of {self._document.name} have new numbers")
        cells: list[str] = []
        for index, cell in enumerate(notebook.cells):
            cells += self._new_cells(notebook, index)
            if edit := edits.get(index):
                before, after = Span(cell.span.start, edit.span.start), Span(edit.span.end, cell.span.end)
                cells.append(self._document.slice(before) + edit.new + self._document.slice(after))
            elif index not in self._deleted:
                cells.append(self._document.slice(cell.span))
        return [notebook.with_cells(cells + self._new_cells(notebook, len(notebook.cells)))]

    def _add_to_whole(self, entry: EditEntry) -> bool:
        """`old` is looked for where `read` showed it, in the cells. A new cell goes first or last."""
        if entry.rev is not None:
            whole = [range(self._document.line_count)]
            with_revision(self._document, whole, entry.rev)
        if entry.insert:
            self._inserted.setdefault(0 if entry.insert == "before" else len(self._cells), []).append(entry.new or "")
            return True
        old = mask(entry.old or "")
        holders = [
            index
            for index, cell in enumerate(self._cells if old else ())
            if any(matches(cell.masked, old, range(cell.line_count), overlapping=False))
        ]
        if len(holders) > 1 and not entry.all:
            names = some([self._cells[index].name for index in holders], 12)
            raise Refused(f"`old` is in {len(holders)} cells. Give more of it, set all=true, or name one: {names}")
        for index in holders:
            cell = self._cells[index]
            self._edits.setdefault(index, []).extend(replacements(cell, [range(cell.line_count)], entry))
        return bool(holders)

    def _add_to_cell(self, entry: EditEntry, index: int, lines: range | None) -> None:
        cell, new = self._cells[index], entry.new or ""
        part = range(cell.line_count) if lines is None else check_lines(lines, cell.name, cell.line_count)
        if entry.rev is not None:
            with_revision(cell, [part], entry.rev)
        elif entry.delete:
            raise BadInput(f"to delete {entry.target}, give the `rev` that `read` shows")
        if entry.old is not None:
            edits = replacements(cell, [part], entry)
        elif lines is None and entry.insert:
            self._inserted.setdefault(index + (entry.insert == "after"), []).append(new)
            return
        elif lines is None and entry.delete:
            self._deleted.add(index)
            return
        elif entry.insert:
            edits = [insertion(cell, part.start if entry.insert == "before" else part.stop, new)]
        else:
            span = cell.span_of(part)
            edits = [TextEdit(span, new if lines is None else ended(new, cell.slice(span)))]
        self._edits.setdefault(index, []).extend(edits)

    def _source(self, index: int) -> str:
        cell = self._cells[index]
        edits = sorted((with_secrets(cell, edit) for edit in self._edits[index]), key=lambda edit: edit.span)
        for one, other in pairwise(edits):
            if other.span.start < one.span.end:
                raise Refused(f"two edits overlap at {cell.name}:{cell.line_of(other.span.start) + 1}; make them one")
        return apply_edits(cell.text, edits)

    def _new_cells(self, notebook: Notebook, index: int) -> list[str]:
        cells = []
        for order, text in enumerate(self._inserted.get(index, ())):
            head = _KIND_LINE.match(text)
            source = text[head.end() if head else 0 :].removesuffix("\n")
            seed = f"{self._document.whole_revision} {index} {order}"  # a dry run then shows what an edit writes
            cell_id = hashlib.blake2s(seed.encode(), digest_size=4).hexdigest()
            cells.append(notebook.new_cell((head and head[1]) or "code", source, cell_id))
        return cells
