"""Which folders a walk enters, and how each file there stands to the project.

The project is what git tracks, whatever the ignore files say, and what is untracked and not ignored.
"""

import os
from collections.abc import Collection
from enum import Enum, IntEnum
from itertools import islice
from typing import NamedTuple

from deskmate.documents.disk import small_text
from deskmate.documents.ignores import IGNORE_FILES, IgnoreRules
from deskmate.documents.tracked import TrackedFiles
from deskmate.wire.roots import repository_of

ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
DEFINING_NAMES = (*IGNORE_FILES, *ENVIRONMENT_MARKERS, ".git")
_VERSION_CONTROL = frozenset((".git", ".hg", ".jj"))
_INSTALLED = frozenset(("node_modules", "__pycache__", ".mypy_cache", ".ruff_cache", ".tox", ".nox"))
_OUTPUT = frozenset(("build", "dist", "target", "out", "coverage", "htmlcov", "vendor", "tmp"))
_SMALL = 2000


class Standing(Enum):
    """How a file stands to the project."""

    PROJECT = "project"
    VENDORED = "vendored"  # tracked, but among installed packages: searched, and not taken for the project's code
    IGNORED = "ignored"  # no part of it, but its code may use the project's, as generated code and local settings do
    ARTIFACT = "artifact"  # build output or an installed package, beside tracked files


class Omission(Enum):
    """Why a folder is not entered."""

    TOOLING = "tooling"  # known by its name: version control, a cache, or node_modules
    IGNORED = "ignored"  # and also hidden, large, or build output
    ENVIRONMENT = "environment"
    WORKTREE = "worktree"


class Scope:
    """Everything but version control, installed packages and other worktrees."""

    def omits(self, folder: str) -> Omission | None:
        """Before the folder is listed."""
        name = os.path.basename(folder)
        return Omission.TOOLING if name in _VERSION_CONTROL or name in _INSTALLED else None

    async def enter(self, folder: str, names: Collection[str], *, top: bool) -> Omission | None:
        """Take in what a folder holds, or refuse it for that."""
        if top:
            return None
        if is_worktree(folder, names):
            return Omission.WORKTREE
        return Omission.ENVIRONMENT if is_environment(names) else None

    def leave(self, folder: str) -> None:
        """The folder is gone, or is omitted now."""

    def keeps(self, name: str) -> bool:
        """Whether a file of this name is of interest."""
        return True

    def redefined_by(self, path: str) -> bool:
        """Whether a change to this path calls for a new look at its folder, and at all below."""
        return os.path.basename(path) in ENVIRONMENT_MARKERS

    async def refresh(self) -> tuple[set[str], set[str]]:
        """For changes that no watcher reports: the folders to walk again, and files whose standing may differ."""
        return set(), set()

    def standing(self, path: str) -> Standing:
        return Standing.PROJECT

    def sparse(self) -> set[str]:
        """The tracked files that a sparse checkout may leave out."""
        return set()


class _Zone(IntEnum):
    """A folder is at least as far down this list as the one that holds it."""

    OPEN = 0
    IGNORED = 1
    OUTPUT = 2
    PACKAGES = 3


class _Terms(NamedTuple):
    """What holds inside one folder."""

    zone: _Zone
    rules: IgnoreRules | None
    tracked: TrackedFiles | None


