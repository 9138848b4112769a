"""The lines that a text search found, each with what saves a `read`."""

from collections.abc import Sequence

from deskmate.base.activity import remark
from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.documents.project import ProjectFiles
from deskmate.index.enclosing import Enclosures, passage_around
from deskmate.index.finder import MatchPage
from deskmate.index.matches import LineMatch
from deskmate.settings.source import Root
from deskmate.syntax.calls import arguments_after
from deskmate.syntax.parsed import prepare
from deskmate.syntax.table import language_for
from deskmate.text.wording import some
from deskmate.tools.budget import LIST_BUDGET, Row, detailed, excerpt, grouped, may_fit
from deskmate.tools.source import context_lines

_FEW = 25  # hits; a longer list is skimmed, and not worth a parse of each file
_LINES_OF_A_CALL, _MOST_INDENT = 12, 80


class TextHits:
    """Words a page of matching lines."""

    def __init__(self, root: Root, loader: Loader, enclosures: Enclosures, project: ProjectFiles) -> None:
        self._root, self._loader, self._enclosures, self._tree = root, loader, enclosures, project.tree

    async def answer(self, head: str, found: MatchPage, offset: int, context: int, after: Sequence[Row] = ()) -> str:
        """`after` are the hits in documents, which follow those in text."""
        hits = found.page
        rows = [Row(self._root.relative(h.path) + h.mark, h.line + 1, excerpt(h.text, h.column)) for h in hits]
        if context:
            rows = await self._named(await self._with_context(rows, hits, context), hits)
            return detailed(head, [*rows, *after] if len(rows) == len(hits) else rows, offset, found.total)
        if may_fit([*rows, *after], offset, found.total):
            rows = await self._named(rows, hits)
            rows = await self._with_whole_calls(rows, hits) if len(rows) <= _FEW else rows
        return grouped(head, [*rows, *after], offset, found.total)

    async def _named(self, rows: list[Row], hits: Sequence[LineMatch]) -> list[Row]:
        paths = {hit.path for hit in hits[: len(rows)]}
        code = {path for path in paths if language_for(self._tree.language_of(path)).is_code}
        passages = await self._enclosures.of_files(code)
        named = []
        for row, hit in zip(rows, hits, strict=False):
            around = passage_around(passages.get(hit.path, []), hit.line)
            if around and (around.line != hit.line or around.name not in row.text):
                row = row._replace(owner=around.name)
            named.append(row)
        return named

    async def _with_context(self, rows: list[Row], hits: Sequence[LineMatch], context: int) -> list[Row]:
        """At least as many of the rows as a page can hold."""
        documents: dict[str, Document | None] = {}
        seen: set[tuple[str, int]] = set()
        longer, room = list[Row](), LIST_BUDGET
        for row, hit in zip(rows, hits, strict=True):
            if room < 0:
                break
            if hit.path not in documents:
                documents[hit.path] = await self._loader.load(hit.path)
            document = documents[hit.path]
            around = context_lines(document, range(hit.line - context, hit.line + context + 1)) if document else ()
            indent = hit.text[: min(len(hit.text) - len(hit.text.lstrip()), _MOST_INDENT)]
            longer.append(row._replace(text=indent + row.text, around=around))
            lines = around or [(row.line, row.text)]
            room -= sum(len(text) + 4 for number, text in lines if (hit.path, number) not in seen)
            seen.update((hit.path, number) for number, _ in around)
        if unread := [self._root.relative(path) for path, document in documents.items() if not document]:
            remark(f"no context lines in {some(unread, 3)}; `read` shows them")
        return longer

    async def _with_whole_calls(self, rows: list[Row], hits: Sequence[LineMatch]) -> list[Row]:
        longer = []
        for row, hit in zip(rows, hits, strict=True):
            rest = hit.text[hit.column :]
            is_open = rest.count("(") > rest.count(")") and language_for(self._tree.language_of(hit.path)).is_code
            document = await self._loader.load(hit.path) if is_open else None
            if document and not hit.cut and hit.line < document.line_count:
                await prepare([document.syntax])
                start = document.start_of(hit.line) + hit.column
                arguments = arguments_after(document.syntax, start + rest.index("("))
                lines = document.lines_of(arguments) if arguments else range(0)
                if 1 < len(lines) <= _LINES_OF_A_CALL:
                    around = context_lines(document, lines, margin=len(hit.text) - len(hit.text.lstrip()))
                    row = row._replace(around=around[1:])
            longer.append(row)
        return longer
