"""What every kind of editor does with a review."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from deskmate.editor_link.attached import AttachedEditor
from deskmate.editor_link.channel import Channel
from deskmate.editor_link.shared import Shared
from deskmate.review.entries import ReviewEntry
from deskmate.review.proposals import Proposal, Proposals
from deskmate.review.review import Review
from deskmate.settings.source import Root


class ReviewView(ABC):
    """One editor's display of the review."""

    def __init__(
        self, editor: AttachedEditor, channel: Channel, root: Root, review: Review, proposals: Proposals
    ) -> None:
        self._editor, self._channel, self._root = editor, channel, root
        self._review, self._proposals = review, proposals
        self._drawn: dict[str, object] = {}  # by URI, what was last sent

    @abstractmethod
    def draw(self) -> None:
        """Send what has changed since the last time."""

    @abstractmethod
    def open(self, proposal: Proposal) -> None: ...

    @abstractmethod
    def close(self, proposal: Proposal) -> None: ...

    def leave(self) -> None:
        """The editor has gone."""
        self._drawn.clear()

    def _entries_in(self, shared: Shared) -> list[ReviewEntry] | None:
        """None while the user has typed since the last look. A buffer that is behind its file has none."""
        entries = self._review.entries.get(shared.buffer.path, [])
        if not entries or self._review.is_current(shared.buffer.path, shared.content.text):
            return entries
        return None if self._editor.buffers.current(shared) else []


def touching(entries: Sequence[ReviewEntry], start: int, end: int) -> list[ReviewEntry]:
    """The entries that a command on these lines means."""
    hunks = [entry for entry in entries if entry.kind == "change"]
    inside = [hunk for hunk in hunks if hunk.start < end and start < hunk.end]
    beside = [hunk for hunk in hunks if not hunk.added and start <= hunk.start <= end]
    return inside or beside or [entry for entry in entries if entry.kind != "change"]
