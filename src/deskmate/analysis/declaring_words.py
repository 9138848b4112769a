"""For each file, the words on the lines that may declare something."""

import asyncio
import os
import re
from collections import defaultdict

from deskmate.documents.changes import Changes
from deskmate.documents.project import ProjectFiles
from deskmate.index.ripgrep import Ripgrep
from deskmate.sync.barrier import Barrier
from deskmate.syntax.table import LanguageEntry

_FEW = 20  # files that it is quicker to parse than to search
_ANY_NAME = r"[\w\x80-\xff]+"
_WORD = re.compile(rb"\w+")


class DeclaringWords:
    """Spares a search of the disk for each name, in languages whose table entry has `may_declare`. Only for ASCII."""

    def __init__(self, project: ProjectFiles, ripgrep: Ripgrep, barrier: Barrier) -> None:
        self._project, self._ripgrep = project, ripgrep
        self._words: dict[str, str] = {}  # each between spaces
        self._scanning = asyncio.Lock()
        self._unchanged: set[str] = set()  # of the files that are being scanned
        barrier.changed.connect(self._notice)

    async def files_with(self, text: str, language: LanguageEntry, *, whole: bool) -> set[str]:
        """At least the files that declare a name, or one that holds a fragment in any case."""
        paths = await self._scanned(language)
        wanted = f" {text} " if whole else text.lower()
        found = {path for path in self._project.unsaved() if self._project.tree.language_of(path) == language.id}
        for path in paths:
            words = self._words.get(path)
            if words is None or wanted in (words if whole else words.lower()):
                found.add(path)
        return found

    async def words_with(self, fragment: str, language: LanguageEntry) -> set[str]:
        """Most of the declared names that hold a fragment in any case, among other words."""
        texts = (self._words.get(path, "") for path in await self._scanned(language))
        words = {word for text in texts if fragment in text.lower() for word in text.split()}
        return {word for word in words if fragment in word.lower()}

    def _notice(self, changes: Changes) -> None:
        self._unchanged -= changes.paths
        for path in changes.paths:
            self._words.pop(path, None)

    async def _scanned(self, language: LanguageEntry) -> set[str]:
        tree = self._project.tree
        async with self._scanning:
            paths = tree.files_in([language.id]) - tree.links.keys()
            unknown = paths - self._words.keys()
            if len(unknown) > _FEW:
                self._unchanged = set(unknown)
                pattern = "(?-u)" + language.may_declare.replace("NAME", _ANY_NAME)
                output = await self._ripgrep.over_files(["--crlf", "-e", pattern], unknown)
                found = await asyncio.to_thread(_words_by_file, output)
                self._words.update((path, found.get(path, "")) for path in self._unchanged)
        return paths


def _words_by_file(output: bytes) -> dict[str, str]:
    lines = defaultdict(list)
    for row in re.finditer(rb"([^\0]+)\0([^\n]*)\n", output):
        lines[row[1]].append(row[2])
    words = {path: set(_WORD.findall(b" ".join(found))) for path, found in lines.items()}
    return {os.fsdecode(path): f" {b' '.join(found).decode()} " for path, found in words.items()}
