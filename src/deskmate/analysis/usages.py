"""Every use of a symbol.

No language server is complete on dynamic code, so its references are checked against a text search: each other
occurrence of the name is either in prose, resolves to something else, or is reported as unconfirmed.
"""

import contextlib
import os
import re
from dataclasses import dataclass, field

from deskmate.analysis.families import Families, Family
from deskmate.analysis.hierarchy import Hierarchy
from deskmate.analysis.mentions import in_import, is_required
from deskmate.analysis.navigation import Navigator
from deskmate.analysis.places import Place
from deskmate.analysis.python_mangling import is_private, mangled, private_names, spelled_out
from deskmate.analysis.symbols import CALLABLES, TYPES, Symbol
from deskmate.analysis.targets import Target, Targets
from deskmate.base.errors import BadInput, NotOffered, Shifted, Unsupported
from deskmate.base.tasks import gather
from deskmate.documents.document import Document
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.lsp.pool import Pool
from deskmate.lsp.values import Location
from deskmate.sync.barrier import Barrier
from deskmate.text.filetypes import guests_of
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_LOOKUP_LIMIT = 4000
_CALL_LENGTH = 2000
_BUILT = re.compile(r"[/\\](?:dist|build|out)[/\\].*\.d\.[cm]?ts\Z")
_BRACKET = re.compile(r"(\w*)\((?:\s*(?:\w+\.)*(\w+)\s*,)?|\)")  # the first argument too, for `partial(f, key=1)`
_ALIAS = re.compile(r"\s+as\s+([\w$]+)")
_IMPORTED = re.compile(r"\s*(?:(?:from|import)\b|[\w\s,]*\Z)")
_EXPORTS = re.compile(r"^__all__\b[^\n(\[]*(?:\[str\]\s*=\s*)?[(\[][^)\]]*", re.MULTILINE)


@dataclass
class Usages:
    name: str
    declarations: list[Place]
    family: Family | None = None
    confirmed: set[Place] = field(default_factory=set)  # an alias's uses have the alias as their text
    unconfirmed: set[Place] = field(default_factory=set)
    elsewhere: int = 0  # the same name, resolved to something else
    in_prose: int = 0
    mangled: list[str] = field(default_factory=list)  # each `_Class__name` that depends on it; its uses are unconfirmed
    gaps: list[str] = field(default_factory=list)  # why the lists may be incomplete


@dataclass
class _Local:
    function: Symbol
    callees: set[str]  # the names that it is called by

    def reaches(self, place: Place) -> bool:
        """Whether a mention could mean the local name: it is in the function, or is a keyword in a call of it."""
        text, start = place.document.text, place.span.start
        if place.document.path == self.function.document.path and self.function.span.holds(start):
            return not place.before().endswith(".")
        if not re.match(r"\s*=(?!=)", place.after()):
            return False
        depth = 0
        for bracket in reversed(list(_BRACKET.finditer(text[max(0, start - _CALL_LENGTH) : start]))):
            depth += 1 if bracket[0] == ")" else -1
            if depth < 0:
                return not self.callees.isdisjoint(bracket.groups())
        return False


