"""What a hit means whose object the language server cannot make out."""

from typing import NamedTuple

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.sources import type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.values import UNKNOWN, Sort, Value, Values, ValueTracer
from deskmate.analysis.places import Place
from deskmate.languages.mentions import Kind, Mention


class Meaning(NamedTuple):
    """It is the subject, or else whatever these other declarations are. With none of them it is unrelated."""

    is_ours: bool
    others: tuple[Place, ...] = ()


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
        values = await self._tracer.of(place.document, receiver or syntax.receiver(source, place.span), asks=asks)
        if UNKNOWN in values and mention.receiver:
            values = await self._as_in_a_stub(Place(place.document, mention.receiver)) or values
        known = values - {UNKNOWN}
        if not known:
            return None
        if subject.kind is Kind.MEMBER and all(map(self._is_ours, known)):
            # That it gets our object at times is enough where no other is likely to have such a name.
            return Meaning(True) if known == values or (subject.is_compound and not has_rivals) else None
        others = [await self._other_declarations(value) for value in values]
        if None in others:
            return None
        return Meaning(False, tuple(each for found in others for each in found or ()))

    def _is_ours(self, value: Value) -> bool:
        return value.sort in (Sort.INSTANCE, Sort.CLASS) and value.place in self._classes

    async def _other_declarations(self, value: Value) -> list[Place] | None:
        """None if the value may have our symbol. One that lacks the name may be a mock, or a base of our class."""
        subject = self._subject
        if value.sort is Sort.BUILTIN:
            return [] if subject.name in subject.rules.builtin_members else None
        if value.record and subject.name in value.record.labels:
            return []
        if value.sort is Sort.MODULE and subject.kind is Kind.MEMBER:
            return []
        if not value.place or value.sort not in (Sort.INSTANCE, Sort.CLASS):
            return None
        members = await self._tracer.member(value.place, subject.name)
        return members if members and not any(each in subject.family.members for each in members) else None

    async def _as_in_a_stub(self, receiver: Place) -> Values:
        """A stub may leave the member out."""
        subject = self._subject
        if not any(subject.rules.is_stub(owner.document.path) for owner in subject.family.owners):
            return frozenset()
        named = [each for each in await self._lookups.related("definition", receiver) if type_at(each)]
        classes = named or await self._lookups.related("typeDefinition", receiver)
        return frozenset(Value(Sort.INSTANCE, each) for each in classes)
