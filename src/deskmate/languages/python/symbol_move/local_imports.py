"""The last way round an import cycle: a new import goes into the functions that need it."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from deskmate.languages.imports import Import
from deskmate.languages.layout import line_around
from deskmate.languages.python.scopes import scopes_around
from deskmate.languages.python.symbol_move.annotations import quotable_annotation
from deskmate.languages.python.symbol_move.circles import CircleCheck
from deskmate.languages.python.symbol_move.early_calls import may_run_early
from deskmate.languages.python.symbol_move.namespace import GlobalRead, Namespace, Timing, is_string_statement
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.python.symbol_move.statements import ImportEditor, NewImport, import_lines
from deskmate.languages.rewrites import Rewrites
from deskmate.syntax.nodes import Node
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span

_FUNCTION_LIMIT = 12  # past that, the code belongs somewhere else


class _Deferral(NamedTuple):
    """A file's new imports from one module, and which of them each function needs."""

    namespace: Namespace
    imports: list[Import]
    functions: dict[Node, list[Import]]  # by the first statement after its docstring
    annotations: list[Node]  # those that have to become strings


class LocalImports:
    """For one attempt at a move. `is_taken` says whether others use a name through a file, which must keep it."""

    def __init__(self, rewrites: Rewrites, names: ModuleNames, is_taken: Callable[[str, str], bool]) -> None:
        self._rewrites, self._names, self._is_taken = rewrites, names, is_taken
        self.paths: list[str] = []
        self.quoted: dict[str, str] = {}  # by file, the first annotation that has become a string
        self._count = 0
        self._readers: dict[str, set[str]] = {}  # by module, the top-level names whose functions now import it

    def cut(self, chain: dict[str, int]) -> bool:
        """At the link that the fewest functions need. `chain` has where each file that is being loaded has got to."""
        options = [found for path, offset in chain.items() if (found := self._deferral(path, offset))]
        best = min(options, key=lambda option: (bool(option.annotations), len(option.functions)), default=None)
        if not best or self._count + len(best.functions) > _FUNCTION_LIMIT:
            return False
        self._count += len(best.functions)
        self._apply(best)
        return True

    async def may_run_early(self, check: CircleCheck) -> bool:
        """A function that is called while a module of the cycle is being loaded would close that cycle again."""
        for key, readers in self._readers.items():
            paths = {*await check.loaded_by(key, self._rewrites), *self.paths}
            if may_run_early(readers, [Namespace(source, p) for p in paths if (source := self._rewrites.read(p))]):
                return True
        return False

    def _deferral(self, path: str, offset: int) -> _Deferral | None:
        if path not in self._rewrites.passes:
            return None
        now = Namespace(self._rewrites.source(path), path)
        before = Namespace(source, path).imports if (source := self._rewrites.before.read(path)) else []
        known = {(each.module, each.name) for each in before if not each.deferred and not each.type_only}
        running = [each for each in now.imports if not each.deferred and not each.type_only]
        module = next(each.module for each in running if each.span.start == offset)
        imports = [each for each in running if each.module == module and (module, each.name) not in known]
        functions: dict[Node, list[Import]] = {}
        annotations: dict[Node, None] = {}
        for imported in imports:
            name = imported.binding
            is_private = name and not imported.exported and not now.is_listed(name) and not self._is_taken(path, name)
            if (
                not is_private
                or now.strings_naming(name)
                or len(now.bindings(name)) != 1
                or now.statement_at(imported.span).span != imported.statement
            ):
                return None
            reads = {
                read: quotable_annotation(now.path_to(read.span)) if read.timing is Timing.LOAD else None
                for read in now.reads(name)
            }
            annotations |= dict.fromkeys(filter(None, reads.values()))
            for start in _starts_of_readers(now, name, [read for read, quotable in reads.items() if not quotable]):
                if not start:
                    return None
                if imported not in functions.setdefault(start, []):
                    functions[start].append(imported)
        return _Deferral(now, imports, functions, list(annotations)) if functions or annotations else None

    def _apply(self, deferral: _Deferral) -> None:
        before, text = deferral.namespace, deferral.namespace.text
        edits = [TextEdit(each.span, f'"{each.text}"') for each in deferral.annotations]
        for start, imports in deferral.functions.items():
            at = _above_comments(text, start)
            indent = text[line_around(text, start.span).start : start.start]
            lines = "\n".join(import_lines(map(_again, imports))).split("\n")
            edits.append(TextEdit(Span(at, at), "".join(f"{indent}{line}\n" for line in lines) + "\n"))
        self._rewrites.apply(before.path, edits)
        editor, names = ImportEditor(self._rewrites, self._names, before.path), {i.binding for i in deferral.imports}
        now = editor.namespace
        editor.remove(now, [each for each in now.imports if each.binding in names and not each.deferred])
        annotating = (i for i in deferral.imports if any(r.timing is not Timing.CALL for r in before.reads(i.binding)))
        editor.add([_again(imported)._replace(guarded=True) for imported in annotating])
        self.paths += [before.path] if deferral.functions else []
        if deferral.annotations:
            self.quoted.setdefault(before.path, edits[0].new)
        for start, imports in deferral.functions.items():
            for imported in imports:
                key = self._names.key(imported.module, before.path)
                inner = os.path.join(key, imported.name) if imported.name else key
                readers = self._readers.setdefault(inner if self._names.modules.exists(inner) else key, set())
                readers.update(before.bound_in(before.statement_at(start.span)))


def _starts_of_readers(namespace: Namespace, name: str, reads: list[GlobalRead]) -> Iterator[Node | None]:
    """For each read that runs, where the outermost function around it starts. None if no import can stand there."""
    for read in reads:
        if read.timing is Timing.NEVER:
            continue
        scopes = scopes_around(namespace.path_to(read.span))
        function = next((each for each in reversed(scopes) if each.kind == "function_definition"), None)
        body = function.field("body") if function else None
        start = next((each for each in body.children if not is_string_statement(each)), None) if body else None
        if not body or not start or read.span.start < start.start or namespace.is_local_at(name, read.span.start):
            yield None
            continue
        is_inline = namespace.text[line_around(namespace.text, start.span).start : start.start].strip()
        declares = any(name in each.text for each in body.descendants("global_statement"))
        lists = any(call.text in ("locals()", "vars()") for call in body.descendants("call"))
        yield None if is_inline or declares or lists else start


def _above_comments(text: str, statement: Node) -> int:
    first = statement
    while (above := first.previous or (first.parent.previous if first.parent else None)) and above.is_comment:
        if text[line_around(text, above.span).start : above.start].strip():
            break
        first = above
    return line_around(text, first.span).start


def _again(imported: Import) -> NewImport:
    alias = f" as {imported.binding}" if imported.aliased else ""
    return NewImport(imported.module, imported.name + alias) if imported.name else NewImport(imported.module + alias)
