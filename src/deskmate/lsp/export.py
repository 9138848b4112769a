"""LSP's own values, for clients that take them: in UTF-16 units, and only of files that may be shown."""

import os
from collections.abc import Iterable
from typing import Any, TypedDict

import msgspec

from deskmate.base.errors import BadInput, Denied
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.lsp.shown_files import ShownFiles
from deskmate.lsp.values import Location, Problem
from deskmate.settings.paths import PathPolicy
from deskmate.text.positions import Range, Units
from deskmate.text.uris import path_of, uri_of


class ExportedLocation(TypedDict):
    """An LSP Location."""

    uri: str
    range: Range


class _Hidden(Exception):
    """A value names a file that may not be shown."""


class LspExporter:
    """Turns our values, and servers' raw answers, into JSON for a client."""

    def __init__(self, store: Store, policy: PathPolicy, tree: Tree, files: ShownFiles) -> None:
        self._store, self._policy, self._tree, self._files = store, policy, tree, files

    def locations(self, found: list[Location], *, defining: bool = False) -> list[ExportedLocation]:
        """Once each, in the servers' order."""
        if defining:
            self.admit(found)
        shown = filter(None, self.each(found))
        return list(
            {(at["uri"], (start := at["range"]["start"])["line"], start["character"]): at for at in shown}.values()
        )

    def admit(self, definitions: list[Location]) -> None:
        """Make the dependencies' files that hold these readable."""
        for path in {location.path for location in definitions}:
            self._files.document(path, defining=True)

    def each(self, found: list[Location]) -> list[ExportedLocation | None]:
        """None for one that may not be shown. No file is loaded unless its columns have to be converted."""
        uris = {path: self._uri(path) for path in {location.path for location in found}}
        return [
            {"uri": uri, "range": where if units == "utf-16" else self.recount(where, units, "utf-16", path)}
            if (uri := uris[path])
            else None
            for path, where, units in found
        ]

    def diagnostics(self, problems: Iterable[Problem]) -> list[dict[str, Any]]:
        """Without `data`, which only the server can read."""
        shown = []
        for problem in problems:
            lsp = msgspec.to_builtins(problem.diagnostic)
            lsp.pop("data", None)
            if related := self.shown(lsp.pop("relatedInformation", None)):
                lsp["relatedInformation"] = related
            shown.append(self.recount(lsp | {"source": problem.source}, problem.units, "utf-16", problem.path))
        return shown

    def shown(self, value: Any) -> Any:
        """Any answer, less each item of a list that names a file which may not be shown. None if that is all of it."""
        try:
            return self._sifted(value, {})
        except _Hidden:
            return None

    def recount(self, value: Any, old: Units, new: Units, path: str, origin: str = "") -> Any:
        """With each position in other units. It lies in the file that the nearest `uri` names, else in `path`."""
        if old == new or not isinstance(value, dict | list):
            return value
        origin = origin or path
        if isinstance(value, list):
            return [self.recount(item, old, new, path, origin) for item in value]
        if value.keys() == {"line", "character"} and all(type(n) is int and n >= 0 for n in value.values()):
            document = self._store.find(path)
            return document.position(document.offset(value, old), new) if document else value  # type: ignore[arg-type]
        path = named_path(value) or path
        return {
            key: self.recount(item, old, new, origin if key == "originSelectionRange" else path_of(key) or path, origin)
            for key, item in value.items()
        }

    def _sifted(self, value: Any, known: dict[str, bool]) -> Any:
        if isinstance(value, dict):
            return {key: self._sifted(item, known) for key, item in value.items() if self._may_name(key, known)}
        if isinstance(value, list):
            kept = []
            for item in value:
                try:
                    kept.append(self._sifted(item, known))
                except _Hidden:
                    continue
            return kept
        if isinstance(value, str) and not self._may_name(value, known):
            raise _Hidden
        return value

    def _may_name(self, text: str, known: dict[str, bool]) -> bool:
        if text[:6].lower() != "file:/":
            return True
        if text not in known:
            known[text] = bool(self._uri(path_of(text) or ""))
        return known[text]

    def _uri(self, path: str) -> str | None:
        if self._tree.is_resolved(path):  # the usual case, which needs no system call
            return None if self._policy.denial(path) else uri_of(path)
        if not os.path.isabs(path) or self._tree.is_foreign(path):
            return None
        try:
            return uri_of(self._policy.readable(path))
        except (Denied, BadInput):
            return None


def named_path(value: Any) -> str | None:
    """The file that an LSP object is about."""
    match value:
        case {"uri": str(uri)} | {"targetUri": str(uri)} | {"textDocument": {"uri": str(uri)}}:
            return path_of(uri)
    return None
