"""A text search in documents, workbooks and notebooks. It asks ripgrep too, so that one dialect applies."""

import asyncio
import contextlib
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate

from deskmate.base.activity import patience_left, remark, waiting
from deskmate.documents.project import ProjectFiles, Wanted
from deskmate.documents.stamps import Stamp, stamp_of
from deskmate.documents.store import SIZE_LIMIT
from deskmate.index.finder import Query
from deskmate.index.matches import MatchReader
from deskmate.index.ripgrep import Ripgrep
from deskmate.settings.source import Root
from deskmate.sources.formats.kinds import KINDS, UNREAD_DOCUMENTS, FileKind
from deskmate.sources.formats.searchable import Searchable
from deskmate.sources.formats.text_cache import DocumentTexts
from deskmate.text.wording import clip
from deskmate.tools.budget import Row, excerpt

_READ = [extension for extension, kind in KINDS.items() if kind != FileKind.IMAGE]
_UNASKED_FILES, _UNASKED_BYTES = 200, 50_000_000  # how much is read unless a glob asks for more
_NOTEBOOK_BYTES = 50_000_000
_SECONDS_WITH_GLOB, _SECONDS_WITHOUT = 20, 3
_NOT_YET = "still being read; search again, or name them with `glob`"
_TOO_MANY = "too many or too large documents to read unasked; name some with `glob`"
_AS_JSON = "searched as JSON, where quotes are escaped; name fewer notebooks with `glob`"


@dataclass
class DocumentMatches:
    """The matching lines of some documents."""

    texts: dict[str, Searchable]  # all that were searched
    counts: dict[str, int] = field(default_factory=dict)  # in order

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    def joined(self, other: "DocumentMatches") -> "DocumentMatches":
        return DocumentMatches(self.texts | other.texts, self.counts | other.counts)


