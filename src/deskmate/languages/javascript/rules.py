"""JavaScript's and TypeScript's side of the protocol."""

from collections.abc import Collection

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.javascript.imports import add_import, read_exports, read_imports, remove_imports
from deskmate.languages.javascript.modules import JavaScriptModules
from deskmate.languages.javascript.moves import JavaScriptReferences, companions
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.rules import LanguageRules
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit


class JavaScriptRules(LanguageRules):
    """JavaScript and TypeScript, with JSX."""

    knows_imports = True

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def exports(self, source: Parsed) -> Exports:
        return read_exports(source)

    def modules(self, files: FileSet) -> JavaScriptModules:
        return JavaScriptModules(files)

    def add_import(self, source: Parsed, module: str, name: str = "", alias: str = "") -> list[TextEdit]:
        return add_import(source, module, name, alias)

    def remove_imports(self, source: Parsed, unwanted: Collection[Import]) -> list[TextEdit]:
        return remove_imports(source, unwanted)

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        return companions(files, old, new)

    def reference_finder(self, move: Move) -> ReferenceFinder:
        is_python = all(path.endswith((".py", ".pyi")) for path in move.files)
        return ReferenceFinder(move) if is_python else JavaScriptReferences(move)
