"""From a client's `uri`, `position` and `range` to our documents and offsets."""

from deskmate.analysis.places import Place
from deskmate.base.activity import remark
from deskmate.base.errors import BadInput
from deskmate.base.request_context import sees_editor
from deskmate.compat.coc.shapes import AtPosition
from deskmate.documents.document import Document
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.documents.store import Store
from deskmate.documents.versions import Versions
from deskmate.editor_link.roster import Editors
from deskmate.settings.paths import PathPolicy
from deskmate.text.positions import Range, Span


class Subjects:
    """Resolves what a coc call is about. With no `uri`, that is the active document."""

    def __init__(
        self, store: Store, policy: PathPolicy, overlays: Overlays, editors: Editors, versions: Versions
    ) -> None:
        self._store, self._policy, self._overlays = store, policy, overlays
        self._editors, self._versions = editors, versions

    def path(self, uri: str) -> str:
        if uri:
            return self._policy.readable(uri)
        if focus := self._editors.focus():
            return self._policy.readable(focus.buffer.path)
        raise BadInput("give `uri`: there is no active document, since no attached editor shows one that may be read")

    def document(self, uri: str) -> Document:
        document = self._store.get(uri or self.path(uri))
        if document.state == "conflict":
            remark(f"{document.name} is {document.note}; this is the buffer's text")
        return document

    def place(self, given: AtPosition) -> Place:
        document = self.document(given.uri)
        offset = document.exact_offset(given.position, "utf-16")
        return Place(document, Span(offset, offset))

    def version(self, path: str) -> int:
        return self._versions.of(self._store.get(path))

    def buffer(self, path: str) -> Buffer | None:
        buffers = self._overlays.modified(path) or self._overlays.open(path)
        return buffers[-1] if buffers and sees_editor() else None

    def changedtick(self, path: str) -> int:
        """The editor's own count of changes, or -1 if the file is open in none."""
        buffer = self.buffer(path)
        return buffer.version if buffer else -1

    def language(self, document: Document) -> str:
        buffer = self.buffer(document.path)
        return (buffer and buffer.language) or document.language


def span_in(document: Document, where: Range | None) -> Span:
    if where is None:
        return Span(0, len(document.text))
    start, end = document.exact_span(where, "utf-16")
    if end < start:
        raise BadInput("the range ends before it starts")
    return Span(start, end)
