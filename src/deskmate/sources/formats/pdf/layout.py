"""From words and their places on a page to lines: prose in reading order, and tables with their columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

# Distances are in ems.
_CELL_GAP = 1.0
_TYPED_GAP = 1.6  # justification stretches a space that was typed
_NARROW_GAP = 0.42  # wider than a space, which is enough to part two numbers, or two cells under their headings
_SAME_LINE = 0.45
_PARAGRAPH_GAP = 1.8
_TABLE_GAP = 2.6
_MOST_INDENT = 40  # characters
_MOST_PADDING = 60
_MOST_COLUMNS = 200
_MOST_GUTTERS = 12
_LINES_INSIDE_A_TABLE = 8
_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\d[\d.,' ]*[%)-]?(?: ?[$€£¥])?")
_BULLET = re.compile(r"[^\w$€£¥#%]|o|\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")


class Word(NamedTuple):
    """A word, or the part of one that is in one font. Coordinates run with the text: x along it, y down."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    after_space: bool  # in the file's own text


@dataclass
class Phrase:
    """Words that follow each other closely: a line of one column, or a cell."""

    words: list[Word]
    order: int  # in which the file draws it
    left: float
    right: float
    baseline: float
    size: float

    @classmethod
    def of(cls, words: list[Word], order: int) -> "Phrase":
        main = max(words, key=lambda word: (round(word.size), len(word.text)))
        left, right = min(word.left for word in words), max(word.right for word in words)
        return cls(words, order, left, right, main.baseline, main.size)

    @property
    def text(self) -> str:
        return self.words[0].text + "".join(_joint(one, other) + other.text for one, other in pairwise(self.words))

    @property
    def is_prose(self) -> bool:
        return self.right - self.left > 9 * self.size and (len(self.words) > 3 or not self.words[0].text.isascii())


Line = list[Phrase]


@dataclass
class _Column:
    left: float
    right: float
    cells: dict[int, Phrase] = field(default_factory=dict)  # by row


def laid_out(words: Iterable[Word]) -> list[str]:
    """`words` are in the order in which the file draws them."""
    lines: list[str] = []
    for block in _blocks(_lines(_phrases(words))):
        lines += ["", *_block_text(block)]
    return lines[1:]


def _gap(one: Word | Phrase, other: Word | Phrase) -> float:
    """On either side, since Arabic and Hebrew run to the left."""
    return max(other.left - one.right, one.left - other.right) / max(one.size, other.size)


def _joint(one: Word, other: Word) -> str:
    gap, first = _gap(one, other), other.text[0]
    if gap < 0.15 and _is_raised(other, one) and (first.isdigit() or first in "-−n"):
        return "^"
    if gap < 0.1 and one.text.endswith(("fi", "fl")) and first.islower():  # a space that a ligature covers
        return ""
    return " " if other.after_space or gap > 0.2 or (first.isalnum() and _is_raised(one, other)) else ""


def _is_raised(word: Word, beside: Word) -> bool:
    return beside.baseline - word.baseline > 0.2 * beside.size and word.size < 0.9 * beside.size


def _follows(one: Word, other: Word) -> bool:
    if abs(one.baseline - other.baseline) > 0.6 * max(one.size, other.size):
        return False
    gap = _gap(one, other)
    if gap > _NARROW_GAP and _NUMBER.fullmatch(one.text) and _NUMBER.fullmatch(other.text):
        return gap < 1.2 * (other.right - other.left) / len(other.text) / other.size and one.after_space
    return gap < (_TYPED_GAP if other.after_space and one.text[-1] in ".,;:" else _CELL_GAP)


def _phrases(words: Iterable[Word]) -> list[Phrase]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Phrase.of(run, order) for order, run in enumerate(runs)]


