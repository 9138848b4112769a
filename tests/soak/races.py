"""Edits to many files at once, while another program appends to those files."""

import os
import time
from itertools import count

from tests.soak.findings import LOST
from tests.soak.project import RACED


class Race:
    """Each edit adds one line to the top of every file, so the lines tell which edits a file has."""

    def __init__(self, project, findings, chance):
        self._paths = [project.desk.root / file for file in RACED]
        self._findings, self._chance = findings, chance
        self._numbers = count()
        self._appended = {path: [] for path in self._paths}
        self._made = set()

    def append(self):
        """To the first and the last file most of all, which an edit reaches at different moments."""
        for path in (self._paths[0], self._chance.choice(self._paths), self._paths[-1]):
            line = f"theirs {next(self._numbers)}"
            with open(os.open(path, os.O_WRONLY | os.O_APPEND), "a") as file:
                file.write(line + "\n")
            self._appended[path].append(line)
        self._findings.count("racing append")
        if self._chance.random() < 0.03:  # a lull, in which an edit can get through on a slow machine too
            time.sleep(1.5)

    def edit(self, caller, cancel_after=None):
        line = f"ours {next(self._numbers)}"
        edits = [{"target": f"{file}:1", "new": line, "insert": "before"} for file in RACED]
        call = caller.call("edit", cancel_after=cancel_after, edits=edits)
        if call.outcome_unknown and not caller.read_when_able(RACED[:1], call):
            return
        counts = {path.read_text().splitlines().count(line) for path in self._paths}
        if counts not in ([{0}, {1}] if call.outcome_unknown else [{0}] if call.failed else [{1}]):
            self._findings.fault(LOST, f"the files have the edit {counts} times. {call}")
        if counts == {1}:
            self._made.add(line)
        if not call.failed:
            self._findings.count("raced edit")
        elif "ask again when the files are still" in call.text:
            self._findings.excuse("conflict")
        else:
            caller.explain(call)

    def finish(self):
        for path in self._paths:
            lines = path.read_text().splitlines()
            for kind, expected in (("ours", self._made), ("theirs", self._appended[path])):
                found = [line for line in lines if line.startswith(kind)]
                if sorted(found) != sorted(expected):
                    odd = set(found) ^ set(expected) or "a line twice"
                    self._findings.fault(LOST, f"{path.name} ends up wrong about {odd}")
