"""`search`."""

import re
from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta

from deskmate.analysis.structure import StructureSearch
from deskmate.analysis.symbol_search import SymbolSearch
from deskmate.base.errors import BadInput
from deskmate.index.finder import Finder, Query
from deskmate.index.ranked_search import RankedSearch
from deskmate.settings.globs import FileFilter
from deskmate.settings.source import Root
from deskmate.system.paths import slashed
from deskmate.text.wording import count
from deskmate.tools.budget import LIST_BUDGET, listed
from deskmate.tools.explore.document_hits import DocumentSearch
from deskmate.tools.explore.ranked import ranked_answer, ranked_instead
from deskmate.tools.explore.structure_hits import structure_answer
from deskmate.tools.explore.text_hits import TextHits
from deskmate.tools.tool import Arguments, Offset, tool

Wanted = Callable[[str], bool]
_PATTERN_LIMIT = 4000
_PAGE_LINES = LIST_BUDGET // 3


class SearchArguments(Arguments, frozen=True):
    """The arguments of `search`."""

    pattern: Annotated[str, Meta(min_length=1, max_length=20_000)]
    mode: Annotated[
        Literal["text", "regex", "ranked", "structure", "symbol", "files"],
        Meta(
            description="ranked: the best symbols and doc sections for a question or a pasted bug report; "
            "structure: an ast-grep pattern; symbol: declarations whose name contains it; "
            "files: paths, by glob or substring"
        ),
    ] = "text"
    glob: Annotated[str, Meta(max_length=1000, description="Only these files, e.g. *.py or src/**")] = ""
    context: Annotated[int, Meta(ge=0, le=20, description="Lines to show around each hit")] = 0
    offset: Offset = 0


@tool("read")
async def search(
    arguments: SearchArguments,
    root: Root,
    finder: Finder,
    symbols: SymbolSearch,
    ranked: RankedSearch,
    hits: TextHits,
    structures: StructureSearch,
    documents: DocumentSearch,
) -> str:
    """Search tracked and unignored files, and unsaved buffers. Text is case-sensitive; a regex may start (?i).
    If you do not know the name, use mode=ranked."""
    if len(arguments.pattern) > _PATTERN_LIMIT and arguments.mode != "ranked":
        raise BadInput(f"a pattern is at most {_PATTERN_LIMIT} characters; mode=ranked takes a longer text")
    glob = root.relative(arguments.glob.rstrip("/") or arguments.glob)
    chosen = FileFilter(glob) if glob else None

    def wanted(path: str) -> bool:
        return not chosen or chosen.match(root.relative(path))

    name_parts = [chosen.name_part if chosen else ""]
    if arguments.mode in ("symbol", "structure"):
        finder.remark_uncovered(wanted)
    if arguments.mode == "files":
        answer = await _files(arguments, root, finder, wanted)
    elif arguments.mode == "symbol":
        answer = await _symbols(arguments, symbols, wanted)
    elif arguments.mode == "structure":
        answer = await structure_answer(
            structures, hits, arguments.pattern, wanted, arguments.offset, arguments.context
        )
    elif arguments.mode == "ranked":
        documents.remark_left_out(wanted)
        answer = await ranked_answer(ranked, arguments.pattern, wanted, arguments.offset, arguments.context)
    else:
        answer = await _lines(arguments, finder, documents, hits, ranked, wanted, name_parts)
    if glob and answer.startswith("0 ") and not await finder.files(wanted, name_parts):
        why = await _anchoring(glob, root, finder) or " (ignored files and linked folders are left out)"
        return f"{answer}: the glob {arguments.glob} matches no file{why}"
    return answer


async def _anchoring(glob: str, root: Root, finder: Finder) -> str:
    """For a glob that matches nothing, if it would further down."""
    deeper = FileFilter(f"**/{glob}")
    found = "/" in glob and await finder.files(lambda path: deeper.match(root.relative(path)), [deeper.name_part])
    return f" (a glob with a slash starts at the root; **/{glob} matches {len(found)})" if found else ""


async def _symbols(arguments: SearchArguments, symbols: SymbolSearch, wanted: Wanted) -> str:
    found, gaps = await symbols.containing(arguments.pattern, wanted)
    head, words = count(len(found), "symbol"), re.findall(r"\w+", arguments.pattern.partition("(")[0])
    if not found and words and words[-1] != arguments.pattern:
        loose = len((await symbols.containing(words[-1], wanted))[0])
        if loose:
            head += f" (the pattern is taken literally; {words[-1]} alone finds {loose})"
    lines = [f"{s.label}{s.document.mark}  {s.kind.lower()}, line {s.place.line + 1}" for s in found]
    return listed("\n".join([head, *(f"not searched: {gap}" for gap in gaps)]), lines, arguments.offset)


async def _files(arguments: SearchArguments, root: Root, finder: Finder, wanted: Wanted) -> str:
    given = slashed(root.relative(arguments.pattern))
    part, pattern = given.lower(), FileFilter(given, ignore_case=True)
    top = root.absolute("")  # taking it off is `root.relative`, at a third of the cost for each of many files

    def matches(path: str) -> bool:
        if not path.endswith(pattern.sure_endings):
            name = path.removeprefix(top)
            if part not in slashed(name).lower() and not pattern.match(name):
                return False
        return not arguments.glob or wanted(path)

    finder.remark_uncovered(matches)
    found = await finder.files(matches, [part, pattern.name_part])
    head = count(len(found), "file")
    if not found and re.search(r"[\\^$|]|\.\*.", given):
        head += " (the pattern is a glob or a part of a path, not a regular expression)"
    elif not found and not arguments.glob:
        head += await _anchoring(given, root, finder)
    return listed(head, found, arguments.offset, shown_as=lambda path: slashed(path.removeprefix(top)))


async def _lines(
    arguments: SearchArguments,
    finder: Finder,
    documents: DocumentSearch,
    hits: TextHits,
    ranked: RankedSearch,
    wanted: Wanted,
    name_parts: list[str],
) -> str:
    pattern, regex, offset = arguments.pattern, arguments.mode == "regex", arguments.offset
    query, paths = Query(pattern, regex), documents.documents(wanted)
    cells = await documents.in_notebooks(query, wanted)  # one with no hit in its cells may have some in its metadata
    apart = {*paths, *cells.counts}
    as_text = (lambda path: path not in apart and wanted(path)) if apart else wanted
    found = await finder.lines(query, as_text, offset, _PAGE_LINES, name_parts)
    texts = await documents.texts_of(paths, wanted, has_glob=bool(arguments.glob), wait=not found.total + cells.total)
    inside = cells.joined(await documents.matches(query, texts))
    total = found.total + inside.total
    head = f"{count(total, 'matching line')} in {count(found.files + len(inside.counts), 'file')}"
    if total:
        numbers = range(max(0, offset - found.total), offset + _PAGE_LINES - found.total)
        rows = await documents.rows(query, inside, numbers, arguments.context)
        return await hits.answer(head, found._replace(total=total), offset, arguments.context, rows)
    any_case = Query(pattern, regex, ignore_case=True)
    loose = (await finder.lines(any_case, as_text, 0, 1, name_parts)).total
    if loose := loose + (await documents.matches(any_case, texts)).total:
        head += f"; {loose} if case is ignored (mode=regex, with (?i) first)"
    elif not regex and any(sign in pattern for sign in ("|", "\\", ".*")):
        return head + " (taken literally; for a regular expression use mode=regex)"
    if regex or sum(bool(re.search(r"\w", word)) for word in pattern.split()) < 2:
        return head
    return "\n".join([head, *await ranked_instead(ranked, pattern, wanted)])
