"""Where a text does not parse."""

from collections import defaultdict
from typing import NamedTuple

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsing import NODE_DEPTH_LIMIT, SyntaxTree
from deskmate.text.positions import Span
from deskmate.text.wording import clip


class ParseError(NamedTuple):
    """It may be the grammar's fault, so only one that an edit adds is worth a report."""

    span: Span
    message: str


def find_errors(tree: SyntaxTree) -> list[ParseError]:
    """The innermost errors, in order, with what `errors.scm` finds that the grammar lets by."""
    if tree.language.any_text_is_valid:
        return []
    errors = _queried(tree)
    pending = [tree.root] if tree.root.has_error else []
    while pending:
        node = pending.pop()
        if faulty := [child for child in node.all_children if child.has_error]:
            pending += reversed(faulty)
        else:
            errors.append(ParseError(node.span, _describe(node)))
    return sorted(errors)


def _queried(tree: SyntaxTree) -> list[ParseError]:
    errors = []
    keys: dict[Node | None, set[str]] = defaultdict(set)  # by the mapping that they are in
    for match in tree.matches("errors", depth=NODE_DEPTH_LIMIT):
        if node := match.nodes.get("error"):
            errors.append(ParseError(node.span, match.settings["message"] or ""))
        elif node := match.nodes.get("aligned_children"):
            errors += _misaligned_children(tree.text, node)
        elif node := match.nodes.get("aligned"):
            if node.parent and (margin := _margin(tree.text, node.parent)) is not None:
                errors += _misaligned(tree.text, [node], margin)
        elif key := match.nodes.get("unique"):
            seen = keys[key.parent and key.parent.parent]
            if key.text in seen:
                errors.append(ParseError(key.span, f"the key `{clip(key.text, 60)}` is there twice"))
            seen.add(key.text)
        elif key := match.nodes.get("restarts"):  # each `[[a]]` may have its own `[a.b]`
            seen = keys[key.parent and key.parent.parent]
            seen -= {text for text in seen if text.startswith(key.text + ".")}
    return errors


def _misaligned_children(text: str, node: Node) -> list[ParseError]:
    """A block has statements, and they are indented alike. Those of a file are not indented."""
    children, parent = node.children, node.parent
    if node.has_error:
        return []
    if not children:
        header = node.previous
        while header and header.is_comment:
            header = header.previous
        return [ParseError(header.span, "an indented block must follow")] if header else []
    margins = (margin for child in children if (margin := _margin(text, child)) is not None)
    return _misaligned(text, children, next(margins, "") if parent else "")


def _misaligned(text: str, nodes: list[Node], margin: str) -> list[ParseError]:
    """The first alone, since the others follow from it."""
    for node in nodes:
        if _margin(text, node) not in (margin, None):
            return [ParseError(Span(node.start, node.start + 1), "the indentation matches no block")]
    return []


def _margin(text: str, node: Node) -> str | None:
    """The indentation of a node that starts a line, if that does not continue the line above."""
    start = end = node.start
    while start and text[start - 1] in " \t":
        start -= 1
    if start and (text[start - 1] not in "\r\n" or text.endswith(("\\\n", "\\\r\n"), 0, start)):
        return None
    return text[start:end]


def _describe(node: Node) -> str:
    if node.is_missing:
        return f"missing {node.kind}" if node.is_named else f"missing `{node.kind}`"
    first_line = node.text.strip().partition("\n")[0].strip()
    return f"cannot parse `{clip(first_line, 60)}`"
