"""What differs between two texts, by line."""

import difflib
import re
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span, Text, with_line_ends

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_NOT_LINE_ENDS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # though `str.splitlines` takes them for such
_RUN = 4
_SMALL = 10_000  # pairs of lines that difflib, which is quadratic, may compare at once


class Hunk(NamedTuple):
    """These lines of the old text became those of the new one."""

    old: range
    new: range


def whole_lines(text: str) -> list[str]:
    """With their ends."""
    if any(sign in text for sign in _NOT_LINE_ENDS):
        return _LINE.findall(text)
    return text.splitlines(keepends=True)  # ten times as fast


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    return list(_hunks(old, new, range(len(old)), range(len(new)), _RUN))


def line_in_new(changes: Sequence[Hunk], line: int) -> range:
    """Where a line of the old text went: one line if it is unchanged, else the lines that replaced it."""
    index = bisect_left(changes, line + 1, key=lambda hunk: hunk.old.start) - 1
    if index >= 0 and line in changes[index].old:
        return changes[index].new
    shift = changes[index].new.stop - changes[index].old.stop if index >= 0 else 0
    return range(line + shift, line + shift + 1)


def fitted(text: Text, edit: TextEdit, *, exact: bool = False) -> Iterator[TextEdit]:
    """The same change, leaving alone the lines that it repeats.

    Unless `exact`, the kind of line end in the new text does not count: a changed line keeps its own, and an added
    line takes the file's.
    """
    old, new = whole_lines(text.slice(edit.span)), whole_lines(edit.new)
    starts = list(accumulate(map(len, old), initial=edit.span.start))
    if not exact:
        old, new = ([with_line_ends(line, "\n") for line in lines] for lines in (old, new))
    for hunk in hunks(old, new):
        pairs = [hunk]
        if len(hunk.old) == len(hunk.new):
            pairs = [Hunk(range(a, a + 1), range(b, b + 1)) for a, b in zip(*hunk, strict=True)]
        for gone, come in pairs:
            start, end, added = starts[gone.start], starts[gone.stop], "".join(new[come.start : come.stop])
            if not exact:
                if gone and added.endswith("\n") and old[gone[-1]].endswith("\n"):
                    end, added = starts[gone[-1]] + len(old[gone[-1]]) - 1, added[:-1]
                added = with_line_ends(added, text.line_ending)
            yield TextEdit(Span(start, end), added)


def _hunks(old: Sequence[Hashable], new: Sequence[Hashable], a: range, b: range, run: int) -> Iterator[Hunk]:
    """A large stretch is cut wherever `run` lines in a row agree, which takes linear time."""
    while a and b and old[a[-1]] == new[b[-1]]:
        a, b = a[:-1], b[:-1]
    while True:
        same = next((n for n, (i, k) in enumerate(zip(a, b, strict=False)) if old[i] != new[k]), min(len(a), len(b)))
        a, b = a[same:], b[same:]
        if not a or not b or not run:
            if a or b:
                yield Hunk(a, b)
            return
        if len(a) * len(b) <= _SMALL:
            matcher = difflib.SequenceMatcher(None, old[a.start : a.stop], new[b.start : b.stop], autojunk=False)
            yield from (Hunk(a[i:j], b[k:m]) for tag, i, j, k, m in matcher.get_opcodes() if tag != "equal")
            return
        gone, come = _next_agreement(old, new, a, b, run)
        yield from _hunks(old, new, a[:gone], b[:come], 1 if run > 1 else 0)
        a, b = a[gone:], b[come:]


def _next_agreement(old: Sequence[Hashable], new: Sequence[Hashable], a: range, b: range, run: int) -> tuple[int, int]:
    """How many lines to pass over on each side."""
    in_old: dict[tuple[Hashable, ...], int] = {}
    in_new: dict[tuple[Hashable, ...], int] = {}
    for ahead in range(max(len(a), len(b)) - run + 1):
        if ahead + run <= len(a):
            in_old.setdefault(lines := tuple(old[a[ahead] : a[ahead] + run]), ahead)
            if lines in in_new:
                return ahead, in_new[lines]
        if ahead + run <= len(b):
            in_new.setdefault(lines := tuple(new[b[ahead] : b[ahead] + run]), ahead)
            if lines in in_old:
                return in_old[lines], ahead
    return len(a), len(b)
