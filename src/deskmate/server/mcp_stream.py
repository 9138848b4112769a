"""One MCP connection, between the socket and the SDK. It does what the SDK leaves undone."""

import time
from contextlib import aclosing
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.server.runner import serve_dual_era_loop
from mcp.shared.message import SessionMessage
from mcp.shared.subscriptions import ResourceUpdated, ServerEvent, ToolsListChanged
from mcp_types import JSONRPCResponse, jsonrpc_message_adapter
from pydantic import ValidationError

from deskmate.base.parts import Parts
from deskmate.base.tasks import Background
from deskmate.compat.coc.event_methods import EventMethods
from deskmate.compat.coc.subscriptions import Subscriber, Subscriptions
from deskmate.server.auditor import Auditor
from deskmate.server.direct_calls import DirectCalls
from deskmate.server.mcp_server import McpServer
from deskmate.server.peer import Peer
from deskmate.server.recorder import Recorder
from deskmate.server.status import ServerStatus
from deskmate.settings.source import Config
from deskmate.tools.catalogue import Catalogue
from deskmate.wire import rpc
from deskmate.wire.recordings import Installation

_IDLE_TICK_SECONDS = 1.0


class _BatchReply:
    """The answers to a JSON array of requests, which go back as one array."""

    def __init__(self) -> None:
        self.awaited: set[rpc.Id] = set()
        self.answers: list[rpc.Message] = []


