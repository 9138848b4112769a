"""Verdicts on the members of objects that the language server cannot make out, by where those come from."""

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.occurrences import Occurrence, confirmed, unrelated
from deskmate.analysis.ledger.receivers import MIXED, Receivers
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind, Mention

_TRACED, _UNTRACEABLE = 200, 5  # objects are traced until so many have failed


class TracedVerdicts:
    """A hit that means another class's member is put in `follows`. `rivals` is filled meanwhile with such members."""

    def __init__(
        self,
        subject: Subject,
        receivers: Receivers,
        book: Book,
        follows: dict[Place, list[Place]],
        rivals: dict[Place, Place],
    ) -> None:
        self._subject, self._receivers, self._book = subject, receivers, book
        self._follows, self._rivals = follows, rivals

    async def give(self, hits: dict[Place, Mention]) -> None:
        failures = 0
        for place, mention in list(hits.items())[:_TRACED]:
            if found := await self.of(place, mention, asks=True):
                self._book[place] = found
            elif place in self._follows:
                del self._book[place]
            # That trace is slow, and meant to spare a question. After a failure there is one anyway.
            elif not failures and (found := await self._if_only_ours_is_known(place, mention)):
                self._book[place] = found
            elif (failures := failures + 1) == _UNTRACEABLE:
                break

    async def of(self, place: Place, mention: Mention, *, asks: bool) -> Occurrence | None:
        """If all the objects that reach it agree. None also if the hit now follows another class's member."""
        meanings = await self._receivers.meanings(place, mention, asks=asks)
        if not meanings.is_whole or not meanings.agree:
            return None
        if meanings.is_doubted and self._rivals:
            self._book.point_at_object(place, MIXED)
        if meanings.others:
            self._follows[place] = list(meanings.others)
            return None
        return confirmed(place) if meanings.is_ours else unrelated(place)

    async def _if_only_ours_is_known(self, place: Place, mention: Mention) -> Occurrence | None:
        """Our object gets there, so the hit cannot stay. What else does could only be a library's."""
        subject = self._subject
        if self._rivals or subject.kind is not Kind.MEMBER or subject.name in subject.rules.builtin_members:
            return None
        meanings = await self._receivers.meanings(place, mention, asks=True, thorough=True)
        is_alone = meanings.is_ours and not meanings.is_anothers and not meanings.has_strangers
        if not is_alone or await self._receivers.may_be_a_key():
            return None
        self._book.point_at_object(place, f"{subject.qualifier} gets here, but not all else that does can be traced")
        return confirmed(place)
