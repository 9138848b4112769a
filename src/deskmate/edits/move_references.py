"""Everything in the project that a move outdates, with a verdict on each."""

import asyncio
import os
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from deskmate.analysis.ledger.occurrences import Occurrence, Suspicion, Verdict
from deskmate.analysis.places import Place
from deskmate.base.errors import Refused
from deskmate.documents.disk import may_be_text
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.edits.unread_files import UnreadFiles
from deskmate.index.finder import Finder
from deskmate.languages.files import FileSet, relative_path
from deskmate.languages.globs import GlobReferences
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder, is_in_a_directive
from deskmate.languages.paths import PathReferences
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules
from deskmate.syntax.parsed import Parsed, prepare
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.wire.roots import within

_PARSED_AHEAD = 200_000  # characters, from which one file would hold up the event loop

Reader = Callable[[str], Document | None]


class MoveHit(NamedTuple):
    """An occurrence, and what is written there if it is changed. None if that is not known."""

    occurrence: Occurrence
    new: str | None


class MoveLedger(NamedTuple):
    """`gaps` are lines about the files that could not be looked at."""

    hits: list[MoveHit]
    gaps: list[str]


class MoveReferences:
    """Asks each language of the project, and needs no language server."""

    def __init__(self, store: Store, project: ProjectFiles, finder: Finder, unread: UnreadFiles) -> None:
        self._store, self._project, self._finder, self._unread = store, project, finder, unread

    def describe(self, root: str, old: str, new: str) -> Move:
        paths = self._project.paths()
        if os.path.isdir(old) and not os.path.islink(old):
            paths.update(path for path in self._project.tree.files() if within(path, old))
        else:
            paths.add(old)
        files = FileSet(root, paths, self._parsed)
        languages = sorted({language_by_name(path) for path in files.under(old)})
        companions = {a: b for name in languages for a, b in rules_for(name).companions(files, old, new).items()}
        markers = [path for rules in self._rules() for path in rules.package_markers(files, old, new)]
        return Move(files, old, new, companions, markers)

    async def find(
        self, move: Move, read: Reader, others: Sequence[ReferenceFinder], changed: Iterable[str] = ()
    ) -> MoveLedger:
        """`read` gives each file as the edit has it so far, and `changed` are those that a search would misjudge."""
        finders = [finder for rules in self._rules() if (finder := rules.reference_finder(move))]
        finders += (PathReferences(move), GlobReferences(move), *others)
        documents, gaps = await self._candidates(move, finders, read, changed)
        for document in documents:
            await (prepare([document.syntax]) if len(document.text) > _PARSED_AHEAD else asyncio.sleep(0))
            for finder in finders:
                finder.survey(document.syntax, document.path)
        for finder in finders:
            await finder.check()
        hits: list[MoveHit] = []
        # Settings come first, since what they will say decides how the others have to name a module.
        for document in sorted(documents, key=_is_json, reverse=True):
            await asyncio.sleep(0)
            references = _apart([finder.references(document.syntax, document.path) for finder in finders])
            hits += (MoveHit(occurrence_of(document, found), found.new) for found in references)
            if references and _is_json(document):
                edits = [TextEdit(r.span, r.new) for r in references if r.new and r.certainty is Certainty.CERTAIN]
                move.rewritten[document.path] = Parsed(apply_edits(document.text, edits), document.language)
        return MoveLedger(hits, gaps + await self._unread.stored_under(move.before, move.old))

    async def _candidates(
        self, move: Move, finders: list[ReferenceFinder], read: Reader, changed: Iterable[str]
    ) -> tuple[list[Document], list[str]]:
        languages = {self._project.tree.language_of(path) for path in move.files}
        families = {language_for(name).family for name in languages if language_for(name).is_code}
        related = [name for name in self._project.tree.languages() if language_for(name).family in families]
        await self._unread.check_denied(os.path.basename(move.old).partition(".")[0] or move.old, related)
        words = {word for finder in finders for word in finder.words()}
        paths = {*move.files, *changed, *(path for finder in finders for path in finder.neighbours())}
        mentioning = set()
        for word in words:
            if not any(other != word and other in word for other in words):
                mentioning.update(await self._finder.files_with(word))
        for pattern in filter(None, (finder.pattern for finder in finders)):
            paths |= await self._finder.containing(pattern, related, regex=True)
        documents, uncovered = [], self._project.uncovered()
        for path in sorted(paths | mentioning):
            await asyncio.sleep(0)
            is_related = self._project.tree.language_of(path) in related
            is_binary = not is_related and not may_be_text(path) and os.path.exists(path)
            if is_binary or path in self._project.tree.links:
                continue
            if document := read(path):
                documents.append(document)
            elif path in mentioning and not self._store.find(path):
                if is_related:
                    name = relative_path(path, move.before.root)
                    raise Refused(f"nothing was changed: {name} may import this, but is too large or not text")
                uncovered[path] = "too large or not text"
        return documents, self._project.describe(uncovered)

    def _rules(self) -> list[LanguageRules]:
        return list(dict.fromkeys(map(rules_for, sorted(self._project.tree.languages()))))

    def _parsed(self, path: str) -> Parsed | None:
        document = self._store.find(path)
        return document.syntax if document else None


def _is_json(document: Document) -> bool:
    return document.path.endswith(".json")


def _apart(by_finder: list[Iterable[Reference]]) -> list[Reference]:
    """Where two overlap, the more certain one stands, and then the earlier finder's."""
    kept: list[Reference] = []
    insertions: list[Reference] = []
    for found in sorted((found for each in by_finder for found in each), key=lambda found: -found.certainty):
        index = bisect_left(kept, found.span, key=lambda other: other.span)
        around = kept[max(0, index - 1) : index + 1]
        if found.span.start == found.span.end:
            insertions.append(found)
        elif not any(other.span.start < found.span.end and found.span.start < other.span.end for other in around):
            kept.insert(index, found)
    return insertions + kept


def occurrence_of(document: Document, found: Reference) -> Occurrence:
    place = Place(document, found.span)
    if found.certainty is Certainty.CERTAIN:
        return Occurrence(place, Verdict.CONFIRMED)
    if place.text and is_prose(place):  # with no text it is about the whole file
        return Occurrence(place, Verdict.TEXT, found.reason)
    if found.certainty is Certainty.LIKELY or found.new is None:
        return Occurrence(place, Verdict.UNCONFIRMED, found.reason)
    return Occurrence(place, Verdict.TEXT, found.reason, Suspicion.STRING)


def is_prose(place: Place) -> bool:
    source, start = place.document.syntax, place.span.start
    if purpose_of(place.document.name, source.language) is Purpose.PROSE:
        return True
    return source.region_at(start).kind in ("comment", "docstring") and not is_in_a_directive(source, start)
