"""What depends on a name without being that word: aliases, mangled names, computed names and conventions."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from deskmate.analysis.ledger.lookups import Lookups
from deskmate.analysis.ledger.object_routes import imports_of
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, computed_name, confirmed, hint, unconfirmed
from deskmate.analysis.ledger.origins import Origins
from deskmate.analysis.ledger.sources import matches_in, mention_at, mentions_in, quoted, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.languages.mentions import ComputedName, Kind, Role
from deskmate.syntax.declarations import CALLABLES
from deskmate.text.positions import Span
from deskmate.text.words import word_at

_PREFIXES, _HINTS = 100, 3
_ON_OBJECTS = (Kind.MEMBER, Kind.OTHER)


async def alias_uses(name: str, uses: Iterable[Place], lookups: Lookups) -> list[Occurrence]:
    """Servers stop at `import name as alias`."""
    known = set(uses)
    pending, found = list(known), list[Occurrence]()
    while pending:
        renamed = (place for place in pending if place.after(80).lstrip().startswith("as"))
        mentions = ((place, mention_at(place)) for place in renamed)
        aliases = [Place(place.document, each.alias) for place, each in mentions if each.alias and not each.quoted]
        answers = await gather(lookups.related("references", alias) for alias in aliases)
        places = {place for answer in answers for place in answer if place.document.in_project}
        pending = [place for place in places - known if place not in aliases or place.text == name]
        known.update(pending)
        found += map(confirmed, pending)
    return found


async def module_uses(subject: Subject, lookups: Lookups, origins: Origins) -> list[Occurrence]:
    """After `module.exports = function total() {}`, a server lists none of the names that importers give it."""
    syntax, objects, home = subject.rules.signatures, subject.rules.objects, subject.place.document
    aliases = syntax.aliases_at(home.syntax, subject.place.span) if syntax and objects else None
    if not syntax or not objects or not aliases or not aliases.is_module:
        return []
    found = []
    for document, imported in await imports_of(home.path, objects, lookups, origins):
        given = syntax.module_aliases(document.syntax, imported)
        for span in given.variables if given else ():
            found += await lookups.related("references", Place(document, span))
    return [confirmed(place) for place in found if place.document.in_project]


async def module_listings(subject: Subject, lookups: Lookups) -> list[Occurrence]:
    """`vars(shop)`, `dir(shop)` and `getattr(shop, name)` may read any name of the module `shop`."""
    if subject.kind is not Kind.GLOBAL or not subject.rules.reflecting_signs:
        return []
    module = rf"\b{re.escape(subject.qualifier)}"
    pattern = rf"\b(?:vars|dir)\([\w.]*{module}\)|\bgetattr\([\w.]*{module}, *[\w.]+[,)\[(]|{module}\.__dict__"
    return [hint(place, "this may read any name of the module") for place in await lookups.matches(pattern)]


async def search_ahead(subject: Subject, lookups: Lookups) -> None:
    """While the language server works. The answers are kept for `OtherSpellings`."""
    rules, name, definition = subject.rules, subject.name, subject.definition
    is_computable = definition.is_callable or subject.kind in _ON_OBJECTS
    patterns = [rules.computed_name_pattern([name])] if is_computable else []
    patterns += (
        [rules.dispatched_pattern(name), quoted(set(rules.recased(name)) - {name})] if definition.is_type else []
    )
    with contextlib.suppress(DeskmateError):  # it comes again
        await gather(lookups.search(pattern) for pattern in patterns if pattern and not subject.is_scoped)


class OtherSpellings:
    """Those that no server follows."""

    def __init__(self, subject: Subject, lookups: Lookups, origins: Origins) -> None:
        self._subject, self._lookups, self._origins = subject, lookups, origins

    async def find(self, holders: list[Document]) -> list[Occurrence]:
        """`holders` are the files that have the name as part of any word."""
        found = [*self._clues(), *islice(self._listed(), _HINTS), *await self._mangled()]
        if not self._subject.is_scoped:
            found += await self._computed()
            found += self._unprefixed()
            found += self._global_lookups()
            found += await self._compounds(holders)
            found += await self._recased()
            found += await self._keyed()
            found += await self._in_templates()
            found += await self._examples()
        return found

    def _clues(self) -> Iterator[Occurrence]:
        subject = self._subject
        for place in subject.family.members:
            if place.document.in_project:
                for span, reason, certain in subject.rules.definition(place.document.syntax, mention_at(place)).clues:
                    yield (unconfirmed if certain else hint)(Place(place.document, span), reason)

    def _listed(self) -> Iterator[Occurrence]:
        """`vars(self)` for an attribute. Only a change has to know."""
        subject, definition = self._subject, self._subject.definition
        is_attribute = subject.kind is Kind.MEMBER and not (definition.is_callable or definition.is_type)
        for owner in subject.family.classes if is_attribute and not self._lookups.is_brief else ():
            for span, reason, certain in subject.rules.listings(owner.document.syntax, owner.span, subject.name):
                yield (unconfirmed if certain else hint)(Place(owner.document, span), reason)

    async def registrations(self) -> list[Occurrence]:
        """A metaclass or a base may keep a table of the classes that derive from it."""
        subject, hooks = self._subject, self._subject.rules.values.subclass_hooks
        shape = type_at(subject.place) if hooks else None
        bases = await self._lookups.types("supertypes", [subject.place]) if shape and shape.bases else []
        homes = dict.fromkeys(base.document for base in bases if base.document.in_project)
        found = (Place(home, span) for home in homes for span in matches_in(home, hooks))
        return [hint(place, "this may keep its subclasses, and find them by name") for place in islice(found, 1)]

    async def _mangled(self) -> list[Occurrence]:
        place, found = self._subject.place, []
        for spelling in self._subject.rules.other_spellings(place.document.syntax, place.span):
            for document in await self._lookups.documents(spelling):
                mentions = mentions_in(document, spelling).values()
                spans = [each.span for each in mentions if each.role not in (Role.COMMENT, Role.PHRASE)]
                found += [unconfirmed(Place(document, span), "the name as it is mangled") for span in spans]
        return found

    async def _in_templates(self) -> list[Occurrence]:
        """`<my-badge :item-count="1">` for `MyBadge` and `itemCount`, and `${cart.total}` for `getTotal`."""
        rules, found = self._subject.rules, list[Occurrence]()
        spelling = rules.template_spelling(self._subject.name)
        for document in await self._lookups.written_in(spelling, rules.template_languages) if spelling else ():
            spans = matches_in(document, rules.template_use.replace("@@", f"({re.escape(spelling)})"))
            found += (unconfirmed(Place(document, span), "the name as a template spells it") for span in spans)
        return found

    async def _fitting(self, *names: str, at_home: bool = False) -> list[tuple[Document, ComputedName]]:
        rules, found = self._subject.rules, []
        if not (pattern := rules.computed_name_pattern(names)):
            return []
        for document in [self._subject.place.document] if at_home else await self._lookups.matching(pattern):
            computed = rules.computed_names(document.syntax, names)
            found += [(document, each) for each in computed if any(map(each.fits, names))]
        return found

    async def _computed(self) -> list[Occurrence]:
        """`getattr(self, "visit_" + kind)` for the method `visit_Name`."""
        subject, family = self._subject, self._subject.family
        is_near_only = not subject.definition.is_callable and subject.kind not in _ON_OBJECTS
        if is_near_only and subject.kind is not Kind.GLOBAL:
            return []
        related = {*family.owners, *family.above, *family.below}
        # A class is also fetched from a module that another one loads, which only a change has to know.
        at_home = is_near_only and (self._lookups.is_brief or not subject.definition.is_type)
        found = []
        for document, computed in await self._fitting(subject.name, at_home=at_home):
            is_likely = not is_near_only or document.path == subject.place.document.path
            if not computed.owner or Place(document, computed.owner) in related:
                found.append(computed_name(Place(document, computed.span), is_likely=is_likely))
        return found

    def _global_lookups(self) -> list[Occurrence]:
        """`globals()[unit]` reaches any name of its module."""
        home, pattern = self._subject.place.document, self._subject.rules.global_lookup_pattern
        spans = matches_in(home, pattern) if pattern and self._subject.kind is Kind.GLOBAL else []
        return [computed_name(Place(home, span), is_likely=False) for span in spans[:_HINTS]]

    def _unprefixed(self) -> Iterator[Occurrence]:
        """`setattr(self, "_" + option, value)` for the member `_border`. It is likely if `"border"` is written."""
        subject, family = self._subject, self._subject.family
        homes = {place.document for place in (*family.owners, *family.above) if place.document.in_project}
        for document in homes if subject.kind is Kind.MEMBER else ():
            for span in subject.rules.private_lookups(document.syntax, subject.name):
                is_written = bool(matches_in(document, quoted([subject.name[1:]])))
                yield computed_name(Place(document, span), is_likely=is_written)

    async def _compounds(self, holders: list[Document]) -> list[Occurrence]:
        """`visit_Add` for the class `Add`, and `price__gt` and `clean_price` for the field `price`."""
        subject, name = self._subject, re.escape(self._subject.name)
        if subject.is_record and (pattern := subject.rules.derived_field_pattern(name)):
            joined = (each for each in holders if f"_{subject.name}" in each.text or f"{subject.name}_" in each.text)
            searched = () if self._lookups.is_brief else joined  # a hint is not listed
            places = (Place(each, Span(*m.span())) for each in searched for m in re.finditer(pattern, each.text))
            return [hint(_whole_word(place), "a compound that may name the field") for place in places]
        pattern = subject.rules.dispatched_pattern(subject.name) if subject.definition.is_type else ""
        methods = {
            _whole_word(Place(document, Span(*match.span(1)))): match[1]
            for document in (await self._lookups.matching(pattern) if pattern else ())
            for match in re.finditer(pattern, document.text)
        }
        prefixes = sorted({prefix for prefix in methods.values() if prefix.strip("_").count("_") < 2})[:_PREFIXES]
        fitting = await self._fitting(*(f"{prefix}X" for prefix in prefixes))
        computed = {each.prefix for _, each in fitting}
        sign = subject.rules.type_name_sign
        sure = {each.prefix for at, each in fitting if sign in at.slice(_span_around(Place(at, each.span)))}
        return [
            (unconfirmed if prefix in sure else hint)(method, "it may be chosen by the name of the class")
            for method, prefix in methods.items()
            if prefix in computed or prefix in subject.rules.dispatching_prefixes
        ]

    async def _recased(self) -> list[Occurrence]:
        """`type(node).__name__.lower() == "add"` for the class `Add`, and `op.name.lower()` for the member `ADD`."""
        subject, rules = self._subject, self._subject.rules
        is_type = subject.definition.is_type
        spellings = set(rules.recased(subject.name)) - {subject.name} if is_type or subject.is_keyed else ()
        if not spellings:
            return []
        recasings = await self._lookups.matches(rules.recasing_pattern if is_type else rules.key_recasing_pattern)
        written = await self._lookups.matches(quoted(spellings))
        strings = [place for place in written if place.label != subject.place.label]  # that is its value
        signs = rules.type_name_sign, rules.recasing_sign
        near = [place for place in strings if is_type and all(sign in place.document.text for sign in signs)]
        sure = [place for place in strings if any(_share_a_function(place, each) for each in recasings)]
        likely = [place for place in dict.fromkeys([*near, *(strings if recasings else ())]) if place not in sure]
        bases = await self._lookups.types("supertypes", [subject.place]) if recasings and is_type else []
        ours = [subject.place, *bases] if is_type else subject.family.classes
        own = [place for place in recasings if any(_is_in_type(place, owner) for owner in ours)]
        whose = "class" if is_type else "member"
        reason = f"it may be made from the name of the {whose}"
        return [
            *(unconfirmed(place, reason) for place in sure),
            *(hint(place, reason) for place in likely[:_HINTS]),
            *(hint(place, f"this makes something of the name of the {whose}") for place in own[:_HINTS]),
        ]

    async def _examples(self) -> list[Occurrence]:
        """`ExampleTill_Total` for the method `Total`."""
        home, found = self._subject.place, []
        example = self._subject.rules.example_name(home.document.syntax, home.span)
        for document in await self._lookups.matching(re.escape(example)) if example else ():
            is_beside = os.path.dirname(document.path) == os.path.dirname(home.document.path)
            for each in document.syntax.declarations if is_beside else ():
                if each.kind in CALLABLES and f"{each.name}_".startswith(f"{example}_"):
                    template = f"{example.removesuffix(home.text)}{{new}}{each.name.removeprefix(example)}"
                    place = Place(document, each.name_span)
                    found.append(Occurrence(place, Verdict.CONFIRMED, template=template, is_derived=True))
        return found

    async def _keyed(self) -> list[Occurrence]:
        """`Unit[text.upper()]` for the member `DAYS`. The key may come from a user, and does if `"days"` is written."""
        subject = self._subject
        pattern = subject.rules.keyed_lookup_pattern(subject.qualifier) if subject.is_keyed else ""
        lookups = await self._lookups.matches(pattern) if pattern else []
        spellings = sorted({subject.name, *subject.rules.recased(subject.name)}) if lookups else []
        is_written = spellings and await self._lookups.matches(quoted(spellings))
        return [computed_name(place, is_likely=bool(is_written)) for place in lookups]


def _is_in_type(place: Place, owner: Place) -> bool:
    shape = type_at(owner) if owner.document.path == place.document.path else None
    return bool(shape and shape.span.holds(place.span.start))


def _share_a_function(one: Place, other: Place) -> bool:
    return one.document.path == other.document.path and _span_around(other).holds(one.span.start)


def _span_around(place: Place) -> Span:
    """Its function, or else its line."""
    document = place.document
    around = document.syntax.enclosing(place.span.start)
    if around and around.kind in CALLABLES:
        return around.span
    return Span(document.start_of(place.line), document.start_of(place.line) + len(document.line(place.line)))


def open_dispatches(subject: Subject, *, is_used: bool) -> Iterator[Occurrence]:
    """`getattr(self, verb)` may reach any method. If nothing else reaches this one, it probably does."""
    if not subject.definition.is_callable or (is_used and subject.name.startswith("_")):
        return
    classes = {place for place in (*subject.family.owners, *subject.family.above) if place.document.in_project}
    home = subject.place.document
    for document in {home, *(place.document for place in classes)} if classes or not is_used else ():
        for lookup in (each for each in subject.rules.open_lookups(document.syntax) if each.fits(subject.name)):
            place = Place(document, lookup.span)
            if lookup.owner and Place(document, lookup.owner) in classes:
                yield computed_name(place, is_likely=not is_used)
            elif not lookup.owner and not is_used and document is home:
                yield computed_name(place, is_likely=False)


def unused_member_hints(subject: Subject) -> list[Occurrence]:
    """For a member that nothing in the project uses: why is it there, if not for a library?"""
    owner = next(iter(subject.family.owners), None)
    if not owner or not (shape := type_at(owner)) or not subject.rules.knows_scopes:
        return []
    is_option_set = bool(mention_at(owner).owner)  # as `class Meta` is
    if is_option_set or shape.is_record or subject.has_foreign_base:
        return [hint(owner, f"nothing in the project uses {subject.name}, so a library may")]
    return []


def _whole_word(place: Place) -> Place:
    span = word_at(place.document.text, place.span.start, place.document.word)
    return Place(place.document, span or place.span)
