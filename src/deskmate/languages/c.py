"""C and C++: an include is looked for beside its file, and then in include folders that only the build knows."""

import os

from deskmate.languages.files import FileSet, joined, relative_path
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.languages.rules import LanguageRules
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span


class CModules(Modules):
    """Any folder may be an include folder, so a name can mean several headers."""

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        if (beside := joined(os.path.dirname(importer), module)) in self.files.paths:
            return (beside,)
        ending = os.sep + os.path.normpath(module)
        return tuple(sorted(path for path in self.files.named(os.path.basename(ending)) if path.endswith(ending)))

    def name_of(self, path: str, importer: str = "") -> str:
        return relative_path(path, os.path.dirname(importer) or self.files.root)


class CRules(LanguageRules):
    """An include takes all that its header has. A file can also declare another's function, with no include."""

    def imports(self, source: Parsed) -> list[Import]:
        found = []
        for include in source.captures("imports").get("statement", ()):
            path = include.field("path")
            if path and path.kind in ("string_literal", "system_lib_string"):
                inside, statement = Span(path.start + 1, path.end - 1), Span(include.start, path.end)
                found.append(Import(path.text[1:-1], inside, path.span, statement, name="*", exported=True))
        return found

    def modules(self, files: FileSet) -> CModules:
        return CModules(files)
