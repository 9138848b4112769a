"""The files that a language server has asked to hear about."""

import os
import re
from typing import Any

from wcmatch import glob

from deskmate.text.uris import path_of

_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.FORCEUNIX


def base_of(watcher: dict[str, Any]) -> str | None:
    match watcher:
        case {"globPattern": {"baseUri": str(uri) | {"uri": str(uri)}}}:
            path = path_of(uri)
            return os.path.normpath(path) if path else None
    return None


class Watched:
    """A server that has asked for nothing is told everything: it may be about to ask."""

    def __init__(self) -> None:
        self._registrations: dict[str, list[dict[str, Any]]] = {}
        self._regex: re.Pattern[str] | None = None

    def add(self, ident: str, watchers: list[dict[str, Any]]) -> None:
        self._registrations[ident], self._regex = watchers, None

    def remove(self, ident: str) -> None:
        if self._registrations.pop(ident, None):
            self._regex = None

    def covers(self, path: str) -> bool:
        if not self._registrations:
            return True
        if not self._regex:
            patterns = {_pattern(watcher) for watchers in self._registrations.values() for watcher in watchers}
            self._regex = re.compile("|".join(glob.translate(sorted(patterns), flags=_FLAGS, limit=0)[0]) or "(?!)")
        return bool(self._regex.match(path.replace(os.sep, "/").lstrip("/")))


def _pattern(watcher: dict[str, Any]) -> str:
    """Only the last part counts. Servers do not escape the folders in it, and an event too many is harmless."""
    pattern = watcher["globPattern"]
    pattern = pattern if isinstance(pattern, str) else pattern["pattern"]
    name = pattern.rpartition("/")[2]
    return "**" if name.count("{") != name.count("}") else f"**/{name}"
