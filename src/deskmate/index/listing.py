"""The names of the project's files, kept in order so that a glob need not be tried on each."""

import os
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate

from deskmate.base.request_context import caller_root
from deskmate.documents.changes import Changes
from deskmate.documents.project import ProjectFiles

_ONE_BY_ONE = 500


class Listing:
    """Paths are absolute, and have not passed the policy."""

    def __init__(self, root: str, project: ProjectFiles) -> None:
        self._project, self._top = project, os.path.join(root, "")
        self._paths: list[str] | None = None
        self._joined = b""  # their names from the root in lower case, since one scan is quicker than a look at each
        self._ends = array("I")  # of each name there

    def notice(self, changes: Changes) -> None:
        moved = changes.created | changes.deleted | changes.regrouped
        if moved or changes.ignore_rules:
            self._joined = b""
        if self._paths is None or changes.ignore_rules or len(moved) > _ONE_BY_ONE:
            self._paths = None
            return
        for path in moved:
            at = bisect_left(self._paths, path)
            if self._paths[at : at + 1] == [path]:
                del self._paths[at]
            if path in self._project.tree.project:
                self._paths.insert(at, path)

    def with_parts(self, parts: Iterable[str]) -> list[str]:
        """In order, at least the files whose name from the root has one of these in any case. Buffers count."""
        if self._paths is None:
            self._paths = sorted(self._project.tree.project)
        if caller_root():  # whose names begin above ours
            parts = [""]
        needed = _shortest({part.lower().replace(os.sep, "/") for part in parts})
        lists = [self._with_part(self._paths, part.encode()) for part in needed]
        lists += ([path] for path in self._project.unsaved() if path not in self._project.tree.project)
        return lists[0] if len(lists) == 1 else sorted({path for paths in lists for path in paths})

    def _with_part(self, paths: list[str], part: bytes) -> list[str]:
        if not part:
            return paths.copy()
        if not self._joined:
            self._joined = self._join(paths)
            self._ends = array("I", accumulate(len(name) + 1 for name in self._joined.split(b"\0")))
        find, ends, found, number = self._joined.find, self._ends, [], 0
        at = find(part)
        while at >= 0:
            number = bisect_right(ends, at, number)
            found.append(paths[number])
            at = find(part, ends[number])
        return found

    def _join(self, paths: list[str]) -> bytes:
        """Each name ends with a NUL."""
        names = "\0".join([*paths, ""]).removeprefix(self._top).replace(f"\0{self._top}", "\0")
        return names.lower().replace(os.sep, "/").encode(errors="replace")


def _shortest(parts: set[str]) -> list[str]:
    """Without those that hold another. Outside ASCII a letter's lower case depends on its neighbours."""
    if not all(part.isascii() for part in parts):
        return [""]
    return [part for part in parts if not any(other in part for other in parts - {part})]
