"""This worker's connections to workspace servers: one for each root, shared by all tokens and requests."""

import asyncio
import contextlib
import itertools
import os
import socket
import time
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from mcp.shared.exceptions import MCPError

from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import Background
from deskmate.bridge.attach import Selector, attach
from deskmate.wire import relay, rpc

Notify = Callable[[str, Any], Awaitable[None]]
_IDLE_SECONDS = 300
_LINE_LIMIT = 1 << 30
_BACKLOG_LIMIT = 1024


class UpstreamError(MCPError):
    """The workspace server did not answer a request, and so may have no audit line for it."""


class _Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._numbers = itertools.count(1)
        self._inboxes: dict[int, asyncio.Queue[rpc.Message]] = {}
        self._used_at = time.monotonic()

    @property
    def open(self) -> bool:
        return not self._writer.is_closing()

    @property
    def idle(self) -> bool:
        return not self._inboxes and time.monotonic() - self._used_at > _IDLE_SECONDS

    def send(self, message: rpc.Message) -> None:
        if self.open:
            self._writer.write(msgspec.json.encode(message) + b"\n")

    async def request(self, params: rpc.Message, notify: Notify | None) -> dict[str, Any]:
        number = next(self._numbers)
        inbox = self._inboxes[number] = asyncio.Queue()
        try:
            self.send(rpc.request(number, relay.REQUEST, params))
            while told := (message := await inbox.get()).get("params"):
                if notify:
                    await notify(told["method"], told["params"])
        except RecursionError:
            raise UpstreamError(rpc.PARSE_ERROR, "Parse error: nested too deep") from None
        finally:
            self._abandon(number)
            self._used_at = time.monotonic()
        if error := message.get("error"):
            unserved = message["id"] is None or error["code"] in (rpc.PARSE_ERROR, rpc.INVALID_REQUEST)
            raise (UpstreamError if unserved else MCPError)(error["code"], error["message"], error.get("data"))
        result: dict[str, Any] = message["result"]
        return result

    async def run(self) -> None:
        """Hand out what arrives. It never waits for a client, so a slow one holds up no other."""
        try:
            with contextlib.suppress(OSError):
                while (line := await self._reader.readline()).endswith(b"\n"):
                    self._deliver(msgspec.json.decode(line))
        finally:
            self.close()

    def close(self) -> None:
        self._writer.close()
        while self._inboxes:
            self._inboxes.popitem()[1].put_nowait(rpc.error(None, rpc.UNAVAILABLE, rpc.LOST))

    def _deliver(self, message: rpc.Message) -> None:
        match message:
            case {"method": relay.NOTIFY, "params": {"relay": int(number)}} if inbox := self._inboxes.get(number):
                inbox.put_nowait(message)
                if inbox.qsize() > _BACKLOG_LIMIT:
                    inbox.put_nowait(rpc.error(None, rpc.UNAVAILABLE, "The client reads too slowly"))
                    self._abandon(number)
            case {"id": int(number)} if number in self._inboxes:
                self._inboxes.pop(number).put_nowait(message)

    def _abandon(self, number: int) -> None:
        if self._inboxes.pop(number, None):
            self.send(rpc.notification(relay.ABANDON, {"relay": number}))


class Workspaces:
    """A request is sent once. If its server dies it fails, and the next one starts a new server."""

    def __init__(self) -> None:
        self._connections: dict[str, _Connection] = {}
        self._opening: dict[str, asyncio.Future[_Connection]] = {}
        self._tasks = Background()

    async def request(self, root: str, params: rpc.Message, notify: Notify | None = None) -> dict[str, Any]:
        """Raises `MCPError`."""
        return await (await self._connection(root)).request(params, notify)

    async def tell(self, root: str, method: str, params: rpc.Message) -> None:
        with contextlib.suppress(MCPError):
            (await self._connection(root)).send(rpc.notification(method, params))

    async def aclose(self) -> None:
        await self._tasks.aclose()

    async def _connection(self, root: str) -> _Connection:
        connection = self._connections.get(root)
        if connection and connection.open:
            return connection
        if root not in self._opening:
            self._opening[root] = asyncio.create_task(self._open(root))
        connection = await asyncio.shield(self._opening[root])
        if not connection.open:
            raise UpstreamError(rpc.UNAVAILABLE, "The workspace server went away before this call. Ask again.")
        return connection

    async def _open(self, root: str) -> _Connection:
        try:
            link = await asyncio.to_thread(_attach, root)
            connection = self._connections[root] = _Connection(
                *await asyncio.open_connection(sock=link, limit=_LINE_LIMIT)
            )
        except (DeskmateError, OSError) as error:
            raise UpstreamError(rpc.UNAVAILABLE, f"The workspace is not available: {error}") from None
        finally:
            del self._opening[root]
        self._tasks.spawn(connection.run())
        self._tasks.spawn(_close_when_idle(connection))
        return connection


def _attach(root: str) -> socket.socket:
    """The server for exactly this root, never one above it. It is detached, and so outlives this worker."""
    link = attach(Selector(root, folder=root), {"role": "gateway", "env": dict(os.environ)})
    link.lines.close()
    return link.socket


async def _close_when_idle(connection: _Connection) -> None:
    """So that a server which nobody uses can exit."""
    while connection.open and not connection.idle:
        await asyncio.sleep(30)
    connection.close()
