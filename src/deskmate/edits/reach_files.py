"""What the search for an edit's reach asks about the project's files, as they are before the edit."""

import asyncio
import json
import os
import re
import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from deskmate.base.tasks import in_turns
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.languages.files import FileSet
from deskmate.languages.registry import rules_for
from deskmate.languages.surfaces.parts import Surface
from deskmate.languages.surfaces.registry import surface_reader
from deskmate.settings.source import Root
from deskmate.syntax.parsed import Parsed

_PATTERN_LENGTH = 3000


class NameImports(NamedTuple):
    """The imports of some names or of a star, as a file and the module that it names."""

    known: list[tuple[str, str]]
    unknown: set[str]  # the files that the index cannot speak for


class ReachFiles:
    """Searches, documents and surfaces."""

    def __init__(self, root: Root, store: Store, project: ProjectFiles, finder: Finder) -> None:
        self._root, self._store, self._project, self._finder = root, store, project, finder
        self.language_of = project.tree.language_of
        self._surfaces: WeakKeyDictionary[Document, dict[bool, Surface]] = WeakKeyDictionary()

    async def holding(self, words: Collection[str], languages: Collection[str], *, after: str = r"\b") -> set[str]:
        """At least the files that have one of the words `after` a pattern."""
        patterns = [""]
        for word in sorted(words):
            if len(patterns[-1]) > _PATTERN_LENGTH:
                patterns.append("")
            patterns[-1] += f"|{re.escape(word)}"
        return await self.matching([rf"{after}(?:{each[1:]})\b" for each in patterns if each], languages)

    async def matching(self, patterns: Iterable[str], languages: Collection[str]) -> set[str]:
        found: set[str] = set()
        for pattern in patterns:
            found |= await self._finder.containing(pattern, languages, regex=True)
        return found

    async def importing(self, names: Collection[str], languages: Collection[str]) -> NameImports | None:
        """None without the index."""

        def select(database: sqlite3.Connection) -> list[tuple[int, str]]:
            query = "SELECT DISTINCT file, module FROM imports WHERE name IN (SELECT value FROM json_each(?))"
            return database.execute(query, (json.dumps([*names, "*"]),)).fetchall()

        index = self._finder.index
        unknown = index.unparsed()
        rows = await index.read(select)
        if rows is None:
            return None
        unknown = unknown.union(index.unparsed(), self._project.unsaved())
        known = [(path, module) for file, module in rows if (path := index.path_of(file))]
        return NameImports(known, {path for path in unknown if self.language_of(path) in languages})

    async def imports_with(
        self, words: Collection[str], languages: Collection[str], limit: int
    ) -> list[tuple[str, str, str]] | None:
        """At least the imports of a star, and those with one of the words as their name or the end of their module.

        Each is a file, a module and a name. None if more than `limit` files would have to be parsed for them.
        """

        def select(database: sqlite3.Connection) -> list[tuple[int, str, str]]:
            ends = " OR ".join(["module GLOB ?"] * len(words)) or "0"
            query = f"SELECT file, module, name FROM imports WHERE name IN (SELECT value FROM json_each(?)) OR {ends}"
            return database.execute(query, (json.dumps([*words, "*"]), *(f"*{word}" for word in words))).fetchall()

        index = self._finder.index
        unknown = index.unparsed()
        rows = await index.read(select)
        found = [(path, module, name) for file, module, name in rows or () if (path := index.path_of(file))]
        unknown = self._project.paths() if rows is None else unknown.union(index.unparsed(), self._project.unsaved())
        if unknown := {path for path in unknown if self.language_of(path) in languages}:
            unknown &= await self.holding(words, languages) | await self.matching([r"import\s*\*"], languages)
        if len(unknown) > limit:
            return None

        def read(documents: list[Document]) -> list[tuple[str, str, str]]:
            return [(d.path, i.module, i.name) for d in documents for i in rules_for(d.language).imports(d.syntax)]

        return [row for row in found if row[0] not in unknown] + await asyncio.to_thread(read, await self.load(unknown))

    def file_set(self, created: Iterable[str]) -> FileSet:
        """For the names of modules, which need no file to be read."""
        return FileSet(self._root.path, self._project.paths().union(created), lambda path: None)

    def parsed(self, path: str, text: str) -> Parsed:
        """The tree that planning the edit has left, if there is one."""
        document = self._store.find(path)
        return document.syntax if document and document.text == text else Parsed(text, self.language_of(path))

    def below(self, folder: str, languages: Collection[str]) -> set[str]:
        prefix = folder + os.sep
        return {path for path in self._project.tree.files_in(languages) if path.startswith(prefix)}

    async def load(self, paths: Iterable[str]) -> list[Document]:
        return [document async for path in in_turns(sorted(paths)) if (document := self._store.find(path))]

    async def surfaces(self, documents: list[Document], *, infers_returns: bool) -> dict[str, Surface]:
        """The syntax trees are not kept, since each takes thirty times the memory of its text."""

        def read(document: Document) -> Surface:
            source = Parsed(document.text, document.language)
            return surface_reader(document.language).read(source, document.path, infers_returns=infers_returns)

        if unread := [each for each in documents if infers_returns not in self._surfaces.get(each, ())]:
            for document, surface in zip(unread, await asyncio.to_thread(list, map(read, unread)), strict=True):
                self._surfaces.setdefault(document, {})[infers_returns] = surface
        return {document.path: self._surfaces[document][infers_returns] for document in documents}
