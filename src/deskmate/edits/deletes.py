"""Whether the symbols that an edit deletes are still needed, judged on the text after the whole edit."""

from collections.abc import Sequence
from dataclasses import replace

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.loaded_modules import taken_by_a_loader
from deskmate.analysis.ledger.member_readers import member_readers
from deskmate.analysis.ledger.occurrences import Occurrence, Suspicion, Verdict, hint, unconfirmed
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import CALLABLES, Outline, Symbol
from deskmate.analysis.targets import Target
from deskmate.base.errors import Refused
from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange, Plan
from deskmate.edits.choices import excerpt
from deskmate.edits.editing import Editing
from deskmate.edits.unread_files import UnreadFiles
from deskmate.languages.mentions import Kind
from deskmate.syntax.declarations import DATA
from deskmate.syntax.effects import first_effect
from deskmate.text.encoding import Decoded
from deskmate.text.positions import Span
from deskmate.text.wording import some

_SHOWN = 12


class DeletedSymbols:
    """The check that an `edit` makes before it deletes a symbol."""

    def __init__(self, ledgers: Ledgers, editing: Editing, unread: UnreadFiles) -> None:
        self._ledgers, self._editing, self._unread = ledgers, editing, unread

    async def check(self, targets: Sequence[Target], plan: Plan) -> list[Occurrence]:
        """Refuses, or gives what is left."""
        shift, left = _Shift(plan.files), []
        ledgers = [await self._ledgers.of(target) for target in targets]
        for target, ledger in zip(targets, ledgers, strict=True):
            if ledger.changed or ledger.uncovered:
                label = target.symbols[0].label
                raise Refused(f"{label} was not deleted, since its uses cannot all be found: {ledger.gaps[0]}")
            await self._unread.check_denied(ledger.subject.name, ledger.lookups.languages)
        remains = [shift.remaining(ledger.occurrences) for ledger in ledgers]
        if targets and any(hunk.new for file in plan.files for hunk in file.hunks):
            async with self._editing.pretending({file.path: file.after or "" for file in plan.files}):
                remains = [await self._again(*each, shift) for each in zip(ledgers, remains, strict=True)]
        for target, ledger, hits in zip(targets, ledgers, remains, strict=True):
            readers = shift.remaining(await member_readers(ledger, is_deleted=True))
            left += _check_unused(target, ledger, hits + readers, shift)
            left += _lost_effects(target.symbols, shift)
            left += await taken_by_a_loader(ledger) if shift.takes_out(ledger.subject.name) else ()
        return left

    async def _again(self, ledger: Ledger, remaining: list[Occurrence], shift: "_Shift") -> list[Occurrence]:
        """What the edit adds may use the symbol, or give its uses something new to mean."""
        was = {hit.place: hit for hit in remaining}
        declarations = [moved for place in ledger.subject.family.members if (moved := shift.place(place))]
        after = await self._ledgers.after(ledger, declarations, shift.texts)
        hits = [hit for hit in remaining if hit.place.text != ledger.subject.name and hit.is_open]
        # An object that may have been ours seems to be another's once our member is gone, unless it gets a new one.
        is_declared_anew = any(hit.place not in was and mention_at(hit.place).binds for hit in after.occurrences)
        keeps_doubts = ledger.subject.kind is Kind.MEMBER and not is_declared_anew
        for hit in after.occurrences:
            before = was.get(hit.place)
            if not before:
                hits.append(hit)
            elif before.verdict is Verdict.CONFIRMED and (hit.verdict is not Verdict.UNRELATED or hit.is_foreign):
                hits.append(before)
            elif before.verdict is not Verdict.UNRELATED:
                hits.append(before if keeps_doubts and before.verdict is Verdict.UNCONFIRMED else hit)
        return hits


