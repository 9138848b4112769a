"""`coc/document_changed`, `coc/document_saved`, and updates of document resources."""

import asyncio
import contextlib
import math
import os
from typing import Any

from deskmate.base.errors import BadInput
from deskmate.compat.coc import topics
from deskmate.compat.coc.events.sink import EventSink
from deskmate.compat.coc.subjects import Subjects
from deskmate.documents.changes import Changes
from deskmate.documents.document import Document
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.documents.versions import Versions
from deskmate.editor_link.roster import Editors
from deskmate.lsp.preview import text_edits
from deskmate.sync.barrier import Barrier
from deskmate.system.files import change_time
from deskmate.text.uris import uri_of

_TEXT_LIMIT = 1 << 20  # for all the events of one round
_SLACK_SECONDS = 2  # the old server's last round, and coarse timestamps


class PendingChanges:
    """What has happened to files and buffers since the last round."""

    def __init__(self, barrier: Barrier, overlays: Overlays, editors: Editors, tree: Tree) -> None:
        self._overlays, self._tree = overlays, tree
        self.following = False  # the first barrier finds every file new
        self._pending = Changes()
        self._before: dict[str, str] = {}
        barrier.changed.connect(self._note_changes)
        overlays.changed.connect(self._note_typing)
        editors.saved.connect(lambda buffer: self._note_changes(Changes(changed={buffer.path})))  # it may be unwatched

    def take(self) -> tuple[Changes, dict[str, str]]:
        """The changes, and each typed buffer's text when subscribers last knew it."""
        taken = self._pending, self._before
        self._pending, self._before = Changes(), {}
        return taken

    def add_missed(self, since: float) -> None:
        """All that may have changed while a subscriber was cut off."""
        self._pending.changed |= self._written_since(since - _SLACK_SECONDS)
        self._pending.buffers.update(self._overlays.unsaved_paths())

    def _note_changes(self, changes: Changes) -> None:
        if self.following:
            self._pending.changed |= changes.created | changes.changed
            self._pending.buffers |= changes.buffers

    def _note_typing(self, old: Buffer | None, new: Buffer | None) -> None:
        if self.following and old and (old.modified or (new and new.modified)):
            self._before.setdefault(old.path, old.text)
            self._pending.buffers.add(old.path)

    def _written_since(self, moment: float) -> set[str]:
        written = set()
        for path in self._tree.files():
            with contextlib.suppress(OSError):
                if change_time(path, os.stat(path)) / 1e9 >= moment:
                    written.add(path)
        return written


class DocumentEvents:
    """Tells of the pending changes at each round."""

    def __init__(
        self, sink: EventSink, pending: PendingChanges, store: Store, versions: Versions, subjects: Subjects
    ) -> None:
        self._sink, self._pending, self._store, self._versions = sink, pending, store, versions
        self._subjects = subjects
        self.forget()

    def forget(self) -> None:
        self._pending.following = False
        self._pending.take()
        self._told: dict[str, int] = {}  # versions
        self._saves: dict[str, tuple[int, int]] = {}  # the version and time of each file's last one
        self._watched: dict[str, int | None] = {}  # the versions of subscribed resources

    async def look(self, missed_since: float) -> None:
        """`missed_since` is the time at which a subscriber was cut off, or infinity if none was."""
        self._pending.following = self._sink.wants(topics.DOCUMENT_CHANGED, topics.DOCUMENT_SAVED)
        if missed_since < math.inf and self._pending.following:
            self._told.clear()
            self._saves.clear()
            self._pending.add_missed(missed_since)
        changes, before = self._pending.take()
        self._look_at_resources()
        room = _TEXT_LIMIT
        for path in sorted(changes.changed | changes.buffers):
            if (document := self._find(path)) and document.path == path:
                room -= self._tell(document, before.get(path), path in changes.changed, room)
            await asyncio.sleep(0)

    def _tell(self, document: Document, before: str | None, written: bool, room: int) -> int:
        """Returns how much text went out."""
        about = {"uri": uri_of(document.path), "version": self._versions.of(document)}
        sent = 0
        if before != document.text and self._told.get(document.path) != about["version"]:
            changes = [{"text": document.text}] if before is None or written else _difference(before, document.text)
            sent = sum(len(change["text"]) for change in changes)
            if sent > room:
                changes, sent = [], 0
            self._sink.publish(topics.DOCUMENT_CHANGED, about | {"changes": changes, "truncated": not changes})
        self._told[document.path] = self._versions.of(document)
        if written and document.state != "conflict" and self._newly_saved(document):
            self._sink.publish(topics.DOCUMENT_SAVED, about | {"languageId": self._subjects.language(document)})
        return sent

    def _newly_saved(self, document: Document) -> bool:
        """The watcher and the editor may both report one save."""
        try:
            save = self._versions.of(document), os.stat(document.path).st_mtime_ns
        except OSError:
            return False
        before, self._saves[document.path] = self._saves.get(document.path), save
        return before != save

    def _look_at_resources(self) -> None:
        """Each is looked at itself, since it may lie where nothing is watched."""
        documents = {path: self._find(path) for path in self._sink.wanted if os.path.isabs(path)}
        versions = {path: self._versions.of(document) if document else None for path, document in documents.items()}
        for path, version in versions.items():
            if self._watched.get(path, version) != version:
                self._sink.publish(path)
        self._watched = versions

    def _find(self, path: str) -> Document | None:
        try:
            return self._store.find(path)
        except BadInput:  # a path that is too long to name
            return None


def _difference(before: str, after: str) -> list[dict[str, Any]]:
    """The last in the file comes first, so that they can be applied one after another, as LSP has it."""
    return [{"range": edit["range"], "text": edit["newText"]} for edit in reversed(text_edits(before, after))]
