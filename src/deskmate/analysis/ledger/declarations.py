"""From one declaration to all that must keep its name: overloads, stubs, overrides and other platforms."""

import contextlib
from collections.abc import Sequence

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import class_of, members_of, mention_at, read_mentions, signature_at
from deskmate.analysis.ledger.subjects import Family, Subject
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import TYPES, Symbol
from deskmate.base.errors import Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.languages.mentions import Kind
from deskmate.lsp.requests import Direction

_HEADER = 1000


async def classes_sharing(lookups: Lookups, owners: Sequence[Place]) -> tuple[list[Place], list[Place]]:
    """The classes that may give an instance of these a member: their subclasses, and the bases of all of them."""
    below = await lookups.types("subtypes", owners)
    mixed = [place for place in below if "," in place.after(_HEADER).partition("):")[0]]  # the rest have one base
    return below, await lookups.types("supertypes", [*owners, *mixed])


class TypeFamilies:
    """For a server whose references leave out overrides, and whose type hierarchy shows them."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, documents: list[Document]) -> None:
        self._subject, self._lookups, self._origins, self._documents = subject, lookups, origins, documents

    async def find(self) -> Family:
        subject, owner = self._subject, self._subject.definition.owner
        if subject.kind is Kind.GLOBAL:
            return Family(self._twins([subject.place]))
        if not owner:
            return Family([subject.place])
        if subject.kind is Kind.PARAMETER:
            return await self._of_parameter(Place(subject.place.document, owner))
        return await self._of_member(Place(subject.place.document, owner), subject.name)

    def _twins(self, places: list[Place]) -> list[Place]:
        return self._origins.twins(places, self._documents)

    async def _of_member(self, owner: Place, name: str) -> Family:
        """From class to class that has the member. One that only uses it ties the subclasses that declare it."""
        pending = self._twins([owner])
        holders, family = dict.fromkeys(pending), Family()
        while pending:
            below, above = await classes_sharing(self._lookups, pending)
            family.below.update(below)
            if not self._subject.rules.is_inherited(name):
                break
            sharing = [place for place in (*below, *above) if place not in holders and name in place.document.text]
            await read_mentions((place.document for place in sharing), name, self._subject.rules)
            found = [place for place in sharing if members_of(place, name)]
            found += self._twins([place for place in found if place.document.in_project])
            holders |= dict.fromkeys(found)
            pending = [place for place in found if place.document.in_project and place not in family.below]
            pending = list(dict.fromkeys(pending))
        family.above = await self._lookups.types("supertypes", [owner])
        for holder in holders:
            mentions = members_of(holder, name)
            declared = [Place(holder.document, each.span) for each in mentions if each.binds and each.scope]
            assigned = [Place(holder.document, each.span) for each in mentions if each.binds and not each.scope]
            if holder.document.in_project or holder == owner:
                family.owners.append(holder)
                family.members += declared + assigned[:1]
                family.bases += declared[:1] if holder in family.above else []
            else:
                family.foreign += (declared + assigned)[:1] or [Place(holder.document, mentions[0].span)]
        return family

    async def _of_parameter(self, function: Place) -> Family:
        """The same parameter in overloads and overrides. If a base calls it otherwise, only in those below."""
        name, owner = self._subject.name, mention_at(function).owner
        tree = await self._of_member(Place(function.document, owner), function.text) if owner else Family()
        functions = self._twins([function])
        if owner and (tree.foreign or not all(_keyword(base, name) for base in tree.bases)):
            below = await self._lookups.types("subtypes", [Place(function.document, owner)])
            functions += [place for place in tree.members if (class_of(place) or place) in below]
        else:
            functions += tree.members
        family = Family(owners=list(dict.fromkeys(functions)), below=tree.below, above=tree.above)
        family.members = [found for each in family.owners if (found := _keyword(each, name))]
        family.foreign = [found for each in tree.foreign if (found := _keyword(each, name))]
        family.members += self._twins([self._subject.place])
        return family


def _keyword(function: Place, name: str) -> Place | None:
    signature = signature_at(function)
    return Place(function.document, signature.parameters[name]) if signature and name in signature.keywords else None


class ImplementationFamilies:
    """For a server that leads from a method of an interface or a trait, or a virtual one, to all that implement it."""

    def __init__(self, subject: Subject, lookups: Lookups) -> None:
        self._rules, self._lookups, self._navigator = subject.rules, lookups, lookups.navigator
        self._unseen_base = ""

    async def find(self, symbol: Symbol) -> Family:
        is_method = len(symbol.path) > 1 and symbol.kind in ("Method", "Function")
        family = await self._of_method(symbol) if is_method or self._is_a_component(symbol) else Family([symbol.place])
        family.members += await self._in_other_builds(symbol)
        family.unseen_base = self._unseen_base
        return family

    async def _in_other_builds(self, symbol: Symbol) -> list[Place]:
        """A package declares a name twice only in files for different platforms, which share its users."""
        home, unit = symbol.document, self._rules.build_unit(symbol.document.path, symbol.document.syntax, symbol.name)
        if not unit:
            return []
        documents = [document for document in await self._lookups.documents(symbol.name) if document.path != home.path]
        others = [each for each in documents if self._rules.build_unit(each.path, each.syntax, symbol.name) == unit]
        outlines = await gather(map(self._navigator.outline, others))
        twins = [twin.place for outline in outlines for twin in outline if twin.path == symbol.path]
        # One behind a build tag that the server lacks stays unconfirmed.
        return [twin for twin in twins if await self._lookups.related("definition", twin)]

    async def _of_method(self, symbol: Symbol) -> Family:
        members, pending = {symbol.place: symbol}, [symbol]
        foreign: list[Place] = []
        while pending:
            kin = [other for found in await gather(map(self._kin, pending)) for other in found]
            foreign += [other.place for other in kin if not other.document.in_project]
            pending = list({s.place: s for s in kin if s.document.in_project and s.place not in members}.values())
            members |= {member.place: member for member in pending}
        bases = [place for place, member in members.items() if self._is_abstract(member) and member.path != symbol.path]
        return Family(list(members), bases, foreign)

    async def _kin(self, member: Symbol) -> list[Symbol]:
        navigator = self._navigator
        if self._is_a_component(member):
            return [each for each in await self._same_name("supertypes", member) if each.place.after(2) == "()"]
        locations = await navigator.locate("implementation", member.place)
        if self._rules.implements_by_shape:  # from a concrete method, `implementation` leads up to interfaces
            is_concrete = not self._is_abstract(member)
            places = navigator.places(locations, defining=is_concrete)
            foreign = [place for place in places if not place.document.in_project and is_concrete]
            places = [place for place in places if place.document.in_project] + foreign[:1]
        else:
            places = [place for place in navigator.places(locations) if place.document.in_project]
            with contextlib.suppress(Unsupported):
                places += await self._overridden(member)
        kin = [symbol for symbol in await gather(map(navigator.declared_at, places)) if symbol]
        if self._rules.has_virtual_methods:
            kin += filter(self._is_abstract, await self._same_name("supertypes", member))
        if self._rules.has_overloads and self._is_abstract(member) and member.place.after(2) == "()":
            kin += filter(self._is_a_component, await self._same_name("subtypes", member))
        return [symbol for symbol in kin if symbol.name == member.name]

    async def _same_name(self, direction: Direction, member: Symbol) -> list[Symbol]:
        """The members that have its name, in the types above its own or below it."""
        owners = [member.parent.place] if member.parent and member.parent.kind in TYPES else []
        return await self._members_named(member.name, await self._lookups.types(direction, owners))

    async def _members_named(self, name: str, types: list[Place]) -> list[Symbol]:
        declared = await gather(self._navigator.declared_at(each) for each in types if name in each.document.text)
        return [child for each in declared if each for child in each.children if child.name == name]

    def _is_a_component(self, member: Symbol) -> bool:
        """A record's field is a method too, which no server lists."""
        return self._rules.is_a_component(member.document.syntax, member.place.span)

    async def _overridden(self, member: Symbol) -> list[Place]:
        locations = await self._navigator.locate("declaration", member.place)
        places = self._navigator.places(locations, defining=True)
        if not self._rules.has_overloads:
            return places
        if len(places) < len(locations):
            self._unseen_base = "a library's method"
        elif not places and self._rules.claims_to_override(member.document.syntax, member.place.span):
            is_accessor = len(self._rules.namesakes(member.document.syntax, member.place.span)) > 1
            self._unseen_base = self._unseen_base if is_accessor else "a method of a library that is not loaded"
        # The server names one base, though several may declare the method, and a subclass may bring in more.
        if member.parent and member.parent.kind in TYPES:
            below = await self._lookups.types("subtypes", [member.parent.place])
            above = await self._lookups.types("supertypes", [member.parent.place, *below])
            for other in await self._members_named(member.name, above):
                if member.place in await self._lookups.related("implementation", other.place):
                    places.append(other.place)
        return places

    def _is_abstract(self, method: Symbol) -> bool:
        """Whether other methods can stand in for it."""
        if self._rules.has_virtual_methods:
            return self._rules.is_virtual(method.document.syntax, method.place.span)
        return bool(method.parent and method.parent.kind == "Interface")
