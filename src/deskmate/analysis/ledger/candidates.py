"""The files that may hold a name."""

import asyncio
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from deskmate.analysis.ledger.origins import Origins
from deskmate.documents.document import Document
from deskmate.documents.project import TOO_LARGE, ProjectFiles
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.index.finder import Finder
from deskmate.languages.rules import LanguageRules
from deskmate.settings.source import Root

# The texts that an edit would leave, by path. None for a file that it deletes.
Rewritten = Mapping[str, str | None]
_FILES_A_TURN = 100


@dataclass
class CandidateFiles:
    """Each has the name, though perhaps only as part of a word."""

    documents: list[Document] = field(default_factory=list)
    uncovered: dict[str, str] = field(default_factory=dict)  # files that could not be looked in, each with the reason


class HitFinder:
    """Over all of the project's text, in any language."""

    def __init__(self, root: Root, finder: Finder, store: Store, project: ProjectFiles) -> None:
        self._root, self.finder, self._store, self.project = root, finder, store, project

    async def search(self, name: str, rewritten: Rewritten) -> list[str]:
        found = {path for path in await self.finder.files_with(name) if path not in rewritten}
        return sorted(found | {path for path, text in rewritten.items() if text and name in text})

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
