"""The tool catalogue as an MCP server."""

import asyncio
import base64
import itertools
from typing import Any

import mcp_types as types
import msgspec
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel import NotificationOptions, Server
from mcp.shared.exceptions import MCPError

from deskmate import __version__
from deskmate.base.activity import Activity
from deskmate.base.errors import TimedOut, UnknownTool
from deskmate.server.auditor import Auditor
from deskmate.server.peer import Peer
from deskmate.server.prompts import PromptMethods
from deskmate.server.resources import Resources
from deskmate.server.unsaved_guard import UnsavedTextGuard
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.runner import Runner
from deskmate.tools.schema import schema_of
from deskmate.tools.tool import Tool
from deskmate.wire import rpc

# Many agents see the first 250 characters and nothing else, until they choose to look at the tools.
INSTRUCTIONS = (
    "Use instead of grep and cat for code: `usages` finds a symbol's real references (aliases, overrides; no false "
    "hits), `read` returns a function by name, `diagnostics` checks the project in ms. Always fresh; sees the user's "
    "unsaved editor text. "
    'Call `context` when the user says "this" or "here". A target is one string: Class.method, pkg.mod.func, '
    "path, path#Symbol, path:10-40, path:10#name or path:10:5 (1-based). Whatever an answer prints can be passed back."
)
_FIRST_REVISION = "2024-11-05"
_STRUCTURED_SINCE = "2025-06-18"
_PROGRESS_SECONDS = 1.0
Context = ServerRequestContext[Peer]


class McpServer:
    def __init__(
        self,
        catalogue: Catalogue,
        runner: Runner,
        auditor: Auditor,
        guard: UnsavedTextGuard,
        prompts: PromptMethods,
        resources: Resources,
    ) -> None:
        self._catalogue, self._runner = catalogue, runner
        self.sdk: Server[Any] = Server(
            "deskmate",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list,
            on_call_tool=self._call,
            on_list_prompts=prompts.list,
            on_get_prompt=prompts.get,
            on_completion=prompts.complete,
        )
        resources.register(self.sdk)
        self.sdk.middleware = [auditor, guard, _fill_structured]
        self.options = self.sdk.create_initialization_options(NotificationOptions(tools_changed=True))

    async def _list(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        tools = self._catalogue.listed(context.lifespan_context.client)
        return types.ListToolsResult(tools=[_describe(tool, context.protocol_version) for tool in tools])

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        client = context.lifespan_context.client
        activity = Activity(client.env)
        wants_progress = context.meta and context.meta.get("progress_token") is not None
        progress = asyncio.create_task(_report_progress(context, activity)) if wants_progress else None
        try:
            answer = await self._runner.call(params.name, params.arguments or {}, client, activity)
        except UnknownTool as error:
            raise MCPError(rpc.INVALID_PARAMS, str(error)) from None
        except TimedOut as error:
            raise MCPError(rpc.TIMED_OUT, str(error)) from None
        finally:
            if progress:
                progress.cancel()
        content: list[types.ContentBlock] = [types.TextContent(text=answer.text)]
        content += (
            types.ImageContent(data=base64.b64encode(i.data).decode(), mime_type=i.mime_type) for i in answer.images
        )
        result = types.CallToolResult(content=content, is_error=answer.failed)
        if answer.structured is not None and context.protocol_version >= _STRUCTURED_SINCE:
            result.structured_content = {}
        return result


async def _fill_structured(ctx: Context, call_next: CallNext) -> HandlerResult:
    """A structured answer's text is its JSON. Adding the data last spares it three slow copies inside the SDK."""
    result = await call_next(ctx)
    if isinstance(result, dict) and result.get("structuredContent") == {}:
        result["structuredContent"] = msgspec.json.decode(result["content"][0]["text"])
    return result


async def _report_progress(context: Context, activity: Activity) -> None:
    for tick in itertools.count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await context.session.report_progress(tick, message=f"waiting for {activity.waiting_for or 'the result'}")


def _describe(tool: Tool, revision: str) -> types.Tool:
    described = types.Tool(name=tool.name, description=tool.description, input_schema=schema_of(tool.arguments))
    if revision > _FIRST_REVISION:
        described.annotations = types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=None if tool.read_only else tool.destructive,
            open_world_hint=tool.open_world,
        )
    if tool.output and revision >= _STRUCTURED_SINCE:
        described.output_schema = schema_of(tool.output)
    return described
