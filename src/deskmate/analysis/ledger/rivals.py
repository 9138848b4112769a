"""Other declarations of a member's name, and whether something other than inheritance ties them to ours."""

from functools import cache

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import is_in_a_test, mention_at, mentions_in, signature_of_call, taker_of, type_at
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather
from deskmate.languages.mentions import Role, TypeShape
from deskmate.languages.registry import rules_for
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_DOUBLES = ("Fake", "Stub", "Mock", "Dummy", "Spy")


class Rivals:
    """For the types that declare our member."""

    def __init__(self, owners: list[Place], lookups: Lookups) -> None:
        self._owners, self._lookups = owners, lookups
        self._takers: dict[Place, list[Place]] = {}
        self._is_in_a_test = cache(is_in_a_test)

    async def ties(self, rivals: list[Place]) -> dict[Place, str]:
        """Why each type's member may have to keep the same name as ours. Empty where nothing says so."""
        reasons = dict(zip(rivals, await gather(map(self._find_tie, rivals)), strict=True))
        if interfaces := [each for each in rivals if reasons[each] and self._is_an_interface(each)]:
            reasons |= await Rivals(interfaces, self._lookups).ties([each for each in rivals if not reasons[each]])
        return reasons

    def _is_an_interface(self, rival: Place) -> bool:
        shape = type_at(rival)
        return bool(shape and shape.is_structural) or any(_is_decorated_with(each, rival) for each in self._owners)

    async def _find_tie(self, rival: Place) -> str:
        if not (theirs := type_at(rival)):
            return ""
        for owner in self._owners:
            ours = type_at(owner)
            is_alike = ours and ours.is_keyed == theirs.is_keyed  # only a mapping fits a mapping's type
            if ours and is_alike and ours.is_structural and await self._fits(rival, theirs, ours):
                return f"its type fits {_name(owner)} without deriving from it"
            if ours and is_alike and theirs.is_structural and await self._fits(owner, ours, theirs):
                return f"{_name(owner)} fits this type without deriving from it"
            if ours and (_is_decorated_with(owner, rival) or _is_decorated_with(rival, owner)):
                return f"a decorator ties its class to {_name(owner)}"
            if ours and await self._are_kin(rival, owner):
                return f"its class and {_name(owner)} are related by inheritance"
            if ours and await self._stands_in(rival, theirs, owner, ours):
                return f"its class may stand in for {_name(owner)}"
        return "its class has a base that is computed" if await self._has_computed_base(rival, set()) else ""

    async def _are_kin(self, one: Place, other: Place) -> bool:
        """A static member acts as an override, though a server may not count it as one."""
        if not rules_for(one.document.language).hides_static_overrides:
            return False
        above_one, above_other = await gather(self._lookups.types("supertypes", [each]) for each in (one, other))
        return other in above_one or one in above_other

    async def _stands_in(self, rival: Place, theirs: TypeShape, owner: Place, ours: TypeShape) -> bool:
        """A test's double, or a class whose instance is given to a function that asks for ours."""
        rules = rules_for(rival.document.language)
        if not rules.dispatches_by_name or rules.objects:  # a compiler would not let it, or its instances are followed
            return False
        is_tests = self._is_in_a_test(rival)
        double, real = (theirs, ours) if is_tests else (ours, theirs)
        if not double.bases and is_tests != self._is_in_a_test(owner):
            name = (rival if is_tests else owner).text
            if any(word in name for word in _DOUBLES) or double.required <= real.members:
                return True
        takers = await self._takers_of(rival)
        return any(_asks_for(taker, owner.text) and not _asks_for(taker, rival.text) for taker in takers)

    async def _takers_of(self, rival: Place) -> list[Place]:
        """The project's functions that are given one of its instances. There may be hundreds of owners to try."""
        if rival not in self._takers:
            takers: list[Place] = []
            for mention in mentions_in(rival.document, rival.text).values():
                if call := taker_of(Place(rival.document, mention.span)):
                    takers += await self._lookups.related("definition", Place(rival.document, call.span))
            self._takers[rival] = [taker for taker in dict.fromkeys(takers) if taker.document.in_project]
        return self._takers[rival]

    async def _fits(self, place: Place, shape: TypeShape, protocol: TypeShape) -> bool:
        members = set(shape.members)
        if shape.bases and not protocol.required <= members:
            for base in await self._lookups.types("supertypes", [place]):
                members |= above.members if (above := type_at(base)) else set()
        return protocol.required <= members

    async def _has_computed_base(self, place: Place, seen: set[Place]) -> bool:
        shape = type_at(place)
        if not shape or place in seen or None in shape.bases:
            return bool(shape and place not in seen)
        seen.add(place)
        bases = [Place(place.document, span) for span in shape.bases if span]
        for base, found in zip(bases, await gather(self._lookups.related("definition", b) for b in bases), strict=True):
            if not found and mention_at(base).role is Role.MEMBER and not mention_at(base).receiver:
                return True
            for target in (each for each in found if each.document.in_project):
                is_variable = not type_at(target) and mention_at(target).role in (Role.VARIABLE, Role.MEMBER)
                is_alias = mention_at(target).module or mention_at(target).value
                if (is_variable and not is_alias) or await self._has_computed_base(target, seen):
                    return True
        return False


def _is_decorated_with(declared: Place, other: Place) -> bool:
    """As in `@implementer(IStore)` and `@Store.register`."""
    document, shape = declared.document, type_at(declared)
    if not shape or not shape.is_record or other.text not in document.text:
        return False
    decorators = rules_for(document.language).definition(document.syntax, mention_at(declared)).keepers
    return any(any(occurrences(document.text, other.text, each.span)) for each in decorators)


def _asks_for(function: Place, type_name: str) -> bool:
    """Whether a function, or a class's constructor, names the type among its parameters."""
    signature = signature_of_call(function)
    if not signature or not signature.parameters:
        return False
    text, last = function.document.text, max(signature.parameters.values())
    header = Span(signature.name.end, text.find(")", last.end))
    return any(occurrences(text, type_name, header))


def _name(owner: Place) -> str:
    return owner.text if owner.text.isidentifier() else f"the type at {owner.label}"
