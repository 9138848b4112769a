"""The protocol between a language and the rest of deskmate."""

from collections.abc import Collection

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit


class LanguageRules:
    """A language with no class of its own has these defaults, which claim to know nothing."""

    knows_imports = False  # if not, any file may reach any other

    def imports(self, source: Parsed) -> list[Import]:
        """In order, at any depth."""
        return []

    def exports(self, source: Parsed) -> Exports:
        return Exports()

    def modules(self, files: FileSet) -> Modules:
        return Modules(files)

    def add_import(self, source: Parsed, module: str, name: str = "", alias: str = "") -> list[TextEdit]:
        """Import a module, or a name from it, at the top. No edit if the file does so already."""
        return []

    def remove_imports(self, source: Parsed, unwanted: Collection[Import]) -> list[TextEdit]:
        """A statement goes with its last item."""
        return []

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        """The files that move with a file, such as its stub, and where to."""
        return {}

    def package_markers(self, files: FileSet, old: str, new: str) -> list[str]:
        """The empty files that the new folders of a move need."""
        return []

    def reference_finder(self, move: Move) -> ReferenceFinder | None:
        """None leaves the move to a language server."""
        return None
