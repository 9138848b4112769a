"""Whether a circle of imports fails, found by following them in the order in which Python runs them."""

import asyncio
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.python.imports import read_exports
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.syntax.nodes import Node
from deskmate.syntax.parsed import Parsed
from deskmate.text.words import occurrences


class CircularImport(NamedTuple):
    """`importer` needs a name from `module`, which has not got that far yet. Both are files."""

    importer: str
    module: str
    name: str


class _Step(NamedTuple):
    offset: int
    key: str
    needs: tuple[str, ...]  # the names that the importer takes from the module while it is loaded itself


class LoadOrder:
    """Only imports that always run are followed, so a failure that it finds is real. `conditional` adds those in an
    `if` or a `try`."""

    def __init__(self, modules: PythonModules, *, conditional: bool = False) -> None:
        self._modules, self._conditional = modules, conditional
        self.loaded: set[str] = set()  # the keys of the modules that the last program has started to load
        self._steps: dict[str, list[_Step]] = {}
        self._bound_at: dict[tuple[str, str], int] = {}

    async def failure(self, entry: str, packages_of: Callable[[str], list[str]]) -> CircularImport | None:
        """For a program that first imports `entry`. `packages_of` gives what runs before a module, outermost first."""
        started = self.loaded = set()
        reached: dict[str, int] = {}  # how far each module has got that is still being loaded
        failures: list[CircularImport] = []

        def load(key: str) -> Iterator[str]:
            yield from packages_of(key)
            if key in started or not (path := self._source_of(key)):
                return
            started.add(key)
            for step in self._steps_of(path):
                reached[key] = step.offset
                yield step.key
                if step.key in reached and step.key != key:
                    module = self._source_of(step.key)
                    missing = (name for name in step.needs if self._comes_after(module, name, reached[step.key]))
                    failures.extend(CircularImport(path, module, name) for name in missing)
            reached.pop(key, None)

        stack = [load(entry)]
        while stack and not failures:
            wanted = next(stack[-1], None)
            if wanted is None:
                stack.pop()
            elif wanted not in started:
                stack.append(load(wanted))
                await asyncio.sleep(0)  # each module may have to be parsed
        return failures[0] if failures else None

    def _source_of(self, key: str) -> str:
        return next((path for path in self._modules.files_of(key) if path.endswith(".py")), "")

    def _steps_of(self, path: str) -> list[_Step]:
        if path not in self._steps:
            source = self._modules.files.read(path)
            top = source.root.children if source and source.root else []
            always = {node.span for node in top}
            blocks = [node.span for node in top if self._conditional and _may_run(node)]
            running = (i for i in self._modules.imports_of(path) if not i.deferred and not i.type_only)
            imports = (i for i in running if i.statement in always or any(b.holds(i.span.start) for b in blocks))
            self._steps[path] = [step for i in imports if source and (step := self._step(source, path, i))]
        return self._steps[path]

    def _step(self, source: Parsed, path: str, imported: Import) -> _Step | None:
        if not (located := self._modules.locate(imported.module, path)):
            return None
        key = located.key
        if imported.name:
            key = os.path.join(key, imported.name)
            if not self._modules.exists(key):
                return _Step(imported.span.start, located.key, self._taken(source, located.key, imported.name))
        written = imported.binding if imported.name or imported.aliased else imported.module
        return _Step(imported.span.start, key, tuple(_members_used(source, written)))

    def _taken(self, source: Parsed, key: str, name: str) -> tuple[str, ...]:
        """A star import takes only what is there so far, which matters for the names that the importer has."""
        module = self._modules.files.read(self._source_of(key)) if name == "*" and self._source_of(key) else None
        if not module:
            return (name,)
        exports, names = read_exports(module), (declared.name for declared in module.declarations)
        return tuple(each for each in names if exports.passes_on(each) and any(occurrences(source.text, each)))

    def _comes_after(self, path: str, name: str, offset: int) -> bool:
        """Whether a module binds a name, and only after an offset."""
        if (path, name) not in self._bound_at:
            self._bound_at[path, name] = self._first_binding(path, name)
        return self._bound_at[path, name] > offset

    def _first_binding(self, path: str, name: str) -> int:
        """Where it ends, or -1."""
        source = self._modules.files.read(path)
        imports = [i for i in self._modules.imports_of(path) if not i.deferred and not i.type_only]
        ends = [imported.span.end for imported in imports if imported.binding == name]
        ends += (declared.span.end for declared in (source.declarations if source else ()) if declared.name == name)
        ends += (i.span.end for i in imports if i.name == "*" and self._may_give(i, path, name))
        return min(ends, default=-1)

    def _may_give(self, star: Import, path: str, name: str) -> bool:
        located = self._modules.locate(star.module, path)
        if not located or self._modules.exists(os.path.join(key_of(path), name)):
            return False
        stars = (i.name == "*" for file in self._modules.files_of(located.key) for i in self._modules.imports_of(file))
        return (self._modules.has(located.key, name) or any(stars)) and self._modules.star_gives(located.key, name)


def _may_run(statement: Node) -> bool:
    condition = statement.field("condition") if statement.kind == "if_statement" else None
    return "__name__" not in condition.text if condition else statement.kind in ("try_statement", "with_statement")


def _members_used(source: Parsed, module: str) -> Iterator[str]:
    """Each `b` of `module.b` that is evaluated whenever the file is loaded."""
    conditional = ("function_definition", "lambda", "type", "if_statement", "try_statement", "generator_expression")
    for span in occurrences(source.text, module):
        node = source.node_at(span) if source.text.startswith(".", span.end) else None
        parent = node.parent if node else None
        if (
            parent
            and parent.kind == "attribute"
            and parent.field("object") == node
            and not parent.closest(*conditional)
        ):
            yield parent.children[-1].text
