"""Passing an admitted request to its root's server, in either form."""

import contextlib
import sys
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

import mcp_types as types
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp

from deskmate.audit.log import clip
from deskmate.gateway.admission import Caller
from deskmate.gateway.metrics import Metrics
from deskmate.gateway.upstream import Notify, UpstreamError, Workspaces
from deskmate.wire import relay, rpc

CALLER = "deskmate.caller"  # its key in the ASGI scope
_PLAIN_STATUS = {rpc.UNAUTHORIZED: 403, rpc.RATE_LIMITED: 429, rpc.UNAVAILABLE: 503, rpc.TIMED_OUT: 504}
_MALFORMED = (rpc.INVALID_PARAMS, rpc.INVALID_REQUEST, rpc.PARSE_ERROR)


class Forwarder:
    """The SDK speaks Streamable HTTP. Its server here has no handlers: the workspace server answers everything."""

    def __init__(self, workspaces: Workspaces, metrics: Metrics) -> None:
        self._workspaces, self._metrics = workspaces, metrics
        sdk: Server[Any] = Server("deskmate", get_tool_input_schema=lambda name: None)
        sdk.middleware = [self._relay]
        self._managers = {
            streaming: StreamableHTTPSessionManager(
                sdk,
                stateless=True,
                json_response=not streaming,
                json_cancel_on_disconnect=True,
                max_request_body_size=sys.maxsize,  # checked at admission
            )
            for streaming in (False, True)
        }

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with contextlib.aclosing(self._workspaces), self._managers[False].run(), self._managers[True].run():
            yield

    def mcp(self, *, streaming: bool) -> ASGIApp:
        return self._managers[streaming].handle_request

    async def cancel(self, caller: Caller, ident: object) -> None:
        assert caller.token
        await self._workspaces.tell(caller.token.root, relay.CANCEL, {"token": caller.secret, "id": ident})

    async def plain(self, caller: Caller, body: dict[str, Any]) -> Response:
        try:
            result = await self._ask(caller, rpc.LATEST_HANDSHAKE, "plain", relay.PLAIN, body)
        except MCPError as error:
            status = 400 if error.code in _MALFORMED else _PLAIN_STATUS.get(error.code, 500)
            headers = {"Retry-After": "1"} if status == 429 else {}
            return plain_answer(body.get("type"), None, error.message, status, headers)
        return plain_answer(body.get("type"), result.get("data"), result["error"], notes=result["notes"])

    async def _relay(self, ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
        if ctx.request_id is None or ctx.request is None:
            return None
        if ctx.method == relay.PLAIN:
            raise MCPError(rpc.UNKNOWN_METHOD, "Method not found")

        async def notify(method: str, params: Any) -> None:
            notification = types.server_notification_adapter.validate_python({"method": method, "params": params})
            await ctx.session.send_notification(notification, ctx.request_id)

        caller, params = ctx.request.scope[CALLER], ctx.params
        result = await self._ask(caller, ctx.protocol_version, ctx.request_id, ctx.method, params, notify)
        if ctx.method == "initialize":  # in that era, these need a stream that belongs to a session
            for offer in result["capabilities"].values():
                offer.update(dict.fromkeys(offer.keys() & {"listChanged", "subscribe"}, False))
        return result

    async def _ask(
        self, caller: Caller, revision: str, ident: rpc.Id, method: str, params: Any, notify: Notify | None = None
    ) -> dict[str, Any]:
        assert caller.token
        who = {"token": caller.secret, "address": caller.address, "revision": revision}
        started, outcome, tool = time.monotonic(), "failed", "unknown"
        caller.relayed, caller.method = True, "plain" if method == relay.PLAIN else clip(method)
        caller.tool = clip(name) if (name := params and (params.get("name") or params.get("type"))) else None
        try:
            request = {**who, "id": ident, "method": method, "params": params}
            result = await self._workspaces.request(caller.token.root, request, notify)
        except UpstreamError as error:
            caller.unlogged = (
                "the workspace server is not available" if error.code == rpc.UNAVAILABLE else "too long or deep"
            )
            raise
        else:
            if method in ("tools/call", relay.PLAIN):  # it was answered, so the name is that of a real tool
                outcome = "error" if result.get("isError") else "ok"
                tool = params["name"] if method == "tools/call" else result["tool"]
            return result
        finally:
            if method in ("tools/call", relay.PLAIN):
                self._metrics.count_call(tool, outcome, time.monotonic() - started)


def plain_answer(
    kind: object,
    data: Any,
    error: str | None,
    status: int = 200,
    headers: dict[str, str] | None = None,
    notes: Sequence[str] = (),
) -> Response:
    answer = {"type": kind if isinstance(kind, str) else None, "status": "error" if error else "success"}
    return JSONResponse(answer | {"data": data, "error": error} | ({"notes": notes} if notes else {}), status, headers)
