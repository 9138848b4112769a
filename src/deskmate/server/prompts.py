"""The prompts and their completions, as MCP methods."""

from functools import partial
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from deskmate.base.errors import DeskmateError, TimedOut
from deskmate.server.peer import Peer
from deskmate.server.tool_calls import ToolCalls
from deskmate.tools.prompts.catalogue import Prompts
from deskmate.tools.prompts.prompt import Prompt
from deskmate.wire import rpc

_TITLES_SINCE = "2025-06-18"
_COMPLETION_LIMIT = 100  # the protocol's
Context = ServerRequestContext[Peer, Any]


class PromptMethods:
    """Lists, fills in and completes prompts for the SDK."""

    def __init__(self, prompts: Prompts, calls: ToolCalls) -> None:
        self._prompts, self._calls = prompts, calls

    async def list(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListPromptsResult:
        prompts = self._prompts.listed(context.lifespan_context.client)
        return types.ListPromptsResult(prompts=[_describe(prompt, context.protocol_version) for prompt in prompts])

    async def get(self, context: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        peer = context.lifespan_context
        call_tool = partial(self._calls.for_prompt, peer)
        try:
            text = await self._prompts.get(params.name, params.arguments or {}, peer.client, call_tool)
        except DeskmateError as error:
            raise _translated(error) from None
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=types.TextContent(text=text))])

    async def complete(self, context: Context, params: types.CompleteRequestParams) -> types.CompleteResult:
        values = []
        if isinstance(params.ref, types.PromptReference):
            client, argument = context.lifespan_context.client, params.argument
            try:
                values = await self._prompts.complete(params.ref.name, argument.name, argument.value, client)
            except DeskmateError as error:
                raise _translated(error) from None
        shown, more = values[:_COMPLETION_LIMIT], len(values) > _COMPLETION_LIMIT
        return types.CompleteResult(completion=types.Completion(values=shown, total=len(values), has_more=more))


def _translated(error: DeskmateError) -> MCPError:
    return MCPError(rpc.TIMED_OUT if isinstance(error, TimedOut) else rpc.INVALID_PARAMS, str(error))


def _describe(prompt: Prompt, revision: str) -> types.Prompt:
    arguments = [
        types.PromptArgument(name=p.name, description=p.description, required=False) for p in prompt.parameters
    ]
    described = types.Prompt(name=prompt.name, description=prompt.description, arguments=arguments)
    if revision >= _TITLES_SINCE:
        described.title = prompt.title
    return described
