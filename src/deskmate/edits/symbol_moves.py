"""Moving top-level symbols to another file, with the imports that they need and the code that uses them."""

import asyncio
import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.loaded_modules import called_by_a_loader, taken_by_a_loader
from deskmate.analysis.ledger.module_values import is_passed_around
from deskmate.analysis.ledger.occurrences import Occurrence, Suspicion, Verdict, suspect
from deskmate.analysis.ledger.sources import is_in_a_test, mentions_in
from deskmate.analysis.ledger.spellings import module_listings
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import Symbol
from deskmate.analysis.targets import Target, Targets
from deskmate.base.errors import BadInput, Refused, Shifted, Unsupported
from deskmate.base.tasks import in_turns
from deskmate.documents.document import Document
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.project import ProjectFiles
from deskmate.edits.choices import Choice, Undecided, left_lines
from deskmate.edits.move_references import MoveHit, occurrence_of
from deskmate.edits.recorded_places import numbered_pattern, stale_homes, stale_numbers
from deskmate.edits.rename import Refactoring
from deskmate.edits.unread_files import UnreadFiles, check_covered, not_looked_in
from deskmate.index.finder import Finder
from deskmate.languages.files import FileSet
from deskmate.languages.mentions import Role, Use
from deskmate.languages.moves import Certainty, Reference
from deskmate.languages.registry import rules_for
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import NeedsHelpers, SymbolMove, SymbolMover
from deskmate.syntax.parsed import Parsed, prepare
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span
from deskmate.text.wording import some
from deskmate.text.words import occurrences


