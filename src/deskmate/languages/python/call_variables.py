"""The variables that a new argument can use, and those through which a class is called."""

import builtins
from collections.abc import Iterator

from deskmate.languages.mentions import Role
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import read_imports
from deskmate.languages.python.roles import mentions_in
from deskmate.languages.python.scopes import ending_with, last_name, scopes_around
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_MODULE_VARIABLES = ("__file__", "__path__", "__class__")
_BINDING = (Role.VARIABLE, Role.IMPORT, Role.MODULE)


def free_variables(source: Parsed, within: Span) -> Iterator[str]:
    node = source.node_at(within)
    for name in dict.fromkeys(each.text for each in (node.descendants("identifier") if node else ())):
        mentions = (each for each in mentions_in(source, name) if within.holds(each.span.start))
        if any(each.role is Role.VARIABLE and not each.scope and not each.binds for each in mentions):
            yield name


def binding_at(source: Parsed, name: str, offset: int) -> Span | None:
    if name not in source.text or not source.tree:
        return None
    scopes = scopes_around(source.tree.path_to(Span(offset, offset + 1)))
    visible = [each for at, each in enumerate(scopes) if not at or each.kind != "class_definition"]
    bindings = [each for each in mentions_in(source, name) if each.binds and not each.quoted and not each.receiver]
    for scope in visible:
        owner = scope.field("name") if scope.kind == "class_definition" else None
        for each in bindings:
            if each.scope == scope.span or (owner and each.owner == owner.span):
                return each.span
    return next((each.span for each in bindings if each.role in _BINDING and not each.scope), None)


def may_be_predefined(source: Parsed, name: str) -> bool:
    if hasattr(builtins, name) or name in _MODULE_VARIABLES:
        return True
    return any(each.name == "*" for each in read_imports(source))


def calls_of_class_variable(source: Parsed, name: Span) -> list[Span]:
    """For the `Till` of `kind: type[Till]`, each call of `kind`."""
    node = source.node_at(name)
    outers = list(node.ancestors()) if node else []
    generics = (each for each in outers if each.kind in ("generic_type", "subscript"))
    generic = next((each for each in generics if (n := last_name(each.children[0])) and n.text.lower() == "type"), None)
    is_quoted = bool(node and node.kind == "string_content" and source.text[node.start : name.start].count("ype["))
    holder = next((each.parent for each in outers if each.kind == "type" and each.field_name == "type"), None)
    variable = last_name(holder.children[0]) if holder and (generic or is_quoted) else None
    if not variable:
        return []
    mentions = mentions_in(source, variable.text)
    own = next(each for each in mentions if each.span == variable.span)
    same = (each for each in mentions if (each.owner == own.owner if own.owner else each.scope == own.scope))
    return [each.span for each in same if each.role is own.role and _is_called(source.node_at(each.span))]


def _is_called(name: Node | None) -> bool:
    used = ending_with(name)
    return bool(used and used.parent and used.parent.kind == "call" and used.parent.field("function") == used)


def skipped_class(member: Node) -> str:
    """The `Till` of `super(Till, self).member`, unless that is the class whose code this is."""
    call, around = member.children[0], member.closest("class_definition")
    arguments = call.children[-1].children if callee_name(call) == "super" else []
    named, own = last_name(arguments[0]) if arguments else None, around.field("name") if around else None
    return named.text if named and named.text not in ("__class__", "cls", own.text if own else "") else ""


def skipping_members(source: Parsed) -> Iterator[Node]:
    """Each `super(Till, self).member` outside that class."""
    for span in occurrences(source.text, "super"):
        call = node.parent if (node := source.node_at(span)) else None
        if call and (member := call.parent) and member.kind == "attribute" and skipped_class(member):
            yield member
