"""A command's output, of which only the head and the tail are held."""

import asyncio
import re
import string

from deskmate.text.encoding import decode
from deskmate.text.wording import count, size

_HEAD = 9_000
_TAIL = 19_000
_WORD_LIMIT = 400
_WORD_BYTES = (string.ascii_letters + string.digits + "_-+/.=").encode()
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Output(asyncio.Protocol):
    """Receives a pipe's data, in bounded memory."""

    def __init__(self) -> None:
        self._head, self._tail = bytearray(), bytearray()
        self._lines = 0
        self.total = 0
        self.closed = asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.total += len(data)
        self._lines += data.count(b"\n")
        room = _HEAD - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[:-_TAIL]

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()

    def text(self) -> str:
        if self.total <= _HEAD + _TAIL:
            return _readable(self._head + self._tail)
        # Cut at line ends where there are some near, and else between words, since half a token would not be masked.
        head = self._head[: self._head.rfind(b"\n", _HEAD // 2) + 1] or _without_last_word(self._head)
        line_end = self._tail.find(b"\n", 0, _TAIL // 2)
        tail = self._tail[line_end + 1 :] if line_end >= 0 else _without_first_word(self._tail)
        lines = self._lines - head.count(b"\n") - tail.count(b"\n")
        gap = f"(cut short: {count(lines, 'line')}, {size(self.total - len(head) - len(tail))}, left out here)"
        return "\n".join([_readable(head).removesuffix("\n"), gap, _readable(tail)])


def _without_last_word(data: bytearray) -> bytearray:
    data = data[:-_WORD_LIMIT] + data[-_WORD_LIMIT:].rstrip(_WORD_BYTES)
    return bytearray(re.sub(rb"[\xc0-\xff][\x80-\xbf]{0,3}\Z", b"", data))


def _without_first_word(data: bytearray) -> bytearray:
    data = data[:_WORD_LIMIT].lstrip(_WORD_BYTES) + data[_WORD_LIMIT:]
    return data.lstrip(bytes(range(0x80, 0xC0)))


def _readable(data: bytes | bytearray) -> str:
    return _COLOURS.sub("", decode(bytes(data)).text).replace("\0", "␀")
