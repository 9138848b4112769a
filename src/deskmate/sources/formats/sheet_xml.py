"""Starting in the middle of a sheet's XML. Finding a row by its tag is far faster than parsing up to it."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any

_ROW = re.compile(rb"<(?:\w{1,20}:)?row r=\"(\d{1,7})\"")
_ROWS = re.compile(rb"<(?:\w{1,20}:)?sheetData>")
_CHUNK = 1 << 20
_OVERLAP = 64


def last_row(source: IO[bytes]) -> int:
    """1-based. It may be empty. 0 if rows do not begin with their number."""
    with source:
        return max((number for number, _ in _row_starts(source)), default=0)


def from_row(source: IO[bytes], first: int) -> IO[bytes]:
    """The same XML without the rows before the 1-based `first`, or whole if they cannot be told apart."""
    head = source.read(_CHUNK)
    source.seek(0)
    if first > 1 and (opening := _ROWS.search(head)):
        before = 0
        for number, offset in _row_starts(source):
            if number >= first:
                break
            before = offset
        source.seek(before)
        if before:
            return io.BufferedReader(_Joined(head[: opening.end()], source))
    return source


def _row_starts(source: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Numbers and offsets. One near the end of a chunk may come twice."""
    start, data = 0, b""
    while chunk := source.read(_CHUNK):
        kept = data[-_OVERLAP:]
        start, data = start + len(data) - len(kept), kept + chunk
        for found in _ROW.finditer(data):
            yield int(found[1]), start + found.start()


class _Joined(io.RawIOBase):
    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
