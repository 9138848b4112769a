"""Matching lines, taken from ripgrep's output as it comes, in flat memory."""

import os
import re
from typing import NamedTuple

from deskmate.text.positions import column_at

_REACH = 2048  # the bytes that are kept on either side of a match's start
_NAMED_HEAD = re.compile(rb"([^\0]+)\0(\d+):(\d+):")
_BARE_HEAD = re.compile(rb"()(\d+):(\d+):")
_CONTINUATIONS = bytes(range(0x80, 0xC0))
_BELOW_FOUR_BYTES = bytes(range(0xF0))


class LineMatch(NamedTuple):
    """A matching line. Of a very long one, `text` is the part around the match."""

    path: str
    line: int  # 0-based
    column: int  # in code points, from the start of `text`
    text: str
    mark: str = ""
    cut: int = 0  # the UTF-16 units of the line that come before `text`


class MatchReader:
    """Passes over `skip` lines and keeps the next `limit`. To skip, the output must be without file names."""

    def __init__(self, skip: int, limit: int, *, named: bool) -> None:
        self._skip, self._limit, self._head = skip, limit, _NAMED_HEAD if named else _BARE_HEAD
        self.named = named
        self.skipped = 0
        self.matches: list[LineMatch] = []
        self._rest = b""  # the start of a line's head
        self._line: _Line | None = None

    @property
    def full(self) -> bool:
        return len(self.matches) >= self._limit

    def feed(self, chunk: bytes) -> None:
        data, at = self._rest + self._pass_over(chunk), 0
        self._rest = b""
        while at < len(data) and not self.full:
            if not self._line:
                if not (head := self._head.match(data, at)):
                    self._rest = data[at:]
                    return
                self._line, at = _Line(os.fsdecode(head[1]), int(head[2]) - 1, int(head[3]) - 1), head.end()
            end = data.find(b"\n", at)
            self._line.add(data[at : len(data) if end < 0 else end])
            if end < 0:
                return
            self.matches.append(self._line.match())
            self._line, at = None, end + 1

    def _pass_over(self, chunk: bytes) -> bytes:
        if not (left := self._skip - self.skipped):
            return chunk
        ends = chunk.count(b"\n")
        self.skipped += min(ends, left)
        return chunk.split(b"\n", left)[-1] if ends >= left else b""


class _Line:
    """One line, as its pieces arrive."""

    def __init__(self, path: str, line: int, column: int) -> None:
        self._path, self._line = path, line
        self._column = min(column, _REACH)
        self._to_drop = column - self._column
        self._cut = 0
        self._kept = b""

    def add(self, piece: bytes) -> None:
        if self._to_drop:
            dropped, piece = piece[: self._to_drop], piece[self._to_drop :]
            self._to_drop -= len(dropped)
            self._cut += len(dropped.translate(None, _CONTINUATIONS)) + len(dropped.translate(None, _BELOW_FOUR_BYTES))
        self._kept += piece[: 2 * _REACH - len(self._kept)]

    def match(self) -> LineMatch:
        kept = self._kept.lstrip(_CONTINUATIONS) if self._cut else self._kept  # the rest of a character that was cut
        text = kept.decode(errors="replace").removesuffix("\r")
        column = column_at(text, self._column - (len(self._kept) - len(kept)), "utf-8")
        return LineMatch(self._path, self._line, column, text, cut=self._cut)
