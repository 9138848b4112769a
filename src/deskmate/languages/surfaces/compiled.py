"""The surfaces of languages whose functions state their types."""

import os
from collections.abc import Iterator

from deskmate.languages.registry import rules_for
from deskmate.languages.surfaces.outline import ImportClue, SurfaceReader
from deskmate.languages.surfaces.parts import SurfacePart, longest_word, words_in
from deskmate.syntax.declarations import Declaration
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed


class TypedSurfaces(SurfaceReader):
    """Java and C#, and the base of the others."""

    def body_matters(self, source: Parsed, function: Declaration) -> bool:
        return False

    def comment_matters(self, comment: str, path: str) -> bool:
        return False


class GoSurfaces(TypedSurfaces):
    """A method belongs to its receiver's type, and a package is named after its folder."""

    members_need_no_owner = False

    def read(self, source: Parsed, path: str, *, infers_returns: bool) -> list[SurfacePart]:
        """The package clause declares nothing, but it and the build tags before it decide who sees the rest."""
        parts = super().read(source, path, infers_returns=infers_returns)
        return [part._replace(names=frozenset(), words=frozenset()) for part in parts[:1]] + parts[1:]

    def file_words(self, path: str) -> set[str]:
        return {longest_word(os.path.basename(os.path.dirname(path)))}

    def import_clues(self, path: str) -> list[ImportClue]:
        """The import path of a module's own folder is whatever its go.mod says."""
        folder = os.path.dirname(path)
        if os.path.exists(os.path.join(folder, "go.mod")):
            return []
        return [ImportClue(word, folder) for word in self.file_words(path)]

    def comment_matters(self, comment: str, path: str) -> bool:
        return comment.startswith(("//go:", "// +build"))

    def import_parts(self, node: Node) -> Iterator[SurfacePart]:
        for item in node.descendants("import_spec"):
            yield from (part._replace(steers=item.text.startswith(".")) for part in super().import_parts(item))


class RustSurfaces(TypedSurfaces):
    """Opaque and constant results, and macros, show their bodies."""

    def is_re_export(self, node: Node) -> bool:
        """Also a private one, which the modules below can take with `use super::*`."""
        return True

    def import_parts(self, node: Node) -> Iterator[SurfacePart]:
        """Only the last part of each path is a name here, and no two of them depend on each other."""
        for name in node.descendants("identifier", "use_wildcard", "self"):
            before, after = node.text[: name.start - node.start], node.text[name.end - node.start :].lstrip()
            if name.kind == "use_wildcard":
                yield from super().import_parts(name)
            elif not after.startswith("::"):
                clause = name.closest("use_as_clause") or name
                around = (each.field("path") for each in name.ancestors() if each.kind.startswith("scoped_"))
                route = "::".join(each.text for each in around if each)
                text = f"{before.partition('use')[0]} {route} {clause.text}"
                names = words_in(route if name.kind == "self" else name.text)
                yield SurfacePart(text, names, words_in(f"{route} {clause.text}"))

    def body_matters(self, source: Parsed, function: Declaration) -> bool:
        head = source.text[function.span.start : function.body_start]
        return not words_in(head).isdisjoint(("impl", "async", "const", "macro_rules"))


class CSurfaces(SurfaceReader):
    """A header is pasted whole into each file that includes it, so its only name is its file's."""

    def read(self, source: Parsed, path: str, *, infers_returns: bool) -> list[SurfacePart]:
        included = (os.path.basename(each.module) for each in rules_for(source.language.id).imports(source))
        return [SurfacePart(source.text, frozenset(self.file_words(path)), frozenset(included))]

    def file_words(self, path: str) -> set[str]:
        return {os.path.basename(path)}
