"""The names that a function or a class gets beside its own: a variable's, a key's, and those of CommonJS's exports."""

from deskmate.languages.imports import Import
from deskmate.languages.signatures import OtherNames
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_LITERALS = ("function_expression", "generator_function", "arrow_function", "class")
_HOLDERS = ("variable_declarator", "pair", "field_definition", "public_field_definition")
_STATEMENTS = ("expression_statement", "export_statement")
_THE_MODULE = "module.exports"


def is_export_key(name: Node) -> bool:
    """As `total` is in `exports.total = total`."""
    member = name.parent
    if not member or member.field("property") != name or not member.parent or member.parent.field("left") != member:
        return False
    return member.children[0].text in ("exports", _THE_MODULE)


def is_the_module(value: Node) -> bool:
    """Whether it is assigned to `module.exports`."""
    target = value.parent.field("left") if value.parent else None
    return bool(target and target != value and target.text == _THE_MODULE)


def namesakes(source: Parsed, declaration: Span) -> list[Span]:
    """Both names in `exports.total = function total() {}`."""
    node = source.node_at(declaration)
    literal = _literal_named(node) if node else None
    found = _given(literal) if literal else None
    spans = (*found.names, *found.variables) if found else ()
    return [span for span in spans if node and source.text[span.start : span.end] == node.text]


def aliases_at(source: Parsed, name: Span) -> OtherNames | None:
    node = source.node_at(name)
    if not node or not (parent := node.parent):
        return None
    if node.kind == "shorthand_property_identifier_pattern":
        return OtherNames(variables=(name,))
    if node.kind == "shorthand_property_identifier":
        is_returned = parent.parent is not None and parent.parent.kind == "return_statement"
        return OtherNames(names=(name,)) if is_returned or is_the_module(parent) else None
    if parent.kind == "pair_pattern" and parent.field("key") == node:
        variable = parent.children[-1]
        return OtherNames(variables=(variable.span,)) if variable.kind == "identifier" else None
    if literal := _literal_named(node):
        return _given(literal)
    if is_export_key(node):
        return OtherNames()
    value = parent if parent.field("property") == node else node
    found = _given(value)
    return None if found and found.value == value.span else found


def module_aliases(source: Parsed, imported: Import) -> OtherNames | None:
    """None where the module is had as a namespace, whose `default` is not followed."""
    if imported.name not in ("", "default"):
        return OtherNames()
    is_required = source.text.startswith("require", imported.statement.start)
    if imported.binding_span and (is_required or imported.name) and not imported.exported:
        return OtherNames(variables=(imported.binding_span,))
    return OtherNames(value=imported.statement) if is_required else None


def _literal_named(name: Node) -> Node | None:
    """The function or class that is written out here, given its own name or one that it is assigned to."""
    if not (parent := name.parent):
        return None
    if parent.kind in _LITERALS:
        return parent if parent.field("name") == name else None
    target = parent if parent.field("property") == name and parent.kind == "member_expression" else name
    holder = target.parent
    value = holder and (holder.field("value") or holder.field("right"))
    if not holder or holder.kind not in (*_HOLDERS, "assignment_expression") or value == target:
        return None
    while value and value.kind == "assignment_expression":
        value = value.field("right")
    return value if value and value.kind in _LITERALS else None


def _given(value: Node) -> OtherNames | None:
    """None if it is stored where other functions may be too."""
    is_literal, is_module = value.kind in _LITERALS, False
    names, variables = list[Span](), [own.span for own in value.fields("name") if is_literal]
    while (parent := value.parent) and parent.kind == "assignment_expression" and parent.field("right") == value:
        target = parent.children[0]
        name = target.field("property") or target
        if target.text in ("exports", _THE_MODULE):
            is_module = True
        elif is_export_key(name) or (is_literal and name.kind.endswith("identifier")):
            names.append(name.span)
        else:
            return None
        value = parent
    if parent and parent.kind in _HOLDERS and parent.field("value") == value:
        name = next(filter(None, map(parent.field, ("name", "key", "property"))))
        if not name.kind.endswith("identifier") or not (is_literal or _keeps_it(parent)):
            return None
        statement = parent.parent.parent if parent.parent else None
        is_own = parent.kind == "variable_declarator" and statement and statement.kind != "export_statement"
        (variables if is_own else names).append(name.span)
    is_used = parent and parent.kind not in (*_HOLDERS, *_STATEMENTS)
    return OtherNames(tuple(names), tuple(variables), value.span if is_used else None, is_module)


def _keeps_it(holder: Node) -> bool:
    """A constant with no type of its own, or a key of the module's exports."""
    if holder.kind == "pair":
        return bool(holder.parent and is_the_module(holder.parent))
    is_constant = holder.parent and holder.parent.all_children[0].kind == "const"
    return bool(is_constant or holder.children[-1].text.startswith("require(")) and not holder.field("type")
