"""JSON-RPC with one language server process."""

import asyncio
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from deskmate.base.errors import Rejected, ServerFailed
from deskmate.base.processes import Child
from deskmate.base.signal import Signal
from deskmate.base.tasks import Background
from deskmate.wire import rpc

Handler = Callable[[Any], Any | Awaitable[Any]]
_MESSAGE_LIMIT = 256 << 20
_FAULT = re.compile(r"^(?:\w*Error|error|fatal|panic)\b|panicked at")  # says more than the stack trace after it


class _Envelope(msgspec.Struct):
    """Any message. A result stays as bytes until the one who asked says what shape it has."""

    id: int | str | UnsetType | None = UNSET
    method: str | None = None
    params: Any = None
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: Any = None


@cache
def _decoder(shape: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(shape, strict=False)


class Connection:
    """The process's death, or a broken stream, fails all that is pending."""

    def __init__(self, name: str, child: Child) -> None:
        assert child.process.stdin and child.process.stdout and child.process.stderr
        self.name, self.pid = name, child.process.pid
        self.handlers: dict[str, Handler] = {}  # for its requests and notifications
        self.ended: Signal[[str]] = Signal()
        self.failure: str | None = None
        self.abandoned: dict[object, float] = {}  # requests that we gave up on and it has not answered, and when
        self.last_heard = time.monotonic()
        self.idle_since: int | None = None  # the time in ns at which it had dealt with all that we have sent
        self._last_sent: object = None  # the id, if the last message was a request
        self._child, self._stdin = child, child.process.stdin
        self._pending: dict[object, asyncio.Future[msgspec.Raw]] = {}
        self._count = 0
        self._stderr: deque[bytes] = deque(maxlen=2)
        self._tasks = Background()
        self._tasks.spawn(self._read(child.process.stdout))
        self._tasks.spawn(self._keep_stderr(child.process.stderr))
        self._exit = self._tasks.spawn(child.process.wait())
        self._tasks.spawn(self._watch_exit())

    async def request(self, method: str, params: object, shape: Any = Any) -> Any:
        """The result, as a value of the type `shape`."""
        if self.failure:
            raise ServerFailed(self.failure)
        self._count += 1
        ident = self._count
        self._pending[ident] = answer = asyncio.get_running_loop().create_future()
        self._send({"id": ident, "method": method, "params": params})
        try:
            return _decoder(shape).decode(await answer)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Rejected(f"{self.name} gave a malformed answer to {method}: {error}", 0) from None
        finally:
            if self._pending.pop(ident, None):
                self.abandoned[ident] = time.monotonic()
                self.notify("$/cancelRequest", {"id": ident})

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def close(self, reason: str) -> None:
        if self.failure:
            return
        self.failure = reason
        self._child.close()
        self._stdin.close()
        pending, self._pending = self._pending, {}
        for answer in pending.values():
            if not answer.done():
                answer.set_exception(ServerFailed(reason))
        self.ended.emit(reason)

    def _send(self, message: rpc.Message) -> None:
        if not self.failure and not self._stdin.is_closing():
            self.idle_since, self._last_sent = None, message.get("id") if "method" in message else None
            body = msgspec.json.encode({"jsonrpc": "2.0", **message})
            self._stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def _read(self, stream: asyncio.StreamReader) -> None:
        try:
            while True:
                header = (await stream.readuntil(b"\r\n\r\n")).lower()
                if b"content-length:" not in header:  # a program may print between its messages
                    continue
                length = int(header.rpartition(b"content-length:")[2].partition(b"\r\n")[0])
                if length > _MESSAGE_LIMIT:
                    raise ValueError("a message of over 256 MiB")
                self._receive(_decoder(_Envelope).decode(await stream.readexactly(length)))
        except asyncio.IncompleteReadError:
            await asyncio.sleep(0.5)  # an exit, if that is what this is, gives the better message
            self.close(f"{self.name} closed its output")
        except Exception as error:
            self.close(f"{self.name} sent something that is not LSP ({error})")

    async def _watch_exit(self) -> None:
        process = self._child.process
        while process.returncode is None:  # `wait` alone can last for as long as a grandchild holds the pipes
            await asyncio.wait([self._exit], timeout=0.25)
        lines = b"".join(self._stderr).decode(errors="replace").strip().split("\n")
        said = next((line for line in reversed(lines) if _FAULT.search(line)), lines[-1]).strip()[-300:]
        self.close(f"{self.name} exited with status {process.returncode}" + (f" ({said})" if said else ""))

    async def _keep_stderr(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(1 << 14):
            self._stderr.append(chunk)

    def _receive(self, message: _Envelope) -> None:
        self.last_heard = time.monotonic()
        if message.method is None:
            self._take_answer(message)
        elif handler := self.handlers.get(message.method):
            outcome = handler(message.params or {})
            if asyncio.iscoroutine(outcome):
                self._tasks.spawn(self._answer_later(message, outcome))
            elif message.id is not UNSET:
                self._send(rpc.result(message.id, outcome))
        elif message.id is not UNSET:
            self._send(rpc.error(message.id, rpc.UNKNOWN_METHOD, f"{message.method} is not supported"))

    def _take_answer(self, message: _Envelope) -> None:
        self.abandoned.pop(message.id, None)
        answer = self._pending.pop(message.id, None)
        if answer and message.id == self._last_sent and not self._pending and not self.abandoned:
            self.idle_since = time.time_ns()
        if not answer or answer.done():
            return
        if message.error:
            error = message.error if isinstance(message.error, dict) else {"message": message.error}
            answer.set_exception(Rejected(f"{self.name}: {error.get('message')}", error.get("code", 0)))
        else:
            answer.set_result(message.result)

    async def _answer_later(self, message: _Envelope, outcome: Awaitable[Any]) -> None:
        result = await outcome
        if message.id is not UNSET:
            self._send(rpc.result(message.id, result))
