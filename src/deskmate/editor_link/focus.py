"""Where the user is looking."""

from dataclasses import dataclass, replace

from deskmate.documents.overlays import Buffer
from deskmate.editor_link.messages import Selected, SelectionKind, State
from deskmate.editor_link.shared import Shared
from deskmate.text.positions import Span, Text


@dataclass(frozen=True)
class Selection:
    """What the user has selected, or last selected."""

    path: str
    kind: SelectionKind
    spans: tuple[Span, ...]  # several for a block; offsets in `source`
    source: str  # the buffer's whole text
    active: bool = True  # false once the user has left it
    intact: bool = True  # false if the text has changed since, and `source` is the old one

    @classmethod
    def of(cls, shared: Shared, selected: Selected) -> "Selection":
        offset = shared.content.offset
        spans = sorted(Span(*sorted((offset(where["start"]), offset(where["end"])))) for where in selected.ranges)
        return cls(shared.buffer.path, selected.kind, tuple(spans), shared.content.text)

    @property
    def span(self) -> Span:
        return Span(self.spans[0].start, self.spans[-1].end)

    @property
    def text(self) -> str:
        """With secrets masked."""
        return "\n".join(map(Text(self.source).masked.slice, self.spans))

    def within(self, text: str) -> "Selection":
        """The same selection in a later text of its file."""
        start, end = self.span
        shift = 0
        if text[:end] != self.source[:end]:
            piece, shift = self.source[start:end], len(text) - len(self.source)
            if not text.endswith(self.source[start:]):
                if self.source.count(piece) != 1 or text.count(piece) != 1:
                    return replace(self, intact=False)
                shift = text.find(piece) - start
        return replace(self, spans=tuple(Span(a + shift, b + shift) for a, b in self.spans), source=text)


@dataclass(frozen=True)
class Focus:
    """The active file. Offsets are in `buffer.text`, which for a clean buffer may be behind the disk."""

    buffer: Buffer
    bufnr: int | None
    cursor: int
    visible: Span | None  # whole lines
    current: bool  # whether `buffer.text` is what reads give

    @classmethod
    def of(cls, shared: Shared, state: State, current: bool) -> "Focus":
        offset, visible = shared.content.offset, None
        if state.visible:
            first, after = state.visible.start, state.visible.end + 1
            visible = Span(offset({"line": first, "character": 0}), offset({"line": after, "character": 0}))
        return cls(shared.buffer, shared.bufnr, offset(state.cursor), visible, current)
