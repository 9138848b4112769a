"""Questions for language servers, in our own terms. Every location that comes back passes the policy here."""

import re
from collections.abc import Callable, Iterable, Iterator

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Outline, Symbol, parsed_outlines
from deskmate.base.errors import NotOffered, Rejected, Shifted
from deskmate.base.tasks import gather, in_turns
from deskmate.documents.document import Document
from deskmate.index.index import ProjectIndex
from deskmate.lsp import requests
from deskmate.lsp.outline import declarations
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import Relation
from deskmate.lsp.server import LanguageServer
from deskmate.lsp.shown_files import ShownFiles
from deskmate.lsp.values import Location, SymbolMatch
from deskmate.sync.barrier import Barrier
from deskmate.text.positions import Span

_DOTTED = re.compile(r"\\?(?:\w+[.\\])*(\w+)")


class Navigator:
    """Outlines, and where names lead."""

    def __init__(self, pool: Pool, shown: ShownFiles, barrier: Barrier, index: ProjectIndex) -> None:
        self._pool, self._shown, self._barrier, self._index = pool, shown, barrier, index

    async def outline(self, document: Document) -> Outline:
        """From the parser. Only a language without a grammar needs its server."""
        if document.syntax.language.grammar:
            await self._index.spare_parsing([document])
            return (await parsed_outlines([document]))[0]
        server = (await self._pool.offering("documentSymbolProvider", document))[0]
        outline = Outline(document, await declarations(server, document))
        if self._barrier.has_moved_on(document.path) and not outline.fits:
            raise Shifted(f"{document.name} changed while its symbols were listed")
        return outline

    async def outline_if_any(self, document: Document) -> Outline:
        """Empty if its server lists no symbols, for questions that can do without."""
        try:
            return await self.outline(document)
        except NotOffered:
            return Outline(document, [])

    async def declared_at(self, place: Place) -> Symbol | None:
        return (await self.outline_if_any(place.document)).declared_at(place.span.start)

    async def locate(self, relation: Relation, place: Place, *, declaration: bool = True) -> list[Location]:
        document, offset, locations = place.document, place.span.start, []
        for server in await self._pool.offering(f"{relation}Provider", document):
            try:
                locations += await requests.locations(server, relation, document, offset, declaration=declaration)
            except Rejected:
                if relation != "definition":  # gopls answers with an error where others answer with nothing
                    raise
        return locations

    async def related(self, relation: Relation, place: Place) -> list[Place]:
        """A definition may be in a dependency, which then becomes readable."""
        defining = relation not in ("references", "implementation")
        locations = await self.locate(relation, place)
        places = self._each_place(locations, defining)
        if relation == "references":
            name = place.text
            places = (found.narrowed(name) for found in places)
        return list(dict.fromkeys([found async for found in in_turns(places)]))

    def places(self, locations: Iterable[Location], *, defining: bool = False) -> list[Place]:
        """Those that may be shown, once each."""
        return list(dict.fromkeys(self._each_place(locations, defining)))

    def _each_place(self, locations: Iterable[Location], defining: bool) -> Iterator[Place]:
        documents: dict[str, Document | None] = {}
        for path, where, units in locations:
            if path not in documents:
                documents[path] = self._shown.document(path, defining=defining)
            if document := documents[path]:
                yield Place(document, _last_name(document, document.span(where, units)))

    async def hover(self, place: Place) -> list[str]:
        servers = await self._pool.offering("hoverProvider", place.document)
        answers = await gather(requests.hover(server, place.document, place.span.start) for server in servers)
        return [text for answer in answers if answer for text in answer.paragraphs]

    async def listed(
        self, server: LanguageServer, query: str, wanted: Callable[[str], bool] = bool
    ) -> list[SymbolMatch]:
        """The server's loose matches for a name, if `wanted` takes their names, in files that may be shown."""
        found = await requests.symbols(server, query, wanted)
        return [item for item in found if self._shown.in_project(item.location.path)]


def _last_name(document: Document, span: Span) -> Span:
    """A server may give all of `self.count` as the place where `count` is defined."""
    is_sigil = document.text.startswith("$", span.start) and not document.word.fullmatch("$")  # as in PHP
    found = _DOTTED.fullmatch(document.text, span.start + is_sigil, span.end)
    return Span(*found.span(1)) if found else span
