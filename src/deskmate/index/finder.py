"""Finding the project's files and lines.

ripgrep walks the disk. The survey says which files that misses or gets wrong: those are named to it, or come from the
store, as unsaved buffers do. Where the index or a glob leaves few files, all are named and nothing is walked.
"""

import asyncio
import os
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from deskmate.base.activity import remark
from deskmate.base.errors import BadInput, DeskmateError
from deskmate.base.signal import Signal
from deskmate.base.tasks import Background, gather, in_turns
from deskmate.documents.changes import Changes
from deskmate.documents.disk import may_be_text, size_of
from deskmate.documents.document import Document
from deskmate.documents.loader import Loader
from deskmate.documents.project import ProjectFiles, Wanted
from deskmate.documents.store import SIZE_LIMIT, Store
from deskmate.index.clues import Clues, clues_of
from deskmate.index.index import ProjectIndex
from deskmate.index.listing import Listing
from deskmate.index.matches import LineMatch, MatchReader
from deskmate.index.recent import RecentSearches
from deskmate.index.ripgrep import Ripgrep, counts_in
from deskmate.index.survey import FEW_BYTES, FEW_FILES, Reading, Survey
from deskmate.index.texts import TextSearch
from deskmate.masking import mask
from deskmate.settings.source import Root
from deskmate.syntax.table import language_for
from deskmate.text.wording import some
from deskmate.text.words import occurrences

_PATTERN_LIMIT = 4000
_BINARY_LIMIT = 64 << 20
_LONG_OUTPUT = 20_000
_QUICK_TO_NAME = 200  # so many are named to ripgrep even if they are most of the project


@dataclass(frozen=True)
class Query:
    """What to look for within a line."""

    pattern: str
    regex: bool = False
    ignore_case: bool = False

    def options(self) -> list[str]:
        if not 0 < len(self.pattern) <= _PATTERN_LIMIT or re.search("[\0\r\n]", self.pattern):
            raise BadInput(f"a pattern is 1 to {_PATTERN_LIMIT} characters, and matches within one line")
        options = ["--crlf", "-i" if self.ignore_case else "-s", "-e", self.pattern]
        if self.regex:
            return options
        return ["-F", *options, *(f"--regexp={text}" for text in self._other_spellings())]

    def clues(self) -> Clues:
        if self.regex:
            return clues_of(self.pattern)
        return [[text] for text in (self.pattern, *self._other_spellings())]

    def _other_spellings(self) -> list[str]:
        alike = {unicodedata.normalize(form, self.pattern) for form in ("NFC", "NFD")}
        return sorted((alike | {mask(self.pattern)}) - {self.pattern})  # a whole secret finds its mask


class MatchPage(NamedTuple):
    """Some of the matching lines, and the totals of all."""

    page: list[LineMatch]
    total: int
    files: int


@dataclass
class _Sources:
    """The files of one search that the walk does not serve."""

    at_hand: dict[str, Document]
    decoded: set[str] = field(default_factory=set)  # those at hand too
    named: list[str] = field(default_factory=list)
    walks: bool = True  # if not, these are all


