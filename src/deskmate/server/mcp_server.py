"""The tool catalogue as an MCP server."""

from typing import Any

import mcp_types as types
import msgspec
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.shared.exceptions import MCPError

from deskmate import __version__
from deskmate.base.errors import TimedOut, UnknownTool
from deskmate.compat.coc.resource_methods import Resources
from deskmate.review.approval import asking_through
from deskmate.server.auditor import Auditor
from deskmate.server.elicitation import Elicitation
from deskmate.server.instructions import instructions_for
from deskmate.server.peer import Peer
from deskmate.server.prompts import PromptMethods
from deskmate.server.tool_calls import STRUCTURED_SINCE, ToolCalls, error_code
from deskmate.server.unsaved_guard import UnsavedTextGuard
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.schema import schema_of
from deskmate.tools.tool import Tool

_FIRST_REVISION = "2024-11-05"
# Claude Code gives its model only the names of other tools, and those lose to its own Read, Edit and Grep.
_ALWAYS_LOADED = ("read", "usages", "edit", "refactor")
Context = ServerRequestContext[Peer]


class McpServer:
    """The SDK's server, with our handlers and middleware."""

    def __init__(
        self,
        catalogue: Catalogue,
        calls: ToolCalls,
        auditor: Auditor,
        guard: UnsavedTextGuard,
        prompts: PromptMethods,
        resources: Resources,
    ) -> None:
        self._catalogue, self._calls = catalogue, calls
        self.sdk: Server[Any] = Server(
            "deskmate",
            version=__version__,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_list_prompts=prompts.list,
            on_get_prompt=prompts.get,
            on_completion=prompts.complete,
        )
        resources.register(self.sdk)
        self.sdk.middleware = [auditor, guard, self._instruct, _fill_structured]
        self.options = self.sdk.create_initialization_options(NotificationOptions(tools_changed=True))

    async def _instruct(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        """The SDK has one text for all clients, and ours have different tools."""
        result = await call_next(ctx)
        if ctx.method in ("initialize", "server/discover") and isinstance(result, dict):
            tools = self._catalogue.listed(ctx.lifespan_context.client)
            result["instructions"] = instructions_for([tool.name for tool in tools])
        return result

    async def _list(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        tools = self._catalogue.listed(context.lifespan_context.client)
        return types.ListToolsResult(tools=[_describe(tool, context.protocol_version) for tool in tools])

    async def _call(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        async def report(tick: int, text: str) -> None:
            await context.session.report_progress(tick, message=text)

        peer, revision = context.lifespan_context, context.protocol_version
        reporter = report if context.meta and context.meta.get("progress_token") is not None else None
        elicitation = Elicitation(context, params)
        try:
            with asking_through(elicitation.way):
                result = await self._calls.answer(params.name, params.arguments or {}, peer, revision, reporter)
        except (UnknownTool, TimedOut) as error:
            raise MCPError(error_code(error), str(error)) from None
        if elicitation.question:
            return elicitation.question
        if "structuredContent" in result:
            result["structuredContent"] = {}
        return types.CallToolResult.model_validate(result)


async def _fill_structured(ctx: Context, call_next: CallNext) -> HandlerResult:
    """A structured answer's text is its JSON. Adding the data last spares it three slow copies inside the SDK."""
    result = await call_next(ctx)
    if isinstance(result, dict) and result.get("structuredContent") == {}:
        result["structuredContent"] = msgspec.json.decode(result["content"][0]["text"])
    return result


def _describe(tool: Tool, revision: str) -> types.Tool:
    described = types.Tool(name=tool.name, description=tool.description, input_schema=schema_of(tool.arguments))
    if revision > _FIRST_REVISION:
        described.annotations = types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=None if tool.read_only else tool.destructive,
            open_world_hint=tool.open_world,
        )
    if tool.name in _ALWAYS_LOADED and revision > _FIRST_REVISION:
        described.meta = {"anthropic/alwaysLoad": True}
    if tool.output and revision >= STRUCTURED_SINCE:
        described.output_schema = schema_of(tool.output)
    return described
