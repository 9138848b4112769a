"""Where Python's syntax says that a value comes from."""

import re
from collections.abc import Iterable
from types import MappingProxyType

from deskmate.languages.expressions import BUILTIN, NULL, SPREAD, UNKNOWN, Expression, ExpressionKind
from deskmate.languages.mentions import is_dotted, word_set
from deskmate.languages.python import containers
from deskmate.languages.python.calls import callee_name, tuple_fields
from deskmate.languages.python.containers import ITERATION, collection, item_of
from deskmate.languages.python.imports import bound_path, imports_at
from deskmate.languages.python.reaching import reaching_bindings
from deskmate.languages.python.scopes import DEFINITIONS, class_of_instance, decorator_names, parameter_owner
from deskmate.languages.python.strings import content_of, text_in
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_LITERALS = word_set("string concatenated_string integer float true false not_operator")
_MUTABLE = word_set("list set dictionary list_comprehension set_comprehension dictionary_comprehension")
_TUPLES = ("tuple", "expression_list")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern")
# What they give has the members of their first argument.
_PASSING_ON = word_set("partial functools.partial copy.copy deepcopy copy.deepcopy weakref.proxy")
_VAGUE_TYPES = ("Any", "object", "Self", "type", "Type", "ClassVar", "Final", "Annotated", "Callable")
_WRAPPING_TYPES = ("Optional", "Union", "ClassVar", "Final")
_IMPORTERS = ("import_module", "importorskip")
_OPERATORS = MappingProxyType(
    {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "@": "matmul", "|": "or", "&": "and", "^": "xor"}
)
_ROUND_TRIP = re.compile(r"(\w*[pP]ickle)\.loads\(\s*\1\.dumps\(")
_STEPS, _DEPTH = 300, 40


def either(parts: Iterable[Expression]) -> Expression:
    return Expression(ExpressionKind.EITHER, tuple(parts))


