"""The buffers of attached editors, and what the rest of the server may ask of an editor."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from deskmate.base.errors import Denied
from deskmate.base.request_context import sees_editor
from deskmate.base.signal import Signal
from deskmate.base.tasks import gather
from deskmate.settings.paths import PathPolicy
from deskmate.text.edits import TextEdit

UNSAVED_TEXT_REFUSAL = (
    "Refused: an editor holds unsaved text in this workspace, which any answer could reveal, and this token was made "
    "without --editor. Ask again when that text is saved or discarded."
)


class Editor(Protocol):
    """An attached editor, as the store and the commit path use it."""

    name: str
    responsive: bool  # whether it answered the last flush

    async def flush(self) -> None:
        """Return when all that the user has typed is in the overlays, or soon if the editor does not answer."""

    async def apply(self, buffer: "Buffer", edits: Sequence[TextEdit], *, join_undo: bool = False) -> "Buffer":
        """Change a buffer as one undo step, without saving, and return it as it is then.

        The spans are offsets in `buffer.text`. Raises `Refused` if the buffer has moved on or the edit was not
        made and never will be, and `OutcomeUnknown` if an editor with plain LSP does not answer.
        """

    async def save(self, buffer: "Buffer") -> None:
        """Write a buffer to disk, without running format-on-save. Raises `Refused`."""

    async def reload(self, paths: Collection[str]) -> None:
        """These files changed on disk: reload their clean buffers, undoably. Never raises."""

    def is_behind(self, path: str) -> bool:
        """Whether it shows an old text of this file, and will until the user reloads it."""

    async def follow(self, moves: Mapping[str, str]) -> None:
        """These files have moved, each from its key: give their buffers the new names. Never raises."""


@dataclass(frozen=True)
class Buffer:
    """One editor's text of one file."""

    editor: Editor
    path: str  # with links resolved
    text: str
    version: int
    language: str
    modified: bool
    base: str | None  # `Store.disk_revision` of the file that the buffer last matched
    autosaves: bool = False  # whether the editor will save it without being asked


class Overlays:
    """The open buffers, by path."""

    def __init__(self, policy: PathPolicy) -> None:
        self._policy = policy
        self.editors: list[Editor] = []
        self._buffers: dict[str, list[Buffer]] = {}
        self._touched: set[str] = set()
        self.changed: Signal[[Buffer | None, Buffer | None]] = Signal()  # the buffer before, and after

    def put(self, buffer: Buffer) -> None:
        self._replace(buffer.editor, buffer.path, buffer)

    def drop(self, editor: Editor, path: str) -> None:
        self._replace(editor, path, None)

    def detach(self, editor: Editor) -> None:
        self.editors.remove(editor)
        for path in list(self._buffers):
            self.drop(editor, path)

    def open(self, path: str) -> Sequence[Buffer]:
        """The buffers of a file, the last changed last."""
        return self._buffers.get(path, ())

    def modified(self, path: str) -> list[Buffer]:
        buffers = [buffer for buffer in self.open(path) if buffer.modified]
        if buffers and not sees_editor():  # typed since the call was let in
            raise Denied(UNSAVED_TEXT_REFUSAL)
        return buffers

    @property
    def any_unsaved(self) -> bool:
        return any(buffer.modified for buffers in self._buffers.values() for buffer in buffers)

    def open_paths(self) -> list[str]:
        return sorted(path for path in self._buffers if sees_editor() and self._policy.can_read(path))

    def unsaved_paths(self) -> list[str]:
        return [path for path in sorted(self._buffers) if self.modified(path) and self._policy.can_read(path)]

    def exists(self, path: str) -> bool:
        """Whether there is something at this path, on disk or in a buffer that was never saved."""
        return os.path.lexists(path) or bool(self.modified(os.path.realpath(path)))

    def has_moved_on(self, path: str) -> bool:
        """Whether a file's unsaved text has changed since the last flush."""
        return path in self._touched

    async def flush(self) -> set[str]:
        """Have every editor send what it holds. Returns the paths whose text changed since the last flush."""
        if self.editors:
            await gather(editor.flush() for editor in self.editors)
        touched, self._touched = self._touched, set()
        return touched

    def _replace(self, editor: Editor, path: str, new: Buffer | None) -> None:
        old = next((buffer for buffer in self.open(path) if buffer.editor is editor), None)
        if old == new:
            return
        buffers = [buffer for buffer in self.open(path) if buffer is not old] + ([new] if new else [])
        if buffers:
            self._buffers[path] = buffers
            self._policy.open_in_editors[path] = len(buffers)
        else:
            del self._buffers[path], self._policy.open_in_editors[path]
        if (old and old.modified) or (new and new.modified):
            self._touched.add(path)
        self.changed.emit(old, new)
