"""The surface of a JavaScript or TypeScript file."""

import os
import re
from collections.abc import Iterator, Set

from deskmate.languages.imports import Import
from deskmate.languages.javascript.imports import read_imports
from deskmate.languages.surfaces.outline import SurfaceReader
from deskmate.languages.surfaces.parts import ANY_NAME, SurfacePart, longest_word, words_in
from deskmate.syntax.declarations import Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed

_MODULE_STATEMENTS = ("import_statement", "export_statement")
_SOURCE_FOLDERS = ("src", "lib")
_WHOLE = "/"  # before a file's word, it names the module as one value, which changes with each of its exports
_TAKES_WHOLE = r"(?:\*\s*(?:as\s+\S+\s+)?from|\b(?:require|import)\s*\(|\*/|^)\s*['\"`][^'\"`\n]*"
_TAKES_FOLDER = r"\b(?:from|require|import)[\s(]*['\"`][./]+['\"`]"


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
            parts += self._taken(imported, path, is_module=is_module)
        whole = {_WHOLE + word for word in own}
        parts = [part._replace(names=part.names | whole) if part.is_shared else part for part in parts]
        return [*parts, SurfacePart("module" if is_module else "script", frozenset(), frozenset(), steers=True)]

    def _taken(self, imported: Import, path: str, *, is_module: bool) -> Iterator[SurfacePart]:
        """A name that is taken from a module has its own word. A module or its default has only the file's."""
        text = f"{imported.module} {imported.name} {imported.binding} {imported.type_only}"
        is_relative = imported.module.startswith(".")
        target = os.path.join(os.path.dirname(path), imported.module) if is_relative else imported.module
        stem = longest_word(os.path.basename(os.path.normpath(target)).lstrip(".").partition(".")[0])
        module, words = words_in(imported.module) | {stem}, words_in(imported.name)
        if imported.name == "*" and not imported.binding:
            yield SurfacePart(text, frozenset([ANY_NAME]), frozenset(), imported.exported)
            yield SurfacePart(text, frozenset(), frozenset([_WHOLE + stem]), imported.exported)
            return
        names = self.file_words(path) if imported.binding == "default" else {imported.binding} - {""}
        if not is_module or imported.name in ("", "*", "default"):
            words = words - {"default"} | module
        if imported.name in ("", "*"):
            words |= {_WHOLE + stem}
            names = names or set(words_in(imported.module))  # the statement around `import("a")` has these
        yield SurfacePart(text, frozenset(names), words, imported.exported)

    def mention_patterns(self, names: Set[str]) -> list[str]:
        modules = sorted(re.escape(name.removeprefix(_WHOLE)) for name in names if name.startswith(_WHOLE))
        batches = ("|".join(modules[start : start + 100]) for start in range(0, len(modules), 100))
        patterns = [rf"{_TAKES_WHOLE}\b(?:{batch})\b" for batch in batches]
        return [*patterns, _TAKES_FOLDER] if _WHOLE + "index" in names else patterns

    def file_words(self, path: str) -> set[str]:
        """An index goes by its folder too, or by its package's."""
        folder, name = os.path.split(path)
        stem = name.lstrip(".").partition(".")[0]
        names = [stem, os.path.basename(folder)] if stem == "index" else [stem]
        if stem == "index" and os.path.basename(folder) in _SOURCE_FOLDERS:
            names.append(os.path.basename(os.path.dirname(folder)))
        return set(map(longest_word, names))

    def parts_of(
        self, source: Parsed, path: str, node: Node, shown: SurfacePart, declared: list[Declaration]
    ) -> Iterator[SurfacePart]:
        if node.kind == "import_statement" or (node.kind == "export_statement" and node.field("source")):
            return
        signs = {child.kind for child in node.all_children}
        for part in super().parts_of(source, path, node, shown, declared):
            names, words = part.names.union(*(words_in(each.path[0]) for each in declared)), part.words
            if node.kind == "export_statement" and not signs.isdisjoint(("default", "=")):
                names = (names if declared else frozenset()) - {"default"} | self.file_words(path)
            elif not declared and (alias := node.field("declaration") or node).kind == "import_alias":
                names = words_in(alias.children[0].text)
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
