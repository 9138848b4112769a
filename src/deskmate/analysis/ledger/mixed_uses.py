"""Uses that the language server ties to one class's member, though their object may be of another class too."""

from collections.abc import Collection
from typing import NamedTuple

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.receivers import MIXED, Receivers
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather

_ASKED, _TRACED = 500, 40


class MixedUse(NamedTuple):
    """It may mean both ours and `others`. With none of those, `doubt` says why that cannot be told."""

    place: Place
    others: list[Place]
    doubt: str = MIXED


async def mixed_uses(
    ours: Collection[Place], theirs: dict[Place, list[Place]], receivers: Receivers, lookups: Lookups
) -> list[MixedUse]:
    """`theirs` has the other declarations that each leads to. An argument with a default is the usual cause."""
    uses = sorted(place for place in (*ours, *theirs) if _has_an_object(place))
    unasked = f"the objects of {len(uses) - _ASKED} uses from here on were not checked for other classes"
    found = [MixedUse(place, [], unasked) for place in uses[_ASKED:][:1]]
    uses = uses[:_ASKED]
    is_vague = dict(zip(uses, await gather(map(lookups.is_partly_unknown, uses)), strict=True))
    is_common = len(ours) + len(theirs) > _ASKED  # tracing would parse much of the project
    likely = [] if is_common else sorted(uses, key=lambda place: (not is_vague[place], not _is_of_a_member(place)))
    traced = [place for place in likely[:_TRACED] if is_vague[place] or _is_of_a_member(place)]
    found += (MixedUse(place, []) for place in uses if is_vague[place] and place not in traced)
    for place in traced:
        meanings = await receivers.meanings(place, mention_at(place), asks=True, thorough=True)
        others = [*theirs.get(place, ()), *meanings.others]
        if others and (place not in theirs or meanings.is_ours):
            found.append(MixedUse(place, others))
        elif meanings.is_doubted or (is_vague[place] and not meanings.is_whole):
            found.append(MixedUse(place, []))
    return found


def _has_an_object(place: Place) -> bool:
    before = place.before()
    return before.endswith(".") and not before.endswith(("self.", "cls.", "super()."))


def _is_of_a_member(place: Place) -> bool:
    """As in `self.store.save()`, where a subclass may set another."""
    receiver = mention_at(place).receiver if "self." in place.before() or "cls." in place.before() else None
    return bool(receiver and mention_at(Place(place.document, receiver)).owner)
