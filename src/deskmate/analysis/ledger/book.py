"""The verdicts of one ledger, while they are being given."""

from collections.abc import Collection

from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, hint
from deskmate.analysis.places import Place
from deskmate.text.positions import Span


class Book(dict[Place, Occurrence]):
    """A hit that is not in it has no verdict yet."""

    def has(self, place: Place, verdict: Verdict) -> bool:
        return place in self and self[place].verdict is verdict

    def point_at_object(self, member: Place, reason: str) -> None:
        """A hint just before a member, which has a verdict of its own."""
        dot = Place(member.document, Span(member.span.start - 1, member.span.start))
        self[dot] = hint(dot, reason)

    def served_uses(self, languages: Collection[str]) -> list[Place]:
        """The confirmed hits that a language server can be asked about."""
        return [place for place in self if place.document.language in languages and self.has(place, Verdict.CONFIRMED)]
