"""What all attached editors have in common."""

import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from deskmate.base.errors import BadInput, Refused
from deskmate.documents.document import Document
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.editor_link.channel import Channel, Declined, NoAnswer, answer_of
from deskmate.editor_link.contents import LspContent
from deskmate.editor_link.focus import Focus, Selection
from deskmate.editor_link.messages import DiagnosticsReport, Flushed, Hello, Shown, State, Sync
from deskmate.editor_link.shared import Admission, Shared, SharedBuffers
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Range, Span
from deskmate.text.uris import uri_of
from deskmate.wire import rpc

T = TypeVar("T")
_FLUSH_SECONDS = 0.6
_SHOW_SECONDS = 10
_LISTED_WIDTH = 200


class AttachedEditor(ABC):
    """An `overlays.Editor`."""

    def __init__(self, name: str, hello: Hello, channel: Channel, admission: Admission, overlays: Overlays) -> None:
        self.name, self.folders, self.link = name, hello.folders, hello.link
        self.buffers = SharedBuffers(self, hello, admission, overlays)
        self.responsive = True
        self.active_at = time.monotonic()  # when the user last typed or moved
        self.state: State | None = None
        self._hello, self._channel, self._overlays = hello, channel, overlays
        self._admission = admission
        self._selection: Selection | None = None
        self._clock: float = 0  # the editor's, in ms, at the last flush

    @abstractmethod
    async def apply(self, buffer: Buffer, edits: Sequence[TextEdit], *, join_undo: bool = False) -> Buffer: ...

    @abstractmethod
    async def save(self, buffer: Buffer) -> None: ...

    @abstractmethod
    async def reload(self, paths: Collection[str]) -> None: ...

    @abstractmethod
    async def follow(self, moves: Mapping[str, str]) -> None: ...

    @abstractmethod
    async def diagnostics(self) -> Sequence[DiagnosticsReport]: ...

    async def flush(self) -> None:
        if flushed := await self._round_trip("deskmate/flush", Flushed):
            self._clock = flushed.clock
            if flushed.state:
                self.moved(flushed.state)

    def changed(self, sync: Sync) -> None:
        try:
            self.buffers.change(sync)
        except BadInput:
            self.resend()
        if sync.modified is not False:
            self.active_at = time.monotonic()

    def is_behind(self, path: str) -> bool:
        shared = None if self._hello.plugin else self.buffers.of(path)
        return shared is not None and not self.buffers.current(shared)

    def tell(self, text: str, *, warning: bool = False) -> None:
        """A line for the user of an editor without a plugin."""
        self._channel.notify("window/showMessage", {"type": 2 if warning else 3, "message": f"deskmate: {text}"})

    def resend(self) -> None:
        self._channel.notify("deskmate/resend")

    def moved(self, state: State) -> None:
        if state == self.state:
            return
        self.state, self.active_at = state, time.monotonic()
        if state.selection:
            shared = self.buffers.by_uri.get(state.uri)
            self._selection = Selection.of(shared, state.selection) if shared else None
        elif self._selection:
            self._selection = replace(self._selection, active=False)

    def focus(self) -> Focus | None:
        """None if the editor does not say, or the file is not shared."""
        shared = self.buffers.by_uri.get(self.state.uri) if self.state else None
        return Focus.of(shared, self.state, self.buffers.current(shared)) if shared and self.state else None

    def selection(self) -> Selection | None:
        """The present selection, or else the last, while its file is open."""
        shared = self.buffers.of(self._selection.path) if self._selection else None
        return self._selection.within(shared.content.text) if shared and self._selection else None

    async def show(self, document: Document, span: Span | None, *, focus: bool) -> None:
        """Raises `Refused`."""
        if not self.responsive:
            raise Refused(f"{self.name} is not answering (at a prompt, or suspended), so nothing was opened")
        uri, where = self._locate(document, span)
        params: rpc.Message = {"uri": uri, "takeFocus": focus} | ({"selection": where} if where else {})
        try:
            shown = await self._channel.ask("window/showDocument", params, Shown, _SHOW_SECONDS)
        except NoAnswer:
            raise Refused(f"{self.name} did not say whether it opened {document.name}") from None
        except Declined as error:
            shown = Shown(success=False, reason=str(error))
        if not shown.success:
            raise Refused(f"{self.name} did not open {document.name}: {shown.reason or 'it gave no reason'}")

    def list_places(self, places: Sequence[tuple[Document, Span | None]]) -> None:
        """For a plugin's quickfix list."""
        listed = []
        for document, span in places:
            uri, where = self._locate(document, span)
            line = document.line(document.line_of(span.start) if span else 0)
            listed.append({"uri": uri, "range": where, "text": line.strip()[:_LISTED_WIDTH]})
        if self._hello.plugin:
            self._channel.notify("deskmate/showList", {"places": listed})

    def _locate(self, document: Document, span: Span | None) -> tuple[str, Range | None]:
        """In the editor's own terms."""
        shared = self.buffers.of(document.path)
        uri = shared.uri if shared else uri_of(document.path)
        if not span:
            return uri, None
        same = shared and shared.content.text == document.text
        content = shared.content if shared and same else LspContent(document.text, self._hello.units)
        return uri, {"start": content.position(span.start), "end": content.position(span.end)}

    async def _unchanged(self, buffer: Buffer) -> Shared:
        """The buffer's record, if the editor is awake and still holds just that text."""
        await self.flush()
        if not self.responsive:
            raise Refused(
                f"{self.name} holds unsaved changes to {buffer.path} and is not answering (at a prompt, or suspended); "
                "ask the user to return to it"
            )
        shared = self.buffers.of(buffer.path)
        if not shared or (shared.content.text, shared.buffer.version) != (buffer.text, buffer.version):
            raise Refused(f"{buffer.path} changed in {self.name} meanwhile; read it again")
        return shared

    async def _round_trip(self, method: str, kind: type[T]) -> T | None:
        """An editor that lets one pass is not waited for again until it has answered that one."""
        if self.responsive:
            response = self._channel.begin(method)
            try:
                return await answer_of(response, kind, _FLUSH_SECONDS)
            except NoAnswer:
                self.responsive = False
                response.add_done_callback(self._woke)
            except Declined:
                pass
        return None

    def _woke(self, _: object) -> None:
        self.responsive = True


def in_order(edits: Sequence[TextEdit]) -> list[TextEdit]:
    return sorted(edits, key=lambda edit: edit.span)
