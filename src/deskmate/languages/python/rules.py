"""Python's side of the protocol."""

from collections.abc import Collection

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.python.imports import add_import, read_exports, read_imports, remove_imports
from deskmate.languages.python.modules import EXTENSIONS, PythonModules
from deskmate.languages.python.moves import PythonReferences, companions, package_markers
from deskmate.languages.rules import LanguageRules
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit


class PythonRules(LanguageRules):
    """Python, with its stubs."""

    knows_imports = True

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def exports(self, source: Parsed) -> Exports:
        return read_exports(source)

    def modules(self, files: FileSet) -> PythonModules:
        return PythonModules(files)

    def add_import(self, source: Parsed, module: str, name: str = "", alias: str = "") -> list[TextEdit]:
        return add_import(source, module, name, alias)

    def remove_imports(self, source: Parsed, unwanted: Collection[Import]) -> list[TextEdit]:
        return remove_imports(source, unwanted)

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        return companions(files, old, new)

    def package_markers(self, files: FileSet, old: str, new: str) -> list[str]:
        return package_markers(files, old, new)

    def reference_finder(self, move: Move) -> ReferenceFinder:
        has_modules = any(path.endswith(EXTENSIONS) for path in move.files)
        return PythonReferences(move) if has_modules else ReferenceFinder(move)
