"""Python's side of the protocol."""

import keyword
import os
import sys
from collections.abc import Collection, Iterable

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.mentions import Call, Clue, ComputedName, Definition, Kind, Mention, Signature, TypeShape
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.languages.python import calls, conventions, definitions, roles, whole_objects
from deskmate.languages.python.abridging import abridged_mentions
from deskmate.languages.python.embedded import embedded_code
from deskmate.languages.python.frameworks import FIXTURES_FILE, SERVED_FILES
from deskmate.languages.python.imports import read_exports, read_imports
from deskmate.languages.python.modules import EXTENSIONS, PythonModules, key_of
from deskmate.languages.python.moves import PythonReferences, companions, package_markers
from deskmate.languages.python.pickles import pickled_patterns
from deskmate.languages.python.signatures import PythonSignatures
from deskmate.languages.python.values import PythonValues
from deskmate.languages.rules import LanguageRules, Unimported
from deskmate.languages.symbol_moves import SymbolMove, SymbolMover
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span

_CYTHON = ("pyx", "pxd", "pxi")


class PythonRules(LanguageRules):
    """Python, with its stubs."""

    knows_imports = True
    unimported = Unimported.NOTHING
    knows_scopes = dispatches_by_name = True
    empty_statement = "pass"
    signatures = PythonSignatures()
    values = PythonValues()
    dispatching_prefixes = ("visit_", "depart_", "leave_")
    importing_signs = ("import_module", "__import__", "sys.modules", "importorskip", "module_from_spec", "lazy")
    example_runners = ("doctest", "DocTest", "sybil")
    document_runners = ("doctest-glob", "DocFileSuite", "doctest.testfile", "Sybil(", "-b doctest")
    naming_signs = ("globals()", "locals()", "vars()", "__getattr__", "__dict__", "exec(", "setattr(")
    listers = ("dir", "getmembers")
    reflecting_signs = ("vars(", "__dict__", "asdict(")
    builtin_members = frozenset(name for kind in (str, bytes, int, float, list, dict, set) for name in dir(kind))
    standard_modules = sys.stdlib_module_names
    type_name_sign, recasing_sign, recasing_pattern = ".__name__", ".lower(", conventions.RECASING
    key_recasing_pattern = r"\.name\.(?:\w+\([^()]*\)\.)*(?:lower|upper|casefold)\("
    copying_pattern = r"from_attributes|orm_mode|\*\*.*\.(?:model_dump|dict)\(|\*\*asdict\("
    global_lookup_pattern = r"""\bglobals\(\)(?:\.get\(|\[(?![^\n=]*\]\s*=[^=]))(?![a-z]?["'])"""

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def exports(self, source: Parsed) -> Exports:
        return read_exports(source)

    def modules(self, files: FileSet) -> PythonModules:
        return PythonModules(files)

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        return companions(files, old, new)

    def package_markers(self, files: FileSet, old: str, new: str) -> list[str]:
        return package_markers(files, old, new)

    def reference_finder(self, move: Move) -> ReferenceFinder:
        has_modules = any(path.endswith(EXTENSIONS) for path in move.files)
        return PythonReferences(move) if has_modules else ReferenceFinder(move)

    def stored_patterns(self, files: FileSet, path: str, names: Collection[str]) -> list[str]:
        return pickled_patterns(files, path, names)

    def symbol_mover(self, move: SymbolMove) -> SymbolMover:
        from deskmate.languages.python.symbol_move.mover import PythonSymbolMover

        return PythonSymbolMover(move)

    def mentions(self, source: Parsed, name: str) -> list[Mention]:
        if source.language.id == "ipynb":
            return roles.notebook_mentions(source.text, name)
        if source.language.id not in _CYTHON and source.language.family != "python":
            return roles.doctest_mentions(source.text, name)
        parsed = source if source.language.family == "python" else Parsed(source.text, "python")
        if not parsed.has_tree and (mentions := abridged_mentions(parsed, name)) is not None:
            return mentions
        return roles.mentions_in(parsed, name) if parsed.tree else super().mentions(source, name)

    def is_guest(self, name: str, text: str, *, runs_documents: bool) -> bool:
        """A document of doctests."""
        is_run = runs_documents or any(part.startswith("test") for part in name.split("/"))
        return is_run and name.endswith((".md", ".rst", ".txt")) and ">>> " in text

    def definition(self, source: Parsed, mention: Mention) -> Definition:
        return definitions.definition_of(source, mention) if source.tree else Definition(Kind.OTHER)

    def signature_at(self, source: Parsed, name: Span) -> Signature | None:
        return definitions.signature_at(source, name)

    def type_at(self, source: Parsed, name: Span) -> TypeShape | None:
        return definitions.type_at(source, name)

    def taker(self, source: Parsed, callee: Span) -> Call | None:
        return calls.taker(source, callee)

    def starred_modules(self, source: Parsed) -> list[str]:
        if source.language.family != "python":
            source = Parsed(source.text if source.language.id in _CYTHON else embedded_code(source), "python")
        return super().starred_modules(source)

    def option_for(self, parameter: str) -> str:
        return "--" + parameter.replace("_", "-")

    def declared_options(self, source: Parsed, option: str) -> list[Span]:
        return list(conventions.declared_options(source, option))

    def fixtures_file(self, source: Parsed, parameter: Span) -> str:
        return FIXTURES_FILE if conventions.requests_fixture(source, parameter) else ""

    def module_of_receiver(self, source: Parsed, mention: Mention) -> str:
        return roles.module_of_receiver(source, mention)

    def spreading_calls(self, source: Parsed) -> list[Call]:
        return calls.spreading_calls(source)

    def computed_name_pattern(self, names: Collection[str]) -> str:
        return conventions.computed_name_pattern(names)

    def private_lookups(self, source: Parsed, name: str) -> Iterable[Span]:
        return conventions.private_lookups(source, name)

    def dispatched_pattern(self, name: str) -> str:
        return conventions.dispatched_pattern(name)

    def computed_names(self, source: Parsed, names: Collection[str]) -> Iterable[ComputedName]:
        return conventions.computed_names(source, names)

    def computes_globals(self, source: Parsed) -> bool:
        if source.language.family != "python" or "__getattr__" not in source.text:
            return False
        is_own = any(each.binds and not each.scope and not each.owner for each in self.mentions(source, "__getattr__"))
        return is_own or "ModuleType" in source.text

    def open_lookups(self, source: Parsed) -> Iterable[ComputedName]:
        return conventions.open_lookups(source)

    def listings(self, source: Parsed, owner: Span, attribute: str) -> Iterable[Clue]:
        return whole_objects.listings(source, owner, attribute)

    def handovers(self, source: Parsed, owner: Span) -> Iterable[tuple[Span, str]]:
        return whole_objects.handovers(source, owner)

    def other_spellings(self, source: Parsed, declaration: Span) -> set[str]:
        return conventions.mangled_spellings(source, declaration)

    def derived_field_pattern(self, field: str) -> str:
        return rf"(?<=\w__){field}(?:\b|(?=__\w))|\b{field}(?=__\w)|\b(?:clean|validate|get)_{field}(?:_display)?\b"

    def keyed_lookup_pattern(self, owner: str) -> str:
        return conventions.keyed_lookup_pattern(owner)

    def recased(self, name: str) -> tuple[str, ...]:
        return conventions.recased(name)

    def respelled(self, spelling: str, old: str, new: str) -> str | None:
        return conventions.respelled(spelling, old, new)

    def module_word(self, path: str) -> str:
        return os.path.basename(key_of(path))

    def may_be_loaded(self, name: str, source: Parsed) -> bool:
        """A program is run, a test is collected, and a package is loaded with its modules."""
        file = os.path.basename(name)
        is_plain = purpose_of(name, source.language) is Purpose.SOURCE and "/" in name and not file.startswith("__")
        is_module = file.endswith(".py") and "__main__" not in source.text
        return is_module and (is_plain or file in (FIXTURES_FILE, *SERVED_FILES))

    def is_stub(self, path: str) -> bool:
        return path.endswith(".pyi")

    def stubs_beside(self, path: str) -> tuple[str, ...]:
        return (f"{path}i",) if path.endswith(".py") else ()

    def sources_of(self, stub: str, modules: Modules) -> tuple[str, ...]:
        """The file beside it, or else the module that some end of its path names, as `shop-stubs/till.pyi` does."""
        if stub[:-1] in modules.files.paths:
            return (stub[:-1],)
        folders = os.path.relpath(key_of(stub), modules.files.root).split(os.sep)
        parts = [folder.removesuffix("-stubs") for folder in folders]
        for start in range(len(parts)):
            files = modules.resolve(".".join(parts[start:]), stub) + modules.resolve(".".join(parts[start:]), "")
            if sources := [path for path in files if not self.is_stub(path)]:
                return (sources[0],)
            if os.path.join(modules.files.root, *folders[: start + 1], "__init__.py") in modules.files.paths:
                break  # it is a module of that package, with no source
        return ()

    def is_inherited(self, member: str) -> bool:
        return not member.startswith("__")

    def is_name(self, name: str, kind: Kind) -> bool:
        return name.isidentifier() and not keyword.iskeyword(name)

    def is_special(self, name: str) -> bool:
        return name.startswith("__") and name.endswith("__")

    def is_class_private(self, name: str) -> bool:
        return conventions.is_private(name)
