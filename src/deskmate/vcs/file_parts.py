"""The blob to stage for a part of a file: a symbol, or a range of lines."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from deskmate.base.errors import NotFound, Refused
from deskmate.documents import disk
from deskmate.documents.document import Document
from deskmate.text.diffs import hunks, line_in_new, whole_lines
from deskmate.text.positions import split_lines
from deskmate.vcs.partial import with_lines, with_symbol


class Declared(NamedTuple):
    """One declaration of a symbol."""

    name: str  # qualified
    parent: str
    lines: range


FindSymbol = Callable[[Document, str], Awaitable[list[Declared]]]


class FilePart(NamedTuple):
    """Either a symbol, or lines of the text that `read` shows."""

    path: str  # absolute
    symbol: str = ""
    lines: range | None = None
    shown: Document | None = None


class PartTaker:
    """Works on bytes as git stores them, so that filters, line ends and the encoding are git's own business."""

    def __init__(self, path: str, name: str, working: bytes, find: FindSymbol) -> None:
        self._path, self._name, self._find = path, name, find
        self._working, self._new = self._document(working), _lines(working)

    async def check_symbols(self, parts: Sequence[FilePart], versions: Sequence[bytes]) -> None:
        """A misspelt name must not pass for a symbol that has not changed."""
        documents = [self._working, *map(self._document, versions)]
        for name in (part.symbol for part in parts if part.symbol):
            if not any([await self._find(document, name) for document in documents]):
                raise NotFound(f"{self._name} has no symbol {name}, neither on disk nor in git")

    async def take(self, base: bytes, parts: Sequence[FilePart]) -> bytes:
        """`base`, with these parts as they are on disk."""
        for part in parts:
            base = self._take_lines(base, part) if part.lines else await self._take_symbol(base, part.symbol)
        return base

    def _take_lines(self, base: bytes, part: FilePart) -> bytes:
        """Unsaved text and filters can both move lines."""
        assert part.lines and part.shown
        changes = hunks(split_lines(part.shown.text), split_lines(self._working.text))
        wanted = range(line_in_new(changes, part.lines[0]).start, line_in_new(changes, part.lines[-1]).stop)
        return _joined(with_lines(_lines(base), self._new, wanted)) if wanted else base

    async def _take_symbol(self, base: bytes, name: str) -> bytes:
        before = self._document(base)
        found = await self._find(self._working, name) or await self._find(before, name)
        if not found:
            return base
        name, parent, _ = found[0]
        was, now = await self._lines_of(before, name), await self._lines_of(self._working, name)
        if parent and not was and not await self._lines_of(before, parent):
            raise Refused(f"{parent} is new too, so {name} cannot go without it; name {self._name}#{parent}")
        result = _joined(with_symbol(_lines(base), self._new, was, now))
        after = self._document(result)
        errors = max(len(before.syntax.errors), len(self._working.syntax.errors))
        same = _texts(after, await self._lines_of(after, name)) == _texts(self._working, now)
        if not same or len(after.syntax.errors) > errors:
            raise Refused(f"{name} cannot be parted from the changes around it; give a range of lines that has them")
        return result

    async def _lines_of(self, document: Document, name: str) -> list[range]:
        return [found.lines for found in await self._find(document, name) if found.name == name]

    def _document(self, data: bytes) -> Document:
        if b"\0" in data:
            raise Refused(f"git takes {self._name} for binary, so it can be staged only whole")
        return Document(self._path, self._name, disk.text_of(data, self._name, len(data)))


def _texts(document: Document, symbols: list[range]) -> list[list[str]]:
    return [[document.line(line) for line in lines] for lines in symbols]


def _lines(data: bytes) -> list[str]:
    return whole_lines(data.decode("latin-1"))


def _joined(lines: list[str]) -> bytes:
    return "".join(lines).encode("latin-1")
