"""`lsp/capabilities`, `lsp/request` and `lsp/execute_command`."""

from typing import Annotated, Any

from msgspec import Meta

from deskmate.base.activity import remark
from deskmate.base.errors import ServerFailed, Unsupported
from deskmate.base.tasks import gather
from deskmate.compat.coc.edits import uris_in
from deskmate.compat.coc.overview import Overview, Service, service_of
from deskmate.compat.coc.shapes import ChangeResult, Given, Json, Result, query, saving
from deskmate.edits.actions import Actions
from deskmate.lsp.passthrough import Passthrough
from deskmate.lsp.server import LanguageServer
from deskmate.settings.source import Root
from deskmate.tools.tool import CallKind, tool

ServiceId = Annotated[str, Meta(min_length=1, description="An id from workspace/info or lsp/capabilities")]
Name = Annotated[str, Meta(min_length=1, max_length=1000)]


class CapabilitiesArguments(Given, frozen=True):
    """The arguments of `lsp/capabilities`."""

    service_id: ServiceId | None = None


class Described(Service):
    """A language server, with what it said of itself if it is running."""

    capabilities: Json | None
    serverInfo: Json | None


class Capabilities(Result):
    """The result of `lsp/capabilities`."""

    count: int
    services: list[Described]


@query("lsp/capabilities", Capabilities)
async def capabilities(arguments: CapabilitiesArguments, overview: Overview) -> Capabilities:
    """What a language server can do, or each of this workspace's. Starts the one named, or those that are needed."""
    servers = [overview.server(arguments.service_id)] if arguments.service_id else overview.servers()
    await gather(map(_start, servers if arguments.service_id else overview.needed()))
    return Capabilities(len(servers), list(map(_describe, servers)))


async def _start(server: LanguageServer) -> None:
    try:
        if server.state not in ("running", "indexing"):
            await server.ready()
    except (Unsupported, ServerFailed) as error:
        remark(str(error))


def _describe(server: LanguageServer) -> Described:
    offers, about = (server.session.capabilities, server.session.server_info) if server.session else (None, None)
    return {**service_of(server), "capabilities": offers, "serverInfo": about}


class RequestArguments(Given, frozen=True):
    """The arguments of `lsp/request`."""

    service_id: ServiceId
    method: Name
    params: Annotated[Json | list[Any], Meta(description="Positions are in UTF-16 units")] | None = None


class Response(Result):
    """The result of `lsp/request`."""

    method: str
    result: Any


# A method of a server's own may do anything, so clients are told to ask first. No edit of ours can result.
@tool("", name="lsp/request", output=Response, read_only=False, destructive=True)
async def request(arguments: RequestArguments, overview: Overview, passthrough: Passthrough) -> Response:
    """Send any LSP request to one language server. An edit in the result is not applied; workspace/apply_edit can."""
    server = overview.server(arguments.service_id)
    return Response(arguments.method, await passthrough.request(server, arguments.method, arguments.params or {}))


class CommandArguments(Given, frozen=True):
    """The arguments of `lsp/execute_command`."""

    service_id: ServiceId
    command: Name
    arguments: tuple[Any, ...] = ()


class Executed(ChangeResult):
    """The result of `lsp/execute_command`."""

    command: str
    result: Any
    files: Annotated[list[str], Meta(description="Those that it edited")]


@tool("", name="lsp/execute_command", output=Executed, kind=CallKind.CHANGE, read_only=False, destructive=True)
async def execute_command(
    arguments: CommandArguments, root: Root, overview: Overview, passthrough: Passthrough, actions: Actions
) -> Executed:
    """Run a command that a language server declares in its capabilities. The edits that it asks for are applied."""
    server = overview.server(arguments.service_id)
    checked = await passthrough.arguments(server, arguments.command, list(arguments.arguments))
    result, outcome = await actions.execute(server, arguments.command, checked, passthrough.subject(checked))
    return Executed(arguments.command, passthrough.result(server, result), uris_in(outcome), **saving(outcome, root))


TOOLS = (capabilities, request, execute_command)
