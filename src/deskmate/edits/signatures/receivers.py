"""Whether a method is asked of its class, so that a call has to give the instance."""

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.places import Place
from deskmate.languages.expressions import ExpressionKind
from deskmate.languages.registry import rules_for
from deskmate.languages.signatures import SignatureSyntax

_ALIAS_DEPTH = 4


async def is_a_type(receiver: Place, syntax: SignatureSyntax, lookups: Lookups) -> bool:
    for _ in range(_ALIAS_DEPTH):
        homes = await lookups.related("definition", receiver)
        if any(syntax.may_be_type(home.document.syntax, home.span) for home in homes):
            return True
        if not homes or mention_at(home := homes[0]).is_parameter:
            break
        value = rules_for(home.document.language).values.assigned(home.document.syntax, home.span)
        if not value.span or value.kind is ExpressionKind.DECLARED:  # it is no other name for something
            break
        receiver = Place(home.document, value.span)
    return False


async def is_bound(method: Place, syntax: SignatureSyntax, lookups: Lookups) -> bool:
    """For a method that is named as a value."""
    site = syntax.empty_call(method.document.syntax, method.span)
    if not site or site.is_unbound:
        return False
    return not site.receiver or not await is_a_type(Place(method.document, site.receiver), syntax, lookups)
