"""What an expression may be, where the language server does not know and the source still shows it."""

import os
from functools import cached_property

from deskmate.analysis.ledger.bindings import Bindings
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.parameter_values import ParameterValues
from deskmate.analysis.ledger.sources import members_of, mention_at, signature_at, type_at
from deskmate.analysis.ledger.traces import Findings, ValueTrace, Way
from deskmate.analysis.ledger.values import DOUBT, UNKNOWN, UNTOLD, Value, ValueKind, Values, only
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages import expressions
from deskmate.languages.expressions import SPREAD, Expression, ExpressionKind
from deskmate.languages.mentions import Role
from deskmate.languages.rules import LanguageRules
from deskmate.text.positions import Span

_BINDINGS = 24
# Declarations that one ledger may trace. A server's answers about subclasses take longer the more files there are.
_BUDGET, _LEAST_BUDGET, _SMALL_PROJECT = 600, 80, 400
_BRIEF_BUDGET, _LARGE_PROJECT = 20, 1000
_PLAIN = {ExpressionKind.BUILTIN: ValueKind.BUILTIN, ExpressionKind.DOUBT: ValueKind.DOUBT}
# All that is had from such a value is of its kind.
_KEPT = (ValueKind.DOUBT, ValueKind.LIBRARY, ValueKind.BUILTIN, ValueKind.SEALED)
_WRITTEN = {
    ExpressionKind.RECORD: ValueKind.RECORD,
    ExpressionKind.RECORD_TYPE: ValueKind.RECORD,
    ExpressionKind.COLLECTION: ValueKind.COLLECTION,
}


