"""What an agent is told when its own tools meet a file with unsaved changes."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable

from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.system.paths import native, resolved, share_of
from deskmate.text.wording import clip, count, some
from deskmate.wire.hooks import BufferText, HookReply, HookRequest

_READ_LINES = 2000
_READ_CHARACTERS = 50_000
_LINE_WIDTH = 2000
_LEXED_CHARACTERS = 10_000


class UnsavedText:
    """It waits for the editors alone, and so for no language server and no other call."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays, store: Store) -> None:
        self._root, self._policy, self._overlays, self._store = root, policy, overlays, store
        self._given: set[tuple[str, str]] = set()  # the sessions that were given a buffer, and its path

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
        unsaved = self._overlays.unsaved_paths()
        file_names = set(map(os.path.basename, unsaved))
        endings = tuple(_ending(word) for word in _words(command) if os.path.basename(word) in file_names)
        if not (names := self._names(path for path in unsaved if path.endswith(endings))):
            return ""
        return f"the user has unsaved changes in {names}, so the command saw older text. {_remedy(can_edit)}"

    def beside_failure(self) -> str:
        """For a shell command that failed, such as tests that lack the part of an edit that went to a buffer."""
        if not (names := self._names(self._overlays.unsaved_paths())):
            return ""
        return f"commands see the disk, without the unsaved changes in {names}. If those matter, ask the user to save"

    def read(self, request: HookRequest, can_edit: bool) -> HookReply:
        """A client may say "as you last read it" because the disk is unchanged, though that read gave a buffer."""
        document = next(map(self._store.find, request.get("paths", [])), None) if self._may_differ(request) else None
        if not document:
            return {}
        key = (request["session"], document.path)
        if document.state != "saved":
            self._given.add(key)
            facts = f" ({document.note})" if document.note else ""
            note = f"{document.name} has unsaved changes{facts}. This is the editor's text, not the disk's. "
            note += _remedy(can_edit)
        elif key in self._given:
            note = f"{document.name} no longer has the unsaved changes that you once read. This is its text now."
        else:
            return {}
        buffer, is_cut = _excerpt(document, request)
        if is_cut:
            note += f" The text is cut after {buffer['line_count']} lines; the file has {document.line_count}."
        elif document.line_count < buffer["first_line"]:
            note += f" It has only {count(document.line_count, 'line')}."
        return {"buffer": buffer, "note": note}

    def _may_differ(self, request: HookRequest) -> bool:
        return bool(self._modified(request.get("paths", [])) or (request.get("repeats") and self._given))

    def _modified(self, paths: Iterable[str]) -> list[str]:
        readable = (self._policy.readable(path) for path in paths if self._policy.can_read(path))
        return [path for path in readable if self._overlays.modified(path)]

    def _names(self, paths: Iterable[str]) -> str:
        return some([self._root.relative(path) for path in self._modified(paths)], 5)


def _words(command: str) -> set[str]:
    """Those that the shell sees, and those inside quotes, which may hold a script."""
    words = set(re.split(r"""[\s'"`;|&<>()=]+""", command))
    with contextlib.suppress(ValueError):
        lexer = shlex.shlex(command[:_LEXED_CHARACTERS], posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words.update(lexer)
    return words


def _ending(word: str) -> str:
    """How the path of the file that a word names must end, whichever folder the command was in."""
    if os.path.isabs(word):
        return word if share_of(native(word)) else resolved(word)
    parts = os.path.normpath(word).split(os.sep)
    known = [part for part in parts if part not in ("..", "~") and not part.startswith("$")]
    return os.sep + os.sep.join(known)


def _excerpt(document: Document, request: HookRequest) -> tuple[BufferText, bool]:
    """The lines that a read asks for, and whether some had to be left out."""
    masked, total = document.masked, document.line_count
    start = max(request.get("first_line", 1), 1) - 1
    wanted = range(start, min(start + (request.get("line_count") or total), total))
    lines, room = [], _READ_CHARACTERS
    for number in wanted[:_READ_LINES]:
        lines.append(clip(masked.line(number), _LINE_WIDTH))
        if (room := room - len(lines[-1])) < 0:
            break
    buffer = BufferText(
        path=document.path, text="\n".join(lines), first_line=start + 1, line_count=len(lines), total_lines=total
    )
    return buffer, len(lines) < len(wanted)


def _remedy(can_edit: bool) -> str:
    if can_edit:
        return "Use deskmate's `read` and `edit` tools, which work on the unsaved text."
    return "To change it, ask the user to save it first."
