"""From a target to its ledger: declarations, candidates, verdicts."""

import asyncio
from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field, replace

from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.ledger.candidates import HitFinder, Rewritten
from deskmate.analysis.ledger.declarations import ImplementationFamilies, TypeFamilies
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.shared_imports import with_shared_imports
from deskmate.analysis.ledger.sources import mention_at, mentions_in, type_at
from deskmate.analysis.ledger.spellings import search_ahead
from deskmate.analysis.ledger.subjects import Family, Subject
from deskmate.analysis.ledger.verdicts import Verdicts
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.targets import Target, Targets
from deskmate.base.errors import BadInput, Shifted, Unsupported
from deskmate.base.tasks import computed, gather
from deskmate.languages.mentions import Definition, Kind, Role, TypeShape
from deskmate.languages.registry import rules_for
from deskmate.lsp.pool import Pool
from deskmate.sync.barrier import Barrier
from deskmate.syntax.table import all_languages, language_by_name
from deskmate.text.positions import Span

_SEARCH_LIMIT = 3  # declarations of one name whose references are asked for


@dataclass
class Ledger:
    """Every occurrence of a name in the project, each with one verdict, and whatever else is known to depend on it."""

    subject: Subject
    lookups: Lookups
    origins: Origins
    occurrences: list[Occurrence] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)  # the names of source files that could not be looked in
    notes: list[str] = field(default_factory=list)  # on these, and on files of other kinds
    changed: list[str] = field(default_factory=list)  # the names of files that changed during the search
    no_server: str = ""  # why no language server was asked, and what to install

    @property
    def gaps(self) -> list[str]:
        """Why the lists may be incomplete."""
        advice = "changed during the search; ask again to have its mentions confirmed"
        return [*self.notes, *(f"{name} {advice}" for name in self.changed)]

    def having(self, verdict: Verdict) -> list[Occurrence]:
        """In the order of files and lines."""
        return sorted((found for found in self.occurrences if found.verdict is verdict), key=lambda f: f.place.key)

    def places(self, verdict: Verdict) -> list[Place]:
        return [found.place for found in self.having(verdict)]

    def uses(self) -> list[Place]:
        """The confirmed places that are not among its declarations."""
        declarations = set(self.subject.family.members)
        return [place for place in self.places(Verdict.CONFIRMED) if place not in declarations]

    def count(self, verdict: Verdict) -> int:
        """Of the name itself. The four counts add up to what a search for the word finds."""
        name = self.subject.name
        return sum(found.verdict is verdict and found.place.text == name for found in self.occurrences)


