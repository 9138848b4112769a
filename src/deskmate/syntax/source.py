"""A text as the parser reads it, in UTF-8."""

import re
from array import array
from bisect import bisect_left

from deskmate.text.positions import Span

_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_LONE_RETURN = re.compile(rb"\r(?!\n)")


class EncodedText:
    """Converts between the parser's byte offsets and our offsets, which count code points."""

    def __init__(self, text: str) -> None:
        self.text = text
        data = text.encode("utf-8", "replace")
        self.data = _LONE_RETURN.sub(b"\n", data) if b"\r" in data else data
        self._size = len(data)
        if not self.data.endswith(b"\n"):  # some grammars need it, and no offset shows it
            self.data += b"\n"
        # Each byte that continues a character, and the offset of that character.
        self._extra_bytes = array("I")
        if len(data) != len(text):
            self._extra_bytes.extend(found.start() for found in _CONTINUATION.finditer(data))
        self._owners = array("I", (byte - index - 1 for index, byte in enumerate(self._extra_bytes)))

    def offset(self, byte: int) -> int:
        return min(byte, self._size) - bisect_left(self._extra_bytes, byte)

    def byte(self, offset: int) -> int:
        return offset + bisect_left(self._owners, offset)

    def span(self, start_byte: int, end_byte: int) -> Span:
        if not self._extra_bytes and end_byte <= self._size:
            return Span(start_byte, end_byte)
        return Span(self.offset(start_byte), self.offset(end_byte))
