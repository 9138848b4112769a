"""The statements that make up the moved symbols, and the module's other names that they read."""

import sys
from collections.abc import Iterator
from functools import cached_property

from deskmate.languages.paragraphs import extents, is_inside, shares_line
from deskmate.languages.python.definitions import CONSTRUCTORS
from deskmate.languages.python.imports import STATEMENTS
from deskmate.languages.python.scopes import DEFINITIONS, assigner, decorators_of, is_main_guard, last_name
from deskmate.languages.python.symbol_move.namespace import GlobalRead, Namespace, Timing, is_string_statement
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.syntax.nodes import Node
from deskmate.text.positions import Span

_BUILTIN_DECORATORS = ("staticmethod", "classmethod", "property")


class MovedCode:
    """In a source or in its stub. Its names may be none, in a stub."""

    def __init__(self, move: SymbolMove, namespace: Namespace) -> None:
        self._move, self.namespace = move, namespace
        self.names = [name for name in move.names if any(map(self._is_own, namespace.bindings(name)))]
        bindings = (span for name in self.names for span in namespace.bindings(name))
        binding = {namespace.statement_at(span) for span in bindings if not namespace.is_in_function(span)}
        self.statements: list[Node] = []
        follows = False
        for statement in namespace.statements:
            follows = statement in binding or (follows and self._completes(statement))
            if follows:
                self.statements.append(statement)
        self.spans = extents(namespace.source, self.statements)

    @cached_property
    def bound(self) -> set[str]:
        """With the names that only help to define ours, as an import in the same `try` does."""
        return {name for statement in self.statements for name in self.namespace.bound_in(statement)}

    @cached_property
    def needs(self) -> dict[str, list[GlobalRead]]:
        """The global names that it reads, and that stay behind."""
        words = (word for word in self.namespace.words_in(self.spans) if word not in self.bound)
        reads = {word: self.reads_of(word) for word in words if self.namespace.bindings(word)}
        return {word: found for word, found in reads.items() if found}

    @cached_property
    def bases(self) -> list[str]:
        """The words among the bases of its classes."""
        lists = ((each.field("definition") or each).field("superclasses") for each in self.statements)
        return self.namespace.words_in([each.span for each in lists if each])

    def has_listed_base(self) -> bool:
        """Whether the module goes on to give a base to a call, as in `for kind in subclasses_of(Base)`."""
        reads = (read for base in self.bases for read in self.reads_elsewhere(base) if read.timing is Timing.LOAD)
        paths = (self.namespace.path_to(read.span) for read in reads if read.span > self.spans[-1])
        return any(path[-2].kind == "argument_list" and path[-3].kind == "call" for path in paths)

    def reads_of(self, name: str) -> list[GlobalRead]:
        return self.namespace.reads_in(name, self.spans)

    def reads_elsewhere(self, name: str) -> list[GlobalRead]:
        return self.namespace.reads_outside(name, self.spans)

    def companions(self) -> list[str]:
        """All that the module defines itself and that the code depends on, however indirectly."""
        namespace, found = self.namespace, list(self.needs)
        for name in found:
            spans = [namespace.statement_at(span).span for span in namespace.bindings(name) if self._is_own(span)]
            words = (word for word in namespace.words_in(spans) if word not in found and namespace.bindings(word))
            found += [word for word in words if namespace.reads_in(word, spans)]
        return [name for name in found if all(map(self._is_own, namespace.bindings(name)))]

    def helpers(self) -> list[str]:
        """Those companions that are private, and that nothing else in the module reads."""
        namespace = self.namespace
        found = [name for name in self.companions() if name.startswith("_") and not name.endswith("__")]
        while True:
            spans = [
                *self.spans,
                *(namespace.statement_at(at).span for name in found for at in namespace.bindings(name)),
            ]
            kept = [
                name for name in found if not namespace.reads_outside(name, spans) and not namespace.is_listed(name)
            ]
            if kept == found:
                return found
            found = kept

    def check(self) -> None:
        """Refuse what cannot be taken out of the module, or would leave one variable in two."""
        namespace, move = self.namespace, self._move
        for statement in self.statements:
            where = self.label(statement.span)
            if shares_line(namespace.source, statement):
                raise move.refusal(f"{where} has other statements too; put it on a line of its own")
            others = [name for name in namespace.bound_in(statement) if name not in self.names]
            if tied := [name for name in others if self._is_needed_here(name)]:
                raise move.refusal(f"the statement at {where} also defines {', '.join(tied)}", tied)
        for name in self.names:
            for span in namespace.bindings(name):
                if not is_inside(span, self.spans):
                    raise self._split(name, span, [])
                if namespace.statement_at(span).kind == "delete_statement":
                    raise move.refusal(f"{self.label(span)} deletes {name}, so it could not be imported")
        for word in namespace.words_in(self.spans):
            if word not in self.bound:
                self._check_steady(word)
        self._check_order()

    def _check_order(self) -> None:
        """The code will be run after all of its old module, and no longer in the middle of it."""
        namespace = self.namespace
        early = [name for name, reads in self.needs.items() if any(read.timing is Timing.LOAD for read in reads)]
        companions = self.companions() if early else []
        for name in companions if set(early) & set(companions) else ():
            for read in self.reads_elsewhere(name):
                if (
                    read.timing is not Timing.LOAD
                    or read.span < self.spans[0]
                    or not self.namespace.is_changed(read.span)
                ):
                    continue
                statement = namespace.statement_at(read.span)
                is_hook = namespace.text.startswith(".__", read.span.end) and ".__doc__" not in statement.text
                is_filling = statement.kind == "expression_statement" and not assigner(
                    namespace.path_to(read.span)[:-1]
                )
                is_item = namespace.text.startswith("[", read.span.end)
                if is_hook or (name in early and (is_filling or is_item)):
                    raise self._move.refusal(f"it has to be defined before {self.label(read.span)} changes {name}")

    def _check_steady(self, name: str) -> None:
        """An import takes the value that a variable has at one moment."""
        namespace = self.namespace
        bindings = namespace.bindings(name)
        reads = self.needs.get(name, [])
        for span in bindings:
            if namespace.is_in_function(span) and (reads or is_inside(span, self.spans)):
                raise self._split(name, span, [name])
            is_later = any(bindings[0] < read.span < span and read.timing is Timing.LOAD for read in reads)
            if is_later and not namespace.import_at(span):
                companions = [name] if self._is_own(bindings[0]) else []
                raise self._move.refusal(f"it reads {name} before {self.label(span)} changes that", companions)

    def _split(self, name: str, assignment: Span, companions: list[str]) -> Exception:
        namespace = self.namespace
        writers = (namespace.statement_at(span) for span in namespace.bindings(name) if namespace.is_in_function(span))
        return self._move.refusal(
            f"{self.label(assignment)} assigns the global {name}, so the move would split that shared state in two",
            [*companions, *(each for writer in writers for each in namespace.bound_in(writer))],
        )

    def changes_elsewhere(self) -> list[Span]:
        """Where the rest of the module fills a moved object while it is loaded, itself or by a call."""
        namespace = self.namespace
        changes = [read for name in self.names for read in namespace.reads(name) if namespace.is_changed(read.span)]
        for read in changes:
            if read.timing is Timing.CALL:
                changes += [call for call in self._calls_of_holder(read.span) if call not in changes]
        loading = (read.span for read in changes if read.timing is Timing.LOAD and not is_inside(read.span, self.spans))
        return [span for span in loading if not is_main_guard(namespace.statement_at(span))]

    def _calls_of_holder(self, span: Span) -> Iterator[GlobalRead]:
        """Where the module may run the function or the method that holds a span."""
        namespace = self.namespace
        holders = (node.field("name") for node in namespace.path_to(span) if node.kind in DEFINITIONS)
        names = [name.text for name in holders if name]
        for read in namespace.reads(names[0]) if names else ():
            is_applied = namespace.text.startswith("(", read.span.end) or namespace.text.endswith(
                "@", 0, read.span.start
            )
            is_member = len(names) > 1 and namespace.text.startswith(f".{names[1]}", read.span.end)
            is_base = "__init_subclass__" in names and namespace.path_to(read.span)[-2].kind == "argument_list"
            is_class = namespace.path_to(namespace.bindings(names[0])[0])[-2].kind == "class_definition"
            is_run = not is_class or any(name in CONSTRUCTORS for name in names)
            if is_member or is_base or (is_applied and is_run):
                yield read

    def registering_decorator(self, *, has_users: bool) -> Node | None:
        """One that may put the symbol in a table, so that it matters that its module is loaded."""
        for statement in self.statements:
            for decorator in decorators_of(statement.field("definition") or statement):
                callee = decorator.field("function") or decorator
                first, name = callee.text.partition(".")[0], last_name(callee)
                if first in (*self.names, *_BUILTIN_DECORATORS):
                    continue
                imports = [i for span in self.namespace.bindings(first) if (i := self.namespace.import_at(span))]
                if name and name.text.startswith(("register", "fixture")):
                    return decorator
                if any(imported.module.partition(".")[0] in sys.stdlib_module_names for imported in imports):
                    continue
                is_method = callee.kind == "attribute" and not any(not imported.name for imported in imports)
                if is_method or not has_users:
                    return decorator
        return None

    def label(self, span: Span) -> str:
        return self._move.label(self.namespace.path, self.namespace.source, span.start)

    def _is_own(self, binding: Span) -> bool:
        return not self.namespace.import_at(binding)

    def _is_needed_here(self, name: str) -> bool:
        bindings = self.namespace.bindings(name)
        return any(map(self._is_own, bindings)) or bool(self.reads_elsewhere(name)) or self.namespace.is_listed(name)

    def _completes(self, statement: Node) -> bool:
        """For the statement after a definition: a variable's docstring, or one such as `table["a"] = 1`."""
        if is_string_statement(statement):
            return self.statements[-1].kind not in (*DEFINITIONS, "decorated_definition", *STATEMENTS)
        first = next(statement.descendants("identifier"), None) if statement.kind == "expression_statement" else None
        return bool(first and first.text in self.names and self.namespace.is_changed(first.span))