class ValueTracer:
    """Follows assignments, returns, items, fixtures and calls. An answer without `UNKNOWN` is complete."""

    def __init__(self, rules: LanguageRules, lookups: Lookups, origins: Origins) -> None:
        self._rules, self._syntax, self._lookups, self._origins = rules, rules.values, lookups, origins
        self._parameters = ParameterValues(rules, lookups, origins)
        self._bindings = Bindings(rules, lookups)

    @cached_property
    def _findings(self) -> Findings:
        files = max(1, len(self._origins.modules.files.paths))
        if self._lookups.is_brief and files >= _LARGE_PROJECT:
            return Findings(_BRIEF_BUDGET)
        return Findings(max(_LEAST_BUDGET, min(_BUDGET, _BUDGET * _SMALL_PROJECT // files)))

    async def of(self, document: Document, expression: Expression, *, asks: bool, thorough: bool = False) -> Values:
        """Without `asks` the server is left alone until a fixture or a member has been met. A `thorough` trace goes on
        past what it cannot tell, and into collections."""
        trace = ValueTrace(self._findings)
        return await trace.settle(lambda: self._of(document, expression, Way(trace, asks, thorough)))

    async def _of(self, document: Document, expression: Expression, before: Way) -> Values:
        if not (way := before.onward()):
            return UNTOLD
        if not document.in_project:  # an annotation
            way = way._replace(is_thorough=False)
        values = await self._by_kind(document, expression, way)
        if way.is_thorough and any(not value.place or not value.place.document.in_project for value in values):
            values |= await way.union(self._of(document, guess, way) for guess in expression.guesses) - UNTOLD
        if UNKNOWN in values and way.asks and expression.span and expression.kind is not ExpressionKind.DECLARED:
            # A server may know the class and yet not find its member, as ty does not in a final generic class.
            name = Place(document, expression.span)
            classes = [each for each in await self._lookups.related("typeDefinition", name) if each.text != "NoneType"]
            is_told = all(type_at(each) and each.text != "Any" for each in classes)
            if classes and is_told and not await self._lookups.is_partly_unknown(name):
                return values - UNTOLD | {self._instance_of(place) for place in classes}
        return values

    async def _by_kind(self, document: Document, expression: Expression, way: Way) -> Values:
        kind, parts, name = expression.kind, expression.parts, expression.name
        place = Place(document, expression.span) if expression.span else None
        if kind in _PLAIN:
            return only(_PLAIN[kind])
        if kind in _WRITTEN:
            return only(_WRITTEN[kind], _start_of(document), expression)
        if kind is ExpressionKind.EITHER:
            return await way.union(self._of(document, part, way) for part in parts)
        if kind is ExpressionKind.DECLARED and place:
            return await self._declared(place, way)
        if kind is ExpressionKind.IMPORTED:
            return await self._by_path(name, document, way)
        is_named = kind in (ExpressionKind.NAME, ExpressionKind.MEMBER) and way.asks
        values = Values()
        if is_named and place and (declarations := await self._declarations(place)):
            values = await self._all_declared(_without_constructors(declarations), way)
            if values - {DOUBT} != UNTOLD or kind is ExpressionKind.NAME:
                return values
        if kind is ExpressionKind.NAME:
            values = await self._in_module(document, name, way) if way.asks else UNTOLD
            is_own_package = not place and name == self._origins.modules.name_of(document.path).partition(".")[0]
            return await self._by_path(name, document, way) if values == UNTOLD and is_own_package else values
        if not parts or way.ends_with(firsts := await self._of(document, parts[0], way)):
            return values | UNTOLD
        return values - UNTOLD | await way.union(self._derived(each, document, expression, way) for each in firsts)

    async def _declarations(self, name: Place) -> list[Place]:
        """A library's stub says more than its code."""
        definitions = await self._lookups.related("definition", name)
        modules, is_bare = self._origins.modules, not name.before().endswith(".")
        found = (modules.name_of(each.document.path) for each in definitions if not each.text and is_bare)
        if any(dotted.startswith(f"{name.text}.") for dotted in found):  # ty's for `shop`, after `import shop.till`
            files = modules.resolve(name.text, name.document.path)[:1]
            return [_start_of(package) for package in map(self._origins.find, files) if package]
        if all(each.document.in_project or not signature_at(each) for each in definitions):
            return definitions
        return await self._lookups.related("declaration", name) or definitions

    async def _derived(self, value: Value, document: Document, expression: Expression, way: Way) -> Values:
        """Of an expression whose first part has this value."""
        kind, (value_kind, place, written) = expression.kind, value
        if kind is ExpressionKind.ITEM:
            return await self._item(value, expression.name, expression.labels, way)
        if value_kind is ValueKind.IMPORTED and kind is ExpressionKind.CALL and way.is_thorough:
            return UNTOLD | only(ValueKind.LIBRARY)
        if not place:
            return only(self._kind_derived(value_kind, expression))
        if written and written.kind is ExpressionKind.RECORD_TYPE:
            return _record_made(written, document, expression)
        if kind is ExpressionKind.MEMBER:
            return await self._member(value, expression.name, way)
        if kind is ExpressionKind.CALL:
            return Values() if _is_another_overload(place, expression) else await self._result(value, way)
        if kind is ExpressionKind.INSTANCE and value_kind is ValueKind.CLASS:
            return frozenset([self._instance_of(place)])
        is_class_of = kind is ExpressionKind.CLASS_OF and value_kind is ValueKind.INSTANCE
        return only(ValueKind.CLASS, place) if is_class_of else UNTOLD

    def _kind_derived(self, kind: ValueKind, expression: Expression) -> ValueKind:
        """From a value of which only the kind is known. An operator may give what its other side makes."""
        is_member = expression.kind is ExpressionKind.MEMBER
        if is_member and kind in (ValueKind.MODULE, ValueKind.IMPORTED):
            return ValueKind.IMPORTED
        is_own = expression.name in self._rules.builtin_members and not self._rules.is_special(expression.name)
        if is_member and kind is ValueKind.BUILTIN and not is_own:
            return ValueKind.UNKNOWN
        return kind if kind in _KEPT else ValueKind.UNKNOWN

    def _instance_of(self, declared: Place) -> Value:
        is_scalar = not declared.document.in_project and declared.text in self._syntax.scalars
        return Value(ValueKind.BUILTIN) if is_scalar else Value(ValueKind.INSTANCE, declared)

    async def _member(self, value: Value, name: str, way: Way) -> Values:
        kind, place, written = value
        if place and written and name in written.labels:
            values = await self._item(value, str(written.labels.index(name)), (), way)
            stores = await self._bindings.stores(name) if written.name else []
            return values if stores == [] else values | UNTOLD
        if place and kind is ValueKind.MODULE:
            return await self._in_module(place.document, name, way)
        if place and kind in (ValueKind.INSTANCE, ValueKind.CLASS):
            return await self._all_declared(await self._bindings.of_object(place, name), way.asking())
        return UNTOLD

    async def _result(self, called: Value, way: Way) -> Values:
        kind, place, _ = called
        if place and kind is ValueKind.FUNCTION:
            return await self._declared(place, way, is_called=True)
        if kind is ValueKind.INSTANCE:
            methods = await self._member(called, self._syntax.caller, way)
            is_plain = all(each.kind is not ValueKind.INSTANCE for each in methods)
            return await way.union(self._result(each, way) for each in methods) if is_plain else UNTOLD
        if not place or kind is not ValueKind.CLASS:
            return UNTOLD
        allocators = members_of(place, self._syntax.allocator) if place.document.in_project else []
        declared = (Place(place.document, each.span) for each in allocators if each.binds)
        others = await way.union(self._declared(each, way.thorough(), is_called=True) for each in declared)
        return only(ValueKind.INSTANCE, place) | {each for each in others if each.kind is ValueKind.INSTANCE}

    async def _item(self, holder: Value, position: str, methods: tuple[str, ...], way: Way) -> Values:
        """An object gives it by these methods, each called on the result of the last. An empty name awaits."""
        kind, place, written = holder
        if place and written and written.kind is not ExpressionKind.RECORD_TYPE:
            return await way.once(
                (holder, position), lambda: self._written_item(place.document, written, position, way)
            )
        if kind is not ValueKind.INSTANCE or not methods or not methods[0]:
            return only(kind) if kind in _KEPT else UNTOLD
        functions = await self._member(holder, methods[0], way)
        results = await way.union(self._result(each, way.asking()) for each in functions)
        return await way.union(self._item(each, "", methods[1:], way) for each in results) if methods[1:] else results

    async def _written_item(self, home: Document, written: Expression, position: str, way: Way) -> Values:
        if written.span:  # anyone who has the collection may add to it
            added = self._syntax.put_into(home.syntax, written.span) if way.is_thorough else expressions.NULL
            return UNTOLD | await self._of(home, added, way)
        parts = written.parts
        if position and written.kind is ExpressionKind.RECORD:
            parts = parts[int(position) :][:1] or (expressions.UNKNOWN,)
        return await way.union(self._of(home, part, way) for part in parts)

    async def _by_path(self, dotted: str, importer: Document, way: Way) -> Values:
        files, names = self._origins.modules.split(dotted, importer.path)
        module = self._origins.find(files[0]) if files and len(names) < 2 else None
        if module:
            return await self._in_module(module, names[0], way) if names else _module(module)
        if self._origins.is_outside(dotted, importer.path):
            return only(ValueKind.IMPORTED if "." in dotted else ValueKind.MODULE)
        return UNTOLD

    async def _in_module(self, module: Document, name: str, way: Way) -> Values:
        if not module.in_project:
            return only(ValueKind.IMPORTED)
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
        return _module(found) if found else UNTOLD

    async def _all_declared(self, declarations: list[Place], way: Way) -> Values:
        return await way.union(self._declared(place, way) for place in declarations) if declarations else UNTOLD

    async def _declared(self, place: Place, way: Way, *, is_called: bool = False) -> Values:
        if not place.text:
            return only(ValueKind.MODULE, place)
        if type_at(place):
            return only(ValueKind.CLASS, place)
        return await way.once((place, is_called), lambda: self._by_code_or_annotation(place, way, is_called=is_called))

    async def _by_code_or_annotation(self, place: Place, way: Way, *, is_called: bool) -> Values:
        if not place.document.in_project:
            values = self._in_a_library(place, way, is_called=is_called)
        elif mention_at(place).is_parameter:
            values = await self._of_parameter(place, way)
        else:
            values = await self._of_every_binding(place, way, is_called=is_called)
        if UNKNOWN not in values or not way.asks:
            return values
        annotated = self._syntax.annotated(place.document.syntax, place.span, is_called=is_called)
        told = await self._of(place.document, annotated, way) if annotated else UNTOLD
        return values if UNKNOWN in told else values - UNTOLD | told

    def _in_a_library(self, place: Place, way: Way, *, is_called: bool) -> Values:
        """Its code is not read."""
        value = self._syntax.assigned(place.document.syntax, place.span) if signature_at(place) else None
        if value and value.span == place.span and not is_called:
            return only(ValueKind.FUNCTION, place)
        is_a_containers = os.path.basename(place.document.path) in self._syntax.own_stubs
        return UNTOLD | only(ValueKind.LIBRARY) if way.is_thorough and not is_a_containers else UNTOLD

    async def _of_every_binding(self, place: Place, way: Way, *, is_called: bool) -> Values:
        """A server gives only the first."""
        bindings, unseen = await self._bindings.beside(place) if way.asks else ([place], Values())
        values = unseen | (UNTOLD if len(bindings) > _BINDINGS else Values())
        if not way.ends_with(values):
            values |= await way.union(self._given_by(each, way, is_called=is_called) for each in bindings[:_BINDINGS])
        mention = mention_at(place)
        if way.ends_with(values) or signature_at(place) or (mention.scope and not mention.owner):
            return values
        stores = await self._bindings.stores(place.text)
        if stores is None or len(stores) > _BINDINGS:
            return values | UNTOLD
        return values | await way.union(self._given_by(each, way, is_called=is_called) for each in stores)

    async def _given_by(self, place: Place, way: Way, *, is_called: bool) -> Values:
        document, source, mention = place.document, place.document.syntax, mention_at(place)
        if mention.binds and mention.module and self._origins.is_outside(mention.module, document.path):
            return only(ValueKind.MODULE if mention.role is Role.MODULE else ValueKind.IMPORTED)
        if is_called:
            return (
                await self._of(document, self._syntax.returned(source, place.span), way)
                if signature_at(place)
                else UNTOLD
            )
        if mention.is_parameter:
            return await self._declared(place, way)
        value = self._syntax.assigned(source, place.span)
        if value.kind is ExpressionKind.DECLARED and value.span == place.span:
            return only(ValueKind.FUNCTION, place)
        return await self._of(document, value, way)

    async def _of_parameter(self, parameter: Place, way: Way) -> Values:
        document, source = parameter.document, parameter.document.syntax
        if given := self._syntax.listed(source, parameter.span) or self._syntax.implied(source, parameter.span):
            return await self._of(document, given, way.asking())
        if (fixtures := await self._parameters.fixtures(parameter)) is None:
            return only(ValueKind.SEALED) if self._syntax.is_sealed_fixture(parameter.text) else UNTOLD
        if fixtures:
            return await way.union(self._declared(each, way.asking(), is_called=True) for each in fixtures)
        if not way.asks:
            return UNTOLD
        values = await self._of(document, self._syntax.assigned(source, parameter.span), way)
        async for caller, value in self._parameters.given(parameter):
            values |= await self._of(caller, value, way)
            if way.ends_with(values):
                break
        return values


def _without_constructors(declarations: list[Place]) -> list[Place]:
    """A server adds them to a class that is called, and to a variable that holds one."""
    classes = [each for each in declarations if type_at(each)]
    others = [each for each in declarations if not ((signature := signature_at(each)) and signature.constructs)]
    return classes or others or declarations


def _is_another_overload(function: Place, call: Expression) -> bool:
    """A library's, which needs an argument that the call does not give."""
    is_written = call.parts[0].span  # and not made up for an operator
    if function.document.in_project or not is_written or not (signature := signature_at(function)):
        return False
    positions = {name: position for position, name in enumerate(signature.positions)}
    return any(call.argument(positions.get(name), name) is None for name in signature.required)


def _record_made(record_type: Expression, document: Document, making: Expression) -> Values:
    """By a call, or by an annotation, which says nothing of the fields."""
    if making.kind not in (ExpressionKind.CALL, ExpressionKind.INSTANCE):
        return UNTOLD
    is_plain = making.kind is ExpressionKind.CALL and SPREAD not in making.labels
    given = (making.argument(*field) if is_plain else None for field in enumerate(record_type.labels))
    fields = tuple(value or expressions.UNKNOWN for value in given)
    return only(ValueKind.RECORD, _start_of(document), record_type._replace(kind=ExpressionKind.RECORD, parts=fields))


def _module(document: Document) -> Values:
    return only(ValueKind.MODULE, _start_of(document))


def _start_of(document: Document) -> Place:
    return Place(document, Span(0, 0))
