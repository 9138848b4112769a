"""Java's packages, and the folders that stand for them."""

import os
from pathlib import Path
from typing import NamedTuple

from deskmate.base.errors import Refused
from deskmate.languages.moves import Move
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.wire.roots import within

DESCRIPTORS = ("module-info.java", "package-info.java")  # they declare no class


def source_folder(path: str, package: tuple[str, ...]) -> str:
    """The folder from which a file's package is counted. If the two disagree, the file's own."""
    folder = os.path.dirname(path)
    return folder.removesuffix(os.sep + os.sep.join(package)) if package else folder


class JavaImport(NamedTuple):
    """An import declaration. `parts` are those of its dotted name, without a `*`."""

    statement: Span
    parts: list[Node]
    is_static: bool
    is_wildcard: bool

    @property
    def name(self) -> str:
        return ".".join(part.text for part in self.parts)


def imports_of(source: Parsed) -> list[JavaImport]:
    found = []
    for statement in source.root.children if source.root else ():
        if statement.kind == "import_declaration":
            kinds, parts = {child.kind for child in statement.all_children}, [*statement.descendants("identifier")]
            found.append(JavaImport(statement.span, parts, "static" in kinds, "asterisk" in kinds))
    return [each for each in found if each.parts]


def package_clause(source: Parsed) -> Node | None:
    nodes = source.root.children if source.root else ()
    return next((node for node in nodes if node.kind == "package_declaration"), None)


def package_after(move: Move, path: str, package: tuple[str, ...]) -> tuple[str, ...]:
    """The package that a moved file's new folder stands for."""
    home, folder = source_folder(path, package), os.path.dirname(move.path_after(path))
    if folder == os.path.dirname(path) or (move.is_folder and within(home, move.old)):
        return package
    others = (other for other in move.before.children(folder) if other.endswith(".java") and other not in move.files)
    if neighbour := next(filter(None, map(move.before.read, others)), None):
        return neighbour.package
    if not within(folder, home):
        home = _source_folder_around(move, folder) or source_folder(os.path.join(folder, ""), package)
    name = os.path.relpath(folder, home)
    parts = () if name == os.curdir else tuple(name.split(os.sep))
    if not all(part.isidentifier() for part in parts):
        raise Refused(f"nothing was changed: the folder {name} cannot be a Java package, whose parts are identifiers")
    return parts


def _source_folder_around(move: Move, folder: str) -> str:
    """By the custom of Maven and Gradle, or by the nearest files."""
    for above in move.before.folders_around(os.path.join(folder, "")):
        if Path(above).match("src/*/java"):
            return above
    for above in move.before.folders_around(os.path.join(folder, "")):
        nearest = next((path for path in move.before.under(above) if path.endswith(".java")), "")
        if source := move.before.read(nearest) if nearest else None:
            home = source_folder(nearest, source.package)
            return home if source.package and within(folder, home) else ""
    return ""
