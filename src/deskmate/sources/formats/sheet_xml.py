"""A sheet's XML in bands of rows, so that a page of a long sheet is quick and memory does not grow with its length."""

import re
from collections.abc import Iterator
from typing import IO, NamedTuple

_OPENING = re.compile(rb"<(\w{1,20}:|)sheetData\b[^>]*>")
_MERGE = re.compile(rb"mergeCell\s+ref=[\"']([A-Z]+\d+:[A-Z]+\d+)")
_PAST_COLUMN_Z = re.compile(rb'r="[A-Z][A-Z]')
_PAST_COLUMN_ZZ = re.compile(rb'r="[A-Z]{3}')
_AREA_LIMIT = 8_000_000  # the reader takes memory for every cell of the rectangle around a band's values


class Area(NamedTuple):
    """A rectangle of cells, 0-based."""

    rows: range
    columns: range

    @classmethod
    def named(cls, reference: str) -> "Area":
        """From `B2:C3` or `B2`."""
        corners = [position_of(corner) for corner in reference.split(":")]
        (top, left), (bottom, right) = corners[0], corners[-1]
        return cls(range(top, bottom + 1), range(left, right + 1))

    def __str__(self) -> str:
        return f"{letters(self.columns.start)}{self.rows.start + 1}:{letters(self.columns.stop - 1)}{self.rows.stop}"


def letters(column: int) -> str:
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def position_of(reference: str) -> tuple[int, int]:
    """The 0-based row and column of `B2`."""
    name, column = reference.rstrip("0123456789"), 0
    for letter in name.replace("$", "").upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(reference[len(name) :]) - 1, column - 1


class Band(NamedTuple):
    """Consecutive rows of a sheet."""

    numbers: list[int]  # 0-based
    offsets: list[int]  # where each row starts in `data`, and where the last ends
    data: bytes

    @property
    def xml(self) -> bytes:
        return self.data[self.offsets[0] : self.offsets[-1]]

    def part(self, start: int, stop: int) -> "Band":
        return Band(self.numbers[start:stop], self.offsets[start : stop + 1], self.data)

    def compact_parts(self) -> Iterator["Band"]:
        """Split so that a stray cell far from the rest costs nothing."""
        width = 26
        if _PAST_COLUMN_Z.search(self.data, self.offsets[0], self.offsets[-1]):
            width = 1 << 14 if _PAST_COLUMN_ZZ.search(self.data, self.offsets[0], self.offsets[-1]) else 702
        if (max(self.numbers) - min(self.numbers)) * width <= _AREA_LIMIT:
            yield self
            return
        middle = len(self.numbers) // 2
        yield from self.part(0, middle).compact_parts()
        yield from self.part(middle, len(self.numbers)).compact_parts()


class SheetXml:
    """Reads the XML once, from start to end. Finding a row by its tag is far faster than parsing up to it."""

    def __init__(self, source: IO[bytes], band_size: int) -> None:
        self._source, self._band_size = source, band_size
        self.merges: list[Area] = []  # known after the last band
        data = source.read(band_size)
        if not (opening := _OPENING.search(data)):
            raise ValueError("a sheet has no cells' element")
        self._prefix, self._head, self._rest = opening[1], data[: opening.end()], data[opening.end() :]

    def bands(self) -> Iterator[Band]:
        if self._head.endswith(b"/>"):
            return
        row = re.compile(rb"<%srow(?=[\s/>])(?:[^>]*?\sr=[\"'](\d+))?" % self._prefix)
        data, number = self._rest, -1
        while True:
            end = data.rfind(b"</%ssheetData>" % self._prefix)
            stop = end if end >= 0 else max(0, data.rfind(b"<%srow" % self._prefix))
            numbers, offsets = [], []
            for found in row.finditer(data, 0, stop):
                number = int(found[1]) - 1 if found[1] else number + 1
                numbers.append(number)
                offsets.append(found.start())
            if numbers:
                yield Band(numbers, [*offsets, stop], data)
            if end >= 0:
                self.merges = [Area.named(name.decode()) for name in _MERGE.findall(data[end:] + self._source.read())]
                return
            if not (more := self._source.read(self._band_size)):
                raise ValueError("a sheet ends too early")
            data = data[stop:] + more

    def document(self, band: Band) -> bytes:
        """A whole sheet with only these rows. Its first row states its number, which the others may count from."""
        tag, rows = b"<%srow" % self._prefix, band.xml
        if not re.match(rb"[^>]*\sr=", rows):
            rows = b'%s r="%d"%s' % (tag, band.numbers[0] + 1, rows[len(tag) :])
        return b"%s%s</%ssheetData></%sworksheet>" % (self._head, rows, self._prefix, self._prefix)
