"""Where Python's syntax says that a value comes from."""

import re
from collections.abc import Iterable

from deskmate.languages.expressions import BUILTIN, NULL, SPREAD, UNKNOWN, Expression, ExpressionKind
from deskmate.languages.mentions import word_set
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import bound_path, imports_at
from deskmate.languages.python.reaching import reaching_bindings
from deskmate.languages.python.scopes import DEFINITIONS, class_of_instance, decorator_names, parameter_owner
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD

_LITERALS = word_set(
    "string concatenated_string integer float true false list set dictionary list_comprehension set_comprehension "
    "dictionary_comprehension generator_expression not_operator"
)
_TUPLES = ("tuple", "expression_list")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
_PASSING_ON = ("partial", "copy.copy", "deepcopy", "copy.deepcopy", "functools.partial")  # as their first argument
_VAGUE_TYPES = ("Any", "object", "Self", "type", "Type", "Optional", "Union", "ClassVar", "Final", "Annotated")
_IMPORTERS = ("import_module", "importorskip")
_MODULE_NAME = re.compile(r"""\(\s*['"](\w[\w.]*)['"]\s*[,)]""")
_STEPS = 200


def either(parts: Iterable[Expression]) -> Expression:
    return Expression(ExpressionKind.EITHER, tuple(parts))


