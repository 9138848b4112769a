"""The extent of a call's arguments, in any language."""

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


def arguments_after(source: Parsed, offset: int) -> Span | None:
    """The list of arguments or parameters that opens right there, or after type arguments or a macro's `!`."""
    if source.text.startswith(("<", "["), offset) and (types := _bracketed(source, offset)):
        offset = types.end
    if source.text.startswith("!(", offset):
        offset += 1
    return _bracketed(source, offset) if source.text.startswith("(", offset) else None


def _bracketed(source: Parsed, offset: int) -> Span | None:
    sign = source.node_at(offset)
    if not sign or sign.span != (offset, offset + 1) or sign.is_named or not (holder := sign.parent):
        return None
    closer = {"(": ")", "<": ">", "[": "]"}.get(sign.kind)
    ends = (child.end for child in holder.all_children if child.kind == closer and child.start > offset)
    return next((Span(offset, end) for end in ends), None)
