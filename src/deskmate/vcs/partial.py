"""Taking some of the changes between two versions of a file. Lines have their ends, and keep them."""

import difflib
from collections.abc import Collection, Iterator, Sequence

from deskmate.base.errors import Refused
from deskmate.text.diffs import Hunk, hunks

_ALIKE = 0.6
_PAIRS_COMPARED = 2500
_SAMPLE = 300


def with_symbol(old: Sequence[str], new: Sequence[str], was: Sequence[range], now: Sequence[range]) -> list[str]:
    """The old lines, with one symbol as the new ones have it. It may be added, deleted or moved.

    Its lines are marked before the comparison, so that none is matched with a like line of a neighbour.
    """
    gone = {line for lines in was for line in lines}
    come = {line for lines in now for line in lines}
    if len(was) != len(now):
        gone |= _separators(old, was)
        come |= _separators(new, now)
    result, done = list[str](), 0
    for hunk in hunks(_marked(old, gone), _marked(new, come)):
        result += old[done : hunk.old.start]
        done = hunk.old.stop
        added = [new[line] for line in hunk.new if line in come]
        place = _place_in(hunk, gone, come)
        result += [old[line] for line in range(hunk.old.start, place) if line not in gone]
        result += added
        result += [old[line] for line in range(place, hunk.old.stop) if line not in gone]
    result += old[done:]
    if not was and not "".join(old).strip():  # the first symbol of a new file
        result = result[next((index for index, line in enumerate(result) if line.strip()), 0) :]
    return _ended(result, new or old)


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


def _marked(lines: Sequence[str], chosen: Collection[int]) -> list[str]:
    return [("+" if number in chosen else " ") + line for number, line in enumerate(lines)]


def _end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _separators(lines: Sequence[str], symbols: Sequence[range]) -> set[int]:
    """The blank lines that come and go with a symbol: those above it, or below it if it is the first."""
    found: set[int] = set()
    for symbol in symbols:
        above = _blank_run(lines, range(symbol.start - 1, -1, -1))
        found.update(above or _blank_run(lines, range(symbol.stop, len(lines))))
    return found


def _blank_run(lines: Sequence[str], numbers: range) -> range:
    return numbers[: next((index for index, line in enumerate(numbers) if lines[line].strip()), len(numbers))]


def _place_in(hunk: Hunk, gone: Collection[int], come: Collection[int]) -> int:
    """Where, among a hunk's old lines, the symbol's new ones go."""
    if replaced := [line for line in hunk.old if line in gone]:
        return replaced[0]
    return hunk.old.start if hunk.new and hunk.new.start in come else hunk.old.stop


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
