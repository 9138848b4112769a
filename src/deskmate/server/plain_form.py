"""The gateway's plain JSON form, as a method of the MCP server."""

from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types import RequestParams

from deskmate.base.errors import Denied, DeskmateError
from deskmate.compat.plain.methods import PlainMethods
from deskmate.compat.plain.reply import place
from deskmate.server.delegation import NestedWorktrees
from deskmate.server.mcp_server import McpServer
from deskmate.server.peer import Peer
from deskmate.wire import relay, rpc

_ABOUT_FILES = ("filesystem", "git")


class PlainForm:
    """Answers a plain request here, or has the server of a nested worktree answer it."""

    def __init__(self, server: McpServer, methods: PlainMethods, nested: NestedWorktrees) -> None:
        self._server, self._methods, self._nested = server, methods, nested

    def register(self) -> None:
        self._server.sdk.add_request_handler(relay.PLAIN, RequestParams, self._answer)

    async def _answer(self, context: ServerRequestContext[Any, Any], params: RequestParams) -> dict[str, Any]:
        peer: Peer = context.lifespan_context
        body = dict(context.params or {})
        may_hand_on = peer.client.token and not peer.client.caller_root and body.get("type") in _ABOUT_FILES
        if not may_hand_on or not (worktree := self._nested.holding(place(str(body.get("uri"))))):
            return await self._methods.answer(context, params)
        try:
            answer = await self._nested.ask(worktree, relay.PLAIN, body, peer)
        except DeskmateError as error:
            raise MCPError(rpc.UNAUTHORIZED if isinstance(error, Denied) else rpc.UNAVAILABLE, str(error)) from None
        if failure := answer.get("error"):
            raise MCPError(failure["code"], failure["message"])
        return dict(answer["result"])