class ProjectScope(Scope):
    """An ignored folder is entered while it is small, or if git tracks something in it."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._terms: dict[str, _Terms] = {}
        self._zones: dict[str, _Zone] = {}  # from `omits` until `enter`
        self._repositories: dict[str, TrackedFiles] = {}

    def omits(self, folder: str) -> Omission | None:
        parent, name = os.path.split(folder)
        if name in _VERSION_CONTROL:
            return Omission.TOOLING
        zone, rules, _ = self._terms[parent]
        holds_tracked = self._holds_tracked(folder)
        if name in _INSTALLED or zone == _Zone.PACKAGES:
            zone = _Zone.PACKAGES
        elif zone == _Zone.IGNORED or (zone == _Zone.OPEN and rules and rules.ignores(folder, is_folder=True)):
            bulky = name in _OUTPUT or name.startswith(".") or (zone == _Zone.OPEN and not _is_small(folder))
            zone = _Zone.OUTPUT if bulky else _Zone.IGNORED
        if zone >= _Zone.OUTPUT and not holds_tracked:
            if zone == _Zone.PACKAGES:
                return Omission.TOOLING
            return Omission.ENVIRONMENT if holds_environment(folder) else Omission.IGNORED
        self._zones[folder] = zone
        return None

    async def enter(self, folder: str, names: Collection[str], *, top: bool) -> Omission | None:
        zone = self._zones.pop(folder, _Zone.OPEN)
        _, rules, tracked = self._terms.get(os.path.dirname(folder), _Terms(zone, None, None))
        omission = await super().enter(folder, names, top=top)
        if omission == Omission.ENVIRONMENT and self._holds_tracked(folder):
            zone = _Zone.PACKAGES
        elif omission:
            return omission

        is_repository = ".git" in names and (zone == _Zone.OPEN or self._holds_tracked(folder))
        if is_repository or (top and repository_of(folder)):
            tracked = await self._repository(folder)
            zone, rules = zone if zone == _Zone.PACKAGES else _Zone.OPEN, _outer_rules(tracked)
        else:
            self._repositories.pop(folder, None)
        if files := [os.path.join(folder, name) for name in IGNORE_FILES if name in names]:
            rules = IgnoreRules(folder, files, rules, ignore_case=bool(tracked and tracked.ignore_case))
        self._terms[folder] = _Terms(zone, rules, tracked)
        return None

    def leave(self, folder: str) -> None:
        self._terms.pop(folder, None)
        self._repositories.pop(folder, None)

    def redefined_by(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if name == ".git":  # some watchers name it for each write inside
            return folder not in self._repositories or not os.path.isdir(path)
        return name in IGNORE_FILES or (name in ENVIRONMENT_MARKERS and folder != self._root)

    async def refresh(self) -> tuple[set[str], set[str]]:
        folders, paths = set[str](), set[str]()
        for folder, tracked in list(self._repositories.items()):
            if await tracked.refresh_settings():
                folders.add(folder)
            held = tracked.folders
            if files := await tracked.refresh_files():
                paths |= files
                folders.update(path for path in held ^ tracked.folders if not self._is_open(path))
        return folders, paths

    def standing(self, path: str) -> Standing:
        zone, rules, tracked = self._terms[path.rpartition(os.sep)[0] or os.sep]
        if tracked and path in tracked.files:
            return Standing.VENDORED if zone == _Zone.PACKAGES else Standing.PROJECT
        if zone >= _Zone.OUTPUT or path.endswith(os.sep + ".git"):
            return Standing.ARTIFACT
        ignored = zone == _Zone.IGNORED or (rules and rules.ignores(path, is_folder=False))
        return Standing.IGNORED if ignored else Standing.PROJECT

    def sparse(self) -> set[str]:
        return set().union(*(tracked.sparse for tracked in self._repositories.values()))

    def _is_open(self, folder: str) -> bool:
        return folder in self._terms and self._terms[folder].zone == _Zone.OPEN

    def _holds_tracked(self, folder: str) -> bool:
        """A submodule is listed as a file."""
        tracked = self._terms[os.path.dirname(folder)].tracked
        return bool(tracked and (folder in tracked.folders or folder in tracked.files))

    async def _repository(self, folder: str) -> TrackedFiles:
        if folder not in self._repositories:
            self._repositories[folder] = tracked = TrackedFiles(folder)
            await tracked.refresh_settings()
            await tracked.refresh_files()
        return self._repositories[folder]


def _outer_rules(tracked: TrackedFiles) -> IgnoreRules | None:
    """Those of git's configuration, and of the folders between the top of the repository and this one."""
    if tracked.folders_above and not tracked.files:  # it only happens to lie inside that repository
        return None
    rules = IgnoreRules(tracked.top, tracked.exclude_files, None, ignore_case=tracked.ignore_case)
    for outer in tracked.folders_above:
        files = [os.path.join(outer, name) for name in IGNORE_FILES]
        rules = IgnoreRules(outer, files, rules, ignore_case=tracked.ignore_case)
    return rules


def is_worktree(folder: str, names: Collection[str]) -> bool:
    """A linked worktree is a workspace of its own. A submodule is part of this one."""
    if ".git" not in names:
        return False
    holder = os.path.dirname(small_text(os.path.join(folder, ".git")).strip())
    return os.path.basename(holder) == "worktrees"


def is_environment(names: Collection[str]) -> bool:
    return any(marker in names for marker in ENVIRONMENT_MARKERS)


def holds_environment(folder: str) -> bool:
    """As `is_environment`, for a folder that has not been listed."""
    return any(os.path.exists(os.path.join(folder, marker)) for marker in ENVIRONMENT_MARKERS)


def _is_small(folder: str) -> bool:
    entries = (name for _, folders, files in os.walk(folder) for name in folders + files)
    return next(islice(entries, _SMALL, None), None) is None
