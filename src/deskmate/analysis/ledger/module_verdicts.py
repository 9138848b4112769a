"""Verdicts on a global that depend on which module a hit reaches."""

from deskmate.analysis.ledger.book import Book
from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.module_values import any_imports_by_name, imports_by_name, is_passed_around
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, confirmed, suspect, unconfirmed, unrelated
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import mention_at, read_mentions
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.base.tasks import gather
from deskmate.languages.mentions import Kind, Mention, Role

_MERGING = ("Interface", "Namespace", "Module", "Enum")


class ModuleVerdicts:
    """`bound_apart` is filled meanwhile with where else the name is bound."""

    def __init__(
        self, subject: Subject, lookups: Lookups, origins: Origins, book: Book, bound_apart: set[Place]
    ) -> None:
        self._subject, self._lookups, self._origins = subject, lookups, origins
        self._book, self._bound_apart = book, bound_apart
        self._reaches: dict[str, bool] = {}

    def by_package(self, place: Place) -> Occurrence | None:
        """For a file that the server does not load, such as one behind a build tag."""
        subject, rules, document = self._subject, self._subject.rules, place.document
        homes = {each.document.path for each in subject.family.members}
        if document.path not in self._reaches:
            self._reaches[document.path] = not homes or self._origins.can_reach(document.path, homes)
        if not self._reaches[document.path]:
            return unrelated(place)
        package = rules.package_asked(document.syntax, place.span)
        if package is None or subject.kind not in (Kind.GLOBAL, Kind.MEMBER):
            return None
        if subject.kind is Kind.MEMBER:
            return unrelated(place)
        home = subject.place.document
        if not package:
            is_ours = rules.package_of(document.path, document.syntax) == rules.package_of(home.path, home.syntax)
            return confirmed(place) if is_ours and homes else None
        if not self._origins.modules.name_of(home.path) or not homes:
            return None
        is_ours = not homes.isdisjoint(self._origins.modules.resolve(package, document.path))
        return confirmed(place) if is_ours else unrelated(place)

    async def dismiss_other_objects(self, hits: list[Place], *, is_a_members_name: bool) -> None:
        """For a name that other objects have too, in a project that does not pass our module around."""
        book, rules, lookups = self._book, self._subject.rules, self._lookups
        is_shared = is_a_members_name or self._subject.name in rules.builtin_members
        if not hits or not (is_shared or self._is_a_plain_variable):
            return
        if await is_passed_around({p.document for p in book if self._book.has(p, Verdict.CONFIRMED)}, rules, lookups):
            return
        may_be_imported = await any_imports_by_name(rules, lookups)
        if may_be_imported and (not is_shared or self._may_belong_to_a_plugin()):
            return
        for place in hits:
            if is_shared and not may_be_imported:
                book[place] = unrelated(place)
            elif not imports_by_name(place.document, rules):
                book[place] = suspect(place, "only if the object is a module that is imported by name")

    def settle_examples(self, hits: dict[Place, Mention], *, is_a_members_name: bool) -> None:
        """For the members in a document or a notebook that are not asked of an import. Its reader is expected to have
        imported the project, and what it makes itself is hardly a module."""
        subject = self._subject
        for place, mention in hits.items():
            if is_a_members_name and not mention.placeholder:
                self._book[place] = suspect(place, "only if the object is its module")
            elif mention.placeholder and not is_a_members_name and subject.is_distinctive:
                trail = self._origins.of_import(mention.placeholder, subject.name, place.document.path)
                if trail.passed & subject.identities:
                    self._book[place] = confirmed(place)

    @property
    def _is_a_plain_variable(self) -> bool:
        """With a name that a library's objects are likely to have too."""
        return not self._subject.is_distinctive and not self._subject.definition.is_callable

    def _may_belong_to_a_plugin(self) -> bool:
        """Whether nothing is known to use the global, or other modules have one of its name too."""
        used = (place for place in self._book if self._book.has(place, Verdict.CONFIRMED))
        is_used = any(place not in self._subject.family.members for place in used)
        return not is_used or bool(self._other_globals())

    def _other_globals(self) -> set[Place]:
        apart = (place for place in self._bound_apart if not self._book.has(place, Verdict.CONFIRMED))
        return {place for place in apart if not (mention_at(place).owner or mention_at(place).scope)}

    async def is_no_module(self, receiver: Place) -> bool:
        """A server knows the module in a global variable, unless that was imported by a computed name."""
        if receiver.after(20).lstrip().startswith("("):
            return False  # the object is what a call returns
        targets = await self._lookups.related("definition", receiver)
        bindings = [(each, mention_at(each)) for each in targets if each.text and each.document.in_project]
        return len(bindings) == len(targets) > 0 and all(
            found.role is Role.VARIABLE
            and not (found.scope or found.module)
            and not imports_by_name(each.document, self._subject.rules)
            for each, found in bindings
        )

    async def doubt_uses_of_either_module(self) -> None:
        """A server lists a use whose object is one of several modules among the references of them all."""
        subject, rules = self._subject, self._subject.rules
        if subject.kind is not Kind.GLOBAL or not rules.knows_scopes or not self._lookups.served:
            return
        if not (rivals := {place for place in self._other_globals() if self._book.has(place, Verdict.UNRELATED)}):
            return
        uses = [place for place in self._book.served_uses(self._lookups.languages) if place.before().endswith(".")]
        await read_mentions((place.document for place in uses), subject.name, rules)
        uses = [place for place in uses if not rules.module_of_receiver(place.document.syntax, mention_at(place))]
        for place, locations in zip(uses, await gather(map(self._lookups.locate_definition, uses)), strict=True):
            if others := [target.label for target in self._lookups.held(locations) if target in rivals]:
                self._book[place] = unconfirmed(place, f"it may also mean the one at {', '.join(others)}")

    async def part_scripts(self) -> None:
        """A server takes the files that import nothing for one scope, with the platform's globals in it too.
        Yet what a file declares itself is what its own code means."""
        subject, book = self._subject, self._book
        if not subject.is_in_a_script or not self._lookups.served:
            return
        home = subject.place.document
        for place in [each for each in book if each.document.language in self._lookups.languages]:
            mention = mention_at(place)
            if mention.role is not Role.BARE and not (mention.role is Role.KEY and mention.shorthand):
                continue
            if place.document.path != home.path:
                if book.has(place, Verdict.CONFIRMED) and _declares_its_own(place):
                    book[place] = unrelated(place)
            elif not book.has(place, Verdict.CONFIRMED):
                locations = await self._lookups.locate_definition(place)
                if any(where.path != home.path for where in locations):
                    book[place] = confirmed(place, "{old}: {new}" if mention.shorthand else "{new}")

    def doubt_misleading_stubs(self) -> None:
        """A server believes a stub that imports our symbol where its source has another of the name."""
        subject = self._subject
        in_stubs = [place for place in self._book if subject.rules.is_stub(place.document.path)]
        for place in in_stubs if subject.kind is Kind.GLOBAL else ():
            if self._book.has(place, Verdict.CONFIRMED) and mention_at(place).role is Role.IMPORT:
                trail = self._origins.trail(self._origins.sources_of(place.document.path), subject.name)
                if trail.is_whole and not trail.passed & subject.identities:
                    self._book[place] = unconfirmed(place, "its source has another of this name, which its users get")

    def may_have_it(self, sources: tuple[str, ...]) -> bool:
        """Whether a module may get the name in a way that cannot be followed."""
        rules, module = self._subject.rules, self._origins.find(sources[0])
        if not module or self._subject.name in module.text or rules.starred_modules(module.syntax):
            return True
        return imports_by_name(module, rules) or any(sign in module.text for sign in rules.naming_signs)


def _declares_its_own(use: Place) -> bool:
    """A type may well be declared in parts, in several files."""
    source = use.document.syntax
    own = (each for each in source.declarations if each.name == use.text and each.kind not in _MERGING)
    return any(own) and not use.document.path.endswith(".d.ts")
