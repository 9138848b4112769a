"""What a hit means whose object the language server cannot make out."""

from typing import NamedTuple

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import class_of, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.values import UNKNOWN, Sort, Value, Values, ValueTracer
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind, Mention


class Meaning(NamedTuple):
    """It is the subject, or else whatever these other declarations are. With none of them it is unrelated."""

    is_ours: bool
    others: tuple[Place, ...] = ()


_OURS = Meaning(True)


class Receivers:
    """For a subject that is a member or a global."""

    def __init__(self, subject: Subject, lookups: Lookups, tracer: ValueTracer) -> None:
        self._subject, self._lookups, self._tracer = subject, lookups, tracer
        self._classes = {*subject.family.owners, *subject.family.below}

    async def meaning(self, place: Place, mention: Mention, *, asks: bool, has_rivals: bool) -> Meaning | None:
        """`has_rivals` if another class of the project has a member of the name."""
        subject, syntax, source = self._subject, self._subject.rules.values, place.document.syntax
        is_by_name = mention.quoted and mention.receiver and not place.before().endswith(".")
        receiver = syntax.ending_with(source, mention.receiver) if is_by_name and mention.receiver else None
        # That it gets our object at times is enough where no other is likely to have such a name.
        is_telling = subject.kind is Kind.MEMBER and subject.is_compound and not has_rivals
        receiver = receiver or syntax.receiver(source, place.span)
        values = await self._tracer.of(place.document, receiver, asks=asks, thorough=is_telling)
        if UNKNOWN in values and mention.receiver:
            values = await self._as_in_a_stub(Place(place.document, mention.receiver)) or values
        known = values - {UNKNOWN}
        if not known:
            return None
        meanings = {await self._of_value(value) for value in known}
        if meanings == {_OURS}:
            return _OURS if known == values or is_telling else None
        if known != values or None in meanings or _OURS in meanings:
            return None
        return Meaning(False, tuple(place for meaning in meanings if meaning for place in meaning.others))

    async def _of_value(self, value: Value) -> Meaning | None:
        """A value that lacks the name proves nothing: it may be a mock."""
        subject, is_member = self._subject, self._subject.kind is Kind.MEMBER
        if value.sort is Sort.BUILTIN:
            return Meaning(False) if subject.name in subject.rules.builtin_members else None
        if (value.record and subject.name in value.record.labels) or (value.sort is Sort.MODULE and is_member):
            return Meaning(False)
        if not value.place or value.sort not in (Sort.INSTANCE, Sort.CLASS):
            return None
        if is_member and value.place in self._classes:
            return _OURS
        members = await self._tracer.member(value.place, subject.name)
        members = members or await self._tracer.member_below(value.place, subject.name)  # of a base, or a mixin
        ours = [each for each in members if is_member and class_of(each) in self._classes]
        if not members or 0 < len(ours) < len(members):
            return None
        return _OURS if ours else Meaning(False, tuple(members))

    async def _as_in_a_stub(self, receiver: Place) -> Values:
        """A stub may leave the member out."""
        subject = self._subject
        if not any(subject.rules.is_stub(owner.document.path) for owner in subject.family.owners):
            return frozenset()
        named = [each for each in await self._lookups.related("definition", receiver) if type_at(each)]
        classes = named or await self._lookups.related("typeDefinition", receiver)
        return frozenset(Value(Sort.INSTANCE, each) for each in classes)
