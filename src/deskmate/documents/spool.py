"""Keeping the content of a wide edit out of memory."""

import tempfile
import threading
import weakref
from typing import IO, NamedTuple

from deskmate.text.encoding import Decoded

_IN_MEMORY = 4 << 20  # bytes


class Spool:
    """A file without a name, which lasts as long as anything in it is referred to. Any thread may use it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._file: IO[bytes] | None = None
        self._total = 0
        self._lock = threading.Lock()

    def keep(self, data: bytes) -> "bytes | Spooled":
        """The first few megabytes stay as they are, and so does what the disk has no room for."""
        with self._lock:
            self._total += len(data)
            if self._total <= _IN_MEMORY:
                return data
            try:
                file = self._file or self._open()
                start = file.seek(0, 2)
                return Spooled(self, start, len(data)) if file.write(data) == len(data) else data
            except OSError:
                return data

    def read(self, start: int, size: int) -> bytes:
        assert self._file
        with self._lock:
            self._file.seek(start)
            data = self._file.read(size)
        if len(data) != size:
            raise OSError("a temporary file was cut short")
        return data

    def _open(self) -> IO[bytes]:
        self._file = tempfile.TemporaryFile(buffering=0, dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        return self._file


class Spooled:
    """Bytes in a spool. They are read each time that they are asked for."""

    __slots__ = ("_size", "_spool", "_start")

    def __init__(self, spool: Spool, start: int, size: int) -> None:
        self._spool, self._start, self._size = spool, start, size

    def __bytes__(self) -> bytes:
        return self._spool.read(self._start, self._size)

    def __len__(self) -> int:
        return self._size

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, bytes | Spooled):
            return NotImplemented
        return self is other or (len(self) == len(other) and bytes(self) == bytes(other))

    def __hash__(self) -> int:
        return hash(bytes(self))


class SpooledText(NamedTuple):
    """The text of a file whose bytes are in a spool."""

    content: Spooled
    encoding: str
    bom: bytes

    def decoded(self) -> Decoded:
        text = bytes(self.content)[len(self.bom) :].decode(self.encoding, "replace")
        return Decoded(text, self.encoding, self.bom)
