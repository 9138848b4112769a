"""`document/read` and `document/read_lines`."""

import asyncio
from typing import Annotated, NamedTuple, TypedDict

from msgspec import Meta

from deskmate.base.errors import BadInput, TooLarge
from deskmate.compat.coc.shapes import InDocument, InRange, Result, query
from deskmate.compat.coc.subjects import Subjects, span_in
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.syntax.table import language_by_name
from deskmate.text.positions import split_lines
from deskmate.text.uris import uri_of

StartLine = Annotated[int, Meta(ge=0, description="0-based")]
EndLine = Annotated[int, Meta(ge=0, description="Exclusive. Left out: the end of the document.")]
_NO_END = 1 << 60


class ReadDocumentArguments(InRange, frozen=True):
    """The arguments of `document/read`."""

    start_line: StartLine | None = None
    end_line: EndLine | None = None


class Read(Result):
    """The result of `document/read`."""

    uri: str
    version: Annotated[int, Meta(description="For document/apply_edits; -1 for a file that is too large to edit")]
    changedtick: Annotated[int, Meta(description="The editor's own count; -1 if the file is not open")]
    language_id: str
    text: str
    line_count: Annotated[int, Meta(description="Of the whole document")]
    from_buffer: bool


class LinesArguments(InDocument, frozen=True):
    """The arguments of `document/read_lines`."""

    start_line: StartLine = 0
    end_line: EndLine | None = None
    max_lines: Annotated[int, Meta(ge=1, le=100_000)] = 5000


class Line(TypedDict):
    """A line with its 0-based number."""

    line: int
    text: str


class DocumentLines(Result):
    """The result of `document/read_lines`."""

    uri: str
    start_line: int
    end_line: int
    lines: list[Line]
    from_buffer: bool
    line_count: Annotated[int, Meta(description="Of the whole document")]
    truncated: Annotated[bool, Meta(description="Whether maxLines cut it short")]


class _Window(NamedTuple):
    lines: list[str]
    total: int


@query("document/read", Read)
async def read(arguments: ReadDocumentArguments, subjects: Subjects, store: Store) -> Read:
    """A document's text, with the user's unsaved changes: all of it, a range, or some lines."""
    path, text = subjects.path(arguments.uri), None
    if (arguments.start_line, arguments.end_line) != (None, None):
        if arguments.range:
            raise BadInput("give range, or startLine and endLine, but not both")
        window = await _window(store, path, arguments.start_line or 0, arguments.end_line)
        text = "\n".join(window.lines)
        if not (store.is_blank(path) or store.find(path)):
            return Read(uri_of(path), -1, -1, language_by_name(path), text, window.total, from_buffer=False)
    document = subjects.document(path)
    return Read(
        uri_of(path),
        subjects.version(path),
        subjects.changedtick(path),
        subjects.language(document),
        document.masked.slice(span_in(document, arguments.range)) if text is None else text,
        document.line_count,
        from_buffer=bool(subjects.buffer(path)),
    )


@query("document/read_lines", DocumentLines)
async def read_lines(arguments: LinesArguments, subjects: Subjects, store: Store) -> DocumentLines:
    """Numbered lines of a document of any size, with the user's unsaved changes."""
    path, start = subjects.path(arguments.uri), arguments.start_line
    asked = _NO_END if arguments.end_line is None else arguments.end_line
    lines, total = await _window(store, path, start, min(asked, start + arguments.max_lines))
    end = start + len(lines)
    numbered = [Line(line=number, text=text) for number, text in enumerate(lines, start)]
    return DocumentLines(
        uri_of(path), start, end, numbered, bool(subjects.buffer(path)), total, end < min(asked, total)
    )


async def _window(store: Store, path: str, start: int, end: int | None) -> _Window:
    lines = range(min(start, _NO_END), _NO_END if end is None else min(end, _NO_END))
    if lines.stop < lines.start:
        raise BadInput("endLine comes before startLine")
    try:
        document = store.get(path)
        window = _Window(split_lines(document.masked.slice(document.span_of(lines))), document.line_count)
    except TooLarge:
        window = _Window(*await asyncio.to_thread(store.window, path, lines, SIZE_LIMIT))
        if sum(map(len, window.lines)) + len(window.lines) >= SIZE_LIMIT:
            raise TooLarge("those lines hold over 8 MiB; ask for fewer") from None
    if start > window.total:
        raise BadInput(f"line {start} (0-based) is past the end: there are {window.total} lines")
    return window


TOOLS = (read, read_lines)
