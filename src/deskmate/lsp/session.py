"""One run of a language server, from the handshake to its exit."""

import asyncio
import contextlib
import os
import time
from types import MappingProxyType
from typing import Any

import msgspec

from deskmate.base.signal import Signal
from deskmate.documents.changes import Changes
from deskmate.lsp import handshake
from deskmate.lsp.connection import Connection
from deskmate.lsp.files import WorkspaceFiles
from deskmate.lsp.mirror import Mirror
from deskmate.lsp.parsed_files import ParsedFiles
from deskmate.lsp.protocol import PublishedDiagnostics
from deskmate.lsp.reports import Report, Reports
from deskmate.lsp.spec import Spec
from deskmate.lsp.watched import base_of
from deskmate.text.positions import Units
from deskmate.text.uris import path_of

OUR_TOKEN = "deskmate-"
_ANNOUNCING_SECONDS = 0.8  # how long a server gets to report work that we expect
_EXPECTED = "about to begin"
# The methods whose capability is not named `<last part>Provider`.
_PROVIDERS = MappingProxyType(
    {
        "textDocument/formatting": "documentFormattingProvider",
        "textDocument/rangeFormatting": "documentRangeFormattingProvider",
        "textDocument/prepareCallHierarchy": "callHierarchyProvider",
        "textDocument/prepareTypeHierarchy": "typeHierarchyProvider",
        "workspace/symbol": "workspaceSymbolProvider",
    }
)


