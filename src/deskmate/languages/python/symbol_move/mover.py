"""Python's part in moving symbols: what must hold afterwards, and the order of the work."""

import asyncio
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from deskmate.base.errors import BadInput
from deskmate.languages.mentions import Role
from deskmate.languages.moves import Certainty, Reference
from deskmate.languages.paragraphs import is_inside
from deskmate.languages.python.frameworks import MODEL_BASE
from deskmate.languages.python.loading import CircularImport
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.languages.python.moves import package_markers
from deskmate.languages.python.symbol_move.annotations import annotated, annotation_readers, exposed_definitions
from deskmate.languages.python.symbol_move.circles import CircleCheck
from deskmate.languages.python.symbol_move.definition import MovedCode
from deskmate.languages.python.symbol_move.dependants import Dependants
from deskmate.languages.python.symbol_move.hazards import (
    fixtures_left_behind,
    imports_left_behind,
    imports_on_demand,
    made_names,
    migrations_left_behind,
    new_effects,
    new_requirements,
    preparations,
    reloads,
    strings_that_leave,
    unread_imports,
    uses_of_the_module,
)
from deskmate.languages.python.symbol_move.import_order import with_sorted_imports
from deskmate.languages.python.symbol_move.library_stars import captured_builtins
from deskmate.languages.python.symbol_move.local_imports import LocalImports
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.relocation import Obligations, Placement, Relocation
from deskmate.languages.python.symbol_move.search_path import SearchPathCheck
from deskmate.languages.python.symbol_move.shortcuts import take_shortcut
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import NeedsHelpers, SymbolMove, SymbolMover
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.wording import some
from deskmate.text.words import occurrences

_PLACEMENTS = (
    Placement(),
    Placement(guarded=True),
    Placement(guarded=True, late_in_old=True),
    Placement(guarded=True, late_in_new=True),
    Placement(guarded=True, late_in_old=True, late_in_new=True),
)


