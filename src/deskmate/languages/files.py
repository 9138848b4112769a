"""The project's files, as far as module names depend on them."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from deskmate.syntax.parsed import Parsed


class FileSet:
    """Absolute paths at one moment. `read` gives None for a file that cannot or may not be read."""

    def __init__(self, root: str, paths: Collection[str], read: Callable[[str], Parsed | None]) -> None:
        self.root, self.paths, self.read = root, paths, read

    def is_folder(self, path: str) -> bool:
        return path in self._children

    def children(self, folder: str) -> list[str]:
        """The files and folders that are directly in a folder."""
        return self._children.get(folder, [])

    def under(self, path: str) -> Iterator[str]:
        """The file itself, or all files in a folder at any depth."""
        pending = [path]
        for entry in pending:
            if entry in self.paths:
                yield entry
            pending += self.children(entry)

    def named(self, name: str) -> list[str]:
        """The files that have this last part."""
        return self._by_name.get(name, [])

    def folders_around(self, path: str) -> Iterator[str]:
        """From the one that holds a file up to the root."""
        while len(path) > len(self.root):
            path = os.path.dirname(path)
            yield path

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {self.root: []}
        for path in self.paths:
            folder = path.rpartition(os.sep)[0]
            while folder and folder not in children:
                children[folder] = [path]
                path, folder = folder, folder.rpartition(os.sep)[0]
            children.setdefault(folder, []).append(path)
        return children

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for path in self.paths:
            by_name.setdefault(path.rpartition(os.sep)[2], []).append(path)
        return by_name


def relative_path(path: str, folder: str) -> str:
    """With forward slashes, as source code has it."""
    return os.path.relpath(path, folder).replace(os.sep, "/")


def joined(folder: str, relative: str) -> str:
    return os.path.normpath(os.path.join(folder, relative))
