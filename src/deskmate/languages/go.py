"""Go."""

import os

from deskmate.languages.files import FileSet
from deskmate.languages.go_conventions import changed_meaning, is_asked_by_shape, is_in_a_template, with_conventions
from deskmate.languages.go_file_moves import GoFileMove, changes_package
from deskmate.languages.go_modules import GoModules, package_clause, read_imports
from deskmate.languages.go_moves import EmbeddedFiles, GoReferences
from deskmate.languages.go_objects import GoObjects
from deskmate.languages.go_scopes import free_uses, qualified_uses
from deskmate.languages.go_signatures import GoSignatures
from deskmate.languages.imports import Import
from deskmate.languages.mentions import Clue, Definition, Kind, Mention, Role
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
    has_module_objects = False
    implements_by_shape = True
    signatures = GoSignatures()
    objects = GoObjects()
    is_closed_by_imports = True

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def modules(self, files: FileSet) -> GoModules:
        return GoModules(files)

    def mention(self, source: Parsed, span: Span) -> Mention:
        mention = super().mention(source, span)
        is_reflected = mention.role is Role.STRING and source.text.endswith('ByName("', 0, span.start)
        if is_reflected or (mention.role is Role.PHRASE and is_in_a_template(source, span)):
            mention.role = Role.MEMBER
        elif mention.role is Role.CODE and is_asked_by_shape(source, span):
            mention.bound_by_name = Kind.MEMBER
        return mention

    def definition(self, source: Parsed, mention: Mention) -> Definition:
        return with_conventions(super().definition(source, mention), source, mention.span)

    def example_name(self, source: Parsed, declaration: Span) -> str:
        declared = source.enclosing(declaration.start)
        return f"Example{'_'.join(declared.path)}" if declared and declared.name_span == declaration else ""

    def member_probe(self, source: Parsed, method: Span, name: str) -> str:
        node = source.node_at(method)
        receivers = (
            (each for listed in node.parent.fields("receiver") for each in listed.children)
            if node and node.parent
            else ()
        )
        types = [written.text for each in receivers for written in each.fields("type")]
        return f"\nfunc (it {types[0]}) _() {{ _ = it.{name} }}\n" if types else ""

    def changed_meaning(self, path: str, source: Parsed, name: Span, new: str) -> Clue | None:
        return changed_meaning(path, source, name, new)

    def package_asked(self, source: Parsed, name: Span) -> str | None:
        imports = read_imports(source)
        for imported in (each for each in imports if each.binding):
            if source.text.endswith(f"{imported.binding}.", 0, name.start) and any(
                member.span == name for _, member in qualified_uses(source, imported.binding)
            ):
                return imported.module
        is_free = any(node.span == name for node in free_uses(source, source.text[name.start : name.end]))
        return "" if is_free and not any(each.name == "*" for each in imports) else None

    def package_of(self, path: str, source: Parsed) -> tuple[str, ...]:
        clause = package_clause(source)
        is_alone = not clause or "//go:build ignore" in source.text[: clause.start]
        return (os.path.dirname(path), clause.text) if clause and not is_alone else (path,)

    def is_exported(self, name: str) -> bool:
        return name[:1].isupper()

    def build_unit(self, path: str, source: Parsed, name: str) -> tuple[str, ...]:
        """The folder and the package of a file that may be left out of some builds."""
        clause = package_clause(source)
        if not clause or name in ("init", "_"):
            return ()
        file, head = os.path.basename(path), source.text[: clause.start]
        constrained = "_" in file.removesuffix("_test.go") or "//go:build" in head
        return self.package_of(path, source) if constrained and "//go:build ignore" not in head else ()

    def reference_finder(self, move: Move) -> ReferenceFinder:
        if changes_package(move):
            return GoFileMove(move)
        return GoReferences(move) if any(path.endswith(".go") for path in move.files) else EmbeddedFiles(move)
