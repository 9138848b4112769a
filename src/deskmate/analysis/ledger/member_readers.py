"""What reads a member without spelling its name: `JSON.stringify(till)`, `api[verb]`, a library, a tool."""

import os
from collections.abc import Callable

from deskmate.analysis.ledger.ledgers import Ledger
from deskmate.analysis.ledger.object_routes import ObjectRoutes, Stop
from deskmate.analysis.ledger.occurrences import COMPUTED, Occurrence, hint, unconfirmed
from deskmate.analysis.ledger.sources import members_of, mention_at, mentions_in, signature_at, type_at
from deskmate.analysis.ledger.subjects import Subject
from deskmate.analysis.places import Place
from deskmate.documents.document import Document
from deskmate.languages.files import joined
from deskmate.languages.mentions import Kind, Role, Use
from deskmate.languages.object_flows import ITEM, RESULT, Fate, ObjectSyntax

_SHOWN = 3
_A_CUSTOM = 3  # methods with one prefix
_REASONS = {
    Fate.LOADED: "the object is made from data, which has the old name",
    Fate.LISTED: "this reads the names of all its members",
    Fate.EMPTIED: "this reads all its members",
    Fate.INDEXED: COMPUTED,
    Fate.DERIVED: "a library's class, which may use the member",
    Fate.PASSED: "a library is given the object, and may read the member",
    Fate.EXPORTED: "a tool or a framework may read this export by its name",
}


async def member_readers(ledger: Ledger, *, is_deleted: bool) -> list[Occurrence]:
    """A few of the likeliest. They take more lookups than the ledger does, so only a change asks for them."""
    if not ledger.lookups.served or ledger.subject.is_scoped:
        return []
    syntax = ledger.subject.rules.objects
    if syntax:
        return await _Readers(ledger, syntax, is_deleted).find()
    callers = _library_callers(ledger)
    if is_deleted:
        return callers + await _registries(ledger)
    return [hint(each.place, each.reason) for each in callers]  # it may well find the new name too


def fitted_interfaces(subject: Subject, doubt: Callable[[Place, str], Occurrence]) -> list[Occurrence]:
    """Where a type implements an interface by its shape, a library may ask any value whether it does."""
    fitted = subject.family.foreign[:1] if subject.rules.implements_by_shape else []
    around = filter(None, (each.document.syntax.enclosing(each.span.start) for each in fitted))
    return [doubt(subject.place, f"it fits {'.'.join(each.path)}, which a library may ask for") for each in around]


async def _registries(ledger: Ledger) -> list[Occurrence]:
    """Where a base is told of each class that derives from it, and stores that or passes it on."""
    subject, hook_name = ledger.subject, ledger.subject.rules.values.subclass_initializer
    bases = await ledger.lookups.types("supertypes", [subject.place]) if hook_name and type_at(subject.place) else []
    found = []
    for base in (each for each in bases if each.document.in_project):
        hooks = (signature_at(Place(base.document, each.span)) for each in members_of(base, hook_name))
        for hook in filter(None, hooks):
            uses = mentions_in(base.document, next(iter(hook.parameters), "")).values()
            stored = (each.span for each in uses if each.use is Use.VALUE and hook.span.holds(each.span.start))
            found += [unconfirmed(Place(base.document, span), "this keeps its subclasses") for span in stored]
    return found


def _library_callers(ledger: Ledger) -> list[Occurrence]:
    """A public method that the project never calls may be there for a library that is given its object. That is
    likely if it starts as others do, such as `p_sum` and `p_product`."""
    subject, family = ledger.subject, ledger.subject.family
    is_used = bool(ledger.uses())
    if subject.kind is not Kind.MEMBER or not subject.definition.is_callable or subject.name.startswith("_") or is_used:
        return []
    prefix = subject.name.partition("_")[0] + "_"
    members = (name for shape in filter(None, map(type_at, family.owners)) for name in shape.members)
    doubt = unconfirmed if sum(name.startswith(prefix) for name in members) >= _A_CUSTOM else hint
    return [
        doubt(Place(owner.document, span), _REASONS[Fate.PASSED])
        for owner in family.classes
        for span, module in subject.rules.handovers(owner.document.syntax, owner.span)
        if _may_search_objects(ledger, module, owner.document.path)
    ][:_SHOWN]


