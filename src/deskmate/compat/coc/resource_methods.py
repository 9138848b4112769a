"""The `coc://` resources as MCP methods."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import ListenHandler, ServerEvent
from mcp.shared.exceptions import MCPError

from deskmate.base.activity import Activity
from deskmate.base.errors import BadInput, Denied, DeskmateError, NotFound, NotText, TimedOut, TooLarge
from deskmate.compat.coc import topics
from deskmate.compat.coc.subscriptions import RESOURCE_LIMIT, Subscriber, Subscriptions
from deskmate.compat.context import MethodContext
from deskmate.documents.overlays import Overlays
from deskmate.settings.access import Client
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.text.uris import uri_of
from deskmate.tools.runner import Runner
from deskmate.tools.tool import Answer, Arguments, Tool, tool
from deskmate.wire import rpc

_JSON, _TEXT = "application/json", "text/plain"
_FIXED = (
    (topics.DIAGNOSTICS, "diagnostics", "Current errors and warnings in the whole project"),
    (topics.SERVICES, "services", "The language servers, with their states and capabilities"),
    (topics.WORKSPACE, "workspace", "The workspace's root and folders"),
)
_LISTENS_SINCE = "2026-07-28"
_STREAM_LIMIT = 1024


@tool("", name="resources/list")
async def _open_documents(arguments: Arguments, overlays: Overlays) -> Answer:
    return Answer("", structured={"paths": overlays.open_paths()})


class _Bus:
    """What the SDK's handler of one `subscriptions/listen` listens to."""

    def __init__(self) -> None:
        self._listener: Callable[[ServerEvent], None] | None = None
        self._early: dict[ServerEvent, None] = {}

    def deliver(self, event: ServerEvent) -> None:
        if self._listener:
            self._listener(event)
        else:
            self._early[event] = None

    async def publish(self, event: ServerEvent) -> None:
        self.deliver(event)

    def subscribe(self, listener: Callable[[ServerEvent], None]) -> Callable[[], None]:
        self._listener = listener
        for event in self._early:
            listener(event)
        return lambda: None


