"""Declarations that have to keep one name, though a language server sees each as a thing of its own."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from deskmate.analysis.headers import named_bases
from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.python_bindings import attribute_set_in, is_attribute, keyword_parameter, twin_of
from deskmate.analysis.symbols import CALLABLES, TYPES, Symbol
from deskmate.base.errors import Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.lsp.requests import Direction


@dataclass
class Family:
    members: list[Place] = field(default_factory=list)
    bases: list[Symbol] = field(default_factory=list)  # the members above it, in the project
    foreign: list[Symbol] = field(default_factory=list)  # what it overrides in libraries, or the class that sets it


class Families:
    def __init__(self, pool: Pool, store: Store, navigator: Navigator, hierarchy: Hierarchy, finder: Finder) -> None:
        self._pool, self._store, self._navigator, self._hierarchy = pool, store, navigator, hierarchy
        self._finder = finder

    async def of_symbol(self, symbol: Symbol) -> Family:
        """Its overrides and what it overrides, in Python its overloads and its stub, in Go its other platforms."""
        family = await self._in_one_build(symbol)
        if symbol.document.language == "go":
            family.members += await self._other_builds(symbol)
        return family

    async def _other_builds(self, symbol: Symbol) -> list[Place]:
        """A Go package declares a name twice only in files for different platforms, which share its users."""
        home = symbol.document
        if symbol.name in ("init", "_") or not (package := _constrained_package(home)):
            return []
        documents, _ = await self._finder.mentioning(symbol.name, ["go"])
        others = [d for d in documents if d.path != home.path and _constrained_package(d) == package]
        outlines = await gather(map(self._navigator.outline, others))
        twins = [twin.place for outline in outlines for twin in outline if twin.path == symbol.path]
        # One behind a build tag that the server lacks stays unconfirmed.
        return [twin for twin in twins if await self._navigator.locate("definition", twin)]

    async def _in_one_build(self, symbol: Symbol) -> Family:
        methods = self._methods(symbol.place)
        if "implementation" in methods and len(symbol.path) > 1 and symbol.kind in ("Method", "Function"):
            return await self._by_implementation(symbol)
        if "types" not in methods:
            return Family([symbol.place])
        if symbol.parent and symbol.parent.kind in TYPES:
            return await self._of_member(symbol.parent, symbol.name)
        return Family([twin.place for twin in await self._twins([symbol])])

    async def of_place(self, place: Place) -> Family:
        """For what no outline lists: a Python attribute that methods set, or a parameter that callers can name."""
        if "types" not in self._methods(place):
            return Family()
        outline = await self._navigator.outline(place.document)
        if is_attribute(place) and (owner := outline.enclosing(place.span.start, TYPES)):
            return await self._of_member(owner, place.text)
        function = outline.enclosing(place.span.start, CALLABLES)
        if not function or keyword_parameter(function, place.text) != place:
            return Family()
        family = await self.of_symbol(function)
        if family.foreign or not all(keyword_parameter(base, place.text) for base in family.bases):
            functions = await self._twins([function])  # it is not the tree's name for that parameter
        else:
            functions = [found for found in await gather(map(self._navigator.declared_at, family.members)) if found]
        return Family([found for each in functions if (found := keyword_parameter(each, place.text))])

    async def sharing(self, owners: Sequence[Symbol], name: str) -> list[Symbol]:
        """The classes that may give an instance of these a member of that name: themselves, their bases, their
        subclasses, and the mixins of those."""
        below = {place for found in await gather(self._types("subtypes", o) for o in owners) for place in found}
        mixed = [symbol for symbol in await self._classes(_with_commas(below)) if len(named_bases(symbol)) > 1]
        above = await gather(self._types("supertypes", symbol) for symbol in (*owners, *mixed))
        return await self._classes({owner.place for owner in owners}.union(below, *above), name)

    async def _of_member(self, owner: Symbol, name: str) -> Family:
        """From class to class that has the member, until nothing new turns up."""
        pending = await self._twins([owner])
        holders = {holder.place: holder for holder in pending}
        while pending and not name.startswith("__"):  # a constructor or a private name is each class's own
            found = [s for s in await self.sharing(pending, name) if s.place not in holders and members_of(s, name)]
            pending = await self._twins([symbol for symbol in found if symbol.document.in_project])
            holders |= {holder.place: holder for holder in (*found, *pending)}
        above = set(await self._types("supertypes", owner)) if len(holders) > 1 else set()
        family = Family()
        for holder in holders.values():
            declared = [child for child in holder.children if child.name == name][:1]
            if not holder.document.in_project:
                family.foreign += declared or [holder]
                continue
            family.members += members_of(holder, name)
            family.bases += declared if holder.place in above else ()
        return family

    async def _twins(self, symbols: Sequence[Symbol]) -> list[Symbol]:
        """The symbols, with what has the same path in their file, or in its stub or source."""
        paths = {path for symbol in symbols for path in (symbol.document.path, twin_of(symbol.document.path))}
        documents = [document for path in sorted(paths) if path and (document := self._store.find(path))]
        outlines = await gather(map(self._navigator.outline, documents))
        by_path = {document.path: outline for document, outline in zip(documents, outlines, strict=True)}
        twins = {symbol.place: symbol for symbol in symbols}
        for symbol in (symbol for symbol in symbols if not symbol.local):
            for path in by_path.keys() & {symbol.document.path, twin_of(symbol.document.path)}:
                twins |= {twin.place: twin for twin in by_path[path].named(symbol.path) if twin.path == symbol.path}
        return list(twins.values())

    async def _by_implementation(self, symbol: Symbol) -> Family:
        """A method of an interface or trait, or a virtual one, and all that implement it."""
        members, pending = {symbol.place: symbol}, [symbol]
        foreign: list[Symbol] = []
        while pending:
            kin = [other for found in await gather(map(self._kin, pending)) for other in found]
            foreign += [other for other in kin if not other.document.in_project]
            pending = list({s.place: s for s in kin if s.document.in_project and s.place not in members}.values())
            members |= {member.place: member for member in pending}
        bases = [member for member in members.values() if _is_abstract(member) and member.path != symbol.path]
        return Family(list(members), bases, foreign)

    async def _kin(self, member: Symbol) -> list[Symbol]:
        locations = await self._navigator.locate("implementation", member.place)
        if member.document.language == "go":  # from a concrete method, `implementation` leads up to interfaces
            places = self._navigator.places(locations, defining=not _is_abstract(member))
            foreign = [place for place in places if not place.document.in_project and not _is_abstract(member)]
            places = [place for place in places if place.document.in_project] + foreign[:1]
        else:
            places = [place for place in self._navigator.places(locations) if place.document.in_project]
            with contextlib.suppress(Unsupported):
                places += await self._navigator.related("declaration", member.place)
        kin = [symbol for symbol in await gather(map(self._navigator.declared_at, places)) if symbol]
        if member.document.language in ("c", "cpp") and member.parent and member.parent.kind in TYPES:
            above = await self._classes(await self._types("supertypes", member.parent), member.name)
            kin += (child for base in above for child in base.children if _is_abstract(child))
        return [symbol for symbol in kin if symbol.name == member.name]

    def _methods(self, place: Place) -> set[str | None]:
        return {server.spec.navigation.overrides_by for server in self._pool.for_language(place.document.language)}

    async def _types(self, direction: Direction, owner: Symbol) -> list[Place]:
        try:
            return await self._hierarchy.types(direction, owner.place)
        except Unsupported:  # a class that the server cannot make out, say for its decorator
            return []

    async def _classes(self, places: Iterable[Place], word: str = "") -> list[Symbol]:
        """Only from files that hold the word."""
        wanted = set(places)
        documents = {place.document.path: place.document for place in sorted(wanted) if word in place.document.text}
        outlines = await gather(map(self._navigator.outline, documents.values()))
        return [symbol for outline in outlines for symbol in outline if symbol.kind in TYPES and symbol.place in wanted]


def members_of(owner: Symbol, name: str) -> list[Place]:
    """Where a class declares a member, and where its methods first set it."""
    declared = [child.place for child in owner.children if child.name == name]
    return declared + ([found] if (found := attribute_set_in(owner, name)) else [])


def _constrained_package(document: Document) -> tuple[str, str] | None:
    """The folder and the package of a Go file that may be left out of some builds."""
    folder, name = os.path.split(document.path)
    package = re.search(r"^package (\w+)", document.text, re.MULTILINE)
    head = document.text[: package.start()] if package else ""
    constrained = "_" in name.removesuffix("_test.go") or "//go:build" in head
    return (folder, package[1]) if package and constrained and "//go:build ignore" not in head else None


def _with_commas(classes: Iterable[Place]) -> list[Place]:
    """Spares the outline of each class that plainly has one base."""
    return [place for place in classes if not re.match(r"\([\w.]+\):", place.after())]


def _is_abstract(method: Symbol) -> bool:
    """Whether other methods can stand in for it."""
    if method.document.language in ("c", "cpp"):
        return bool(re.search(r"\b(?:virtual|override)\b", method.document.slice(method.span).partition("{")[0]))
    return bool(method.parent and method.parent.kind == "Interface")
