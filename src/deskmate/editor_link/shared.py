"""The buffers that one editor shares, kept in the overlays."""

import contextlib
import os
import re
from dataclasses import dataclass, replace

from deskmate.base.errors import BadInput, DeskmateError
from deskmate.documents.overlays import Buffer, Editor, Overlays
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.documents.tree import Tree
from deskmate.editor_link.contents import Content, LineContent, LspContent
from deskmate.editor_link.messages import Hello, Sync
from deskmate.settings.paths import PathPolicy
from deskmate.system.paths import resolved
from deskmate.text.diffs import hunks
from deskmate.text.positions import with_line_ends
from deskmate.text.uris import path_of

_OUTDATED = "outdated"  # a base that no text on disk has


@dataclass(frozen=True)
class Shared:
    """One buffer, with what only the link needs to know of it."""

    uri: str  # as the editor spells it
    content: Content
    buffer: Buffer
    bufnr: int | None
    encoding: str | None


class Admission:
    """Which files an editor may share, and how its text compares with the disk."""

    def __init__(self, policy: PathPolicy, store: Store, tree: Tree) -> None:
        self._policy, self._store, self._tree = policy, store, tree

    def path(self, uri: str) -> str | None:
        """The resolved path, unless it is denied or in another worktree."""
        with contextlib.suppress(BadInput):
            if path_of(uri):
                real = resolved(given := self._policy.absolute(uri))
                hidden = self._policy.denial(given) or self._policy.denial(real) or self._tree.is_foreign(real)
                return None if hidden or os.path.isdir(real) else real
        return None

    def revision(self, path: str) -> str | None:
        return self._store.disk_revision(path)

    def saved_text(self, path: str) -> str | None:
        try:
            return self._store.saved(path).text
        except DeskmateError:
            return None

    def on_disk(self, shared: Shared) -> bool:
        """Whether the editor would show this text if it read the file now."""
        path, text = shared.buffer.path, essence(shared.content.text)
        try:
            if text == essence(self._store.saved(path).text):
                return True
            with self._store.open(path) as file:
                return text == essence(file.read(SIZE_LIMIT).decode(shared.encoding or "utf-8", "replace"))
        except (DeskmateError, LookupError):
            return not text and not os.path.lexists(path)


class SharedBuffers:
    """Follows one editor's messages about its buffers."""

    def __init__(self, editor: Editor, hello: Hello, admission: Admission, overlays: Overlays) -> None:
        self._editor, self._hello, self._admission, self._overlays = editor, hello, admission, overlays
        self.by_uri: dict[str, Shared] = {}

    def of(self, path: str) -> Shared | None:
        """A file may be open under two names. The one that counts is modified, or else changed last."""
        found = [shared for shared in self.by_uri.values() if shared.buffer.path == path]
        return max(reversed(found), key=lambda shared: shared.buffer.modified, default=None)

    def open(self, sync: Sync) -> None:
        item, old = sync.text_document, self.by_uri.get(sync.text_document.uri)
        if not (path := self._admission.path(item.uri)):
            return self.close(item.uri)
        undecoded = bool(sync.undecoded and sync.splice and _is_utf8(sync.splice.new))
        whole = item.text.removeprefix("\ufeff")
        start = LineContent([], undecoded=undecoded) if sync.splice else LspContent(whole, self._hello.units)
        content = start.after(sync)
        if old and old.buffer.modified and sync.modified:
            base = old.buffer.base
        else:
            base = _OUTDATED if sync.disk_changed else self._admission.revision(path)
        # Without a plugin, text that has no file can only be unsaved.
        modified = bool(sync.modified or (not self._hello.plugin and content.text and not os.path.lexists(path)))
        buffer = Buffer(
            self._editor, path, content.text, item.version or 0, item.language_id, modified, base, sync.auto_save
        )
        return self._keep(
            Shared(item.uri, content, buffer, sync.bufnr, "utf-8" if undecoded else _codec(sync.encoding))
        )

    def change(self, sync: Sync) -> None:
        """Raises `BadInput`, having closed the buffer, if our copy has gone out of step."""
        item = sync.text_document
        if not (old := self.by_uri.get(item.uri)):
            return
        try:
            content = old.content.after(sync)
        except BadInput:
            self.close(item.uri)
            raise
        version = old.buffer.version + 1 if item.version is None else item.version
        buffer = replace(
            old.buffer,
            text=content.text,
            version=version,
            modified=sync.modified is not False,
            autosaves=sync.auto_save,
        )
        self._keep(replace(old, content=content, buffer=buffer))

    def saved(self, uri: str) -> Buffer | None:
        if old := self.by_uri.get(uri):
            base = self._admission.revision(old.buffer.path)
            self._keep(replace(old, buffer=replace(old.buffer, modified=False, base=base)))
        return self.by_uri[uri].buffer if uri in self.by_uri else None

    def close(self, uri: str) -> None:
        if old := self.by_uri.pop(uri, None):
            self._publish(old.buffer.path)

    def close_denied(self) -> None:
        for uri in [uri for uri in self.by_uri if not self._admission.path(uri)]:
            self.close(uri)

    def current(self, shared: Shared) -> bool:
        """Whether this is the text that reads give."""
        modified = self._overlays.modified(shared.buffer.path)
        return modified[-1].text == shared.content.text if modified else self._admission.on_disk(shared)

    def shift_to_disk(self, shared: Shared, moved_to: str | None = None) -> dict[str, object] | None:
        """How the lines of a buffer will move when it is reloaded, for the editors that do not work that out."""
        path = moved_to or shared.buffer.path
        saved = self._admission.saved_text(path) if isinstance(shared.content, LineContent) else None
        if saved is None:
            return None
        old, new = (essence(text).split("\n") for text in (shared.content.text, saved))
        moves = [(hunk.old.start, len(hunk.old), len(hunk.new)) for hunk in hunks(old, new)]
        return {"version": shared.buffer.version, "count": len(new), "hunks": moves}

    def _keep(self, shared: Shared) -> None:
        if len(shared.content.text) > SIZE_LIMIT:
            return self.close(shared.uri)
        buffer = shared.buffer
        if not self._overlays.open(buffer.path):
            self._overlays.put(buffer)  # lets the store read a file outside the workspace
        if not (self._hello.plugin and buffer.modified):
            if self._admission.on_disk(shared):
                buffer = replace(buffer, modified=False, base=self._admission.revision(buffer.path))
            elif self._hello.plugin and buffer.base:  # with no base, it is a new file's template
                buffer = replace(buffer, base=_OUTDATED)  # clean, but the file has moved on
        self.by_uri.pop(shared.uri, None)
        self.by_uri[shared.uri] = replace(shared, buffer=buffer)
        return self._publish(buffer.path)

    def _publish(self, path: str) -> None:
        if shared := self.of(path):
            self._overlays.put(shared.buffer)
        else:
            self._overlays.drop(self._editor, path)


def _codec(name: str | None) -> str | None:
    """VS Code leaves out a hyphen that Python needs, as in `windows1252`."""
    return name and re.sub(r"^(windows|iso8859|koi8)(?=\w)", r"\1-", name)


def _is_utf8(undecoded: list[str]) -> bool:
    try:
        "\n".join(undecoded).encode("latin-1").decode()
    except UnicodeError:
        return False
    return True


def essence(text: str) -> str:
    """Without what editors change as they read and write."""
    return with_line_ends(text, "\n").removeprefix("\ufeff").removesuffix("\n")
