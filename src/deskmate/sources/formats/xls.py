"""What calamine leaves out of an xls file: which formulas were never calculated."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from deskmate.sources.formats.grid import Uncalculated
from deskmate.sources.formats.sheet_xml import Area

_FORMULA, _SHEET, _CALCULATED_BY = 0x06, 0x85, 0x1C1
_RECORD = struct.Struct("<HH")


def uncalculated_cells(file: IO[bytes]) -> dict[int, list[tuple[Area, object]]]:
    """By the sheet's position.

    The format has no way to leave a result out, so a program that cannot calculate stores 0 or an empty text. Those
    are placeholders if no formula has another result, and no program has signed as the one that calculated them.
    """
    stream, starts = _workbook_stream(file), list[int]()
    cells = defaultdict[int, list[tuple[Area, object]]](list)
    for offset, kind, data in _records(stream):
        if kind == _CALCULATED_BY and any(data[4:]):
            return {}
        if kind == _SHEET:
            starts.append(int.from_bytes(data[:4], "little"))
        elif kind == _FORMULA and len(data) >= 14:
            row, column, result = struct.unpack_from("<HH2x8s", data)
            if any(result) and not (result[0] == 3 and result.endswith(b"\xff\xff")):
                return {}
            if start := max((start for start in starts if start < offset), default=0):
                area = Area(range(row, row + 1), range(column, column + 1))
                cells[starts.index(start)].append((area, Uncalculated("=…")))
    return cells


def _workbook_stream(file: IO[bytes]) -> bytes:
    from olefile import OleFileIO

    try:
        container = OleFileIO(file)
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())
    except OSError as error:
        raise ValueError(error) from None


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The offset, kind and data of those that matter here."""
    offset = 0
    while offset + _RECORD.size <= len(stream):
        kind, length = _RECORD.unpack_from(stream, offset)
        offset += _RECORD.size
        if kind in (_FORMULA, _SHEET, _CALCULATED_BY):
            yield offset, kind, stream[offset : offset + length]
        offset += length
