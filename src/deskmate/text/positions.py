"""The one place that converts among offsets, lines and the column units that editors and servers use.

An offset counts code points. Lines and columns are 0-based here. A line ends at LF, CRLF or CR, and nowhere else.
"""

from functools import cached_property
from typing import Literal, NamedTuple, TypedDict

from deskmate.base.errors import BadInput
from deskmate.masking import find_secrets, with_masks
from deskmate.masking.scanner import SCANNER
from deskmate.text.line_index import LINE_END as LINE_END
from deskmate.text.line_index import LineIndex
from deskmate.text.wording import count

Units = Literal["utf-8", "utf-16", "utf-32"]
_CODECS: dict[Units, tuple[str, int]] = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}


class Position(TypedDict):
    """A 0-based line and column, in some units."""

    line: int
    character: int


class Range(TypedDict):
    """Two positions. The end is exclusive."""

    start: Position
    end: Position


class Span(NamedTuple):
    """Two offsets. The end is exclusive."""

    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end


def split_lines(text: str) -> list[str]:
    """The lines without their ends. A final line end starts no further line."""
    lines = with_line_ends(text, "\n").split("\n")
    return lines[:-1] if not lines[-1] else lines


def with_line_ends(text: str, ending: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")  # many times faster than a pattern
    return text if ending == "\n" else text.replace("\n", ending)


def width(text: str, units: Units) -> int:
    if units == "utf-32" or text.isascii():
        return len(text)
    codec, size = _CODECS[units]
    return len(text.encode(codec, "surrogatepass")) // size


def column_at(line: str, character: int, units: Units) -> int:
    """The code points in the first `character` units of a line. A split character does not count."""
    if units == "utf-32" or line.isascii():
        return min(character, len(line))
    codec, size = _CODECS[units]
    return len(line.encode(codec, "replace")[: character * size].decode(codec, "ignore"))


def check_lines(lines: range, name: str, total: int) -> range:
    """A range that starts inside the file, cut at its end."""
    if lines.start >= total:
        raise BadInput(f"{name} has {count(total, 'line')}, so there is no line {lines.start + 1}")
    return range(lines.start, min(lines.stop, total))


class _Masking(NamedTuple):
    secrets: list[tuple[int, int]]
    text: "Text"
    exact: bool


class Text:
    """An immutable string that knows its lines."""

    _known_masking: _Masking | None = None

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def secrets(self) -> list[tuple[int, int]]:
        return self._masking().secrets

    @property
    def masked(self) -> "Text":
        """What an agent may see of it. Offsets, lines and columns are the same."""
        return self._masking().text

    def _masking(self) -> _Masking:
        """Secrets that were found before the scanner had its rules are looked for again."""
        known, exact = self._known_masking, SCANNER.is_loaded
        if not known or (known.secrets and exact and not known.exact):
            secrets = find_secrets(self.text)
            known = self._known_masking = _Masking(secrets, Text(with_masks(self.text, secrets)), exact)
        return known

    @cached_property
    def _lines(self) -> LineIndex:
        return LineIndex(self.text)

    @property
    def line_count(self) -> int:
        """As a person counts: a final line end starts no further line."""
        return self._lines.count - (self.text[-1:] in ("", "\n", "\r"))

    @cached_property
    def line_ending(self) -> str:
        """The commonest line end."""
        crlf = self.text.count("\r\n")
        counts = {"\n": self.text.count("\n") - crlf, "\r\n": crlf, "\r": self.text.count("\r") - crlf}
        return max(counts, key=counts.__getitem__)

    def line_of(self, offset: int) -> int:
        return self._lines.line_of(offset)

    def start_of(self, line: int) -> int:
        return self._lines.start_of(line)

    def line(self, line: int) -> str:
        return self.text[self.start_of(line) : self.start_of(line + 1)].rstrip("\r\n")

    def lines_of(self, span: Span) -> range:
        """The lines that a span touches."""
        return range(self.line_of(span.start), self.line_of(max(span.start, span.end - 1)) + 1)

    def span_of(self, lines: range) -> Span:
        """Whole lines, with the last one's end."""
        return Span(self.start_of(lines.start), self.start_of(lines.stop))

    def slice(self, span: Span) -> str:
        return self.text[span.start : span.end]

    def position(self, offset: int, units: Units) -> Position:
        line = self.line_of(offset)
        return {"line": line, "character": width(self.text[self._lines.start_of(line) : offset], units)}

    def lsp_range(self, span: Span, units: Units) -> Range:
        return {"start": self.position(span.start, units), "end": self.position(span.end, units)}

    def offset(self, position: Position, units: Units) -> int:
        """As LSP has it: a position past the end of its line, or of the text, means that end."""
        line = position["line"]
        return self.start_of(line) + column_at(self.line(line), position["character"], units)

    def exact_offset(self, position: Position, units: Units) -> int:
        """For positions that a client gives, where one past the end is a mistake."""
        line, character = position["line"], position["character"]
        if not 0 <= line < self._lines.count:
            raise BadInput(f"line {line} (0-based) is past the end: there are {self.line_count} lines")
        length = width(self.line(line), units)
        if not 0 <= character <= length:
            raise BadInput(f"character {character} is past the end of line {line} (0-based), which has {length}")
        return self.offset(position, units)

    def exact_span(self, where: Range, units: Units) -> Span:
        """As `exact_offset`. The line after the last, at character 0, is how LSP's clients say "to the end"."""
        to_end = where["end"] == {"line": self.line_count, "character": 0}
        start = self.exact_offset(where["start"], units)
        return Span(start, len(self.text) if to_end else self.exact_offset(where["end"], units))

    def span(self, where: Range, units: Units) -> Span:
        return Span(self.offset(where["start"], units), self.offset(where["end"], units))
