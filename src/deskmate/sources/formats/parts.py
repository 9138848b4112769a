"""What the readers of documents give: plain values, which cross from the process that parses to the server."""

import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple, Protocol

# What a damaged zip raises, by where the damage is: a version or a method is a RuntimeError, a name a ValueError.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class DocumentHeading(NamedTuple):
    """A heading, a bookmark or a slide's title."""

    place: int  # 0-based: a line, a page or a slide
    level: int
    text: str


class DocumentPage(NamedTuple):
    """A page of a PDF, or a slide."""

    text: str
    doubt: str = ""  # why the text is missing, or may be wrong
    is_picture: bool = False  # whether it has to be looked at
    is_unread: bool = False  # whether it is damaged, or past a limit

    @property
    def shown(self) -> str:
        return f"({self.doubt})\n{self.text}".rstrip() if self.doubt else self.text


class Picture(NamedTuple):
    """An image that a model can take."""

    data: bytes
    media_type: str
    note: str = ""  # its size, and how it differs from the original


class Paged(Protocol):
    """An open document that has pages or slides."""

    total: int

    def notes(self) -> list[str]: ...

    def headings(self) -> Iterator[DocumentHeading]: ...

    def page(self, index: int) -> DocumentPage: ...

    def picture(self, index: int) -> Picture | None: ...


class Prose(NamedTuple):
    """A Word document: a line for each paragraph, and for each row of a table."""

    lines: list[str]
    headings: list[DocumentHeading]
    notes: dict[str, int]  # the line of each footnote, endnote and comment, by the mark that refers to it
    body_lines: int  # the notes, and the pages' headers and footers, come after these
