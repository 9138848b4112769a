"""The files that may hold a name."""

import asyncio
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from deskmate.analysis.ledger.origins import Origins
from deskmate.documents.document import Document
from deskmate.documents.project import TOO_LARGE, ProjectFiles
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.index.finder import Finder
from deskmate.index.recent import RecentSearches
from deskmate.languages.rules import LanguageRules
from deskmate.settings.source import Config, Root
from deskmate.sync.barrier import Barrier
from deskmate.syntax.table import language_for

# The texts that an edit would leave, by path. None for a file that it deletes.
Rewritten = Mapping[str, str | None]
_FILES_A_TURN = 100


@dataclass
class CandidateFiles:
    """The files to look in."""

    documents: list[Document] = field(default_factory=list)
    uncovered: dict[str, str] = field(default_factory=dict)  # files that could not be looked in, each with the reason


class HitFinder:
    """Over all of the project's text, in any language."""

    def __init__(
        self, root: Root, finder: Finder, store: Store, project: ProjectFiles, barrier: Barrier, config: Config
    ) -> None:
        self._root, self._finder, self._store, self.project = root, finder, store, project
        self._searches = RecentSearches()
        barrier.changed.connect(self._searches.notice)
        config.changed.connect(self._searches.clear)

    async def search(self, name: str, rewritten: Rewritten) -> list[str]:
        """At least the files that hold the name."""
        found = await self._searches.found(name, partial(self._files_with, name))
        found.update(filter(self._is_covered, self.project.unsaved()))
        return sorted(found - rewritten.keys() | {path for path, text in rewritten.items() if text and name in text})

    async def sources(self, pattern: str, languages: Collection[str], *, regex: bool = False) -> list[Document]:
        """At least those in some languages that hold a text."""
        paths = await self.paths(pattern, languages, regex=regex)
        return [document for document in (await self.load(paths)).documents if document.language in languages]

    async def paths(self, pattern: str, languages: Collection[str], *, regex: bool = False) -> set[str]:
        """As `sources`, without loading them."""
        return await self._finder.containing(pattern, languages, regex=regex)

    async def _files_with(self, name: str, among: set[str] | None) -> set[str]:
        """A file that has changed is read anyway, so it is not searched."""
        if among is None or any(map(_is_too_large, among)):
            return set(await self._finder.files_with(name))
        return set(filter(self._is_covered, among))

    def _is_covered(self, path: str) -> bool:
        tree = self.project.tree
        is_generated = path in tree.ignored and language_for(tree.language_of(path)).is_code
        return (path in self.project or is_generated) and path not in tree.links

    async def load(self, paths: Collection[str], loaded: Iterable[Document] = ()) -> CandidateFiles:
        """A document that is `loaded` already is used as it is, so that one answer has one text of each file."""
        at_hand = {document.path: document for document in loaded}
        files = CandidateFiles(uncovered=self.project.uncovered())
        for number, path in enumerate(sorted({*paths, *at_hand}), 1):
            if document := at_hand.get(path) or self._store.find(path):
                files.documents.append(document)
            elif _is_too_large(path):
                files.uncovered[path] = TOO_LARGE
            if number % _FILES_A_TURN == 0:
                await asyncio.sleep(0)
        return files

    def shown(self, path: str) -> str:
        return "a denied file" if self.project.policy.denial(path) else self._root.relative(path)

    def origins(self, rules: LanguageRules, rewritten: Rewritten) -> Origins:
        def paths() -> set[str]:
            gone = {path for path, text in rewritten.items() if text is None}
            return self.project.paths().union(rewritten) - gone

        return Origins(rules, self._root.path, paths, self._store.find)


def _is_too_large(path: str) -> bool:
    try:
        return os.path.getsize(path) > SIZE_LIMIT
    except OSError:
        return False
