"""C and C++: an include is looked for beside its file, and then in include folders that only the build knows."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from deskmate.languages.files import FileSet, joined, relative_path
from deskmate.languages.imports import Import
from deskmate.languages.mentions import Clue, Definition, Kind, Mention
from deskmate.languages.modules import Modules
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder
from deskmate.languages.paths import path_around
from deskmate.languages.rules import C_NAME, LanguageRules
from deskmate.languages.unnamed_uses import later_siblings
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.table import language_by_name, language_for
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

_INCLUDE_FOLDER = re.compile(r"(?<![\w-])-I([\w.][\w./-]*)")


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
        built = {_object_of(self.move.old)} - {""}
        return {os.path.basename(self.move.old), *built, *({"include"} if len(headers) > 1 else headers)}

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        if not _is_c(source.language.id):
            yield from self._in_a_build(source, path)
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

    def _in_a_build(self, source: Parsed, path: str) -> Iterator[Reference]:
        """`-Iinclude` for a folder, and `util.o` for the source file from which make builds it."""
        move, folder = self.move, os.path.dirname(path)
        for found in _INCLUDE_FOLDER.finditer(source.text):
            if (wanted := move.path_after(named := joined(folder, found[1]))) != named:
                new = relative_path(wanted, os.path.dirname(move.path_after(path)))
                yield Reference(Span(*found.span(1)), new, Certainty.LIKELY, "may be its path")
        built = _object_of(move.old)
        for span in (path_around(source.text, each) for each in occurrences(source.text, built)) if built else ():
            is_beside = joined(folder, source.text[span.start : span.end]) == joined(os.path.dirname(move.old), built)
            wanted = joined(os.path.dirname(move.new), _object_of(move.new))
            if is_beside or built != _object_of(move.new):
                spelling = relative_path(wanted, folder) if is_beside else None
                yield Reference(span, spelling, Certainty.LIKELY, "may be what it is built to")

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


def _object_of(path: str) -> str:
    stem, extension = os.path.splitext(os.path.basename(path))
    return f"{stem}.o" if extension in (".c", ".cc", ".cpp", ".cxx") else ""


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
    has_virtual_methods = has_templates = True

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

    def is_linked(self, source: Parsed, name: Span) -> bool:
        declared = source.enclosing(name.start)
        if not declared or declared.name_span != name or len(declared.path) > 1 or declared.is_secondary:
            return False
        is_static = "static" in source.text[declared.span.start : name.start].split()
        return declared.kind in ("Function", "Variable") and not is_static

    def depends_on_a_template(self, source: Parsed, member: Span) -> bool:
        is_asked = source.text.endswith((".", "->", "::"), 0, member.start)
        is_asked = is_asked and not source.text.endswith("this->", 0, member.start)
        node = source.node_at(member) if is_asked or source.text.startswith("(", member.end) else None
        return bool(node and node.closest("template_declaration") and not node.closest("function_declarator"))

    def definition(self, source: Parsed, mention: Mention) -> Definition:
        found = super().definition(source, mention)
        reason = _unnamed_use(source, mention.span, found)
        return replace(found, keepers=(*found.keepers, Clue(mention.span, reason, certain=False))) if reason else found

    def reference_finder(self, move: Move) -> ReferenceFinder:
        return CReferences(move)


def _unnamed_use(source: Parsed, span: Span, found: Definition) -> str:
    """What its deletion may change, though nothing names it."""
    declared, name = source.enclosing(span.start), source.node_at(span)
    if not declared or not name or declared.name_span != span:
        return ""
    if declared.kind == "Namespace":
        return "what it holds may be used through another block of the namespace"
    if declared.kind == "Field" and name.closest("struct_specifier") and later_siblings(source, declared):
        return "values that are given by position go to the fields after it"
    is_at_the_top = found.kind is Kind.GLOBAL and not found.is_callable  # and so made as the program starts
    declaration = name.closest("declaration") if is_at_the_top else None
    types = declaration.fields("type") if declaration else ()
    is_object = any(each.kind in ("type_identifier", "template_type") for each in types)
    return "its constructor no longer runs" if is_object and source.tree and source.tree.language.id == "cpp" else ""
