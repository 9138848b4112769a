"""Renaming a symbol everywhere that it is used."""

import asyncio
from dataclasses import dataclass, field, replace

from deskmate.analysis.ledger.ledgers import Ledger, Ledgers
from deskmate.analysis.ledger.loaded_modules import taken_by_a_loader
from deskmate.analysis.ledger.member_readers import fitted_interfaces, member_readers
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, hint
from deskmate.analysis.ledger.sources import mention_at, mentions_in
from deskmate.analysis.places import Place
from deskmate.analysis.targets import Target, Targets
from deskmate.base.errors import BadInput, Refused, Unsupported
from deskmate.documents.draft import Drafts
from deskmate.documents.plan import Plan
from deskmate.edits.choices import Choice, Undecided, excerpt, left_lines
from deskmate.edits.collisions import Collisions, link_clashes
from deskmate.edits.server_renames import ServerRenames, Texts, write
from deskmate.edits.unread_files import UnreadFiles, check_covered, not_looked_in
from deskmate.languages.mentions import Kind, Role
from deskmate.languages.registry import rules_for
from deskmate.text.wording import clip, count


@dataclass
class Refactoring:
    """A plan, and the lines that its answer adds to the report."""

    plan: Plan
    notes: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # the answer ends with these


class Renamer:
    """Changes what the ledger confirms, and what the caller picks among the rest."""

    def __init__(
        self,
        drafts: Drafts,
        targets: Targets,
        ledgers: Ledgers,
        servers: ServerRenames,
        collisions: Collisions,
        unread: UnreadFiles,
    ) -> None:
        self._drafts, self._targets, self._ledgers = drafts, targets, ledgers
        self._servers, self._collisions, self._unread = servers, collisions, unread

    async def plan(self, target: Target, new: str, choice: Choice) -> Refactoring:
        """The caller has its turn at the gate, since the language servers may be shown the result."""
        if not (place := target.place) or not place.text:
            raise BadInput("`rename` needs a symbol, such as Till.total or shop.py:12#total; for a file use `move_to`")
        _check_name(place, new, Kind.OTHER)
        ledger = await self._ledgers.of_declaration(await self._declaration(target, place))
        _check_name(place, new, ledger.subject.kind)
        await self._check_reach(ledger, choice)
        server = None if ledger.subject.rules.renames_by_ledger else await self._servers.offering(ledger.subject)
        unconfirmed = ledger.having(Verdict.UNCONFIRMED)
        is_servers_alone = server and ledger.no_server  # it renames, but lists no references
        if unconfirmed and not choice.is_made and not is_servers_alone:
            raise Undecided(place.text, len(ledger.having(Verdict.CONFIRMED)), unconfirmed, ledger.no_server)

        confirmed, picked = await asyncio.to_thread(self._choose, ledger, new, choice, await _inferred(ledger))
        draft = self._drafts.new()
        for path in {found.place.document.path for found in ledger.occurrences if found.verdict is not Verdict.TEXT}:
            draft.check_still(path)  # a use in text that has shifted would have been missed
            await asyncio.sleep(0)
        if server:
            done = await self._servers.add(draft, server, ledger, new, confirmed, picked)
        else:
            done = await asyncio.to_thread(lambda: write(draft, confirmed | picked))
        home = ledger.subject.place
        path = ledger.subject.rules.file_after_rename(home.document.path, home.document.syntax, home.span, new)
        if path != home.document.path and home in done:
            if draft.exists(path) and path.lower() != home.document.path.lower():
                raise Refused(f"nothing was changed: {new} is already taken, by {self._drafts.root.relative(path)}")
            companions = ledger.subject.rules.companions(ledger.origins.modules.files, home.document.path, path)
            for old, moved in {home.document.path: path, **companions}.items():
                await asyncio.to_thread(draft.move, old, moved)
        plan = await asyncio.to_thread(draft.plan)
        if not plan:
            raise Refused(f"the rename of {place.text} would change nothing")
        renamed = [found for found in done if found.text == place.text]
        hints = await asyncio.to_thread(_changed_meanings, renamed, new)
        await self._collisions.check(plan, ledger, renamed, new)
        hints += await member_readers(ledger, is_deleted=False)
        hints += fitted_interfaces(ledger.subject, hint)
        hints += await link_clashes(ledger, new) + await taken_by_a_loader(ledger)
        return await asyncio.to_thread(_described, plan, ledger, new, done, hints, await self._stored(ledger))

    def _choose(self, ledger: Ledger, new: str, choice: Choice, inferred: list[Occurrence]) -> tuple[Texts, Texts]:
        """What to write at the confirmed hits, and at those that the caller picks or the server would leave."""
        picks = [*choice.picks(ledger.occurrences, self._drafts.policy), *inferred]
        return _texts(ledger, ledger.having(Verdict.CONFIRMED), new), _texts(ledger, picks, new)

    async def _declaration(self, target: Target, place: Place) -> Target:
        """A name that an import gives is renamed as itself. What it stands for stays."""
        home = await self._targets.declaration(target)
        if home.place and not home.place.document.in_project and _is_an_alias(place):
            return target
        if home.place and home.place.text == place.text:
            owner = home.symbols[0].parent if home.symbols and home.symbols[0].kind == "Constructor" else None
            if owner and owner.name == place.text:
                return Target.of(owner)
            if not home.place.document.in_project:
                raise Refused(f"{place.text} is declared outside the project, in {home.place.document.name}")
            _check_not_imported(home.place)
            return home
        if not home.place and not _is_an_alias(place):
            raise BadInput(f"{place.text} is a module; rename its file with `move_to`")
        return target

    async def _check_reach(self, ledger: Ledger, choice: Choice) -> None:
        subject = ledger.subject
        name, home = subject.name, subject.place
        if subject.kind is not Kind.LOCAL:
            for spelling in (name, *subject.rules.other_spellings(home.document.syntax, home.span)):
                await self._unread.check_denied(spelling, ledger.lookups.languages)
        check_covered(ledger, choice)
        if subject.family.unseen_base:
            raise Refused(f"{name} overrides {subject.family.unseen_base}, which cannot be renamed")
        for base in subject.overridden:
            around = base.document.syntax.enclosing(base.span.start)
            label = ".".join(mention_at(base).path or (around.path if around else (name,)))
            raise Refused(f"{name} overrides {label} in {base.document.name}, which cannot be renamed")

    async def _stored(self, ledger: Ledger) -> list[str]:
        subject, files = ledger.subject, ledger.origins.modules.files
        if subject.kind is Kind.LOCAL:
            return []
        return await self._unread.stored_under(files, subject.place.document.path, [subject.name])


