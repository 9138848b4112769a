"""The surface of a JavaScript or TypeScript file."""

import os
from collections.abc import Iterator

from deskmate.languages.javascript.imports import read_imports
from deskmate.languages.surfaces.outline import SurfaceReader
from deskmate.languages.surfaces.parts import ANY_NAME, SurfacePart, longest_word, words_in
from deskmate.syntax.declarations import Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed

_MODULE_STATEMENTS = ("import_statement", "export_statement")


class JavaScriptSurfaces(SurfaceReader):
    """A module shares what it exports, and a script all that it declares. A default export goes by its file's name."""

    settings_files = ("package.json",)
    members_need_no_owner = False

    def read(self, source: Parsed, path: str, *, infers_returns: bool) -> list[SurfacePart]:
        parts = super().read(source, path, infers_returns=infers_returns)
        if not source.root:
            return parts
        own = frozenset(self.file_words(path))
        is_module = any(node.kind in _MODULE_STATEMENTS for node in source.root.children)
        if not is_module:
            parts = [part._replace(names=part.names | own, is_shared=True) for part in parts]
        elif path.endswith(".d.ts"):  # it may export without saying so
            parts = [part._replace(is_shared=True) for part in parts]
        for imported in read_imports(source):
            module, is_star = words_in(imported.module), imported.name == "*" and not imported.binding
            names = {ANY_NAME} if is_star else own if imported.binding == "default" else {imported.binding} - {""}
            # A name that is taken from a module has its own word. A module or its default has only the file's.
            words = words_in(imported.name)
            if not is_module or imported.name in ("", "*", "default"):
                words = words - {"default"} | module
            text = f"{imported.module} {imported.name} {imported.binding} {imported.type_only}"
            parts.append(SurfacePart(text, frozenset(names), frozenset() if is_star else words, imported.exported))
        return [*parts, SurfacePart("module" if is_module else "script", frozenset(), frozenset(), steers=True)]

    def file_words(self, path: str) -> set[str]:
        folder, name = os.path.split(path)
        stem = name.lstrip(".").partition(".")[0]
        names = (stem, os.path.basename(folder)) if stem == "index" else (stem,)
        return set(map(longest_word, names))

    def parts_of(
        self, source: Parsed, path: str, node: Node, shown: SurfacePart, declared: list[Declaration]
    ) -> Iterator[SurfacePart]:
        if node.kind == "import_statement" or (node.kind == "export_statement" and node.field("source")):
            return
        signs = {child.kind for child in node.all_children}
        for part in super().parts_of(source, path, node, shown, declared):
            names, words = part.names, part.words
            if node.kind == "export_statement" and not signs.isdisjoint(("default", "=")):
                names = (names if declared else frozenset()) - {"default"} | self.file_words(path)
            elif node.kind == "export_statement" and not declared:
                for item in node.descendants("export_specifier"):
                    name = (item.field("alias") or item).text
                    exported = self.file_words(path) if name == "default" else words_in(name)
                    yield SurfacePart(item.text, frozenset(exported), words_in(item.text))
                names = frozenset() if "export_clause" in signs else names
            elif node.kind == "ambient_declaration" and not signs.isdisjoint(("global", "module")):
                names = frozenset([ANY_NAME])
            elif not declared:  # such as `a.b = c`, which can add to the type of `a`
                names = words & {each.name for each in source.declarations}
            is_shared = node.kind in ("export_statement", "ambient_declaration")
            yield SurfacePart(part.text, names, words, is_shared, steers=node.has_error)

    def comment_matters(self, comment: str, path: str) -> bool:
        """Only JavaScript takes its types from JSDoc."""
        has_types = "@" in comment and not path.endswith((".ts", ".tsx", ".mts", ".cts"))
        return has_types or comment.startswith("///")

    def body_matters(self, source: Parsed, function: Declaration) -> bool:
        """A constructor gives types to the fields that have none, and in JavaScript any method can add a field."""
        head = source.text[function.span.start : function.body_start]
        words = words_in(source.text[function.body_start : function.span.end])
        if function.kind == "Constructor" or ("this" in words and source.language.id.startswith("javascript")):
            return True
        if head.rpartition(")")[2].strip().startswith(":"):
            return False
        is_expression = "=" in head or ":" in head.partition("(")[0]  # whose type also tells whether it ever ends
        return is_expression or not words.isdisjoint(("return", "yield"))
