"""Putting a declaration that was typed at the margin where it belongs."""

import re
from collections.abc import Callable

from deskmate.text.diffs import whole_lines

_INDENT = re.compile(r"[ \t]*")


def indent_of(line: str) -> str:
    found = _INDENT.match(line)
    return found[0] if found else ""


def needs_indent(new: str, indent: str) -> bool:
    """Text whose first line is indented stays as it is."""
    first = next((line for line in whole_lines(new) if line.strip()), "")
    return bool(indent and first) and not indent_of(first)


def indented(new: str, indent: str, is_fixed: Callable[[int], bool]) -> str:
    """A line stays as it is if `is_fixed` says so of its offset, as for one inside a string."""
    lines, pieces, movable, offset = whole_lines(new), [], [], 0
    code = [line for line in lines if line.strip()]
    for piece in lines:
        movable.append(bool(piece.strip()) and not is_fixed(offset))
        offset += len(piece)
    first = lines.index(code[0])
    rest = [piece for piece, moves in zip(lines[first + 1 :], movable[first + 1 :], strict=True) if moves]
    only_first = _is_in_place(code[0], rest, indent)
    for index, piece in enumerate(lines):
        pieces.append(indent + piece if movable[index] and (index == first or not only_first) else piece)
    return "".join(pieces)


def _is_in_place(first: str, rest: list[str], indent: str) -> bool:
    """Whether only the first line lost its indent, as when text is copied from the start of a word."""
    if not rest or not all(line.startswith(indent) for line in rest):
        return False
    level = [line.lstrip() for line in rest if indent_of(line) == indent]
    return not level or first.startswith(("@", "#", "/")) or level[0].startswith((")", "]", "}"))
