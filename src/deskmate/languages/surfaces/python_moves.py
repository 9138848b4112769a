"""Recognising an edit that only moves definitions, so that each name which stays in a file keeps its meaning."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Import
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.languages.python.scopes import DEFINITIONS, is_type_guard
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing
from deskmate.languages.surfaces.outline import text_without
from deskmate.languages.surfaces.parts import EditedSource, PureMove
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed

_Origin = tuple[str, str, bool]  # a module, a name in it, and whether only a function imports it


class _Side(Namespace):
    """A file before or after the edit."""

    @cached_property
    def code(self) -> list[tuple[str, Node]]:
        """Its statements without their imports. `__all__` is left out."""
        gaps = sorted({imported.statement for imported in self.imports})
        nodes = (node for node in self.statements if not _only_imports(node) and not _lists_names(node))
        return [(text_without(self.text, node.span, gaps), node) for node in nodes]

    def places(self, name: str) -> list[tuple[int, bool]]:
        """For each import of a name, how many statements start before it, and whether it is inside one."""
        starts = (imported.span.start for imported in self.imports if imported.binding == name)
        spans = [node.span for _, node in self.code]
        return [(sum(span.start < at for span in spans), any(span.holds(at) for span in spans)) for at in starts]

    def is_bound_in_time(self, name: str) -> bool:
        bindings = self.bindings(name)
        if len(bindings) != 1 or (self.is_conditional(name) and not _only_imports(self.statement_at(bindings[0]))):
            return False
        return all(bindings[0] < read.span for read in self.reads(name) if read.timing is Timing.LOAD)


class PythonMove(PureMove):
    """Use `recognise`."""

    def __init__(self, edited: Sequence[EditedSource], files: FileSet) -> None:
        self._modules = PythonModules(files)
        self._sides = {
            each.path: (_Side(each.before or Parsed("", "python"), each.path), _Side(each.after, each.path))
            for each in edited
        }
        self._created = {key_of(each.path) for each in edited if not each.before}
        self._old = self._new = ""
        self._moved: set[str] = set()
        self._shifting: dict[str, set[str]] = {}  # by module, the names that it gains or loses

    @classmethod
    def recognise(cls, edited: Sequence[EditedSource], files: FileSet) -> "PythonMove | None":
        move = cls(edited, files)
        return move if move._moves_code() and all(map(move._keeps_names, move._sides)) else None

    @property
    def words(self) -> set[str]:
        return {*map(os.path.basename, self._shifting), *(name for each in self._shifting.values() for name in each)}

    def use_patterns(self, imports: Iterable[tuple[str, str, str]]) -> list[tuple[str, ...]] | None:
        rows = [row for row in imports if row[0] not in self._sides]
        rows += ((path, i.module, i.name) for path, (_, after) in self._sides.items() for i in after.imports)
        words, as_values = self.words | {"*"}, set[str]()
        for path, module, name in rows:
            if name not in words and module.rpartition(".")[2] not in words:
                continue
            key = self._key(module, path)
            as_values.add(os.path.join(key, name) if name else key)
            is_rewired = path in self._sides and key == key_of(self._new) and name in self._moved
            if (
                key in self._shifting
                and not is_rewired
                and (name in (*self._shifting[key], "*") or key in self._created)
            ):
                return None
        patterns: list[tuple[str, ...]] = []
        for key, names in self._shifting.items():
            package, word = (re.escape(os.path.basename(each)) for each in (os.path.dirname(key), key))
            member = rf"\.\s*(?:{'|'.join(sorted(names))})\b"
            if key in self._created:
                if key in as_values:
                    return None
                patterns.append((rf"\b{package}\.{word}\b",))
            elif key in as_values:
                patterns.append((member,))
            else:  # `a.b` is an attribute of `a`, and a checker follows `import_module("a.b")`
                patterns += [
                    (rf"\b{word}\s*{member}",),
                    (rf"""(?:\b{package}\.|_\w+\(["'][\w.]*\b){word}\s*(?:$|[,)"'])""", member),
                ]
        return patterns

    def _key(self, module: str, importer: str) -> str:
        located = self._modules.locate(module, importer)
        return located.key if located else module

    def _moves_code(self) -> bool:
        """Whether one file loses some definitions, another gains them, and all other code stays."""
        gone, come = list[Node](), list[Node]()
        for path, (before, after) in self._sides.items():
            if not after.source.root or after.source.root.has_error or not before.source.root:
                return False
            if before.source.root.has_error or (key_of(path) in self._created and not after.code):
                return False
            if lost := _only_in(before, after):
                if self._old:
                    return False
                self._old, gone = path, lost
            if gained := _only_in(after, before):
                if self._new:
                    return False
                self._new, come = path, gained
            kept = [text for text, node in before.code if node not in lost]
            if kept != [text for text, node in after.code if node not in gained]:
                return False
        if not gone or self._old == self._new or [node.text for node in gone] != [node.text for node in come]:
            return False
        return all(map(_defines, gone)) and self._keeps_needs(gone, come)

    def _keeps_needs(self, gone: list[Node], come: list[Node]) -> bool:
        """Whether each global name that the moved code reads is the same thing in its new file."""
        old, new = self._sides[self._old][0], self._sides[self._new][1]
        self._moved = {name for node in gone for name in old.bound_in(node)}
        spans, new_spans = [node.span for node in gone], [node.span for node in come]
        if old.stars or new.stars or old.postpones_annotations != new.postpones_annotations:
            return False
        if os.path.splitext(self._old)[1] != os.path.splitext(self._new)[1] or "__getattr__" in self._moved:
            return False
        for name in self._moved:
            for side, within in ((old, spans), (new, new_spans)):
                if not all(any(span.holds(at.start) for span in within) for at in side.bindings(name)):
                    return False
        if any(i.module.startswith(".") for i in old.imports if any(span.holds(i.span.start) for span in spans)):
            return False
        bound = (word for word in old.words_in(spans) if word in old.outer_words or word in new.outer_words)
        return all(
            self._origins(old, name) == self._origins(new, name)
            and (new.is_bound_in_time(name) or not new.bindings(name))
            for name in bound
            if name not in self._moved and old.reads_in(name, spans)
        )

    def _origins(self, side: _Side, name: str) -> set[_Origin]:
        """Of a global name."""
        imports = [side.import_at(span) for span in side.bindings(name)]
        own = self._home(key_of(side.path), name), name, False
        return {self._origin(side, imported) if imported else own for imported in imports}

    def _origin(self, side: _Side, imported: Import) -> _Origin:
        return self._home(self._key(imported.module, side.path), imported.name), imported.name, imported.deferred

    def _home(self, key: str, name: str) -> str:
        return key_of(self._old) if name in self._moved and key == key_of(self._new) else key

    def _keeps_names(self, path: str) -> bool:
        """Notes the names that come or go, which the file's remaining code must not read."""
        before, after = self._sides[path]
        if before.postpones_annotations != after.postpones_annotations and before.code:
            return False
        if any(i.name in self._moved and self._key(i.module, path) == key_of(self._new) for i in before.imports):
            return False
        old, new = ({(i.binding, i.module, i.name, i.deferred) for i in side.imports} for side in (before, after))
        is_end = path in (self._old, self._new)
        names = {binding for binding, *_ in old ^ new} | (self._moved if is_end else set())
        listed = {each.name for each in before.exports.listed} ^ {each.name for each in after.exports.listed}
        if "" in names or not listed <= self._moved or (before.exports.closed != after.exports.closed and before.code):
            return False
        shifting = set(listed)
        for name in names:
            origins = [{self._origin(side, i) for i in side.imports if i.binding == name} for side in (before, after)]
            if not is_end and origins[0] == origins[1] and before.places(name) == after.places(name):
                continue
            was, now = self._origins(before, name), self._origins(after, name)
            if any(deferred for each in origins for *_, deferred in each):
                return False
            if was and now:
                if was != now or not after.is_bound_in_time(name):
                    return False
            elif (after if was else before).reads(name) or before.stars:
                return False
            else:
                shifting.add(name)
        if shifting:
            self._shifting[key_of(path)] = shifting
        return True


def _only_in(side: _Side, other: _Side) -> list[Node]:
    surplus = Counter(text for text, _ in side.code) - Counter(text for text, _ in other.code)
    return [node for text, node in side.code if text in surplus]


def _only_imports(statement: Node) -> bool:
    block = statement.field("consequence") if is_type_guard(statement) and not statement.field("alternative") else None
    return all(node.kind in STATEMENTS for node in (block.children if block else [statement]))


def _lists_names(statement: Node) -> bool:
    assignment = statement.children[0] if statement.kind == "expression_statement" else statement
    target, value = assignment.field("left"), assignment.field("right")
    return bool(target and target.text == "__all__" and value and all(each.kind == "string" for each in value.children))


def _defines(statement: Node) -> bool:
    """Anything else may end the module, or change what another name holds."""
    if statement.kind == "expression_statement":
        target = statement.children[0].field("left") if statement.children[0].kind == "assignment" else None
        return statement.children[0].kind == "string" or bool(target and target.kind == "identifier")
    is_definition = statement.kind in (*DEFINITIONS, "decorated_definition", "type_alias_statement")
    return is_definition and not next(statement.descendants("global_statement"), None)