def _check_unused(target: Target, ledger: Ledger, hits: list[Occurrence], shift: "_Shift") -> list[Occurrence]:
    """Returns what is left. Another declaration, such as an override, is no use, but an assignment in a method
    is, and so is an interface that requires it."""
    subject = ledger.subject
    label, members = target.symbols[0].label, subject.family.members
    for base in subject.family.foreign:
        raise Refused(
            f"{label} overrides a member in {base.document.name}, whose code may call it, so nothing was changed. "
            'To delete it all the same, replace it with new="" and its rev'
        )
    is_abstract = subject.definition.is_abstract
    required = [
        p for p in members if not is_abstract and subject.rules.definition(p.document.syntax, mention_at(p)).is_abstract
    ]
    own = [place for place in members if not mention_at(place).is_assignment and place not in required]
    declarations = {moved for place in own if (moved := shift.place(place))}
    uses = [hit for hit in hits if hit.verdict in (Verdict.CONFIRMED, Verdict.UNCONFIRMED)]
    if subject.is_compound:  # as in a string of code
        uses += [
            hit for hit in hits if hit.suspicion is Suspicion.STRING and hit.is_counted and _is_evaluated(hit.place)
        ]
    if uses := sorted((hit for hit in uses if hit.place not in declarations), key=lambda hit: hit.place.key):
        lines = dict.fromkeys(f"{shift.label(hit.place)} {excerpt(hit.place)}" for hit in uses)
        state = "is still used" if any(hit.verdict is Verdict.CONFIRMED for hit in uses) else "may still be used"
        raise Refused(
            f"{label} {state}, so nothing was changed. Remove the uses in the same call, or replace "
            f'it with new="" and its rev:\n{some(list(lines), _SHOWN, chr(10))}'
        )
    keepers = [(Place(subject.place.document, clue.span), clue) for clue in subject.definition.keepers]
    keepers = [(place, clue) for place, clue in keepers if shift.takes_out(place.text)]
    if registry := next((place for place, clue in keepers if clue.certain), None):
        raise Refused(
            f"{label} may still be used, as it is registered at {registry.label} {excerpt(registry)}, so nothing was "
            'changed. To delete it all the same, replace it with new="" and its rev'
        )
    if prototypes := _prototypes(target.symbols[0], declarations):
        raise Refused(
            f"{label} has a prototype, so nothing was changed. Delete that in the same call: {some(prototypes, _SHOWN)}"
        )
    stubs = [unconfirmed(p, "a stub still declares it") for p in declarations if subject.rules.is_stub(p.document.path)]
    decorators = [hint(place, clue.reason) for place, clue in keepers]
    return stubs + decorators + [hit for hit in hits if hit.verdict is Verdict.TEXT]


def _lost_effects(deleted: Sequence[Symbol], shift: "_Shift") -> list[Occurrence]:
    """A variable that nothing reads may be there for what its first value sets off."""
    variables = (symbol for symbol in deleted if symbol.kind in DATA)
    spans = ((each.document, first_effect(each.document.syntax, each.span)) for each in variables)
    effects = (Place(document, span) for document, span in spans if span)
    reason = "this no longer runs, and may have had a side effect"
    return [hint(place, reason) for place in effects if shift.takes_out(place.text)]


def _prototypes(deleted: Symbol, declarations: set[Place]) -> list[str]:
    """As targets. An override's has another class in its name."""
    labels = []
    for place in sorted(declarations):
        symbol = Outline(place.document, place.document.syntax.declarations).declared_at(place.span.start)
        if symbol and symbol.is_secondary and symbol.kind in CALLABLES:
            shared = min(len(symbol.path), len(deleted.path))
            labels += [symbol.label] if symbol.path[-shared:] == deleted.path[-shared:] else []
    return list(dict.fromkeys(labels))


def _is_evaluated(place: Place) -> bool:
    return place.before().endswith(".") or place.after(1) == "("


class _Shift:
    """Where places are after an edit. One on a line that changes is nowhere."""

    def __init__(self, files: Sequence[FileChange]) -> None:
        self._files = {file.path: file for file in files}
        self._documents: dict[str, Document] = {}
        self.texts = {file.path: file.after for file in files}

    def takes_out(self, text: str) -> bool:
        """False for one that the edit writes again, in whichever file."""
        counts = ((file.before or "").count(text) - (file.after or "").count(text) for file in self._files.values())
        return sum(counts) > 0

    def remaining(self, hits: list[Occurrence]) -> list[Occurrence]:
        return [replace(hit, place=place) for hit in hits if (place := self.place(hit.place))]

    def place(self, place: Place) -> Place | None:
        before, line = place.document, place.line
        if not (file := self._files.get(before.path)):
            return place
        if file.after is None or any(line in hunk.old for hunk in file.hunks):
            return None
        if before.path not in self._documents:
            self._documents[before.path] = Document(before.path, before.name, Decoded(file.after, "utf-8", b""))
        after = self._documents[before.path]
        moved = line + sum(len(hunk.new) - len(hunk.old) for hunk in file.hunks if hunk.old.stop <= line)
        offset = after.start_of(moved) - before.start_of(line)
        return Place(after, Span(place.span.start + offset, place.span.end + offset))

    def label(self, place: Place) -> str:
        """A refused edit is not made, so a line that it keeps goes by the number that it has now."""
        file, line = self._files.get(place.document.path), place.line
        if file and any(line in hunk.new for hunk in file.hunks):
            return f"{place.document.name} (new text)"
        added = sum(len(hunk.new) - len(hunk.old) for hunk in file.hunks if hunk.new.stop <= line) if file else 0
        return f"{place.document.name}:{line - added + 1}"
