"""A Go file that leaves its package, or joins one. Its names, and those that it uses, get other qualifiers."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from deskmate.base.errors import Refused
from deskmate.languages.go_modules import GoModules, package_clause, read_imports
from deskmate.languages.go_moves import changes_by_place, check_internal, is_whole_path
from deskmate.languages.go_scopes import free_uses, named_nodes, qualified_uses
from deskmate.languages.imports import Import
from deskmate.languages.moves import Certainty, Move, Reference, ReferenceFinder, SeveredUse
from deskmate.syntax.declarations import Declaration, walk
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD, occurrences

_UNEXPORTED = "is not exported"


def changes_package(move: Move) -> bool:
    """A package's only file takes the package along, unless it goes to another, or the package is its module's root."""
    if move.is_folder or not move.old.endswith(".go") or not move.changes_folder(move.old):
        return False
    modules = GoModules(move.before)
    is_root = os.path.join(os.path.dirname(move.old), "go.mod") in move.before.paths
    return bool(is_root or modules.neighbours(move.old) or modules.neighbours(move.new)) and bool(
        move.before.read(move.old)
    )


class _Package(NamedTuple):
    path: str
    name: str
    files: dict[str, Parsed]  # but for the one that moves


class _Crossing(NamedTuple):
    """A bare name whose declaration will be in another package."""

    span: Span
    home: str
    declared: Declaration


class GoFileMove(ReferenceFinder):
    """Go needs no types to say what a bare name means. Only an unexported member is left to the language server."""

    def __init__(self, move: Move) -> None:
        super().__init__(move)
        self._modules, self._source = GoModules(move.before), move.before.read(move.old) or Parsed("", "go")
        name = "".join(self._source.package)
        self._old = self._package(move.old, name)
        there = ("".join(each.package) for each in self._read(move.new).values())
        fresh = "main" if "main" in _top(self._source) else re.sub(r"^\d+|\W", "", move.new.split(os.sep)[-2]).lower()
        base = min(there, key=lambda each: each == "main", default=fresh).removesuffix("_test")
        self._new = self._package(move.new, f"{base}_test" if name.endswith("_test") else base)
        self._own = _top(self._source)
        self._edits: dict[str, tuple[list[Reference], set[str]]] = {}

    def words(self) -> set[str]:
        return {self._old.path}

    def neighbours(self) -> list[str]:
        return list(self._old.files)

    async def check(self) -> None:
        if not self._old.path or not self._new.path:
            raise Refused("nothing was changed: the file would change its package, and no go.mod names that one")

    def references(self, source: Parsed, path: str) -> list[Reference]:
        edits = self._rewritten(source, path)[0] if path.endswith(".go") else []
        return [*edits, *changes_by_place(self.move, source, path), *self._full_names(source, path)]

    def _full_names(self, source: Parsed, path: str) -> Iterator[Reference]:
        """As in `-ldflags "-X example.com/shop/build.Version=1"`, and in a command for a package that is left empty."""
        is_emptied = not self._modules.neighbours(self.move.old) and not path.endswith((".go", ".mod", ".sum"))
        for span in occurrences(source.text, self._old.path):
            name = WORD.match(source.text, span.end + 1) if source.text.startswith(".", span.end) else None
            if name and name[0] in self._own:
                yield Reference(span, self._new.path)
            elif is_emptied and is_whole_path(source.text, span):
                yield Reference(span, self._new.path, Certainty.POSSIBLE, "that package has no file left")

    def severed(self) -> Iterator[SeveredUse]:
        moved = {self.move.old: self._source}
        for path, source in self._new.files.items():
            for name in _top(source).keys() & self._own.keys() - {"init", "_"}:
                spans = self._own[name].name_span, _top(source)[name].name_span
                yield SeveredUse(self.move.old, spans[0], path, spans[1], "is declared there too")
        for users, homes, package in ((moved, self._old.files, self._old), (self._old.files, moved, self._new)):
            for path, source in users.items():
                for span, home, declared in self._crossings(source, path):
                    is_closed = package.name == "main" or home.endswith("_test.go")
                    if is_closed or not declared.name[0].isupper():
                        reason = "is in a command or a test, which cannot be imported" if is_closed else _UNEXPORTED
                        yield SeveredUse(path, span, home, declared.name_span, reason)
                for home, other in homes.items():
                    yield from _severed_members(path, source, home, other)
        if (cycle := self._cycle(self._new) or self._cycle(self._old)) and (clause := package_clause(self._source)):
            reason = f"would be in a cycle of imports: {' > '.join(cycle)}"
            yield SeveredUse(self.move.old, clause.span, self.move.old, clause.span, reason)

    def _read(self, path: str) -> dict[str, Parsed]:
        return {each: source for each in self._modules.neighbours(path) if (source := self.move.before.read(each))}

    def _package(self, path: str, name: str) -> _Package:
        files = {each: source for each, source in self._read(path).items() if source.package == (name,)}
        return _Package(self._modules.name_of(path), name, files)

    @cached_property
    def _collections(self) -> set[str]:
        sources = (self._source, *self._old.files.values())
        return {name for source in sources for name, each in _top(source).items() if each.kind == "Class"}

    def _crossings(self, source: Parsed, path: str) -> Iterator[_Crossing]:
        own = _top(source)
        homes = {self.move.old: self._source} if path in self._old.files else {}
        for home, other in (self._old.files if path == self.move.old else homes).items():
            for name, declared in _top(other).items():
                if name not in own and name not in ("init", "_") and name in source.text:
                    yield from (_Crossing(n.span, home, declared) for n in free_uses(source, name, self._collections))

    def _rewritten(self, source: Parsed, path: str) -> tuple[list[Reference], set[str]]:
        """The edits of a file, and what it imports after them."""
        if path not in self._edits:
            self._edits[path] = self._rewrite(source, path)
        return self._edits[path]

    def _rewrite(self, source: Parsed, path: str) -> tuple[list[Reference], set[str]]:
        imports, is_moved = read_imports(source), path == self.move.old
        edits, unused = list[Reference](), list[Import]()
        is_inside = (is_moved or path in self._new.files) and not self._new.name.endswith("_test")
        heads = [Span(span.start, span.start) for span, _, _ in self._crossings(source, path)]  # before these names
        package, other = (self._old, self._new) if is_moved else (self._new, self._old)
        for each in (each for each in imports if each.module == other.path):
            if each.name:
                edits.append(Reference(each.span, None, Certainty.LIKELY, "what a dot imports was not updated"))
            uses = list(qualified_uses(source, _binding(each, other))) if each.binding else []
            changing = [(head, name) for head, name in uses if (is_inside if is_moved else name.text in self._own)]
            edits += (Reference(Span(head.start, name.start), "") for head, name in changing if is_inside)
            heads += (Span(head.start, name.start) for head, name in changing if not is_inside)
            unused += [each] if changing and changing == uses else []
        after, added = {each.module for each in imports if each not in unused}, ""
        if heads:
            binding = next((_binding(e, package) for e in imports if e.module == package.path and e.binding), "")
            if not binding:
                taken = {each.binding for each in imports if each not in unused}
                is_taken = package.name in taken or self._is_declared(source, path, package.name, bool(unused))
                binding = f"{package.name}pkg" if is_taken else package.name
                added = f'{binding} "{package.path}"' if is_taken else f'"{package.path}"'
                after.add(package.path)
            edits += (Reference(span, f"{binding}.") for span in dict.fromkeys(heads))
        for module in after if is_moved else after - {each.module for each in imports}:
            check_internal(self._modules.name_of(self.move.path_after(path)), module)
        if is_moved and self._old.name != self._new.name and (clause := package_clause(source)):
            edits.append(Reference(clause.children[-1].span, self._new.name))
        if is_moved and "init" in self._own and not path.endswith("_test.go"):
            reason = f"it runs with {self._new.path} after the move, and no longer with {self._old.path}"
            edits.append(Reference(self._own["init"].name_span, None, Certainty.LIKELY, reason))
        return [*edits, *_import_edits(source, imports, unused, added, package.path)], after

    def _is_declared(self, source: Parsed, path: str, name: str, frees_it: bool) -> bool:
        """Whether an import of that name could be hidden in the file, or would clash with its package."""
        if not (frees_it and name == self._old.name) and named_nodes(source, name, "identifier", "type_identifier"):
            return True
        return any(name in _top(other) for other in self._read(self.move.path_after(path)).values())

    def _cycle(self, start: _Package) -> list[str]:
        """The packages by which one would come to import itself. Its own tests count, and no other's."""
        routes, own = [[start.path]], [*start.files, *([self.move.old] if start is self._new else [])]
        seen = {start.path}
        for route in routes if not start.name.endswith("_test") else ():
            paths = [path for path in self._modules.resolve(route[-1], "") if path != self.move.old]
            paths += [self.move.old] if route[-1] == self._new.path and not self.move.old.endswith("_test.go") else []
            for path in own if len(route) == 1 else paths:
                source = self.move.before.read(path)
                modules = self._rewritten(source, path)[1] if source and source.package != ("main",) else set()
                if start.path in modules:
                    return [*route, start.path]
                routes += ([*route, module] for module in sorted(modules - seen))
                seen |= modules
        return []


