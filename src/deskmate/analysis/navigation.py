"""Questions for language servers, in our own terms. Every location that comes back passes the policy here."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Outline, Symbol, kind_name
from deskmate.base.errors import NotOffered, Rejected, Shifted
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.links import holds_packages
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.sync.barrier import Barrier
from deskmate.text.positions import Position, Range, Span, Units
from deskmate.text.uris import path_of
from deskmate.wire.home import home
from deskmate.wire.roots import within

Relation = Literal["definition", "declaration", "typeDefinition", "implementation", "references"]
_DOTTED = re.compile(r"(?:\w+\.)+(\w+)")


class Location(NamedTuple):
    """As a server gave it. The file may be one that we must not show."""

    path: str
    range: Range
    units: Units


class Listed(NamedTuple):
    """A result of `workspace/symbol`."""

    name: str
    kind: str
    container: str
    location: Location


def location_of(item: dict[str, Any], units: Units) -> Location:
    """From a location, a link or a hierarchy item. For the last two it is the name that counts."""
    uri = item.get("uri") or item["targetUri"]
    where: Any = item.get("targetSelectionRange") or item.get("selectionRange") or item.get("range")
    if not where:
        where = Range(start=Position(line=0, character=0), end=Position(line=0, character=0))
    return Location(path_of(uri) or uri, where, units)


class Navigator:
    def __init__(self, root: Root, pool: Pool, store: Store, policy: PathPolicy, tree: Tree, barrier: Barrier) -> None:
        self._root, self._pool, self._store, self._policy, self._tree = root, pool, store, policy, tree
        self._barrier, self._home = barrier, home()

    async def outline(self, document: Document) -> Outline:
        server = (await self._pool.offering("documentSymbolProvider", document))[0]
        outline = Outline(document, await server.ask("textDocument/documentSymbol", document) or [], server.units)
        if self._barrier.has_moved_on(document.path) and not outline.fits:
            raise Shifted(f"{document.name} changed while its symbols were listed")
        return outline

    async def outline_if_any(self, document: Document) -> Outline:
        """Empty if its server lists no symbols, for questions that can do without."""
        try:
            return await self.outline(document)
        except NotOffered:
            return Outline(document, [], "utf-16")

    async def declared_at(self, place: Place) -> Symbol | None:
        return (await self.outline_if_any(place.document)).declared_at(place.span.start)

    async def locate(self, relation: Relation, place: Place, *, declaration: bool = True) -> list[Location]:
        more = {"context": {"includeDeclaration": declaration}} if relation == "references" else {}
        locations = []
        for server in await self._pool.offering(f"{relation}Provider", place.document):
            try:
                answer = await server.ask(f"textDocument/{relation}", place.document, place.span.start, **more) or []
            except Rejected:
                if relation != "definition":
                    raise
                continue  # gopls answers with an error where others answer with nothing
            units = server.units
            locations += [location_of(item, units) for item in (answer if isinstance(answer, list) else [answer])]
        return locations

    async def related(self, relation: Relation, place: Place) -> list[Place]:
        """A definition may be in a dependency, which then becomes readable."""
        defining = relation not in ("references", "implementation")
        return self.places(await self.locate(relation, place), defining=defining)

    def places(self, locations: Iterable[Location], *, defining: bool = False) -> list[Place]:
        """Those that may be shown, once each."""
        documents: dict[str, Document | None] = {}
        places = []
        for path, where, units in locations:
            if path not in documents:
                documents[path] = self._document(path, defining)
            if document := documents[path]:
                places.append(Place(document, _last_name(document, document.span(where, units))))
        return list(dict.fromkeys(places))

    async def hover(self, place: Place) -> list[str]:
        servers = await self._pool.offering("hoverProvider", place.document)
        answers = await gather(s.ask("textDocument/hover", place.document, place.span.start) for s in servers)
        return [text for answer in answers if answer for text in hover_texts(answer["contents"])]

    async def listed(self, server: LanguageServer, query: str, wanted: Callable[[str], bool] = bool) -> list[Listed]:
        """The server's loose matches for a name, if `wanted` takes their names, in files that may be shown."""
        answer = await server.request("workspace/symbol", {"query": query}) or []
        found = (
            Listed(
                i["name"], kind_name(i["kind"]), i.get("containerName") or "", location_of(i["location"], server.units)
            )
            for i in answer
            if wanted(i["name"])
        )
        return [item for item in found if not self._hidden(item.location.path)]

    def _hidden(self, path: str) -> bool:
        return self._tree.is_foreign(path) or not within(path, self._root.path) or bool(self._policy.denial(path))

    def _document(self, path: str, defining: bool) -> Document | None:
        if not os.path.isabs(path) or self._tree.is_foreign(path):
            return None
        if within(path, self._home):  # a server's folder there may hold links to a library
            path = os.path.realpath(path)
        if defining and not within(path, self._root.path) and not self._behind_link(path):
            self._policy.admit_dependency(path)
        return self._store.find(path)

    def _behind_link(self, path: str) -> bool:
        """A link in the repository must not be able to make a file outside it pass for a dependency."""
        real = os.path.realpath(path)
        return any(within(real, target) for target in self._tree.links.values() if not holds_packages(target))


def _last_name(document: Document, span: Span) -> Span:
    """A server may give all of `self.count` as the place where `count` is defined."""
    found = _DOTTED.fullmatch(document.text, *span)
    return Span(*found.span(1)) if found else span


def hover_texts(contents: Any) -> list[str]:
    parts = contents if isinstance(contents, list) else [contents]
    return [text for part in parts if (text := (part if isinstance(part, str) else part["value"]).strip())]
