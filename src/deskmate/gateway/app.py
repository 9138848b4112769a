"""The ASGI application. Under gunicorn it is `deskmate.gateway.app:create()`."""

import codecs
import contextlib
import ipaddress
import os
import time
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deskmate import __version__
from deskmate.audit.log import AuditLog, AuditRecord, clip
from deskmate.base.errors import SettingsError
from deskmate.gateway.admission import Caller, Refusal, RequestGuard
from deskmate.gateway.forwarding import CALLER, Forwarder, plain_answer
from deskmate.gateway.metrics import Metrics
from deskmate.gateway.rates import Rates
from deskmate.gateway.upstream import Workspaces
from deskmate.settings.credentials import expand
from deskmate.settings.model import Settings
from deskmate.settings.source import SettingsFile
from deskmate.settings.tokens import Tokens
from deskmate.wire import rpc
from deskmate.wire.home import settings_file


def create(host: str | None = None) -> ASGIApp:
    """`host` is the address that it listens on, which is then a valid Host too."""
    gateway = Gateway(host)
    routes = [Route("/mcp", gateway), Route("/healthz", gateway.health), Route("/metrics", gateway.metrics)]
    return Starlette(routes=routes, lifespan=gateway.lifespan)


class Gateway:
    """The endpoints of one worker."""

    def __init__(self, host: str | None) -> None:
        self._settings = SettingsFile(settings_file(), Settings)
        redis = self._settings.value.gateway.redis
        self._rates = Rates(expand(redis, os.environ)[0] if redis else None)
        self._tokens, self._metrics, self._audit = Tokens(), Metrics(), AuditLog()
        self._admission = RequestGuard(self._tokens, self._rates, host)
        self._forwarder = Forwarder(Workspaces(), self._metrics)

    @contextlib.asynccontextmanager
    async def lifespan(self, app: Starlette) -> AsyncIterator[None]:
        async with self._forwarder.running():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """`/mcp`."""
        request = Request(scope, receive)
        caller = scope[CALLER] = _caller(request)
        self._settings.refresh()

        async def watch(message: Message) -> None:
            if status := message.get("status"):
                self._metrics.requests.labels(status).inc()
                if status >= 400 and not caller.relayed:
                    caller.unlogged = caller.unlogged or f"{status} malformed request"
            self._log(caller, request)
            await send(message)

        with self._metrics.in_flight.track_inprogress(), contextlib.suppress(ClientDisconnect):
            try:
                body = await self._admission.admit(request, caller, self._settings.value)
                responder, receive = await self._responder(request, caller, body), _replaying(body, receive)
            except Refusal as refusal:
                caller.unlogged = f"{refusal.status} {refusal}"
                responder = _refuse(request, refusal)
            await responder(scope, receive, watch)

    async def health(self, request: Request) -> Response:
        """Needs no token, and answers under any Host, since load balancers ask by address."""
        self._settings.refresh()
        rates = await self._rates.state()
        try:
            self._tokens.all()
        except SettingsError:
            return JSONResponse({"status": "down", "problems": ["the token file is broken"]}, 503)
        problems = ["the settings file is broken"] if self._settings.problem else []
        if "down" in rates:
            problems.append(rates)
        return JSONResponse({"status": "degraded" if problems else "ok", "version": __version__, "problems": problems})

    async def metrics(self, request: Request) -> Response:
        """Open to this machine. From another, or through a proxy, it needs a token."""
        caller = _caller(request)
        self._settings.refresh()
        try:
            await self._admission.check_host(request, self._settings.value.gateway)
            if "x-forwarded-for" in request.headers or not _is_loopback(caller.address):
                self._admission.identify(request, caller)
        except Refusal as refusal:
            caller.unlogged = f"{refusal.status} {refusal}"
            self._log(caller, request)
            return PlainTextResponse(str(refusal), refusal.status, refusal.headers)
        return self._metrics.response()

    async def _responder(self, request: Request, caller: Caller, body: bytes) -> ASGIApp:
        match message := _parse(body):
            case {"jsonrpc": _, "method": "notifications/cancelled", "params": {"requestId": ident}}:
                await self._forwarder.cancel(caller, ident)
            case {"jsonrpc": _, "params": {"_meta": {"progressToken": _}}}:
                return self._forwarder.mcp(streaming="text/event-stream" in request.headers.get("accept", ""))
            case dict() if "jsonrpc" not in message:
                return await self._forwarder.plain(caller, message)
            case None if not _speaks_mcp(request):
                return plain_answer(
                    None, None, "The body must be one JSON object in UTF-8, with no comment or trailing comma", 400
                )
        return self._forwarder.mcp(streaming=False)

    def _log(self, caller: Caller, request: Request) -> None:
        token, reason, caller.unlogged = caller.token, caller.unlogged, None
        if not reason:
            return
        entry = AuditRecord(
            who=token.name if token else None,
            via="gateway",
            address=caller.address,
            root=token.root if token else None,
            method=caller.method or clip(f"{request.method} {request.scope['path']}"),
            tool=caller.tool,
            paths=[],
            outcome="error" if caller.relayed else "refused",
            reason=reason,
            duration_ms=round((time.monotonic() - caller.arrived) * 1000, 1),
        )
        self._audit.write(entry, self._settings.value.audit)


def _caller(request: Request) -> Caller:
    return Caller(clip(request.client.host) if request.client else None)


def _parse(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8))
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None


def _speaks_mcp(request: Request) -> bool:
    """Going by the headers alone. Every MCP client accepts event streams."""
    return "mcp-protocol-version" in request.headers or "text/event-stream" in request.headers.get("accept", "")


def _refuse(request: Request, refusal: Refusal) -> Response:
    """The body may be unread, so the form of the answer goes by the headers."""
    if _speaks_mcp(request):
        return JSONResponse(rpc.error(None, refusal.code, str(refusal)), refusal.status, refusal.headers)
    return plain_answer(None, None, str(refusal), refusal.status, refusal.headers)


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay


def _is_loopback(address: str | None) -> bool:
    try:
        return ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False
