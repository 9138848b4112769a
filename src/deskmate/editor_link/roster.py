"""The attached editors, as the rest of the server asks about them."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from deskmate.base.errors import Refused
from deskmate.base.request_context import sees_editor
from deskmate.base.signal import Signal
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.editor_link.attached import AttachedEditor
from deskmate.editor_link.channel import Channel
from deskmate.editor_link.focus import Focus, Selection
from deskmate.editor_link.messages import Hello, ReportedDiagnostic, WorkspaceFolder
from deskmate.editor_link.plain import PlainEditor
from deskmate.editor_link.plugin import PluginEditor
from deskmate.editor_link.shared import Admission
from deskmate.settings.source import Config
from deskmate.text.positions import Range, Span, Text


class EditorDiagnostic(NamedTuple):
    """What an editor's own linter says of a buffer."""

    editor: str
    path: str
    range: Range  # in UTF-16 units
    reported: ReportedDiagnostic


class Editors:
    """`Overlays.changed` tells of changes to the text."""

    def __init__(self, overlays: Overlays, admission: Admission, config: Config) -> None:
        self._overlays, self._admission, self._config = overlays, admission, config
        self._attached: list[AttachedEditor] = []
        self._rules = self._path_rules()
        self.saved: Signal[[Buffer]] = Signal()
        self.moved: Signal[[]] = Signal()  # the active file, or the selection, may be another
        self.folders_changed: Signal[[]] = Signal()
        self.diagnostics_changed: Signal[[str]] = Signal()  # an editor's own, for this path
        config.changed.connect(self._apply_settings)

    def attach(self, hello: Hello, channel: Channel) -> AttachedEditor:
        taken = {editor.name for editor in self._attached}
        names = itertools.chain([hello.name], (f"{hello.name} {number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in taken)
        editor = (PluginEditor if hello.plugin else PlainEditor)(name, hello, channel, self._admission, self._overlays)
        self._attached.append(editor)
        self._overlays.editors.append(editor)
        self.folders_changed.emit()
        return editor

    def detach(self, editor: AttachedEditor) -> None:
        self._attached.remove(editor)
        editor.buffers.by_uri.clear()
        self._overlays.detach(editor)
        self.folders_changed.emit()
        self.moved.emit()

    def links(self) -> set[int]:
        """The pids of their `deskmate lsp`."""
        return {editor.link for editor in self._attached}

    def visible(self) -> list[AttachedEditor]:
        """The editors that this caller may know about, the one that the user was last in first."""
        return sorted(self._attached, key=lambda editor: -editor.active_at) if sees_editor() else []

    def focus(self) -> Focus | None:
        editors = self.visible()
        return editors[0].focus() if editors else None

    def selection(self) -> Selection | None:
        """The present selection, or else the last. It may be in another file than the focus."""
        editors = self.visible()
        return editors[0].selection() if editors else None

    def folders(self) -> list[WorkspaceFolder]:
        return list({folder.uri: folder for editor in self.visible()[::-1] for folder in editor.folders}.values())

    def bufnr(self, path: str) -> int | None:
        found = (editor.buffers.of(path) for editor in self.visible())
        return next((shared.bufnr for shared in found if shared), None)

    async def show(self, places: Sequence[tuple[Document, Span | None]]) -> str:
        """Open files, and leave the first in view. Returns the editor's name. Raises `Refused`."""
        editors = sorted(self.visible(), key=lambda editor: not editor.responsive)
        if not editors:
            raise Refused("no editor is attached; the user can run :Deskmate start, or see `deskmate setup`")
        for index, (document, span) in reversed(list(enumerate(places))):
            await editors[0].show(document, span, focus=index == 0)
        if len(places) > 1:
            editors[0].list_places(places)
        await editors[0].flush()
        return editors[0].name

    async def diagnostics(self) -> list[EditorDiagnostic]:
        """What the editors' own linters say, of the buffers whose text is what reads give."""
        editors, found = self.visible(), []
        for editor, reports in zip(editors, await gather(e.diagnostics() for e in editors), strict=True):
            for report in reports:
                if not (shared := editor.buffers.by_uri.get(report.uri)) or not editor.buffers.current(shared):
                    continue
                text, offset = Text(shared.content.text), shared.content.offset
                for item in report.diagnostics:
                    where = text.lsp_range(Span(offset(item.range["start"]), offset(item.range["end"])), "utf-16")
                    found.append(EditorDiagnostic(editor.name, shared.buffer.path, where, item))
        return found

    def _path_rules(self) -> object:
        return self._config.current.mcp.denied_paths, self._config.current.mcp.secret_paths

    def _apply_settings(self) -> None:
        if self._rules != (rules := self._path_rules()):
            self._rules = rules
            for editor in self._attached:
                editor.buffers.close_denied()
                editor.resend()
