"""What a hit means whose object the language server cannot make out."""

from typing import NamedTuple

from deskmate.analysis.ledger.bindings import Bindings
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import class_of, mentions_in, quoted, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.ledger.tracer import ValueTracer
from deskmate.analysis.ledger.values import DOUBT, UNKNOWN, Value, ValueKind, Values
from deskmate.analysis.places import Place
from deskmate.languages.expressions import Expression
from deskmate.languages.mentions import Kind, Mention

MIXED = "the object may be of more than one class with such a member"
OURS_OR_FOREIGN = "the object may be ours or a library's"


class Meaning(NamedTuple):
    """It is the subject, or else whatever these other declarations are. With none of them it is unrelated."""

    is_ours: bool
    others: tuple[Place, ...] = ()


class Meanings(NamedTuple):
    """Of one hit, by the objects that reach it."""

    is_ours: bool  # for some of them
    is_anothers: bool
    others: tuple[Place, ...]  # the declarations that it means then, as far as they are known
    is_whole: bool  # each object could be told
    has_strangers: bool  # one is a library's, or of a class that does not declare the name and may yet answer to it
    is_doubted: bool  # another may be slipped in

    @property
    def agree(self) -> bool:
        return self.is_ours != self.is_anothers


_MARKS = (ValueKind.DOUBT, ValueKind.LIBRARY)
_STRANGERS = (ValueKind.INSTANCE, ValueKind.LIBRARY, ValueKind.IMPORTED)
_OURS, _ANOTHERS = Meaning(True), Meaning(False)


class Receivers:
    """For a subject that is a member or a global."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins, tracer: ValueTracer) -> None:
        self._subject, self._lookups, self._origins, self._tracer = subject, lookups, origins, tracer
        self._bindings = Bindings(subject.rules, lookups)
        self._classes = {*subject.family.owners, *subject.family.below}

    async def meanings(self, place: Place, mention: Mention, *, asks: bool, thorough: bool = False) -> Meanings:
        values = await self._tracer.of(place.document, self._object_of(place, mention), asks=asks, thorough=thorough)
        if UNKNOWN in values and mention.receiver:
            values = await self._as_in_a_stub(Place(place.document, mention.receiver)) or values
        each = {value: await self._of_value(value) for value in values if value.kind not in _MARKS}
        told = set(filter(None, each.values()))
        return Meanings(
            _OURS in told,
            bool(told - {_OURS}),
            tuple(place for meaning in told for place in meaning.others),
            is_whole=all(meaning or _has_fixed_members(value) for value, meaning in each.items()),
            has_strangers=any(value.kind in _STRANGERS and not each.get(value) for value in values),
            is_doubted=DOUBT in values,
        )

    async def may_be_a_key(self) -> bool:
        """Whether the name is written as a string, in a project with a class that answers to any name."""
        if not await self._lookups.matches(quoted([self._subject.name])):
            return False
        method = self._subject.rules.values.catch_all
        holders = await self._lookups.documents(method)
        return any(each.binds and each.owner for holder in holders for each in mentions_in(holder, method).values())

    def _object_of(self, place: Place, mention: Mention) -> Expression:
        syntax, source = self._subject.rules.values, place.document.syntax
        if mention.quoted and mention.receiver:  # it is looked up by name
            return syntax.ending_with(source, mention.receiver)
        return syntax.receiver(source, place.span)

    async def _of_value(self, value: Value) -> Meaning | None:
        """A value that lacks the name proves nothing: it may be a mock."""
        subject, is_member = self._subject, self._subject.kind is Kind.MEMBER
        kind, place, written = value
        if kind in (ValueKind.BUILTIN, ValueKind.COLLECTION):
            return _ANOTHERS if subject.name in subject.rules.builtin_members else None
        if kind is ValueKind.SEALED:
            return _ANOTHERS
        if written:
            return _ANOTHERS if subject.name in written.labels else None
        if kind is ValueKind.IMPORTED:  # a library may hold our object, or the values of a module of settings
            is_code = subject.definition.is_callable or subject.definition.is_type
            return _ANOTHERS if is_code and not is_member else None
        if kind is ValueKind.MODULE:
            return self._in_module(place) if place and place.document.in_project and not is_member else _ANOTHERS
        return await self._of_class(place) if place and kind in (ValueKind.INSTANCE, ValueKind.CLASS) else None

    async def _of_class(self, owner: Place) -> Meaning | None:
        subject, is_member = self._subject, self._subject.kind is Kind.MEMBER
        if is_member and owner in self._classes:
            return _OURS
        if members := await self._bindings.of_object(owner, subject.name):
            ours = [each for each in members if is_member and class_of(each) in self._classes]
            return None if 0 < len(ours) < len(members) else _OURS if ours else Meaning(False, tuple(members))
        shape = type_at(owner)
        is_namespace = not owner.document.in_project and owner.text in subject.rules.values.namespaces
        return _ANOTHERS if is_namespace or (shape and subject.name in shape.members) else None

    def _in_module(self, module: Place) -> Meaning | None:
        trail = self._origins.trail((module.document.path,), self._subject.name)
        if trail.passed & self._subject.identities:
            return _OURS
        modules, path = self._origins.modules, module.document.path
        is_a_module = not trail.passed and modules.resolve(f"{modules.name_of(path)}.{self._subject.name}", path)
        return _ANOTHERS if trail.is_whole or is_a_module else None

    async def _as_in_a_stub(self, receiver: Place) -> Values:
        """A stub may leave the member out."""
        subject = self._subject
        if not any(subject.rules.is_stub(owner.document.path) for owner in subject.family.owners):
            return frozenset()
        named = [each for each in await self._lookups.related("definition", receiver) if type_at(each)]
        classes = named or await self._lookups.related("typeDefinition", receiver)
        return frozenset(Value(ValueKind.INSTANCE, each) for each in classes)


def _has_fixed_members(value: Value) -> bool:
    """Such an object does not get as far as a member that it lacks."""
    return value.kind in (ValueKind.BUILTIN, ValueKind.COLLECTION)
