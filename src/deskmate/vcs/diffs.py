"""Two states of a repository compared: first which files differ, then the text of those that are wanted.

Only plumbing runs here. It never refreshes the index, and ignores the settings that name diff programs.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from deskmate.base.tasks import gather
from deskmate.text.encoding import decode
from deskmate.vcs.names import quoted
from deskmate.vcs.records import RAW, SUBMODULE, DiffRecord, parse
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.secrets import batches, copies_of_denied, denied_blobs

_SAFE = ("-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short")
_SECTION = re.compile(rb"^(?=diff --git |\* Unmerged path )", re.MULTILINE)
_HUNK = re.compile(rb"^@@ ", re.MULTILINE)


class Sides(NamedTuple):
    """What is compared. `old` and `new` are ids."""

    command: tuple[str, ...]
    old: str | None = None
    new: str | None = None

    @classmethod
    def commits(cls, old: str, new: str) -> "Sides":
        return cls(("diff-tree", "-r", old, new), old, new)

    @classmethod
    def staged(cls, old: str) -> "Sides":
        return cls(("diff-index", "--cached", "--ita-invisible-in-index", old), old)

    @classmethod
    def working(cls, old: str | None = None) -> "Sides":
        """The working tree against a commit, or against the index, where a conflict has our side."""
        return cls(("diff-index", old), old) if old else cls(("diff-files", "--ours"))


@dataclass(eq=False)
class Diff:
    repository: Repository
    sides: Sides
    records: list[DiffRecord]
    hidden: dict[str, str]  # a path, and why its content stays out
    outside: int  # how many more files differ, outside the workspace

    @property
    def names(self) -> list[str]:
        return [self.repository.name(record.path) for record in self.records]

    async def hunks(self, records: Sequence[DiffRecord]) -> dict[str, str]:
        """By path. Git's output is kept only where its header names a file that was asked for and may be shown."""
        wanted = {_header(record): record for record in records if record.path not in self.hidden}
        command, *sides = self.sides.command
        paths = [path for record in wanted.values() for path in (record.old_path, record.path)]
        outputs = await gather(
            self.repository.read(command, "-p", *_SAFE, *sides, "--", *batch, fixed=bool(self.sides.new))
            for batch in batches(paths)
        )
        found: dict[str, str] = {}
        for section in (section for output in outputs for section in _SECTION.split(output)):
            record = wanted.get(section.partition(b"\n")[0])
            if record and (start := _HUNK.search(section)):
                found[record.path] = found.get(record.path, "") + decode(section[start.start() :]).text
        return found


async def compare(selection: Pathspec, sides: Sides) -> Diff:
    """The whole repository is compared, whatever is selected, so that a rename from a denied path shows as one."""
    repository = selection.repository
    command, *rest = sides.command
    listed = parse(await repository.read(command, *RAW, "--numstat", *_SAFE, *rest, fixed=bool(sides.new)))
    records, hidden, outside = [], {}, 0
    for record in await _really_changed(repository, listed):
        if not selection.holds(record.path) and not selection.holds(record.old_path):
            continue
        old, new = repository.access(record.old_path), repository.access(record.path)
        if old == new == "outside":
            outside += 1
            continue
        if "outside" in (old, new):
            record.code = "A" if old == "outside" else "D"
            record.path = record.old_path = record.path if old == "outside" else record.old_path
            hidden[record.path] = f"moved {'from' if old == 'outside' else 'to'} outside the workspace"
        elif "denied" in (old, new):
            hidden[record.path] = "denied"
        records.append(record)
    if shown := [record for record in records if record.path not in hidden]:
        blobs = await denied_blobs(repository, filter(None, (sides.old, sides.new)))
        copies = await copies_of_denied(repository, sides.command, sides.old, shown) if sides.old and blobs else set()
        for record in shown:
            if record.path in copies or record.old_blob in blobs or record.blob in blobs:
                hidden[record.path] = "denied: it has the content of a denied file"
    return Diff(repository, sides, records, hidden, outside)


async def _really_changed(repository: Repository, listed: list[DiffRecord]) -> list[DiffRecord]:
    """Git lists a conflict twice, and lists a file that was only touched, since we keep it from updating the index."""
    conflicts = {record.path for record in listed if record.code == "U"}
    records = {record.path: record for record in listed}
    doubtful = []
    for record in list(records.values()):
        if record.path in conflicts:
            record.code = "U"
        elif record.code == "M" and record.mode == record.old_mode != SUBMODULE and not record.blob.strip("0"):
            if not record.counted or record.lines == (0, 0):
                del records[record.path]
            elif record.lines is None:
                doubtful.append(record.path)
    for batch in batches(doubtful):
        blobs = (await repository.read("hash-object", "--", *batch)).decode().split()
        for path, blob in zip(batch, blobs, strict=True):
            if records[path].old_blob == blob:
                del records[path]
    return list(records.values())


def _header(record: DiffRecord) -> bytes:
    return os.fsencode(f"diff --git {quoted(f'a/{record.old_path}')} {quoted(f'b/{record.path}')}")
