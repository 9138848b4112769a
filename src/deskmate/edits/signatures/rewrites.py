"""From rewritten lists to edits. A list may be inside an item of another."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deskmate.documents.document import Document
from deskmate.languages.item_lists import ItemList, NewItem
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span


class ListRewrite(NamedTuple):
    """New items for a list of parameters or arguments."""

    document: Document
    listed: ItemList
    items: Sequence[NewItem]
    verbatim: str = ""  # the whole list, if its layout is given too


def edits_for(text: str, rewrites: Iterable[ListRewrite]) -> list[TextEdit]:
    """In one file. Inner lists are written first, and move with the item that they are in."""
    edits: list[TextEdit] = []
    inner: list[TextEdit] = []

    def text_of(span: Span) -> str:
        within = (edit for edit in inner if span.start <= edit.span.start and edit.span.end <= span.end)
        shifted = (TextEdit(Span(start - span.start, end - span.start), new) for (start, end), new in within)
        return apply_edits(text[span.start : span.end], shifted)

    by_span = {rewrite.listed.span: rewrite for rewrite in rewrites}
    for span in sorted(by_span, key=lambda span: (span.end, -span.start)):
        inner.clear()
        while edits and edits[-1].span.start > span.start:
            inner.append(edits.pop())
        rewrite = by_span[span]
        edits.append(TextEdit(span, rewrite.verbatim or rewrite.listed.written(rewrite.items, text_of)))
    return [edit for edit in edits if edit.new != text[edit.span.start : edit.span.end]]
