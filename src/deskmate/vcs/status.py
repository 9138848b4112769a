"""The state of a working tree."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.base.activity import waiting
from deskmate.documents.scope import is_worktree
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Pathspec, Repository
from deskmate.vcs.sharing import SharedRuns

_COMMAND = (
    *("status", "--porcelain=v2", "-z", "--branch", "--ahead-behind", "--show-stash", "--renames"),
    *("--untracked-files=all", "--ignore-submodules=dirty"),
)
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10}
_MARKS_IN_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")
_OPERATIONS = (
    ("rebase-merge", "rebase"),
    ("rebase-apply/applying", "git am"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("sequencer", "cherry-pick or revert"),
    ("BISECT_LOG", "bisect"),
)


class StatusEntry(NamedTuple):
    """One changed file in one section of the status."""

    path: str
    code: str  # git's letter: A, M, D, R, C or T; two for a conflict, such as UU; ? if untracked
    origin: str = ""  # the path that it was renamed or copied from


@dataclass
class Status:
    """Paths outside the workspace are counted in `outside`, and left out."""

    branch: str | None = None  # None if HEAD is detached
    commit: str | None = None  # None before the first
    upstream: str | None = None
    divergence: tuple[int, int] | None = None  # ahead and behind; None if the upstream is gone
    stashes: int = 0
    operation: str | None = None
    conflicts: list[StatusEntry] = field(default_factory=list)
    staged: list[StatusEntry] = field(default_factory=list)
    unstaged: list[StatusEntry] = field(default_factory=list)
    untracked: list[StatusEntry] = field(default_factory=list)
    outside: int = 0

    @property
    def sections(self) -> dict[str, list[StatusEntry]]:
        return {name: getattr(self, name) for name in ("conflicts", "staged", "unstaged", "untracked")}

    def names(self, selection: Pathspec) -> list[str]:
        """Every changed file, as answers name it."""
        paths = {entry.path for entries in self.sections.values() for entry in entries}
        return sorted(selection.repository.name(path) for path in paths if selection.holds(path))


def paths_in(pathspec: Pathspec, entries: list[StatusEntry]) -> list[str]:
    """Both sides of a rename, each if it is selected."""
    paths: dict[str, None] = {}
    for entry in entries:
        if entry.code == "R":
            paths[entry.origin] = None
        paths[entry.path] = None
    return [path for path in paths if pathspec.holds(path)]


class Statuses:
    """Reads the status, with one process for all who ask at once."""

    def __init__(self) -> None:
        self._shared = SharedRuns()

    async def of(self, repository: Repository) -> Status:
        """From a process that starts after this call. Callers share the result, so none may change it."""
        with waiting("git status"):
            return await self._shared.run(repository.identity, lambda: _read(repository))


async def _read(repository: Repository) -> Status:
    status = Status()
    records = iter(fields(await repository.read(*_COMMAND)))
    for record in records:
        kind = record[0]
        if kind == "#":
            _take_header(status, *record[2:].split(" ", 1))
            continue
        path = record.split(" ", _FIELDS_BEFORE_PATH.get(kind, 1))[-1]
        origin = next(records) if kind == "2" else ""
        if path.endswith("/") and is_worktree(repository.absolute(path), [".git"]):
            continue
        left = bool(origin) and repository.access(origin) == "outside"
        if repository.access(path) == "outside":
            status.outside += 1
            if origin and not left:
                (status.unstaged if record[3] == "R" else status.staged).append(StatusEntry(origin, "D"))
        elif kind == "?":
            status.untracked.append(StatusEntry(path.rstrip("/"), "?"))
        elif kind == "u":
            status.conflicts.append(StatusEntry(path, record[2:4]))
        else:
            for entries, code in ((status.staged, record[2]), (status.unstaged, record[3])):
                if code in "RC":
                    entries.append(StatusEntry(path, "A") if left else StatusEntry(path, code, origin))
                elif code != ".":
                    entries.append(StatusEntry(path, code))
    status.operation = await _operation(repository)
    return status


async def _operation(repository: Repository) -> str | None:
    """Its mark is a file, except that a repository in the reftable format keeps two of them among its refs."""
    folder = repository.layout.git_dir
    has_reftable = os.path.isdir(os.path.join(folder, "reftable"))
    for mark, name in _OPERATIONS:
        if os.path.exists(os.path.join(folder, mark)):
            return name
        if has_reftable and mark in _MARKS_IN_REFS and await repository.answer("show-ref", "--exists", mark) == "":
            return name
    return None


def _take_header(status: Status, key: str, value: str) -> None:
    match key:
        case "branch.oid" if value != "(initial)":
            status.commit = value
        case "branch.head" if value != "(detached)":
            status.branch = value
        case "branch.upstream":
            status.upstream = value
        case "branch.ab":
            ahead, behind = value.split()
            status.divergence = (int(ahead), -int(behind))
        case "stash":
            status.stashes = int(value)