class SymbolMoves:
    """Plans `refactor move_to` for a symbol. Its language rewrites the code, and the ledger says what that missed."""

    def __init__(
        self,
        drafts: Drafts,
        targets: Targets,
        ledgers: Ledgers,
        project: ProjectFiles,
        finder: Finder,
        unread: UnreadFiles,
    ) -> None:
        self._drafts, self._targets, self._ledgers = drafts, targets, ledgers
        self._project, self._finder, self._unread = project, finder, unread

    async def symbol_at(self, given: str) -> Symbol | None:
        """None if a file or a folder is meant."""
        if self._drafts.new().is_targeted(given):
            return None
        target = await self._targets.resolve(given)
        if not target.place and not target.lines:
            return None
        target = await self._targets.declaration(target if target.place else await self._targets.identifier(given))
        if not target.symbols or len(target.symbols[0].path) > 1:
            raise BadInput(f"`move_to` moves a file, a folder or a top-level symbol, and {given} is none; use `edit`")
        return target.symbols[0]

    async def plan(self, symbol: Symbol, destination: str, choice: Choice) -> Refactoring:
        symbols, choice = await self._with_companions(symbol, choice)
        try:
            return await self._plan(symbols, destination, choice, may_ask_for_helpers=True)
        except NeedsHelpers as needed:
            names = needed.names
        with contextlib.suppress(Refused, BadInput):
            helpers = [await self.symbol_at(f"{symbol.document.path}#{name}") for name in names]
            planned = await self._plan([*symbols, *filter(None, helpers)], destination, choice)
            planned.notes.insert(
                1, f"only it uses {some(list(names), 10)}; left behind, that would make an import cycle"
            )
            return planned
        return await self._plan(symbols, destination, choice)

    async def _plan(
        self, symbols: list[Symbol], destination: str, choice: Choice, *, may_ask_for_helpers: bool = False
    ) -> Refactoring:
        draft, read, symbol = self._drafts.new(), _Reader(self._drafts), symbols[0]
        new = self._destination(draft, symbol.document, destination)
        names = tuple(dict.fromkeys(each.name for each in symbols))
        paths = self._project.paths().union([new] if os.path.lexists(new) else [])  # it may be an ignored file
        files = FileSet(self._drafts.root.path, paths, read.source)
        move = SymbolMove(files, symbol.document.path, new, names, may_ask_for_helpers)
        mover = rules_for(symbol.document.language).symbol_mover(move)
        if not mover:
            raise Unsupported("a symbol can be moved in Python, TypeScript and JavaScript; move this one with `edit`")
        numbering = asyncio.ensure_future(
            self._finder.containing(numbered_pattern(move.old), [symbol.document.language], regex=True)
        )
        try:
            ledgers = [await self._ledger(each, choice) for each in symbols]
            hits, numbered = await self._hits(mover, ledgers, read), await numbering
        finally:
            numbering.cancel()

        rewrites = Rewrites(move.files)
        staying = self._change(rewrites, hits, choice)
        if choice.unconfirmed == "skip":
            mover.doubtful_use = ""
        rewrites = await mover.rewrite(rewrites)
        undecided = [found for found, text in staying if text is not None and found.verdict is Verdict.UNCONFIRMED]
        if undecided and not choice.is_made:
            raise Undecided(symbol.name, sum(ledger.count(Verdict.CONFIRMED) for ledger in ledgers), undecided)

        await _write(draft, rewrites, read)
        edited = {before: draft.document(path) for path in rewrites.passes if (before := read(path))}
        stale = _stale_records(move, ledgers, list(filter(None, map(read, sorted(numbered)))), edited)
        left = [_placed(found, draft, rewrites, move) for found in (*stale, *(found for found, _ in staying))]
        gaps = not_looked_in(ledgers) + await self._unread.stored_under(files, move.old, names)
        summary = f"moved {some(list(names), 10)} to {move.shown(new)}"
        return Refactoring(draft.plan(), [summary, *mover.notes], left_lines(left, [*mover.left, *gaps]))

    def _change(self, rewrites: Rewrites, hits: list[MoveHit], choice: Choice) -> list[MoveHit]:
        """The confirmed hits and the chosen ones. Returns the others."""
        chosen = set(choice.picks([hit.occurrence for hit in hits], self._drafts.policy))
        edits: dict[str, list[TextEdit]] = {}
        staying = []
        for found, new in hits:
            if new is not None and (not found.is_open or found in chosen):
                edits.setdefault(found.place.document.path, []).append(TextEdit(found.place.span, new))
            else:
                staying.append(MoveHit(found, new))
        for path, own in edits.items():
            rewrites.apply(path, own)
        return staying

    async def _with_companions(self, symbol: Symbol, choice: Choice) -> tuple[list[Symbol], Choice]:
        """`include` may name more symbols of the same file."""
        symbols, rest = [symbol], []
        for entry in choice.include:
            if "#" not in entry or ":" in entry.rpartition("#")[0] or not (other := await self.symbol_at(entry)):
                rest.append(entry)
            elif other.document.path != symbol.document.path:
                raise BadInput(
                    f"only symbols of {symbol.document.name} can move with {symbol.name}, and {entry} is not"
                )
            else:
                symbols.append(other)
        return symbols, replace(choice, include=rest)

    def _destination(self, draft: Draft, old: Document, given: str) -> str:
        if not old.in_project:
            raise Refused(f"it is declared outside the project, in {old.name}")
        draft.check_writable(given)
        new = os.path.realpath(draft.entry(given))
        if new == old.path:
            raise BadInput(f"it is in {old.name} already")
        if os.path.isdir(new) or language_for(language_by_name(new)).family != old.syntax.language.family:
            example = os.path.join(os.path.dirname(old.name), "other" + os.path.splitext(old.name)[1])
            raise BadInput(f"a symbol moves to a file in its own language, such as {example}")
        for document in (old, draft.document(given)) if draft.exists(given) else (old,):
            if not document.syntax.tree or document.syntax.errors:
                raise Refused(f"nothing was changed: {document.name} does not parse; mend it first")
        return new

    async def _ledger(self, symbol: Symbol, choice: Choice) -> Ledger:
        ledger = await self._ledgers.of_declaration(Target.of(symbol))
        await self._unread.check_denied(symbol.name, ledger.lookups.languages)
        check_covered(ledger, choice)
        return ledger

    async def _hits(self, mover: SymbolMover, ledgers: list[Ledger], read: "_Reader") -> list[MoveHit]:
        """What the mover's own rewrite does not see to."""
        found = [each for ledger in ledgers for each in ledger.occurrences if each.verdict is not Verdict.UNRELATED]
        naming = set[str]()
        for word in mover.words():
            holders = {path: read(path) async for path in in_turns(await self._finder.files_with(word))}
            naming.update(path for path, each in holders.items() if each and any(occurrences(each.text, word)))
        naming.update(mover.neighbours(), [mover.move.old])
        paths = naming.union(each.place.document.path for ledger in ledgers for each in ledger.occurrences)
        documents = [document for path in sorted(paths - self._project.tree.links.keys()) if (document := read(path))]
        await prepare({each.place.document.syntax for each in found if each.verdict is not Verdict.TEXT})
        for document in documents:
            mover.survey(document.syntax, document.path)
            await asyncio.sleep(0)
        hits: list[MoveHit] = []
        for document in documents:
            references = mover.references(document.syntax, document.path)
            hits += (_hit(document, each) for each in references)
            await asyncio.sleep(0)
        covered: dict[str, list[Span]] = {}
        for hit in hits:
            covered.setdefault(hit.occurrence.place.document.path, []).append(hit.occurrence.place.span)
        members = [each for each in found if each.verdict is Verdict.UNCONFIRMED and each.place.before().endswith(".")]
        subject, lookups = ledgers[0].subject, ledgers[0].lookups
        is_passed = (
            bool(members)
            and subject.rules.knows_scopes
            and (
                _has_no_other_use(ledgers[0])
                or await is_passed_around([subject.place.document], subject.rules, lookups)
            )
        )
        naming.update(each.place.document.path for each in members if is_passed)
        for number, each in enumerate(found):
            if not any(span.holds(each.place.span.start) for span in covered.get(each.place.document.path, ())):
                hits += _missed(mover, each, naming)
            if number % 50 == 0:
                await asyncio.sleep(0)
        doubtful = [found.place for found, _ in hits if _may_be_a_use(found, mover, is_passed=is_passed)]
        doubtful += (found.place for found in await module_listings(subject, lookups))
        settings = (
            each for each in ledgers if not each.subject.definition.is_callable or is_in_a_test(each.subject.place)
        )
        loaded = [*[await taken_by_a_loader(each) for each in settings], *map(called_by_a_loader, ledgers)]
        loaders = ["whatever loads the module"] if any(loaded) else []
        mover.doubtful_use = next(chain((place.label for place in doubtful), loaders), "")
        return hits


