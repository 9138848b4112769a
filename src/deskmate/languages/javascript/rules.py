"""JavaScript's and TypeScript's side of the protocol."""

import re
from collections.abc import Collection, Iterable

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Exports, Import
from deskmate.languages.javascript import conventions, roles
from deskmate.languages.javascript.aliases import namesakes
from deskmate.languages.javascript.imports import read_exports, read_imports
from deskmate.languages.javascript.modules import JavaScriptModules
from deskmate.languages.javascript.moves import JavaScriptReferences, companions
from deskmate.languages.javascript.objects import JavaScriptObjects
from deskmate.languages.javascript.semicolons import separators
from deskmate.languages.javascript.signatures import JavaScriptSignatures
from deskmate.languages.mentions import Clue, ComputedName, Definition, Kind, Mention, TypeShape
from deskmate.languages.moves import Move, ReferenceFinder
from deskmate.languages.rules import C_NAME, LanguageRules, Unimported
from deskmate.languages.symbol_moves import SymbolMove, SymbolMover
from deskmate.syntax.parsed import Parsed
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_BUILT = re.compile(r"[/\\](?:dist|build|out)[/\\].*\.d\.[cm]?ts\Z")


class JavaScriptRules(LanguageRules):
    """JavaScript and TypeScript, with JSX."""

    knows_imports = True
    unimported = Unimported.NOTHING
    name_pattern = C_NAME
    named_by_strings = (Kind.MEMBER, Kind.OTHER)
    renames_stop_at_exports = dispatches_by_name = hides_static_overrides = resolves_a_union_to_one = True
    defines_by_value = True
    template_languages = ("vue",)
    template_use = r"(?:</?|[\s:@])@@(?=[\s=/>:.])"
    objects = JavaScriptObjects()
    signatures = JavaScriptSignatures()

    def imports(self, source: Parsed) -> list[Import]:
        return read_imports(source)

    def exports(self, source: Parsed) -> Exports:
        return read_exports(source)

    def modules(self, files: FileSet) -> JavaScriptModules:
        return JavaScriptModules(files)

    def separators(self, source: Parsed, gone: Collection[Span]) -> list[TextEdit]:
        holders = (source.node_at(Span(span.start - 1, span.end + 1)) for span in gone if span.start)
        return [edit for holder in set(filter(None, holders)) for edit in separators(holder, gone)]

    def companions(self, files: FileSet, old: str, new: str) -> dict[str, str]:
        return companions(files, old, new)

    def reference_finder(self, move: Move) -> ReferenceFinder:
        is_python = all(path.endswith((".py", ".pyi")) for path in move.files)
        return ReferenceFinder(move) if is_python else JavaScriptReferences(move)

    def symbol_mover(self, move: SymbolMove) -> SymbolMover:
        from deskmate.languages.javascript.symbol_move.mover import JavaScriptSymbolMover

        return JavaScriptSymbolMover(move)

    def mention(self, source: Parsed, span: Span) -> Mention:
        return roles.mention_at(source, span) if source.tree else super().mention(source, span)

    def definition(self, source: Parsed, mention: Mention) -> Definition:
        return roles.definition_of(source, mention) if source.tree else Definition(Kind.OTHER)

    def type_at(self, source: Parsed, name: Span) -> TypeShape | None:
        return roles.type_at(source, name)

    def computed_name_pattern(self, names: Collection[str]) -> str:
        return conventions.computed_name_pattern(names)

    def computed_names(self, source: Parsed, names: Collection[str]) -> Iterable[ComputedName]:
        return conventions.computed_names(source, names)

    def template_spelling(self, name: str) -> str:
        return hyphenated if "-" in (hyphenated := conventions.hyphenated(name)) else ""

    def respelled(self, spelling: str, old: str, new: str) -> str | None:
        return conventions.hyphenated(new) if "-" in spelling and spelling == conventions.hyphenated(old) else None

    def namesakes(self, source: Parsed, declaration: Span) -> list[Span]:
        return namesakes(source, declaration)

    def is_script(self, source: Parsed) -> bool:
        return roles.is_script(source)

    def may_describe(self, path: str, other: str) -> bool:
        has_types = path.endswith((".d.ts", ".d.mts", ".d.cts")) and other.endswith((".js", ".mjs", ".cjs", ".jsx"))
        return has_types or path == conventions.manual_mock(other)

    def may_be_loaded(self, name: str, source: Parsed) -> bool:
        return any(conventions.is_for_a_framework(name, each.name) for each in read_exports(source).listed)

    def is_built(self, path: str) -> bool:
        return bool(_BUILT.search(path)) and "node_modules" not in path

    def changed_meaning(self, path: str, source: Parsed, name: Span, new: str) -> Clue | None:
        return conventions.changed_meaning(source, name, new)

    def is_name(self, name: str, kind: Kind) -> bool:
        return super().is_name(name, kind) and not (name in roles.RESERVED and kind in (Kind.GLOBAL, Kind.LOCAL))
