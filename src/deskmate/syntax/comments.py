"""The comment that is attached to a declaration."""

import re

from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span, Text

_NEVER_ATTACHED = ("#!", "//!", "/*!", "//go:build")
_ABOUT_THE_FILE = re.compile(
    r"copyright|licen[cs]e|[@\\](?:file|module|package|flow|jsx|ts-nocheck)|<reference|eslint-disable\s"
    r"|coding[:=]|frozen_string_literal|code generated|yaml-language-server|#:schema|(?:ruff|mypy|pyright|flake8):",
    re.IGNORECASE,
)


def attached_comment_line(parsed: Parsed, text: Text, line: int) -> int:
    """The first line of the comments that end right above a line, else that line."""
    first, indent = line, _indent(text.line(line))
    while first and (above := text.line(first - 1).rstrip()):
        comment = _comment_at(parsed, text.start_of(first - 1) + len(above) - 1)
        if not comment or text.text.startswith(_NEVER_ATTACHED, comment.start):
            break
        start = text.line_of(comment.start)
        column = comment.start - text.start_of(start)
        if column > indent or column != _indent(text.line(start)):
            break  # it ends the block above, or follows code
        first = start
    if first <= 1 and _ABOUT_THE_FILE.search(text.text, text.start_of(first), text.start_of(line)):
        return line
    return first


def _comment_at(parsed: Parsed, offset: int) -> Span | None:
    if not (tree := parsed.tree):
        region = parsed.region_at(offset)
        return region.span if region.kind == "comment" else None
    return tree.comment_at(offset)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
