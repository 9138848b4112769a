"""What Python's variables, parameters and functions are given, or give."""

import re

from deskmate.languages.expressions import DOUBT, NULL, UNKNOWN, Expression, ExpressionKind, ValueSyntax
from deskmate.languages.mentions import word_set
from deskmate.languages.python import conventions
from deskmate.languages.python.calls import call_by, callee_name, decorator_option, keyword_value, listed_values
from deskmate.languages.python.containers import ITERATION, collection, item_of
from deskmate.languages.python.embedded import doctest_in, excerpt_of
from deskmate.languages.python.expressions import ExpressionReader, either
from deskmate.languages.python.getters import PROPERTIES
from deskmate.languages.python.scopes import (
    DEFINITIONS,
    decorator_names,
    ending_with,
    last_name,
    parameters_of,
)
from deskmate.languages.python.strings import content_of
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__cmp__")
_TYPE_TESTS = ("isinstance", "type", "assertIsInstance", "issubclass")
_CONTEXT_MAKERS = ("contextmanager", "asynccontextmanager")
_SEALED_FIXTURES = word_set("tmp_path tmp_path_factory tmpdir tmpdir_factory capsys capsysbinary capfd capfdbinary")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_OWN_CLASS = ("cls", "type(self)", "self.__class__")


class PythonValues(ValueSyntax):
    """In strings too."""

    caller, allocator = "__call__", "__new__"
    own_stubs = ("builtins.pyi", "typing.pyi")
    subclass_hooks = r"__subclasses__|__init_subclass__|\(type\):|[(.]ABCMeta\):"
    subclass_initializer = "__init_subclass__"
    type_variables = ("TypeVar", "TypeVarTuple", "ParamSpec")
    catch_all = "__getattr__"
    scalars = ("int", "float", "bool", "str", "bytes")
    namespaces = ("Namespace", "SimpleNamespace", "Values", "local")

    def receiver(self, source: Parsed, member: Span) -> Expression:
        reader, node = _reading(source, member)
        return reader.of(_object_of(node))

    def ending_with(self, source: Parsed, name: Span) -> Expression:
        reader, node = _reading(source, name)
        return reader.of(ending_with(node))

    def call_of(self, source: Parsed, callee: Span) -> Expression | None:
        call = call_by(source, callee)
        return ExpressionReader(source).call(call) if call else None

    def assigned(self, source: Parsed, declaration: Span) -> Expression:
        node = ending_with(source.node_at(declaration))
        holder = node.parent if node else None
        if not node or not holder:
            return UNKNOWN
        if holder.kind == "function_definition":
            is_getter = PROPERTIES.intersection(decorator_names(holder))
            if is_getter and len(parameters_of(holder)) > 1:  # the setter
                return NULL
            return (
                self.returned(source, declaration)
                if is_getter
                else Expression(ExpressionKind.DECLARED, span=declaration)
            )
        if holder.kind.endswith("splat_pattern"):
            return collection(UNKNOWN)
        if holder.kind.endswith("default_parameter"):
            return ExpressionReader(source).of(holder.field("value"))
        return NULL if holder.kind in ("parameters", "typed_parameter") else ExpressionReader(source).stored_in(node)

    def returned(self, source: Parsed, function: Span) -> Expression:
        name = source.node_at(function)
        if not name or not (node := name.parent):
            return UNKNOWN
        reader, is_fixture = ExpressionReader(source), conventions.is_fixture(node)
        exits = (each for each in node.descendants("return_statement", "yield") if each.is_named)
        own = [each for each in exits if each.closest("function_definition", "lambda") == node]
        yields = [each for each in own if each.kind == "yield"]
        shown = either(_given_by(each, reader) for each in yields or own)
        is_unseen = not own and not any(node.descendants("raise_statement"))  # as in a stub
        if is_unseen or not conventions.TRANSPARENT_DECORATORS.union(["fixture"]).issuperset(decorator_names(node)):
            shown = UNKNOWN._replace(guesses=(shown,))
        if not yields and (declared := reader.instance(node.field("return_type"))):
            shown = declared._replace(guesses=(shown,))
        return collection(shown) if (yields or node.text.startswith("async")) and not is_fixture else shown

    def annotated(self, source: Parsed, declaration: Span, *, is_called: bool) -> Expression | None:
        name = ending_with(source.node_at(declaration))
        if not name or not (holder := name.parent):
            return None
        reader = ExpressionReader(source)
        if holder.kind != "function_definition":
            return None if is_called else reader.instance(holder.field("type"))
        decorators = decorator_names(holder)
        is_plain = conventions.TRANSPARENT_DECORATORS.difference(_CONTEXT_MAKERS).issuperset(decorators)
        is_read = is_called or PROPERTIES.intersection(decorators)
        is_told = is_plain and is_read and not holder.text.startswith("async")
        return reader.instance(holder.field("return_type")) if is_told else None

    def stored_as(self, source: Parsed, value: Span) -> str:
        node = ending_with(source.node_at(value))
        holder = node.parent if node else None
        is_stored = holder and holder.kind in ("assignment", "default_parameter") and holder.children[-1] == node
        return name.text if holder and is_stored and (name := last_name(holder.children[0])) else ""

    def put_into(self, source: Parsed, collection: Span) -> Expression:
        made = source.node_at(collection)
        return ExpressionReader(source).put_into(made) if made else UNKNOWN

    def listed(self, source: Parsed, parameter: Span) -> Expression | None:
        values = listed_values(source, parameter)
        return either(ExpressionReader(source).of(value) for value in values) if values else None

    def implied(self, source: Parsed, parameter: Span) -> Expression | None:
        node = source.node_at(parameter)
        function = node.closest("function_definition") if node else None
        if node and function and node.text == "request" and conventions.is_fixture(function):
            return _request_of(function, ExpressionReader(source))
        return _other_side(function, parameter) if function else None

    def is_sealed_fixture(self, name: str) -> bool:
        return name in _SEALED_FIXTURES

    def replaces_fixture(self, source: Parsed, name: str, *, for_fixtures: bool) -> bool:
        words = (source.node_at(span) for span in occurrences(source.text, name))
        for word in (word for word in words if word and word.kind == "string_content"):
            call, keyword = word.closest("call"), word.closest("keyword_argument")
            if not call or not call.parent or keyword_value(call, "indirect"):
                continue
            if callee_name(call) == "fixture" and keyword and keyword.children[0].text == "name":
                return True
            is_listed = callee_name(call) == "parametrize" and call.children[-1].children[0].span.holds(word.start)
            if is_listed and (for_fixtures or call.parent.kind != "decorator"):
                return True
        return False

    def is_narrowed(self, source: Parsed, member: Span) -> bool:
        receiver = _object_of(source.node_at(member))
        scope = receiver.closest("function_definition", "module") if receiver else None
        if not receiver or not scope:
            return False
        spans = occurrences(source.text, receiver.text, scope.span)
        return any(_is_tested_for_its_type(node) for span in spans if (node := source.node_at(span)))

    def is_partly_unknown(self, shown: str) -> bool:
        shown, count = shown.removeprefix("```python").strip().partition("\n")[0], 1
        while count and not shown.startswith(("def ", "bound method ")):
            shown, count = _BRACKETED.subn("", shown)
        return not count and " | " in shown and "Unknown" in shown.split(" | ")

    def storing_pattern(self, member: str) -> str:
        return rf"""\.{member}\b(?:[^.(\n]*=|,|\s+in\b|\s*:)|['".]{member}['"]|[(,]\s*{member}="""

    def is_own_class(self, callee: str) -> bool:
        return callee in (*_OWN_CLASS, "__class__")

    def own_constructions(self, source: Parsed, owner: Span) -> list[Expression]:
        name = source.node_at(owner)
        if not name or not name.parent or not any(sign in name.parent.text for sign in _OWN_CLASS):
            return []
        calls = (each for each in name.parent.descendants("call") if each.children[0].text in _OWN_CLASS)
        kept = (each for each in name.parent.descendants("assignment") if each.children[-1].text in _OWN_CLASS)
        return [*(ExpressionReader(source).call(each) for each in calls), *(UNKNOWN for _ in kept)]