class Finder:
    """Text search over the project's files."""

    def __init__(
        self, root: Root, ripgrep: Ripgrep, store: Store, loader: Loader, project: ProjectFiles, index: ProjectIndex
    ) -> None:
        self._root, self._rg, self._store, self._project = root, ripgrep, store, project
        self._loader, self._tree, self._policy = loader, project.tree, project.policy
        self._survey = Survey(project.tree, ripgrep)
        self.index, self.listing = index, Listing(root.path, project)
        self.noticed: Signal[[Changes]] = Signal()  # for the parts of this layer, which cannot name the barrier
        self._background = Background()
        index.opened.connect(lambda: self._background.spawn(self._survey.readings()))  # which a first search needs
        self._searches = RecentSearches()

    def notice(self, changes: Changes) -> None:
        self._searches.notice(changes)
        self._survey.notice(changes)
        self.listing.notice(changes)
        self.index.notice(changes)
        self.noticed.emit(changes)

    async def aclose(self) -> None:
        await self._background.aclose()

    async def files(self, wanted: Wanted, name_parts: Iterable[str] = ("",)) -> list[str]:
        """Every wanted file of the project that may be read. Each one's name from the root has one of `name_parts`."""
        paths, links, policy = self.listing.with_parts(name_parts), self._tree.links, self._policy

        def listed() -> list[str]:
            allowed = policy.not_denied(filter(wanted, paths))
            return [path for path in allowed if path not in links or (policy.can_read(path) and os.path.isfile(path))]

        return await asyncio.to_thread(listed) if len(paths) > _QUICK_TO_NAME else listed()

    def remark_uncovered(self, wanted: Wanted) -> None:
        """Have the call's answer count the wanted files that no search covers."""
        self._project.remark_uncovered(wanted)

    async def lines(
        self, query: Query, wanted: Wanted, start: int, limit: int, name_parts: Iterable[str] = ("",)
    ) -> MatchPage:
        """The true totals, and `limit` matching lines from number `start` on. Only those lines are loaded."""
        options = query.options()
        self.remark_uncovered(wanted)
        sources = await self._sources(wanted, await self._narrowed(query, wanted, name_parts))
        if not start and (whole := await self._in_one_run(options, sources, limit)):
            return whole
        counts = await self._counts(options, wanted, sources)
        if query.regex and not counts and not sources.walks:
            await self._rg.over_text(options, b"\n")  # with no file to search, a bad pattern would pass
        paths = sorted(counts)
        ends = list(accumulate(counts[path] for path in paths))
        first = bisect_right(ends, start)
        chosen = paths[first : bisect_right(ends, start + limit - 1) + 1]
        skip = start - (ends[first - 1] if first else 0)

        # A file's first lines can be passed over only if it is read by itself.
        alone, rest = (chosen[:1], chosen[1:]) if skip else ([], chosen)
        on_disk = [path for path in rest if path not in sources.decoded]
        decoded = [path for path in rest if path in sources.decoded]
        runs = [(group, number) for group, number in ((alone, skip), (on_disk, 0), (decoded, 0)) if group]
        parts = await gather(self._read(options, group, sources, counts, range(n, n + limit)) for group, n in runs)
        page = sorted(match for part in parts for match in part)[:limit]
        return MatchPage(page, sum(counts.values()), sum(map(bool, counts.values())))

    async def _in_one_run(self, options: list[str], sources: _Sources, limit: int) -> MatchPage | None:
        """The matches of a few files need no counting first, if there are some and they leave the page unfilled."""
        if sources.walks or sources.decoded or not 0 < len(sources.named) <= _QUICK_TO_NAME:
            return None
        paths = sorted(sources.named)
        page = await self._read(options, paths, sources, dict.fromkeys(paths, 0), range(limit))
        return MatchPage(page, len(page), len({match.path for match in page})) if 0 < len(page) < limit else None

    async def files_with(self, text: str) -> list[str]:
        """The files of any kind that hold some text and may be read: the project's, and ignored source files."""
        options, tree = Query(text).options(), self._tree
        among = await self._candidates(Query(text))
        sources = await self._sources(_any_file, among, follow_links=False)
        ignored_files = tree.ignored if among is None else tree.ignored & among
        ignored = [p for p in ignored_files - tree.links.keys() if language_for(tree.language_of(p)).is_code]
        sources.named += [path for path in ignored if not self._policy.denial(path)]
        if not text.isascii():
            sources.decoded |= await self._rg.misread(ignored)
        elif not (sources.walks or sources.decoded) and (texts := self._few_texts(sources.named)):
            return sorted(path for path, held in texts.items() if text in held)
        return sorted(await self._counts(options, _any_file, sources))

    async def containing(
        self, text: str, languages: Collection[str], *, ignore_case: bool = False, regex: bool = False
    ) -> set[str]:
        """At least the project's source files that hold some text. They have not yet passed the policy. A regular
        expression has to mean the same to Python as to ripgrep."""
        key = Query(text, regex, ignore_case), frozenset(languages)
        unsaved = {path for path in self._project.unsaved() if self._tree.language_of(path) in languages}
        return unsaved | await self._searches.found(key, partial(self._search_disk, *key))

    async def matching(self, query: Query, paths: Collection[str]) -> set[str]:
        """Of these files, as they are on disk."""
        return await self._rg.matching(query.options(), paths)

    async def binaries_matching(self, patterns: Iterable[str]) -> set[str]:
        """The binary files, ignored ones too, whose bytes match every pattern. Very large ones are passed over."""
        binaries = [path for path, how in (await self._survey.readings()).items() if how == Reading.BINARY]
        binaries += self._tree.ignored - self._tree.links.keys()
        paths = await asyncio.to_thread(
            lambda: {path for path in self._policy.not_denied(binaries) if size_of(path) <= _BINARY_LIMIT}
        )
        for pattern in patterns:
            paths = await self._rg.matching(["--encoding=none", "-e", pattern], paths)
        return {path for path in paths if not may_be_text(path)}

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

    async def _search_disk(self, query: Query, languages: Collection[str], among: set[str] | None) -> set[str]:
        paths = self._tree.files_in(languages) - self._tree.links.keys()
        options = query.options()
        if paths and among is None:
            among = await self._candidates(query)
        if among is not None:
            paths &= among
        if query.pattern.isascii() and not query.ignore_case and (texts := self._few_texts(paths)):
            pattern = re.compile(query.pattern if query.regex else re.escape(query.pattern), re.MULTILINE)
            return {path for path, text in texts.items() if pattern.search(text)}
        found = await self._rg.matching(options, paths)
        return found if query.pattern.isascii() else found | await self._rg.not_plain(paths)

    def _few_texts(self, paths: Collection[str]) -> dict[str, str] | None:
        """As they are on disk, if all can be read, and sooner than ripgrep would start."""
        if len(paths) > FEW_FILES or sum(map(size_of, paths)) > FEW_BYTES or any(map(self._policy.denial, paths)):
            return None
        try:
            return {path: self._store.saved(path).text for path in paths}
        except DeskmateError:
            return None

    @property
    def _naming_limit(self) -> int:
        """More files than this are sooner walked than named."""
        return max(_QUICK_TO_NAME, len(self._tree.project) // 4)

    async def _candidates(self, query: Query) -> set[str] | None:
        return await self.index.holding(query.clues(), self._naming_limit)

    async def _narrowed(self, query: Query, wanted: Wanted, name_parts: Iterable[str]) -> set[str] | None:
        """At least the wanted files that match on disk, if they are few."""
        name_parts = list(name_parts)
        by_name = self.listing.with_parts(name_parts) if all(name_parts) else None
        if by_name is not None and len(by_name) <= _QUICK_TO_NAME:
            return set(by_name)
        by_words = await self._candidates(query)
        if by_words is not None or by_name is None:
            return by_words
        chosen = {path async for path in in_turns(by_name) if wanted(path)}
        return chosen if len(chosen) <= self._naming_limit else None

    async def _sources(self, wanted: Wanted, among: set[str] | None, *, follow_links: bool = True) -> _Sources:
        # First the buffers: one that is saved meanwhile must not fall between.
        unsaved = map(self._store.find, filter(wanted, self._project.unsaved()))
        linked = self._behind_links(wanted) if follow_links else []
        at_hand = {document.path: document for document in (*unsaved, *linked) if document}
        readings = await self._survey.readings()
        sources, large = _Sources(at_hand, set(at_hand), walks=among is None), []
        if among is not None:
            files = (among & self._tree.project) - self._tree.links.keys()
            readings = {path: readings.get(path, Reading.NAMED) for path in files}

        def sort_out() -> None:
            for path, reading in readings.items():
                if reading == Reading.BINARY or path in at_hand or not wanted(path) or self._policy.denial(path):
                    continue
                if reading == Reading.NAMED:
                    sources.named.append(path)
                elif size_of(path) > SIZE_LIMIT:
                    large.append(path)
                else:
                    sources.decoded.add(path)

        if len(readings) > _QUICK_TO_NAME:
            await asyncio.to_thread(sort_out)
        else:
            sort_out()
        with_secrets = await self._rg.with_secrets(large) if large else set()
        sources.decoded |= with_secrets
        sources.named += [path for path in large if path not in with_secrets]
        if misread := sorted(map(self._root.relative, await self._rg.misread(large))):
            remark(f"searched as UTF-8 with LF line ends, being over 8 MiB, so hits may be missing: {some(misread, 3)}")
        return sources

    async def _counts(self, options: list[str], wanted: Wanted, sources: _Sources) -> dict[str, int]:
        """For each file that has matching lines."""

        def is_served(path: str) -> bool:
            return path in self._tree.project and wanted(path) and not self._policy.denial(path)

        def on_disk(named: bytes, walked: bytes = b"") -> dict[str, int]:
            counts = {path: number for path, number in counts_in(walked).items() if is_served(path)} | counts_in(named)
            return {path: number for path, number in counts.items() if path not in sources.decoded}

        counting = [*options, "--count"]
        runs = [self._rg.over_files(counting, sources.named)]
        if sources.walks:
            runs.append(self._rg.over_tree(counting))
        outputs = await gather(runs)
        decoded = await TextSearch(self._rg, self._loader, options, sources.at_hand).counts(sources.decoded)
        is_long = sum(map(len, outputs)) > _LONG_OUTPUT
        return (await asyncio.to_thread(on_disk, *outputs) if is_long else on_disk(*outputs)) | +decoded

    async def _read(
        self, options: list[str], paths: list[str], sources: _Sources, counts: dict[str, int], numbers: range
    ) -> list[LineMatch]:
        """Of files that are read in one way. One may have changed since it was counted, so `counts` is corrected."""
        decoded = paths[0] in sources.decoded
        reader = MatchReader(numbers.start, len(numbers), named=len(paths) > 1 and not decoded)
        if decoded:
            await TextSearch(self._rg, self._loader, options, sources.at_hand).read(paths, reader)
        else:
            await self._rg.read_files(options, paths, reader)
        matches = [match if match.path else match._replace(path=paths[0]) for match in reader.matches]
        found = Counter(match.path for match in matches)
        found[paths[0]] += reader.skipped
        for path in paths:
            cut_short = reader.full and (not matches or path >= matches[-1].path)
            counts[path] = max(found[path], counts[path]) if cut_short else found[path]
        return matches

    def _behind_links(self, wanted: Wanted) -> list[Document]:
        """The files that only a link brings into this search. The others are found under their own names."""
        project = self._tree.project
        links = [
            link
            for link, real in self._tree.links.items()
            if link in project and wanted(link) and not (real in project and wanted(real))
            if not (self._tree.has_folder(real) and wanted(real)) and self._policy.can_read(link)
        ]
        documents = {link: self._store.find(link) for link in links}
        if skipped := sorted(self._root.relative(link) for link, document in documents.items() if not document):
            remark(f"links that were not followed: {some(skipped, 3)}")
        return [document for document in documents.values() if document]


def _any_file(path: str) -> bool:
    return True
