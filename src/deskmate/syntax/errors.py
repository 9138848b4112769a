"""Where a text does not parse."""

from typing import NamedTuple

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import Tree
from deskmate.text.positions import Span
from deskmate.text.wording import clip


class ParseError(NamedTuple):
    """It may be the grammar's fault, so only one that an edit adds is worth a report."""

    span: Span
    message: str


def find_errors(tree: Tree) -> list[ParseError]:
    """The innermost errors, in order, with what `errors.scm` finds that the grammar lets by."""
    if tree.language.any_text_is_valid:
        return []
    errors = [ParseError(m.nodes["error"].span, m.settings["message"] or "") for m in tree.matches("errors", depth=250)]
    pending = [tree.root] if tree.root.has_error else []
    while pending:
        node = pending.pop()
        if faulty := [child for child in node.all_children if child.has_error]:
            pending += reversed(faulty)
        else:
            errors.append(ParseError(node.span, _describe(node)))
    return sorted(errors)


def _describe(node: Node) -> str:
    if node.is_missing:
        return f"missing {node.kind}" if node.is_named else f"missing `{node.kind}`"
    first_line = node.text.strip().partition("\n")[0].strip()
    return f"cannot parse `{clip(first_line, 60)}`"
