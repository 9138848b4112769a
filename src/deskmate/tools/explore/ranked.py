"""`search mode=ranked`."""

from deskmate.analysis.symbols import parsed_outlines
from deskmate.documents.project import Wanted
from deskmate.index.ranked_search import RankedHit, RankedPage, RankedSearch
from deskmate.index.ranking.passages import has_passages
from deskmate.index.unindexed import WAIT_SECONDS
from deskmate.text.wording import count, some
from deskmate.tools.budget import LIST_BUDGET, excerpt, fitting, page_of
from deskmate.tools.source import context_lines

_PAGE, _INSTEAD = 10, 5
_BRIEF_WAIT = 1.0
_ROOM = LIST_BUDGET - 1000


async def ranked_answer(search: RankedSearch, question: str, wanted: Wanted, offset: int, context: int) -> str:
    page = await search.page(question, wanted, range(offset, offset + _PAGE), WAIT_SECONDS)
    head = count(page.total, "ranked hit") + (", best first" if page.total > 1 else "")
    hits = [await _describe(hit, context) for hit in page.hits]
    shown = fitting(hits, _ROOM)
    return page_of("\n".join([head, *_limits(page)]), hits[:shown], offset, shown, page.total)


async def ranked_instead(search: RankedSearch, words: str, wanted: Wanted) -> list[str]:
    """What follows a text search that found nothing."""
    page = await search.page(words, wanted, range(_INSTEAD), _BRIEF_WAIT)
    if not page.hits:
        return []
    hits = [await _describe(hit, 0) for hit in page.hits]
    return ["the best hits for these words (mode=ranked):", *_limits(page), *hits]


def _limits(page: RankedPage) -> list[str]:
    lines = []
    if page.not_indexed:
        waiting = count(page.not_indexed, "file")
        lines.append(f"incomplete: {waiting} not indexed yet, so better hits may be missing; {page.advice}")
    elif page.unknown_words:
        lines.append(f"no file has: {some(page.unknown_words, 5)}")
    if page.too_large:
        lines.append(f"not ranked, being over 1.2 million characters: {some(page.too_large, 3)}")
    return lines


async def _describe(hit: RankedHit, context: int) -> str:
    document, passage, line = hit
    span = f"{passage.start + 1}-{passage.stop}" if passage.stop > passage.start + 1 else str(passage.stop)
    if passage.name:
        lines = [f"{document.name}#{passage.name}{document.mark}  {span} {passage.signature}"]
    elif passage.kind:
        lines = [f"{document.name}:{span}{document.mark}  {passage.signature}"]
    elif key := await _key_around(hit):
        lines = [f"{document.name}#{key}{document.mark}"]
    else:
        lines = [f"{document.name}:{span}{document.mark}"]
    if context:
        middle = passage.line if line is None else line
        around = context_lines(document, range(middle - context, middle + context + 1))
        lines += [f"  {number}{':' if number == middle + 1 else '-'} {text}" for number, text in around]
    elif line is not None:
        lines.append(f"  {line + 1}: {excerpt(document.masked.line(line))}")
    return "\n".join(lines)


async def _key_around(hit: RankedHit) -> str:
    """The keys of data are not in the index."""
    document, source = hit.document, hit.document.syntax
    if hit.line is None or has_passages(source) or not source.language.grammar:
        return ""
    [outline] = await parsed_outlines([document])
    end = document.start_of(hit.line) + len(document.line(hit.line).rstrip(" ,"))
    start = end - len(document.line(hit.line).strip(" ,\t"))
    key = outline.enclosing(start) or outline.enclosing(end - 1)
    return key.qualified if key else ""
