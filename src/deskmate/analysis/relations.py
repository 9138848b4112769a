"""Callers, callees, implementations, subtypes and supertypes, each with what could not be confirmed."""

import keyword
import re
from dataclasses import dataclass, field

from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.python_bindings import is_attribute
from deskmate.analysis.symbols import CALLABLES, DATA, TYPES, Outline, Symbol
from deskmate.analysis.targets import Target
from deskmate.analysis.usages import UsageFinder
from deskmate.base.tasks import gather
from deskmate.text.positions import Span

_CALL = re.compile(r"(?<!\w)(\w+)\(")
_DECLARING = re.compile(r"\b(?:def|class|func|fn|function)\s+\Z")
_KEYWORDS = ("switch", "catch", "match", "func", "function", "fn", "sizeof", "typeof", "decltype")  # beside Python's
_FUNCTION_VALUE = re.compile(r"=>|\bfunc(?:tion)?\b")
_DERIVING = re.compile(r"\s*(?:export\s+|abstract\s+)*(?:class|interface|struct|impl)\b")


@dataclass
class Related:
    confirmed: list[Place]
    unconfirmed: list[Place] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


class Relations:
    def __init__(self, navigator: Navigator, hierarchy: Hierarchy, finder: UsageFinder) -> None:
        self._navigator, self._hierarchy, self._finder = navigator, hierarchy, finder

    async def find(self, kind: str, target: Target, place: Place) -> Related:
        if kind == "callers":
            return await self._callers(target)
        if kind == "callees":
            called, sites = await self._hierarchy.callees(place)
            unresolved = [call for symbol in target.symbols for call in await self._unresolved_calls(symbol, sites)]
            if place.document.language != "python":
                more, unresolved = await self._look_up(unresolved)
                called = list({*called, *more})
            return Related(sorted(called, key=lambda found: (not found.document.in_project, found.key)), unresolved)
        if kind == "supertypes":
            return Related(await self._hierarchy.types("supertypes", place), await self._unresolved_bases(target))
        if kind == "subtypes":
            found = await self._hierarchy.types("subtypes", place)
        else:
            found = [other for other in await self._navigator.related("implementation", place) if other != place]
        if not target.symbols or target.symbols[0].kind not in TYPES:
            return Related(sorted(found))
        usages = await self._finder.find(target)
        return Related(sorted(found), [hit for hit in usages.unconfirmed if _DERIVING.match(hit.before())], usages.gaps)

    async def enclosing(self, places: list[Place]) -> list[str]:
        """The name of the function or class that each place is in."""
        documents = {place.document.path: place.document for place in places}
        outlines = dict(
            zip(documents, await gather(map(self._navigator.outline_if_any, documents.values())), strict=True)
        )
        owners = (_owner(outlines[place.document.path], place) for place in places)
        return [owner.qualified if owner else "the module" for owner in owners]

    async def _callers(self, target: Target) -> Related:
        usages = await self._finder.find(target)
        called = [place for place in usages.declarations if not is_attribute(place)] or usages.declarations
        sites = {site for found in await gather(map(self._hierarchy.call_sites, called)) for site in found}
        lines = {(site.document.path, site.line) for site in sites}
        missed = (p for p in usages.confirmed if _is_call(p) and (p.document.path, p.line) not in lines)
        sites.update([place for place in missed if not await self._navigator.declared_at(place)])
        return Related(sorted(sites), list(filter(_is_call, usages.unconfirmed)), usages.gaps)

    async def _unresolved_calls(self, symbol: Symbol, resolved: list[Place]) -> list[Place]:
        document, ends = symbol.document, {site.span.end for site in resolved}
        calls = (
            Place(document, Span(*m.span(1)))
            for m in _CALL.finditer(document.text, symbol.place.span.end, symbol.span.end)
        )
        return [
            call
            for call in calls
            if call.span.end not in ends
            and _is_call(call)
            and not keyword.iskeyword(call.text)
            and not document.prose.around(call.span.start)
        ]

    async def _look_up(self, calls: list[Place]) -> tuple[list[Place], list[Place]]:
        """A call hierarchy leaves out built-in functions, conversions, and calls inside macros."""
        calls = [call for call in calls if call.text not in _KEYWORDS]
        called, unresolved = [], []
        answers = await gather(self._navigator.related("definition", call) for call in calls)
        for call, found in zip(calls, answers, strict=True):
            symbol = await self._navigator.declared_at(found[0]) if found else None
            if symbol and symbol.kind in CALLABLES:
                called += [symbol.place] * (symbol.place != call)
            elif not symbol or symbol.kind not in (*TYPES, "EnumMember"):
                unresolved.append(call)
        return called, unresolved

    async def _unresolved_bases(self, target: Target) -> list[Place]:
        """The names in a Python class's parentheses that lead to no class."""
        if not target.place or not (found := re.match(r"\(([^)]*)", target.place.after(2000))):
            return []
        document, start = target.place.document, target.place.span.end
        names = re.compile(r"(\w+)\s*(?:,|\Z)").finditer(document.text, start + 1, start + found.end())
        bases = [Place(document, Span(*name.span(1))) for name in names]
        answers = await gather(self._navigator.related("definition", base) for base in bases)
        return [
            b
            for b, to in zip(bases, answers, strict=True)
            if all(re.match(r"\s*(from|import)\b", p.before()) for p in to)
        ]


def _owner(outline: Outline, place: Place) -> Symbol | None:
    """A function may be the value of a constant or a property."""
    symbol, at = outline.enclosing(place.span.start), place.span.start
    while symbol and symbol.kind not in CALLABLES + TYPES:
        if symbol.kind in DATA and _FUNCTION_VALUE.search(place.document.text, symbol.place.span.end, at):
            break
        symbol = symbol.parent
    return symbol


def _is_call(place: Place) -> bool:
    return place.after(1) == "(" and not _DECLARING.search(place.before())
