"""The lines on the project that `context` opens with."""

import asyncio
import os
from collections import Counter
from typing import NamedTuple, TypeVar

from deskmate.documents.changes import Changes
from deskmate.documents.disk import size_of
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.suites import suite_commands
from deskmate.settings.source import Root
from deskmate.syntax.table import language_for
from deskmate.text.wording import count, size, some

K = TypeVar("K", str, tuple[str, ...])
_LANGUAGES, _PACKAGES = 4, 6
_DOMINANT = 0.6  # a folder with this part of the source is shown by its subfolders
_DEEPEST = 8


class _CodeFile(NamedTuple):
    folders: tuple[str, ...]
    language: str
    purpose: Purpose
    size: int


class ProjectOverview:
    """From the files' names and sizes, and the manifests at the top. It needs no index."""

    def __init__(self, root: Root, project: ProjectFiles, store: Store, finder: Finder) -> None:
        self._root, self._tree, self._policy, self._store = root, project.tree, project.policy, store
        self._code: dict[str, _CodeFile] = {}
        self._near_top: set[str] = set()
        self._changed = set(self._tree.project)
        self._summary, self._lines, self._test_files = "", list[str](), 0
        self._turn = asyncio.Lock()
        finder.noticed.connect(self._notice)
        self._policy.changed.connect(self._start_over)

    async def lines(self) -> list[str]:
        async with self._turn:
            if changed := set(self._changed):
                self._changed.clear()
                try:
                    await asyncio.to_thread(self._update, changed)
                except BaseException:
                    self._changed |= changed
                    raise
            files = count(len(self._tree.project), "file")
            return [f"project: {files}{self._summary}", *self._lines, self._tests()]

    def _notice(self, changes: Changes) -> None:
        self._changed |= changes.paths | changes.regrouped
        if changes.ignore_rules:
            self._start_over()

    def _start_over(self) -> None:
        self._changed |= self._tree.project | self._tree.ignored

    def _update(self, changed: set[str]) -> None:
        for path in changed:
            name = self._root.inside(path)
            self._code.pop(name, None)
            self._near_top.discard(name)
            language = language_for(self._tree.language_of(path))
            is_near_top = name.count("/") <= 1
            if (language.is_code or is_near_top) and path in self._tree.project and not self._policy.denial(path):
                if is_near_top:
                    self._near_top.add(name)
                if language.is_code:
                    folders = tuple(name.split("/")[:-1])
                    self._code[name] = _CodeFile(folders, language.id, purpose_of(name, language), size_of(path))
        files = list(self._code.values())
        languages = [f"{name} {number}" for name, number in _most(Counter(file.language for file in files))]
        amount = size(sum(file.size for file in files))
        self._summary = f", {len(files)} of them code ({amount}): {some(languages, _LANGUAGES)}" if files else ""
        packages = _main_folders([file.folders for file in files if file.purpose is Purpose.SOURCE])
        self._lines = [f"source files: {packages}"] if packages else []
        self._test_files = sum(file.purpose is Purpose.TEST for file in files)

    def _tests(self) -> str:
        def read(name: str) -> str:
            document = self._store.find(os.path.join(self._root.path, name))
            return document.masked.text if document else ""

        commands = [f"`{command}` (by {name})" for command, name in suite_commands(self._near_top, read).items()]
        if not commands and not self._test_files:
            return "tests: none found"
        return f"tests: {count(self._test_files, 'file')}; {', '.join(commands) or 'no command found'}"


def _main_folders(files: list[tuple[str, ...]]) -> str:
    """`src/` and `src/shop/` say little if nearly all is in them, so their largest subfolders are named."""
    sizes = Counter(folders[:1] for folders in files if folders)
    for _ in range(_DEEPEST):
        largest, number = next(iter(_most(sizes)), ((), 0))
        depth = len(largest)
        inner = Counter(each[: depth + 1] for each in files if len(each) > depth and each[:depth] == largest)
        if number < _DOMINANT * len(files) or inner.total() < number / 2 or not 0 < len(inner) <= number / 3:
            break
        del sizes[largest]
        sizes += inner
    return some([f"{'/'.join(folders)}/ {number}" for folders, number in _most(sizes)], _PACKAGES)


def _most(counts: Counter[K]) -> list[tuple[K, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
