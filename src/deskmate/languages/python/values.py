"""What Python's variables, parameters and functions are given, or give."""

import re

from deskmate.languages.expressions import NULL, UNKNOWN, Expression, ExpressionKind, ValueSyntax
from deskmate.languages.python import conventions
from deskmate.languages.python.calls import call_by, callee_name, listed_values
from deskmate.languages.python.embedded import doctest_in
from deskmate.languages.python.expressions import ExpressionReader, either
from deskmate.languages.python.getters import PROPERTIES
from deskmate.languages.python.scopes import DEFINITIONS, decorator_names, ending_with, parameters_of
from deskmate.languages.python.strings import content_of
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_OWN_CLASS = ("cls(", "type(self)", ".__class__")


class PythonValues(ValueSyntax):
    """A docstring's examples too."""

    def receiver(self, source: Parsed, member: Span) -> Expression:
        node = source.node_at(member)
        if node and node.kind == "string_content" and node.parent:
            excerpt = doctest_in(source.text, content_of(node.parent))
            if member.start not in excerpt.offsets:
                return UNKNOWN
            start, example = excerpt.offsets.index(member.start), Parsed("".join(excerpt.pieces), "python")
            return ExpressionReader(example, example=True).of(_object_of(example.node_at(start)))
        return ExpressionReader(source).of(_object_of(node))

    def ending_with(self, source: Parsed, name: Span) -> Expression:
        return ExpressionReader(source).of(ending_with(source.node_at(name)))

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
        if holder.kind.endswith("default_parameter"):
            return ExpressionReader(source).of(holder.field("value"))
        return NULL if holder.kind in ("parameters", "typed_parameter") else ExpressionReader(source).stored_in(node)

    def returned(self, source: Parsed, function: Span) -> Expression:
        name = source.node_at(function)
        if not name or not (node := name.parent):
            return UNKNOWN
        reader, decorators = ExpressionReader(source), decorator_names(node)
        exits = node.descendants("return_statement", "yield")
        own = [each for each in exits if each.children and each.closest("function_definition", "lambda") == node]
        is_deferred = node.text.startswith("async") or any(each.kind == "yield" for each in own)
        if is_deferred and not conventions.is_fixture(node):  # a call gives something other than its values
            return UNKNOWN
        if declared := reader.instance(node.field("return_type")):
            return declared
        if not own or not conventions.TRANSPARENT_DECORATORS.union(["fixture"]).issuperset(decorators):
            return UNKNOWN
        return either(reader.of(each.children[0]) for each in own)

    def listed(self, source: Parsed, parameter: Span) -> Expression | None:
        values = listed_values(source, parameter)
        return either(ExpressionReader(source).of(value) for value in values) if values else None

    def implied(self, source: Parsed, parameter: Span) -> Expression | None:
        """The `other` of `__eq__(self, other)` and the like, if the method tests for no other class."""
        node = source.node_at(parameter)
        function = node.closest("function_definition") if node else None
        name = function.field("name") if function else None
        if not function or not name or name.text not in _COMPARISONS:
            return None
        holder = function.parent.closest(*DEFINITIONS) if function.parent else None
        owner = holder.field("name") if holder and holder.kind == "class_definition" else None
        if not owner or [found.span for found, _ in parameters_of(function)[1:]] != [parameter]:
            return None
        calls = (call for call in function.descendants("call") if callee_name(call) in ("isinstance", "hasattr"))
        tested = (given.children[-1].text for call in calls if (given := call.field("arguments")) and given.children)
        if any(text not in (owner.text, "type(self)", "self.__class__") for text in tested):
            return None
        return Expression(ExpressionKind.INSTANCE, (Expression(ExpressionKind.DECLARED, span=owner.span),))

    def is_partly_unknown(self, shown: str) -> bool:
        shown, count = shown.removeprefix("```python").strip().partition("\n")[0], 1
        while count and not shown.startswith(("def ", "bound method ")):
            shown, count = _BRACKETED.subn("", shown)
        return not count and " | " in shown and "Unknown" in shown.split(" | ")

    def outside_stores(self, member: str) -> str:
        return rf"""\.{member} *=[^=]|(?:setattr|object|patch)\(.*['".]{member}['"]"""

    def constructs_itself(self, source: Parsed, owner: Span) -> bool:
        node = source.node_at(owner)
        return not node or not node.parent or any(sign in node.parent.text for sign in _OWN_CLASS)


def _object_of(member: Node | None) -> Node | None:
    parent = member.parent if member else None
    return parent.field("object") if parent and parent.field("attribute") == member else None
