"""Underlined titles, as reStructuredText and plain text have them."""

import string
from collections.abc import Iterator
from typing import NamedTuple

from deskmate.text.positions import Text

_SURE_LENGTH = 4  # a rule of this length may be shorter than its title


class Title(NamedTuple):
    """Lines are 0-based."""

    text: str
    start: int  # that of the rule above it, if it has one
    line: int


def underlined_titles(text: Text) -> Iterator[Title]:
    lines = ["", *(text.line(number).rstrip() for number in range(text.line_count))]
    for line, (above, title, below) in enumerate(zip(lines, lines[1:], lines[2:], strict=False)):
        if not title or _is_rule(title) or not _is_rule(below) or len(below) < min(len(title), _SURE_LENGTH):
            continue
        if above == below:
            yield Title(title.strip(), line - 1, line)
        elif (not above or _is_rule(above)) and not title[0].isspace():
            yield Title(title, line, line)


def _is_rule(line: str) -> bool:
    return bool(line) and line[0] in string.punctuation and not line.strip(line[0])
