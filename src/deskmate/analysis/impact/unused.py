"""Symbols that nothing uses."""

import asyncio
import time
from dataclasses import dataclass, field

from deskmate.analysis.impact.edges import VERTICES_AT_ONCE, NameEdges, When
from deskmate.analysis.impact.loading import SuiteFiles
from deskmate.analysis.impact.vertices import LoadedUnits, UnitFile, UnitLoader, Vertex
from deskmate.analysis.ledger.ledgers import Ledgers
from deskmate.analysis.ledger.member_readers import member_readers
from deskmate.analysis.ledger.occurrences import Suspicion, Verdict
from deskmate.analysis.symbols import Symbol, parsed_outlines
from deskmate.analysis.targets import Target
from deskmate.base.activity import patience_left
from deskmate.base.errors import BadInput, Rejected, Unsupported
from deskmate.base.tasks import in_turns
from deskmate.documents.document import is_installed
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.index.unindexed import WAIT_SECONDS
from deskmate.index.uses import UNITS
from deskmate.languages.calling.units import Form, Sort, Trigger
from deskmate.languages.files import relative_path
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.registry import rules_for
from deskmate.syntax.table import language_for
from deskmate.wire.roots import within

_MOST_FILES = 3000
_SECONDS = 10  # for ledgers
_MOST_NAMESAKE_USES = 12  # with more, one is hardly ever left with none


@dataclass
class Unused:
    """`symbols` has for each whether it is private."""

    symbols: dict[Symbol, bool] = field(default_factory=dict)
    examined: int = 0
    spared: int = 0  # nothing names them, but something outside the project's code may use them
    unchecked: list[str] = field(default_factory=list)  # the file of each symbol that there was no time for
    gaps: list[str] = field(default_factory=list)


class UnusedSymbols:
    """Names sort out what is plainly used. Only the ledger says that a symbol is not."""

    def __init__(
        self,
        loader: UnitLoader,
        ledgers: Ledgers,
        store: Store,
        project: ProjectFiles,
        suite: SuiteFiles,
        finder: Finder,
    ) -> None:
        self._finder = finder
        self._loader, self._ledgers, self._store, self._project, self._suite = loader, ledgers, store, project, suite

    async def within(self, target: Target) -> Unused:
        """In a folder, a file or a symbol."""
        paths = await asyncio.to_thread(self._sources, target.path, self._project.paths())
        units = await self._loader.open(set(paths), [], WAIT_SECONDS)
        files = [file async for path in in_turns(paths) if (file := await units.file_at(path))]
        vertices = [each for file in files for each in file.vertices if each.unit.path and _is_in(each, target)]
        edges, unused = NameEdges(units), Unused(examined=len(vertices))
        for start in range(0, len(vertices), VERTICES_AT_ONCE):
            await edges.prepare(vertices[start : start + VERTICES_AT_ONCE])
            await asyncio.sleep(0)
        await units.load(hook for file in files for hook in file.customs.listings)
        doubts = {each: count async for each in in_turns(vertices) if (count := _doubt(each, units, edges)) is not None}
        unused.gaps = units.gaps
        if len(files) < len(paths) and not unused.gaps:
            unused.gaps.append(f"{len(paths) - len(files)} of its files could not be read")
        ends = time.monotonic() + min(_SECONDS, patience_left() / 2)
        likeliest_first = sorted(doubts, key=lambda each: (doubts[each], not each.unit.name.startswith("_")))
        async for vertex in in_turns(likeliest_first):
            if _is_called_unseen(vertex, units, edges):
                unused.spared += not doubts[vertex]
            elif time.monotonic() > ends:
                unused.unchecked.append(vertex.file.name)
            else:
                await self._examine(vertex, units, unused)
        listed = unused.symbols
        unused.symbols = {
            each: listed[each] for each in sorted(listed, key=lambda s: s.place) if each.parent not in listed
        }
        unused.gaps = list(dict.fromkeys(unused.gaps))
        return unused

    def _sources(self, top: str, every: set[str]) -> list[str]:
        tree, policy = self._project.tree, self._project.policy
        inside = [path for path in every if within(path, top) and path not in tree.links]
        inside = [path for path in inside if not is_installed(relative_path(path, top))]
        paths = [
            path for path in inside if UNITS.covers(language_for(tree.language_of(path))) and not policy.denial(path)
        ]
        paths = sorted(path for path in paths if not rules_for(tree.language_of(path)).is_stub(path))
        if not paths:
            raise Unsupported("kind=unused needs source files of the project, in a language with a grammar")
        if len(paths) > _MOST_FILES:
            raise BadInput(
                f"that is {len(paths)} source files, and the limit is {_MOST_FILES}; name a folder inside it"
            )
        return paths

    async def _examine(self, vertex: Vertex, units: LoadedUnits, unused: Unused) -> None:
        symbols = await self._symbols(vertex.file, vertex.unit.path, units)
        if not symbols or symbols[0] in unused.symbols:
            return
        source, customs = symbols[0].document.syntax, vertex.file.customs
        is_private = customs.is_private(source, symbols[0].declaration)
        is_loaded = not is_private and await self._is_loaded_by_name(vertex, symbols[0].document.path)
        is_shared = any(each.declaration.statement or each.extends for each in symbols)
        if is_loaded or is_shared or any(customs.is_entry(source, each.declaration) for each in symbols):
            unused.spared += 1
            return
        try:
            ledger = await self._ledgers.of_declaration(Target.of(*symbols))
        except (Unsupported, Rejected):
            unused.unchecked.append(vertex.file.name)
            return
        unused.gaps += ledger.gaps
        subject, family = ledger.subject, ledger.subject.family
        for found in ledger.occurrences:
            place = found.place
            is_own = any(
                each.document.path == place.document.path and each.span.holds(place.span.start) for each in symbols
            )
            is_use = found.verdict in (Verdict.CONFIRMED, Verdict.UNCONFIRMED) or found.suspicion is Suspicion.STRING
            is_stub = subject.rules.is_stub(place.document.path) and place in family.members
            if is_use and not is_own and not is_stub and found.is_counted:
                return
        definition = subject.definition
        is_hinted = definition.clues or definition.keepers or not all(each.is_counted for each in ledger.occurrences)
        is_spared = family.foreign or family.bases or is_hinted or definition.is_injected
        if is_spared or await member_readers(ledger, is_deleted=True):
            unused.spared += 1
        else:
            unused.symbols[symbols[0]] = is_private

    async def _is_loaded_by_name(self, vertex: Vertex, path: str) -> bool:
        """In a file that nothing imports: a setting, or anything in a plugin that a settings file names."""
        if not vertex.file.customs.imports_names or await self._suite.is_imported(path):
            return False
        if vertex.unit.sort is Sort.DATA:
            return True
        holders = await self._finder.files_with(vertex.file.stem) if vertex.file.stem else []
        language_of = self._project.tree.language_of
        return any(purpose_of(each, language_for(language_of(each))) is Purpose.DATA for each in holders)

    async def _symbols(self, file: UnitFile, path: tuple[str, ...], units: LoadedUnits) -> list[Symbol]:
        document = self._store.find(units.path_of(file))
        outlines = await parsed_outlines([document] if document else [])
        return [symbol for outline in outlines for symbol in outline.named(path) if symbol.path == path]


