"""One connection: its frames, its limits, and who is at the other end."""

import asyncio
import contextlib
import json
import secrets
import time
from typing import Any

import msgspec

from deskmate.base.author import Author
from deskmate.masking import mask_json, may_hold_secret
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.wire import rpc

_NESTING_LIMIT = 100
_STRANGER_FRAME_LIMIT = 1 << 20
_BACKLOG_LIMIT = 64 << 20
_EVENT_BACKLOG_LIMIT = 4 << 20


class Peer:
    """The server's end of one connection."""

    def __init__(self, number: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, config: Config) -> None:
        self.number = number
        self.role = ""  # set by authentication: mcp, editor, control or gateway
        self.client = Client()
        self.info: dict[str, Any] = {}
        self.connected_at = self.active_at = time.time()
        self._reader, self._writer, self._config = reader, writer, config
        self._credit, self._credit_at = float("inf"), time.monotonic()
        self._nonce = secrets.token_hex(8)
        self._held: list[Any] = []
        self._pieces: list[bytes] = []  # of the line being read, kept here so that `receive` may be cancelled
        self._length = 0
        self._event_bytes = 0  # at most this much of the backlog is notifications

    @property
    def author(self) -> Author:
        """A team token, else the caller that our bridge names, else a coc client's process, else the connection."""
        if token := self.client.token:
            return Author(f"token:{token.name.casefold()}", token.name)
        name = " ".join(str(self.info.get("name") or "a client").split())[:100]
        match self.info:
            case {"caller": str(caller)} if caller:
                return Author(f"caller:{caller[:100]}", name)
            case {"pid": int(pid)} if started := _start_of(pid):
                return Author(f"process:{pid}:{started}", name)
        return Author(f"connection:{self._nonce}", name)

    def introduce(self, client_info: object) -> None:
        """Take in what `initialize`, or in the era without that each request, says of the client."""
        if isinstance(client_info, dict) and isinstance(name := client_info.get("name"), str):
            self.info |= {"name": name[:100], "version": str(client_info.get("version"))[:100]}

    def describe(self) -> dict[str, Any]:
        times = {"connectedAt": int(self.connected_at * 1000), "lastActiveAt": int(self.active_at * 1000)}
        return {"id": self.number, **{key: self.info.get(key) for key in ("pid", "name", "version")}, **times}

    async def receive(self) -> Any:
        """The next line's JSON. A line that is malformed or too long is answered here. Raises `EOFError`."""
        while not self._held:
            line = await self._line()
            self.active_at = time.time()
            if not line.strip():
                continue
            try:
                message = msgspec.json.decode(line)
                if message is not None and not _too_deep(message):
                    return message
                problem = "the message is null" if message is None else f"nested over {_NESTING_LIMIT} deep"
            except RecursionError:
                problem = f"nested over {_NESTING_LIMIT} deep"
            except (msgspec.DecodeError, UnicodeError) as error:
                if not self.role and (greeting := _greeting_with_raw_bytes(line)):
                    return greeting
                problem = str(error)
            # Its sender may take it for good JSON, as with half an emoji in a string, and wait for each answer.
            awaited = [rpc.id_of(item) for item in rpc.messages_in(line) if "method" in item and "id" in item]
            for ident in awaited[: rpc.BATCH_LIMIT] or [rpc.guess_id(line, line)]:
                self.send(rpc.error(ident, rpc.PARSE_ERROR, f"Parse error: {problem}"))
        return self._held.pop()

    def put_back(self, message: Any) -> None:
        """Have the next `receive` return this."""
        self._held.append(message)

    def send(self, message: rpc.Message | list[rpc.Message]) -> None:
        """Never waits. A peer that has stopped reading is cut off before it can use up our memory."""
        backlog, data = self._writer.transport.get_write_buffer_size(), _encode(message)
        # Every answer, error and event leaves here. Only editors get real text, since they put it in buffers.
        if self.role != "editor" and may_hold_secret(data):
            data = _encode(mask_json(json.loads(data)))
        self._event_bytes = min(self._event_bytes, backlog)
        if backlog > _BACKLOG_LIMIT or self._event_bytes > _EVENT_BACKLOG_LIMIT:
            self.cut_off()
        if isinstance(message, dict) and "id" not in message:
            self._event_bytes += len(data)
        if not self._writer.is_closing():
            self._writer.write(data)

    def within_rate(self) -> bool:
        """A token bucket that holds one second's worth."""
        rate, now = self._config.current.mcp.max_requests_per_second, time.monotonic()
        self._credit, self._credit_at = min(rate, self._credit + (now - self._credit_at) * rate), now
        if rate and self._credit < 1:
            return False
        self._credit = self._credit - 1 if rate else float("inf")
        return True

    def close(self) -> None:
        self._writer.close()

    def cut_off(self) -> None:
        """Close at once, dropping what is unsent."""
        self._writer.transport.abort()

    async def _line(self) -> bytes:
        while True:
            if self._writer.is_closing():  # what a peer sent before it was cut off is not acted on
                raise EOFError
            try:
                piece = await self._reader.readuntil(b"\n")
            except asyncio.LimitOverrunError as full:
                piece = await self._reader.readexactly(full.consumed)
            except (asyncio.IncompleteReadError, OSError):
                raise EOFError from None
            limit = self._config.current.mcp.frame_max_bytes if self.role else _STRANGER_FRAME_LIMIT
            self._length += len(piece)
            if self._length > limit + 1:
                del self._pieces[1:-1]
            self._pieces.append(piece)
            if piece.endswith(b"\n"):
                pieces, length, self._pieces, self._length = self._pieces, self._length, [], 0
                if length <= limit + 1:
                    return b"".join(pieces)
                self.send(rpc.too_long(pieces[0], b"".join(pieces[-2:]), limit))


def _start_of(pid: int) -> int | None:
    """When a process began, which tells it from a later one with its number."""
    import psutil

    try:
        return round(psutil.Process(pid).create_time())
    except (psutil.Error, ValueError, OverflowError):
        return None


def _encode(message: rpc.Message | list[rpc.Message]) -> bytes:
    try:
        return msgspec.json.encode(message) + b"\n"
    except UnicodeEncodeError:  # it names a path that is not Unicode
        return rpc.encode(message)


def _greeting_with_raw_bytes(line: bytes) -> rpc.Message | None:
    """An environment, or a path, need not be Unicode. Python's JSON carries such bytes as halves of surrogate pairs."""
    match rpc.messages_in(line):
        case [{"method": "coc/auth", "params": dict(params)} as greeting]:
            with contextlib.suppress(UnicodeEncodeError, RecursionError):
                msgspec.json.encode(greeting | {"params": params | {"env": None, "delegatedBy": None}})
                return greeting
    return None


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_NESTING_LIMIT + 1):
        containers = (
            item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
        )
        if not (level := [inner for items in containers for inner in items if isinstance(inner, dict | list)]):
            return False
    return True


class Peers:
    """The authenticated connections."""

    def __init__(self) -> None:
        self.all: list[Peer] = []
        self.last_left = time.monotonic()

    def having(self, role: str) -> list[Peer]:
        return [peer for peer in self.all if peer.role == role]

    @property
    def in_use(self) -> bool:
        return any(peer.role != "control" for peer in self.all)

    def remove(self, peer: Peer) -> None:
        self.all.remove(peer)
        if peer.role != "control":
            self.last_left = time.monotonic()
