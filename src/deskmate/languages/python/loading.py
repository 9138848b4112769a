"""Whether a circle of imports fails, found by following them in the order in which Python runs them."""

import asyncio
import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.python.modules import PythonModules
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
    """Only imports that always run are followed, so a failure that it finds is real."""

    def __init__(self, modules: PythonModules) -> None:
        self._modules = modules
        self._steps: dict[str, list[_Step]] = {}

    async def failure(self, entry: str, packages_of: Callable[[str], list[str]]) -> CircularImport | None:
        """For a program that first imports `entry`. `packages_of` gives what runs before a module, outermost first."""
        started: set[str] = set()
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
            always = {node.span for node in source.root.children} if source and source.root else set()
            imports = (i for i in self._modules.imports_of(path) if i.statement in always and not i.deferred)
            self._steps[path] = [step for i in imports if source and (step := self._step(source, path, i))]
        return self._steps[path]

    def _step(self, source: Parsed, path: str, imported: Import) -> _Step | None:
        if not (located := self._modules.locate(imported.module, path)):
            return None
        key = located.key
        if imported.name:
            key = os.path.join(key, imported.name)
            if not self._modules.exists(key):
                return _Step(imported.span.start, located.key, (imported.name,))
        is_bound = bool(imported.name) or imported.aliased or "." not in imported.module
        return _Step(imported.span.start, key, tuple(_members_used(source, imported.binding)) if is_bound else ())

    def _comes_after(self, path: str, name: str, offset: int) -> bool:
        """Whether a module binds a name, and only after an offset."""
        source = self._modules.files.read(path)
        imports = [i for i in self._modules.imports_of(path) if not i.deferred and not i.type_only]
        ends = [imported.span.end for imported in imports if imported.binding == name]
        ends += (declared.span.end for declared in (source.declarations if source else ()) if declared.name == name)
        return bool(ends) and min(ends) > offset and not any(i.name == "*" and i.span.end < offset for i in imports)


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
