"""`read`."""

import asyncio
import os
from typing import Annotated

from msgspec import Meta

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.symbols import CALLABLES, Outline, Symbol, parsed_outlines
from deskmate.analysis.targets import Target, Targets
from deskmate.base.activity import remark
from deskmate.base.errors import DeskmateError, NotText, Shifted, TooLarge
from deskmate.base.tasks import computed
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.settings.source import Root
from deskmate.sources.sql.files.tables import DELIMITED
from deskmate.syntax.table import extension_of
from deskmate.text.positions import check_lines
from deskmate.text.wording import count
from deskmate.tools.budget import TEXT_BUDGET, paged
from deskmate.tools.explore.folders import FolderLister
from deskmate.tools.explore.formats import FormatReader
from deskmate.tools.explore.sheets import sql_hint
from deskmate.tools.source import HEADER, numbered, outline_lines, source
from deskmate.tools.tool import Answer, Arguments, Offset, tool

_WINDOW_LINES = 200


class ReadArguments(Arguments, frozen=True):
    """The arguments of `read`."""

    targets: Annotated[
        list[str],
        Meta(
            min_length=1,
            max_length=100,
            description="Each is Class.method, pkg.mod.func, path, path#Symbol or path:10-40",
        ),
    ]
    outline: Annotated[bool, Meta(description="Signatures only. Of a folder, a map; start with .")] = False
    offset: Offset = 0


class TargetReader:
    """Gives the text of one target."""

    def __init__(
        self,
        root: Root,
        store: Store,
        folders: FolderLister,
        targets: Targets,
        navigator: Navigator,
        formats: FormatReader,
    ) -> None:
        self._root, self._store, self._folders = root, store, folders
        self._targets, self._navigator, self._formats = targets, navigator, formats

    async def one(self, text: str, outline: bool) -> Answer:
        if answer := await self._formats.by_name(text, outline):
            return answer
        target = await self._targets.with_overloads(text)
        if target.lines is None:
            target = await self._targets.declaration(target)
        if os.path.isdir(target.path):
            return Answer(await self._folders.describe(target.path, outline))
        try:
            return Answer(await self._outline(target) if outline else await self._text_or_window(target))
        except NotText:
            return await self._formats.by_content(target.path, target.lines, outline)

    async def _text_or_window(self, target: Target) -> str:
        try:
            text = await self._text(target)
            is_long = len(text) > TEXT_BUDGET
        except TooLarge:
            text, is_long = await self._window(target), True
        if is_long and not target.lines and extension_of(target.path) in DELIMITED:
            remark(sql_hint(self._root.relative(target.path)))
        return text

    async def _text(self, target: Target) -> str:
        if target.symbols:
            return "\n".join(source(symbol.document, symbol.lines) for symbol in target.symbols)
        document = await self._store.load(target.path)
        lines = range(target.place.line, target.place.line + 1) if target.place else target.lines
        whole = range(document.line_count)
        shown = whole if lines is None else check_lines(lines, document.name, len(whole))
        text = await computed(len(document.text), lambda: source(document, shown))
        if lines and len(shown) == 1 and (symbol := await _symbol_around(document, shown.start)):
            text += f"\n(in {symbol.label}, lines {symbol.lines.start + 1}-{symbol.lines.stop})"
        return text

    async def _outline(self, target: Target) -> str:
        document = await self._store.load(target.path)
        outline = await self._navigator.outline(document)
        if refusal := document.syntax.refusal:
            raise TooLarge(f"{document.name} has no outline: {refusal}")
        return await computed(len(document.text), lambda: _outline_text(outline, target))

    async def _window(self, target: Target) -> str:
        name, lines = self._root.relative(target.path), target.lines or range(_WINDOW_LINES)
        limit = TEXT_BUDGET * 10
        window = await asyncio.to_thread(self._store.window, target.path, lines, limit)
        check_lines(lines, name, window.total_lines)
        last = lines.start + len(window.lines)
        cut = ", whose end is cut" if sum(map(len, window.lines)) + len(window.lines) >= limit else ""
        head = f"{name}:{lines.start + 1}-{last}{cut} (a window on {count(window.total_lines, 'line')}"
        more = f"; go on with {name}:{last + 1}-{last + _WINDOW_LINES})" if last < window.total_lines else ")"
        return "\n".join([head + more, *numbered(window.lines, lines.start)])


def _outline_text(outline: Outline, target: Target) -> str:
    document, symbols = outline.document, target.symbols or outline.top
    if wanted := target.lines:
        symbols = [s for s in symbols if s.lines.start < wanted.stop and wanted.start < s.lines.stop]
    head = f"{document.name}{document.mark} outline ({count(document.line_count, 'line')}{outline.doubt})"
    return "\n".join([head, *(outline_lines(symbols) or ["no symbols"])])


async def _symbol_around(document: Document, line: int) -> Symbol | None:
    """In code: the function, or else whatever longer symbol the line is part of."""
    if not document.syntax.language.is_code:
        return None
    [outline] = await parsed_outlines([document])
    text = document.line(line)
    offset = document.start_of(line) + len(text) - len(text.lstrip())
    symbol = outline.enclosing(offset, CALLABLES) or outline.enclosing(offset)
    while symbol and symbol.kind not in CALLABLES and len(document.lines_of(symbol.span)) == 1:
        symbol = symbol.parent
    return symbol


@tool("read")
async def read(arguments: ReadArguments, reader: TargetReader) -> Answer:
    """Read symbols by name, files or line ranges, several at once, with the user's unsaved text.
    Also folders, images, docx, pptx, a.pdf:3-5, a.xlsx#Sheet:1-50, a.ipynb#3."""
    answers: list[Answer] = []
    for text in arguments.targets:
        if answers:
            await asyncio.sleep(0)  # a long file takes a while, and reading one need not wait for anything
        try:
            answers.append(await reader.one(text, arguments.outline))
        except Shifted:
            raise
        except DeskmateError as error:
            answers.append(Answer(str(error) if len(arguments.targets) == 1 else f"error: {error}", failed=True))
        if sum(len(answer.text) for answer in answers) > 32_000_000:
            raise TooLarge("these targets hold over 32 million characters; read fewer at a time")
    return Answer(
        paged("\n\n".join(answer.text for answer in answers), arguments.offset, HEADER),
        [image for answer in answers for image in answer.images if not arguments.offset],
        failed=all(answer.failed for answer in answers),
    )
