"""What a workspace server tells the audit log. Local connections and team tokens pass here alike."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from deskmate.audit.log import AuditLog, AuditRecord, Outcome, clip
from deskmate.base.errors import Denied, Refused, UnknownTool
from deskmate.base.request_context import RequestContext, in_request
from deskmate.server.peer import Peer
from deskmate.settings.source import Config, Root
from deskmate.wire import relay

if TYPE_CHECKING:  # authentication is logged before the SDK has loaded
    from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

T = TypeVar("T")
_ROUTINE = re.compile(r"initialize|server/discover|ping|.*/list")
_PATH_LIMIT = 50


class Auditor:
    """Middleware that writes one audit record for each request."""

    def __init__(self, root: Root, config: Config, log: AuditLog) -> None:
        self._root, self._config, self._log = root, config, log

    async def __call__(self, ctx: "ServerRequestContext[Peer, Any]", call_next: "CallNext") -> "HandlerResult":
        """As SDK middleware. The line is written before the answer leaves."""
        if ctx.request_id is None:
            return await call_next(ctx)
        return await self.audit(ctx.lifespan_context, ctx.method, ctx.params or {}, lambda: call_next(ctx))

    async def audit(self, peer: Peer, method: str, params: Mapping[str, Any], work: Callable[[], Awaitable[T]]) -> T:
        """Answer a request, with its peer's rights."""
        context, started = RequestContext(peer.client.sees_editor, peer.author), time.monotonic()
        if outer := peer.client.caller_root:
            context.caller_root, context.prefix = outer, Root(outer).inside(self._root.path) + "/"
        entry = self._entry(peer, method)
        try:
            with in_request(context):
                result = await work()
            if isinstance(result, dict) and result.get("isError"):
                entry.outcome, entry.reason = _judge(context.failure, context)
            return result
        except asyncio.CancelledError:
            entry.outcome = "cancelled"
            raise
        except Exception as error:
            entry.outcome, entry.reason = _judge(context.failure or error.__context__ or error, context)
            raise
        finally:
            if entry.outcome != "ok" or not _ROUTINE.fullmatch(method):
                entry.tool, entry.op = _subject(method, params)
                self._add_paths(entry, context)
                entry.duration_ms = round((time.monotonic() - started) * 1000, 1)
                self._log.write(entry, self._config.current.audit)

    def note(self, peer: Peer, method: object, refusal: str | None = None) -> None:
        """Something that never reaches the SDK: a connection, or a request turned away."""
        entry = self._entry(peer, method)
        if refusal:
            entry.outcome, entry.reason = "refused", refusal
        self._log.write(entry, self._config.current.audit)

    def _entry(self, peer: Peer, method: object) -> AuditRecord:
        name, pid, token = peer.info.get("name"), peer.info.get("pid"), peer.client.token
        local = peer.role != "gateway"
        return AuditRecord(
            who=token.name if token else "local" if local else None,
            via="local" if local else "gateway",
            address=None if local else peer.info.get("address"),
            client=clip(name) if name else None,
            pid=pid if isinstance(pid, int) else None,
            root=clip(self._root.path, 4096),
            method="plain" if method == relay.PLAIN else clip(method),
            paths=[],
            outcome="ok",
            duration_ms=0,
        )

    def _add_paths(self, entry: AuditRecord, context: RequestContext) -> None:
        def names(paths: Mapping[str, None]) -> list[str]:
            return [clip(self._root.relative(path), 300) for path in list(paths)[:_PATH_LIMIT]]

        touched = context.written | context.read
        entry.paths, entry.denied = names(touched), names(context.denied)
        entry.more_paths = len(touched) - len(entry.paths)


def _judge(error: BaseException | None, context: RequestContext) -> tuple[Outcome, str | None]:
    """The reason is the kind of error. Its message may quote a file."""
    if isinstance(error, Denied | Refused | UnknownTool):
        return "refused", type(error).__name__
    if error:
        return "error", type(error).__name__
    return ("refused", Denied.__name__) if context.denied else ("error", None)


def _subject(method: str, params: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The tool or prompt, and its operation."""
    if method == relay.PLAIN:
        name, op = params.get("type"), params.get("method")
    else:
        arguments = params.get("arguments")
        name, op = params.get("name"), arguments.get("op") if isinstance(arguments, dict) else None
    return clip(name) if isinstance(name, str) else None, clip(op, 20) if isinstance(op, str) else None
