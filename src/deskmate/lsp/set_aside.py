"""Files that overflow a language server's stack. It is shown a stand-in for each, so that it can serve the rest."""

import asyncio
from collections.abc import Iterable

from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.syntax.parsed import Parsed

DEPTH_LIMIT = 1000  # far beyond code that people write. ty's stack holds about 5,000 levels.


class SetAsideFiles:
    """Nothing is looked for until a server has crashed, and a file that changes gets another chance."""

    def __init__(self, store: Store, tree: Tree) -> None:
        self._store, self._tree = store, tree
        self._revisions: dict[str, dict[str, str]] = {}  # by server and path: the text that was too deep

    def holds(self, server: str, document: Document) -> bool:
        revision = self._revisions.get(server, {}).get(document.path)
        return revision is not None and revision == document.whole_revision

    def documents(self, server: str) -> list[Document]:
        """Those that are set aside now."""
        known = map(self._store.find, self._revisions.get(server, ()))
        return [document for document in known if document and self.holds(server, document)]

    async def blame(self, server: str, languages: Iterable[str], last_words: str) -> bool:
        """After a crash, set aside the files that can have caused it. Whether there were any new ones."""
        if "stack" not in last_words.lower():
            return False
        suspects = list(self._revisions.get(server, ()))
        return await self._search(server, suspects) or await self._search(server, self._tree.files_in(languages))

    async def _search(self, server: str, paths: Iterable[str]) -> bool:
        found = False
        for path in paths:
            await asyncio.sleep(0)
            document = self._store.find(path)
            if not document or len(document.text) < DEPTH_LIMIT or self.holds(server, document):
                continue
            if await asyncio.to_thread(_is_too_deep, document.text, document.language):
                self._revisions.setdefault(server, {})[path] = document.whole_revision
                found = True
        return found


def reason_for(server: str) -> str:
    return f"its code is nested too deep or too long for {server}, which crashed, so it is set aside until it changes"


def _is_too_deep(text: str, language: str) -> bool:
    """A text that is past the parser's own limits counts too, since nothing clears it."""
    parsed = Parsed(text, language)  # not the document's own tree, which would be kept with it
    if not parsed.root:
        return bool(parsed.refusal)
    pending = [(parsed.root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > DEPTH_LIMIT:
            return True
        if node.end - node.start > DEPTH_LIMIT - depth:  # each level takes a character
            pending += ((child, depth + 1) for child in node.children)
    return False
