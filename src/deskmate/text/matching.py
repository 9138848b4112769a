"""Finding literal text, whatever line ends it was typed with."""

import difflib
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from deskmate.text.positions import Span, Text, split_lines, with_line_ends

_SAMPLE = 200
_COMPARED = 20_000
_SHOWN = 12
_FOLDED = 500_000
_LOOKALIKES = str.maketrans("‘’‚‛′“”„‟″‐‑‒–—−", "'''''" + '"""""' + "------")


def matches(text: Text, wanted: str, lines: range, *, overlapping: bool) -> Iterator[Span]:
    plain = Text(with_line_ends(text.text, "\n")) if "\r" in text.text else text
    wanted = with_line_ends(wanted, "\n")

    def original(offset: int) -> int:
        line = plain.line_of(offset)
        return text.start_of(line) + offset - plain.start_of(line)

    start, end = plain.span_of(lines)
    while (at := plain.text.find(wanted, start, end)) >= 0:
        yield Span(original(at), original(at + len(wanted)))
        start = at + (1 if overlapping else len(wanted))


def nearest_lines(text: Text, wanted: str, lines: range) -> range:
    """The lines that are most like some text that is not there."""
    pieces = [piece.strip()[:_SAMPLE] for piece in split_lines(wanted)]
    where: dict[str, list[int]] = {}
    for line in lines:
        where.setdefault(text.line(line).strip()[:_SAMPLE], []).append(line)
    votes: dict[int, int] = {}
    for index, piece in enumerate(pieces[:_SAMPLE]):
        for line in where.get(piece, ())[:_SAMPLE] if piece else ():
            votes[line - index] = votes.get(line - index, 0) + len(piece)
    if not votes:
        longest = max(pieces, key=len, default="")
        candidates = list(filter(None, where))[:_COMPARED]
        close = difflib.get_close_matches(longest, candidates, 1, 0.3)
        votes = {where[line][0] - pieces.index(longest): 1 for line in close}
    if not votes:
        return lines[:0] if len(lines) > _SHOWN else lines
    first = max(votes, key=votes.__getitem__)
    return range(max(first, lines.start), min(first + min(len(pieces), 3 * _SHOWN), lines.stop))


def lookalike_note(text: Text, wanted: str, lines: range) -> str:
    """For text that is not there, though some that looks the same is: which characters differ."""
    there, wanted = with_line_ends(text.slice(text.span_of(lines)), "\n"), with_line_ends(wanted, "\n")
    if len(there) > _FOLDED or (there.isascii() and wanted.isascii()):
        return ""
    folds = {character: _fold(character) for character in {*there, *wanted}}
    folded = [folds[character] for character in there]
    at = "".join(folded).find("".join(folds[character] for character in wanted))
    if at < 0:
        return ""
    start = bisect_left(list(accumulate(map(len, folded))), at + 1)
    rest = there[start:]
    same = next((index for index, (a, b) in enumerate(zip(rest, wanted, strict=False)) if a != b), None)
    if same is None:
        return ""
    line = lines.start + there.count("\n", 0, start + same) + 1
    return f" Line {line} has {_named(rest[same:])} where `old` has {_named(wanted[same:])}."


def _fold(character: str) -> str:
    """What it looks like."""
    if unicodedata.category(character) == "Cf":
        return ""
    return unicodedata.normalize("NFKD", character.translate(_LOOKALIKES))


def _named(text: str) -> str:
    """The first character, with the accents that follow it."""
    length = 1
    while length < min(len(text), 4) and unicodedata.combining(text[length]):
        length += 1
    return " + ".join(f"U+{ord(each):04X} {unicodedata.name(each, '')}".rstrip() for each in text[:length])
