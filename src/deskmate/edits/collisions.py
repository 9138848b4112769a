"""Whether a new name is already taken where a rename would put it."""

import contextlib
from bisect import bisect_left
from collections.abc import Collection
from typing import NoReturn

from deskmate.analysis.ledger.declarations import classes_sharing
from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, hint
from deskmate.analysis.ledger.sources import members_of, mention_at, mentions_in
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import TYPES, Symbol
from deskmate.base.errors import Refused, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.plan import FileChange, Plan
from deskmate.documents.store import Store
from deskmate.edits.choices import excerpt
from deskmate.edits.editing import Editing
from deskmate.edits.star_clashes import star_clash
from deskmate.languages.mentions import STRINGS, Kind, Role
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import highlights
from deskmate.text.positions import Span, Text
from deskmate.text.words import WORD, occurrences


class Collisions:
    """Each check refuses the rename, and says where the name is."""

    def __init__(self, store: Store, pool: Pool, navigator: Navigator, editing: Editing) -> None:
        self._store, self._pool, self._navigator, self._editing = store, pool, navigator, editing

    async def check(self, plan: Plan, ledger: Ledger, renamed: Collection[Place], new: str) -> None:
        subject = ledger.subject
        if subject.rules.is_class_private(new):
            await self._check_mangling(renamed, new)
        declarations = [place for place in subject.family.members if new in place.document.text]
        with contextlib.suppress(Unsupported):
            await self._check_siblings(declarations, new)
        if subject.kind is Kind.MEMBER:
            await self._check_class_tree(ledger, new)
        with contextlib.suppress(Unsupported):
            await self._check_promoted(subject.family.members, new, subject.rules)
            await self._check_captures(plan, ledger.lookups.languages, new)
            if subject.rules.has_overloads and subject.kind is Kind.MEMBER and subject.definition.is_callable:
                await self._check_overrides(plan, subject.family.members, new)
        if subject.rules.is_closed_by_imports and subject.kind is Kind.GLOBAL:
            _check_other_builds(renamed, new, subject.rules)
        if subject.rules.knows_scopes:
            _check_scopes(renamed, new, subject.rules)
            if subject.kind is Kind.GLOBAL and (taken := await star_clash(plan, ledger, new)):
                _refuse(new, taken)

    async def _check_siblings(self, declarations: list[Place], new: str) -> None:
        outlines = await gather(self._navigator.outline(place.document) for place in declarations)
        for place, outline in zip(declarations, outlines, strict=True):
            symbol = outline.declared_at(place.span.start)
            # A method may stand outside its type, so the whole path counts.
            for sibling in (symbol.parent.children if symbol.parent else outline.top) if symbol else ():
                if symbol and sibling.path == (*symbol.path[:-1], new) and _may_clash(place, sibling):
                    _refuse(new, sibling.place)

    async def _check_class_tree(self, ledger: Ledger, new: str) -> None:
        owners = ledger.subject.family.owners
        below, above = await classes_sharing(ledger.lookups, owners)
        for owner in (place for place in (*owners, *below, *above) if new in place.document.text):
            for mention in members_of(owner, new):
                _refuse(new, Place(owner.document, mention.span))
            symbol = await self._navigator.declared_at(owner)
            for child in symbol.children if symbol else ():
                if child.name == new and _may_clash(ledger.subject.place, child):
                    _refuse(new, child.place)

    async def _check_promoted(self, methods: list[Place], new: str, rules: LanguageRules) -> None:
        """A type has the members of those that it embeds, and a method of its own would hide one without a sign."""
        probes = {
            each: probe for each in methods if (probe := rules.member_probe(each.document.syntax, each.span, new))
        }
        texts = {each.document.path: each.document.text for each in probes}
        starts = []
        for method, probe in probes.items():
            texts[method.document.path] += probe
            starts.append((method.document.path, texts[method.document.path].rindex(new)))
        if not starts:
            return
        async with self._editing.pretending(texts):
            asked = (Place(self._store.get(path), Span(start, start + len(new))) for path, start in starts)
            for members in await gather(self._navigator.related("definition", place) for place in asked):
                for member in members:
                    _refuse(new, member)

    async def _check_mangling(self, places: Collection[Place], new: str) -> None:
        """Inside a class, Python reads `__name` as `_Class__name`."""
        places = [place for place in places if not mention_at(place).quoted]
        documents = {place.document.path: place.document for place in places}
        outlines = dict(zip(documents, await gather(map(self._navigator.outline, documents.values())), strict=True))
        owners = (outlines[place.document.path].enclosing(place.span.start, TYPES) for place in places)
        if len({owner and owner.name for owner in owners}) > 1:
            raise Refused(f"nothing was changed: Python keeps {new} private to one class, and it is used outside it")

    async def _check_captures(self, plan: Plan, languages: Collection[str], new: str) -> None:
        """Show the server the result. It must not take a renamed place and an older use of the name for one thing."""
        files = [file for file in plan.files if file.old_path == file.new_path and file.after is not None]
        holders = ((file, self._store.get(file.path)) for file in files if new in (file.before or ""))
        suspects = [file for file, before in holders if before.language in languages and _in_code(before, new)]
        if not suspects:
            return
        originals = {file.path: self._store.get(file.path) for file in suspects}
        async with self._editing.pretending({file.path: file.after or "" for file in files}):
            await gather(self._check_file(file, originals[file.path], new) for file in suspects)

    async def _check_overrides(self, plan: Plan, methods: list[Place], new: str) -> None:
        """The class tree shows no library's methods, and one with the new name would be overridden without a sign."""
        before = [symbol for symbol in await gather(map(self._navigator.declared_at, methods)) if symbol]
        async with self._editing.pretending({file.path: file.after or "" for file in plan.files}):
            outlines = await gather(self._navigator.outline(self._store.get(old.document.path)) for old in before)
            after = {
                symbol.place: old
                for old, outline in zip(before, outlines, strict=True)
                for symbol in outline.named((*old.path[:-1], new))
            }
            answers = await gather(self._navigator.locate("declaration", place) for place in after)
            for old, bases in zip(after.values(), answers, strict=True):
                if sum(base in after for base in self._navigator.places(bases)) < len(bases):
                    raise Refused(f"nothing was changed: {old.label} would override the {new} that its class inherits")

    async def _check_file(self, file: FileChange, before: Document, new: str) -> None:
        after = self._store.get(file.path)
        older = _older_uses(before, after, new)
        pending = sorted({span.start for span in _in_code(after, new)} - older.keys())
        while pending:
            same = await self._same_name(Place(after, Span(pending[0], pending[0] + len(new))))
            if met := same & older.keys():
                _refuse(new, older[min(met)])
            pending = [start for start in pending[1:] if start not in same]

    async def _same_name(self, place: Place) -> set[int]:
        """Where in its file the server sees this same name."""
        document = place.document
        try:
            server = (await self._pool.offering("documentHighlightProvider", document))[0]
        except Unsupported:
            found = await self._navigator.related("references", place)
            return {other.span.start for other in found if other.document.path == document.path}
        return {span.start for span in await highlights(server, document, place.span.start)}


