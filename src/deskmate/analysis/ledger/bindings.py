"""All the places that give a member or a global its value."""

from deskmate.analysis.ledger.declarations import classes_sharing
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import (
    class_of,
    members_of,
    mention_at,
    mentions_in,
    read_mentions,
    signature_at,
    type_at,
)
from deskmate.analysis.ledger.values import DOUBT, UNTOLD, Values
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Role
from deskmate.languages.rules import LanguageRules

_CLASSES = _FILES = 100  # past that, nothing is claimed


class Bindings:
    """For one ledger."""

    def __init__(self, rules: LanguageRules, lookups: Lookups) -> None:
        self._rules, self._lookups = rules, lookups

    async def of_member(self, owner: Place, name: str) -> list[Place]:
        """Where the class, or else the nearest base that has the member, binds it."""
        if own := _in_class(owner, name):
            return own
        inherited = (_in_class(base, name) for base in await self._lookups.types("supertypes", [owner]))
        return next(filter(None, inherited), [])

    async def of_object(self, owner: Place, name: str) -> list[Place]:
        """As `of_member`, or else where its subclasses or their mixins bind it, unless they are too many to read."""
        if members := await self.of_member(owner, name):
            return members
        if not owner.document.in_project or len(await self._lookups.types("subtypes", [owner])) > _CLASSES:
            return []
        below, above = await classes_sharing(self._lookups, [owner])
        return [place for each in (*below, *above) for place in _in_class(each, name)]

    async def beside(self, binding: Place) -> tuple[list[Place], Values]:
        """It and the others of its variable or member, and the values of those that cannot be seen."""
        name, mention = binding.text, mention_at(binding)
        if not (owner := class_of(binding)):
            same = (each for each in mentions_in(binding.document, name).values() if each.scope == mention.scope)
            spans = (each.span for each in same if each.binds and not each.quoted and each.role is not Role.MEMBER)
            return list(dict.fromkeys([binding, *(Place(binding.document, span) for span in spans)])), Values()
        if len(await self._lookups.types("subtypes", [owner])) > _CLASSES:
            return [binding], UNTOLD
        below, above = await classes_sharing(self._lookups, [owner])
        hidden = await self._lookups.types("supertypes", [owner]) if signature_at(binding) else []
        classes = [each for each in (owner, *below, *above) if each.document.in_project and each not in hidden]
        shapes = [] if signature_at(binding) else list(filter(None, map(type_at, classes)))
        unseen = UNTOLD if mention.scope and any(shape.is_record for shape in shapes) else Values()
        if any(shape.takes_any_keyword for shape in shapes):
            unseen = UNTOLD | {DOUBT}
        return list(dict.fromkeys([binding, *(place for each in classes for place in _in_class(each, name))])), unseen

    async def stores(self, name: str) -> list[Place] | None:
        """Where other code than an object's own methods sets a member of this name. None if that is too common."""
        pattern = self._rules.values.storing_pattern(name)
        if len(await self._lookups.search(pattern)) > _FILES:
            return None
        holders = list(dict.fromkeys(each.document for each in await self._lookups.matches(pattern)))
        await read_mentions(holders, name, self._rules)
        mentions = ((holder, each) for holder in holders for each in mentions_in(holder, name).values())
        return [Place(holder, each.span) for holder, each in mentions if each.is_stored and not each.binds]


def _in_class(owner: Place, name: str) -> list[Place]:
    return [Place(owner.document, each.span) for each in members_of(owner, name) if each.binds]