def _top(source: Parsed) -> dict[str, Declaration]:
    return {each.name: each for each in source.declarations if len(each.path) == 1}


def _binding(imported: Import, package: _Package) -> str:
    return imported.binding if imported.aliased else package.name.removesuffix("_test")


def _severed_members(path: str, source: Parsed, home: str, other: Parsed) -> Iterator[SeveredUse]:
    """What a file needs of the types in another, and cannot have from outside their package."""
    methods, types = [each for each in walk(source.declarations) if each.kind == "Method"], _top(other)
    for each in methods:
        if each.path[0] in types and each.path[0] not in _top(source):
            yield SeveredUse(path, each.name_span, home, types[each.path[0]].name_span, "must stay with its methods")
    for member in walk(other.declarations):
        if len(member.path) > 1 and not member.name[0].isupper() and not member.is_local and member.name in source.text:
            if member.parent and member.parent.kind == "Interface":
                spans = (each.name_span for each in methods if each.name == member.name)
                yield from (SeveredUse(path, span, home, member.name_span, _UNEXPORTED) for span in spans)
            for node in named_nodes(source, member.name, "field_identifier", "identifier"):
                if node.field_name == "field" or (node.parent and node.parent.kind == "literal_element"):
                    yield SeveredUse(path, node.span, home, member.name_span, _UNEXPORTED, is_certain=False)


