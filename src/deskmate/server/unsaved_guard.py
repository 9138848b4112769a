"""Keeps unsaved text from a team token that was made without `--editor`.

The language servers hold the buffers too, so such a token gets no answer at all while there is unsaved text.
"""

from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from deskmate.base.errors import Denied, UnknownTool
from deskmate.base.request_context import current_request
from deskmate.documents.overlays import UNSAVED_TEXT_REFUSAL, Buffer, Overlays
from deskmate.server.peer import Peer
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.runner import Runner
from deskmate.wire import relay, rpc

_GUARDED = ("tools/call", relay.PLAIN, "prompts/get", "completion/complete", "resources/read")
_WITHHELD = (
    "Refused: an editor got unsaved text during this call, and this token was made without --editor, so the answer "
    "is withheld. If the call changes anything, it may have done so: check before you repeat it."
)


class UnsavedTextGuard:
    """Middleware that refuses such a token before a call, or withholds its answer after."""

    def __init__(self, overlays: Overlays, runner: Runner, catalogue: Catalogue) -> None:
        self._overlays, self._runner, self._catalogue = overlays, runner, catalogue
        self._unsaved_states = 0  # counts, so that text typed and saved within one call shows too
        overlays.changed.connect(self._count)

    async def __call__(self, ctx: ServerRequestContext[Peer, Any], call_next: CallNext) -> HandlerResult:
        """As SDK middleware. Between its two checks, `Overlays` itself refuses, so no edit reaches a buffer."""
        if ctx.lifespan_context.client.sees_editor or ctx.method not in _GUARDED:
            return await call_next(ctx)
        if self._overlays.editors:
            async with self._runner.settled():
                pass  # the editors have now sent all that was typed
        if self._overlays.any_unsaved:
            return self._refuse(ctx, UNSAVED_TEXT_REFUSAL)
        before = self._unsaved_states
        try:
            result = await call_next(ctx)
        except Exception:
            if self._unsaved_states == before:
                raise
            return self._refuse(ctx, _WITHHELD)
        return result if self._unsaved_states == before else self._refuse(ctx, _WITHHELD)

    def _count(self, old: Buffer | None, new: Buffer | None) -> None:
        self._unsaved_states += bool(new and new.modified)

    def _refuse(self, ctx: ServerRequestContext[Peer, Any], reason: str) -> dict[str, Any]:
        if request := current_request():
            request.failure = Denied(reason)
        if ctx.method != "tools/call":
            raise MCPError(rpc.UNAUTHORIZED, reason)
        try:
            self._catalogue.get(str((ctx.params or {}).get("name")), ctx.lifespan_context.client)
        except UnknownTool as error:  # waiting would not help
            raise MCPError(rpc.INVALID_PARAMS, str(error)) from None
        result: dict[str, Any] = {"content": [{"type": "text", "text": reason}], "isError": True}
        return result | ({"resultType": "complete"} if ctx.protocol_version in MODERN_PROTOCOL_VERSIONS else {})