class PythonSymbolMover(SymbolMover):
    """It needs no language server."""

    def __init__(self, move: SymbolMove) -> None:
        super().__init__(move)
        if move.old.endswith(".pyi") != move.new.endswith(".pyi"):
            raise BadInput("a symbol moves from a source to a source, and its stub goes with it")
        self._start = Rewrites(move.files)
        self._create_files(self._start)
        self._names = ModuleNames(PythonModules(self._start.files()))
        self._code = self._code_in(self._start, move.old)
        for name in move.names:
            if name not in self._code.names:
                raise BadInput(f"{move.shown(move.old)} does not define {name} at its top level")
            if name.startswith("__") and name.endswith("__") and name != "__version__":
                raise move.refusal(f"Python looks for {name} in the module itself")
        self._check_destination()
        self._check_later_stars()
        self._code.check()
        self._dependants = Dependants(move, self._names, self._code)

    def _code_in(self, rewrites: Rewrites, path: str) -> MovedCode:
        return MovedCode(self.move, Namespace(rewrites.source(path), path))

    def _create_files(self, rewrites: Rewrites) -> None:
        move = self.move
        if move.new in move.files.paths:
            return
        for path in (move.new, *package_markers(move.files, move.old, move.new)):
            rewrites.create(path, move.old)
        if self._old_stub and f"{move.new}i" not in move.files.paths:
            rewrites.create(f"{move.new}i", self._old_stub)

    @cached_property
    def _old_stub(self) -> str:
        """If it declares a moved name."""
        path = f"{self.move.old}i"
        source = self.move.files.read(path) if path in self.move.files.paths else None
        return path if source and MovedCode(self.move, Namespace(source, path)).names else ""

    def _check_destination(self) -> None:
        move, modules = self.move, PythonModules(self.move.files)
        key = key_of(move.new)
        parent, last = os.path.split(key)
        if move.new not in move.files.paths:
            if any(not path.endswith(".pyi") for path in modules.files_of(key)):
                raise move.refusal(f"there is a module {move.shown(key)} already, and one would hide the other")
            is_taken = modules.is_package(parent) and modules.has(parent, last) and not modules.exists(key)
            if is_taken and last not in move.names:
                raise move.refusal(f"the package has something else named {last}, which the new module would hide")
        for name in move.names:
            is_submodule = modules.is_package(key) and modules.exists(os.path.join(key, name))
            if is_submodule and self._names.origin(key, name) != (key_of(move.old), name):
                raise move.refusal(f"{name} would clash with the package's module of that name")

    def _check_later_stars(self) -> None:
        """As `from .local import *` at the end of a file of settings, whose module may be on another machine."""
        code, old = self._code, self._code.namespace
        for star in (each for each in old.stars if each.span > code.spans[-1]):
            is_optional = old.statement_at(star.span).kind == "try_statement"
            for name in code.names:
                if is_optional or self._names.star_giving(old, name) == star:
                    cause = f"the star import at {code.label(star.span)} may give {name} another value"
                    raise self.move.refusal(f"{cause}, so the move would split that shared state")

    def words(self) -> set[str]:
        return {os.path.basename(key_of(self.move.old))}

    def neighbours(self) -> Iterable[str]:
        """`from . import a` names a package with no word."""
        yield from (path for path in self.move.files.under(key_of(self.move.old)) if path.endswith((".py", ".pyi")))
        if self._postponed or self.move.new in self.move.files.paths:
            yield self.move.new
        if self.move.new in self.move.files.paths:  # its package may import a star from it
            yield from self._names.modules.files_of(os.path.dirname(self.move.new))

    @cached_property
    def _postponed(self) -> tuple[Namespace, list[Node]] | None:
        """The statements whose annotations become strings: the moved ones, or those that the destination has."""
        old, new = self._code.namespace, Namespace(self._start.source(self.move.new), self.move.new)
        moved = annotated(self._code.statements)
        if not moved or old.postpones_annotations == new.postpones_annotations or old.path.endswith(".pyi"):
            return None
        if new.postpones_annotations:
            return old, moved
        present = annotated(new.statements)
        return (new, present) if present else None

    def _annotation_references(self, source: Parsed, path: str) -> Iterator[Reference]:
        if not self._postponed or source.language.family != "python":
            return
        home, statements = self._postponed
        cause = f"{self.move.shown(self.move.new)} postpones annotations"
        for span in exposed_definitions(statements) if path == home.path else ():
            yield Reference(span, None, Certainty.LIKELY, f"{cause}, so what reads these now gets strings")
        for span in annotation_readers(source, [name for each in statements for name in home.bound_in(each)]):
            yield Reference(span, None, Certainty.LIKELY, f"{cause}, so this may now get strings")

    def survey(self, source: Parsed, path: str) -> None:
        self._dependants.survey(source, path)

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        move = self.move
        yield from self._dependants.references(source, path)
        yield from self._annotation_references(source, path)
        yield from reloads(move, source)
        yield from migrations_left_behind(move, source, path)
        if path == move.old:
            yield from uses_of_the_module(move, self._code)
            yield from islice(made_names(self._code), 3)
            yield from preparations(self._code)
            yield from fixtures_left_behind(move, self._code)
            yield from strings_that_leave(move, self._code)
        if path == move.new and self._is_used:
            for hazards in (new_requirements, new_effects):
                yield from hazards(self._code.namespace, self._dependants.namespace(source, path), self._names)
        if path == self._old_stub and not self._moves_stub:
            reason = f"its stub stays, since {move.shown(move.new)} has none"
            for name in move.names:
                for span in Namespace(source, path).bindings(name)[:1]:
                    yield Reference(span, None, Certainty.LIKELY, reason)

    @property
    def _is_used(self) -> bool:
        return self._dependants.has_users or any(map(self._code.reads_elsewhere, self.move.names))

    @property
    def _moves_stub(self) -> bool:
        return bool(self._old_stub) and f"{self.move.new}i" in self._names.modules.files.paths

    def follows(self, source: Parsed, path: str, span: Span) -> bool:
        if span in self._dependants.settled.get(path, ()):
            return True
        if source.language.family != "python":
            return False
        name = source.text[span.start : span.end]
        mention = next(
            (each for each in self._dependants.namespace(source, path).mentions(name) if each.span == span), None
        )
        if mention and mention.role is Role.IMPORT:
            return mention.quoted or self._names.modules.locate(mention.module, path) is not None
        return bool(mention and (mention.role in (Role.VARIABLE, Role.KEYWORD, Role.MODULE) or mention.owner))

    async def rewrite(self, rewrites: Rewrites) -> Rewrites:
        move = self.move
        self._create_files(rewrites)
        obligations = self._dependants.obligations()
        self._keep_loading(obligations)
        self._keep_for_strings(obligations)
        if self.doubtful_use and not obligations.passed_on.issuperset(move.names):
            obligations.passed_on.update(move.names)
            self.notes.append(f"{self.doubtful_use} may get it from {move.shown(move.old)}, so that still imports it")
        for path in self._dependants.users:
            self._dependants.update(rewrites, path, obligations)
            await asyncio.sleep(0)
        if self._moves_stub:
            self._relocation(rewrites, self._old_stub, f"{move.new}i").apply(rewrites, Placement(), obligations)
        relocation = self._relocation(rewrites, move.old, move.new)
        check = CircleCheck(move, self._names.modules)
        attempt = await self._place(relocation, rewrites, obligations, check)
        if (in_order := with_sorted_imports(attempt)) and not await check.failure(in_order):
            attempt = in_order
        await self._check_filling(check, attempt)
        SearchPathCheck(move, self._names, self._code.namespace).check(attempt)
        for path, gained in self._dependants.widened.items():
            self.left.append(f"{move.shown(path)}:1 (its star import now gives the package {some(gained, 5)} too)")
        self.left += captured_builtins(move, self._code, self._names, attempt)
        if self._dependants.has_users and (unread := unread_imports(self._code.namespace, self._names)):
            loaded = await check.always_loaded_by(move.new, attempt.files())
            self.left += islice(imports_left_behind(move, unread, loaded, attempt), 1)
        if self._is_used and move.new in move.files.paths:
            before = await check.always_loaded_by(move.old, move.files)
            added = await check.always_loaded_by(move.new, attempt.files()) - before
            self.left += islice(imports_on_demand(move, before, added, attempt), 1)
        if self._postponed:
            whose = "its annotations" if self._postponed[0].path == move.old else "the annotations that were there"
            self.notes.append(f"{move.shown(move.new)} postpones annotations, so {whose} are now strings")
        return attempt

    async def _place(
        self, relocation: Relocation, rewrites: Rewrites, obligations: Obligations, check: CircleCheck
    ) -> Rewrites:
        """The plainest way to write the imports with which every module still loads."""
        move, failures = self.move, list[CircularImport]()
        for placement in _PLACEMENTS:
            attempt = rewrites.copy()
            relocation.apply(attempt, placement, obligations)
            if not (failure := await check.failure(attempt)):
                if placement.late_in_old or placement.late_in_new:
                    self.notes.append(
                        "the modules import each other, so a new import stands below the top, where it works"
                    )
                return attempt
            failures.append(failure)
        if move.may_ask_for_helpers and (helpers := self._code.helpers()):
            raise NeedsHelpers(helpers)

        def is_taken(path: str, name: str) -> bool:
            return (path == move.old and name in obligations.passed_on) or self._dependants.is_used_through(path, name)

        attempt = rewrites.copy()
        relocation.apply(attempt, Placement(guarded=True), obligations)
        local = LocalImports(attempt, self._names, is_taken)
        shortened = []
        while failure := await check.failure(attempt):
            if take_shortcut(attempt, failure):
                shortened.append(failure)
            elif not local.cut(check.chain):
                break
        if failure or await local.may_run_early(check):
            importer, module, name = failures[0]
            raise move.refusal(
                f"it would make an import cycle that fails: {move.shown(importer)} would need {name} from "
                f"{move.shown(module)} before that has defined it",
                self._code.companions(),
            )
        if shortened:
            where = some([move.shown(path) for path in dict.fromkeys(each.importer for each in shortened)], 3)
            self.notes.append(f"the modules import each other, so {where} now takes a name from where it is defined")
        for path, annotation in local.quoted.items():
            where = move.label(path, attempt.source(path), attempt.source(path).text.index(annotation))
            self.left.append(f"{where} (the modules import each other, so such annotations are now for checkers only)")
        if local.paths:
            where = some([move.shown(path) for path in dict.fromkeys(local.paths)], 3)
            self.notes.append(f"the modules import each other, so in {where} the functions that need a name import it")
        return attempt

    def _relocation(self, rewrites: Rewrites, old: str, new: str) -> Relocation:
        code = self._code if rewrites.source(old) is self._code.namespace.source else self._code_in(rewrites, old)
        return Relocation(self.move, self._names, code, Namespace(rewrites.source(new), new))

    def _keep_loading(self, obligations: Obligations) -> None:
        """Code that registers itself has to be run, though nothing may name it."""
        move, code = self.move, self._code
        is_imported_back = any(code.reads_elsewhere(name) for name in move.names)
        has_users = is_imported_back or self._dependants.has_users
        if is_imported_back or obligations.passed_on:
            return
        if code.registering_decorator(has_users=has_users) or self._has_registering_base() or self._calls_registry():
            obligations.passed_on.update(move.names)
            self.notes.append(f"{move.shown(move.old)} still imports it, since defining it may register it somewhere")

    def _keep_for_strings(self, obligations: Obligations) -> None:
        code = self._code
        for name in self.move.names:
            staying = [span for span in code.namespace.strings_naming(name) if not is_inside(span, code.spans)]
            if staying and name not in obligations.passed_on:
                obligations.passed_on.add(name)
                self.notes.append(f"{code.label(staying[0])} names {name} in a string, so that module still imports it")

    def _calls_registry(self) -> bool:
        """Whether defining it runs a function of the project that fills a table."""
        early = (name for name, reads in self._code.needs.items() if any(r.timing is Timing.LOAD for r in reads))
        origins = (self._names.origin(key_of(self.move.old), name) for name in early)
        return any((home := self._names.namespace(module)) and home.fills_a_global(name) for module, name in origins)

    def _has_registering_base(self) -> bool:
        code, key = self._code, key_of(self.move.old)
        if code.has_listed_base():
            return True
        for base in code.bases:
            module, name = self._names.origin(key, base)
            if base == MODEL_BASE and not self._dependants.has_users:
                return True
            if (home := self._names.namespace(module)) and (bindings := home.bindings(name)):
                is_told = any(occurrences(home.statement_at(bindings[0]).text, "__init_subclass__"))
                if is_told or f"{name}.__subclasses__" in home.text:
                    return True
        return False

    async def _check_filling(self, check: CircleCheck, attempt: Rewrites) -> None:
        """A user that now imports only the destination would miss what the old module adds to the object."""
        code = self._code
        changes = code.changes_elsewhere()
        if not changes or not self._dependants.has_users:
            return
        if key_of(self.move.old) not in await check.always_loaded_by(self.move.new, attempt.files()):
            raise self.move.refusal(
                f"{code.label(changes[0])} changes it when that module is loaded, which its users would no longer do, "
                "so the move would split shared state",
                [name for span in changes for name in code.namespace.bound_in(code.namespace.statement_at(span))],
            )