class _Reader:
    """Gives one text of each file, however long the planning takes."""

    def __init__(self, drafts: Drafts) -> None:
        self._store = drafts.store
        self._documents: dict[str, Document | None] = {}

    def __call__(self, path: str) -> Document | None:
        if path not in self._documents:
            self._documents[path] = self._store.find(path)
        return self._documents[path]

    def source(self, path: str) -> Parsed | None:
        document = self(path)
        return document.syntax if document else None


def _hit(document: Document, reference: Reference) -> MoveHit:
    """What is likely to be outdated is pointed out, even in prose."""
    found = occurrence_of(document, reference)
    if found.verdict is Verdict.TEXT and reference.certainty is Certainty.LIKELY:
        found = replace(found, suspicion=Suspicion.PROSE)
    return MoveHit(found, reference.new)


def _missed(mover: SymbolMover, found: Occurrence, naming: set[str]) -> Iterator[MoveHit]:
    """The name stays the same, so an occurrence matters only if it may go through the old file."""
    place = found.place
    document = place.document
    if found.is_computed and (document.path in naming or _imports_by_name(document)):
        yield MoveHit(replace(found, reason=_through_old(mover.move)), None)
    if place.text not in mover.move.names:
        return
    is_text = found.verdict is Verdict.TEXT
    if is_text and not (found.suspicion is Suspicion.STRING and _follows_a_word(place, mover.words())):
        return
    if found.verdict is Verdict.UNCONFIRMED and document.path not in naming:
        return
    if not mover.follows(document.syntax, document.path, place.span):
        reason = _through_old(mover.move)
        yield MoveHit(suspect(place, reason) if is_text else Occurrence(place, Verdict.UNCONFIRMED, reason), None)


def _imports_by_name(document: Document) -> bool:
    return any(sign in document.text for sign in rules_for(document.language).importing_signs)


def _has_no_other_use(ledger: Ledger) -> bool:
    """Then a member of that name, on an object of unknown type, is the likeliest way to it."""
    subject = ledger.subject
    return not ledger.uses() and subject.name not in subject.rules.builtin_members


def _through_old(move: SymbolMove) -> str:
    return f"may reach it through {move.shown(move.old)}"


def _may_be_a_use(found: Occurrence, mover: SymbolMover, *, is_passed: bool) -> bool:
    """In code that loads or looks into the old module by name, or anywhere if the project passes that module around."""
    document = found.place.document
    if found.reason != _through_old(mover.move) or document.language != language_by_name(mover.move.old):
        return False
    mentions = [each for word in mover.words() for each in mentions_in(document, word).values()]
    is_loaded = _imports_by_name(document) and (found.is_computed or any(each.role is Role.STRING for each in mentions))
    is_inspected = any(each.use in (Use.VALUE, Use.INSPECTED) for each in mentions)
    is_generated = found.verdict is Verdict.TEXT and _follows_a_word(found.place, mover.words())
    is_own_lookup = document.path == mover.move.old and found.place.text not in mover.move.names
    return is_passed or is_loaded or is_inspected or is_generated or is_own_lookup


def _follows_a_word(place: Place, words: set[str]) -> bool:
    """As in a string of code that a program generates."""
    return any(re.search(rf"\b{re.escape(word)}\.\Z", place.before()) for word in words)


def _stale_records(
    move: SymbolMove, ledgers: list[Ledger], numbered: list[Document], edited: dict[Document, Document]
) -> Iterator[Occurrence]:
    for record in dict.fromkeys(each.place.document for ledger in ledgers for each in ledger.occurrences):
        yield from stale_homes(record, ledgers[0].subject.place.document, move.names)
    for record in numbered:
        yield from islice(stale_numbers(record, edited), 1)


async def _write(draft: Draft, rewrites: Rewrites, read: _Reader) -> None:
    for path in rewrites.created:
        draft.create(path, rewrites.source(path).text)
    for path, passes in rewrites.passes.items():
        if path in rewrites.created:
            continue
        document = read(path)
        if not document or draft.document(path).text != document.text:
            raise Shifted(f"{draft.document(path).name} changed while the move was planned")
        for edits in passes:
            draft.edit(path, edits, exact=True)
        await asyncio.sleep(0)


def _placed(found: Occurrence, draft: Draft, rewrites: Rewrites, move: SymbolMove) -> Occurrence:
    """Where it is after the move. One in the moved code is found by its line."""
    place = found.place
    path = place.document.path
    if path not in rewrites.passes:
        return found
    if span := rewrites.shifted(path, place.span):
        return replace(found, place=Place(draft.document(path), span))
    document = draft.document(move.new if path == move.old else path)
    line, spans = place.document.line(place.line), list(occurrences(document.text, place.text))
    same = (span for span in spans if document.line(document.line_of(span.start)) == line)
    return replace(found, place=Place(document, next(same, spans[0] if spans else Span(0, 0))))
