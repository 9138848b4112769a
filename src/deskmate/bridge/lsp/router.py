"""Passes messages between the editor and its servers."""

import itertools
import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deskmate import __version__
from deskmate.base.errors import BadInput, DeskmateError
from deskmate.bridge.attach import startup_timeout
from deskmate.bridge.lsp.documents import OpenDocument
from deskmate.bridge.lsp.folders import EditorFolders, PathOf, root_for
from deskmate.bridge.lsp.reviews import MergedReviews
from deskmate.bridge.lsp.servers import ServerConnection, ServerFinder
from deskmate.bridge.lsp.streams import Stdio
from deskmate.system.processes import starter_pid
from deskmate.wire import discovery, editor_links, review, rpc
from deskmate.wire.roots import covers

_OPEN, _CLOSE = "textDocument/didOpen", "textDocument/didClose"
_SYNC = (_OPEN, "textDocument/didChange", "textDocument/didSave", _CLOSE)
_WHOLE_TEXTS, _RANGES = 1, 2
_PROTOCOL = 1
_FIRST_ID = 1_000_000  # Vim takes a request for an answer if it has a question out under the same id
_GREETING_SECONDS = 0.5


class LspRouter:
    """The main thread reads the editor, and one thread reads each server. One lock guards the state."""

    def __init__(self, stdio: Stdio, path_of: PathOf) -> None:
        self._stdio, self._path_of = stdio, path_of
        self._state = threading.Condition()
        self._folders = EditorFolders(path_of)
        self._documents: dict[str, OpenDocument] = {}
        self._servers: dict[str, ServerConnection] = {}
        self._problems: dict[str, str | None] = {}  # for each root that should have a server
        self._ids = itertools.count(_FIRST_ID)
        self._questions: dict[rpc.Id | None, tuple[ServerConnection, rpc.Id]] = {}  # the servers', to the editor
        self._reviews = MergedReviews(stdio.send)
        self._hello: rpc.Message = {}
        self._plugin = False
        self._announced: set[editor_links.Whereabouts] = set()
        self._finder: ServerFinder | None = None

    def from_editor(self, message: object) -> bool:
        """False when the editor says `exit`."""
        ident = rpc.id_of(message)
        if not isinstance(message, dict):
            self._stdio.send(rpc.error(None, rpc.PARSE_ERROR, "Parse error"))
            return True
        try:
            with self._state:
                self._dispatch(ident, message)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            if ident is not None:
                self._stdio.send(rpc.error(ident, rpc.INVALID_PARAMS, f"Invalid params: {error!r}"))
        return message.get("method") != "exit"

    def wants(self, root: str) -> bool:
        with self._state:
            documents = self._documents.values()
            return self._folders.lead_to(root) or any(covers(root, d.path, d.repository) for d in documents)

    def joined(self, server: ServerConnection) -> None:
        with self._state:
            server.send(rpc.notification("deskmate/hello", self._hello | {"folders": self._folders.listed}))
            self._servers[server.root], self._problems[server.root] = server, None
            self._redistribute()
            self._state.notify_all()

    def from_server(self, server: ServerConnection, message: rpc.Message) -> None:
        ident, method = rpc.id_of(message), message.get("method")
        if method == "deskmate/flush" and not self._plugin:
            self._stdio.drain()
        with self._state:
            if self._reviews.takes(server, message):
                return
            if method == "deskmate/flush" and not self._plugin:
                server.send(rpc.result(ident, {}))
            elif method == "deskmate/resend" and not self._plugin:
                server.documents.clear()
                self._redistribute()
            elif method and ident is not None:
                self._questions[ours := next(self._ids)] = server, ident
                self._stdio.send(message | {"id": ours})
            elif method or ident in server.asked:
                server.asked -= {ident}
                self._stdio.send(message)

    def left(self, server: ServerConnection) -> None:
        with self._state:
            del self._servers[server.root]
            self._reviews.left(server)
            self._questions = {ours: asked for ours, asked in self._questions.items() if asked[0] is not server}
            for ident in server.asked:
                self._stdio.send(rpc.error(ident, rpc.UNAVAILABLE, "the workspace server went away; try again"))
            self._report()

    def failed(self, root: str, problem: str) -> None:
        with self._state:
            if self._problems.get(root) != problem and not self._plugin:
                self._stdio.send(rpc.notification("window/showMessage", {"type": 2, "message": f"deskmate: {problem}"}))
            self._problems[root] = problem
            self._report()
            self._state.notify_all()

    def _dispatch(self, ident: rpc.Id | None, message: rpc.Message) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method is None:
            if question := self._questions.pop(ident, None):
                server, theirs = question
                if not server.send(message | {"id": theirs}):
                    server.send(rpc.error(theirs, rpc.INVALID_REQUEST, "the answer is over mcp.frameMaxBytes"))
        elif method == "initialize" and not self._finder:
            self._initialize(ident, params)
        elif method in _SYNC:
            self._synchronise(method, params)
        elif method == "workspace/didChangeWorkspaceFolders":
            self._change_folders(params["event"].get("added") or (), params["event"].get("removed") or ())
        elif method == "shutdown":
            self._stdio.send(rpc.result(ident, None))
        elif method in ("deskmate/context", "deskmate/diagnose") and ident is not None:
            path = self._path_of(params.get("uri") or "")
            threading.Thread(target=self._ask, args=(ident, message, path), daemon=True).start()
        elif method in review.REQUESTS and ident is not None:
            self._reviews.ask(ident, message, self._servers.values())
        elif ident is not None:
            self._stdio.send(rpc.error(ident, rpc.UNKNOWN_METHOD, "Method not found"))
        elif method.startswith("deskmate/"):
            for server in self._servers.values():
                server.send(message)

    def _initialize(self, ident: rpc.Id | None, params: rpc.Message) -> None:
        options, client = params.get("initializationOptions"), params.get("clientInfo") or {}
        offered = _capability(params, "general", "positionEncodings") or ()
        units = next((units for units in offered if units in ("utf-8", "utf-16", "utf-32")), "utf-16")
        self._plugin = isinstance(options, dict) and "deskmate" in options
        if isinstance(options, dict) and self._plugin and options["deskmate"]["protocol"] != _PROTOCOL:
            raise BadInput(f"this plugin does not fit deskmate {__version__}; update both to the same version")
        info = {"name": str(client.get("name") or "editor"), "version": client.get("version")}
        self._hello = {"name": info["name"], "units": units, "plugin": self._plugin, "link": os.getpid()}
        self._hello["review"] = isinstance(options, dict) and self._plugin and bool(options["deskmate"].get("review"))
        self._hello["documentChanges"] = bool(_capability(params, "workspace", "workspaceEdit", "documentChanges"))
        info["pid"] = params.get("processId") or starter_pid()
        self._finder = ServerFinder(self, {"role": "editor", "clientInfo": info, "env": dict(os.environ)})
        uri = params.get("rootUri") or Path(params.get("rootPath") or ".").absolute().as_uri()
        self._change_folders(params.get("workspaceFolders") or [{"uri": uri, "name": uri.rpartition("/")[2]}], ())
        running = self._problems.keys() & map(discovery.root_of, discovery.running())
        # An editor that has its answer may take it that a running server knows of it.
        self._state.wait_for(lambda: running <= self._servers.keys(), _GREETING_SECONDS)
        capabilities: rpc.Message = {
            "positionEncoding": units,
            "textDocumentSync": {"openClose": True, "change": _RANGES if self._plugin else _WHOLE_TEXTS, "save": True},
            "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
        }
        if not self._plugin:
            capabilities |= {
                "codeActionProvider": True,
                "executeCommandProvider": {"commands": [review.REVIEW_COMMAND]},
            }
        server = {"name": "deskmate", "version": __version__}
        self._stdio.send(rpc.result(ident, {"capabilities": capabilities, "serverInfo": server}))

    def _change_folders(self, added: Iterable[rpc.Message], removed: Iterable[rpc.Message]) -> None:
        if not self._finder:
            return
        for root in self._folders.change(added, removed):
            self._problems.setdefault(root, None)
            self._finder.start(root)
        for server in self._servers.values():
            server.send(rpc.notification("deskmate/folders", {"folders": self._folders.listed}))
        self._redistribute()
        self._announce()
        self._finder.look()

    def _announce(self) -> None:
        places = {*self._folders.places, *((os.path.dirname(d.path), d.repository) for d in self._documents.values())}
        if places != self._announced:
            self._announced = places
            editor_links.announce(places)

    def _synchronise(self, method: str, params: rpc.Message) -> None:
        uri = params["textDocument"]["uri"]
        if method == _OPEN and uri not in self._documents and self._finder and (path := self._path_of(uri)):
            self._documents[uri] = OpenDocument(path)
            self._announce()
            self._finder.look()
        if not (document := self._documents.get(uri)):
            return
        if method == _CLOSE:
            del self._documents[uri]
            self._reviews.versions.pop(uri, None)
            self._announce()
        else:
            if "version" in params["textDocument"]:
                self._reviews.versions[uri] = params["textDocument"]["version"]
            (document.follow_plugin if self._plugin else document.follow_plain)(method, params)
        for server in self._servers.values():
            if method == _OPEN and self._folders.shares(document, server.root, self._servers):
                server.documents.add(uri)
            if uri in server.documents and (method == _CLOSE or not server.send(rpc.notification(method, params))):
                _withdraw(server, uri)

    def _redistribute(self) -> None:
        """The folders or the servers have changed: give each server the documents that are now its own."""
        lacking = False
        for root, server in self._servers.items():
            if not self.wants(root):
                server.leave()
                continue
            due = {uri for uri, each in self._documents.items() if self._folders.shares(each, root, self._servers)}
            for uri in server.documents - due:
                _withdraw(server, uri)
            lacking |= not server.documents or bool(due - server.documents)
            for uri in () if self._plugin else due - server.documents:
                if server.send(self._documents[uri].reopening()):
                    server.documents.add(uri)
        if lacking and self._plugin:
            self._stdio.send(rpc.notification("deskmate/resend"))
        self._report()

    def _report(self) -> None:
        self._problems = {root: problem for root, problem in self._problems.items() if self.wants(root)}
        if self._plugin:
            pids = {root: server.pid for root, server in self._servers.items()}
            roots = [
                {"root": root, "connected": root in pids, "pid": pids.get(root), "problem": problem}
                for root, problem in self._problems.items()
            ]
            self._stdio.send(rpc.notification("deskmate/status", {"roots": roots}))

    def _ask(self, ident: rpc.Id, message: rpc.Message, path: str | None) -> None:
        """The user has asked for something, so a server is started if need be."""
        try:
            with self._state:
                root = self._root_to_ask(path)
                if self._finder and root not in self._servers:
                    self._problems[root] = None
                    self._finder.start(root)
                    self._state.wait_for(lambda: root in self._servers or self._problems.get(root), startup_timeout())
                if root not in self._servers:
                    raise DeskmateError(self._problems.get(root) or f"no server answers for {root}")
                if not self._servers[root].send(message):
                    raise DeskmateError("the text is over mcp.frameMaxBytes; select less")
                self._servers[root].asked.add(ident)
        except DeskmateError as error:
            self._stdio.send(rpc.error(ident, rpc.UNAVAILABLE, str(error)))

    def _root_to_ask(self, path: str | None) -> str:
        document = OpenDocument(path) if path else None
        holding = [root for root in self._problems if document and covers(root, document.path, document.repository)]
        if document and document.repository and not holding:
            return root_for(document.repository)
        return max(holding, key=len, default=None) or self._folders.first_of(self._problems) or root_for(os.getcwd())


def _capability(params: rpc.Message, *keys: str) -> Any:
    found = params.get("capabilities")
    for key in keys:
        found = found.get(key) if isinstance(found, dict) else None
    return found


def _withdraw(server: ServerConnection, uri: str) -> None:
    server.documents.discard(uri)
    server.send(rpc.notification(_CLOSE, {"textDocument": {"uri": uri}}))
