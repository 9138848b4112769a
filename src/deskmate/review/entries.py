"""A review as the user sees it: one entry for each thing to accept or reject."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from deskmate.base.author import Author
from deskmate.review.marks import Lines
from deskmate.review.pending import Unreviewed
from deskmate.settings.source import Root

ChangeKind = Literal["change", "created", "deleted", "moved"]
_SUMMARY_WIDTH = 60


class ReviewEntry(NamedTuple):
    """A hunk, or a file or folder that came, went or moved."""

    id: str
    kind: ChangeKind
    path: str
    authors: tuple[Author, ...]
    start: int = 0
    end: int = 0
    added: Lines = ()
    removed: Lines = ()
    origin: str = ""  # of a move

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(author.name for author in self.authors))

    def what(self, root: Root) -> str:
        if self.kind == "change":
            return f"+{len(self.added)} -{len(self.removed)}"
        return f"moved from {root.inside(self.origin)}" if self.kind == "moved" else self.kind

    def summary(self, root: Root) -> str:
        """One line for the user's own editor, so it is not masked."""
        lines = (line.strip() for line in (*self.added, *self.removed) if self.kind == "change")
        first = next(filter(None, lines), "")
        cut = first if len(first) <= _SUMMARY_WIDTH else first[:_SUMMARY_WIDTH] + "…"
        return f"{', '.join(self.names)}: {self.what(root)}  {cut}".rstrip()


def entries_of(pending: Unreviewed, path: str) -> Iterator[ReviewEntry]:
    if move := pending.moved.get(path):
        yield ReviewEntry(move.id, "moved", path, (move.author,), origin=move.path)
    if deletion := pending.deleted.get(path):
        yield ReviewEntry(deletion.id, "deleted", path, (deletion.author,))
        if not move:
            return
    marks = pending.texts[path].text.open_marks if path in pending.texts else []
    if creation := pending.created.get(path):
        authors = dict.fromkeys([creation.author, *(author for mark in marks for author in mark.authors)])
        length = pending.texts[path].text.line_count if path in pending.texts else 0
        added = tuple(line for mark in marks for line in mark.now)
        yield ReviewEntry(creation.id, "created", path, tuple(authors), 0, length, added)
    else:
        yield from (ReviewEntry(m.id, "change", path, m.authors, m.start, m.end, m.now, m.restored) for m in marks)
