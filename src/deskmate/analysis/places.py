"""Places in documents."""

import sys
from dataclasses import dataclass

from deskmate.documents.document import Document
from deskmate.text.positions import Span
from deskmate.text.words import occurrences


@dataclass(frozen=True, eq=False, slots=True)
class Place:
    """Usually one identifier."""

    document: Document
    span: Span

    @property
    def key(self) -> tuple[str, int]:
        return self.document.path, self.span.start

    @property
    def text(self) -> str:
        return self.document.slice(self.span)

    @property
    def line(self) -> int:
        return self.document.line_of(self.span.start)

    @property
    def label(self) -> str:
        """As a target."""
        return f"{self.document.name}:{self.line + 1}"

    def narrowed(self, name: str) -> "Place":
        """The name, if this is more than that. jdtls gives a whole call as the place of a use."""
        if (text := self.text) == name:
            return self
        head = Span(self.span.start, self.span.start + len(text.partition("(")[0]))
        return Place(self.document, max(occurrences(self.document.text, name, head), default=self.span))

    def before(self, length: int = sys.maxsize) -> str:
        """The text of its line up to here, or the end of that."""
        return self.document.text[max(self.document.start_of(self.line), self.span.start - length) : self.span.start]

    def after(self, length: int = 200) -> str:
        return self.document.text[self.span.end : self.span.end + length]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self.span[0] == other.span[0] and self.document.path == other.document.path

    def __hash__(self) -> int:
        return hash((self.document.path, self.span[0]))  # without `key`, which takes twice as long

    def __lt__(self, other: "Place") -> bool:
        return self.key < other.key
