"""What an expression may be, where the language server does not know and the source still shows it."""

from collections.abc import Awaitable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from deskmate.analysis.ledger.bindings import Bindings
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.parameter_values import ParameterValues
from deskmate.analysis.ledger.sources import mention_at, signature_at, type_at
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.expressions import SPREAD, Expression, ExpressionKind
from deskmate.languages.mentions import Role
from deskmate.languages.rules import LanguageRules
from deskmate.text.positions import Span

_DEPTH, _BINDINGS = 12, 12


class ValueKind(Enum):
    """What a value is."""

    UNKNOWN = auto()
    BUILTIN = auto()
    INSTANCE = auto()
    CLASS = auto()
    FUNCTION = auto()
    MODULE = auto()
    RECORD = auto()  # or the type that makes one


class Value(NamedTuple):
    """`place` is the name of its class or its function, or else the start of the file that it is or is written in."""

    kind: ValueKind
    place: Place | None = None
    record: Expression | None = None


Values = frozenset[Value]
UNKNOWN = Value(ValueKind.UNKNOWN)
_UNKNOWN = frozenset([UNKNOWN])


class _Way(NamedTuple):
    """`steps` are the declarations that led here, each with whether it was called."""

    asks: bool
    is_thorough: bool
    steps: tuple[tuple[Place, bool], ...] = ()

    def asking(self) -> "_Way":
        return self._replace(asks=True)

    def through(self, place: Place, *, is_called: bool = False) -> "_Way":
        return self._replace(steps=(*self.steps, (place, is_called)))

    async def union(self, parts: Iterable[Awaitable[Values]]) -> Values:
        """Give a generator, since the rest may not be needed."""
        values = frozenset[Value]()
        for part in parts:
            values |= await part
            if UNKNOWN in values and not self.is_thorough:
                break
        return values