class ExpressionReader:
    """For one question about one source. No server can be asked about an `example`, so its names have no spans."""

    def __init__(self, source: Parsed, *, example: bool = False) -> None:
        self._source, self._is_example = source, example
        self._open: list[Node] = []  # the bindings that are being read
        self._steps = 0

    def of(self, node: Node | None) -> Expression:
        self._steps += 1
        if not node or self._steps > _STEPS:
            return UNKNOWN
        kind, children = node.kind, node.children
        if kind == "identifier":
            return self._variable(node)
        if kind == "attribute":
            if children[-1].text == "__class__":
                return Expression(ExpressionKind.CLASS_OF, (self.of(children[0]),))
            return Expression(
                ExpressionKind.MEMBER, (self.of(children[0]),), children[-1].text, self._span(children[-1])
            )
        if kind == "call":
            return self._result(node)
        if kind == "subscript":
            is_numbered = len(children) == 2 and children[1].text.isdecimal()
            return (
                Expression(ExpressionKind.ITEM, (self.of(children[0]),), children[1].text) if is_numbered else UNKNOWN
            )
        if kind in ("parenthesized_expression", "named_expression", "assignment"):
            return self.of(children[-1])
        if kind in ("boolean_operator", "conditional_expression"):
            return either(map(self.of, (children[0], children[-1])))
        if kind in _TUPLES and not any(child.kind == "list_splat" for child in children):
            return Expression(ExpressionKind.RECORD, tuple(map(self.of, children)))
        return NULL if kind == "none" else BUILTIN if kind in _LITERALS else UNKNOWN

    def call(self, node: Node) -> Expression:
        listed = node.field("arguments")
        arguments = (listed.children if listed.kind == "argument_list" else [listed]) if listed else []
        labels = tuple(map(_label, arguments))
        values = (each.field("value") if each.kind == "keyword_argument" else each for each in arguments)
        return Expression(ExpressionKind.CALL, (self.of(node.field("function")), *map(self.of, values)), labels=labels)

    def instance(self, annotation: Node | None) -> Expression | None:
        """Of an annotation that is just a class."""
        named = annotation.children[0] if annotation and annotation.children else None
        named = named.children[0] if named and named.kind in ("generic_type", "subscript") else named
        if not named or named.kind not in ("identifier", "attribute") or named.text.rpartition(".")[2] in _VAGUE_TYPES:
            return None
        return Expression(ExpressionKind.INSTANCE, (self.of(named),))

    def stored_in(self, target: Node) -> Expression:
        """For a name, an attribute or a pattern that is assigned to."""
        holder = target.parent
        if not holder:
            return UNKNOWN
        if holder.kind in _PATTERNS and not any(each.kind == "list_splat_pattern" for each in holder.children):
            return Expression(ExpressionKind.ITEM, (self.stored_in(holder),), str(holder.children.index(target)))
        if holder.kind == "assignment":
            return self.instance(holder.field("type")) or self.of(holder.field("right"))
        if holder.kind == "named_expression":
            return self.of(holder)
        if holder.kind in ("for_statement", "for_in_clause") and (items := holder.field("right")):
            return either(map(self.of, items.children)) if items.kind in (*_TUPLES, "list") else UNKNOWN
        clause = holder.parent if holder.kind == "as_pattern_target" else None
        if clause and clause.parent and clause.parent.kind == "with_item":
            return Expression(
                ExpressionKind.CALL, (Expression(ExpressionKind.MEMBER, (self.of(clause.children[0]),), "__enter__"),)
            )
        return UNKNOWN

    def _span(self, name: Node) -> Span | None:
        return None if self._is_example else name.span

    def _result(self, call: Node) -> Expression:
        callee, name, whole = call.field("function"), callee_name(call), self.call(call)
        arguments = whole.parts[1:]
        if callee and callee.text in _PASSING_ON and whole.labels[:1] == ("",):
            return arguments[0]
        if callee and callee.text == "type" and whole.labels == ("",):
            return Expression(ExpressionKind.CLASS_OF, arguments)
        listed = call.field("arguments")
        if name in _IMPORTERS and listed and (dotted := _MODULE_NAME.match(listed.text)):
            return Expression(ExpressionKind.IMPORTED, (), dotted[1])
        if name == "SimpleNamespace" and all(label.isidentifier() for label in whole.labels):
            return Expression(ExpressionKind.RECORD, arguments, name, labels=whole.labels)
        if name == "namedtuple" and whole.labels == ("", "") and listed:
            fields = (
                word for text in listed.children[1].descendants("string_content") for word in WORD.findall(text.text)
            )
            return Expression(ExpressionKind.RECORD_TYPE, labels=tuple(fields))
        return whole

    def _variable(self, node: Node) -> Expression:
        tree = self._source.tree
        assert tree
        path = tree.path_to(node.span)
        bindings = reaching_bindings(tree, self._source.text, path, in_module=self._is_example)
        if not bindings:
            return Expression(ExpressionKind.NAME, (), node.text, self._span(node))
        values = []
        for binding in bindings:
            if binding[-1] in self._open:
                return UNKNOWN
            self._open.append(binding[-1])
            values.append(self._bound_by(list(binding), path))
            self._open.pop()
        return Expression(ExpressionKind.EITHER, tuple(values), node.text, self._span(node))

    def _bound_by(self, binding: list[Node], read: list[Node]) -> Expression:
        name = binding[-1]
        if imports := imports_at(self._source, [name.span]):
            if not self._is_example:
                return Expression(ExpressionKind.NAME, (), name.text, read[-1].span)
            imported = next((each for each in imports if each.binding == name.text), imports[0])
            return Expression(ExpressionKind.IMPORTED, (), bound_path(imported))
        function = parameter_owner(binding)
        if not function and binding[-2].kind not in DEFINITIONS:
            return self.stored_in(name)
        if self._is_example or binding[-2].kind.endswith("splat_pattern"):
            return UNKNOWN
        owner = class_of_instance(read[-1], read) if function else None
        if not function or not owner or not (owner_name := owner.field("name")):
            return Expression(ExpressionKind.DECLARED, (), name.text, name.span)
        own_class = Expression(ExpressionKind.DECLARED, (), owner_name.text, owner_name.span)
        is_class = name.text in ("cls", "mcs") or "classmethod" in decorator_names(function)
        return own_class if is_class else Expression(ExpressionKind.INSTANCE, (own_class,))


def _label(argument: Node) -> str:
    if argument.kind == "keyword_argument":
        return argument.children[0].text
    return SPREAD if argument.text.startswith("*") else ""
