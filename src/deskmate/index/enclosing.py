"""Which symbol a line of code is in, from the index where that spares a parse."""

import asyncio
from collections.abc import Collection
from sqlite3 import Connection
from weakref import WeakKeyDictionary

from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.documents.project import ProjectFiles
from deskmate.index.index import ProjectIndex
from deskmate.index.ranking.passages import Passage, has_passages, named_passages
from deskmate.index.ranking.table import stored_passages
from deskmate.syntax.parsed import Parsed


class Enclosures:
    """The passages of files."""

    def __init__(self, index: ProjectIndex, project: ProjectFiles, loader: Loader) -> None:
        self._index, self._project, self._loader = index, project, loader
        self._parsed = WeakKeyDictionary[Document, list[Passage]]()

    async def of_files(self, paths: Collection[str]) -> dict[str, list[Passage]]:
        unsaved = self._project.unsaved()
        ids = {path: file for path in paths if path not in unsaved and (file := self._index.id_of(path))}

        def read(database: Connection) -> dict[str, list[Passage]]:
            return {path: stored_passages(database, file) for path, file in ids.items()}

        stored = (await self._index.read(read) if ids else None) or {}
        found = {path: passages for path, passages in stored.items() if self._index.id_of(path) == ids[path]}
        for path in paths:
            if path not in found:
                document = await self._loader.load(path)
                found[path] = await self.of_document(document) if document else []
        return found

    async def of_document(self, document: Document) -> list[Passage]:
        if document not in self._parsed and has_passages(document.syntax):
            source = document.syntax
            if document.secrets or not source.memory:  # a tree that is made just for this is not kept
                source = Parsed(document.masked.text, document.language)
            self._parsed[document] = await asyncio.to_thread(named_passages, source, document.masked)
        return self._parsed.get(document, [])


def passage_around(passages: list[Passage], line: int) -> Passage | None:
    """The innermost symbol or section."""
    return next((each for each in reversed(passages) if each.start <= line < each.stop and each.name), None)