class McpStream:
    """Answers malformed lines, batches and coc's own methods, and hands the rest to the SDK."""

    def __init__(self, peer: Peer, parts: Parts, direct: DirectCalls) -> None:
        self._peer, self._parts, self._direct = peer, parts, direct
        self._batches: dict[rpc.Id, _BatchReply] = {}
        self._handshake: rpc.Id | None = None  # the id of `initialize`
        self._unanswered: set[rpc.Id] = set()
        self._answered_at = 0.0
        self._subscriptions = parts.get(Subscriptions)
        self._subscriber = Subscriber(peer.client, self._deliver, peer.send)
        self._tasks = Background()
        self._events = EventMethods(self._subscriptions, self._subscriber, self._send, self._tasks)
        self._recorder = Recorder(peer, parts.get(Installation), parts.get(Config), parts.get(Catalogue))

    async def run(self) -> None:
        to_sdk, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
        outgoing, from_sdk = anyio.create_memory_object_stream[SessionMessage]()
        server = self._parts.get(McpServer)
        with self._subscriptions.joined(self._peer, self._subscriber):
            async with aclosing(self._tasks), anyio.create_task_group() as group:
                group.start_soon(self._close_when_idle)
                group.start_soon(self._read, to_sdk)
                group.start_soon(self._write, from_sdk)
                await serve_dual_era_loop(
                    server.sdk, incoming, outgoing, lifespan_state=self._peer, init_options=server.options
                )
                group.cancel_scope.cancel()

    async def _read(self, to_sdk: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
        with to_sdk:
            try:
                while True:
                    received = await self._peer.receive()
                    if call := self._direct.begin(received):
                        call.add_done_callback(self._note_answer)
                        continue
                    for message in self._unbatch(received) if isinstance(received, list) else [received]:
                        if parsed := self._guard(message):
                            await to_sdk.send(parsed)
            except (EOFError, anyio.BrokenResourceError):
                pass

    async def _write(self, from_sdk: MemoryObjectReceiveStream[SessionMessage]) -> None:
        with from_sdk:
            async for item in from_sdk:
                if isinstance(message := item.message, JSONRPCResponse):  # its result is plain JSON already
                    self._send(rpc.result(message.id, message.result))
                else:
                    self._send(message.model_dump(mode="json", by_alias=True, exclude_unset=True))

    def _unbatch(self, messages: list[Any]) -> list[Any]:
        if not 0 < len(messages) <= rpc.BATCH_LIMIT:
            self._peer.send(rpc.error(None, rpc.INVALID_REQUEST, f"A batch holds 1 to {rpc.BATCH_LIMIT} messages"))
            return []
        batch = _BatchReply()
        for message in messages:
            if (ident := rpc.id_of(message)) is not None and "method" in message:
                batch.awaited.add(ident)
                self._batches[ident] = batch
        return messages

    def _guard(self, message: Any) -> SessionMessage | None:
        """The message for the SDK, unless it is answered here."""
        ident = rpc.id_of(message)
        try:
            parsed = jsonrpc_message_adapter.validate_python(message, by_name=False)
            if ident is None and "method" in message and "id" in message:
                raise ValueError
        except (ValidationError, ValueError):
            self._send(rpc.error(ident, rpc.INVALID_REQUEST, "Invalid request: not a JSON-RPC 2.0 message"))
            return None
        match message:
            case {"method": method, "id": _} if not self._peer.within_rate():
                self._parts.get(Auditor).note(self._peer, method, "over mcp.maxRequestsPerSecond")
                self._send(
                    rpc.error(ident, rpc.RATE_LIMITED, "Too many requests (mcp.maxRequestsPerSecond); slow down")
                )
                return None
            case {"method": "coc/status", "id": _}:
                self._send(rpc.result(ident, self._parts.get(ServerStatus).report(self._peer.client)))
                return None
            case {"method": "coc/subscribe" | "coc/unsubscribe" as method, "id": _}:
                self._events.answer(ident, method, message.get("params"))
                return None
            case {"method": "initialize", "params": {"clientInfo": {"name": str()} as info}}:
                self._handshake = ident
                self._peer.introduce(info)
            case {"params": {"_meta": {"io.modelcontextprotocol/clientInfo": info}}, "id": _}:
                self._peer.introduce(info)
            case {"method": "notifications/cancelled", "params": {"requestId": int(cancelled) | str(cancelled)}}:
                self._direct.cancel(cancelled)
                self._unanswered.discard(cancelled)
                self._settle(cancelled, None)
        if ident is not None and "method" in message:
            self._unanswered.add(ident)
        if "method" in message:
            self._recorder.asked(message)
        return SessionMessage(parsed)

    def _send(self, message: rpc.Message) -> None:
        ident = rpc.id_of(message)
        if ident is not None and "method" not in message:
            self._unanswered.discard(ident)
            self._note_answer()
            if ident == self._handshake and (revision := message.get("result", {}).get("protocolVersion")):
                self._direct.revision = revision if revision in rpc.HANDSHAKES else None
            self._recorder.answered(ident, message)
        if "method" in message or ident is None or not self._settle(ident, message):
            self._peer.send(message)

    def _note_answer(self, *_: object) -> None:
        self._answered_at = time.time()

    def _settle(self, ident: rpc.Id, answer: rpc.Message | None) -> bool:
        """Count a request of a batch as done. False if it is in none."""
        if not (batch := self._batches.pop(ident, None)):
            return False
        batch.awaited.discard(ident)
        batch.answers += [answer] if answer else []
        if batch.answers and not batch.awaited:
            self._peer.send(batch.answers)
        return True

    def _deliver(self, event: ServerEvent) -> None:
        """For the handshake era. In the later one, these go only to `subscriptions/listen` streams."""
        if isinstance(event, ResourceUpdated):
            self._peer.send(rpc.notification("notifications/resources/updated", {"uri": event.uri}))
        elif isinstance(event, ToolsListChanged) and self._handshake is not None:
            self._peer.send(rpc.notification("notifications/tools/list_changed"))

    async def _close_when_idle(self) -> None:
        """A client that awaits an answer or an event is not idle."""
        config = self._parts.get(Config)
        while True:
            limit = config.current.mcp.idle_timeout / 1000
            waiting = self._unanswered or self._direct.running or self._subscriber.topics
            quiet = 0 if waiting else time.time() - max(self._peer.active_at, self._answered_at)
            if 0 < limit <= quiet:
                self._peer.close()
                return
            await anyio.sleep(min(limit - quiet, _IDLE_TICK_SECONDS) if limit else _IDLE_TICK_SECONDS)