async def _inferred(ledger: Ledger) -> list[Occurrence]:
    """The confirmed keys of a member, and their uses, that the server does not list. They change as a pick does."""
    subject, lookups = ledger.subject, ledger.lookups
    if not subject.rules.objects or subject.kind is not Kind.MEMBER or not lookups.served:
        return []
    listed = {use for member in subject.family.members for use in await lookups.related("references", member)}
    hits = (hit for hit in ledger.having(Verdict.CONFIRMED) if hit.place not in listed)
    members = (hit for hit in hits if mention_at(hit.place).role in (Role.KEY, Role.MEMBER))
    return [replace(hit, verdict=Verdict.UNCONFIRMED) for hit in members]


def _changed_meanings(renamed: list[Place], new: str) -> list[Occurrence]:
    """Refuses a name that would not work where it goes."""
    hints = []
    for place in sorted(renamed):
        document = place.document
        if clue := rules_for(document.language).changed_meaning(document.path, document.syntax, place.span, new):
            if clue.certain:
                raise Refused(f"nothing was changed: {clue.reason}, at {place.label}: {excerpt(place)}")
            hints.append(hint(place, clue.reason))
    return hints


def _is_an_alias(name: Place) -> bool:
    """Whether an import in its file gives the name, as in `import numpy as np` or `const fs = require("fs")`."""
    imports = rules_for(name.document.language).imports(name.document.syntax)
    is_own = not name.before().endswith(".")
    return is_own and any(each.aliased and name.text == each.binding != each.name for each in imports)


def _check_not_imported(declaration: Place) -> None:
    """A server takes an import that it cannot follow for the declaration."""
    rules = rules_for(declaration.document.language)
    for each in () if rules.knows_scopes else rules.imports(declaration.document.syntax):
        if each.name_span == declaration.span:
            raise Refused(f"{each.name} is declared in {each.module}, which the language server cannot follow")


def _check_name(place: Place, new: str, kind: Kind) -> None:
    rules = rules_for(place.document.language)
    if new == place.text:
        raise BadInput(f"it is already named {new}, so the rename would change nothing")
    if not rules.is_name(new, Kind.OTHER):
        raise BadInput(f"{clip(new, 100)!r} is not a valid name; give the new name alone, such as subtotal")
    if not rules.is_name(new, kind):
        raise BadInput(f"{new} is a reserved word")
    if rules.is_special(place.text):
        raise Unsupported(f"the language itself uses {place.text}, in ways that cannot be renamed; use `edit`")


def _texts(ledger: Ledger, hits: list[Occurrence], new: str) -> Texts:
    """What to write at each. An alias keeps its name, and part of a computed name cannot be rewritten."""
    subject, texts = ledger.subject, Texts()
    for hit in hits:
        place, template = hit.place, hit.template
        if place.text != subject.name:
            respelled = subject.rules.respelled(place.text, subject.name, new) if hit.is_open else None
            respelled = template.format(new=new) if hit.is_derived else respelled
            texts |= {place: respelled} if respelled else {}
            continue
        is_source = hit.is_open and place.document.language in ledger.lookups.languages
        mention = mentions_in(place.document, place.text).get(place.span.start) if is_source else None
        if mention and mention.shorthand and mention.role is not Role.IMPORT:
            is_key = subject.kind is Kind.MEMBER or mention.role is Role.MEMBER
            template = "{new}: {old}" if is_key else "{old}: {new}"
        texts[place] = template.format(old=subject.name, new=new)
    return texts


def _described(
    plan: Plan, ledger: Ledger, new: str, done: set[Place], hints: list[Occurrence], stored: list[str]
) -> Refactoring:
    unchanged = [found for found in ledger.occurrences if found.place not in done]
    left = left_lines([*(found for found in unchanged if found.is_open), *hints], not_looked_in([ledger]) + stored)
    return Refactoring(plan, [_summary(ledger, new, done, unchanged), *ledger.notes], left)


def _summary(ledger: Ledger, new: str, done: set[Place], unchanged: list[Occurrence]) -> str:
    name = ledger.subject.name
    head = f"renamed {name} to {new}" + (f" in {count(len(done), 'place')}" if done else "")
    if guessed := len(done.intersection(ledger.places(Verdict.UNCONFIRMED))):
        head += f", {guessed} of them unconfirmed"
    left = []
    if skipped := sum(found.verdict is Verdict.UNCONFIRMED for found in unchanged):
        left.append(f"{skipped} unconfirmed")
    if kept := sum(found.verdict is Verdict.CONFIRMED and found.place.text == name for found in unchanged):
        left.append(f"{count(kept, 'use')} of an alias or key that keeps the old name")
    return head + (f"; left as they were: {' and '.join(left)}" if left else "")