class DocumentSearch:
    """Documents are read in the background. A search waits for them only if it has no other hit."""

    def __init__(self, root: Root, project: ProjectFiles, texts: DocumentTexts, ripgrep: Ripgrep) -> None:
        self._root, self._project, self._texts, self._rg = root, project, texts, ripgrep

    def documents(self, wanted: Wanted) -> list[str]:
        """Not notebooks, which are text."""
        return self._files(_READ, wanted)

    def remark_left_out(self, wanted: Wanted) -> None:
        """For a kind of search that does not look into documents."""
        self._remark(dict.fromkeys(self.documents(wanted), "only mode=text and mode=regex look into documents"))

    async def in_notebooks(self, query: Query, wanted: Wanted) -> DocumentMatches:
        unsaved = {path for path in self._project.unsaved() if path.endswith(".ipynb") and wanted(path)}
        stamps = _stamps(self._files(["ipynb"], wanted))
        stamps = {path: stamp for path, stamp in stamps.items() if stamp.size <= SIZE_LIMIT and path not in unsaved}
        if sum(stamp.size for stamp in stamps.values()) > _NOTEBOOK_BYTES:
            if query.regex or not query.pattern.isascii() or any(sign in query.pattern for sign in '"\\\t'):
                self._remark(dict.fromkeys(stamps, _AS_JSON))
            stamps = {}
        texts = {path: await self._texts.of_notebook(path, stamps.get(path)) for path in sorted({*stamps, *unsaved})}
        return await self.matches(query, {path: text for path, text in texts.items() if text})

    async def texts_of(
        self, paths: Collection[str], wanted: Wanted, *, has_glob: bool, wait: bool
    ) -> dict[str, Searchable]:
        """Those that are at hand in time. The answer is told of the others."""
        stamps = dict(sorted(_stamps(paths).items(), key=lambda entry: entry[1].size))
        missing = {path: stamp for path, stamp in stamps.items() if not self._texts.kept(path, stamp)}
        if missing and not (has_glob and wait):
            sizes = list(accumulate(stamp.size for stamp in stamps.values()))
            few = list(stamps)[: min(bisect_right(sizes, _UNASKED_BYTES), _UNASKED_FILES)]
            missing = {path: stamps[path] for path in few if path in missing}
        self._texts.request(missing)
        if missing and wait:
            seconds = min(_SECONDS_WITH_GLOB if has_glob else _SECONDS_WITHOUT, patience_left() / 2)
            with contextlib.suppress(TimeoutError), waiting("documents to be read"):
                await asyncio.wait_for(self._texts.until_read(missing), seconds)
            stamps = _stamps(paths)
        texts = {path: text for path in sorted(stamps) if (text := self._texts.kept(path, stamps[path]))}
        gaps = {path: _NOT_YET if path in missing else _TOO_MANY for path in stamps if path not in texts}
        gaps |= dict.fromkeys(self._files(UNREAD_DOCUMENTS, wanted), "this format is not read; `read` says what to do")
        self._remark(gaps | {path: text.gap for path, text in texts.items() if text.gap})
        return texts

    async def matches(self, query: Query, texts: dict[str, Searchable]) -> DocumentMatches:
        found = DocumentMatches(texts)
        if texts and not query.regex and not query.ignore_case:
            spellings = [text.encode(errors="replace") for clue in query.clues() for text in clue]
            texts = {path: text for path, text in texts.items() if any(clue in text.data for clue in spellings)}
        if data := b"".join(text.data for text in texts.values()):
            output = await self._rg.over_text([*query.options(), "--line-number", "--max-columns=1"], data)
            lines, done = [int(row.partition(b":")[0]) for row in output.split(b"\n")[:-1]], 0
            for path, end in zip(texts, accumulate(len(text.numbers) for text in texts.values()), strict=True):
                if number := bisect_right(lines, end) - done:
                    found.counts[path], done = number, done + number
        return found

    async def rows(self, query: Query, found: DocumentMatches, wanted: range, context: int) -> list[Row]:
        """Of the matching lines with these numbers."""
        paths = list(found.counts)
        texts = [found.texts[path] for path in paths]
        if not paths or not wanted:
            return []
        reader = MatchReader(wanted.start, len(wanted), named=False)
        await self._rg.read_text(query.options(), b"".join(text.data for text in texts), reader)
        starts, unsaved = [0, *accumulate(len(text.numbers) for text in texts)], self._project.unsaved()
        rows, split = [], dict[int, list[bytes]]()
        for match in reader.matches:
            at = bisect_right(starts, match.line) - 1
            line, text = match.line - starts[at], excerpt(match.text, match.column)
            part, number = texts[at].place(line)
            if context:
                lines = split[at] = split.get(at) or texts[at].data.split(b"\n")[:-1]
                text = _amid(text, lines, line, context)
            name = self._root.relative(paths[at]) + part
            name += " [unsaved]" if paths[at] in unsaved else ""
            rows.append(Row(name, abs(number), text, owner="its output" if number < 0 else ""))
        return rows

    def _files(self, extensions: Collection[str], wanted: Wanted) -> list[str]:
        tree, policy = self._project.tree, self._project.policy
        paths = (path for path in tree.files_in(extensions) if path in tree.project and path not in tree.links)
        return [path for path in paths if wanted(path) and not policy.denial(path)]

    def _remark(self, reasons: dict[str, str]) -> None:
        for line in self._project.describe(reasons)[:5]:
            remark(line)


def _stamps(paths: Collection[str]) -> dict[str, Stamp]:
    return {path: stamp for path in paths if (stamp := stamp_of(path))}


def _amid(text: str, lines: list[bytes], line: int, context: int) -> str:
    """The lines around a hit have no numbers of their own, since a page's lines share one."""
    before, after = lines[max(0, line - context) : line], lines[line + 1 : line + 1 + context]
    around = [[f"  {clip(other.decode(), 160)}" for other in side] for side in (before, after)]
    return "\n    ".join(["", *around[0], f"> {text}", *around[1]])
