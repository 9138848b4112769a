"""A Python module's global names: where each is bound, and where and when it is read."""

from collections.abc import Collection
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from deskmate.languages.imports import Exports, Import
from deskmate.languages.mentions import STRINGS, Mention, Role
from deskmate.languages.paragraphs import is_inside
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import STATEMENTS, postpones_annotations, read_exports, read_imports
from deskmate.languages.python.roles import mentions_in
from deskmate.languages.python.scopes import DEFINITIONS, assigner, is_type_guard, last_name, scopes_around
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import WORD

_BINDING = (Role.VARIABLE, Role.IMPORT, Role.MODULE)
_MUTATORS = ("append", "extend", "update", "add", "insert", "setdefault", "pop", "remove", "clear", "sort", "register")


class Timing(IntEnum):
    """When code is evaluated."""

    NEVER = 0  # only type checkers read it
    CALL = 1
    LOAD = 2


class GlobalRead(NamedTuple):
    """A bare name that means the module's variable, or a builtin."""

    span: Span
    timing: Timing


class Namespace:
    """For one text of one file."""

    def __init__(self, source: Parsed, path: str) -> None:
        self.source, self.path, self.text = source, path, source.text
        self._mentions: dict[str, list[Mention]] = {}
        self._reads: dict[str, list[GlobalRead]] = {}

    @cached_property
    def statements(self) -> list[Node]:
        return self.source.root.children if self.source.root else []

    @cached_property
    def imports(self) -> list[Import]:
        return read_imports(self.source)

    @cached_property
    def exports(self) -> Exports:
        return read_exports(self.source)

    @cached_property
    def stars(self) -> list[Import]:
        return [imported for imported in self.imports if imported.name == "*"]

    @cached_property
    def postpones_annotations(self) -> bool:
        return postpones_annotations(self.imports)

    @cached_property
    def outer_words(self) -> set[str]:
        """A cheap superset of the names that the module binds."""
        words: set[str] = set()
        for statement in self.statements:
            name = (statement.field("definition") or statement).field("name")
            is_definition = statement.kind in (*DEFINITIONS, "decorated_definition")
            if name and is_definition and "global " not in statement.text:
                words.add(name.text)
            else:
                words.update(WORD.findall(statement.text))
        return words

    def mentions(self, name: str) -> list[Mention]:
        if name not in self._mentions:
            self._mentions[name] = mentions_in(self.source, name) if name in self.text and self.source.tree else []
        return self._mentions[name]

    def bindings(self, name: str) -> list[Span]:
        """With those that functions make through `global`."""
        mentions = self.mentions(name) if name in self.outer_words else ()
        return [m.span for m in mentions if m.binds and m.role in _BINDING and not m.scope and not m.quoted]

    def reads(self, name: str) -> list[GlobalRead]:
        """An entry of `__all__` is none."""
        if name not in self._reads:
            listed = [export.span for export in self.exports.listed]
            free = (m for m in self.mentions(name) if self._is_bare(m) and not m.scope)
            reading = (m for m in free if not m.binds and m.span not in listed)
            self._reads[name] = [GlobalRead(mention.span, self._timing(mention)) for mention in reading]
        return self._reads[name]

    def reads_in(self, name: str, spans: Collection[Span]) -> list[GlobalRead]:
        return [read for read in self.reads(name) if is_inside(read.span, spans)]

    def reads_outside(self, name: str, spans: Collection[Span]) -> list[GlobalRead]:
        return [read for read in self.reads(name) if not is_inside(read.span, spans)]

    def is_listed(self, name: str) -> bool:
        return any(export.name == name for export in self.exports.listed)

    def strings_naming(self, name: str) -> list[Span]:
        """Where the module gives a global's name for others to look up: in a list like `__all__`, or to `pickle`."""
        spans = (each.span for each in self.mentions(name) if each.role is Role.STRING)
        return [span for span in spans if self._is_for_looking_up(span)]

    def _is_for_looking_up(self, span: Span) -> bool:
        path = self.path_to(span)
        string = next((node for node in reversed(path) if node.kind == "string"), None)
        if not string or not string.parent or string.text[1:-1] != self.text[span.start : span.end]:
            return False
        if string.parent.kind == "return_statement":
            function = string.closest("function_definition")
            return bool(function and (name := function.field("name")) and name.text.startswith("__reduce"))
        holder = string.parent.parent
        is_list = string.parent.kind in ("list", "tuple", "set") and holder and holder.kind == "assignment"
        is_all = any(listed.holds(span.start) for _, listed in self.exports.listed)
        return bool(is_list) and not is_all and self.statement_at(span).kind == "expression_statement"

    def is_conditional(self, name: str) -> bool:
        """Whether the module may finish loading without it, as when it is defined for one platform."""
        bindings = self.bindings(name)
        return not any(_always_binds(self.statement_at(span), bindings) for span in bindings)

    def is_local_at(self, name: str, offset: int) -> bool:
        """Whether a variable of some function or class would hide the global one there."""
        return any(m.binds and m.scope and m.scope.holds(offset) for m in self.mentions(name))

    def is_in_function(self, span: Span) -> bool:
        return any(scope.kind != "class_definition" for scope in scopes_around(self.path_to(span)))

    def path_to(self, span: Span) -> list[Node]:
        assert self.source.tree
        return self.source.tree.path_to(span)

    def statement_at(self, span: Span) -> Node:
        return self.path_to(span)[1]

    def import_at(self, binding: Span) -> Import | None:
        return next((imported for imported in self.imports if imported.binding_span == binding), None)

    def words_in(self, spans: Collection[Span]) -> list[str]:
        return list(dict.fromkeys(word for start, end in spans for word in WORD.findall(self.text, start, end)))

    def bound_in(self, statement: Node) -> list[str]:
        """The global names that a statement binds when it runs."""
        name = (statement.field("definition") or statement).field("name")
        if name and statement.kind not in STATEMENTS:
            return [name.text]
        words = self.words_in([statement.span])
        return [word for word in words if any(statement.span.holds(span.start) for span in self.bindings(word))]

    def is_changed(self, span: Span) -> bool:
        """Whether the object that is read here is filled or altered."""
        path = self.path_to(span)
        at = len(path) - 1
        while path[at - 1].kind in ("attribute", "subscript") and path[at - 1].start == span.start:
            at -= 1
        if at == len(path) - 1:
            return False
        name = last_name(path[at])
        is_called = path[at - 1].kind == "call" and path[at - 1].start == span.start
        is_decorator = "decorator" in (path[at - 1].kind, path[at - 2].kind if is_called else "")
        is_mutator = is_called and name and name.text in _MUTATORS and path[at - 2].kind == "expression_statement"
        return bool(assigner(path[: at + 1]) or is_decorator or is_mutator)

    def fills_a_global(self, name: str) -> bool:
        """Whether this is a function that changes one of the module's objects, as one that registers things does."""
        statements = map(self.statement_at, self.bindings(name))
        spans = [each.span for each in statements if (each.field("definition") or each).kind == "function_definition"]
        words = (word for word in self.words_in(spans) if word != name and self.bindings(word))
        return any(self.is_changed(read.span) for word in words for read in self.reads_in(word, spans))

    def _is_bare(self, mention: Mention) -> bool:
        if mention.role in (Role.VARIABLE, Role.CODE):
            return True
        if mention.role not in STRINGS or self.text.endswith(".", 0, mention.span.start):
            return False
        return _is_type_string(self.path_to(mention.span))

    def _timing(self, mention: Mention) -> Timing:
        path = self.path_to(mention.span)
        if mention.quoted and self.source.region_at(mention.span.start).kind == "docstring":
            return Timing.CALL  # a doctest
        if any(is_type_guard(node) and node.field("consequence") in path for node in path):
            return Timing.NEVER
        is_type = mention.quoted and not (mention.looked_up and mention.role is Role.VARIABLE)
        if is_type or (self.postpones_annotations and any(node.kind == "type" for node in path)):
            scopes = scopes_around(path)
            is_field = scopes and scopes[0].field("superclasses") and any(n.kind == "assignment" for n in path)
            return Timing.CALL if is_field else Timing.NEVER  # a base class may evaluate its fields' annotations
        return Timing.CALL if self.is_in_function(mention.span) else Timing.LOAD


