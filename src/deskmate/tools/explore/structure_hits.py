"""The answer to `search mode=structure`."""

from deskmate.analysis.structure import StructureSearch
from deskmate.base.activity import remark
from deskmate.documents.document import Document
from deskmate.documents.project import Wanted
from deskmate.index.finder import MatchPage
from deskmate.index.matches import LineMatch
from deskmate.syntax.matching import StructureMatch
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import tidied
from deskmate.syntax.signatures import on_one_line
from deskmate.text.positions import Span
from deskmate.text.wording import count, some
from deskmate.tools.budget import LIST_BUDGET
from deskmate.tools.explore.text_hits import TextHits

_AROUND = 200  # characters of a long line, before and after the start of a match


async def structure_answer(
    search: StructureSearch, hits: TextHits, pattern: str, wanted: Wanted, offset: int, context: int
) -> str:
    def lines(document: Document, source: Parsed, matches: list[StructureMatch]) -> list[LineMatch]:
        return [_line_of(document, source, match.span, joined=not context) for match in matches]

    found = await search.find(tidied(pattern), wanted, lines)
    for note in (*found.notes, *([f"not searched: {some(found.gaps, 5)}"] if found.gaps else [])):
        remark(note)
    rows = [row for _, in_file in found.files for row in in_file]
    head = f"{count(len(rows), 'match', 'matches')} in {count(len(found.files), 'file')}"
    page = MatchPage(rows[offset : offset + LIST_BUDGET // 3], len(rows), len(found.files))
    return await hits.answer(head, page, offset, context) if rows else head


def _line_of(document: Document, source: Parsed, match: Span, *, joined: bool) -> LineMatch:
    """With `joined`, the lines that the match goes on to are added to its first."""
    masked, number = document.masked, document.line_of(match.start)
    line = masked.line(number)
    column = match.start - document.start_of(number)
    cut = max(0, column - _AROUND)
    text = line[cut : column + _AROUND]
    if joined and match.end - match.start > len(line) - column:
        text = line[cut:column] + on_one_line(source, masked, match)
    return LineMatch(document.path, number, column - cut, text, document.mark, cut)
