"""Ordinary tool calls, answered without the MCP SDK. Loading it takes longer than most calls, and it slows each."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import msgspec

from deskmate.base.errors import TimedOut, UnknownTool
from deskmate.bridge.session_state import played
from deskmate.server.auditor import Auditor
from deskmate.server.peer import Peer
from deskmate.server.tool_calls import ToolCalls, error_code
from deskmate.settings.source import Config
from deskmate.tools.catalogue import TOOLS
from deskmate.wire import rpc

log = logging.getLogger(__name__)
_KEPT_LIMIT = 16
_READ_ONLY = frozenset(tool.name for tool in TOOLS if tool.read_only)


class _CallMeta(msgspec.Struct, rename="camel"):
    progress_token: int | str | None = None


class _CallParams(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] = {}
    meta: _CallMeta = msgspec.field(name="_meta", default_factory=_CallMeta)


class _PlainCall(msgspec.Struct, forbid_unknown_fields=True):
    jsonrpc: Literal["2.0"]
    id: int | str
    method: Literal["tools/call"]
    params: _CallParams


class DirectCalls:
    """Answers the plainly well-formed calls of one connection, once its revision is known. The rest is the SDK's."""

    def __init__(self, peer: Peer, calls: ToolCalls, auditor: Auditor, config: Config) -> None:
        self._peer, self._calls, self._auditor, self._config = peer, calls, auditor, config
        self.revision: str | None = None  # if a handshake has settled it
        self.kept: list[Any] = []
        self.running: dict[rpc.Id, asyncio.Task[None]] = {}

    async def read(self, began: Callable[[asyncio.Task[None]], None]) -> None:
        """Until the SDK has loaded, for a client that is not waiting for the handshake's answers.

        Returns when a message has come that needs the SDK. Raises `EOFError`.
        """
        while len(self.kept) < _KEPT_LIMIT:
            message = await self._peer.receive()
            if task := self.begin(message):
                began(task)
                continue
            self.kept.append(message)
            if not self._can_wait(message):
                return

    def begin(self, message: Any) -> asyncio.Task[None] | None:
        """None if the message is not one to answer here."""
        if not (call := self._plain_call(message)):
            return None
        self.running[call.id] = task = asyncio.create_task(self._answer(call))
        return task

    def cancel(self, ident: rpc.Id) -> None:
        if task := self.running.pop(ident, None):
            task.cancel()

    def close(self) -> None:
        for ident in list(self.running):
            self.cancel(ident)

    def _can_wait(self, message: Any) -> bool:
        match message:
            case {"method": "initialize", "id": ident, "params": {"protocolVersion": revision} as params}:
                self._peer.introduce(params.get("clientInfo"))
                self.revision = revision if played(ident) and revision in rpc.HANDSHAKES else None
                return self.revision is not None
            case {"method": "notifications/cancelled", "params": {"requestId": int(ident) | str(ident)}}:
                self.cancel(ident)
                return True
            case {"method": "notifications/initialized"}:
                return True
            case {"id": ident}:
                return played(ident)
        return False

    def _plain_call(self, message: Any) -> _PlainCall | None:
        """A team token's call is left to the SDK too, whose middleware guards unsaved text. So is one that may have to
        ask the user."""
        client = self._peer.client
        if not self.revision or client.token or not client.sees_editor:
            return None
        try:
            call = msgspec.convert(message, _PlainCall)
        except msgspec.ValidationError:
            return None
        if call.params.name not in _READ_ONLY and self._config.refresh().review.mode == "before":
            return None
        return call if call.id not in self.running and self._peer.within_rate() else None

    async def _answer(self, call: _PlainCall) -> None:
        params, token = call.params, call.params.meta.progress_token

        async def report(tick: int, text: str) -> None:
            told = {"progressToken": token, "progress": tick, "message": text}
            self._peer.send(rpc.notification("notifications/progress", told))

        reporter = None if token is None else report
        work = partial(self._calls.answer, params.name, params.arguments, self._peer, self.revision or "", reporter)
        try:
            asked = {"name": params.name, "arguments": params.arguments}
            self._peer.send(rpc.result(call.id, await self._auditor.audit(self._peer, call.method, asked, work)))
        except (UnknownTool, TimedOut) as error:
            self._peer.send(rpc.error(call.id, error_code(error), str(error)))
        except Exception as error:
            log.exception("%s failed", params.name)
            self._peer.send(rpc.error(call.id, rpc.INTERNAL_ERROR, f"deskmate failed with {type(error).__name__}"))
        finally:
            self.running.pop(call.id, None)
