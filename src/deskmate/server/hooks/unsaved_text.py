"""What an agent is told when its own tools meet a file with unsaved changes."""

import os
import re
from collections.abc import Iterable

from deskmate.base.tasks import gather
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.positions import with_line_ends
from deskmate.text.wording import clip, some
from deskmate.wire.hooks import BufferText, HookReply, HookRequest

_READ_LINES = 2000
_READ_CHARACTERS = 50_000
_LINE_WIDTH = 2000


class UnsavedText:
    """It waits for the editors alone, and so for no language server and no other call."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays, store: Store) -> None:
        self._root, self._policy, self._overlays, self._store = root, policy, overlays, store

    async def flush(self) -> None:
        await gather(editor.flush() for editor in self._overlays.editors)

    def refusal(self, paths: Iterable[str], can_edit: bool) -> str:
        """Why an edit of these files must not go ahead, if so."""
        if not (names := self._names(paths)):
            return ""
        return f"Not edited: the user has unsaved changes in {names}, which this tool cannot see. {_remedy(can_edit)}"

    def clash(self, paths: Iterable[str]) -> str:
        """For files that have been written all the same."""
        if not (names := self._names(paths)):
            return ""
        return f"{names} changed on disk under the user's unsaved changes. Tell them: saving would lose one of the two"

    def named_in(self, command: str, can_edit: bool) -> str:
        """For a shell command that may have printed the disk's text."""
        words = {os.path.basename(word) for word in re.split(r"""[\s'"`;|&<>()=]+""", command)}
        if not (names := self._names(p for p in self._overlays.unsaved_paths() if os.path.basename(p) in words)):
            return ""
        return f"the user has unsaved changes in {names}, so the command saw older text. {_remedy(can_edit)}"

    def read(self, request: HookRequest, can_edit: bool) -> HookReply:
        paths = self._modified(request.get("paths", []))
        if not paths or not (document := self._store.find(paths[0])):
            return {}
        masked, total = document.masked, document.line_count
        start = max(request.get("first_line", 1), 1) - 1
        wanted = range(start, min(start + (request.get("line_count") or total), total))
        lines, room = [], _READ_CHARACTERS
        for number in wanted[:_READ_LINES]:
            lines.append(clip(with_line_ends(masked.line(number), "\n"), _LINE_WIDTH))
            if (room := room - len(lines[-1])) < 0:
                break
        note = f"{document.name} has unsaved changes in the user's editor. This is the editor's text, not the disk's"
        if document.note:
            note += f" ({document.note})"
        if len(lines) < len(wanted):
            note += f"; it is cut after line {start + len(lines)} of {total}"
        buffer = BufferText(
            path=document.path, text="\n".join(lines), first_line=start + 1, line_count=len(lines), total_lines=total
        )
        return {"buffer": buffer, "note": f"{note}. {_remedy(can_edit)}"}

    def _modified(self, paths: Iterable[str]) -> list[str]:
        readable = (self._policy.readable(path) for path in paths if self._policy.can_read(path))
        return [path for path in readable if self._overlays.modified(path)]

    def _names(self, paths: Iterable[str]) -> str:
        return some([self._root.relative(path) for path in self._modified(paths)], 5)


def _remedy(can_edit: bool) -> str:
    if can_edit:
        return "Use deskmate's `read` and `edit` tools, which work on the unsaved text."
    return "To change it, ask the user to save it first."