def _may_search_objects(ledger: Ledger, imported: str, importer: str) -> bool:
    """Any library may. A module of the project, such as the copy of a library, does if it lists members."""
    origins = ledger.origins
    if origins.is_outside(imported, importer):
        return not origins.is_standard(imported, importer)
    resolve = origins.modules.resolve
    files = resolve(imported, importer) or resolve(imported.rpartition(".")[0], importer)
    homes = filter(None, map(origins.find, files))
    uses = (
        each for home in homes for word in ledger.subject.rules.listers for each in mentions_in(home, word).values()
    )
    return any(each.role in (Role.VARIABLE, Role.MEMBER) and not each.scope and not each.binds for each in uses)


async def computed_imports_of(home: Document, ledger: Ledger) -> list[Occurrence]:
    """The first that may lead to a module."""
    if not (syntax := ledger.subject.rules.objects):
        return []
    for document in await ledger.lookups.matching(syntax.computed_import_pattern):
        folder = os.path.dirname(document.path)
        for span, start in syntax.computed_imports(document.syntax) if document.path != home.path else ():
            if home.path.startswith(joined(folder, start) if start.startswith(".") else folder):
                return [hint(Place(document, span), "a computed import that may be of its module")]
    return []


class _Readers:
    def __init__(self, ledger: Ledger, syntax: ObjectSyntax, is_deleted: bool) -> None:
        self._ledger, self._subject, self._lookups, self._syntax = ledger, ledger.subject, ledger.lookups, syntax
        self._routes, self._is_deleted = ObjectRoutes(syntax, ledger.lookups, ledger.origins), is_deleted
        self._uses = ledger.uses()
        self._is_local = all(use.document.path == ledger.subject.place.document.path for use in self._uses)

    async def find(self) -> list[Occurrence]:
        subject, home = self._subject, self._subject.place.document
        exports = [use for use in self._uses if use.document.path == home.path and mention_at(use).role is Role.IMPORT]
        stops = await self._routes.follow([*subject.family.members, *exports])
        found: dict[str, Occurrence] = {}
        for fate, reason in _REASONS.items():
            for stop in (stop for stop in stops if stop.fate is fate):
                if len(found) < _SHOWN and await self._may_read(stop):
                    found.setdefault(stop.place.label, hint(stop.place, reason))
        is_exported = any(stop.fate is Fate.EXPORTED and not stop.wrapping for stop in stops)
        return [
            *found.values(),
            *(await computed_imports_of(home, self._ledger) if is_exported and self._is_local else ()),
        ]

    async def _may_read(self, stop: Stop) -> bool:
        subject = self._subject
        is_method = subject.kind is Kind.MEMBER and subject.definition.is_callable
        match stop.fate:
            case Fate.LOADED | Fate.LISTED:
                return not is_method
            case Fate.EMPTIED:
                return self._is_deleted and not is_method
            case Fate.DERIVED:
                return await self._routes.is_foreign(stop.place) and await self._may_be_the_bases(stop.place)
            case Fate.PASSED:
                is_an_option = not stop.wrapping or not (is_method or {ITEM, RESULT}.intersection(stop.wrapping))
                return is_an_option and await self._routes.is_foreign(stop.place)
            case Fate.EXPORTED:
                return self._is_local and self._syntax.is_read_by_a_tool(stop.place.document.path, subject.name)
        return True

    async def _may_be_the_bases(self, base: Place) -> bool:
        """One that the project never reads is there for someone else."""
        shapes = filter(None, map(type_at, await self._lookups.related("definition", base)))
        return not self._uses or any(self._subject.name in shape.members for shape in shapes)
