"""Which names in a Go file are its package's, and which are a function's own."""

from collections.abc import Collection, Iterator

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_BLOCKS = (
    *("block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement"),
    *("expression_case", "type_case", "default_case", "communication_case"),
)
_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration")
_COLLECTIONS = ("map_type", "array_type", "slice_type", "implicit_length_array_type")


def named_nodes(source: Parsed, name: str, *kinds: str) -> list[Node]:
    nodes = (source.node_at(span) for span in occurrences(source.text, name))
    return [node for node in nodes if node and node.kind in kinds]


def free_uses(source: Parsed, name: str, collections: Collection[str] = ()) -> list[Node]:
    """Where a bare name means something of the package, or an import. `collections` are types that are no structs."""
    nodes = named_nodes(source, name, "identifier", "type_identifier", "package_identifier")
    scopes = {node: scope for node in nodes if (scope := _scope(node))}
    bare = (node for node in nodes if node not in scopes and not _is_no_use(node, collections))
    return [node for node in bare if not any(scope.start <= node.start < scope.end for scope in scopes.values())]


def qualified_uses(source: Parsed, binding: str) -> Iterator[tuple[Node, Node]]:
    """Both parts of each `binding.Name`."""
    for node in free_uses(source, binding):
        if (outer := node.parent) and outer.kind in ("selector_expression", "qualified_type"):
            yield node, outer.children[-1]


def _scope(node: Node) -> Span | None:
    """Where the name holds, if this declares a local one."""
    if not (outer := node.parent):
        return None
    if outer.kind in (*_PARAMETERS, "type_parameter_declaration") and node.field_name == "name":
        owner = (outer.parent or outer).parent or outer
        return (owner.field("body") or node if outer.kind in _PARAMETERS else owner).span
    if not (block := outer.closest(*_BLOCKS)):
        return None
    if outer.kind in ("var_spec", "const_spec", "type_spec", "type_alias") and node.field_name == "name":
        return Span(node.start if outer.kind.startswith("type") else outer.end, block.end)
    if outer.kind == "expression_list" and outer.next and outer.next.kind == ":=":
        return Span((outer.next.next or outer).end, block.end)
    return None


def _is_no_use(node: Node, collections: Collection[str]) -> bool:
    outer = node.parent or node
    if outer.kind == "literal_element" and outer.next and outer.next.kind == ":":
        value = outer.closest("literal_value")
        kind = value.previous if value else None
        return not kind or not (kind.kind in _COLLECTIONS or kind.text in collections)
    return outer.kind in ("package_clause", "import_spec") or (outer.kind, node.field_name) == (
        "qualified_type",
        "name",
    )