def _reading(source: Parsed, name: Span) -> tuple[ExpressionReader, Node | None]:
    """It may be part of an example or an annotation in a string, or of a document's or a notebook's code."""
    if source.language.family != "python":
        excerpt = excerpt_of(source)
    elif (node := source.node_at(name)) and node.kind == "string_content" and node.parent:
        content = content_of(node.parent)
        excerpt = doctest_in(source.text, content)
        if not excerpt.pieces:
            excerpt.add(source.text[content.start : content.end], content.start)
    else:
        return ExpressionReader(source), node
    example = Parsed("".join(excerpt.pieces), "python")
    found = example.node_at(excerpt.offsets.index(name.start)) if name.start in excerpt.offsets else None
    return ExpressionReader(example, example=True), found


def _given_by(statement: Node, reader: ExpressionReader) -> Expression:
    """Of a `return` or a `yield`."""
    value = reader.of(statement.children[0]) if statement.children else NULL
    return item_of(value, ITERATION) if any(each.kind == "from" for each in statement.all_children) else value


def _request_of(fixture: Node, reader: ExpressionReader) -> Expression | None:
    """`request.param` is one of the fixture's `params`, unless a test gives its own."""
    if not (values := decorator_option(fixture, "params")):
        return None
    is_written = values.kind in ("list", "tuple")
    param = either(map(reader.of, values.children)) if is_written else item_of(reader.of(values), ITERATION)
    return Expression(ExpressionKind.RECORD, (either([param, DOUBT]),), labels=("param",))


def _other_side(function: Node, parameter: Span) -> Expression | None:
    """The `other` of `__eq__(self, other)` and the like, if the method tests for no other class."""
    name = function.field("name")
    holder = function.parent.closest(*DEFINITIONS) if function.parent else None
    owner = holder.field("name") if holder and holder.kind == "class_definition" else None
    is_comparison = name and name.text in _COMPARISONS
    if not owner or not is_comparison or [found.span for found, _ in parameters_of(function)[1:]] != [parameter]:
        return None
    calls = (call for call in function.descendants("call") if callee_name(call) in ("isinstance", "hasattr"))
    tested = [given.children[-1].text for call in calls if (given := call.field("arguments")) and given.children]
    if any(text not in (owner.text, *_OWN_CLASS) for text in tested):
        return None
    own = Expression(ExpressionKind.INSTANCE, (Expression(ExpressionKind.DECLARED, span=owner.span),))
    return own if tested else either([own, DOUBT])


def _is_tested_for_its_type(value: Node) -> bool:
    holder = value.parent
    if holder and holder.kind == "argument_list" and holder.parent:
        return holder.children[0] == value and callee_name(holder.parent) in _TYPE_TESTS
    return bool(holder and holder.kind == "match_statement")


def _object_of(member: Node | None) -> Node | None:
    """Of a keyword, that is the record which `replace(line, total=0)` or `line._replace(total=0)` copies."""
    parent = member.parent if member else None
    call = parent.closest("call") if parent and parent.kind == "keyword_argument" else None
    if call and callee_name(call) in ("replace", "_replace", "evolve"):
        first = call.children[-1].children[0]
        return call.children[0].field("object") if first.kind == "keyword_argument" else first
    return parent.field("object") if parent and parent.field("attribute") == member else None
