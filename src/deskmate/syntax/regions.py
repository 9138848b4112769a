"""What is at an offset, by the query `regions.scm`, whose captures are named for the kinds of region."""

import re
from typing import Literal, NamedTuple, get_args

from deskmate.syntax.parsing import SyntaxTree
from deskmate.text.positions import Span

# Of two captures of one node, the later kind here wins.
RegionKind = Literal["code", "import", "string", "docstring", "comment", "keyword_argument", "key"]
PROSE: tuple[RegionKind, ...] = ("string", "docstring", "comment")
_KINDS: tuple[RegionKind, ...] = get_args(RegionKind)


class Region(NamedTuple):
    """A stretch of one kind. A string's span has its quotes, and what it interpolates is a region of code."""

    kind: RegionKind
    span: Span


def region_at(tree: SyntaxTree, offset: int) -> Region:
    """The innermost. Text that does not parse counts as code, since its quotes may be paired wrongly."""
    here = Span(offset, offset + 1)
    found = Region("code", Span(0, len(tree.text)))
    captures = tree.captures("regions", here)
    if not captures:
        return found
    for kind in _KINDS:
        for node in captures.get(kind, ()):
            span = node.span
            if span.holds(offset) and span.end - span.start <= found.span.end - found.span.start:
                found = Region("code" if node.has_error else kind, span)
    if found.kind != "code" and tree.root.has_error and any(node.is_error for node in tree.path_to(here)):
        return Region("code", found.span)
    if found.kind == "string" and tree.language.placeholder:
        for placeholder in re.compile(tree.language.placeholder).finditer(tree.text, *found.span):
            if Span(*placeholder.span(1)).holds(offset):
                return Region("code", Span(*placeholder.span(1)))
    return found


def region_without_grammar(text: str, line_comment: str, offset: int) -> Region:
    """Only a line that is all comment can be told from code."""
    start, end = text.rfind("\n", 0, offset) + 1, text.find("\n", offset)
    line = text[start : end if end >= 0 else len(text)]
    comment = Span(start + len(line) - len(line.lstrip()), start + len(line))
    if line_comment and comment.holds(offset) and text.startswith(line_comment, comment.start):
        return Region("comment", comment)
    return Region("code", Span(0, len(text)))


def literal_spans(tree: SyntaxTree, within: Span) -> list[Span]:
    """The text whose meaning would change if the lines that start inside it were indented."""
    captures = tree.captures("regions", within)
    indentable = set(captures.get("indentable", ()))
    strings = [node.span for node in captures.get("string", ()) if node not in indentable]
    verbatim = captures.get("verbatim", ())
    return strings + [Span(tree.text.rfind("\n", 0, node.start), node.end) for node in verbatim]
