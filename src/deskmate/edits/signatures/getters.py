"""Whether an argument that seems only to read runs code, as a property does."""

import asyncio
import re

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.signatures import Argument, Effect, SignatureSyntax
from deskmate.syntax.parsed import prepare
from deskmate.text.positions import Span


class GetterFinder:
    """Any getter of that name in the project counts, since the object may be of a subclass."""

    def __init__(self, lookups: Lookups, syntax: SignatureSyntax) -> None:
        self._lookups, self._syntax = lookups, syntax
        self._declared: dict[str, bool] = {}
        self._searching = asyncio.Lock()  # many calls are judged at once, and ask about the same names

    async def with_effect(self, document: Document, argument: Argument, *, can_ask: bool) -> Argument:
        for names in argument.implied:
            if await self._is_declared(names):
                return argument._replace(effect=Effect.ACTS)
        for span in argument.members:
            if await self._runs_code(Place(document, span), can_ask):
                return argument._replace(effect=Effect.ACTS)
        return argument

    async def _runs_code(self, member: Place, can_ask: bool) -> bool:
        if await self._is_declared(re.escape(member.text)):
            return True
        homes = await self._lookups.related("definition", member) if can_ask else []
        if homes:
            return any(self._syntax.is_getter(home.document.syntax, home.span) for home in homes)
        return await self._is_declared(self._syntax.fallback_getters)

    async def _is_declared(self, names: str) -> bool:
        async with self._searching:
            if names not in self._declared:
                self._declared[names] = await self._search(self._syntax.getter_pattern(names))
        return self._declared[names]

    async def _search(self, pattern: str) -> bool:
        for document in await self._lookups.matching(pattern):
            await prepare([document.syntax])
            names = (Span(*found.span(found.lastindex or 0)) for found in re.finditer(pattern, document.text))
            if any(self._syntax.is_getter(document.syntax, name) for name in names):
                return True
        return False
