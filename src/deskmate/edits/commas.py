"""The commas between the items of a list that may not end in one, as in JSON."""

from collections.abc import Sequence
from typing import NamedTuple

from deskmate.analysis.symbols import Symbol
from deskmate.documents.document import Document
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_CLOSERS = ("}", "]")


class Placed(NamedTuple):
    """New text that replaces a symbol, or stands next to it."""

    symbol: Symbol
    edit: TextEdit


def with_commas(
    document: Document, edits: Sequence[TextEdit], placed: Sequence[Placed], removed: Sequence[Symbol]
) -> list[TextEdit]:
    """A file's edits, with the commas that its items need afterwards."""
    if document.syntax.language.trailing_commas:
        return list(edits)
    changed = {edit: _separated(symbol, edit, edits) for symbol, edit in placed}
    return [each for edit in edits for each in changed.get(edit, [edit])] + _dangling(document, removed, edits)


def _separated(symbol: Symbol, edit: TextEdit, edits: Sequence[TextEdit]) -> list[TextEdit]:
    """Where another edit touches the item too, the commas are the agent's."""
    document = symbol.document
    lines, following = document.span_of(symbol.lines), _following(symbol)
    code = edit.new.rstrip()
    if not following or following.kind not in (",", *_CLOSERS) or not code.strip(","):
        return [edit]
    is_last = following.kind != ","
    rest = document.text[symbol.span.end if is_last else following.end : lines.end]
    before = document.text[document.start_of(document.line_of(symbol.span.start)) : symbol.span.start]
    if before.strip() or rest.strip() or not (is_last or lines.holds(following.start)):
        return [edit]  # the lines hold more than the item
    if edit.new == document.slice(edit.span) or code.lstrip().startswith(",") or _ends_in_comment(code):
        return [edit]
    if any(other is not edit and other.span.start <= lines.end and lines.start <= other.span.end for other in edits):
        return [edit]
    ends_list = is_last and edit.span.end == lines.end
    edit = TextEdit(edit.span, code.removesuffix(",") + ("" if ends_list else ",") + edit.new[len(code) :])
    if ends_list and edit.span.start == lines.end:
        return [TextEdit(Span(symbol.span.end, symbol.span.end), ","), edit]
    return [edit]


def _ends_in_comment(code: str) -> bool:
    """Or may do, as a line with a URL in it does not."""
    after_strings = code.rpartition("\n")[2].rpartition('"')[2]
    return "/" in after_strings or "#" in after_strings


def _dangling(document: Document, removed: Sequence[Symbol], edits: Sequence[TextEdit]) -> list[TextEdit]:
    """Removing the last items takes the comma before them too."""
    gone = [span for span, new in edits if not new]
    commas = set()
    for symbol in removed:
        node, following = document.syntax.node_at(symbol.span), _following(symbol)
        if not node or not following or following.kind not in _CLOSERS:
            continue
        before = node.previous
        while before and (before.is_comment or any(span.holds(before.start) for span in gone)):
            before = before.previous
        if before and before.kind == ",":
            commas.add(before.span)
    return [TextEdit(span, "") for span in sorted(commas)]


def _following(symbol: Symbol) -> Node | None:
    node = symbol.document.syntax.node_at(symbol.span)
    following = node.next if node else None
    while following and following.is_comment:
        following = following.next
    return following
