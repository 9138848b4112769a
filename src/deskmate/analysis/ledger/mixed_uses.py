"""Uses that the language server ties to one class's member, though their object may be of another class too."""

import re
from collections.abc import Collection
from typing import NamedTuple

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.receivers import Receivers
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather

_ASKED, _TRACED = 500, 40
_OF_A_MEMBER = re.compile(r"\b(?:self|cls)\.\w+(?:\(.*\))?\.\Z")  # which a subclass may set otherwise
_OF_ITSELF = ("self.", "cls.", "super().")


class MixedUse(NamedTuple):
    """It may mean both ours and `others`. With none of those, its object cannot be told in full."""

    place: Place
    others: list[Place]


async def mixed_uses(
    ours: Collection[Place], theirs: dict[Place, list[Place]], receivers: Receivers, lookups: Lookups
) -> list[MixedUse]:
    """`theirs` has the other declarations that each leads to. An argument with a default is the usual cause."""
    uses = sorted(place for place in (*ours, *theirs) if _has_an_object(place))[:_ASKED]
    is_vague = dict(zip(uses, await gather(map(lookups.is_partly_unknown, uses)), strict=True))
    if len(ours) + len(theirs) > _ASKED:  # tracing would parse much of the project
        return [MixedUse(place, []) for place in uses if is_vague[place]]
    likely = [place for place in uses if is_vague[place] or _OF_A_MEMBER.search(place.before())]
    found = []
    for place in sorted(likely, key=lambda place: not is_vague[place])[:_TRACED]:
        meanings = await receivers.meanings(place)
        others = [*theirs.get(place, ()), *(other for each in meanings if each for other in each.others)]
        if others and (place not in theirs or any(each and each.is_ours for each in meanings)):
            found.append(MixedUse(place, others))
        elif None in meanings and is_vague[place]:
            found.append(MixedUse(place, []))
    return found


def _has_an_object(place: Place) -> bool:
    before = place.before()
    return before.endswith(".") and not before.endswith(_OF_ITSELF)
