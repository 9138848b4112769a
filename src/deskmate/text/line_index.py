"""Where the lines of a text start."""

import re
from array import array
from bisect import bisect_right
from itertools import accumulate

_BLOCK, _FEW_BLOCKS = 1 << 15, 8
LINE_END = re.compile(r"\r\n|\r|\n")


class LineIndex:
    """Lines are only counted at first, block by block, which is fast. A block is indexed when it is asked about.

    A final line end starts a last, empty line here.
    """

    __slots__ = ("_all", "_blocks", "_bounds", "_first_lines", "_returns", "_text", "count")

    def __init__(self, text: str) -> None:
        self._text = text
        self._returns = "\r" in text
        self._bounds = [0]  # of the blocks, as offsets. None parts a CR from its LF.
        self._first_lines = [0]  # the line that each bound is in
        self._blocks: dict[int, array[int]] = {}
        while (start := self._bounds[-1]) < len(text) or len(self._bounds) == 1:
            end = min(start + _BLOCK, len(text))
            end += text.startswith("\r\n", end - 1)
            ends = text.count("\n", start, end)
            if self._returns:
                ends += text.count("\r", start, end) - text.count("\r\n", start, end)
            self._bounds.append(end)
            self._first_lines.append(self._first_lines[-1] + ends)
        self.count = self._first_lines[-1] + 1
        self._all: array[int] | None = None  # for a text of ordinary size, which is asked about most often
        if len(self._bounds) <= _FEW_BLOCKS:
            self._all = array("I", [0])
            for block in range(len(self._bounds) - 1):
                self._all += self._index(block)

    def start_of(self, line: int) -> int:
        """The end of the text, for a line past the last."""
        if line >= self.count:
            return len(self._text)
        if self._all:
            return self._all[line]
        if line <= 0:
            return 0
        block = bisect_right(self._first_lines, line - 1) - 1
        return self._starts_in(block)[line - 1 - self._first_lines[block]]

    def line_of(self, offset: int) -> int:
        if self._all:
            return bisect_right(self._all, offset) - 1
        block = bisect_right(self._bounds, offset, 1, len(self._bounds) - 1) - 1
        return self._first_lines[block] + bisect_right(self._starts_in(block), offset)

    def _starts_in(self, block: int) -> "array[int]":
        if block not in self._blocks:
            self._blocks[block] = self._index(block)
        return self._blocks[block]

    def _index(self, block: int) -> "array[int]":
        """The offset after each line end in a block."""
        start, end = self._bounds[block], self._bounds[block + 1]
        if self._returns:
            return array("I", [found.end() for found in LINE_END.finditer(self._text, start, end)])
        lengths = [len(line) + 1 for line in self._text[start:end].split("\n")[:-1]]
        return array("I", accumulate(lengths, initial=start))[1:]
