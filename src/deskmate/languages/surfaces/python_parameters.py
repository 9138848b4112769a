"""Recognising an edit that only gives a function other parameters, so that each call of it keeps its type."""

import builtins
from collections.abc import Sequence

from deskmate.languages.mentions import Role
from deskmate.languages.python.imports import STATEMENTS, imports_at
from deskmate.languages.python.roles import mentions_in
from deskmate.languages.surfaces.outline import text_without
from deskmate.languages.surfaces.parts import EditedSource, words_in
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences


def new_parameters(edited: Sequence[EditedSource], *, infers_returns: bool) -> str:
    """The function's name, or nothing. It is no method, since a library's protocol may ask for one."""
    changed = [(each, pair) for each in edited if each.before for pair in _changed_functions(each.before, each.after)]
    if len(changed) != 1 or not all(_has_steady_type(function, infers_returns) for function in changed[0][1]):
        return ""
    home, (function, _) = changed[0]
    name = function.children[0].text
    for each in edited:
        rest = _without_lists(each.before, name, is_home=each is home) if each.before else None
        if rest is None or rest != _without_lists(each.after, name, is_home=each is home):
            return ""
    return name


def aliases_of(source: Parsed, name: str) -> set[str]:
    spans = (span for span in occurrences(source.text, name) if not source.text.startswith(("(", ","), span.end))
    return {each.binding for each in imports_at(source, spans) if each.name == name} - {name}


def is_only_called(source: Parsed, name: str) -> bool:
    """Whether code mentions a name only to call it, to define it, or to import it."""
    for span in occurrences(source.text, name):
        node = None if source.text.startswith("(", span.end) else source.node_at(span)
        if node and not node.is_comment and not node.closest(*STATEMENTS):
            return False
    return True


def _changed_functions(before: Parsed, after: Parsed) -> list[tuple[Node, Node]]:
    """Those at the top that have no decorator."""
    old, new = (_functions(source) for source in (before, after))
    pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
    return [(one, other) for one, other in pairs if _text(one, "parameters") != _text(other, "parameters")]


def _functions(source: Parsed) -> list[Node]:
    return [node for node in (source.root.children if source.root else ()) if node.kind == "function_definition"]


def _text(node: Node, field: str) -> str:
    found = node.field(field)
    return found.text if found else ""


def _has_steady_type(function: Node, infers_returns: bool) -> bool:
    """A word that its result shares with a parameter may be a type variable."""
    result = _text(function, "return_type")
    shared = words_in(result) & words_in(_text(function, "parameters"))
    is_special = function.children[0].text.startswith("__")
    return bool(result or not infers_returns) and not is_special and all(hasattr(builtins, word) for word in shared)


def _without_lists(source: Parsed, name: str, *, is_home: bool) -> str | None:
    """The text less the function's parameters and the arguments of its calls. None if it does not parse."""
    if not source.root or source.root.has_error:
        return None
    lists: list[Node | None] = []
    for spelling in {name, *aliases_of(source, name)}:
        variables = [each for each in mentions_in(source, spelling) if each.role is not Role.MEMBER and not each.quoted]
        nodes = {each.span: node.parent for each in variables if (node := source.node_at(each.span)) and node.parent}
        bindings = [(each.scope, nodes[each.span]) for each in variables if each.binds and each.span in nodes]
        functions = [node for scope, node in bindings if is_home and not scope and node.kind == "function_definition"]
        others = {scope for scope, node in bindings if node not in functions[:1] and not node.closest(*STATEMENTS)}
        lists += (function.field("parameters") for function in functions[:1] if None not in others)
        calls = (nodes.get(each.span) for each in variables if each.role is Role.VARIABLE and each.scope not in others)
        lists += (call.field("arguments") for call in calls if call and call.kind == "call")
    gaps: list[Span] = []
    for listed in sorted(filter(None, lists), key=lambda node: node.start):
        if not any(listed.descendants("named_expression", "yield")) and not (gaps and gaps[-1].end > listed.start):
            gaps.append(listed.span)
    return text_without(source.text, Span(0, len(source.text)), gaps)
