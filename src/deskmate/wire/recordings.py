"""The server's answers to the opening requests, which it records so that a bridge can give them during the next boot.

A recording's name is a digest of all that the answer depends on. That covers our code, so also this format.
"""

import contextlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from deskmate.wire import home, rpc

_METHODS = ("initialize", "server/discover", "tools/list")
_FOLDER = "handshakes"
_KEPT = 200
_DEPTH = 10
Sources = tuple[bytes | None, bytes | None]  # the user's settings file and the repository's; None if there is none


class Installation:
    """`digest` changes with Python, with any of our source files, and when any package is installed or removed."""

    def __init__(self) -> None:
        marks = [*_sources_in(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))]
        for folder in sys.path if sys.flags.safe_path else sys.path[1:]:  # the first is the program's own folder
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                marks += [_mark(entry) for entry in entries if entry.name.endswith((".dist-info", ".egg-info"))]
        self.digest = home.digest(ascii([sys.version, sorted(marks)]).encode())

    def intact(self) -> bool:
        return Installation().digest == self.digest


def _sources_in(folder: str) -> Iterator[tuple[str, int, int]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                yield _mark(entry)
            elif entry.name != "__pycache__" and entry.is_dir():
                yield from _sources_in(entry.path)


def _mark(entry: os.DirEntry[str]) -> tuple[str, int, int]:
    status = entry.stat()
    return entry.path, status.st_size, status.st_mtime_ns


class RecordingKeys:
    """Names the recordings for the requests of one connection."""

    def __init__(self, installed: Installation, groups: Iterable[str]) -> None:
        self._fixed = [installed.digest, sorted(groups)]
        self._session = ""  # stands for the earlier messages that decide the revision, and whether it is ready

    def key(self, message: rpc.Message, sources: Sources) -> str | None:
        """None if the answer to it is never recorded. Give every message, in order."""
        method = message.get("method")
        opens = method in ("initialize", "notifications/initialized") or (not self._session and "id" in message)
        if not opens and method not in _METHODS:
            return None
        asked = [method, message.get("jsonrpc"), _shape(message.get("params", {}))]
        key = home.digest(ascii([self._fixed, sources, self._session, asked]).encode())
        if opens:
            self._session = home.digest(ascii([self._session, asked]).encode())
        return key if method in _METHODS and rpc.id_of(message) is not None else None


def _shape(value: Any, name: str = "", depth: int = _DEPTH) -> Any:
    """The revision decides the answer. Of the rest, such as the client's name, only the types matter."""
    if isinstance(value, dict) and depth:
        return [(key, _shape(value[key], key, depth - 1)) for key in sorted(value)]
    return value if name.endswith(("protocolVersion", "cursor")) and isinstance(value, str) else type(value).__name__


def load(key: str) -> rpc.Message | None:
    try:
        with open(os.path.join(home.home(), _FOLDER, key), "rb") as file:
            result = json.load(file)
    except (OSError, ValueError):
        return None
    return result if isinstance(result, dict) else None


def save(key: str, result: rpc.Message) -> None:
    """The oldest recordings make room."""
    folder = home.private_folder(_FOLDER)
    with open(draft := os.path.join(folder, f"{os.getpid()}.new"), "wb") as file:
        file.write(rpc.encode(result))
    os.replace(draft, os.path.join(folder, key))
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.stat().st_mtime_ns)[:-_KEPT]:
        os.unlink(entry)