class Ledgers:
    """No language server is complete on dynamic code, so its references are only where a ledger starts."""

    def __init__(
        self,
        targets: Targets,
        pool: Pool,
        navigator: Navigator,
        hierarchy: Hierarchy,
        candidates: HitFinder,
        barrier: Barrier,
    ) -> None:
        self._targets, self._pool, self._navigator, self._hierarchy = targets, pool, navigator, hierarchy
        self._candidates, self._barrier = candidates, barrier

    async def of(self, target: Target) -> Ledger:
        """Of what the target declares, or refers to."""
        return await self.of_declaration(await self._targets.declaration(target))

    async def of_declaration(self, target: Target, *, is_brief: bool = False) -> Ledger:
        """Of the target as it stands, so that an import's alias is a name of its own. One that `is_brief` is only to be
        listed, so less time goes into what the objects of its uses may be."""
        ledger = await self._open(target)
        subject, ledger.lookups.is_brief = ledger.subject, is_brief
        searching = asyncio.ensure_future(self._candidates.search(subject.name, {}))
        preparing = asyncio.ensure_future(search_ahead(subject, ledger.lookups))
        try:
            references = await self._declare(ledger, target, searching) if target.place else []
            await self._judge(ledger, await searching, references)
        finally:
            searching.cancel()
            preparing.cancel()
        return ledger

    async def after(self, before: Ledger, declarations: list[Place], rewritten: Rewritten) -> Ledger:
        """The ledger of a deleted symbol, while the store and the servers pretend that the edit has been made.
        `declarations` are those that are left."""
        subject = replace(before.subject, family=Family(declarations))
        lookups = self._lookups(before.lookups.languages, served=before.lookups.served)
        ledger = Ledger(subject, lookups, self._candidates.origins(subject.rules, rewritten))
        await self._judge(ledger, await self._candidates.search(subject.name, rewritten), declarations)
        return ledger

    async def _open(self, target: Target) -> Ledger:
        rules = rules_for(target.place.document.language if target.place else language_by_name(target.path))
        origins = self._candidates.origins(rules, {})
        if target.place and not target.place.text and target.symbols:
            raise Unsupported(f"{target.symbols[0].label} has no name to look for")
        if target.place:
            place, name = _binding_of(target.place), target.place.text
            definition = rules.definition(place.document.syntax, mention_at(place))
        elif (name := rules.module_word(target.path)) and (module := origins.find(target.path)):
            place, definition = Place(module, Span(0, 0)), Definition(Kind.OTHER)
        else:
            raise BadInput("name a symbol, such as Till.total, shop.py#total or shop.py:120#total")
        subject, no_server = Subject(name, place, rules, definition, Family([place])), ""
        language = place.document.syntax.language
        try:
            servers = await self._pool.offering("referencesProvider", place.document)
            languages = {each for server in servers for each in server.spec.languages}
        except Unsupported as error:
            kin = (each.id for each in all_languages().values() if each.family == language.family)
            no_server, languages = str(error), {language.id, *kin}
        return Ledger(subject, self._lookups(languages, served=not no_server), origins, no_server=no_server)

    def _lookups(self, languages: Collection[str], *, served: bool) -> Lookups:
        return Lookups(self._navigator, self._hierarchy, self._candidates, languages, served=served)

    async def _declare(self, ledger: Ledger, target: Target, searching: Awaitable[list[str]]) -> list[Place]:
        """Complete the subject, and give the server's references to it."""
        subject, lookups = ledger.subject, ledger.lookups
        if lookups.served:
            await gather([self._find_family(ledger, target, searching), lookups.related("references", subject.place)])
        family = subject.family
        family.members = list(dict.fromkeys([subject.place, *(s.place for s in target.symbols), *family.members]))
        for document, span in [(member.document, member.span) for member in family.members if lookups.served]:
            others = (Place(document, each) for each in subject.rules.namesakes(document.syntax, span))
            family.members += [each for each in others if each not in family.members]
        if not family.owners and subject.definition.owner:
            family.owners = [Place(subject.place.document, subject.definition.owner)]
        references = await self._references(ledger)
        if subject.kind is Kind.LOCAL and not mention_at(subject.place).binds:  # the syntax could only guess so
            is_declared = subject.place in await lookups.related("definition", subject.place)
            if not lookups.served or not all(map(subject.encloses, references)) or not is_declared:
                subject.definition = Definition(Kind.OTHER)
        size = sum(len(place.document.text) for place in family.members)
        if subject.kind is Kind.MEMBER:
            shapes = await computed(size, lambda: _shapes_of(family))
            subject.is_record = await computed(size, lambda: _is_record(subject, shapes))
            subject.is_keyed = subject.definition.is_field and any(shape.is_keyed for shape in shapes)
        return references

    async def _find_family(self, ledger: Ledger, target: Target, searching: Awaitable[list[str]]) -> None:
        subject = ledger.subject
        methods = {s.spec.navigation.overrides_by for s in self._pool.for_language(subject.place.document.language)}
        if subject.rules.knows_scopes:
            if subject.kind is Kind.MEMBER and (owner := subject.definition.owner):  # while the search runs
                await ledger.lookups.types("subtypes", [Place(subject.place.document, owner)])
            stubs = await self._candidates.load([path for path in await searching if subject.rules.is_stub(path)])
            subject.family = await TypeFamilies(subject, ledger.lookups, ledger.origins, stubs.documents).find()
        elif "implementation" in methods and target.symbols:
            subject.family = await ImplementationFamilies(subject, ledger.lookups).find(target.symbols[0])

    async def _references(self, ledger: Ledger) -> list[Place]:
        subject, places = ledger.subject, ledger.subject.family.members
        if _is_a_fallback(subject, ledger.origins):  # a server lists the uses of the library's name with it
            return list(places)
        # Each search covers the project. For so many, it is quicker to look up the hits that the first one leaves.
        searched = places[:1] if len(places) > _SEARCH_LIMIT and subject.rules.knows_scopes else places
        answers = await gather(ledger.lookups.related("references", place) for place in searched)
        for asked, found in zip(searched, answers, strict=True) if ledger.lookups.served else ():
            odd = [place for place in found if place.text != subject.name] + ([] if asked in found else [asked])
            if any(self._barrier.has_moved_on(place.document.path) for place in odd):
                raise Shifted("a file changed while its usages were listed")
        everywhere = dict.fromkeys([*places, *(place for found in answers for place in found)])
        if subject.definition.is_type and subject.rules.has_overloads:  # `super(...)` uses a constructor, not the name
            return [place for place in everywhere if place.document.in_project and place.text == subject.name]
        return [place for place in everywhere if place.document.in_project]

    async def _judge(self, ledger: Ledger, paths: list[str], references: list[Place]) -> None:
        subject = ledger.subject
        files = await self._candidates.load(paths, (place.document for place in references))
        verdicts = Verdicts(subject, ledger.lookups, ledger.origins, references)
        ledger.occurrences = await verdicts.give(files.documents, self._barrier.has_moved_on)
        if subject.rules.has_overloads and ledger.lookups.served:
            ledger.occurrences = await with_shared_imports(subject, ledger.lookups, ledger.occurrences)
        doubted = {place.document for place in ledger.places(Verdict.UNCONFIRMED)}
        ledger.changed = sorted(document.name for document in doubted if self._barrier.has_moved_on(document.path))
        if subject.kind is not Kind.LOCAL:
            ledger.notes = self._candidates.project.describe(files.uncovered)
            languages = ledger.lookups.languages
            sources = (path for path in files.uncovered if language_by_name(path) in languages)
            ledger.uncovered = sorted(map(self._candidates.shown, sources))