class Resources:
    """Lists and reads resources, and takes subscriptions to them."""

    def __init__(
        self, root: Root, config: Config, policy: PathPolicy, runner: Runner, subscriptions: Subscriptions
    ) -> None:
        self._root, self._config, self._policy = root, config, policy
        self._runner, self._subscriptions = runner, subscriptions
        self._streams = 0

    def register(self, sdk: Server[Any]) -> None:
        sdk.add_request_handler("resources/list", types.PaginatedRequestParams, self._list)
        sdk.add_request_handler("resources/templates/list", types.PaginatedRequestParams, self._templates)
        sdk.add_request_handler("resources/read", types.ReadResourceRequestParams, self._read)
        sdk.add_request_handler("resources/subscribe", types.SubscribeRequestParams, self._subscribe)
        sdk.add_request_handler("resources/unsubscribe", types.UnsubscribeRequestParams, self._unsubscribe)
        sdk.add_request_handler("subscriptions/listen", types.SubscriptionsListenRequestParams, self._listen)

    async def _list(self, context: MethodContext, params: types.PaginatedRequestParams) -> types.ListResourcesResult:
        if not self._shown_to(context):
            return types.ListResourcesResult(resources=[])
        fixed = [types.Resource(uri=uri, name=name, description=about, mime_type=_JSON) for uri, name, about in _FIXED]
        answer, _ = await self._run(context, _open_documents, Arguments())
        documents = [
            types.Resource(
                uri=topics.DOCUMENTS + quote(uri_of(path), safe=""), name=self._root.relative(path), mime_type=_TEXT
            )
            for path in (answer.structured or {})["paths"]
        ]
        return types.ListResourcesResult(resources=fixed + documents)

    async def _templates(
        self, context: MethodContext, params: types.PaginatedRequestParams
    ) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(
            uri_template=topics.DOCUMENTS + "{uri}",
            name="document",
            description="A file's text, with unsaved changes. `uri` is a percent-encoded file URI or path.",
            mime_type=_TEXT,
        )
        return types.ListResourceTemplatesResult(resource_templates=[template] if self._shown_to(context) else [])

    async def _read(self, context: MethodContext, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        from deskmate.compat.coc import resources

        topic = self._topic(context, params.uri)
        fixed = {
            topics.DIAGNOSTICS: resources.diagnostics,
            topics.SERVICES: resources.services,
            topics.WORKSPACE: resources.workspace,
        }
        reader = fixed.get(topic, resources.document)
        answer, notes = await self._run(context, reader, resources.Named(topic), params.uri)
        kind = _JSON if topic in fixed else _TEXT
        content = types.TextResourceContents(uri=params.uri, mime_type=kind, text=answer.text)
        if notes:
            content.meta = {"deskmate/notes": [note.encode(errors="replace").decode() for note in notes]}
        return types.ReadResourceResult(contents=[content])

    async def _subscribe(self, context: MethodContext, params: types.SubscribeRequestParams) -> types.EmptyResult:
        subscriber, topic = self._subscriber(context), self._topic(context, params.uri)
        try:
            self._subscriptions.add(subscriber, resources={params.uri: topic})
        except BadInput as error:
            raise MCPError(rpc.INVALID_PARAMS, str(error)) from None
        await self._subscriptions.in_force()
        return types.EmptyResult()

    async def _unsubscribe(self, context: MethodContext, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        self._subscriptions.remove(self._subscriber(context), resource=params.uri)
        return types.EmptyResult()

    async def _listen(
        self, context: MethodContext, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        """The acknowledgement leaves out what this client will not be told."""
        if self._streams >= _STREAM_LIMIT:
            raise MCPError(rpc.UNAVAILABLE, f"There are already {_STREAM_LIMIT} subscription streams")
        client, asked, bus = context.lifespan_context.client, params.notifications, _Bus()
        resources = self._topics_for(context, client, asked.resource_subscriptions or [])
        asked.resource_subscriptions = list(resources)
        if asked.resources_list_changed:
            resources[topics.LISTING] = topics.LISTING
        subscriber = Subscriber(client, bus.deliver)
        self._streams += 1
        try:
            with self._subscriptions.joined(bus, subscriber):
                self._subscriptions.add(subscriber, resources=resources)
                await self._subscriptions.in_force()
                return await ListenHandler(bus)(context, params)
        except BadInput as error:
            raise MCPError(rpc.INVALID_PARAMS, str(error)) from None
        finally:
            self._streams -= 1

    def _topics_for(self, context: MethodContext, client: Client, uris: list[str]) -> dict[str, str]:
        found = {}
        for uri in uris[: RESOURCE_LIMIT + 1] if self._subscriptions.may_hear(client) else ():
            with suppress(MCPError):
                found[uri] = self._topic(context, uri)
        return found

    def _subscriber(self, context: MethodContext) -> Subscriber:
        if subscriber := self._subscriptions.of(context.lifespan_context):
            return subscriber
        raise MCPError(rpc.UNKNOWN_METHOD, "This needs a lasting connection; use subscriptions/listen")

    def _shown_to(self, context: MethodContext) -> bool:
        return context.lifespan_context.client.may_browse(self._config.refresh())

    def _topic(self, context: MethodContext, uri: str) -> str:
        if not self._shown_to(context):
            raise _unknown(context, uri, "resources are turned off for this client")
        if any(uri == fixed for fixed, _, _ in _FIXED):
            return uri
        if not uri.startswith(topics.DOCUMENTS):
            raise _unknown(context, uri, "resources/list names them")
        try:
            return self._policy.readable(unquote(uri.removeprefix(topics.DOCUMENTS)))
        except (Denied, BadInput) as error:
            raise _unknown(context, uri, str(error)) from None

    async def _run(
        self, context: MethodContext, reader: Tool, arguments: Arguments, uri: str = ""
    ) -> tuple[Answer, list[str]]:
        client = context.lifespan_context.client
        activity = Activity(client.env)
        try:
            return await self._runner.run(reader, arguments, client, activity), self._runner.notes(activity)
        except (NotFound, NotText, Denied, TooLarge) as error:
            raise _unknown(context, uri, str(error)) from None
        except DeskmateError as error:
            raise MCPError(rpc.TIMED_OUT if isinstance(error, TimedOut) else rpc.UNAVAILABLE, str(error)) from None


def _unknown(context: MethodContext, uri: str, reason: str) -> MCPError:
    code = rpc.INVALID_PARAMS if context.protocol_version >= _LISTENS_SINCE else rpc.UNKNOWN_RESOURCE
    return MCPError(code, f"Resource not found: {reason}", {"uri": uri})
