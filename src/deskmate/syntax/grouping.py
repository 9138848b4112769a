"""Where a language groups code otherwise than a rewrite would have it, though the grammar sees no fault."""

from itertools import pairwise, takewhile

from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import habits_of

_OPENING = ("(", "[", "{")


def needs_parentheses(after: Parsed, node: Node, meant: str) -> bool:
    """Though the grammar reads it as one node."""
    habits, text = habits_of(after.language), after.text
    if text[node.start - 1 : node.start + 1] in ("--", "++", "&&"):
        return node.previous is not None and not node.previous.is_named and node.previous.end == node.start
    if (
        habits.ends_at_line_break
        and "\n" in node.text
        and _has_bare_line_break(node, text)
        and not _is_in_brackets(node)
    ):
        return True
    if habits.unmixed and node.parent and (own := node.field("operator")):
        outer = node.parent.field("operator")
        if outer and any({own.kind, outer.kind} == set(pair) for pair in habits.unmixed):
            return True
    if wanting := habits.parenthesized_in.get(node.kind):
        return any(each and each.kind in wanting for each in (node.parent, node.next))
    if meant not in habits.not_first:
        return False
    opened = [node, *takewhile(lambda each: each.start == node.start, node.ancestors())]
    is_body = opened[-1].field_name == "body"
    return node.kind != meant or is_body or any(each.kind == "expression_statement" for each in opened)


def opens_longer_chain(node: Node, links: tuple[str, ...]) -> bool:
    """Whether a `?.` in it would also skip what follows it."""
    parent = node.parent if links else None
    if not parent or parent.kind not in links or parent.start != node.start or _is_optional(parent):
        return False
    while node.kind in links:
        if _is_optional(node):
            return True
        node = node.children[0]
    return False


def _is_optional(link: Node) -> bool:
    return any(child.kind in ("?.", "optional_chain") for child in link.all_children)


def follows_open_statement(node: Node) -> bool:
    """Whether it opens a statement, and the one before has no `;`."""
    statement = node.closest("expression_statement") or node
    if statement.start != node.start or not statement.kind.endswith(("statement", "declaration")):
        return False
    previous = statement.previous
    while previous and previous.is_comment:
        previous = previous.previous
    if not previous or not previous.is_named or previous.text.endswith(";"):
        return False
    return not is_sole_body(statement) or statement.field_name == previous.field_name  # as in a `case`


def is_sole_body(node: Node) -> bool:
    """Whether a statement is the body of an `if` or a loop without braces, so that the next would take its place."""
    while node.parent and node.parent.start == node.start and node.parent.end <= node.end + 1:
        node = node.parent
    return node.field_name in ("consequence", "body", "alternative") or bool(
        node.previous and node.previous.kind == "else"
    )


def _has_bare_line_break(node: Node, text: str) -> bool:
    """Between the parts of an expression that no bracket of its own holds."""
    if node.kind.endswith(("statement", "definition", "block", "clause")) or node.kind == "string":
        return False
    parts = list(takewhile(lambda part: part.kind not in _OPENING, node.all_children))
    gaps = (text[one.end : other.start] for one, other in pairwise(parts))
    return any("\n" in gap and "\\" not in gap for gap in gaps) or any(_has_bare_line_break(p, text) for p in parts)


def _is_in_brackets(node: Node) -> bool:
    around = takewhile(lambda each: each.kind != "block", node.ancestors())
    return any(sign.kind in _OPENING and sign.start < node.start for each in around for sign in each.all_children)
