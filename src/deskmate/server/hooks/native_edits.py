"""Edits that an agent makes with its own tools, from the hook before each to its entry in the journal."""

import asyncio
import contextlib
import os
from typing import NamedTuple

from deskmate.base.errors import DeskmateError
from deskmate.base.request_context import current_author
from deskmate.documents import disk
from deskmate.documents.commit import Committer
from deskmate.documents.nodes import node_at, same_content
from deskmate.documents.plan import FileChange, FileNode, Plan, Put
from deskmate.documents.store import SIZE_LIMIT
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config
from deskmate.text.encoding import decode
from deskmate.text.positions import Text, with_line_ends
from deskmate.wire.hooks import HookRequest

_PENDING_LIMIT = 256  # an edit that the user turns down has no second hook


class _Before(NamedTuple):
    node: FileNode | None
    missing_folders: list[str]  # the outermost first


class NativeEdits:
    """Keeps each file as it was before an edit. Files that our own `edit` may not write are left out."""

    def __init__(self, policy: PathPolicy, committer: Committer, config: Config) -> None:
        self._policy, self._committer, self._config = policy, committer, config
        self._pending: dict[tuple[str, str], _Before] = {}  # by author and path

    def refusal(self, paths: list[str], can_edit: bool) -> str:
        """Only our own `edit` can wait for the user. An agent without it is left to its client's own questions."""
        if not (can_edit and self._config.refresh().review.mode == "before" and self._writable(paths)):
            return ""
        return "Not edited: the user reviews each edit in their editor before it is made. Use deskmate's `edit`."

    async def begin(self, paths: list[str]) -> None:
        for path in self._writable(paths):
            key = (current_author().id, path)
            self._pending.pop(key, None)
            with contextlib.suppress(OSError):
                self._pending[key] = await asyncio.to_thread(_as_it_is, path)
        for key in list(self._pending)[:-_PENDING_LIMIT]:
            del self._pending[key]

    async def finish(self, request: HookRequest) -> Plan:
        """Journal what the edit did. The plan is empty if it did nothing."""
        steps: list[Put] = []
        for path in self._writable(request.get("paths", [])):
            before = self._pending.pop((current_author().id, path), None)
            if not request.get("failed"):
                with contextlib.suppress(OSError):
                    made = await asyncio.to_thread(_steps, path, before, request)
                    steps += [step for step in made if step not in steps]
        files = await asyncio.to_thread(lambda: [_change(step) for step in steps if not step.is_folder])
        plan = Plan(steps, files=files)
        if plan:
            await self._committer.record(plan)
        return plan

    def _writable(self, paths: list[str]) -> list[str]:
        resolved = []
        for given in paths:
            with contextlib.suppress(DeskmateError):
                resolved.append(self._policy.writable(given))
        return [path for path in dict.fromkeys(resolved) if disk.size_of(path) <= SIZE_LIMIT]


def _as_it_is(path: str) -> _Before:
    missing, folder = [], os.path.dirname(path)
    while not os.path.lexists(folder):
        missing.append(folder)
        folder = os.path.dirname(folder)
    return _Before(node_at(path), missing[::-1])


def _steps(path: str, before: _Before | None, request: HookRequest) -> list[Put]:
    after = node_at(path)
    if after and "original" in request:
        before = _as_the_client_found_it(request["original"], before, after)
    if not before or same_content(before.node, after):
        return []
    folders = [Put(folder, None, node_at(folder)) for folder in before.missing_folders if os.path.isdir(folder)]
    return [*folders, Put(path, before.node, after)]


def _as_the_client_found_it(original: str | None, before: _Before | None, after: FileNode) -> _Before | None:
    """The user may have saved the file while the client asked for permission, and `undo` must not take that back.

    Clients report text, some with LF for any line end. So the bytes that we kept stand unless their text differs.
    """
    if original is None:
        return before if before and not before.node else _Before(None, [])
    model = before.node if before and before.node else after
    text, encoding, bom = decode(model.data)
    original = with_line_ends(original.removeprefix("\ufeff"), "\n")
    readings = (text, model.data.decode(errors="replace"))  # a client may take any file for UTF-8
    if model is not after and any(with_line_ends(reading, "\n") == original for reading in readings):
        return before
    try:
        data = bom + with_line_ends(original, Text(text).line_ending).encode(encoding)
    except UnicodeError:
        return None
    return _Before(FileNode("file", data, model.mode, model.owner), [])


def _change(step: Put) -> FileChange:
    old_path, new_path = step.path if step.before else None, step.path if step.after else None
    return FileChange(old_path, new_path, _text(step.before), _text(step.after))


def _text(node: FileNode | None) -> str | None:
    try:
        return disk.text_of(node.data, "", len(node.data)).text if node else None
    except DeskmateError:
        return None
