"""Who calls whom, and what derives from what."""

from typing import Literal

from deskmate.analysis.headers import has_headers, named_bases
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import TYPES, Symbol
from deskmate.base.errors import NotOffered, Unsupported
from deskmate.base.tasks import gather
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import Direction, HierarchyRoot, TypeSteps


class Hierarchy:
    """The call and type hierarchies, as places that may be shown."""

    def __init__(self, pool: Pool, navigator: Navigator) -> None:
        self._pool, self._navigator = pool, navigator

    async def call_sites(self, place: Place) -> list[Place]:
        start = await self._prepare("Call", place)
        sites = self._navigator.places(await start.call_sites())
        return [site.narrowed(place.text) for site in sites]

    async def callees(self, place: Place) -> tuple[list[Place], list[Place]]:
        """The declarations that a function calls, and the places in it where it does."""
        start = await self._prepare("Call", place)
        called, sites = await start.callees(place.document.path)
        return self._navigator.places(called, defining=True), self._navigator.places(sites)

    async def types(self, direction: Direction, place: Place, steps: TypeSteps | None = None) -> list[Place]:
        """Direct and indirect, nearest first. Walks from many classes meet, so those of one answer share `steps`."""
        try:
            await self._pool.offering("typeHierarchyProvider", place.document)
        except Unsupported as error:
            if isinstance(error, NotOffered) and not has_headers(place.document.language):
                raise NotOffered(f"{error}; try kind=implementations") from None
            if not has_headers(place.document.language):
                raise
            return await self._types_by_headers(direction, place)
        start = await self._prepare("Type", place)
        if direction == "subtypes" and start.server.spec.navigation.implementations_are_subtypes:
            return [found for found in await self._navigator.related("implementation", place) if found != place]
        locations = await start.types(direction, {} if steps is None else steps)
        return self._navigator.places(locations, defining=direction == "supertypes")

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

    async def _prepare(self, kind: Literal["Call", "Type"], place: Place) -> HierarchyRoot:
        server = (await self._pool.offering(f"{kind.lower()}HierarchyProvider", place.document))[0]
        start = await HierarchyRoot.at(server, kind, place.document, place.span.start)
        if not start:
            what = "a function or class" if kind == "Call" else "a class"
            raise Unsupported(f"{server.spec.id} does not see {place.text} as {what}; try kind=references")
        return start