class ExpressionReader:
    """For one question about one source. No server can be asked about an `example`, so its names have no spans."""

    def __init__(self, source: Parsed, *, example: bool = False) -> None:
        self._source, self._is_example = source, example
        self._open: list[Node] = []  # the bindings that are being read
        self._steps = self._depth = 0

    def of(self, node: Node | None) -> Expression:
        self._steps += 1
        if not node or self._steps > _STEPS or self._depth > _DEPTH:
            return UNKNOWN
        self._depth += 1
        expression = self._by_kind(node)
        self._depth -= 1
        return expression

    def call(self, node: Node) -> Expression:
        listed = node.field("arguments")
        arguments = (listed.children if listed.kind == "argument_list" else [listed]) if listed else []
        labels = tuple(map(_label, arguments))
        values = (each.field("value") if each.kind == "keyword_argument" else each for each in arguments)
        return Expression(ExpressionKind.CALL, (self.of(node.field("function")), *map(self.of, values)), labels=labels)

    def instance(self, annotation: Node | None) -> Expression | None:
        """Of an annotation that names a class, or several to choose from."""
        if not annotation:
            return None
        kind, children = annotation.kind, annotation.children
        if kind in ("generic_type", "subscript"):
            generic = children[0].text.rpartition(".")[2]
            if generic.lower() in ("tuple", "list", "set", "frozenset"):
                return self._holding(annotation, is_ordered=generic.lower() == "tuple")
            children = children[1:] if generic in _WRAPPING_TYPES else children[:1]
        elif kind == "string":
            name = text_in(annotation)
            named = Expression(ExpressionKind.NAME, (), name, None if self._is_example else content_of(annotation))
            return Expression(ExpressionKind.INSTANCE, (named,)) if name.isidentifier() else None
        elif kind in ("identifier", "attribute"):
            is_vague = annotation.text.rpartition(".")[2] in _VAGUE_TYPES
            return None if is_vague else Expression(ExpressionKind.INSTANCE, (self.of(annotation),))
        elif kind not in ("type", "type_parameter", "union_type", "binary_operator"):
            return NULL if kind == "none" else None
        choices = [self.instance(child) for child in children]
        return either(filter(None, choices)) if all(choices) else None

    def stored_in(self, target: Node) -> Expression:
        """For a name, an attribute or a pattern that is assigned to."""
        holder = target.parent
        if not holder:
            return UNKNOWN
        if holder.kind in _PATTERNS and not any(each.kind == "list_splat_pattern" for each in holder.children):
            return item_of(self.stored_in(holder), ITERATION, str(holder.children.index(target)))
        if holder.kind == "assignment":
            value = self.of(right) if (right := holder.field("right")) else NULL
            declared = self.instance(holder.field("type"))
            return declared._replace(guesses=(value,)) if declared else value
        if holder.kind in ("named_expression", "augmented_assignment"):
            return self.of(holder)
        if holder.kind in ("for_statement", "for_in_clause") and (items := holder.field("right")):
            if items.kind == "list":
                return either(map(self.of, items.children))
            return item_of(self.of(items), ("__aiter__", "__anext__", "") if _is_async(holder) else ITERATION)
        clause = holder.parent if holder.kind == "as_pattern_target" else None
        if clause and clause.parent and clause.parent.kind == "with_item":
            is_async = _is_async(clause.closest("with_statement") or clause)
            return item_of(self.of(clause.children[0]), ("__aenter__", "") if is_async else ("__enter__",))
        return UNKNOWN

    def put_into(self, made: Node) -> Expression:
        """For a collection's display, or the call that makes one."""
        first = [made.field("body")] if made.kind.endswith("comprehension") else made.children
        given = [(node, False) for node in first if node and made.kind != "call"]
        items = []
        for node, is_many in (*given, *containers.additions(self._source, made)):
            is_spread, inner = node.kind.endswith("_splat"), node.kind.endswith(("_splat", "pair"))
            value = self.of(node.children[-1] if inner else node)
            items.append(item_of(value, ITERATION) if is_many or is_spread else value)
        return either(items)

    def _holding(self, annotation: Node, *, is_ordered: bool) -> Expression:
        """`tuple[A, B]`, `tuple[A, ...]` or `list[A]`."""
        listed = annotation.children[1].children if annotation.kind == "generic_type" else annotation.children[1:]
        items = tuple(self.instance(each) or UNKNOWN for each in listed if each.text != "...")
        return (
            Expression(ExpressionKind.RECORD, items) if is_ordered and len(items) == len(listed) else collection(*items)
        )

    def _by_kind(self, node: Node) -> Expression:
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
            return self._subscript(self.of(children[0]), children[-1])
        if kind == "await":
            return item_of(self.of(children[0]))
        if kind in ("binary_operator", "augmented_assignment"):
            return self._operation(node)
        if kind in ("parenthesized_expression", "named_expression", "assignment"):
            return self.of(children[-1])
        if kind in ("boolean_operator", "conditional_expression"):
            return either(map(self.of, (children[0], children[-1])))
        if kind in _TUPLES and not any(child.kind == "list_splat" for child in children):
            return Expression(ExpressionKind.RECORD, tuple(map(self.of, children)))
        if kind == "generator_expression":
            return collection(self.of(node.field("body")))
        if kind in _MUTABLE:
            return self._mutable(node)
        return NULL if kind == "none" else BUILTIN if kind in _LITERALS else UNKNOWN

    def _span(self, name: Node) -> Span | None:
        return None if self._is_example else name.span

    def _mutable(self, made: Node) -> Expression:
        return collection(UNKNOWN) if self._is_example else Expression(ExpressionKind.COLLECTION, span=made.span)

    def _subscript(self, holder: Expression, index: Node) -> Expression:
        if index.kind == "slice":
            return UNKNOWN._replace(guesses=(collection(item_of(holder)), holder))
        item = item_of(holder, ("__getitem__",), index.text if index.text.isdecimal() else "")
        is_generic = holder.name[:1].isupper() and index.text[:1].isupper()  # as in `Box[Item]()`
        return item._replace(guesses=(holder,)) if is_generic else item

    def _operation(self, node: Node) -> Expression:
        left, right, sign = self.of(node.children[0]), self.of(node.children[-1]), node.field("operator")
        if not sign or not (method := _OPERATORS.get(sign.text.removesuffix("="))):
            return UNKNOWN
        guesses = (_call_on(right, f"__r{method}__"), collection(item_of(left), item_of(right)))
        if node.kind == "augmented_assignment":
            return UNKNOWN._replace(guesses=(left, _call_on(left, f"__{method}__"), *guesses))
        return _call_on(left, f"__{method}__")._replace(guesses=guesses)

    def _result(self, call: Node) -> Expression:
        callee, name, whole = call.field("function"), callee_name(call), self.call(call)
        called, *arguments = whole.parts
        if callee and callee.text in _PASSING_ON and whole.labels[:1] == ("",):
            return arguments[0]
        if name == "loads" and _ROUND_TRIP.match(call.text):
            return arguments[0].argument(0, "obj") or UNKNOWN
        if model := _class_instantiated(name, whole):
            return Expression(ExpressionKind.INSTANCE, (model,))
        if callee and callee.text == "type" and whole.labels == ("",):
            return Expression(ExpressionKind.CLASS_OF, tuple(arguments))
        if name in _IMPORTERS and is_dotted(dotted := self._string_given(call, 0)) and dotted[0] != ".":
            return Expression(ExpressionKind.IMPORTED, (), dotted)
        if name == "SimpleNamespace" and all(label.isidentifier() for label in whole.labels):
            return Expression(ExpressionKind.RECORD, tuple(arguments), name, labels=whole.labels)
        if (fields := tuple_fields(call)) and whole.labels == ("", ""):
            return Expression(ExpressionKind.RECORD_TYPE, labels=fields)
        if name == "getattr" and (member := self._string_given(call, 1)).isidentifier():
            return either([Expression(ExpressionKind.MEMBER, (arguments[0],), member), *arguments[2:]])
        receiver = called.parts[0] if called.kind is ExpressionKind.MEMBER else None
        guesses = containers.result_of(name, receiver, tuple(arguments))
        return whole._replace(guesses=(*guesses, self._mutable(call)) if name in containers.MAKERS else guesses)

    def _string_given(self, call: Node, position: int) -> str:
        given = call.children[-1].children[position : position + 1]
        return text_in(given[0]) if given and given[0].kind == "string" else ""

    def _variable(self, node: Node) -> Expression:
        tree = self._source.tree
        assert tree
        path = tree.path_to(node.span)
        bindings = reaching_bindings(tree, self._source.text, path, in_module=self._is_example)
        if not bindings:
            return Expression(ExpressionKind.NAME, (), node.text, self._span(node))
        values = []
        for binding in bindings:
            name = binding[-1]
            if name in self._open:  # a loop gives the variable a value that is made from its last one
                values.append(UNKNOWN if self._is_example else Expression(ExpressionKind.DECLARED, span=name.span))
                continue
            self._open.append(name)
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
        if self._is_example:
            return UNKNOWN
        owner = class_of_instance(read[-1], read) if function else None
        if not function or not owner or not (owner_name := owner.field("name")):
            return Expression(ExpressionKind.DECLARED, (), name.text, name.span)
        own_class = Expression(ExpressionKind.DECLARED, (), owner_name.text, owner_name.span)
        is_class = name.text in ("cls", "mcs") or "classmethod" in decorator_names(function)
        return own_class if is_class else Expression(ExpressionKind.INSTANCE, (own_class,))


def _class_instantiated(callee: str, call: Expression) -> Expression | None:
    """`Till`, for `object.__new__(Till)` and for a mock that has just its members."""
    if callee in ("__new__", "create_autospec"):
        return call.argument(0, "spec")
    return call.argument(None, "spec") or call.argument(None, "spec_set") if callee.endswith("Mock") else None


def _label(argument: Node) -> str:
    if argument.kind == "keyword_argument":
        return argument.children[0].text
    return SPREAD if argument.text.startswith("*") else ""


def _call_on(receiver: Expression, method: str) -> Expression:
    return Expression(ExpressionKind.CALL, (Expression(ExpressionKind.MEMBER, (receiver,), method),))


def _is_async(statement: Node) -> bool:
    return statement.all_children[0].kind == "async"
