"""The editor's two pipes. Whatever the servers do, its writes are always read."""

import contextlib
import json
import os
import queue
import re
import sys
import threading
from collections.abc import Callable

from deskmate.base.errors import BadInput
from deskmate.system.processes import has_input
from deskmate.wire import rpc

_LENGTH = re.compile(rb"content-length: *(\d{1,12})", re.IGNORECASE)
_HEADER_LIMIT = 4096
_BODY_LIMIT = 256 << 20


def serialise(message: rpc.Message) -> bytes:
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


class Outbox:
    """Writes on a thread of its own, so that the sender never waits for a reader."""

    def __init__(self, write: Callable[[bytes], object]) -> None:
        self._write = write
        self._queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._queued = self._written = 0
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def backlog(self) -> int:
        return self._queued - self._written

    def put(self, data: bytes) -> None:
        self._queued += len(data)
        self._queue.put(data)

    def close(self, patience: float = 0) -> None:
        self._queue.put(None)
        self._thread.join(patience)

    def _run(self) -> None:
        with contextlib.suppress(OSError):
            while data := self._queue.get():
                self._write(data)
                self._written += len(data)


class Stdio:
    """LSP frames on standard input and output."""

    def __init__(self) -> None:
        self._outbox = Outbox(self._write)
        self._pending = bytearray()
        self._ended = False
        self._turn = threading.Condition()

    def send(self, message: rpc.Message) -> None:
        body = serialise(message)
        self._outbox.put(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def serve(self, handle: Callable[[object], bool]) -> None:
        """Hand over each message, until the input ends or `handle` returns false."""
        try:
            while not self._ended:
                has_input(None)
                with self._turn:
                    chunk = os.read(0, 1 << 20)
                    self._pending += chunk
                    self._ended = not chunk
                    while not self._ended and (body := self._next_body()) is not None:
                        self._ended = not handle(_parse(body))
                    self._turn.notify_all()
        finally:
            self._outbox.close(1)

    def drain(self) -> None:
        """Return when all that the editor has written so far has been handed over."""
        with self._turn:
            self._turn.wait_for(lambda: self._ended or not has_input(0))

    def _next_body(self) -> bytes | None:
        start = self._pending.find(b"\r\n\r\n", 0, _HEADER_LIMIT) + 4
        if start < 4 and len(self._pending) < _HEADER_LIMIT:
            return None
        length = _LENGTH.search(self._pending, 0, start)
        if not length or int(length[1]) > _BODY_LIMIT:
            raise BadInput("each message needs a Content-Length header of at most 256 MiB")
        end = start + int(length[1])
        if len(self._pending) < end:
            return None
        body = bytes(self._pending[start:end])
        del self._pending[:end]
        return body

    @staticmethod
    def _write(data: bytes) -> None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


def _parse(body: bytes) -> object:
    try:
        return json.loads(body.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
