"""A document's lines for a search, each with the target that reads it back."""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import BinaryIO

from deskmate.base.errors import DeskmateError
from deskmate.documents.disk import open_file
from deskmate.masking import mask, remember_keys
from deskmate.sources.formats.kinds import FileKind, kind_of
from deskmate.sources.formats.notebook import CellView
from deskmate.sources.formats.reading import paged_of, prose_of
from deskmate.sources.formats.workbook import sheet_lines
from deskmate.text.positions import split_lines
from deskmate.text.wording import count

_CHARACTER_LIMIT = 8_000_000
_NO_BREAK_SPACES = str.maketrans("\xa0\u202f\r\n\0", "     ")

_Line = tuple[str, int, str]  # the part, such as `#Sales`; the page, row or line in it; and the text


@dataclass
class Searchable:
    """Lines of text, and where each is."""

    data: bytes = b""  # each line ends in LF
    numbers: "array[int]" = field(default_factory=lambda: array("i"))  # negative for a cell's output
    parts: list[tuple[int, str]] = field(default_factory=list)  # with the line at which each starts
    gap: str = ""  # why some or all of the document is missing

    @classmethod
    def of(cls, lines: Iterable[_Line]) -> "Searchable":
        found, texts, length = cls(), list[str](), 0
        for part, number, text in lines:
            if (length := length + len(text) + 1) > _CHARACTER_LIMIT:
                found.gap = "only the first 8 million characters were searched"
                break
            if not found.parts or found.parts[-1][1] != part:
                found.parts.append((len(texts), part))
            found.numbers.append(number)
            texts.append((text if text.isprintable() else text.translate(_NO_BREAK_SPACES)) + "\n")
        found.data = "".join(texts).encode(errors="replace")
        return found

    def place(self, line: int) -> tuple[str, int]:
        return self.parts[bisect_right(self.parts, line, key=lambda part: part[0]) - 1][1], self.numbers[line]

    def mask_secrets(self) -> None:
        """Before any search, or a pattern could guess one piece by piece. It blocks."""
        text = self.data.decode()
        remember_keys(text)
        self.data = mask(text).encode()


def of_cells(views: Sequence[CellView]) -> Searchable:
    def lines() -> Iterator[_Line]:
        for cell, view in enumerate(views, 1):
            source = split_lines(view.source)
            yield from ((f"#{cell}", number, text) for number, text in enumerate(source, 1))
            output = enumerate(split_lines(view.output), len(source) + 1)
            yield from ((f"#{cell}", -number, text) for number, text in output)

    return Searchable.of(lines())


def of_files(paths: Sequence[str]) -> list[Searchable]:
    """For a worker. The paths have passed the policy."""
    found = []
    for path in paths:
        try:
            with open_file(path, "it") as file:
                found.append(_of_file(file, path))
        except DeskmateError:
            found.append(Searchable(gap="it cannot be read; `read` says why"))
    return found


def _of_file(file: BinaryIO, path: str) -> Searchable:
    kind = kind_of(file, path)
    if kind == FileKind.IMAGE:
        return Searchable(gap="it is an image")
    if kind == FileKind.WORKBOOK:
        return Searchable.of((f"#{sheet}", row, text) for sheet, row, text in sheet_lines(file, path))
    if kind == FileKind.WORD:
        return Searchable.of(("", number, text) for number, text in enumerate(prose_of(file, path).lines, 1))
    document, unread = paged_of(file, path, kind), list[int]()

    def lines() -> Iterator[_Line]:
        for index in range(document.total):
            page = document.page(index)
            unread.extend([index] if page.is_picture or page.is_unread else [])
            yield from (("", index + 1, " ".join(text.split())) for text in page.text.split("\n") if text.strip())

    found = Searchable.of(lines())
    if unread and not found.gap:
        found.gap = f"{count(len(unread), 'page')} of {document.total} scanned, or with no text that can be read"
    return found
