"""The ways from a Go struct to an encoder, which takes the names of its exported fields for keys."""

from deskmate.languages.go_conventions import encodes, has_key
from deskmate.languages.mentions import word_set
from deskmate.languages.object_flows import ITEM, RESULT, Fate, ObjectSyntax, Step, Wrapping
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_WRITERS = word_set("Marshal MarshalIndent Encode EncodeElement JSON IndentedJSON WriteJSON XML YAML")
_READERS = word_set(
    "Unmarshal UnmarshalStrict Decode DecodeFile DecodeElement Bind BindJSON ShouldBind ShouldBindJSON BodyParser "
    "ReadJSON StructScan"
)
_SAME_TYPES = word_set("pointer_type parenthesized_type qualified_type generic_type type_elem")
_COLLECTIONS = word_set("slice_type array_type implicit_length_array_type map_type")
_FUNCTIONS = ("function_declaration", "method_declaration", "method_elem")


class GoObjects(ObjectSyntax):
    """A field in a file that encodes has a clue of its own."""

    def from_member(self, source: Parsed, name: Span) -> list[Step]:
        node = source.node_at(name)
        field = node.parent if node and node.text[:1].isupper() else None
        is_plain = field and field.kind == "field_declaration" and not has_key(field, source)
        return _from_struct_of(field, ()) if field and is_plain and not encodes(source) else []

    def from_name(self, source: Parsed, name: Span, wrapping: Wrapping) -> list[Step]:
        node = source.node_at(name)
        if not node or not (parent := node.parent) or not node.kind.endswith("identifier"):
            return []
        if node.kind == "type_identifier":
            return _from_type(node, wrapping)
        is_selected = parent.kind == "selector_expression" and node == parent.field("field")
        return _from_value(parent if is_selected else node, wrapping)

    def parameter(self, source: Parsed, function: Span, position: int) -> Span | None:
        name = source.node_at(function)
        listed = name.parent.field("parameters") if name and name.parent else None
        names = [each for item in listed.children for each in item.fields("name")] if listed else []
        return names[position].span if position < len(names) else None


def _from_struct_of(field: Node, wrapping: Wrapping) -> list[Step]:
    struct = field.closest("struct_type")
    return _from_type(struct, wrapping) if struct else []


def _from_type(node: Node, wrapping: Wrapping) -> list[Step]:
    while (parent := node.parent) and (parent.kind in _SAME_TYPES or parent.kind in _COLLECTIONS):
        node, wrapping = parent, (*wrapping, ITEM) if parent.kind in _COLLECTIONS else wrapping
    if not parent or node in parent.fields("name"):
        return []
    if parent.kind in ("composite_literal", "type_assertion_expression"):
        return _from_value(parent, wrapping)
    if parent.kind == "argument_list":  # of `new` or `make`
        return _from_value(parent.parent or parent, wrapping)
    results = parent.parent if parent.kind == "parameter_declaration" else node
    if results and results.field_name == "result":
        return _held((results.parent or results).fields("name"), (*wrapping, RESULT))
    names = parent.fields("name")
    if parent.kind != "field_declaration":
        return [] if parent.kind in _FUNCTIONS else _held(names, wrapping)
    is_encoded = not names or names[0].text[0].isupper()
    outer = _from_struct_of(parent, (*wrapping, *(name.text for name in names[:1]))) if is_encoded else []
    return [*_held(names, wrapping), *outer]


def _from_value(node: Node, wrapping: Wrapping) -> list[Step]:
    while outer := _outer_value(node, wrapping):
        node, wrapping = outer
    if not (parent := node.parent) or not (holder := parent.parent):
        return []
    if parent.kind == "argument_list":
        callee = holder.children[0].field("field") or holder.children[0]
        if RESULT not in wrapping and (callee.text in _WRITERS or callee.text in _READERS):
            return [Step(Fate.LISTED if callee.text in _WRITERS else Fate.LOADED, node.span, wrapping)]
        return [Step(Fate.STORED, callee.span, wrapping, parent.children.index(node))]
    if parent.kind == "range_clause" and wrapping[-1:] == (ITEM,):
        return _held([name for left in parent.fields("left") for name in left.children[1:]], wrapping[:-1])
    if parent.kind == "expression_list" and parent in (holder.field("right"), holder.field("value")):
        targets = holder.fields("name") or [each for left in holder.fields("left") for each in left.children]
        return _held(targets[parent.children.index(node) :][:1], wrapping)
    return []


def _outer_value(node: Node, wrapping: Wrapping) -> tuple[Node, Wrapping] | None:
    if not (parent := node.parent):
        return None
    kind, last = parent.kind, wrapping[-1] if wrapping else ""
    if kind in ("parenthesized_expression", "unary_expression"):
        return parent, wrapping
    if kind == "literal_element" and not (parent.next and parent.next.kind == ":"):
        literal = parent.closest("composite_literal")
        return (literal, (*wrapping, ITEM)) if literal and literal.children[0].kind != "type_identifier" else None
    is_called, is_item = kind == "call_expression" and last == RESULT, kind == "index_expression" and last == ITEM
    is_field = kind == "selector_expression" and last == parent.children[-1].text
    return (parent, wrapping[:-1]) if (is_called or is_item or is_field) and node == parent.children[0] else None


def _held(targets: list[Node], wrapping: Wrapping) -> list[Step]:
    names = (target.field("field") or target for target in targets)
    return [Step(Fate.HELD, name.span, wrapping) for name in names if name.text.isidentifier() and name.text != "_"]
