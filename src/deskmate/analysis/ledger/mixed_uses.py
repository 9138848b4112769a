"""Uses that the language server ties to one class's member, though their object may be of another class too."""

from collections.abc import Collection

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import unconfirmed
from deskmate.analysis.ledger.receivers import MIXED, OURS_OR_FOREIGN, Receivers
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather

_ASKED, _TRACED = 500, 40


class MixedUses:
    """A default, a class's attribute or a table shows a server one class, and the program may put in another.
    `rivals` are the project's other declarations of the name."""

    def __init__(
        self, subject: Subject, lookups: Lookups, receivers: Receivers, book: Book, rivals: Collection[Place]
    ) -> None:
        self._subject, self._lookups, self._receivers = subject, lookups, receivers
        self._book, self._rivals = book, rivals

    async def find(self, ours: Collection[Place], theirs: dict[Place, list[Place]]) -> dict[Place, Place]:
        """The rivals that share a use with ours, each with that use. `theirs` has the rivals that each other use
        leads to, or none for a library's. What is shared with a library, or stays unclear, goes into the book."""
        served = (place for place in (*ours, *theirs) if place.document.language in self._lookups.languages)
        uses = sorted(filter(_has_an_object, served))
        if len(uses) > _ASKED and self._rivals:
            reason = f"the objects of {len(uses) - _ASKED} uses from here on were not checked for other classes"
            self._book.point_at_object(uses[_ASKED], reason)
        is_common, uses = len(ours) + len(theirs) > _ASKED, uses[:_ASKED]
        if is_common and not self._rivals:
            return {}
        answers = await gather(map(self._lookups.is_partly_unknown, uses))
        vague = {place for place, is_vague in zip(uses, answers, strict=True) if is_vague}
        traced = [] if is_common else self._likeliest(uses, vague)  # tracing would parse much of the project
        unclear, shared = vague.difference(traced), dict[Place, Place]()
        for place in traced:
            meanings = await self._receivers.meanings(place, mention_at(place), asks=True, thorough=True)
            is_ours, is_anothers = meanings.is_ours or place not in theirs, meanings.is_anothers or place in theirs
            rivals = [each for each in (*theirs.get(place, ()), *meanings.others) if each in self._rivals]
            if is_ours and rivals:
                shared |= dict.fromkeys(rivals, place)
            elif is_ours and is_anothers:
                self._book[place] = unconfirmed(place, OURS_OR_FOREIGN)
            elif meanings.is_doubted or (place in vague and not meanings.is_whole):
                unclear.add(place)
        for place in unclear if self._rivals else ():
            if theirs.get(place) != []:
                self._book.point_at_object(place, MIXED)
        return shared

    def _likeliest(self, uses: list[Place], vague: set[Place]) -> list[Place]:
        """A server's one class is taken at its word where no other class of the project has the member."""
        ranks = {place: (place not in vague, not _is_of_a_member(place)) for place in uses}
        likely = sorted((place for place in uses if self._rivals or not all(ranks[place])), key=ranks.__getitem__)
        is_narrowed = self._subject.rules.values.is_narrowed
        return [each for each in likely[:_TRACED] if each in vague or not is_narrowed(each.document.syntax, each.span)]


def _has_an_object(place: Place) -> bool:
    before = place.before()
    return before.endswith(".") and not before.endswith(("self.", "cls.", "super()."))


def _is_of_a_member(place: Place) -> bool:
    """As in `self.store.save()`, where a subclass may set another."""
    receiver = mention_at(place).receiver if "self." in place.before() or "cls." in place.before() else None
    return bool(receiver and mention_at(Place(place.document, receiver)).owner)