def _import_edits(
    source: Parsed, imports: list[Import], unused: list[Import], added: str, module: str
) -> Iterator[Reference]:
    """A new import takes the place of an unused one, or joins the last group in the order that gofmt keeps."""
    text, clause = source.text, package_clause(source)
    for each in unused:
        is_alone = sum(other.statement == each.statement for other in imports) == 1
        if added:
            yield Reference(each.span, added)
            added = ""
        else:
            start, end = each.statement if is_alone else each.span
            yield Reference(Span(len(text[:start].rstrip()), end), "")
    if not added or not clause:
        return
    last = imports[-1] if imports else None
    if last and text.endswith(")", *last.statement) and "\n" in text[slice(*last.statement)]:
        group = (each for each in imports if not re.search(r"\n\s*\n|\)", text[each.span.end : last.span.start]))
        if later := next((each for each in group if each.module > module), None):
            yield Reference(Span(later.span.start, later.span.start), f"{added}\n\t")
        else:
            yield Reference(Span(last.statement.end - 1, last.statement.end - 1), f"\t{added}\n")
    else:
        line = re.compile(r"[^\r\n]*").match(text, last.statement.end if last else clause.end)
        at = line.end() if line else len(text)
        yield Reference(Span(at, at), f"\nimport {added}" if last else f"\n\nimport {added}")
