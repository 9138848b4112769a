"""Which bare names in JavaScript and TypeScript mean a module's own, and when each is evaluated."""

from collections.abc import Iterator, Sequence

from deskmate.syntax.nodes import Node
from deskmate.text.positions import Span

NAMES = ("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
TYPE_DECLARATIONS = ("interface_declaration", "type_alias_declaration")
HOISTED = ("function_declaration", "generator_function_declaration", "function_signature")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_CLASSES = ("class_declaration", "abstract_class_declaration")
_NAMED = (*TYPE_DECLARATIONS, *HOISTED, *_CLASSES, "enum_declaration", "internal_module", "module")
_WRAPPERS = ("export_statement", "ambient_declaration", "expression_statement")
_FUNCTIONS = (*HOISTED, "function_expression", "generator_function", "arrow_function", "method_definition")
_BLOCKS = ("statement_block", "switch_case", "switch_default", "for_statement")
_TYPE_PLACES = (
    *TYPE_DECLARATIONS,
    *("type_annotation", "type_arguments", "type_parameters", "type_query", "implements_clause", "function_signature"),
    *("type_predicate_annotation", "asserts_annotation", "nested_type_identifier", "ambient_declaration"),
)
_RUN_FIRST = ("constructor", "static")
_LABELLING = ("named_tuple_member", "index_signature")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern", "formal_parameters")


def declaration_of(statement: Node) -> Node | None:
    """Without `export` and `declare`."""
    node: Node | None = statement
    while node and node.kind in _WRAPPERS:
        node = node.field("declaration") or next(iter(node.children), None)
    return node if node and node.kind in (*_NAMED, *_VARIABLES) else None


def declared_names(statement: Node) -> list[Node]:
    declaration = declaration_of(statement)
    if not declaration:
        return []
    if declaration.kind in _VARIABLES:
        return [name for each in declaration.children for name in _pattern_names(each.field("name"))]
    name = declaration.field("name")
    return list(name.descendants(*NAMES))[:1] if name else []


def _pattern_names(pattern: Node | None) -> Iterator[Node]:
    if not pattern:
        return
    if pattern.kind in NAMES:
        yield pattern
    elif pattern.kind in _PATTERNS:
        for child in pattern.children:
            yield from _pattern_names(child)
    else:
        inner = pattern.field("pattern") or pattern.field("left")
        yield from _pattern_names(pattern.field("value") if pattern.kind == "pair_pattern" else inner)


def is_global(path: Sequence[Node]) -> bool:
    """Whether the last node is a bare name that nothing nearer than the module declares."""
    node, parent = path[-1], path[-2]
    if node.kind not in NAMES:
        return False
    if parent.kind in ("nested_type_identifier", "nested_identifier") and parent.start != node.start:
        return False
    if parent.kind in _LABELLING and parent.field("name") == node:
        return False
    if parent.kind.startswith("jsx_") and parent.kind.endswith("element") and node.text[0].islower():
        return False
    if parent.kind == "export_specifier":
        return parent.field("name") == node and not path[1].field("source")
    is_type, name = node.kind == "type_identifier", node.text
    return not any(each.text == name for scope in path[1:-1] for each in _declared_by(scope, is_type))


def variable_at(path: Sequence[Node], name: str) -> Node | None:
    """What declares the variable that a name would mean at the end of the path, unless an import does."""
    local = (each for scope in reversed(path[1:]) for each in _declared_by(scope, is_type=False))
    top = (each for statement in path[0].children for each in declared_names(statement))
    return next((each for names in (local, top) for each in names if each.text == name), None)


def _declared_by(scope: Node, is_type: bool) -> Iterator[Node]:
    """Types and values have separate names."""
    if scope.kind in _BLOCKS:
        for statement in scope.children:
            declaration = declaration_of(statement)
            skipped = (*_VARIABLES, *HOISTED) if is_type else TYPE_DECLARATIONS
            if declaration and declaration.kind not in skipped:
                yield from declared_names(statement)
    if scope.kind in ("class", "function_expression", "generator_function"):
        yield from _pattern_names(scope.field("name"))
    if is_type:
        generics = scope.field("type_parameters")
        holders = generics.children if generics else []
        if scope.kind == "index_signature":
            holders = list(scope.descendants("mapped_type_clause"))[:1]
        yield from filter(None, (holder.field("name") for holder in holders))
        if scope.kind == "conditional_type":
            yield from (inferred.children[0] for inferred in scope.descendants("infer_type"))
        return
    yield from _pattern_names(scope.field("parameters") or scope.field("parameter"))
    if scope.kind == "for_in_statement" and scope.field("kind"):
        yield from _pattern_names(scope.field("left"))
    if scope.kind in _FUNCTIONS and "var " in scope.text:
        own = (each for each in scope.descendants("variable_declaration") if each.closest(*_FUNCTIONS) == scope)
        yield from (name for each in own for name in declared_names(each))


def is_in_type(path: Sequence[Node]) -> bool:
    return path[-1].kind == "type_identifier" or any(node.kind in _TYPE_PLACES for node in path)


def is_metadata(path: Sequence[Node]) -> bool:
    """For the type of a decorated member or of its parameter. A compiler may emit it, and injection goes by that."""
    at = len(path) - (3 if path[-2].kind == "generic_type" else 2)
    body = next((each for each in range(at, 0, -1) if path[each].kind == "class_body"), 0)
    if path[at].kind != "type_annotation" or not body or any(each.kind == "statement_block" for each in path[body:]):
        return False
    member = path[body + 1]
    holders = [member, *(parameter for listed in member.fields("parameters") for parameter in listed.children)]
    holders += path[body - 2 : body] if member.text.startswith("constructor") else ()
    marks = [*(child for holder in holders for child in holder.children), *filter(None, [member.previous])]
    return any(each.kind == "decorator" for each in marks)


def is_deferred(path: Sequence[Node]) -> bool:
    """Whether it waits for a call. A function that is called on the spot does not."""
    for at, node in enumerate(path[:-1]):
        if path[at + 1].kind == "decorator":
            continue
        is_called = at > 1 and (path[at - 1].kind, path[at - 2].kind) == ("parenthesized_expression", "call_expression")
        if node.kind in _FUNCTIONS and path[at + 1].kind != "computed_property_name" and not is_called:
            return True
        is_initialiser = node.kind.endswith("field_definition") and path[at + 1] == node.field("value")
        if is_initialiser and all(child.kind != "static" for child in node.all_children):
            return True
    return False


def is_assigned(path: Sequence[Node]) -> bool:
    """Of the last node, or of a pattern that holds it."""
    at = len(path) - 2
    while path[at].kind in (*_PATTERNS, "pair_pattern", "parenthesized_expression"):
        at -= 1
    if path[at].kind == "update_expression":
        return True
    is_assignment = path[at].kind.endswith("assignment_expression") or path[at].kind == "for_in_statement"
    return is_assignment and path[at].field("left") == path[at + 1]


def run_by_call(statement: Node) -> list[Span]:
    """Of a class, that is its constructor, its fields and its static members."""
    declaration = declaration_of(statement)
    body = declaration.field("body") if declaration and declaration.kind in _CLASSES else None
    if not body:
        return [statement.span]
    members = (each for each in body.children if each.kind != "method_definition" or each.text.startswith(_RUN_FIRST))
    return [member.span for member in members]


def is_changed(path: Sequence[Node]) -> bool:
    """Whether a member of the last node is assigned, or called for nothing but its effect."""
    at = len(path) - 1
    while path[at - 1].kind in ("member_expression", "subscript_expression") and path[at - 1].start == path[at].start:
        at -= 1
    if at == len(path) - 1:
        return False
    is_called = path[at - 1].kind == "call_expression" and path[at - 1].start == path[at].start
    return is_assigned(path[: at + 1]) or (is_called and path[at - 2].kind == "expression_statement")
