"""Finding files and lines.

ripgrep reads the disk. Text that it would get wrong there (an unsaved buffer, a legacy encoding, CR line ends, a NUL)
comes from the store and is piped to it, so that one regular expression dialect applies everywhere.
"""

import asyncio
import os
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput
from deskmate.base.tasks import gather
from deskmate.documents.changes import Changes
from deskmate.documents.disk import may_be_text
from deskmate.documents.document import Document
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.index.ripgrep import Ripgrep, counts_in, paths_in
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.positions import column_at, with_line_ends
from deskmate.text.wording import some
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_PATTERN_LIMIT = 4000
_RECHECK_LIMIT = 200
_SEARCHES = 32
_LINE = rb"(\d+):(\d+):([^\n]*)\n"
_WITH_LINES = ("--line-number", "--column", "--no-heading")


@dataclass(frozen=True)
class Query:
    pattern: str
    regex: bool = False
    ignore_case: bool = False

    def options(self) -> list[str]:
        if not 0 < len(self.pattern) <= _PATTERN_LIMIT or re.search("[\0\r\n]", self.pattern):
            raise BadInput(f"a pattern is 1 to {_PATTERN_LIMIT} characters, and matches within one line")
        options = ["--crlf", "-i" if self.ignore_case else "-s", "-e", self.pattern]
        if self.regex:
            return options
        alike = {unicodedata.normalize(form, self.pattern) for form in ("NFC", "NFD")} - {self.pattern}
        return ["-F", *options, *(f"--regexp={text}" for text in sorted(alike))]


class LineMatch(NamedTuple):
    path: str
    line: int  # 0-based
    column: int  # in code points
    text: str
    mark: str = ""


class MatchPage(NamedTuple):
    page: list[LineMatch]
    total: int
    files: int