def _lines(phrases: Iterable[Phrase]) -> list[Line]:
    lines: list[Line] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        first = lines[-1][0] if lines else None
        if first and phrase.baseline - first.baseline < _SAME_LINE * min(phrase.size, first.size):
            lines[-1].append(phrase)
        else:
            lines.append([phrase])
    return [sorted(line, key=lambda phrase: phrase.left) for line in lines]


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Columns of prose come one after the other. All else stays side by side."""
    pending = [lines]
    while pending:
        lines = pending.pop()
        bands = [(band, x) for x in _gutters(lines) for band in _prose_bands(lines, x)]
        if not bands:
            yield from [lines] if lines else []
            continue
        band, x = max(bands, key=lambda found: len(found[0]))
        inside = [phrase for line in lines[band.start : band.stop] for phrase in line]
        left, right = _lines(p for p in inside if p.left < x), _lines(p for p in inside if p.left >= x)
        first, second = (right, left) if _runs_leftwards(inside) else (left, right)
        pending += [lines[band.stop :], second, first, lines[: band.start]]


def _runs_leftwards(phrases: list[Phrase]) -> bool:
    return sum("\u0590" <= phrase.words[0].text[0] <= "\u08ff" for phrase in phrases) > len(phrases) / 2


def _gutters(lines: list[Line]) -> list[float]:
    """Just beside the edges that several lines of prose share."""
    prose = [phrase for line in lines for phrase in line if phrase.is_prose]
    edges = Counter(round(x) for p in prose for x in (p.left - 0.4 * p.size, p.right + 0.4 * p.size))
    return [x for x, number in edges.most_common(_MOST_GUTTERS) if number > 1]


def _prose_bands(lines: list[Line], x: float) -> Iterator[range]:
    """The runs of lines that are two columns of prose with `x` between them.

    A table is drawn row by row, and prose nearly always column by column. Where it is not, sentences must show it.
    """
    sides = [([p for p in line if p.right <= x], [p for p in line if p.left >= x]) for line in lines]
    is_open = [len(left) + len(right) == len(line) for line, (left, right) in zip(lines, sides, strict=True)]
    is_row = [bool(left and right and abs(left[-1].order - right[0].order) == 1) for left, right in sides]
    for (is_free, by_rows), group in groupby(range(len(lines)), lambda at: (is_open[at], is_row[at])):
        numbers = list(group)
        band = sides[numbers[0] : numbers[-1] + 1]
        left, right = [side[-1] for side, _ in band if side], [side[0] for _, side in band if side]
        if not is_free or min(len(left), len(right)) < 2:
            continue
        if by_rows:
            is_prose = len(band) > 3 and min(_flow(left), _flow(right)) >= 0.6
        else:
            in_order = sorted(left + right, key=lambda phrase: phrase.order)
            turns = sum((one.left < x) != (other.left < x) for one, other in pairwise(in_order))
            level = sum(bool(a and b and abs(a[-1].baseline - b[0].baseline) < 0.5) for a, b in band)
            is_level = level > 0.6 * min(len(left), len(right))
            flows = [_flow(side) >= 0.25 and len(side) > 2 for side in (left, right)]
            are_long = all(sum(phrase.is_prose for phrase in side) >= len(side) / 2 for side in (left, right))
            is_prose = turns <= 4 and ((are_long and (any(flows) or not is_level)) or (any(flows) and not is_level))
        if is_prose:
            yield range(numbers[0], numbers[-1] + 1)


def _flow(phrases: list[Phrase]) -> float:
    """The share of lines that go on with a sentence from a full line above."""
    width = max(phrase.right - phrase.left for phrase in phrases)
    going_on = sum(
        above.is_prose
        and above.right - above.left > 0.7 * width
        and (start := below.words[0].text[0]).isalpha()
        and not start.isupper()
        for above, below in pairwise(phrases)
    )
    return going_on / (len(phrases) - 1)


def _block_text(block: list[Line]) -> list[str]:
    lines = list(map(_joined, block))
    margin = min(line[0].left for line in lines)
    texts = [_indent(line[0], margin) + "  ".join(phrase.text for phrase in line) for line in lines]
    for rows in _tables(lines):
        for row, text in _table_text(lines[rows.start : rows.stop]).items():
            texts[rows.start + row] = text
    spaced = texts[:1]
    for (above, below), text in zip(pairwise(lines), texts[1:], strict=True):
        spaced += ["", text] if _distance(above, below) > _PARAGRAPH_GAP and len(above) * len(below) < 4 else [text]
    return spaced


def _joined(line: Line) -> Line:
    """A bullet belongs to its item, and neighbours belong together in whatever order they were drawn."""
    joined = line[:1]
    for phrase in line[1:]:
        last, gap = joined[-1], _gap(joined[-1], phrase)
        is_item = len(line) == 2 and gap < 3 and _BULLET.fullmatch(last.text)
        if is_item or (-0.3 < gap < _NARROW_GAP):
            joined[-1] = Phrase.of(last.words + phrase.words, last.order)
        else:
            joined.append(phrase)
    return joined


def _indent(phrase: Phrase, margin: float) -> str:
    first = phrase.words[0]
    width = max(0.5 * first.size, (first.right - first.left) / len(first.text))
    return " " * min(round((phrase.left - margin) / width), _MOST_INDENT)


def _distance(above: Line, below: Line) -> float:
    return (below[0].baseline - above[0].baseline) / max(above[0].size, below[0].size)


def _overlaps(one: Phrase | Word, other: Phrase | _Column) -> bool:
    return one.left < other.right and other.left < one.right


def _tables(lines: list[Line]) -> list[range]:
    """Lines of several cells that are close to each other, or else fit under each other."""
    tables: list[range] = []
    widest: Line = []
    for number, line in enumerate(lines):
        if tables and len(line) == 1:  # a last row with only its amount, or the end of a wrapped cell
            is_next = tables[-1].stop == number and _distance(lines[number - 1], line) < _PARAGRAPH_GAP
            if is_next and _fits(line, widest) and not _overlaps(line[0], widest[0]):
                tables[-1] = range(tables[-1].start, number + 1)
        elif len(line) > 1:
            between = lines[tables[-1].stop - 1 : number + 1] if tables else []
            is_close = all(_distance(*pair) < _TABLE_GAP for pair in pairwise(between))
            is_close = is_close and all(_fits(other, widest) for other in between[1:-1])
            if between and len(between) < _LINES_INSIDE_A_TABLE and (is_close or _continues(line, widest)):
                tables[-1] = range(tables[-1].start, number + 1)
                widest = max(line, widest, key=len)
            else:
                tables.append(range(number, number + 1))
                widest = line
    return [table for table in tables if len(table) > 1]


def _fits(line: Line, cells: Line) -> bool:
    """Whether none of its cells spans two of those."""
    return all(sum(_overlaps(phrase, cell) for cell in cells) < 2 for phrase in line)


def _continues(line: Line, cells: Line) -> bool:
    return _fits(line, cells) and (len(line) <= len(cells) or _fits(cells, line))


def _columns(rows: Sequence[Line]) -> list[_Column]:
    """The fullest rows say where they are, so that a heading over two of them does not make them one."""
    columns: list[_Column] = []
    for number in sorted(range(len(rows)), key=lambda number: -len(rows[number])):
        for phrase in rows[number]:
            under = [column for column in columns if _overlaps(phrase, column)]
            if not under and len(columns) < _MOST_COLUMNS:
                columns.append(_Column(phrase.left, phrase.right, {number: phrase}))
            elif len(under) == 1 and number not in under[0].cells and len(rows[number]) > 1:
                under[0].left, under[0].right = min(under[0].left, phrase.left), max(under[0].right, phrase.right)
                under[0].cells[number] = phrase
    columns.sort(key=lambda column: column.left)
    merged = columns[:1]
    for column in columns[1:]:
        last = merged[-1]
        if _heads(last, column, numbers=True) or _heads(column, last, numbers=False):
            merged[-1] = _Column(last.left, column.right, last.cells | column.cells)
        else:
            merged.append(column)
    return merged


def _heads(heading: _Column, body: _Column, *, numbers: bool) -> bool:
    """Numbers are set to the right of a cell and text to its left, so either may miss its heading, if only just."""
    if len(heading.cells) > 1 or min(heading.cells) >= min(body.cells):
        return False
    [label] = heading.cells.values()
    is_close = max(label.left - body.right, body.left - label.right) < _CELL_GAP * label.size
    is_aligned = all(bool(_NUMBER.fullmatch(cell.text)) == numbers for cell in body.cells.values())
    return not _NUMBER.fullmatch(label.text) and (is_close or is_aligned)


def _cells(line: Line, columns: list[_Column]) -> list[str]:
    def column_of(piece: Phrase | Word) -> int:
        under = (at for at, column in enumerate(columns) if _overlaps(piece, column))
        found = next(under, None)
        if found is None:
            return min(range(len(columns)), key=lambda at: abs(columns[at].left - piece.left))
        return found

    cells = [""] * len(columns)
    for phrase in line:
        pieces = [[phrase.words[0]]]
        for one, other in pairwise(phrase.words):
            if _gap(one, other) > _NARROW_GAP and column_of(one) != column_of(other):
                pieces.append([])
            pieces[-1].append(other)
        for piece in [phrase] if len(pieces) == 1 else [Phrase.of(words, phrase.order) for words in pieces]:
            at = column_of(piece)
            cells[at] = f"{cells[at]}  {piece.text}".lstrip()
    return cells


def _table_text(rows: list[Line]) -> dict[int, str]:
    """By row, but for the prose between them. Where a cell is empty, bars say which."""
    columns = _columns(rows)
    plain = {at for at, row in enumerate(rows) if len(row) == 1 and row[0].left < columns[0].right}
    table = {at: _cells(row, columns) for at, row in enumerate(rows) if at not in plain}
    used = [at for at in range(len(columns)) if any(cells[at] for cells in table.values())]
    widths = {at: min(max(len(cells[at]) for cells in table.values()), _MOST_PADDING) for at in used}
    joint = "  " if all(cells[at] for cells in table.values() for at in used) else " | "
    return {row: joint.join(cells[at].ljust(widths[at]) for at in used).rstrip() for row, cells in table.items()}
