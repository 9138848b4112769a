"""Cutting top-level statements out of a file and putting them in, with their comments and the gaps around them."""

import re
from collections.abc import Collection, Iterable, Sequence

from deskmate.languages.layout import line_around
from deskmate.syntax.comments import attached_comment_line
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span, Text

_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")


def extents(source: Parsed, statements: Sequence[Node]) -> list[Span]:
    """The lines of top-level statements with their comments. Those that follow each other make one span."""
    text, lines = source.text, Text(source.text)
    found: list[Span] = []
    for statement in statements:
        start = lines.start_of(attached_comment_line(source, lines, lines.line_of(statement.start)))
        last = lines.line_of(statement.code_end)
        for line in range(last + 1, lines.line_of(statement.end) + 1):  # comments at the end of its body
            if lines.line(line)[:1].isspace() and lines.line(line).strip():
                last = line
            elif lines.line(line).strip():
                break
        end = lines.start_of(last) + len(lines.line(last))
        if found and not text[found[-1].end : start].strip():
            start = found.pop().start
        found.append(Span(start, end))
    return found


def shares_line(source: Parsed, statement: Node) -> bool:
    line = line_around(source.text, Span(statement.start, statement.code_end))
    after = source.text[statement.code_end : line.end].lstrip(" \t;")
    is_comment = after.startswith((source.language.line_comment or "", "/*"))
    return bool(source.text[line.start : statement.start].strip()) or bool(after and not is_comment)


def is_inside(span: Span, spans: Collection[Span]) -> bool:
    return any(outer.holds(span.start) for outer in spans)


def copied(text: str, spans: Sequence[Span], edits: Collection[TextEdit], gap: str) -> str:
    """Some parts of a text, with the edits that fall in them."""
    parts = []
    for start, end in spans:
        own = [TextEdit(Span(a - start, b - start), new) for (a, b), new in edits if start <= a and b <= end]
        parts.append(apply_edits(text[start:end], own))
    return gap.join(parts)


def removal(text: str, lines: Span) -> TextEdit:
    """Of whole lines. The wider of the gaps above and below them stays."""
    above = gap_before(text, lines.start)
    below = gap_after(text, lines.end)
    if not above.start:
        return TextEdit(Span(0, below.end), "")
    if below.end == len(text):
        return TextEdit(Span(above.start, below.end), "\n")
    if text.count("\n", *above) >= text.count("\n", *below):
        return TextEdit(Span(lines.start, below.end), "")
    return TextEdit(Span(above.start, lines.end), "")


def removals(text: str, spans: Iterable[Span]) -> list[TextEdit]:
    joined: list[Span] = []
    for start, end in sorted(spans):
        is_next = joined and not text[joined[-1].end : start].strip()
        joined.append(Span(joined.pop().start if is_next else start, end))
    return [removal(text, lines) for lines in joined]


def insertion(text: str, offset: int, code: str, gap: str) -> TextEdit:
    """Of whole lines, at the start of a line or the end of the text, with a gap on either side."""
    above = gap_before(text, offset)
    before = gap if above.start else ""
    after = gap if text[offset:].strip() else "\n"
    return TextEdit(Span(above.start, gap_after(text, offset).end), before + code + after)


def gap_before(text: str, offset: int) -> Span:
    """From the end of the last line that is not blank."""
    end = len(text[:offset].rstrip())
    return Span(min(offset, line_around(text, Span(end, end)).end) if end else 0, offset)


def gap_after(text: str, offset: int) -> Span:
    found = _BLANK_LINES.match(text, offset)
    return Span(offset, found.end() if found else offset)
