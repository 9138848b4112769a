"""Taking some of the changes between two versions of a file. Lines have their ends, and keep them."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from deskmate.base.errors import Refused
from deskmate.text.diffs import Hunk, hunks

_ALIKE = 0.6
_PAIRS_COMPARED = 2500
_SAMPLE = 300


class OutlinedLines(NamedTuple):
    """One version of a file, with where a symbol and its neighbours are."""

    lines: Sequence[str]
    symbol: Sequence[range]  # several if it is overloaded, and none if this version lacks it
    neighbours: Mapping[range, str]  # the names of the symbols that neither hold it nor lie in it


def with_symbol(old: OutlinedLines, new: OutlinedLines) -> list[str]:
    """The old lines, with the symbol as the new ones have it."""
    result = list(old.lines)
    if len(old.symbol) == len(new.symbol):
        for before, after in zip(reversed(old.symbol), reversed(new.symbol), strict=True):
            result[before.start : before.stop] = new.lines[after.start : after.stop]
    elif not old.symbol:
        for lines in reversed(new.symbol):
            _insert(result, _place_for(old, new, lines), new.lines, lines)
    else:
        for lines in reversed(old.symbol[1:] if new.symbol else old.symbol):
            _remove(result, lines)
        if new.symbol:  # overloads came or went, and all take the place of the first
            first, *others = new.symbol
            text = list(new.lines[first.start : first.stop])
            for lines in others:
                text += [*_blanks_above(new.lines, lines.start), *new.lines[lines.start : lines.stop]]
            result[old.symbol[0].start : old.symbol[0].stop] = text
    return _ended(result, new.lines or old.lines)


def with_lines(old: Sequence[str], new: Sequence[str], wanted: range) -> list[str]:
    """The old lines, with the changes that lie in a range of the new ones."""
    pieces = [piece for hunk in hunks(old, new) for piece in _split(old, new, hunk, wanted)]
    chosen = [piece for piece in pieces if _is_inside(piece.new, wanted, len(new))]
    # A deletion has no line to name, so a range with no other change takes those at its edges.
    chosen = chosen or [piece for piece in pieces if not piece.new and piece.new.start in (wanted.start, wanted.stop)]
    result, done = list[str](), 0
    for piece in chosen:
        result += [*old[done : piece.old.start], *new[piece.new.start : piece.new.stop]]
        done = piece.old.stop
    return _ended([*result, *old[done:]], new or old)


def _end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _remove(lines: list[str], symbol: range) -> None:
    """With the smaller of the gaps around it."""
    above, below = _blanks_above(lines, symbol.start), _blanks_below(lines, symbol.stop)
    is_last = symbol.stop + len(below) == len(lines)
    if len(above) < symbol.start and (len(above) <= len(below) or is_last):
        del lines[symbol.start - len(above) : symbol.stop]
    else:
        del lines[symbol.start : symbol.stop + len(below)]


def _insert(lines: list[str], place: int, new: Sequence[str], symbol: range) -> None:
    """Set off from its neighbours as it is in the new lines."""
    start, stop = place - len(_blanks_above(lines, place)), place + len(_blanks_below(lines, place))
    gap, above, below = lines[start:stop], _blanks_above(new, symbol.start), _blanks_below(new, symbol.stop)
    if len(above) == symbol.start:
        above = gap or below
    if symbol.stop + len(below) == len(new):
        below = gap or above
    if stop == len(lines) or len(gap) > max(len(above), len(below)):
        below = gap
    lines[start:stop] = [*(above if start else []), *new[symbol.start : symbol.stop], *below]


def _place_for(old: OutlinedLines, new: OutlinedLines, symbol: range) -> int:
    """The old line before which a new symbol goes."""
    before, after = _folded(old.lines, old.neighbours), _folded(new.lines, {**new.neighbours, symbol: ""})
    index = list(after).index(symbol.start)
    hunk = next(hunk for hunk in hunks(list(before.values()), list(after.values())) if index in hunk.new)
    return [*before, len(old.lines)][hunk.old.start if index == hunk.new.start else hunk.old.stop]


def _folded(lines: Sequence[str], symbols: Mapping[range, str]) -> dict[int, str]:
    """The lines that are not blank, by number. A symbol counts as one, so that nothing is matched with a part of it."""
    starts = {symbol.start: symbol for symbol in sorted(symbols, key=len)}
    folded, number = {}, 0
    while number < len(lines):
        symbol = starts.get(number)
        if symbol or lines[number].strip():
            folded[number] = "\0" + symbols[symbol] if symbol else lines[number].rstrip()
        number = symbol.stop if symbol else number + 1
    return folded


def _blanks_above(lines: Sequence[str], line: int) -> list[str]:
    return list(takewhile(str.isspace, reversed(lines[:line])))


def _blanks_below(lines: Sequence[str], line: int) -> list[str]:
    return list(takewhile(str.isspace, lines[line:]))


def _is_inside(lines: range, wanted: range, total: int) -> bool:
    if lines:
        return wanted.start <= lines.start and lines.stop <= wanted.stop
    after_start = wanted.start < lines.start or wanted.start == 0
    return after_start and (lines.start < wanted.stop or wanted.stop >= total)


def _split(old: Sequence[str], new: Sequence[str], hunk: Hunk, wanted: range) -> Iterator[Hunk]:
    """A hunk that straddles an end of the range, in pieces that do not."""
    gone, come = hunk
    if not (come.start < wanted.start < come.stop or come.start < wanted.stop < come.stop):
        if gone or come:
            yield hunk
    elif not gone:
        yield from (Hunk(gone, range(line, line + 1)) for line in come)
    elif pair := _likest(old, new, hunk):
        before, after = pair
        yield from _split(old, new, Hunk(range(gone.start, before), range(come.start, after)), wanted)
        yield Hunk(range(before, before + 1), range(after, after + 1))
        yield from _split(old, new, Hunk(range(before + 1, gone.stop), range(after + 1, come.stop)), wanted)
    elif len(gone) == len(come):
        yield from (Hunk(range(a, a + 1), range(b, b + 1)) for a, b in zip(gone, come, strict=True))
    else:
        raise Refused(
            f"lines {come.start + 1}-{come.stop} replace {len(gone)} others as a whole, and the range cuts through "
            "them; take all of them or none"
        )


def _likest(old: Sequence[str], new: Sequence[str], hunk: Hunk) -> tuple[int, int] | None:
    """The old and the new line that are most alike, if any are alike at all. Of equals, those at like places."""
    if len(hunk.old) * len(hunk.new) > _PAIRS_COMPARED:
        return None
    best, pair = (_ALIKE, -len(old) - len(new)), None
    for after in hunk.new:
        matcher = difflib.SequenceMatcher(None, "", new[after].strip()[:_SAMPLE])
        for before in hunk.old:
            matcher.set_seq1(old[before].strip()[:_SAMPLE])
            distance = abs((before - hunk.old.start) - (after - hunk.new.start))
            if matcher.quick_ratio() >= best[0] and (score := (matcher.ratio(), -distance)) > best:
                best, pair = score, (before, after)
    return pair


def _ended(lines: list[str], model: Sequence[str]) -> list[str]:
    """A last line without an end gets one when lines follow it."""
    ending = next(filter(None, map(_end, model)), "\n")
    return [line if _end(line) else line + ending for line in lines[:-1]] + lines[-1:]
