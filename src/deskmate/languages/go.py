"""Go."""

import os

from deskmate.languages.files import FileSet
from deskmate.languages.go_file_moves import GoFileMove, changes_package
from deskmate.languages.go_modules import GoModules, package_clause, read_imports
from deskmate.languages.go_moves import GoReferences
from deskmate.languages.go_signatures import GoSignatures
from deskmate.languages.imports import Import
from deskmate.languages.mentions import Mention, Role
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.rules import C_NAME, LanguageRules, Unimported
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class GoRules(LanguageRules):
    """With no alias an import's binding is taken to be the last part of its path, as is the custom."""

    knows_imports = True
    unimported = Unimported.FOLDER
    name_pattern = C_NAME
    named_by_strings = ()
    implements_by_shape = True
    signatures = GoSignatures()
    is_closed_by_imports = True

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def modules(self, files: FileSet) -> GoModules:
        return GoModules(files)

    def mention(self, source: Parsed, span: Span) -> Mention:
        mention = super().mention(source, span)
        if mention.role is Role.STRING and source.text.endswith('ByName("', 0, span.start):  # as `reflect` has it
            mention.role = Role.MEMBER
        return mention

    def build_unit(self, path: str, source: Parsed, name: str) -> tuple[str, ...]:
        """The folder and the package of a file that may be left out of some builds."""
        clause = package_clause(source)
        if not clause or name in ("init", "_"):
            return ()
        folder, file = os.path.split(path)
        head = source.text[: clause.start]
        constrained = "_" in file.removesuffix("_test.go") or "//go:build" in head
        return (folder, clause.text) if constrained and "//go:build ignore" not in head else ()

    def reference_finder(self, move: Move) -> ReferenceFinder:
        if changes_package(move):
            return GoFileMove(move)
        return GoReferences(move) if any(path.endswith(".go") for path in move.files) else ReferenceFinder(move)
