"""The class of an object whose type the language server does not know, where the source still shows it: a test's
fixture, what the callers of a function pass, and what is got from those."""

import os

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import members_of, mention_at, mentions_in, signature_at, type_at
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Role
from deskmate.languages.rules import LanguageRules
from deskmate.text.positions import Span

_DEPTH, _CALLERS = 8, 20
_CALLERS_FILES = 200  # a name that more files hold is not read, as it will have more callers than that
Steps = tuple[Place, ...]


class Receivers:
    """Each answer is all the classes that a value can have, or none if any is unknown."""

    def __init__(self, rules: LanguageRules, lookups: Lookups, origins: Origins) -> None:
        self._rules, self._lookups, self._origins = rules, lookups, origins
        self._declared: dict[tuple[Place, bool], set[Place]] = {}

    async def of(self, name: Place, steps: Steps = (), *, asks: bool = False) -> set[Place]:
        """Of a variable or a member, or of the result if it is called. The server is asked only once a fixture has
        been met, so that other code costs no request. `steps` has the declarations that led here."""
        mention = mention_at(name)
        if mention.role is Role.VARIABLE and mention.scope and name.after(1) != "(":
            same = mentions_in(name.document, name.text).values()
            bindings = [Place(name.document, each.span) for each in same if each.binds and each.scope == mention.scope]
            return await self._all(bindings, steps, asks) or (await self._by_server(name) if asks else set())
        declarations = await self._lookups.related("definition", name) if asks else []
        if not declarations and mention.receiver:
            owners = await self.of(Place(name.document, mention.receiver), steps, asks=asks)
            members = [await self.member(owner, name.text) for owner in owners]
            declarations = [place for found in members for place in found] if all(members) else []
        classes = [place for place in declarations if type_at(place)]  # a server adds the constructor to a class
        traced = set(classes) or await self._all(declarations, steps, asks=True)
        return traced or (await self._by_server(name) if asks and name.after(1) == "." else set())

    async def member(self, owner: Place, name: str) -> list[Place]:
        """Where the class, or else the nearest base that has the member, binds it."""
        for holder in (owner, *await self._lookups.types("supertypes", [owner])):
            if found := [Place(holder.document, each.span) for each in members_of(holder, name) if each.binds]:
                return found
        return []

    async def _all(self, declarations: list[Place], steps: Steps, asks: bool) -> set[Place]:
        classes: set[Place] = set()
        for place in declarations:
            if place in steps or len(steps) > _DEPTH:
                return set()
            if (place, asks) not in self._declared:
                self._declared[place, asks] = await self._of_declaration(place, (*steps, place), asks)
            if not self._declared[place, asks]:
                return set()
            classes |= self._declared[place, asks]
        return classes

    async def _of_declaration(self, place: Place, steps: Steps, asks: bool) -> set[Place]:
        if mention_at(place).is_parameter:
            if listed := self._rules.listed_values(place.document.syntax, place.span):
                return await self._of_spans(place, listed, steps, asks=True)
            fixtures = self._fixture(place)
            if fixtures or not asks:
                return await self._all(fixtures, steps, asks=True)
            peers = [
                Place(place.document, span) for span in self._rules.results(place.document.syntax, place.span) if span
            ]
            return set(peers) or await self._of_each(await self._arguments(place), steps, asks)
        if await self._is_overridden(place):
            return set()
        spans = self._rules.results(place.document.syntax, place.span) if place.document.in_project else []
        return await self._of_spans(place, spans, steps, asks=asks)

    async def _of_spans(self, place: Place, spans: list[Span | None], steps: Steps, *, asks: bool) -> set[Place]:
        values = [Place(place.document, span) for span in spans if span]
        return await self._of_each(values, steps, asks) if len(values) == len(spans) else set()

    async def _is_overridden(self, member: Place) -> bool:
        owner = mention_at(member).owner if member.document.in_project else None
        below = await self._lookups.types("subtypes", [Place(member.document, owner)]) if owner else []
        return any(mention.binds for subclass in below for mention in members_of(subclass, member.text))

    async def _of_each(self, values: list[Place], steps: Steps, asks: bool) -> set[Place]:
        classes: set[Place] = set()
        for value in values:
            if not (found := await self.of(value, steps, asks=asks)):
                return set()
            classes |= found
        return classes

    async def _arguments(self, parameter: Place) -> list[Place]:
        """What the project passes for it. Nothing unless each use of the function's name is a plain call of it."""
        document = parameter.document
        owner = self._rules.definition(document.syntax, mention_at(parameter)).owner
        signature = signature_at(Place(document, owner)) if owner and document.in_project else None
        if not signature or signature.is_wrapped or signature.constructs:
            return []
        function = Place(document, signature.name)
        holders = await self._lookups.documents(function.text, at_most=_CALLERS_FILES)
        mentions = ((each, found) for each in holders for found in mentions_in(each, function.text).values())
        uses = [
            Place(holder, found.span)
            for holder, found in mentions
            if found.role is not Role.COMMENT and (found.role is not Role.IMPORT or found.alias)
        ]
        position = signature.positions.index(parameter.text) if parameter.text in signature.positions else None
        values = []
        for use in (place for place in uses if place != function) if len(uses) <= _CALLERS else ():
            value = self._rules.argument(use.document.syntax, use.span, position, parameter.text)
            if not value or await self._lookups.related("definition", use) != [function] or await self._is_unbound(use):
                return []
            values.append(Place(use.document, value))
        return values

    async def _is_unbound(self, callee: Place) -> bool:
        """`Till.ring(till, bell)` passes the instance too, which shifts the positions."""
        receiver = mention_at(callee).receiver
        if not receiver or Place(callee.document, receiver).after(1) != ".":
            return False
        return any(map(type_at, await self._lookups.related("definition", Place(callee.document, receiver))))

    async def _by_server(self, name: Place) -> set[Place]:
        """A server may know the class and yet not find its member, as ty does not in a final generic class."""
        found = [place for place in await self._lookups.related("typeDefinition", name) if place.text != "NoneType"]
        return set(found) if all(map(type_at, found)) else set()

    def _fixture(self, parameter: Place) -> list[Place]:
        """The nearest function that a test's runner calls to fill a parameter."""
        document, rules = parameter.document, self._rules
        if not (shared := rules.fixtures_file(document.syntax, parameter.span)):
            return []
        folders = self._origins.modules.files.folders_around(document.path)
        holders = (self._origins.find(os.path.join(folder, shared)) for folder in folders)
        for holder in filter(None, (document, *holders)):
            declared = (each for each in mentions_in(holder, parameter.text).values() if each.binds)
            outer = (each for each in declared if not each.is_parameter and (each.owner or not each.scope))
            fixtures = [each for each in outer if rules.definition(holder.syntax, each).is_injected]
            if fixtures:
                return [Place(holder, each.span) for each in fixtures]
        return []
