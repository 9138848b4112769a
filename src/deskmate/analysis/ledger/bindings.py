"""All the places that give a member or a global its value."""

from deskmate.analysis.ledger.declarations import classes_sharing
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import (
    class_of,
    matches_in,
    members_of,
    mention_at,
    mentions_in,
    signature_at,
    type_at,
)
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Role
from deskmate.languages.rules import LanguageRules
from deskmate.text.positions import Span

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

    async def below(self, owner: Place, name: str) -> list[Place]:
        """Where its subclasses bind it. Nowhere, if they are too many to read."""
        subclasses = await self._lookups.types("subtypes", [owner]) if owner.document.in_project else []
        return [place for each in subclasses for place in _in_class(each, name)] if len(subclasses) <= _CLASSES else []

    async def beside(self, binding: Place) -> tuple[list[Place], bool]:
        """It and the others of its variable or member, and whether there may be more that cannot be seen."""
        name, mention = binding.text, mention_at(binding)
        if not (owner := class_of(binding)):
            same = (each for each in mentions_in(binding.document, name).values() if each.scope == mention.scope)
            spans = (each.span for each in same if each.binds and not each.quoted and each.role is not Role.MEMBER)
            return list(dict.fromkeys([binding, *(Place(binding.document, span) for span in spans)])), False
        if len(await self._lookups.types("subtypes", [owner])) > _CLASSES:
            return [binding], True
        below, above = await classes_sharing(self._lookups, [owner])
        hidden = await self._lookups.types("supertypes", [owner]) if signature_at(binding) else []
        classes = [each for each in (owner, *below, *above) if each.document.in_project and each not in hidden]
        shapes = filter(None, map(type_at, classes))
        is_filled = any(shape.takes_any_keyword or (shape.is_record and mention.scope) for shape in shapes)
        is_open = is_filled and not signature_at(binding)
        return list(dict.fromkeys([binding, *(place for each in classes for place in _in_class(each, name))])), is_open

    async def is_set_from_outside(self, name: str) -> bool:
        """Whether any object's member of this name is set by other code than its own methods."""
        pattern = self._rules.values.outside_stores(name)
        if await self._lookups.is_common(pattern, _FILES):
            return True
        holders = await self._lookups.matching(pattern)
        stores = (Place(each, Span(at.start, at.start)) for each in holders for at in matches_in(each, pattern))
        return any(not store.before().endswith("self") for store in stores)


def _in_class(owner: Place, name: str) -> list[Place]:
    return [Place(owner.document, each.span) for each in members_of(owner, name) if each.binds]
