"""A Java file that moves changes its package, and one that gets another name renames its class."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from deskmate.base.errors import Refused
from deskmate.languages.java.access import uses_within_package
from deskmate.languages.java.packages import DESCRIPTORS, JavaImport, imports_of, package_after, package_clause
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder, SeveredUse
from deskmate.syntax.declarations import TYPES, walk
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences

_JAVADOC_TAG = re.compile(r"@(?:link|linkplain|see|throws|exception|value)[\s*]+(?:[\w.]*#\w+\([^)]*)?\Z")
_TAG_REACH = 200
_MORE_PARTS = re.compile(r"\.\w")
_LINE_END = re.compile(r"[ \t]*(?:\r\n|\r|\n)")


class ClassName(NamedTuple):
    """A class at the top of a file."""

    package: str
    simple: str

    def __str__(self) -> str:
        return f"{self.package}.{self.simple}" if self.package else self.simple


class JavaReferences(ReferenceFinder):
    """The syntax says which class a simple name means: one of the file's, an imported one, or one of its package."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._packages: dict[str, tuple[str, str]] = {}  # of each moved file, before and after
        self._moved: dict[ClassName, ClassName] = {}
        self._members: dict[str, dict[str, Parsed]] = {}
        for path, new in sorted(move.files.items()):
            if path.endswith(".java") and new.endswith(".java") and (source := move.before.read(path)):
                before, after = ".".join(source.package), ".".join(package_after(move, path, source.package))
                self._packages[path] = before, after
                for name in _top_classes(source):
                    self._moved[ClassName(before, name)] = ClassName(after, _stem(new) if name == _stem(path) else name)
        self._moved = {old: new for old, new in self._moved.items() if old != new}

    def words(self) -> set[str]:
        return {old.simple for old in self._moved} | self._emptied.keys()

    async def check(self) -> None:
        for old, new in self._moved.items():
            if not new.simple.isidentifier():
                raise Refused(f"nothing was changed: a Java file is named after its class, and {new.simple} is no name")
            for path, source in self._files_of(new.package).items():
                if path not in self.move.files and new.simple in _top_classes(source):
                    raise Refused(f"nothing was changed: {old} would become {new}, which {_stem(path)}.java declares")

    def severed(self) -> Iterator[SeveredUse]:
        for package in {before for before, after in self._packages.values() if before != after}:
            files = self._files_of(package)
            after = {path: self._packages.get(path, (package, package))[1] for path in files}
            for home, source in files.items():
                users = {path: user for path, user in files.items() if after[path] != after[home]}
                yield from uses_within_package(home, source, users)

    def references(self, source: Parsed, path: str) -> Iterator[Reference]:
        is_java = path.endswith(".java")
        if is_java:
            yield from self._in_java(source, path)
        for old, new in self._moved.items():
            for span in _whole_names(source.text, str(old)) if old.package else ():
                yield Reference(span, str(new))
        for package, successor in self._emptied.items():
            for span in _whole_names(source.text, package):
                if not _MORE_PARTS.match(source.text, span.end):
                    is_code = is_java and not source.prose_at(span.start)
                    yield Reference(
                        span, successor, Certainty.CERTAIN if is_code else Certainty.POSSIBLE, "its package"
                    )

    def _in_java(self, source: Parsed, path: str) -> Iterator[Reference]:
        before, after = self._packages.get(path) or (".".join(source.package),) * 2
        imports, needed = imports_of(source), set[str]()
        named = {each.parts[-1].text: each for each in imports if not each.is_wildcard}
        starred = {each.name for each in imports if each.is_wildcard and not each.is_static}
        nested = {each.name for each in walk(source.declarations) if each.kind in TYPES and each.parent}
        in_reach = {after, *(self._emptied.get(package, package) for package in starred)}
        classes = dict.fromkeys(self._classes_of(before) if before != after else ()) | self._moved
        for old in classes:
            new, imported = self._moved.get(old, old), named.get(old.simple)
            if old.simple not in source.text or old.simple in nested:
                continue
            if not (imported.name == str(old) if imported else self._is_in_reach(old, before, starred)):
                continue
            uses = list(_simple_uses(source, old.simple))
            if new.simple != old.simple:
                if uses and (new.simple in named or new.simple in nested):
                    raise Refused(f"nothing was changed: {_stem(path)}.java has another class named {new.simple}")
                yield from (Reference(span, new.simple) for span in uses)
            if (uses or imported) and after and not new.package:
                raise Refused(f"nothing was changed: {_stem(path)}.java could not import {new}, which has no package")
            if imported and new.package == after and old in self._moved:
                yield Reference(_with_line_end(source.text, imported.statement), "")
            elif uses and not imported and new.package not in in_reach:
                needed.add(str(new))
        yield from _header(source, after if before != after else None, sorted(needed), imports)

    def _is_in_reach(self, name: ClassName, package: str, starred: set[str]) -> bool:
        """A class of the file's own package hides one that a `*` imports."""
        if name.package == package:
            return True
        return name.package in starred and ClassName(package, name.simple) not in self._classes_of(package)

    @cached_property
    def _emptied(self) -> dict[str, str]:
        """The packages of which all goes to one other, and that one."""
        emptied: dict[str, str] = {}
        for before, after in set(self._packages.values()):
            if before and after and before != after:
                files = (path for path in self._files_of(before) if os.path.basename(path) not in DESCRIPTORS)
                emptied |= {before: after} if all(self._packages.get(p) == (before, after) for p in files) else {}
        return emptied

    def _classes_of(self, package: str) -> list[ClassName]:
        return [
            ClassName(package, name) for source in self._files_of(package).values() for name in _top_classes(source)
        ]

    def _files_of(self, package: str) -> dict[str, Parsed]:
        """In any source folder, such as that of the tests. Classes with no package are known to their folder alone."""
        if package not in self._members:
            files, ending = self.move.before, os.sep + package.replace(".", os.sep)
            own = (path for path, packages in self._packages.items() if package in packages)
            folders = {os.path.dirname(each) for path in own for each in (path, self.move.path_after(path))}
            paths = (path for path in files.paths if path.endswith(".java"))
            near = sorted(p for p in paths if (folder := os.path.dirname(p)).endswith(ending) or folder in folders)
            sources = ((path, files.read(path)) for path in near)
            self._members[package] = {path: s for path, s in sources if s and ".".join(s.package) == package}
        return self._members[package]


