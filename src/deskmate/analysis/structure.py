"""The project's files in which a structural pattern matches."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from deskmate.base.errors import BadInput, TooLarge
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles, Wanted
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.syntax.matching import StructureMatch, find_matches, tokens_of
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import METAVARIABLE, PatternNode, habits_of, read_pattern
from deskmate.syntax.table import language_for
from deskmate.text.positions import Span
from deskmate.text.wording import clip, count, some

T = TypeVar("T")
Reader = Callable[[Document, Parsed, list[StructureMatch]], T]
_BATCH = 40
_TOKEN_LIMIT = 400
_NARROWING_TOKENS = 3


@dataclass
class StructureHits(Generic[T]):
    """What was read from the matches of each file that has some."""

    files: list[tuple[Document, T]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # the files that could not be looked in
    notes: list[str] = field(default_factory=list)


class StructureSearch:
    """Only the files that have all the pattern's words are parsed, and no tree is kept."""

    def __init__(self, finder: Finder, store: Store, project: ProjectFiles) -> None:
        self._finder, self._store, self._project = finder, store, project

    async def find(self, pattern: str, wanted: Wanted, read: Reader[T]) -> StructureHits[T]:
        """`read` runs off the event loop. The loose languages are tried if the pattern is in none of the others."""
        if not pattern or METAVARIABLE.fullmatch(pattern):
            raise BadInput("a pattern needs some code around its metavariables, such as retry($F, times=$N)")
        by_language = await asyncio.to_thread(self._by_language, wanted)
        if not by_language:
            raise BadInput("none of these files is in a language that has a grammar")
        readings = await asyncio.to_thread(lambda: {each: read_pattern(pattern, each) for each in by_language})
        if any(sum(1 for _ in each.leaves()) > _TOKEN_LIMIT for found in readings.values() for each in found):
            raise TooLarge(f"a pattern has at most {_TOKEN_LIMIT} tokens; write $$$ for the parts that do not matter")
        strict = [each for each in by_language if not habits_of(language_for(each)).is_loose]
        parses_strictly = any(readings[each] for each in strict)
        tried = [each for each in by_language if language_for(each).is_code or not parses_strictly]
        hits = StructureHits[T]()
        for language in (each for each in tried if readings[each]):
            await self._search(language, by_language[language], readings[language], read, hits)
        code = [each for each in by_language if language_for(each).is_code] or list(by_language)
        failed = sorted((each for each in code if not readings[each]), key=lambda each: -len(by_language[each]))
        is_main = bool(failed) and len(by_language[failed[0]]) >= max(len(by_language[each]) for each in code)
        if not hits.files and not parses_strictly and is_main:
            raise BadInput(
                f"the pattern does not parse as one expression, statement or declaration of {some(failed, 4)}: "
                f"{clip(pattern, 200)}\nWrite whole code, with $A for one node and $$$A for any number"
            )
        if failed:
            others = some([f"{each} ({count(len(by_language[each]), 'file')})" for each in failed], 4)
            hits.notes.append(f"not searched, since the pattern does not parse there: {others}")
        hits.files.sort(key=lambda pair: pair[0].path)
        return hits

    def _by_language(self, wanted: Wanted) -> dict[str, set[str]]:
        tree, by_language = self._project.tree, defaultdict[str, set[str]](set)
        for path in filter(wanted, self._project.paths() - tree.links.keys()):
            by_language[tree.language_of(path)].add(path)
        return {
            language: paths
            for language, paths in by_language.items()
            if language_for(language).grammar and any(not self._project.policy.denial(path) for path in paths)
        }

    async def _search(
        self, language: str, paths: set[str], readings: list[PatternNode], read: Reader[T], hits: StructureHits[T]
    ) -> None:
        shared = [token for token in tokens_of(readings[0]) if all(token in tokens_of(each) for each in readings)]
        for token in shared[:_NARROWING_TOKENS] if len(paths) > _BATCH else ():
            if len(token) > 1:
                paths = paths & await self._finder.containing(token, [language])

        def search(documents: list[Document]) -> None:
            for document in documents:
                source = Parsed(document.text, language)
                matches = find_matches(source, readings)
                if matches and document.secrets:
                    matches = find_matches(source, readings, [Span(*span) for span in document.secrets])
                if matches:
                    hits.files.append((document, read(document, source, matches)))
                hits.gaps += _unparsed(document, source, shared)

        ordered = sorted(paths)
        for start in range(0, len(ordered), _BATCH):
            documents = [each for each in map(self._store.find, ordered[start : start + _BATCH]) if each]
            await asyncio.to_thread(search, documents)


def _unparsed(document: Document, source: Parsed, tokens: list[str]) -> list[str]:
    """Where a match may be that the parser cannot see."""
    if not all(token in document.text for token in tokens):
        return []
    errors = source.root.descendants("ERROR") if source.root and source.root.has_error else ()
    spans = [error.span for error in errors] if source.root else [Span(0, len(document.text))]
    holding = (span for span in spans if all(token in document.masked.slice(span) for token in tokens))
    reason = source.refusal or "it has a syntax error there"
    return [f"{document.name}:{document.line_of(span.start) + 1} (not parsed: {reason})" for span in holding][:1]