class UsageFinder:
    def __init__(
        self,
        targets: Targets,
        navigator: Navigator,
        hierarchy: Hierarchy,
        families: Families,
        finder: Finder,
        pool: Pool,
        store: Store,
        barrier: Barrier,
    ) -> None:
        self._targets, self._navigator, self._hierarchy, self._families = targets, navigator, hierarchy, families
        self._finder, self._pool, self._store, self._barrier = finder, pool, store, barrier

    async def find(self, target: Target) -> Usages:
        target = await self._targets.declaration(target)
        place = target.place or self._module(target.path)
        usages = Usages(place.text or _module_name(target.path), [s.place for s in target.symbols] or [place])
        servers = await self._pool.offering("referencesProvider", place.document)
        languages = {language for server in servers for language in server.spec.languages}

        async def ask() -> None:
            if target.place:
                families, symbols = self._families, target.symbols
                usages.family = await (families.of_symbol(symbols[0]) if symbols else families.of_place(target.place))
                usages.declarations = list(dict.fromkeys(usages.declarations + usages.family.members))
                await self._add_references(usages, usages.declarations)

        await gather([self._finder.containing(usages.name, languages), ask()])  # the search is kept for `mentioning`
        loaded = (found.document for found in usages.confirmed)
        documents, unread = await self._finder.mentioning(usages.name, languages, loaded)
        usages.gaps += [f"{os.path.basename(path)} has the name but is too large or not text" for path in unread]
        local = None if target.symbols else await self._local_to(place, usages)
        await self._sort_mentions(usages, documents, local)
        if not local and not any(symbol.local for symbol in target.symbols):
            await self._add_guests(usages, guests_of(place.document.language) - languages)
        await self._follow_aliases(usages)
        _add_exports(usages)
        if place.document.language == "python":
            await self._add_mangled(usages, place, target.symbols)
        return usages

    def _module(self, path: str) -> Place:
        if not path.endswith((".py", ".pyi")):
            raise BadInput("name a symbol, such as Till.total, shop.py#total or shop.py:120#total")
        return Place(self._store.get(path), Span(0, 0))

    async def _add_references(self, usages: Usages, places: list[Place]) -> None:
        answers = await gather(self._navigator.related("references", place) for place in places)
        for asked, found in zip(places, answers, strict=True):
            odd = [place for place in found if place.text != usages.name] + [asked] * (asked not in found)
            if any(self._barrier.has_moved_on(place.document.path) for place in odd):
                raise Shifted("a file changed while its usages were listed")
            usages.confirmed.update(place for place in found if place.document.in_project)
        usages.confirmed.update(place for place in places if place.document.in_project)

    async def _add_guests(self, usages: Usages, kinds: set[str]) -> None:
        """Uses in files that the server does not read, such as a Vue component or a table of X macros."""
        documents = (await self._finder.mentioning(usages.name, kinds))[0] if kinds else []
        for document in documents:
            spans = occurrences(document.text, usages.name, None, document.word)
            usages.unconfirmed |= {Place(document, span) for span in spans} - usages.confirmed

    async def _definitions(self, place: Place) -> list[Location]:
        with contextlib.suppress(NotOffered):
            return await self._navigator.locate("definition", place)
        return []

    async def _local_to(self, place: Place, usages: Usages) -> _Local | None:
        """If this is a parameter or a local variable."""
        before = place.before()
        if not usages.confirmed or before.endswith((".", "->")) or place.text == "" or "import" in before.split():
            return None
        function = (await self._navigator.outline_if_any(place.document)).enclosing(place.span.start, CALLABLES + TYPES)
        if not function or function.kind in TYPES or re.search(r"\bglobal\b", place.document.slice(function.span)):
            return None
        callees = {function.name}
        if function.parent and function.name == "__init__":
            callees.add(function.parent.name)
            with contextlib.suppress(Unsupported):  # a subclass may pass its keywords on
                callees.update(found.text for found in await self._hierarchy.types("subtypes", function.parent.place))
        return _Local(function, callees)

    async def _sort_mentions(self, usages: Usages, documents: list[Document], local: _Local | None) -> None:
        known = {place.key for place in usages.confirmed}
        in_code = []
        for document in documents:
            for span in occurrences(document.text, usages.name, None, document.word):
                if (document.path, span.start) in known or (local and not local.reaches(Place(document, span))):
                    continue
                if document.prose.around(span.start) and not _exports_a_starred(Place(document, span)):
                    usages.in_prose += 1
                else:
                    in_code.append(Place(document, span))
        if skipped := in_code[_LOOKUP_LIMIT:]:
            usages.unconfirmed.update(skipped)
            usages.gaps.append(f"the name is so common that {len(skipped)} of the unconfirmed were not looked up")
        answers = await gather(map(self._definitions, in_code[:_LOOKUP_LIMIT]))
        pending = {}
        ours = usages.confirmed | set(usages.declarations)
        paths = {place.document.path for place in (*ours, *in_code)}
        # The server may have had another text of these, so its "no" counts for nothing there.
        moved = set(filter(self._barrier.has_moved_on, {place.document.path for place in in_code}))
        for place, locations in zip(in_code, answers, strict=False):
            definitions = self._navigator.places(where for where in locations if where.path in paths)
            if ours.intersection(definitions):
                usages.confirmed.add(place)
            elif locations and place.document.path not in moved and not _is_dead_end(place, definitions, locations):
                pending[place] = definitions
            else:
                usages.unconfirmed.add(place)
        for place, definitions in pending.items():
            if usages.unconfirmed.intersection(definitions):  # it leads to an import that itself leads nowhere
                usages.unconfirmed.add(place)
            else:
                usages.elsewhere += 1
        for name in sorted({place.document.name for place in usages.unconfirmed if place.document.path in moved}):
            usages.gaps.append(f"{name} changed during the search; ask again to have its mentions confirmed")

    async def _add_mangled(self, usages: Usages, place: Place, symbols: tuple[Symbol, ...]) -> None:
        """For a private member, or a class that has some."""
        classes = (symbol for symbol in symbols if symbol.kind in TYPES)
        spellings = {mangled(usages.name, name) for symbol in classes for name in private_names(symbol)}
        if is_private(usages.name):
            owners = (s for s in await self._navigator.outline(place.document) if s.kind in TYPES and s.place != place)
            around = [owner for owner in owners if owner.span.holds(place.span.start)]
            spellings.update(mangled(owner.name, usages.name) for owner in around[-1:])
        usages.mangled = sorted(spellings)
        for spelling in usages.mangled:
            documents, _ = await self._finder.mentioning(spelling, ["python"])
            usages.unconfirmed.update(found for document in documents for found in spelled_out(document, spelling))
            usages.confirmed -= usages.unconfirmed

    async def _follow_aliases(self, usages: Usages) -> None:
        """Servers stop at `import name as alias`."""
        done: set[Place] = set()
        while fresh := usages.confirmed - done:
            done |= fresh
            named = {alias: place for place in fresh if (alias := _alias_of(place))}
            answers = await gather(self._navigator.related("references", alias) for alias in named)
            for alias, found in zip(named, answers, strict=True):
                usages.confirmed.update(
                    p for p in found if p.document.in_project and (p != alias or p.text == usages.name)
                )


