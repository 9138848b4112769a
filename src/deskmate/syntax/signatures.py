"""A declaration's lines, and its header on one line."""

import re

from deskmate.syntax.comments import attached_comment_line
from deskmate.syntax.declarations import CALLABLES, CONTENT, Declaration
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span, Text
from deskmate.text.wording import clip

_HEADER_LIMIT = 3000
_COMMENT_SIGNS = ("#", "/", "--")  # a header without these need not be searched for comments


def lines_of_declaration(parsed: Parsed, text: Text, declaration: Declaration) -> range:
    """With its decorators, the comment attached above it, and the blank lines that are part of its value."""
    lines = text.lines_of(declaration.span)
    start = (declaration.statement or declaration.span).start
    if start < text.start_of(lines.start):
        start = declaration.span.start
    starts_line = not text.text[text.start_of(lines.start) : start].strip()
    first = attached_comment_line(parsed, text, lines.start) if starts_line else lines.start
    if declaration.kind in CONTENT and (blanks := blank_lines_from(text, lines.stop)):
        return range(first, blanks.stop if follows_kept_blanks(parsed, text, lines.stop) else lines.stop)
    return range(first, lines.stop)


def blank_lines_from(text: Text, line: int) -> range:
    stop = line
    while stop < text.line_count and not text.line(stop).strip():
        stop += 1
    return range(line, stop)


def follows_kept_blanks(parsed: Parsed, text: Text, line: int) -> bool:
    """Whether a blank line here would be part of the value above it, as it is after YAML's `|+`."""
    while line and not text.line(line - 1).strip():
        line -= 1
    if not line:
        return False
    last = text.start_of(line - 1) + len(text.line(line - 1).rstrip()) - 1
    values = parsed.captures("regions", Span(last, last + 1)).get("keeps_blank_lines", ())
    return any(value.start <= last < value.end for value in values)


def signature_of(parsed: Parsed, masked: Text, declaration: Declaration) -> str:
    """The declaration up to its body."""
    span, kind = declaration.span, declaration.kind
    line = masked.line_of(declaration.name_span.start)
    start = max(span.start, masked.start_of(line))
    end = declaration.body_start
    if end is None or end <= start:
        is_header = kind in CALLABLES and parsed.language.grammar
        end = span.end if is_header else min(span.end, masked.start_of(line + 1))
    text = on_one_line(parsed, masked, Span(start, end))
    if text.startswith("}"):  # `typedef struct { ... } Name`
        text = f"{masked.line(masked.line_of(span.start)).strip()} ... {text}"
    if kind == "Section":
        return clip(text, 200)
    if kind in CONTENT:
        index = f"{declaration.name} " if kind == "Item" else ""
        return clip(index + text, 120).rstrip(":{[, ")
    return clip(text.rstrip(":;{ ").removesuffix(" ="), 200)


def on_one_line(parsed: Parsed, masked: Text, span: Span) -> str:
    """Code without its comments and its layout. Only the start of a long span is taken."""
    text = _without_comments(parsed, masked, Span(span.start, min(span.end, span.start + _HEADER_LIMIT)))
    return re.sub(r"(?<=\() |,? (?=\))", "", " ".join(text.split()))


def _without_comments(parsed: Parsed, masked: Text, span: Span) -> str:
    header, pieces, start = masked.slice(span), [], span.start
    if any(sign in header for sign in _COMMENT_SIGNS) and len(masked.lines_of(span)) > 1:
        for comment in parsed.captures("regions", span).get("comment", ()):
            if span.holds(comment.start):
                pieces.append(masked.text[start : comment.start])
                start = comment.end
    return " ".join([*pieces, masked.text[start : span.end]])
