"""A `rev`: a name for some lines' text and for their place, which a change elsewhere in the file leaves valid."""

import hashlib
import re
from collections.abc import Iterator
from itertools import islice

from deskmate.text.positions import LINE_END, Span, with_line_ends

_TWIN_LIMIT = 10
_DEPTH_LIMIT = 20
_INDENT = re.compile(r"(?:[ \t]*\r?\n)*([ \t]*)")


def revision_of(text: str, span: Span) -> str:
    """`span` is whole lines. Their place is the lines that they are indented under.

    Where the same lines stand twice under the same ones, only all the text above tells them apart.
    """
    place = _enclosing(text, span.start)
    if _has_twin(text, span, place):
        place = f"\0{text[: span.start]}\0"
    named = with_line_ends(place + text[span.start : span.end], "\n")
    return hashlib.blake2s(named.encode("utf-8", "surrogatepass"), digest_size=4).hexdigest()


def _has_twin(text: str, span: Span, place: str) -> bool:
    lines = text[span.start : span.end].rstrip("\r\n")
    if span == (0, len(text)):
        return False
    if not lines.strip():
        return True
    twins = list(islice(_whole_line_starts(text, lines), _TWIN_LIMIT + 1))
    return len(twins) > _TWIN_LIMIT or any(at != span.start and _enclosing(text, at) == place for at in twins)


def _whole_line_starts(text: str, lines: str) -> Iterator[int]:
    at = text.find(lines)
    while at >= 0:
        end = at + len(lines)
        if (not at or text[at - 1] in "\r\n") and text[end : end + 1] in "\r\n":
            yield at
        next_line = LINE_END.search(text, at)
        at = text.find(lines, next_line.end()) if next_line else -1


def _enclosing(text: str, start: int) -> str:
    """The nearest line above with less indentation, the same for that one, and so on."""
    lines: list[str] = []
    indent = _INDENT.match(text, start)
    width = len(indent[1]) if indent else 0
    while width and len(lines) < _DEPTH_LIMIT:
        line = rf"([ \t]{{0,{width - 1}}})(\S[^\r\n]*)"
        found = re.compile(rf"(?s:.*)\n{line}").match(text, 0, start) or re.compile(line).match(text, 0, start)
        if not found:
            break
        lines.append(found[2] + "\0")
        start, width = found.start(1), len(found[1])
    return "".join(lines)
