"""Callers, callees, implementations, subtypes and supertypes, each with what could not be confirmed."""

from dataclasses import dataclass, field

from deskmate.analysis.headers import named_bases
from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.ledger.ledgers import Ledgers
from deskmate.analysis.ledger.occurrences import Occurrence, Verdict, unconfirmed
from deskmate.analysis.ledger.sources import mention_at
from deskmate.analysis.ledger.spellings import module_uses
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.symbols import CALLABLES, DATA, TYPES, Outline, Symbol
from deskmate.analysis.targets import Target
from deskmate.base.tasks import gather
from deskmate.languages.mentions import Role
from deskmate.languages.registry import rules_for
from deskmate.text.positions import Span

_UNRESOLVED = "the language server cannot resolve these"
_FUNCTION_VALUES = ("arrow_function", "function_expression", "func_literal", "lambda", "closure_expression")


@dataclass
class Related:
    """The answer to one of these questions."""

    confirmed: list[Place]
    unconfirmed: list[Occurrence] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    other_uses: list[Place] = field(default_factory=list)  # of callers: where it is read or passed on instead


class Relations:
    """A server's hierarchies, checked against the ledger and the syntax."""

    def __init__(self, navigator: Navigator, hierarchy: Hierarchy, ledgers: Ledgers) -> None:
        self._navigator, self._hierarchy, self._ledgers = navigator, hierarchy, ledgers

    async def find(self, kind: str, target: Target, place: Place) -> Related:
        if kind == "callers":
            return await self._callers(target)
        if kind == "callees":
            return await self._callees(target, place)
        if kind == "supertypes":
            return Related(await self._hierarchy.types("supertypes", place), await self._unresolved_bases(target))
        if kind == "subtypes":
            found = await self._hierarchy.types("subtypes", place)
        else:
            found = [other for other in await self._navigator.related("implementation", place) if other != place]
        if not target.symbols or target.symbols[0].kind not in TYPES:
            components = await self._components(target, place) if kind == "implementations" else []
            return Related(sorted(found + components))
        ledger = await self._ledgers.of(target)
        deriving = [hit for hit in ledger.having(Verdict.UNCONFIRMED) if _is_in_a_types_header(hit.place)]
        return Related(sorted(found), deriving, ledger.gaps)

    async def enclosing(self, places: list[Place]) -> list[str]:
        """The name of the function or class that each place is in. Empty at the top of a file."""
        return [owner.qualified if owner else "" for owner in await self.owners(places)]

    async def owners(self, places: list[Place]) -> list[Symbol | None]:
        """The function or class that each place is in."""
        documents = {place.document.path: place.document for place in places}
        parsed = [document for document in documents.values() if document.syntax.language.is_code]
        found = await gather(map(self._navigator.outline_if_any, parsed))
        outlines = {document.path: outline for document, outline in zip(parsed, found, strict=True)}
        return [_owner(outlines.get(place.document.path), place) for place in places]

    async def _components(self, target: Target, method: Place) -> list[Place]:
        """The fields of records that implement a method."""
        rules = rules_for(method.document.language)
        if not rules.has_overloads or rules.is_a_component(method.document.syntax, method.span):
            return []
        members = (await self._ledgers.of(target)).subject.family.members
        return [each for each in members if rules.is_a_component(each.document.syntax, each.span)]

    async def _callers(self, target: Target) -> Related:
        ledger = await self._ledgers.of(target)
        declarations, sites = ledger.subject.family.members, set[Place]()
        if ledger.lookups.served:
            called = [place for place in declarations if not mention_at(place).is_assignment] or declarations
            sites = {site for found in await gather(map(self._hierarchy.call_sites, called)) for site in found}
        lines = {(site.document.path, site.line) for site in sites}
        imported = (each.place for each in await module_uses(ledger.subject, ledger.lookups, ledger.origins))
        uses = sorted({*ledger.places(Verdict.CONFIRMED), *imported})
        sites.update(use for use in uses if (use.document.path, use.line) not in lines and _is_call(use))
        doubtful = [hit for hit in ledger.having(Verdict.UNCONFIRMED) if _is_call(hit.place)]
        others = [use for use in uses if (use.document.path, use.line) not in lines and use not in sites]
        others = [use for use in others if use not in declarations]
        return Related(sorted(sites), doubtful, [*ledger.gaps, *filter(None, [ledger.no_server])], others)

    async def _callees(self, target: Target, place: Place) -> Related:
        called, sites = await self._hierarchy.callees(place)
        ends = {site.span.end for site in sites}
        calls = [call for symbol in target.symbols for call in _calls_in(symbol) if call.span.end not in ends]
        if not rules_for(place.document.language).knows_scopes:
            more, calls = await self._look_up(calls)
            called = list({*called, *more})
        called.sort(key=lambda found: (not found.document.in_project, found.key))
        return Related(called, [unconfirmed(call, _UNRESOLVED) for call in calls])

    async def _look_up(self, calls: list[Place]) -> tuple[list[Place], list[Place]]:
        """A call hierarchy leaves out built-in functions, conversions, and calls inside macros."""
        called, unresolved = [], []
        answers = await gather(self._navigator.related("definition", call) for call in calls)
        for call, found in zip(calls, answers, strict=True):
            symbol = await self._navigator.declared_at(found[0]) if found else None
            if symbol and symbol.kind in CALLABLES:
                called += [symbol.place] if symbol.place != call else []
            elif not symbol or symbol.kind not in (*TYPES, "EnumMember"):
                unresolved.append(call)
        return called, unresolved

    async def _unresolved_bases(self, target: Target) -> list[Occurrence]:
        """The names in a class's header that lead to no class."""
        bases = [base for symbol in target.symbols[:1] for base in named_bases(symbol)]
        answers = await gather(self._navigator.related("definition", base) for base in bases)
        return [
            unconfirmed(base, _UNRESOLVED)
            for base, found in zip(bases, answers, strict=True)
            if all(mention_at(each).role is Role.IMPORT or mention_at(each).module for each in found)
        ]


def _owner(outline: Outline | None, place: Place) -> Symbol | None:
    """A function may be the value of a constant or a property."""
    symbol = outline.enclosing(place.span.start) if outline else None
    if symbol and symbol.place == place:
        symbol = symbol.parent
    while symbol and symbol.kind not in CALLABLES + TYPES:
        node = place.document.syntax.node_at(place.span)
        function = node.closest(*_FUNCTION_VALUES) if node else None
        if symbol.kind in DATA and function and symbol.span.holds(function.start):
            break
        symbol = symbol.parent
    return symbol


def _calls_in(symbol: Symbol) -> list[Place]:
    document, body = symbol.document, Span(symbol.place.span.end, symbol.span.end)
    words = (Place(document, Span(*word.span())) for word in document.word.finditer(document.text, *body))
    return [word for word in words if _is_call(word)]


def _is_call(place: Place) -> bool:
    """A name before a parenthesis, which is no keyword, declaration or prose."""
    source, start = place.document.syntax, place.span.start
    if place.after(1) != "(" or source.prose_at(start):
        return False
    node, around = source.node_at(place.span), source.enclosing(start)
    return (not node or node.is_named) and not (around and around.name_span.holds(start))


def _is_in_a_types_header(place: Place) -> bool:
    around = place.document.syntax.enclosing(place.span.start)
    if not around or not (around.kind in TYPES or around.extends):
        return False
    return place.span.start < (around.body_start or around.span.end)