def _always_binds(statement: Node, bindings: list[Span]) -> bool:
    if statement.kind not in ("if_statement", "try_statement"):
        exits = statement.kind == "expression_statement" and callee_name(statement.children[0]) == "exit"
        ends_loading = exits or statement.kind == "raise_statement"
        return ends_loading or any(statement.span.holds(span.start) for span in bindings)
    clauses = [statement, *(child for child in statement.children if child.kind.endswith("_clause"))]
    blocks = [(clause.kind, child) for clause in clauses for child in clause.children if child.kind == "block"]
    binds = [(kind, any(_always_binds(each, bindings) for each in block.children)) for kind, block in blocks]
    if statement.kind == "if_statement":
        return binds[-1][0] == "else_clause" and all(does for _, does in binds)
    handled = all(does for kind, does in binds if kind == "except_clause")
    return handled and any(does for kind, does in binds if kind != "except_clause")


def _is_type_string(path: list[Node]) -> bool:
    """Outside annotations: in `TypeVar("T", bound="Till")`, `Optional["Till"]` or the value of a `TypeAlias`."""
    at = next((at for at, node in enumerate(path) if node.kind == "string"), 0)
    while at > 1 and path[at - 1].kind in ("keyword_argument", "list", "tuple", "parenthesized_expression"):
        at -= 1
    holder = path[at - 1]
    if holder.kind == "argument_list":
        return callee_name(path[at - 2]) == "TypeVar" and holder.children[0] != path[at]
    if holder.kind == "subscript":
        generic = last_name(holder)
        name = generic.text if generic and generic.text not in ("Literal", "Annotated") else ""
        return name in ("list", "dict", "set", "tuple", "type") or (name[:1].isupper() and not name.isupper())
    annotation = holder.field("type") if holder.kind == "assignment" else None
    return bool(annotation and annotation.text.endswith("TypeAlias"))


def is_string_statement(statement: Node) -> bool:
    return statement.kind == "expression_statement" and [child.kind for child in statement.children] == ["string"]
