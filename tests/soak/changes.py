"""The changes that a client makes: edits, renames, undoing either, and cancelling any."""

import re
from contextlib import ExitStack
from itertools import count

from tests.soak.findings import LOST
from tests.soak.model import marks
from tests.soak.project import DRAFT, NAME_FILES


class Changes:
    def __init__(self, number, caller, project, findings, chance):
        self._number, self._caller, self._project = number, caller, project
        self._findings, self._chance = findings, chance
        self._values = map(str, count(100 + number, 100))  # no two clients write the same value

    def edit_own(self):
        self._edit(self._project.own[self._number])

    def edit_shared(self):
        self._edit(self._project.shared[self._number])

    def edit_draft(self):
        self._edit(self._chance.choice(self._project.drafted))

    def edit_two(self):
        """One on disk and one in the buffer: both land, or neither."""
        self._edit(self._project.own[self._number], self._chance.choice(self._project.drafted))

    def rename(self):
        cell, new = self._project.name, next(self._values)
        with cell.turn:
            target = f"{cell.file}#mark_name_{cell.value}"
            self._change("rename", {cell: new}, "refactor", target=target, rename=f"mark_name_{new}")

    def patience(self):
        """One change in four is cancelled, at any moment from before it is planned until after it is written."""
        return 0.002 * 100 ** self._chance.random() if self._chance.random() < 0.25 else None

    def _edit(self, *cells):
        new = {cell: next(self._values) for cell in cells}
        with cells[-1].turn:
            edits = [{"target": c.file, "old": c.text(c.value), "new": c.text(value)} for c, value in new.items()]
            self._change("edit", new, "edit", edits=edits)

    def _change(self, kind, new, tool, **arguments):
        old = {cell: cell.value for cell in new}
        call = self._write(new, tool, **arguments)
        if call.failed:
            return self._caller.explain(call, self._typed(new))
        self._findings.count(kind)
        if self._chance.random() < 0.4:
            self._undo(call, old)
        return None

    def _undo(self, edit, old):
        """With no id it has to find this client's edit, whatever the others have done since."""
        number = re.match(r"edit (e\d+)", edit.text)[1]
        given = self._chance.choice([{"id": number}, {}, {}])
        call = self._write(old, "undo", **given)
        neighbours = {other for cell in old for other in self._project.cells_in(cell.file)} - old.keys()
        if not call.failed:
            self._findings.count("undo" if given else "own undo")
            if not call.text.startswith(f"undid {number} "):
                self._findings.fault(LOST, f"it should have undone {number}. {call}")
        elif "has changed since" in call.text and any(cell.written(edit.start, call.end) for cell in neighbours):
            self._findings.excuse("conflict")
        else:
            self._caller.explain(call, self._typed(old))

    def _write(self, new, tool, **arguments):
        old = {cell: cell.value for cell in new}
        with ExitStack() as stack:
            writes = {cell: stack.enter_context(cell.becoming(value, old[cell])) for cell, value in new.items()}
            call = self._caller.call(tool, cancel_after=self.patience(), **arguments)
            now = self._find_out(old, new, call) if call.outcome_unknown else old if call.failed else new
            for cell, write in writes.items():
                write.value = now[cell]
        for cell in new:
            self._check_disk(cell, call)
        return call

    def _find_out(self, old, new, call):
        files = NAME_FILES if self._project.name in new else [cell.file for cell in new]
        if not (read := self._caller.read_when_able(files, call)):
            return old
        found = marks(read.text)
        now = {cell: found.get(cell.name, [old[cell]])[0] for cell in new}
        if now not in (old, new):
            self._findings.fault(LOST, f"half of a change was made. {call}\nThen {read}")
        return now

    def _check_disk(self, cell, call):
        """The disk has an edit as soon as it is answered, and never has one that went to the unsaved buffer."""
        files = NAME_FILES if cell is self._project.name else [cell.file]
        found = marks("".join((self._project.desk.root / file).read_text() for file in files)).get(cell.name)
        value = self._project.saved[cell] if cell.file == DRAFT else cell.value
        if found != [value] * cell.copies(value):
            self._findings.fault(LOST, f"the disk has {cell.name} as {found}, and should have {value}. {call}")

    def _typed(self, cells):
        return [self._project.typed] * any(cell.file == DRAFT for cell in cells)