class Session:
    """The state of one process: its capabilities, its work in progress and its diagnostics."""

    def __init__(
        self, spec: Spec, root: str, projects: list[str], trusted: bool, connection: Connection, files: WorkspaceFiles
    ) -> None:
        self.spec, self.root, self.projects, self.trusted, self.connection = spec, root, projects, trusted, connection
        self.mirror = Mirror(spec, connection, files)
        self.reports = Reports()
        self.parsed_files = (
            ParsedFiles(spec, connection, self.mirror, self.reports, files) if spec.sync.parses_on_open else None
        )
        self.capabilities: dict[str, Any] = {}
        self.server_info: dict[str, Any] = {}
        self.indexing: dict[str | int, str] = {}  # its own work in progress, by token
        self.work_began: Signal[[str]] = Signal()
        self._has_worked = asyncio.Event()
        self.settled = asyncio.Event()
        self.settled.set()
        self.progressed: Signal[[str, dict[str, Any]]] = Signal()  # for work that we asked for
        self.trouble = ""  # what it says is wrong with the project
        self._tree = files.tree
        self._started = time.time_ns()
        self._inputs = self._stamp_inputs()
        connection.ended.connect(lambda _: self.settled.set())
        connection.ended.connect(lambda _: self.reports.changed.set())
        connection.ended.connect(lambda _: self._has_worked.set())
        connection.handlers.update(
            {
                "workspace/configuration": self._configuration,
                "workspace/workspaceFolders": lambda _: handshake.folders(projects),
                "workspace/applyEdit": lambda _: {"applied": False, "failureReason": "no edit was asked for"},
                "workspace/diagnostic/refresh": lambda _: None,
                "client/registerCapability": self._register,
                "client/unregisterCapability": self._unregister,
                "window/showMessageRequest": lambda _: None,
                "window/workDoneProgress/create": self._expect_work,
                "$/progress": self._progress,
                "textDocument/publishDiagnostics": self._publish,
            }
        )
        if spec.startup.listen:
            spec.startup.listen(self)

    async def initialize(self) -> None:
        params = handshake.initialize_params(self.spec, self.root, self.projects)
        result = await self.connection.request("initialize", params)
        self.capabilities |= result["capabilities"]
        self.server_info = result.get("serverInfo") or {}
        folders = (self.capabilities.get("workspace") or {}).get("workspaceFolders") or {}
        if len(self.projects) > 1 and not folders.get("supported"):
            self.trouble = f"it takes one project, and this root has {len(self.projects)}; some may be left out"
        self.connection.notify("initialized", {})
        if self.spec.settings and self.spec.startup.pushes_settings:
            self.connection.notify("workspace/didChangeConfiguration", {"settings": self.spec.settings})
        await self.mirror.start()
        if self.spec.startup.progress_is_indexing:  # LSP has no sign that a server will not index
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_ANNOUNCING_SECONDS):
                    await self._has_worked.wait()

    async def sync(self, changes: Changes) -> None:
        self.reports.prompted.clear()
        if self.parsed_files:
            self.parsed_files.notice(changes)
        await self.mirror.sync(changes)
        self.reports.changed.set()

    @property
    def units(self) -> Units:
        units: Units = self.capabilities.get("positionEncoding", "utf-16")
        return units

    @property
    def inputs_changed(self) -> bool:
        return self._inputs != self._stamp_inputs()

    def offers(self, capability: str) -> bool:
        return self.capabilities.get(capability) not in (None, False)

    def begin_work(self, token: str | int, title: str) -> None:
        """Until `end_work`, its answers may be partial."""
        self.indexing[token] = title
        self.settled.clear()
        self._has_worked.set()
        self.work_began.emit(title)

    def end_work(self, token: str | int) -> None:
        self.indexing.pop(token, None)
        if not self.indexing:
            self.settled.set()

    def _stamp_inputs(self) -> list[int]:
        return [os.stat(path).st_mtime_ns if os.path.exists(path) else 0 for path in self.spec.restart.inputs]

    def _configuration(self, params: dict[str, Any]) -> list[Any]:
        return [handshake.section_of(self.spec.settings, item.get("section")) for item in params["items"]]

    def _register(self, params: dict[str, Any]) -> None:
        for registration in params["registrations"]:
            method, options = registration["method"], registration.get("registerOptions") or {}
            if method == "workspace/didChangeWatchedFiles":
                self.mirror.watched.add(registration["id"], options.get("watchers", []))
                for folder in map(base_of, options.get("watchers", ())):
                    if folder:
                        self._tree.dependencies.follow(folder, since=self._started)
            elif not method.rpartition("/")[2].startswith(("did", "will")):
                self.capabilities[_PROVIDERS.get(method, f"{method.rpartition('/')[2]}Provider")] = options or True

    def _unregister(self, params: dict[str, Any]) -> None:
        """Capabilities stay: servers drop one only to register it again."""
        for registration in params.get("unregisterations", ()):
            self.mirror.watched.remove(registration["id"])

    def _publish(self, params: dict[str, Any]) -> None:
        path = path_of(params["uri"])
        if not path or (self.offers("diagnosticProvider") and not self.spec.checking.push_request):
            return
        published = msgspec.convert(params, PublishedDiagnostics, strict=False)
        version = published.version
        if version is None and not self.parsed_files and path in self.mirror.opened:
            version = self.mirror.opened[path].version
        if version is not None or self.spec.checking.pushes_only_changes:  # otherwise it only clears a closed file
            self.reports.last[path] = Report(published.diagnostics, None, version)
            self.reports.changed.set()

    def _expect_work(self, params: dict[str, Any]) -> None:
        """A token is made a little before its work is reported, and may never be used."""

        def give_up() -> None:
            if self.indexing.get(token) == _EXPECTED:
                self.end_work(token)

        token = params.get("token", "")
        if self.spec.startup.progress_is_indexing and token not in self.indexing:
            self.begin_work(token, _EXPECTED)
            asyncio.get_running_loop().call_later(_ANNOUNCING_SECONDS, give_up)

    def _progress(self, params: dict[str, Any]) -> None:
        token, value = params["token"], params["value"]
        if str(token).startswith(OUR_TOKEN):
            self.progressed.emit(token, value)
        elif self.spec.startup.progress_is_indexing:
            if value.get("kind") == "begin":
                self.begin_work(token, value.get("title", ""))
            elif value.get("kind") == "end":
                self.end_work(token)