def _may_clash(renamed: Place, other: Symbol) -> bool:
    """A language with overloads tells a field from a method too."""
    rules, ours = rules_for(renamed.document.language), renamed.document.syntax.enclosing(renamed.span.start)
    if any(rules.is_a_component(each.document.syntax, each.span) for each in (renamed, other.place)):
        return True
    return not (rules.has_overloads and ours and {ours.kind, other.kind} == {"Field", "Method"})


def _check_other_builds(renamed: Collection[Place], new: str, rules: LanguageRules) -> None:
    """No server vouches for a file that some builds leave out, so any bare use of the new name there is a clash."""
    for place in (each for each in renamed if rules.build_unit(each.document.path, each.document.syntax, new)):
        document = place.document
        if rules.package_asked(document.syntax, place.span):
            if not rules.is_exported(new):
                raise Refused(f"nothing was changed: {new} would be hidden from its use at {place.label}")
            continue
        for older in (Place(document, span) for span in _in_code(document, new)):
            if not older.before().endswith("."):
                _refuse(new, older)


def _check_scopes(renamed: Collection[Place], new: str, rules: LanguageRules) -> None:
    """A variable of that name in the same scope clashes even if nothing uses it."""
    for place in (place for place in renamed if new in place.document.text):
        ours = mentions_in(place.document, place.text, rules).get(place.span.start)
        if ours and ours.binds and not ours.owner:
            for other in mentions_in(place.document, new, rules).values():
                if other.binds and not other.owner and other.scope == ours.scope:
                    _refuse(new, Place(place.document, other.span))


def _in_code(document: Document, name: str) -> list[Span]:
    mentions = mentions_in(document, name).values()
    return [each.span for each in mentions if each.role not in (*STRINGS, Role.COMMENT) and not each.quoted]


def _older_uses(before: Document, after: Text, name: str) -> dict[int, Place]:
    """The uses that a name had before the rename, by their offset after it. A rename keeps each line's number."""
    older = {}
    for span in _in_code(before, name):
        line = before.line_of(span.start)
        now = [found.start for found in occurrences(after.text, name, after.span_of(range(line, line + 1)))]
        if now:
            words = _words_before(before, span.start)
            index = bisect_left(now, words, key=lambda start: _words_before(after, start))
            older[now[min(index, len(now) - 1)]] = Place(before, span)
    return older


def _words_before(text: Text, offset: int) -> int:
    return len(WORD.findall(text.text, text.start_of(text.line_of(offset)), offset))


def _refuse(name: str, place: Place) -> NoReturn:
    where = f"{place.label}: {excerpt(place)}"
    raise Refused(f"nothing was changed: the name {name} is already taken in that scope, at {where}")


async def link_clashes(ledger: Ledger, new: str) -> list[Occurrence]:
    """Only the build knows whether two files are parts of one program, so this is no ground for a refusal."""
    rules = ledger.subject.rules
    if not any(rules.is_linked(each.document.syntax, each.span) for each in ledger.places(Verdict.CONFIRMED)):
        return []
    places = (Place(each, span) for each in await ledger.lookups.documents(new) for span in occurrences(each.text, new))
    taken = (place for place in places if rules.is_linked(place.document.syntax, place.span))
    return [hint(place, f"it defines {new} too, so the two cannot be linked together") for place in taken]
