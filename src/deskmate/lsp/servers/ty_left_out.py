"""Keeping ty to the project's files. It can obey all ignore files or none, so it obeys none and gets a list."""

import os
import re
from collections.abc import Collection

from deskmate.documents.changes import Changes
from deskmate.documents.scope import Omission
from deskmate.documents.tree import Tree
from deskmate.wire.roots import within

_SPECIAL = re.compile(r"[^A-Za-z0-9_./-]")
_SOURCES = (".py", ".pyi", ".ipynb")


class LeftOut:
    """The folders that one run of ty is told to leave out. It still follows imports into them."""

    def __init__(self, root: str, tree: Tree) -> None:
        self._root, self._tree = root, tree
        self._folders = self._omitted()
        self._excepted = set(tree.asked_about)

    def patterns(self) -> list[str]:
        """No file can be excepted from an excluded folder, so such a folder's files are excluded instead."""
        patterns: list[str] = []
        for folder in sorted(self._folders):
            if excepted := sorted(path for path in self._excepted if within(path, folder)):
                patterns += (f"{self._glob(folder)}/**/*{extension}" for extension in _SOURCES)
                patterns += (f"!{self._glob(path)}" for path in excepted)
            else:
                patterns.append(f"{self._glob(folder)}/")
        return patterns

    def is_outdated(self, changes: Changes) -> bool:
        """Whether a folder on the list has joined the project, or ty would take in code from outside it."""
        if any(map(self._tree.has_folder, self._folders)):
            return True
        added = self._omitted() - self._folders
        if any(self._tree.omitted[folder] != Omission.IGNORED for folder in added):
            return True
        sources = [path for path in changes.created | changes.changed if path.endswith(_SOURCES)] if added else []
        return any(within(path, folder) for folder in added for path in sources)

    def must_readmit(self, paths: Collection[str]) -> bool:
        """ty reports nothing on an excluded file, even an open one."""
        ignored = {path for path in paths if self._tree.omission(path) == Omission.IGNORED}
        self._tree.asked_about |= ignored
        return not ignored <= self._excepted

    def _omitted(self) -> set[str]:
        """But for those that ty knows by name."""
        return {folder for folder, why in self._tree.omitted.items() if why != Omission.TOOLING}

    def _glob(self, path: str) -> str:
        """A name that is not UTF-8 cannot be sent, so a wildcard stands for each such byte."""
        relative = os.path.relpath(path, self._root).replace(os.sep, "/")
        return _SPECIAL.sub(lambda found: f"\\{found[0]}" if found[0].isprintable() else "?", relative)
