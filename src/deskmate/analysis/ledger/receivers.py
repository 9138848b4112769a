"""What a hit means whose object the language server cannot make out."""

from typing import NamedTuple

from deskmate.analysis.ledger.bindings import Bindings
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import class_of, mention_at, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.values import UNKNOWN, Value, ValueKind, Values, ValueTracer
from deskmate.analysis.places import Place
from deskmate.languages.expressions import Expression
from deskmate.languages.mentions import Kind, Mention


class Meaning(NamedTuple):
    """It is the subject, or else whatever these other declarations are. With none of them it is unrelated."""

    is_ours: bool
    others: tuple[Place, ...] = ()


_OURS = Meaning(True)


class Receivers:
    """For a subject that is a member or a global."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, tracer: ValueTracer) -> None:
        self._subject, self._lookups, self._origins, self._tracer = subject, lookups, origins, tracer
        self._bindings = Bindings(subject.rules, lookups)
        self._classes = {*subject.family.owners, *subject.family.below}

    async def meaning(self, place: Place, mention: Mention, *, asks: bool) -> Meaning | None:
        """None unless all the values that its object can have agree."""
        values = await self._tracer.of(place.document, self._object_of(place, mention), asks=asks)
        if UNKNOWN in values and mention.receiver:
            values = await self._as_in_a_stub(Place(place.document, mention.receiver)) or values
        meanings = {await self._of_value(value) for value in values} if UNKNOWN not in values else set()
        if not meanings or None in meanings or _OURS in meanings:
            return _OURS if meanings == {_OURS} else None
        return Meaning(False, tuple(place for meaning in meanings if meaning for place in meaning.others))

    async def meanings(self, place: Place) -> set[Meaning | None]:
        """Each that it can have. None stands for an object that cannot be told."""
        values = await self._tracer.of(
            place.document, self._object_of(place, mention_at(place)), asks=True, thorough=True
        )
        return {await self._of_value(value) for value in values}

    def _object_of(self, place: Place, mention: Mention) -> Expression:
        syntax, source = self._subject.rules.values, place.document.syntax
        if mention.quoted and mention.receiver and not place.before().endswith("."):  # it is looked up by name
            return syntax.ending_with(source, mention.receiver)
        return syntax.receiver(source, place.span)

    async def _of_value(self, value: Value) -> Meaning | None:
        """A value that lacks the name proves nothing: it may be a mock."""
        subject, is_member = self._subject, self._subject.kind is Kind.MEMBER
        if value.kind is ValueKind.BUILTIN:
            return Meaning(False) if subject.name in subject.rules.builtin_members else None
        if value.record and subject.name in value.record.labels:
            return Meaning(False)
        if value.kind is ValueKind.MODULE:
            return Meaning(False) if is_member or not value.place else self._in_module(value.place)
        if not value.place or value.kind not in (ValueKind.INSTANCE, ValueKind.CLASS):
            return None
        if is_member and value.place in self._classes:
            return _OURS
        members = await self._bindings.of_member(value.place, subject.name)
        members = members or await self._bindings.below(value.place, subject.name)  # of a base, or a mixin
        ours = [each for each in members if is_member and class_of(each) in self._classes]
        if not members or 0 < len(ours) < len(members):
            return None
        return _OURS if ours else Meaning(False, tuple(members))

    def _in_module(self, module: Place) -> Meaning | None:
        trail = self._origins.trail((module.document.path,), self._subject.name)
        return _OURS if trail.passed & self._subject.identities else Meaning(False) if trail.is_whole else None

    async def _as_in_a_stub(self, receiver: Place) -> Values:
        """A stub may leave the member out."""
        subject = self._subject
        if not any(subject.rules.is_stub(owner.document.path) for owner in subject.family.owners):
            return frozenset()
        named = [each for each in await self._lookups.related("definition", receiver) if type_at(each)]
        classes = named or await self._lookups.related("typeDefinition", receiver)
        return frozenset(Value(ValueKind.INSTANCE, each) for each in classes)