def _is_in(vertex: Vertex, target: Target) -> bool:
    return not target.symbols or any(vertex.unit.path[: len(each.path)] == each.path for each in target.symbols)


def _doubt(vertex: Vertex, units: LoadedUnits, edges: NameEdges) -> int | None:
    """How many units use its name but may mean a namesake. None if it is plainly used."""
    unit, file = vertex.unit, vertex.file
    if unit.sort is Sort.TEST or unit.trigger is Trigger.CREATION:
        return None
    users = {edge.user for edge in edges.by_name(vertex, annotations=True) if edge.when is not When.LOADING}
    users = {user for user in users if user.file is not file or user.unit.path[: len(unit.path)] != unit.path}
    importers = [] if unit.is_member else units.importers.get(unit.name, [])
    if not users and not importers:
        return 0
    if unit.name != unit.path[-1]:  # a use need not spell the sign
        return None
    has_namesake = edges.has_namesake(vertex)
    is_used_at_home = any(user.file is file and (not unit.is_member or user.parent is vertex.parent) for user in users)
    is_computed = any(user.unit.uses.get(unit.name, Form.QUOTED) & Form.QUOTED for user in users)
    count = len(users) + len(importers)
    return count if has_namesake and not (is_used_at_home or is_computed) and count <= _MOST_NAMESAKE_USES else None


def _is_called_unseen(vertex: Vertex, units: LoadedUnits, edges: NameEdges) -> bool:
    """Whether the language, a framework or a base class may use it, or making it may have an effect."""
    unit = vertex.unit
    if unit.trigger is not Trigger.NOTHING:
        return True
    types = edges.types_of(vertex)
    if any(map(edges.has_foreign_base, types)):
        return True
    above = {base for kind in types for base in edges.ancestors(kind)[1:]}
    for other in units.declared[unit.name] if unit.is_member else ():  # it overrides, or is implemented
        if other is not vertex and (other.unit.is_required or unit.is_required or other.parent in above):
            return True
    if unit.sort is Sort.TYPE:
        holds_tests = any(each.unit.sort is Sort.TEST for base in edges.ancestors(vertex) for each in base.children)
        is_listed = len(edges.ancestors(vertex)) > 1 and any(units.users[hook] for hook in vertex.file.customs.listings)
        if holds_tests or is_listed or edges.has_foreign_base(vertex) or edges.is_known_to_its_base(vertex):
            return True
        if any(each.unit.trigger in (Trigger.REGISTRY, Trigger.LOAD) for each in vertex.children):
            return True
    if unit.sort is not Sort.FUNCTION and any(kind.unit.names(Form.BASE | Form.DECORATOR) for kind in types):
        return True  # a field, or a class of options
    return unit.sort is Sort.DATA and any(units.declared[name] for name in unit.names(Form.CALLED))