def _stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".java")


def _top_classes(source: Parsed) -> list[str]:
    return [each.name for each in source.declarations if each.kind in TYPES]


def _whole_names(text: str, name: str) -> Iterable[Span]:
    return (span for span in occurrences(text, name) if not text.endswith(".", 0, span.start))


def _simple_uses(source: Parsed, name: str) -> Iterator[Span]:
    """Where a class is named without its package: in code, and where Javadoc links to it."""
    for span in _whole_names(source.text, name):
        kind, node = source.region_at(span.start).kind, source.node_at(span)
        if kind == "comment":
            if _JAVADOC_TAG.search(source.text, max(0, span.start - _TAG_REACH), span.start):
                yield span
        elif kind not in ("string", "import") and node and node.parent:
            is_other = node.parent.kind in ("method_invocation", "method_declaration", "enum_constant")
            if not (is_other and node.field_name == "name") and not node.closest("package_declaration"):
                yield span


def _with_line_end(text: str, span: Span) -> Span:
    found = _LINE_END.match(text, span.end)
    return Span(span.start, found.end()) if found else span


def _header(source: Parsed, package: str | None, needed: list[str], imports: list[JavaImport]) -> Iterator[Reference]:
    """The new package, if there is one, and more imports, each before the first that sorts after it."""
    clause, added = package_clause(source), dict[int, str]()
    plain = [each for each in imports if not each.is_static] or imports
    if package is not None and not clause:
        added[0] = f"package {package};\n\n"
    elif package is not None and clause:
        yield Reference(clause.children[-1].span if package else _with_line_end(source.text, clause.span), package)
    for name in needed:
        if later := next((each for each in plain if each.name > name), None):
            at, text = later.statement.start, f"import {name};\n"
        elif plain or clause:
            last = plain[-1].statement if plain else clause.span if clause else Span(0, 0)
            at = _with_line_end(source.text, last).end
            text = f"import {name};\n" if (plain or at in added) and at > last.end else f"\nimport {name};\n"
        else:
            at, text = 0, f"import {name};\n"
        added[at] = added.get(at, "") + text
    yield from (Reference(Span(at, at), text) for at, text in added.items())
