"""All text comes from here, after the path policy."""

import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate
from typing import BinaryIO
from weakref import WeakValueDictionary

from deskmate.base.errors import Denied, DeskmateError, NotFound, NotText, TooLarge
from deskmate.base.request_context import sees_editor
from deskmate.base.tasks import computed
from deskmate.documents import disk
from deskmate.documents.document import Document, State
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.documents.stamps import Stamp
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.encoding import Decoded
from deskmate.text.wording import size

SIZE_LIMIT = 8 << 20
_CACHE_LIMIT = 16 << 20


class SavedDocument(Document):
    """One that was read from the disk, with the file's stamp at that moment."""

    def __init__(self, path: str, name: str, content: Decoded, stamp: Stamp) -> None:
        super().__init__(path, name, content)
        self.stamp = stamp


class Store:
    """Gives documents by path, and caches those from the disk."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays) -> None:
        self._root, self._policy, self._overlays = root, policy, overlays
        self._cache: OrderedDict[str, SavedDocument] = OrderedDict()
        # A wide call holds more than the cache does, and asks for them again.
        self._in_use: WeakValueDictionary[str, SavedDocument] = WeakValueDictionary()
        self._cached_bytes = 0
        self._cache_lock = threading.Lock()  # a draft reads from a thread
        self._unsaved: dict[str, Document] = {}
        overlays.changed.connect(lambda old, _: old and self._unsaved.pop(old.path, None))
        self._pretended: ContextVar[dict[str, Document] | None] = ContextVar("pretended", default=None)

    def get(self, given: str) -> Document:
        """The text that the user sees: a modified buffer if there is one, else the disk."""
        path = self._policy.readable(given)
        if (pretended := self._pretended.get()) and path in pretended:
            return pretended[path]
        if self.is_blank(path):
            return Document(path, self._root.inside(path), Decoded("", "utf-8", b""), "unsaved")
        buffers = self._overlays.modified(path)
        return self._from_buffers(buffers) if buffers else self._from_disk(path)

    async def load(self, given: str) -> Document:
        """As `get`, but a long file is decoded on a thread."""
        path = self._policy.readable(given)
        length = disk.size_of(path)
        if not length or self._overlays.open(path) or self._pretended.get():
            return self.get(given)
        return self._cached(path) or self._remember(await computed(length, lambda: self._read(path)))

    def find(self, given: str) -> Document | None:
        """As `get`, but None for what is missing, denied, binary or too large, and for a blank new file."""
        try:
            document = self.get(given)
        except (Denied, NotFound, NotText, TooLarge):
            return None
        return None if not document.text and self.is_blank(document.path) else document

    def is_blank(self, path: str) -> bool:
        """Whether this is a new file that an editor has open, with nothing typed in it yet.

        It can be read and edited, but is no part of the project until it has text or is saved.
        """
        buffers = self._overlays.open(path)
        if not buffers or any(buffer.text or buffer.base for buffer in buffers) or not sees_editor():
            return False
        return not self._overlays.exists(path)

    @contextmanager
    def pretending(self, texts: Mapping[str, str]) -> Iterator[None]:
        """For a dry run: give these texts in place of the files', to the current call and to no other."""
        documents = {
            path: Document(path, self._root.inside(path), Decoded(text, "utf-8", b""), "unsaved")
            for path, text in texts.items()
        }
        token = self._pretended.set(documents)
        try:
            yield
        finally:
            documents.clear()  # for any task that the call started, and that outlives it
            self._pretended.reset(token)

    def saved(self, given: str) -> Document:
        """The disk's text, whatever the buffers hold."""
        return self._from_disk(self._policy.readable(given))

    def disk_revision(self, path: str) -> str | None:
        """Names the text that is on disk now. None if there is none."""
        try:
            document = self._from_disk(path)
        except DeskmateError:
            return None
        return document.whole_revision

    def open(self, given: str) -> BinaryIO:
        """The bytes on disk, for formats that are not text."""
        path = self._policy.readable(given)
        return disk.open_file(path, self._root.relative(path))

    def window(self, given: str, lines: range, limit: int) -> disk.Window:
        """Part of a file that is too large for `get`. It reads the whole file, so call it on a thread."""
        path = self._policy.readable(given)
        return disk.window(path, self._root.relative(path), lines, limit)

    def shrink_cache(self, memory: int) -> bool:
        """Keep only the latest documents, counting what has been worked out about each. Whether any went."""
        with self._cache_lock:
            totals = accumulate(document.memory for document in reversed(self._cache.values()))
            surplus = sum(total > memory for total in totals)
            for _ in range(surplus):
                self._cached_bytes -= _cost(self._cache.popitem(last=False)[1])
        return bool(surplus)

    def _from_buffers(self, buffers: list[Buffer]) -> Document:
        last = buffers[-1]
        state: State = "conflict"
        if any(buffer.text != last.text for buffer in buffers):
            note = f"modified differently in {' and '.join(buffer.editor.name for buffer in buffers)}"
        elif last.base != self.disk_revision(last.path):
            note = f"modified in {last.editor.name}, and changed on disk since"
        else:
            state, note = "unsaved", ""
        known = self._unsaved.get(last.path)
        if not known or (known.text, known.state, known.note) != (last.text, state, note):
            content = Decoded(last.text, "utf-8", b"")
            known = self._unsaved[last.path] = Document(last.path, self._root.inside(last.path), content, state, note)
        return known

    def _from_disk(self, path: str) -> Document:
        return self._cached(path) or self._remember(self._read(path))

    def _cached(self, path: str) -> Document | None:
        name = self._root.relative(path)
        stamp = Stamp.of(path, disk.status_of(path, name))
        if (known := self._in_use.get(path)) and known.stamp.vouches_for(stamp):
            return self._remember(known)
        if stamp.size > SIZE_LIMIT:
            raise TooLarge(f"{name} is {size(stamp.size)}, over the limit of 8 MiB; only `read` and `search` take it")
        return None

    def _read(self, path: str) -> SavedDocument:
        name = self._root.relative(path)
        with disk.open_file(path, name) as file:
            stamp = Stamp.of(path, os.fstat(file.fileno()))
            return SavedDocument(path, self._root.inside(path), disk.text_of(file.read(), name, stamp.size), stamp)

    def _remember(self, document: SavedDocument) -> Document:
        with self._cache_lock:
            if old := self._cache.pop(document.path, None):
                self._cached_bytes -= _cost(old)
            self._cache[document.path] = document
            if old is not document:
                self._in_use[document.path] = document
            self._cached_bytes += _cost(document)
            while self._cached_bytes > _CACHE_LIMIT:
                self._cached_bytes -= _cost(self._cache.popitem(last=False)[1])
        return document


def _cost(document: SavedDocument) -> int:
    return document.stamp.size + 1000
