"""Go: a package is a folder, and its import path follows from the nearest go.mod."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from deskmate.base.errors import Refused
from deskmate.languages.files import FileSet, joined, relative_path
from deskmate.languages.go_signatures import GoSignatures
from deskmate.languages.imports import Import
from deskmate.languages.mentions import Mention, Role
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder
from deskmate.languages.rules import C_NAME, LanguageRules, Unimported
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_LONGER_PATH = re.compile(r"[/-]\w")


class GoModules(Modules):
    """The packages of every module in the project."""

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        for folder, name in self._modules.items():
            if module == name or module.startswith(f"{name}/"):
                files = self._package(joined(folder, module[len(name) + 1 :]))
                return tuple(path for path in files if not path.endswith("_test.go"))
        return ()

    def neighbours(self, path: str) -> tuple[str, ...]:
        return tuple(other for other in self._package(os.path.dirname(path)) if other != path)

    def name_of(self, path: str, importer: str = "") -> str:
        for folder in self.files.folders_around(path):
            if name := self._modules.get(folder):
                return f"{name}/{relative_path(os.path.dirname(path), folder)}".removesuffix("/.")
        return ""

    def _package(self, folder: str) -> list[str]:
        return sorted(path for path in self.files.children(folder) if path.endswith(".go"))

    @cached_property
    def _modules(self) -> dict[str, str]:
        """Each module's name by its folder, the longest name first."""
        names = {}
        for path in self.files.named("go.mod"):
            source = self.files.read(path)
            for words in (line.split() for line in source.text.splitlines()) if source else ():
                if len(words) > 1 and words[0] == "module":
                    names[os.path.dirname(path)] = words[1].strip('"`')
        return dict(sorted(names.items(), key=lambda item: -len(item[1])))


class GoReferences(ReferenceFinder):
    """Import paths, in code and in any other text. A package keeps its name, so no use of it changes."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._before, self._after = GoModules(move.before), GoModules(move.after)
        self._renamed: dict[str, str] = {}
        for path, new in move.files.items():
            if path.endswith(".go") and all(other in move.files for other in self._before.neighbours(path)):
                self._renamed[self._before.name_of(path)] = self._after.name_of(new)
        self._renamed = {old: new for old, new in self._renamed.items() if old and old != new}

    def words(self) -> set[str]:
        return {name for name in self._renamed if not any(name.startswith(f"{other}/") for other in self._renamed)}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        text = source.text
        for old, new in self._renamed.items():
            for span in occurrences(text, old):
                if not _LONGER_PATH.match(text, span.end) and not text.endswith(("-", "."), 0, span.start):
                    certainty = Certainty.CERTAIN if new else Certainty.LIKELY
                    yield Reference(span, new or None, certainty, "no go.mod gives it an import path")
        if source.language.family == "go":
            self._check_internal(source, path)
            yield from self._changed_package(source, path)

    def _check_internal(self, source: Parsed, path: str) -> None:
        importer = self._after.name_of(self.move.path_after(path))
        for imported in GoRules().imports(source) if importer else ():
            name = self._renamed.get(imported.module, imported.module)
            owner, is_internal, _ = f"{name}/".rpartition("/internal/")
            is_affected = name != imported.module or path in self.move.files
            if is_affected and is_internal and not f"{importer}/".startswith(f"{owner}/"):
                raise Refused(f"nothing was changed: {importer} imports {name}, which would be internal to {owner}")

    def _changed_package(self, source: Parsed, path: str) -> Iterator[Reference]:
        new = self.move.path_after(path)
        company = {self.move.path_after(other) for other in self._before.neighbours(path)}
        clause = (
            next((node for node in source.root.children if node.kind == "package_clause"), None)
            if source.root
            else None
        )
        if clause and new != path and company != set(self._after.neighbours(new)):
            reason = "the file changes its package, and uses of its names were not updated"
            yield Reference(clause.span, None, Certainty.LIKELY, reason)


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
        found = []
        for item in source.captures("imports").get("statement", ()):
            if not (path := item.field("path")):
                continue
            statement = item.closest("import_declaration") or item
            imported = Import(path.text[1:-1], Span(path.start + 1, path.end - 1), item.span, statement.span)
            if not (alias := item.field("name")):
                imported = imported._replace(binding=imported.module.rpartition("/")[2])
            elif alias.kind == "dot":
                imported = imported._replace(name="*")
            elif alias.kind != "blank_identifier":
                imported = imported._replace(binding=alias.text, binding_span=alias.span, aliased=True)
            found.append(imported)
        return found

    def modules(self, files: FileSet) -> GoModules:
        return GoModules(files)

    def mention(self, source: Parsed, span: Span) -> Mention:
        mention = super().mention(source, span)
        if mention.role is Role.STRING and source.text.endswith('ByName("', 0, span.start):  # as `reflect` has it
            mention.role = Role.MEMBER
        return mention

    def build_unit(self, path: str, source: Parsed, name: str) -> tuple[str, ...]:
        """The folder and the package of a file that may be left out of some builds."""
        clause = (
            next((node for node in source.root.children if node.kind == "package_clause"), None)
            if source.root
            else None
        )
        if not clause or name in ("init", "_"):
            return ()
        folder, file = os.path.split(path)
        head = source.text[: clause.start]
        constrained = "_" in file.removesuffix("_test.go") or "//go:build" in head
        return (folder, clause.text) if constrained and "//go:build ignore" not in head else ()

    def reference_finder(self, move: Move) -> ReferenceFinder:
        return GoReferences(move) if any(path.endswith(".go") for path in move.files) else ReferenceFinder(move)
