"""Requests that a client words itself. What goes in and what comes out both pass the path policy."""

import os
import re
from collections.abc import Callable
from typing import Any

import msgspec

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, Denied
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.lsp.export import LspExporter, named_path
from deskmate.lsp.requests import LOCATIONS, locations_in
from deskmate.lsp.server import LanguageServer
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.uris import path_of, uri_of

# They would end the server, or make its view of the files differ from ours.
_OURS = re.compile(r"initiali[sz]ed?$|shutdown$|exit$|\$/|notebookDocument/|.*/did[A-Z]|textDocument/willSave$")
_DEFINING = ("textDocument/definition", "textDocument/declaration", "textDocument/typeDefinition")


class Passthrough:
    """Checks and converts the JSON of a raw request or command, and of its result."""

    def __init__(self, root: Root, policy: PathPolicy, store: Store, exporter: LspExporter) -> None:
        self._root, self._policy, self._store = root, policy, store
        self._exporter = exporter

    async def request(self, server: LanguageServer, method: str, params: Any) -> Any:
        """An edit in the result is only data. One that the server sends meanwhile is refused."""
        if _OURS.match(method):
            raise Denied(f"{method} is not a question: only deskmate starts, stops and updates a language server")
        if method == "workspace/executeCommand":
            raise Denied("a command can change files, so it needs the tool lsp/execute_command")
        params = self._checked(params, self._policy.readable)
        path = named_path(params) or ""
        document = self._store.get(path) if path and not os.path.isdir(path) else None
        units = (await server.ready()).units
        result = await server.request(method, self._exporter.recount(params, "utf-16", units, path), document)
        if method in _DEFINING and result:
            self._exporter.admit(locations_in(msgspec.convert(result, LOCATIONS), units))
        return self.result(server, result, path)

    async def arguments(self, server: LanguageServer, command: str, given: list[Any]) -> list[Any]:
        """For a command that the server has declared. It may write to any file that they name."""
        session = await server.ready()
        offered = (session.capabilities.get("executeCommandProvider") or {}).get("commands") or []
        if command not in offered:
            raise BadInput(f"{server.spec.id} has no such command; it has {', '.join(offered) or 'none'}")
        checked = self._checked(given, self._policy.writable)
        return list(self._exporter.recount(checked, "utf-16", session.units, ""))

    def subject(self, arguments: Any) -> Document | None:
        """The first document that checked arguments name. Many servers act only on one that is open."""
        if isinstance(arguments, str):
            return self._store.find(arguments) if path_of(arguments) else None
        items = arguments.values() if isinstance(arguments, dict) else arguments if isinstance(arguments, list) else ()
        return next(filter(None, map(self.subject, items)), None)

    def result(self, server: LanguageServer, value: Any, path: str = "") -> Any:
        shown = self._exporter.shown(value)
        if shown != value:
            remark("parts of the result are left out, since they are about files that may not be shown")
        return self._exporter.recount(shown, server.units, "utf-16", path)

    def _checked(self, value: Any, permit: Callable[[str], str], key: str = "") -> Any:
        """A server can take any string for a path. URIs are resolved, so that it opens the file that we checked."""
        if isinstance(value, dict):
            return {self._key(name, permit): self._checked(item, permit, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._checked(item, permit, key) for item in value]
        if not isinstance(value, str) or len(value) < 2:  # "/" and "." are trigger characters
            return value
        if value[:5].lower() == "file:" or key.lower().endswith(("uri", "uris")):
            if not path_of(value) and re.match(r"[A-Za-z][\w+.-]+:", value):
                raise BadInput(f"only local files can be named, not {value[:200]}")
            return uri_of(permit(value))
        path = os.path.join(self._root.path, os.path.expanduser(value) if value.startswith("~/") else value)
        if os.path.lexists(path) or (os.sep in value[1:] and os.path.isdir(os.path.dirname(path))):
            permit(path)
            permit(os.path.realpath(path))
        return value

    def _key(self, name: str, permit: Callable[[str], str]) -> str:
        return str(self._checked(name, permit)) if name[:5].lower() == "file:" else name