def _binding_of(place: Place) -> Place:
    """Where the variable at a place is first bound, if no server has said so."""
    mention = mention_at(place)
    if mention.role is not Role.VARIABLE or mention.binds:
        return place
    same = (each for each in mentions_in(place.document, place.text).values() if each.scope == mention.scope)
    return next((Place(place.document, each.span) for each in same if each.binds and not each.owner), place)


def _is_a_fallback(subject: Subject, origins: Origins) -> bool:
    """Whether the variable is also bound by an import from outside the project, as for an optional package."""
    if subject.kind not in (Kind.GLOBAL, Kind.LOCAL) or not subject.rules.knows_scopes:
        return False
    document, scope = subject.place.document, subject.definition.scope
    same = (each for each in mentions_in(document, subject.name).values() if each.scope == scope and not each.quoted)
    imports = (each for each in same if each.binds and each.role in (Role.IMPORT, Role.MODULE))
    return any(not origins.modules.resolve(each.module, document.path) for each in imports)


def _shapes_of(family: Family) -> list[TypeShape]:
    classes = [place for place in (*family.owners, *family.above) if place.document.in_project]
    return [shape for place in classes if (shape := type_at(place))]


def _is_record(subject: Subject, shapes: list[TypeShape]) -> bool:
    """Whether something makes a keyword or a key of this member: a decorator, a metaclass or a library's base."""
    family = subject.family
    if any(shape.takes_any_keyword for shape in shapes) and not subject.definition.is_callable:
        return True
    is_field = any(subject.rules.definition(p.document.syntax, mention_at(p)).is_field for p in family.members)
    return is_field and (subject.has_foreign_base or any(shape.is_record for shape in shapes))
