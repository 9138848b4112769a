"""Who calls whom, and what derives from what."""

from typing import Any, Literal

from deskmate.analysis.headers import has_headers, named_bases
from deskmate.analysis.navigation import Location, Navigator, location_of
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import TYPES, Symbol
from deskmate.base.errors import NotOffered, Unsupported
from deskmate.base.tasks import gather
from deskmate.lsp.pool import Pool
from deskmate.lsp.server import LanguageServer

Direction = Literal["subtypes", "supertypes"]


class Hierarchy:
    def __init__(self, pool: Pool, navigator: Navigator) -> None:
        self._pool, self._navigator = pool, navigator

    async def call_sites(self, place: Place) -> list[Place]:
        server, items = await self._prepare("Call", place)
        calls = await self._expand(server, "callHierarchy/incomingCalls", items)
        sites = (
            Location(location_of(call["from"], server.units).path, where, server.units)
            for call in calls
            for where in call["fromRanges"]
        )
        return self._navigator.places(sites)

    async def callees(self, place: Place) -> tuple[list[Place], list[Place]]:
        """The declarations that a function calls, and the places in it where it does."""
        server, items = await self._prepare("Call", place)
        calls = await self._expand(server, "callHierarchy/outgoingCalls", items)
        sites = (Location(place.document.path, where, server.units) for call in calls for where in call["fromRanges"])
        called = (location_of(call["to"], server.units) for call in calls)
        return self._navigator.places(called, defining=True), self._navigator.places(sites)

    async def types(self, direction: Direction, place: Place) -> list[Place]:
        """Direct and indirect, nearest first."""
        try:
            await self._pool.offering("typeHierarchyProvider", place.document)
        except Unsupported as error:
            if isinstance(error, NotOffered) and not has_headers(place.document.language):
                raise NotOffered(f"{error}; try kind=implementations") from None
            if not has_headers(place.document.language):
                raise
            return await self._types_by_headers(direction, place)
        server, level = await self._prepare("Type", place)
        if direction == "subtypes" and server.spec.navigation.implementations_are_subtypes:
            return [found for found in await self._navigator.related("implementation", place) if found != place]
        seen: dict[str, Location] = {}
        while level:
            found = {
                repr(location_of(i, server.units)): i
                for i in await self._expand(server, f"typeHierarchy/{direction}", level)
            }
            level = [item for key, item in found.items() if key not in seen]
            seen |= {key: location_of(item, server.units) for key, item in found.items()}
        return self._navigator.places(seen.values(), defining=direction == "supertypes")

    async def _types_by_headers(self, direction: Direction, place: Place) -> list[Place]:
        start = await self._navigator.declared_at(place)
        if not start or start.kind not in TYPES:
            raise Unsupported(f"{place.text} is not a class or an interface; try kind=references")
        step = self._bases_of if direction == "supertypes" else self._derived_from
        seen, level = {start.place: start}, [start]
        while level:
            found = {s.place: s for symbols in await gather(map(step, level)) for s in symbols}
            level = [symbol for at, symbol in found.items() if at not in seen]
            seen |= found
        return list(seen)[1:]

    async def _bases_of(self, symbol: Symbol) -> list[Symbol]:
        answers = await gather(self._navigator.related("definition", base) for base in named_bases(symbol))
        declared = await gather(self._navigator.declared_at(place) for found in answers for place in found)
        return [base for base in declared if base and base.kind in TYPES]

    async def _derived_from(self, symbol: Symbol) -> list[Symbol]:
        uses = set(await self._navigator.related("references", symbol.place))
        outlines = await gather(
            map(self._navigator.outline, {use.document.path: use.document for use in uses}.values())
        )
        return [s for outline in outlines for s in outline if s.kind in TYPES and uses.intersection(named_bases(s))]

    async def _prepare(self, kind: Literal["Call", "Type"], place: Place) -> tuple[LanguageServer, list[Any]]:
        server = (await self._pool.offering(f"{kind.lower()}HierarchyProvider", place.document))[0]
        items = await server.ask(f"textDocument/prepare{kind}Hierarchy", place.document, place.span.start)
        if not items:
            what = "a function or class" if kind == "Call" else "a class"
            raise Unsupported(f"{server.spec.id} does not see {place.text} as {what}; try kind=references")
        return server, items

    async def _expand(self, server: LanguageServer, method: str, items: list[Any]) -> list[Any]:
        answers = await gather(server.request(method, {"item": item}) for item in items)
        return [found for answer in answers for found in answer or ()]
