"""One connection from `deskmate lsp`."""

import contextlib
import logging
from functools import partial
from typing import Any

import msgspec

from deskmate.base.activity import Activity
from deskmate.base.errors import BadInput, Denied, DeskmateError
from deskmate.base.parts import Parts
from deskmate.base.tasks import Background
from deskmate.editor_link import messages
from deskmate.editor_link.attached import AttachedEditor
from deskmate.editor_link.channel import Channel
from deskmate.editor_link.roster import Editors
from deskmate.lsp.pool import Pool
from deskmate.review.display import ReviewDisplay
from deskmate.review.lsp_view import LspView
from deskmate.review.plugin_view import PluginView
from deskmate.review.proposals import Proposals
from deskmate.review.review import Review
from deskmate.review.views import ReviewView
from deskmate.server.peer import Peer
from deskmate.server.review_requests import ReviewRequests
from deskmate.server.tool_calls import ToolCalls
from deskmate.settings.model import LanguageServerSettings
from deskmate.settings.source import Config, Root
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.prompts.catalogue import Prompts
from deskmate.tools.runner import Runner
from deskmate.wire import review, rpc

log = logging.getLogger(__name__)


class EditorSession:
    """Attaches an editor, and passes its messages on until it leaves."""

    def __init__(self, peer: Peer, parts: Parts) -> None:
        self._peer, self._parts, self._editors = peer, parts, parts.get(Editors)
        self._channel = Channel(peer.send)
        self._requests = Background()
        self._view: ReviewView | None = None
        self._offered: dict[str, LanguageServerSettings] = {}

    async def run(self) -> None:
        match await self._peer.receive():
            case {"method": "deskmate/hello", "params": params}:
                with contextlib.suppress(msgspec.ValidationError):
                    hello = msgspec.convert(params, messages.Hello)
                    editor = self._editors.attach(hello, self._channel)
                    with self._reviewing(editor, hello):
                        await self._serve(editor)
            case other:
                self._peer.send(
                    rpc.error(rpc.id_of(other), rpc.INVALID_REQUEST, "an editor begins with deskmate/hello")
                )

    def _reviewing(self, editor: AttachedEditor, hello: messages.Hello) -> contextlib.AbstractContextManager[None]:
        if hello.plugin and not hello.review:
            return contextlib.nullcontext()
        kind, get = PluginView if hello.plugin else LspView, self._parts.get
        self._view = kind(editor, self._channel, get(Root), get(Review), get(Proposals))
        return get(ReviewDisplay).including(self._view)

    async def _serve(self, editor: AttachedEditor) -> None:
        try:
            while True:
                match message := await self._peer.receive():
                    case {"method": str(method), "id": _}:
                        self._requests.spawn(self._answer(editor, rpc.id_of(message), method, message.get("params")))
                    case {"method": str(method)}:
                        try:
                            self._notice(editor, method, message.get("params"))
                        except (msgspec.ValidationError, BadInput) as error:
                            log.warning("%s sent a malformed %s: %s", editor.name, method, error)
                    case dict():
                        self._channel.answered(message)
        finally:
            self._channel.close()
            self._editors.detach(editor)
            self._offer({})
            await self._requests.aclose()

    def _notice(self, editor: AttachedEditor, method: str, params: Any) -> None:
        match method:
            case "textDocument/didOpen":
                editor.buffers.open(msgspec.convert(params, messages.Sync))
            case "textDocument/didChange":
                editor.changed(msgspec.convert(params, messages.Sync))
            case "textDocument/didSave":
                if buffer := editor.buffers.saved(msgspec.convert(params, messages.Sync).text_document.uri):
                    self._editors.saved.emit(buffer)
            case "textDocument/didClose":
                editor.buffers.close(msgspec.convert(params, messages.Sync).text_document.uri)
            case "deskmate/state":
                editor.moved(msgspec.convert(params, messages.State))
                self._editors.moved.emit()
            case "deskmate/folders":
                editor.folders = msgspec.convert(params, messages.WorkspaceFolders).folders
                self._editors.folders_changed.emit()
            case "deskmate/languageServers":
                self._offer(msgspec.convert(params, messages.Offer).servers)
            case "deskmate/diagnosticsChanged":
                if shared := editor.buffers.by_uri.get(msgspec.convert(params, messages.About).uri):
                    self._editors.diagnostics_changed.emit(shared.buffer.path)

    def _offer(self, configurations: dict[str, Any]) -> None:
        servers = {}
        for name, configuration in configurations.items():
            with contextlib.suppress(msgspec.ValidationError):  # one odd configuration leaves the others usable
                servers[name] = msgspec.convert(configuration, LanguageServerSettings)
        if servers != self._offered:
            self._offered = servers
            self._parts.get(Pool).offer(self, servers)

    async def _answer(self, editor: AttachedEditor, ident: rpc.Id | None, method: str, params: Any) -> None:
        try:
            if self._view and method in review.REQUESTS:
                result = await self._parts.get(ReviewRequests).answer(
                    editor, self._view, method, params, self._peer.client
                )
            else:
                result = {"text": await self._text(method, params)}
            self._peer.send(rpc.result(ident, result))
        except (DeskmateError, msgspec.ValidationError) as error:
            self._peer.send(rpc.error(ident, rpc.UNAVAILABLE, str(error)))

    async def _text(self, method: str, params: Any) -> str:
        client = self._peer.client
        if self._parts.get(Config).refresh().mcp.auth_client_public_key:
            raise Denied("mcp.authClientPublicKey is set, so tools and prompts answer only to a client with the key")
        if method == "deskmate/context":
            target = {"target": msgspec.convert(params, messages.About).uri}
            context = self._parts.get(Catalogue).get("context", client)
            answer = await self._parts.get(Runner).call(context, target, client, Activity(client.env))
            if answer.failed:
                raise DeskmateError(answer.text)
            return answer.text
        if method == "deskmate/diagnose":
            trace = {"trace": msgspec.convert(params, messages.Trace).trace}
            call_tool = partial(self._parts.get(ToolCalls).for_prompt, self._peer)
            return await self._parts.get(Prompts).get("diagnose", trace, client, call_tool)
        raise BadInput(f"an editor cannot ask for {method[:100]}")
