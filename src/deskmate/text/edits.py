"""A change to one text."""

from collections.abc import Iterable
from typing import NamedTuple

from deskmate.text.positions import Span


class TextEdit(NamedTuple):
    """New text for a span."""

    span: Span
    new: str


def apply_edits(text: str, edits: Iterable[TextEdit]) -> str:
    """The edits must not overlap. Insertions at one offset keep their order."""
    pieces, done = list[str](), 0
    for span, new in sorted(edits, key=lambda edit: edit.span):
        pieces += (text[done : span.start], new)
        done = span.end
    return "".join([*pieces, text[done:]])