class ValueTracer:
    """Follows assignments, returns, fixtures and the arguments of calls. An answer without `UNKNOWN` is complete."""

    def __init__(self, rules: LanguageRules, lookups: Lookups, origins: Origins) -> None:
        self._rules, self._syntax, self._lookups, self._origins = rules, rules.values, lookups, origins
        self._parameters = ParameterValues(rules, lookups, origins)
        self._bindings = Bindings(rules, lookups)
        self._known: dict[tuple[Place, bool, bool, bool], Values] = {}

    async def of(self, document: Document, expression: Expression, *, asks: bool, thorough: bool = False) -> Values:
        """Without `asks` the server is left alone until a fixture or a member has been met. Unless it is `thorough`,
        it gives up at the first value that it cannot tell."""
        return await self._of(document, expression, _Way(asks, thorough))

    async def _of(self, document: Document, expression: Expression, way: "_Way") -> Values:
        values = await self._by_kind(document, expression, way)
        if UNKNOWN in values and way.asks and expression.span and expression.kind is not ExpressionKind.DECLARED:
            # A server may know the class and yet not find its member, as ty does not in a final generic class.
            name = Place(document, expression.span)
            types = await self._lookups.related("typeDefinition", name)
            classes = [place for place in types if place.text != "NoneType"]
            if classes and all(map(type_at, classes)) and not await self._lookups.is_partly_unknown(name):
                return values - _UNKNOWN | {Value(ValueKind.INSTANCE, place) for place in classes}
        return values

    async def _by_kind(self, document: Document, expression: Expression, way: "_Way") -> Values:
        kind, parts, name = expression.kind, expression.parts, expression.name
        place = Place(document, expression.span) if expression.span else None
        if kind is ExpressionKind.BUILTIN:
            return frozenset([Value(ValueKind.BUILTIN)])
        if kind is ExpressionKind.EITHER:
            return await way.union(self._of(document, part, way) for part in parts)
        if kind in (ExpressionKind.RECORD, ExpressionKind.RECORD_TYPE):
            return frozenset([Value(ValueKind.RECORD, _start_of(document), expression)])
        if kind is ExpressionKind.DECLARED and place:
            return await self._declared(place, way)
        if kind is ExpressionKind.IMPORTED:
            return await self._by_path(name, document, way)
        is_named = kind in (ExpressionKind.NAME, ExpressionKind.MEMBER) and way.asks
        if is_named and place and (declarations := await self._lookups.related("definition", place)):
            classes = [each for each in declarations if type_at(each)]  # a server adds the constructor to a class
            values = await self._all_declared(classes or declarations, way)
            if values != _UNKNOWN or kind is ExpressionKind.NAME:
                return values
        if kind is ExpressionKind.NAME:
            return await self._in_module(document, name, way) if way.asks else _UNKNOWN
        if not parts:
            return _UNKNOWN
        firsts = await self._of(document, parts[0], way)
        if UNKNOWN in firsts and not way.is_thorough:
            return _UNKNOWN
        return await way.union(self._derived(each, document, expression, way) for each in firsts)

    async def _derived(self, value: Value, document: Document, expression: Expression, way: "_Way") -> Values:
        """Of an expression whose first part has this value."""
        kind, (value_kind, place, record) = expression.kind, value
        if not place:
            return _UNKNOWN
        if record:
            return await self._of_record(place.document, record, document, expression, way)
        if kind is ExpressionKind.MEMBER and value_kind is ValueKind.MODULE:
            return await self._in_module(place.document, expression.name, way)
        if kind is ExpressionKind.MEMBER and value_kind in (ValueKind.INSTANCE, ValueKind.CLASS):
            return await self._all_declared(await self._bindings.of_member(place, expression.name), way.asking())
        if kind in (ExpressionKind.CALL, ExpressionKind.INSTANCE) and value_kind is ValueKind.CLASS:
            return frozenset([Value(ValueKind.INSTANCE, place)])
        if kind is ExpressionKind.CALL and value_kind is ValueKind.FUNCTION:
            return await self._declared(place, way, is_called=True)
        return (
            frozenset([Value(ValueKind.CLASS, place)])
            if kind is ExpressionKind.CLASS_OF and value_kind is ValueKind.INSTANCE
            else _UNKNOWN
        )

    async def _of_record(
        self, home: Document, record: Expression, document: Document, expression: Expression, way: "_Way"
    ) -> Values:
        kind, name = expression.kind, expression.name
        if record.kind is ExpressionKind.RECORD_TYPE:
            if kind is not ExpressionKind.CALL or SPREAD in expression.labels:
                return _UNKNOWN
            fields = tuple(
                expression.argument(*field) or Expression(ExpressionKind.UNKNOWN) for field in enumerate(record.labels)
            )
            return frozenset(
                [
                    Value(
                        ValueKind.RECORD, _start_of(document), record._replace(kind=ExpressionKind.RECORD, parts=fields)
                    )
                ]
            )
        position = (
            int(name) if kind is ExpressionKind.ITEM else record.labels.index(name) if name in record.labels else None
        )
        if position is None or position >= len(record.parts) or len(way.steps) > _DEPTH:
            return _UNKNOWN
        values = await self._of(home, record.parts[position], way.through(_start_of(home)))
        return values | _UNKNOWN if record.name and await self._bindings.is_set_from_outside(name) else values

    async def _by_path(self, dotted: str, importer: Document, way: "_Way") -> Values:
        files, names = self._origins.modules.split(dotted, importer.path)
        module = self._origins.find(files[0]) if files and len(names) < 2 else None
        if not module:
            is_a_package = "." not in dotted and self._origins.is_outside(dotted, importer.path)
            return frozenset([Value(ValueKind.MODULE)]) if is_a_package else _UNKNOWN
        return await self._in_module(module, names[0], way) if names else _module(module)

    async def _in_module(self, module: Document, name: str, way: "_Way") -> Values:
        if not module.in_project:
            return _UNKNOWN
        trail = self._origins.trail((module.path,), name, renamed=True)
        if trail.is_whole:
            return await self._all_declared(
                [place for each in trail.declared for place in self._origins.declarations_of(each)], way
            )
        imports = (each for each in self._rules.imports(module.syntax) if each.binding == name and not each.name)
        inner = f"{self._origins.modules.name_of(module.path)}.{name}"
        dotted = next((each.module if each.aliased else name for each in imports), inner)
        files = self._origins.modules.resolve(dotted, module.path)
        found = self._origins.find(files[0]) if files else None
        return _module(found) if found else _UNKNOWN

    async def _all_declared(self, declarations: list[Place], way: "_Way") -> Values:
        return await way.union(self._declared(place, way) for place in declarations) if declarations else _UNKNOWN

    async def _declared(self, place: Place, way: "_Way", *, is_called: bool = False) -> Values:
        if not place.text:
            return frozenset([Value(ValueKind.MODULE, place)])
        if type_at(place):
            return frozenset([Value(ValueKind.CLASS, place)])
        if not place.document.in_project or (place, is_called) in way.steps or len(way.steps) > _DEPTH:
            return _UNKNOWN
        key = place, is_called, way.asks, way.is_thorough
        if key not in self._known:
            trace = self._of_parameter if mention_at(place).is_parameter else self._of_every_binding
            self._known[key] = await trace(place, way.through(place, is_called=is_called))
        return self._known[key]

    async def _of_every_binding(self, place: Place, way: "_Way") -> Values:
        """A server gives only the first."""
        bindings, is_open = await self._bindings.beside(place) if way.asks else ([place], False)
        if len(bindings) > _BINDINGS:
            return _UNKNOWN
        values = await way.union(self._given_by(each, way) for each in bindings)
        if is_open or UNKNOWN in values:
            return values | _UNKNOWN
        is_set = not signature_at(place) and await self._bindings.is_set_from_outside(place.text)
        return values | _UNKNOWN if is_set else values

    async def _given_by(self, place: Place, way: "_Way") -> Values:
        document, source, is_called = place.document, place.document.syntax, way.steps[-1][1]
        mention = mention_at(place)
        if mention.role is Role.MODULE and self._origins.is_outside(mention.module, document.path):
            return frozenset([Value(ValueKind.MODULE)])  # of a package that is not installed
        if is_called and signature_at(place):
            return await self._of(document, self._syntax.returned(source, place.span), way)
        if is_called:
            return _UNKNOWN
        value = self._syntax.assigned(source, place.span)
        if value.kind is ExpressionKind.DECLARED and value.span == place.span:
            return frozenset([Value(ValueKind.FUNCTION, place)])
        return await self._of(place.document, value, way)

    async def _of_parameter(self, parameter: Place, way: "_Way") -> Values:
        document, source = parameter.document, parameter.document.syntax
        if listed := self._syntax.listed(source, parameter.span):
            return await self._of(document, listed, way.asking())
        if (fixtures := await self._parameters.fixtures(parameter)) is None:
            return _UNKNOWN
        if fixtures:
            return await way.union(self._declared(each, way.asking(), is_called=True) for each in fixtures)
        if not way.asks:
            return _UNKNOWN
        if implied := self._syntax.implied(source, parameter.span):
            return await self._of(document, implied, way)
        values = await self._of(document, self._syntax.assigned(source, parameter.span), way)
        async for caller, value in self._parameters.given(parameter):
            values |= await self._of(caller, value, way)
            if UNKNOWN in values and not way.is_thorough:
                break
        return values


def _module(document: Document) -> Values:
    return frozenset([Value(ValueKind.MODULE, _start_of(document))])


def _start_of(document: Document) -> Place:
    return Place(document, Span(0, 0))