def _is_dead_end(place: Place, definitions: list[Place], locations: list[Location]) -> bool:
    """An import that TypeScript cannot follow is its own definition. One that leads to a package's built
    declarations, in the same repository, may well mean the source that they were built from."""
    document, start = place.document, place.span.start
    if definitions == [place]:
        return is_required(document, start) or in_import(document, start)
    return all(_BUILT.search(where.path) and "node_modules" not in where.path for where in locations)


def _module_name(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "__init__" else name


def _alias_of(place: Place) -> Place | None:
    found = _ALIAS.match(place.document.text, place.span.end)
    if found and place.document.language != "python":
        named = found[1] not in ("default", "_") and in_import(place.document, place.span.start)
        return Place(place.document, Span(*found.span(1))) if named else None
    if not found or not _IMPORTED.match(before := place.before()) or re.match(r"\s*(except|with|async|case)\b", before):
        return None
    return Place(place.document, Span(*found.span(1)))


def _add_exports(usages: Usages) -> None:
    """A string in `__all__` names the symbol if the module declares or imports it under that name."""
    exporting = {document for document in {place.document for place in usages.confirmed} if "__all__" in document.text}
    named = (place for place in usages.confirmed if place.document in exporting and place.text == usages.name)
    for document in {place.document.path: place.document for place in named if _binds(place)}.values():
        for exports in _EXPORTS.finditer(document.text):
            for span in occurrences(document.text, usages.name, Span(*exports.span())):
                quoted = document.prose.around(span.start) == (span.start - 1, span.end + 1)
                if quoted and (place := Place(document, span)) not in usages.confirmed:
                    usages.confirmed.add(place)
                    usages.unconfirmed.discard(place)
                    usages.in_prose -= not _exports_a_starred(place)


def _exports_a_starred(place: Place) -> bool:
    """Whether this is a string in `__all__`, in a module that may have the name from `import *`."""
    text, (start, end) = place.document.text, place.span
    if "__all__" not in text or "import *" not in text or place.document.prose.around(start) != (start - 1, end + 1):
        return False
    return any(exports.start() < start < exports.end() for exports in _EXPORTS.finditer(text))


def _binds(place: Place) -> bool:
    """Whether this mention gives the module a top-level name."""
    before = place.before()
    if _ALIAS.match(place.after()):
        return False
    if re.fullmatch(r"(?:(?:async )?def |class |type )?|\s*from\s.*\bimport\b.*|\s*import\s.*", before):
        return True
    opening = place.document.text.rfind("(", 0, place.span.start)
    inside = opening >= 0 and ")" not in place.document.text[opening : place.span.start]
    return inside and place.document.text[max(0, opening - 8) : opening].rstrip().endswith("import")
