"""The questions that a client asks, each checked against the model."""

import math
import re

from tests.soak.findings import STALE
from tests.soak.model import MARK, mismatches
from tests.soak.project import DRAFT, NAME_FILES


class Questions:
    def __init__(self, caller, project, findings, chance):
        self._caller, self._project, self._findings, self._chance = caller, project, findings, chance

    def read(self):
        file = self._chance.choice([DRAFT, self._chance.choice(self._project.lines).file])
        call = self._caller.call("read", targets=[file])
        call.failed &= not call.text.startswith(f"{file}: no such file")
        saving = call.editor_was_slow or self._project.unsaved.written(call.start, call.end)
        conflict = "[conflict]" in call.text and not saving
        self._check("read", call, self._project.cells_in(file), ["a conflict"] * conflict)

    def read_names(self):
        self._check("read", self._caller.call("read", targets=NAME_FILES), [self._project.name])

    def search(self):
        call = self._caller.call("search", pattern="mark_")
        self._check("search", call, [*self._project.lines, self._project.name], _total(call, "matching lines"))

    def usages(self):
        call = self._caller.call("usages", target="beacons.py#beacon")
        project = self._project
        moved = re.findall(r"incomplete: (\S+) changed during the search", call.text)
        still = [file for file in moved if not any(c.written(call.start, call.end) for c in project.cells_in(file))]
        wrong = [f"{file} did not change" for file in still if not call.editor_was_slow]
        self._check("usages", call, project.lines, wrong if moved else _total(call, "confirmed, 0 unconfirmed"))

    def usages_of_name(self):
        call = self._caller.call("usages", target=f"{NAME_FILES[0]}:1:5")
        self._check("usages", call, [self._project.name], _total(call, "confirmed, 0 unconfirmed"))

    def diagnostics(self):
        self._diagnose(self._project.lines)

    def diagnostics_of_file(self):
        file = self._chance.choice([DRAFT, self._chance.choice(self._project.lines).file])
        self._diagnose(self._project.cells_in(file), file)

    def git_status(self):
        call = self._caller.call("git", op="status")
        self._check("git status", call, [], [] if call.failed else list(self._status_mismatches(call)))

    def _diagnose(self, cells, *paths):
        call = self._caller.call("diagnostics", paths=paths)
        if paths and call.text.startswith(f"{paths[0]}: no such file"):
            call.failed = False
            return self._check("diagnostics", call, cells)
        call.failed |= "not checked" in call.text
        strange = [f"an error that no state has: {row}" for row in _rows(call) if not MARK.search(row)]
        return self._check("diagnostics", call, cells, strange + _total(call, "errors?, 0 warnings"))

    def _check(self, kind, call, cells, wrong=()):
        project = self._project
        if call.failed:
            return self._caller.explain(call, project.users_own)
        wrong = list(wrong)
        if call.editor_was_slow:
            self._findings.excuse("editor too slow")
            text = re.sub(r"mark_(typed|draft)", "", call.text)
            wrong += mismatches([cell for cell in cells if cell.file != DRAFT], text, call.start, call.end)
        else:
            wrong += mismatches(cells, call.text, call.start, call.end)
        if wrong:
            self._findings.fault(STALE, f"{'; '.join(wrong)}. {call}")
        return self._findings.count(kind)

    def _status_mismatches(self, call):
        project, window = self._project, (call.start, call.end)
        if "(cut short:" in call.text:  # what is missing may be on the next page
            if not project.branch.written(*window):
                yield "only a switch that is under way makes so long a list"
            return
        listed = {file: state for state, file in re.findall(r"(?m)^  (\w+): (\S+)$", call.text)}
        for cell in (*project.own, *project.outside, project.untracked):
            committed, changed = (None, "new") if cell is project.untracked else ("0", "modified")
            possible = {None if v == committed else changed if v else "deleted" for v in cell.possible(*window)}
            possible |= {changed} if cell.written(*window) else set()  # as an empty file, part of the way through
            if listed.get(cell.file) not in possible:
                yield f"{cell.file} is {listed.get(cell.file)}, and should be one of {possible}"
        if call.text.split()[1] not in project.branch.possible(*window):
            yield "the wrong branch"
        if "branch/" in call.text and not project.branch.written(*window):
            yield "a switch that is over shows as changes"
        since = -math.inf if call.editor_was_slow else call.start
        if ("unsaved in the editor" in call.text) not in project.unsaved.possible(since, call.end):
            yield "wrong about whether the editor has unsaved text"


def _rows(call):
    return re.findall(r"(?m)^ +\d+: (.*)", call.text)


def _total(call, words):
    return [] if re.match(f"{len(_rows(call))} {words}", call.text) else [f"it should start {len(_rows(call))} {words}"]
