"""Go: a package is a folder, and its import path follows from the nearest go.mod."""

import os
from functools import cached_property

from deskmate.languages.files import joined, relative_path
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class GoModules(Modules):
    """The packages of every module in the project."""

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        for folder, name in self._modules.items():
            if module == name or module.startswith(f"{name}/"):
                files = self.files_in(joined(folder, module[len(name) + 1 :]))
                return tuple(path for path in files if not path.endswith("_test.go"))
        return ()

    def neighbours(self, path: str) -> tuple[str, ...]:
        return tuple(other for other in self.files_in(os.path.dirname(path)) if other != path)

    def name_of(self, path: str, importer: str = "") -> str:
        for folder in self.files.folders_around(path):
            if name := self._modules.get(folder):
                return f"{name}/{relative_path(os.path.dirname(path), folder)}".removesuffix("/.")
        return ""

    def files_in(self, folder: str) -> list[str]:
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


def package_clause(source: Parsed) -> Node | None:
    nodes = source.root.children if source.root else ()
    return next((node for node in nodes if node.kind == "package_clause"), None)


def read_imports(source: Parsed) -> list[Import]:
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