class Finder:
    def __init__(
        self, root: Root, ripgrep: Ripgrep, store: Store, policy: PathPolicy, tree: Tree, overlays: Overlays
    ) -> None:
        self._root = root
        self._rg, self._store, self._policy, self._tree, self._overlays = ripgrep, store, policy, tree, overlays
        self._suspects: set[str] | None = None  # at least the files that ripgrep would misread
        self._surveying = asyncio.Lock()
        # One question searches for its name several times. These last until anything in the workspace changes.
        self._searches: dict[tuple[Query, frozenset[str]], asyncio.Future[set[str]]] = {}

    def notice(self, changes: Changes) -> None:
        self._searches.clear()
        if self._suspects is not None:
            self._suspects |= changes.created | changes.changed
            if len(changes.paths) > _RECHECK_LIMIT or len(self._suspects) > 50 * _RECHECK_LIMIT:
                self._suspects = None

    async def files(self, wanted: Callable[[str], bool]) -> list[str]:
        """Every wanted file that may be read and is not ignored, with unsaved new ones."""
        found = await self._listed()
        folders = {self._root.path, *map(os.path.dirname, found)} if self._tree.links else set()
        found.update(link for link in self._links() if os.path.dirname(link) in folders and os.path.isfile(link))
        return sorted({*filter(self._visible, filter(wanted, found)), *filter(wanted, self._overlays.unsaved_paths())})

    async def lines(self, query: Query, wanted: Callable[[str], bool], start: int, limit: int) -> MatchPage:
        """The true totals, and `limit` matching lines from number `start` on. Only those lines are loaded."""
        options = query.options()
        special, large = await self._special(wanted)  # first: a buffer that is saved meanwhile must not fall between
        counts = counts_in(await self._rg.over_tree([*options, "--count"]))
        counts |= counts_in(await self._rg.over_files([*options, "--count"], large))
        counts = {path: number for path, number in counts.items() if wanted(path) and self._visible(path)}
        hits = await self._lines_in(special, options)
        counts |= {document.path: len(hits.get(document.path, ())) for document in special}

        paths = sorted(path for path, number in counts.items() if number)
        ends = list(accumulate(counts[path] for path in paths))
        first = bisect_right(ends, start)
        chosen = paths[first : bisect_right(ends, start + limit - 1) + 1]
        skip = start - (ends[first - 1] if first else 0)
        options += [*_WITH_LINES, f"--max-count={skip + limit}"]
        output = await self._rg.over_files(options, [path for path in chosen if path not in hits])
        for path, line, column, text in re.findall(rb"([^\0]+)\0" + _LINE, output):
            hits.setdefault(os.fsdecode(path), []).append(_hit(os.fsdecode(path), int(line) - 1, column, text))
        for path in chosen:  # it may have changed since it was counted, and the totals have to fit the lines
            found = len(hits.get(path, ()))
            counts[path] = found if found < skip + limit else max(found, counts[path])
        page = [hit for path in chosen for hit in hits.get(path, ())][skip : skip + limit]
        return MatchPage(page, sum(counts.values()), sum(map(bool, counts.values())))

    async def containing(self, text: str, languages: Collection[str], *, ignore_case: bool = False) -> set[str]:
        """At least the project's source files that hold some text. They have not yet passed the policy."""
        key = Query(text, ignore_case=ignore_case), frozenset(languages)
        search = self._searches.get(key)
        if not search or (search.done() and (search.cancelled() or search.exception())):
            if len(self._searches) >= _SEARCHES:
                self._searches.clear()
            search = self._searches[key] = asyncio.ensure_future(self._search_disk(*key))
        unsaved = {path for path in self._overlays.unsaved_paths() if self._tree.language_of(path) in languages}
        return unsaved | await asyncio.shield(search)

    async def mentioning(
        self, word: str, languages: Collection[str], loaded: Iterable[Document] = ()
    ) -> tuple[list[Document], list[str]]:
        """The project's source files that hold a whole word, and those that hold it but cannot be loaded."""
        documents, unread, at_hand = [], [], {document.path: document for document in loaded}
        ours = {path for path, document in at_hand.items() if document.language in languages}
        for path in sorted(await self.containing(word, languages) | ours):  # one may have come since the search
            if document := at_hand.get(path) or self._store.find(path):
                if any(occurrences(document.text, word)):
                    documents.append(document)
            elif self._policy.can_read(path) and os.path.exists(path):
                unread.append(path)
        return documents, unread

    async def _search_disk(self, query: Query, languages: Collection[str]) -> set[str]:
        paths = self._tree.files_in(languages) - self._tree.links.keys()
        found = await self._rg.matching(query.options(), paths)
        return found if query.pattern.isascii() else found | await self._rg.not_plain(paths)

    def _visible(self, path: str) -> bool:
        return not self._policy.denial(path) and not self._tree.is_foreign(path)

    def _links(self) -> list[str]:
        """ripgrep neither lists nor follows these."""
        return [link for link in self._tree.links if self._policy.can_read(link)]

    async def _special(self, wanted: Callable[[str], bool]) -> tuple[list[Document], list[str]]:
        """What a search of the tree would miss or misread: as text, or by name if it is too large to load."""
        odd = {path: document for path, document in (await self._odd()).items() if wanted(path)}
        listed = await self._listed() if odd else set()
        odd = {path: document for path, document in odd.items() if path in listed and self._visible(path)}
        unsaved = map(self._store.find, filter(wanted, self._overlays.unsaved_paths()))
        odd |= {document.path: document for document in (*unsaved, *self._behind_links(wanted)) if document}
        large = [path for path, document in odd.items() if not document]
        if misread := sorted(map(self._root.relative, await self._rg.misread(large))):
            remark(f"searched as UTF-8 with LF line ends, being over 8 MiB, so hits may be missing: {some(misread, 3)}")
        return [document for document in odd.values() if document], large

    async def _odd(self) -> dict[str, Document | None]:
        """The text files that ripgrep would misread or give up on. One too large to load has no document."""
        async with self._surveying:
            suspects = await self._survey() if self._suspects is None else self._suspects
        paths = [path for path in suspects if may_be_text(path) and self._policy.can_read(path)]
        loaded = {path: self._store.find(path) for path in paths}
        odd = {path: d for path, d in loaded.items() if not d or not d.plain or "\0" in d.text}
        suspects &= odd.keys()
        return odd

    async def _survey(self) -> set[str]:
        self._suspects = suspects = set()  # so that `notice` adds what changes meanwhile
        try:
            listed, plain = await gather([self._listed(), self._rg.read_well()])
            suspects |= await asyncio.to_thread(set, filter(may_be_text, listed - plain))
        except BaseException:
            self._suspects = None
            raise
        return suspects

    async def _listed(self) -> set[str]:
        return paths_in(await self._rg.over_tree(["--files"]))

    def _behind_links(self, wanted: Callable[[str], bool]) -> list[Document]:
        """The files that only a link brings into this search. The others are found under their own names."""
        targets = {link: self._tree.links[link] for link in self._links() if wanted(link)}
        links = [link for link, real in targets.items() if not (within(real, self._root.path) and wanted(real))]
        documents = {link: self._store.find(link) for link in links}
        if skipped := sorted(self._root.relative(link) for link, document in documents.items() if not document):
            remark(f"links that were not followed: {some(skipped, 3)}")
        return [document for document in documents.values() if document]

    async def _lines_in(self, documents: list[Document], options: list[str]) -> dict[str, list[LineMatch]]:
        documents = [document for document in documents if document.text]
        hits: dict[str, list[LineMatch]] = {document.path: [] for document in documents}
        if documents:
            text = "".join(with_line_ends(d.text, "\n").removesuffix("\n") + "\n" for d in documents)
            starts = [0, *accumulate(document.line_count for document in documents)]
            output = await self._rg.over_text([*options, *_WITH_LINES, "--no-filename"], text)
            for line, column, content in re.findall(_LINE, output):
                index = bisect_right(starts, int(line) - 1) - 1
                document = documents[index]
                hit = _hit(document.path, int(line) - 1 - starts[index], column, content, document.mark)
                hits[document.path].append(hit)
        return hits


def _hit(path: str, line: int, column: bytes, content: bytes, mark: str = "") -> LineMatch:
    text = content.decode(errors="replace").removesuffix("\r")
    return LineMatch(path, line, column_at(text, int(column) - 1, "utf-8"), text, mark)
