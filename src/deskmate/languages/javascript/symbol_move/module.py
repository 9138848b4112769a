"""An ES module's top-level names: what declares, imports, exports and uses each."""

from collections.abc import Collection
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.javascript import roles
from deskmate.languages.javascript.imports import read_exports, read_imports
from deskmate.languages.javascript.symbol_move import scopes
from deskmate.languages.paragraphs import is_inside
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import DOLLAR_WORD, occurrences


class NameUse(NamedTuple):
    """A bare name that means one of the module's, or a global."""

    span: Span
    is_type: bool  # the compiler erases it
    at_load: bool
    assigns: bool
    calls: bool


class EsModule:
    """For one text of one file."""

    def __init__(self, source: Parsed, path: str) -> None:
        self.source, self.path, self.text = source, path, source.text
        self._uses: dict[str, list[NameUse]] = {}

    @cached_property
    def statements(self) -> list[Node]:
        return self.source.root.children if self.source.root else []

    @cached_property
    def imports(self) -> list[Import]:
        return read_imports(self.source)

    @cached_property
    def static_imports(self) -> list[Import]:
        """Those of `import` and `export ... from` statements."""
        spans = {statement.span for statement in self.statements if not scopes.declaration_of(statement)}
        kinds = {statement.span for statement in self.statements if statement.kind.endswith("port_statement")}
        return [imported for imported in self.imports if imported.statement in spans & kinds]

    @cached_property
    def bare_imports(self) -> list[Import]:
        """Those that only run a module, as `import "./polyfill"` does."""
        return [each for each in self.static_imports if not (each.binding or each.name or each.type_only)]

    @cached_property
    def directives(self) -> list[Node]:
        """Such as `"use client"`."""
        leading = takewhile(lambda each: each.kind == "expression_statement", self.statements)
        return list(takewhile(lambda each: [child.kind for child in each.children] == ["string"], leading))

    @cached_property
    def bindings(self) -> dict[str, Import]:
        return {i.binding: i for i in self.static_imports if i.binding and not i.exported}

    @cached_property
    def declarations(self) -> dict[str, list[Node]]:
        """The statements of each name: there are several for overloads, or for a value and its type."""
        found: dict[str, list[Node]] = {}
        for statement in self.statements:
            for name in scopes.declared_names(statement):
                found.setdefault(name.text, []).append(statement)
        return found

    @cached_property
    def exported(self) -> set[str]:
        return {export.name for export in read_exports(self.source).listed}

    @cached_property
    def export_items(self) -> list[Node]:
        """Those of `export { a, b as c }`."""
        lists = (each for each in self.statements if each.kind == "export_statement" and not each.field("source"))
        clauses = (clause for each in lists for clause in each.children if clause.kind == "export_clause")
        return [item for clause in clauses for item in clause.children]

    def export_name(self, name: str) -> str:
        """What others import a declared name as. Empty if they cannot."""
        if any(each.kind == "export_statement" and not is_default(each) for each in self.declarations[name]):
            return name
        names = [item.children[-1].text for item in self.export_items if item.children[0].text == name]
        if names:
            return name if name in names else names[0]
        return "default" if self.default_name == name else ""

    @cached_property
    def default_name(self) -> str:
        for statement in filter(is_default, self.statements):
            value = statement.field("value")
            names = [value] if value and value.kind == "identifier" else scopes.declared_names(statement)
            return names[0].text if names else ""
        return ""

    def is_type(self, name: str) -> bool:
        declarations = map(scopes.declaration_of, self.declarations.get(name, ()))
        return all(each and each.kind in scopes.TYPE_DECLARATIONS for each in declarations)

    def uses(self, name: str) -> list[NameUse]:
        """Other than in its declaration or its import."""
        if name not in self._uses:
            own = {node.span for each in self.declarations.get(name, ()) for node in scopes.declared_names(each)}
            self._uses[name] = []
            for span in occurrences(self.text, name, None, DOLLAR_WORD):
                path = self.path_to(span)
                if len(path) < 3 or span in own or path[1].kind == "import_statement" or not scopes.is_global(path):
                    continue
                if path[-2].kind == "namespace_export":
                    continue
                is_emitted = scopes.is_metadata(path) and not self._is_only_a_type(name)
                is_type = (scopes.is_in_type(path) and not is_emitted) or path[1].text.startswith("export type {")
                is_run = not is_type and not scopes.is_deferred(path) and path[-2].kind != "export_specifier"
                calls = any(node.kind in ("call_expression", "new_expression", "decorator") for node in path[-4:])
                self._uses[name].append(NameUse(span, is_type, is_emitted or is_run, scopes.is_assigned(path), calls))
        return self._uses[name]

    def _is_only_a_type(self, name: str) -> bool:
        return self.bindings[name].type_only if name in self.bindings else self.is_type(name)

    def uses_in(self, name: str, spans: Collection[Span]) -> list[NameUse]:
        return [use for use in self.uses(name) if is_inside(use.span, spans)]

    def changes_at_load(self, name: str) -> list[Span]:
        """Where the module alters an object while it is evaluated, itself or by calling one of its functions."""
        changes = [use for use in self.uses(name) if scopes.is_changed(self.path_to(use.span))]
        for use in changes:
            holder = self.path_to(use.span)[1]
            if not use.at_load and is_inside(use.span, scopes.run_by_call(holder)):
                calls = (call for each in scopes.declared_names(holder) for call in self.uses(each.text) if call.calls)
                changes += [call for call in calls if call not in changes]
        return [use.span for use in changes if use.at_load]

    def fills_own_object(self, name: str) -> bool:
        """Whether calling this changes an object of the module, as a function that registers things does."""
        return any(scopes.is_changed(self.path_to(use.span)) for use in self._own_uses_by(name))

    def assigns_own_variable(self, name: str) -> bool:
        return any(use.assigns for use in self._own_uses_by(name))

    def _own_uses_by(self, name: str) -> list[NameUse]:
        """Of the module's other declarations, when this one is called."""
        spans = [span for statement in self.declarations[name] for span in scopes.run_by_call(statement)]
        words = (word for word in self.words_in(spans) if word in self.declarations and word != name)
        return [use for word in words for use in self.uses_in(word, spans)]

    def words_in(self, spans: Collection[Span]) -> list[str]:
        return list(dict.fromkeys(word for start, end in spans for word in DOLLAR_WORD.findall(self.text, start, end)))

    def path_to(self, span: Span) -> list[Node]:
        assert self.source.tree
        return self.source.tree.path_to(span)

    def member_after(self, span: Span) -> Node | None:
        """The `b` of `a.b`, for the span of `a`."""
        path = self.path_to(span)
        is_owner = path[-2].kind in ("member_expression", "nested_type_identifier", "nested_identifier")
        return path[-2].children[-1] if is_owner and path[-2].start == span.start else None

    def mocked_specifiers(self) -> list[Node]:
        """The first argument of each `vi.mock` or `jest.mock`."""
        words = (span for word in ("mock", "doMock") for span in occurrences(self.text, word))
        calls = (node for span in words for node in self.path_to(span)[-3:-2] if roles.callee_of(node))
        return [first for call in calls if (given := call.field("arguments")) for first in given.children[:1]]


def is_default(statement: Node) -> bool:
    return statement.kind == "export_statement" and any(child.kind == "default" for child in statement.all_children)
