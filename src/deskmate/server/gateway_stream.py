"""A gateway worker's connection. Each request on it carries a team token, and has that token's rights alone.

The token is checked here as well as in the gateway, so the connection itself grants nothing.
"""

import asyncio
import copy
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import anyio
import msgspec
from mcp.server.connection import Connection
from mcp.server.runner import modern_error_data, serve_one
from mcp.shared.exceptions import MCPError, NoBackChannelError
from mcp.shared.jsonrpc_dispatcher import progress_token_from_params
from mcp.shared.message import MessageMetadata
from mcp.shared.transport_context import TransportContext

from deskmate.base.errors import Denied, DeskmateError
from deskmate.base.tasks import Background
from deskmate.server.auditor import Auditor
from deskmate.server.mcp_server import McpServer
from deskmate.server.peer import Peer
from deskmate.server.plain_form import PlainForm
from deskmate.settings.access import Client
from deskmate.settings.source import Root
from deskmate.settings.tokens import Token, Tokens
from deskmate.wire import relay, rpc

# What needs a lasting connection, or describes the local ones, is left out.
_METHODS = frozenset(
    (
        *("initialize", "server/discover", "ping", "subscriptions/listen", "tools/list", "tools/call"),
        *("prompts/list", "prompts/get", "completion/complete"),
        *("resources/list", "resources/templates/list", "resources/read", relay.PLAIN),
    )
)
_IN_FLIGHT_LIMIT = 128
_RECHECK_SECONDS = 1.0


class RelayedRequest(msgspec.Struct):
    """An HTTP client's request, as the gateway passes it on."""

    token: str
    revision: str
    id: rpc.Id
    method: str
    params: dict[str, Any] | None = None
    address: str | None = None


@dataclass(eq=False)
class _Exchange:
    """One request in flight. To the SDK it is a `DispatchContext`."""

    request: RelayedRequest
    reply: Callable[[rpc.Message], None]
    number: rpc.Id
    task: "asyncio.Task[None] | None" = None
    ending: MCPError | None = None  # the answer, if it is cancelled
    transport: TransportContext = field(default=TransportContext(kind="gateway", can_send_request=False))
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)
    message_metadata: MessageMetadata = None
    can_send_request: bool = False

    @property
    def request_id(self) -> rpc.Id:
        return self.request.id

    async def send_raw_request(self, method: str, params: Mapping[str, Any] | None, opts: Any = None) -> dict[str, Any]:
        raise NoBackChannelError(method)

    async def notify(self, method: str, params: Mapping[str, Any] | None, opts: Any = None) -> None:
        self.reply(rpc.notification(relay.NOTIFY, {"relay": self.number, "method": method, "params": params}))

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if (token := progress_token_from_params(self.request.params)) is not None:
            told = {"progressToken": token, "progress": progress, "total": total, "message": message}
            await self.notify("notifications/progress", told)

    def end(self, code: int, reason: str) -> None:
        self.ending = MCPError(code, reason)
        if self.task:
            self.task.cancel()


class Gateways:
    """Serves the connections of all workers, since a cancellation need not come by the worker that has its request."""

    def __init__(self, root: Root, server: McpServer, tokens: Tokens, auditor: Auditor, plain: PlainForm) -> None:
        self._root, self._server, self._tokens, self._auditor = root, server, tokens, auditor
        self._running: set[_Exchange] = set()
        self._load: Counter[str] = Counter()
        plain.register()

    async def serve(self, peer: Peer) -> None:
        mine: dict[rpc.Id, _Exchange] = {}
        tasks = Background()
        tasks.spawn(self._end_revoked(mine))
        try:
            while True:
                match await peer.receive():
                    case {"method": relay.REQUEST, "id": int(number), "params": params}:
                        try:
                            exchange = _Exchange(msgspec.convert(params, RelayedRequest), peer.send, number)
                        except msgspec.ValidationError as error:
                            peer.send(rpc.error(number, rpc.INVALID_REQUEST, str(error)))
                        else:
                            tasks.spawn(self._answer(peer, exchange, mine))
                    case {"method": relay.ABANDON, "params": {"relay": int(number)}}:
                        await asyncio.sleep(0)  # its task may not have begun
                        if number in mine:
                            mine[number].end(rpc.UNAVAILABLE, "The client has gone")
                    case {"method": relay.CANCEL, "params": {"token": str(secret), "id": ident}}:
                        self._cancel(secret, ident)
                    case {"method": _, "id": int(ident) | str(ident)}:
                        peer.send(rpc.error(ident, rpc.UNKNOWN_METHOD, "Method not found"))
        finally:
            await tasks.aclose()

    async def _answer(self, peer: Peer, exchange: _Exchange, mine: dict[rpc.Id, _Exchange]) -> None:
        exchange.task, mine[exchange.number] = asyncio.current_task(), exchange
        self._running.add(exchange)
        self._load[exchange.request.token] += 1
        try:
            peer.send(rpc.result(exchange.number, await self._result(peer, exchange)))
        except (Exception, asyncio.CancelledError) as error:
            failure = error if isinstance(error, Exception) else exchange.ending
            if not failure:
                raise
            described = modern_error_data(failure).model_dump(mode="json", exclude_none=True)
            peer.send({"jsonrpc": "2.0", "id": exchange.number, "error": described})
        finally:
            del mine[exchange.number]
            self._running.discard(exchange)
            self._load -= Counter((exchange.request.token,))

    async def _result(self, peer: Peer, exchange: _Exchange) -> dict[str, Any]:
        request = exchange.request
        member = copy.copy(peer)
        member.info = {"address": request.address}
        try:
            member.client = Client(env=peer.client.env, token=self._check(request.token))
            if request.method not in _METHODS:
                raise MCPError(rpc.UNKNOWN_METHOD, "Method not found")
            if self._load[request.token] > _IN_FLIGHT_LIMIT:
                raise MCPError(rpc.RATE_LIMITED, f"A token may have {_IN_FLIGHT_LIMIT} requests in flight; wait")
        except (DeskmateError, MCPError) as error:
            refusal = error if isinstance(error, MCPError) else MCPError(rpc.UNAUTHORIZED, str(error))
            self._auditor.note(member, request.method, refusal.message)
            raise refusal from None
        connection = Connection.from_envelope(request.revision, None, None)
        return await serve_one(
            self._server.sdk, exchange, request.method, request.params, connection=connection, lifespan_state=member
        )

    def _check(self, secret: str) -> Token:
        token = self._tokens.check(secret)
        if token.root != self._root.path:
            raise Denied(f"the token of {token.name} is for {token.root}, which now leads to another folder")
        return token

    def _cancel(self, secret: str, ident: object) -> None:
        """One person's agents share a token and may use the same id. Then it is safer to cancel neither."""
        found = [e for e in self._running if e.request.token == secret and e.request.id == ident]
        if len(found) == 1:
            found[0].end(rpc.UNAVAILABLE, "Cancelled")

    async def _end_revoked(self, mine: dict[rpc.Id, _Exchange]) -> None:
        """A subscription or a long command must not outlast its token."""
        while True:
            await asyncio.sleep(_RECHECK_SECONDS)
            for exchange in list(mine.values()):
                try:
                    self._check(exchange.request.token)
                except DeskmateError as error:
                    exchange.end(rpc.UNAUTHORIZED, str(error))
