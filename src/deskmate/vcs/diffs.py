"""Two states of a repository compared: first which files differ, then the text of those that are wanted.

Only plumbing runs here. It never refreshes the index, and ignores the settings that name diff programs.
"""

import contextlib
import os
import re
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from deskmate.base.errors import TooLarge
from deskmate.base.tasks import computed, gather
from deskmate.text.encoding import decode
from deskmate.vcs.denied import batches, copies_of_denied, denied_blobs
from deskmate.vcs.filters import not_run, skipped_filters
from deskmate.vcs.names import quoted
from deskmate.vcs.records import RAW, SUBMODULE, DiffRecord, parse
from deskmate.vcs.repository import Pathspec, Repository

_SAFE = ("-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty", "--submodule=short")
_SECTION = re.compile(rb"\n(?=diff --git |\* Unmerged path )")
_HUNK = re.compile(rb"^@@ ", re.MULTILINE)


class Sides(NamedTuple):
    """What is compared. `old` and `new` are ids."""

    command: tuple[str, ...]
    old: str | None = None
    new: str | None = None

    @property
    def ids(self) -> list[str]:
        return [side for side in (self.old, self.new) if side]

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
    """The files that differ between two sides, as far as the workspace and the policy cover them."""

    repository: Repository
    sides: Sides
    records: list[DiffRecord]
    hidden: dict[str, str]  # a path, and why its content stays out
    outside: int  # how many more files differ, outside the workspace
    patch: bytes | None = None  # all of it, if it came with the list; it holds what may not be shown, too

    @property
    def names(self) -> list[str]:
        return [self.repository.name(record.path) for record in self.records]

    async def hunks(self, records: Sequence[DiffRecord]) -> dict[str, str]:
        """By path. Git's output is kept only where its header names a file that was asked for and may be shown."""
        wanted = {_header(record): record for record in records if record.path not in self.hidden}
        outputs = [self.patch] if self.patch is not None else await self._patches(list(wanted.values()))
        return await computed(sum(map(len, outputs)), lambda: _hunks_by_path(outputs, wanted))

    async def _patches(self, records: list[DiffRecord]) -> list[bytes]:
        command, *sides = self.sides.command
        paths = [path for record in records for path in (record.old_path, record.path)]
        return await gather(
            self.repository.read(command, "-p", *_SAFE, *sides, "--", *batch, fixed=bool(self.sides.new))
            for batch in batches(paths)
        )


def _hunks_by_path(outputs: Sequence[bytes], wanted: dict[bytes, DiffRecord]) -> dict[str, str]:
    found: dict[str, str] = {}
    for section in (section for output in outputs for section in _SECTION.split(output.removesuffix(b"\n"))):
        record = wanted.get(section.partition(b"\n")[0])
        if record and (start := _HUNK.search(section)):
            found[record.path] = found.get(record.path, "") + decode(section[start.start() :] + b"\n").text
    return found


async def compare(selection: Pathspec, sides: Sides) -> Diff:
    """The whole repository is compared, whatever is selected, so that a rename from a denied path shows as one."""
    repository = selection.repository
    work: list[Awaitable[Any]] = [_list(repository, sides), denied_blobs(repository, sides.ids)]
    (listed, patch), blobs = await gather(work)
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
        copies = await copies_of_denied(repository, sides.command, sides.old, shown) if sides.old and blobs else set()
        for record in shown:
            if record.path in copies or record.old_blob in blobs or record.blob in blobs:
                hidden[record.path] = "denied: it has the content of a denied file"
    on_disk = [record.path for record in records if record.on_disk and record.path not in hidden]
    hidden |= {path: not_run(driver) for path, driver in (await skipped_filters(repository, on_disk)).items()}
    return Diff(repository, sides, records, hidden, outside, patch)


async def _list(repository: Repository, sides: Sides) -> tuple[list[DiffRecord], bytes | None]:
    """Unstaged changes are asked for most and are usually few, so their patch comes from the same process."""
    command, *rest = sides.command
    options = (*RAW, "--numstat", *_SAFE, *rest)
    if not sides.old:
        with contextlib.suppress(TooLarge):
            records, separator, patch = (await repository.read(command, "-p", *options)).partition(b"\0\0")
            return parse(records + separator[:1]), patch if separator else None
    return parse(await repository.read(command, *options, fixed=bool(sides.new))), None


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
