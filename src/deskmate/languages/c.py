"""C and C++: an include is looked for beside its file, and then in include folders that only the build knows."""

import os
from collections.abc import Iterator

from deskmate.languages.files import FileSet, joined, relative_path
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder
from deskmate.languages.rules import C_NAME, LanguageRules
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.positions import Span
from deskmate.wire.roots import within


class CModules(Modules):
    """Any folder may be an include folder, so a name can mean several headers."""

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        if (beside := joined(os.path.dirname(importer), module)) in self.files.paths:
            return (beside,)
        ending = os.sep + os.path.normpath(module)
        return tuple(sorted(path for path in self.files.named(os.path.basename(ending)) if path.endswith(ending)))

    def name_of(self, path: str, importer: str = "") -> str:
        return relative_path(path, os.path.dirname(importer) or self.files.root)


class CReferences(ReferenceFinder):
    """An include keeps its include folder if that still holds the header, and otherwise becomes relative."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._modules = CModules(move.before)
        self._names = {os.path.basename(path) for path in move.files}

    def words(self) -> set[str]:
        """An include need not name the folder that its header is in."""
        headers = {name for name in self._names if _is_c(language_by_name(os.sep + name))}
        return {"include"} if len(headers) > 1 else {os.path.basename(self.move.old), *headers}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        if not _is_c(source.language.id):
            return
        if path not in self.move.files and not any(name in source.text for name in self._names):
            return
        for imported in CRules().imports(source if source.language.grammar else Parsed(source.text, "cpp")):
            headers = self._modules.resolve(imported.module, path)
            header = next((each for each in headers if each in self.move.files), headers[0] if headers else "")
            if header and (header in self.move.files or path in self.move.files):
                is_angled = source.text[imported.span.start] == "<"
                if new := self._respelled(imported.module, header, path, is_angled):
                    # A system header may have the same name.
                    is_sure = len(headers) == 1 and (
                        not is_angled or "/" in imported.module or "include" in header.split(os.sep)
                    )
                    certainty = Certainty.CERTAIN if is_sure else Certainty.LIKELY
                    yield Reference(imported.span, new, certainty, "several headers may have this name")

    def _respelled(self, written: str, header: str, path: str, is_angled: bool) -> str:
        """With its quotes or brackets. Empty if it can stay."""
        move = self.move
        folder, wanted = os.path.dirname(move.path_after(path)), move.path_after(header)
        if is_angled or joined(os.path.dirname(path), written) != header:
            base = move.path_after(header[: -len(os.path.normpath(written)) - 1])
            if within(wanted, base):
                name = relative_path(wanted, base)
                return "" if name == written else f"<{name}>" if is_angled else f'"{name}"'
        return "" if joined(folder, written) == wanted else f'"{relative_path(wanted, folder)}"'


def included_names(source: Parsed) -> set[str]:
    """At least the last part of each path that a file includes."""
    unread = [node.text for node in source.captures("imports").get("unread", ())]
    if not source.root or source.root.has_error:
        unread = [source.text]
    paths = [each.module for each in CRules().imports(source)]
    paths += (piece for text in unread for piece in text.replace("<", '"').replace(">", '"').split('"')[1:])
    return {path.rpartition("/")[2] for path in paths if "\n" not in path}


def _is_c(language_id: str) -> bool:
    return language_for(language_id).family == "c" or language_id in language_for("c").guests


class CRules(LanguageRules):
    """An include takes all that its header has. A file can also declare another's function, with no include."""

    name_pattern = C_NAME
    named_by_strings = ()
    has_virtual_methods = True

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

    def is_virtual(self, source: Parsed, method: Span) -> bool:
        name = source.node_at(method)
        declaration = name.closest("field_declaration", "function_definition", "declaration") if name else None
        declarator = name.closest("function_declarator") if name else None
        parts = (part for node in (declaration, declarator) if node for part in node.all_children)
        return any(part.kind in ("virtual", "virtual_specifier") for part in parts)

    def reference_finder(self, move: Move) -> ReferenceFinder:
        return CReferences(move)
