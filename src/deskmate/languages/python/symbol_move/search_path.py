"""Whether the imports that a move adds can be found, where modules change `sys.path`."""

import os
import sys
from collections.abc import Iterator

from deskmate.languages.imports import Import
from deskmate.languages.python.modules import key_of
from deskmate.languages.python.scopes import is_main_guard
from deskmate.languages.python.symbol_move.namespace import Namespace, Timing
from deskmate.languages.python.symbol_move.naming import ModuleNames
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove
from deskmate.text.positions import Span

_SIGNS = ("sys.path", "addsitedir")


class SearchPathCheck:
    """What a change adds to the path is not known, so only an import that worked before shows that another will."""

    def __init__(self, move: SymbolMove, names: ModuleNames, old: Namespace) -> None:
        self._move, self._names, self._old = move, names, old

    def check(self, rewrites: Rewrites) -> None:
        move = self._move
        old_change = self._first_change(self._old)
        for path in dict.fromkeys([move.new, *rewrites.passes]):
            source = rewrites.source(path)
            is_party = path in (move.old, move.new)
            if not path.endswith(".py") or not (is_party or any(sign in source.text for sign in _SIGNS)):
                continue
            earlier = move.files.read(path) if path in move.files.paths else None
            before = Namespace(earlier, path) if earlier else None
            if before and (change := self._first_change(before)):
                self._check_file(Namespace(source, path), before, move.label(path, before.source, change.start))
            elif path == move.new and old_change:
                where = move.label(move.old, self._old.source, old_change.start)
                self._check_file(Namespace(source, path), before, where)

    def _check_file(self, after: Namespace, before: Namespace | None, where: str) -> None:
        found = {(root, is_late) for _, root, is_late in self._imports(before)} if before else set()
        if after.path == self._move.new:
            found |= {(root, False) for _, root, is_late in self._imports(self._old) if not is_late}
        for imported, root, is_late in self._imports(after):
            if (root, False) not in found and (root, is_late) not in found:
                raise self._move.refusal(
                    f"{self._move.shown(after.path)} would have to import {imported.module}, and whether that is "
                    f"found depends on the change to sys.path at {where}. Give it an import from there that works, "
                    "and call again"
                )

    def _imports(self, namespace: Namespace) -> Iterator[tuple[Import, str, bool]]:
        """Those that need the path: each with its folder, or else its package, and whether it runs after a change."""
        modules, change = self._names.modules, self._first_change(namespace)
        top = modules.top(os.path.dirname(namespace.path))
        for imported in namespace.imports:
            package = imported.module.partition(".")[0]
            if imported.type_only or not package or package in sys.stdlib_module_names:
                continue
            located = modules.locate(imported.module, namespace.path)
            root = located.root if located and located.root else package
            if root != top:
                yield imported, root, bool(change and (imported.deferred or imported.span > change))

    def _first_change(self, namespace: Namespace) -> Span | None:
        """Its own, or the import of a module that makes one."""
        changes = list(_changes(namespace))
        for imported in namespace.imports:
            if not imported.deferred and not imported.type_only:
                loaded = map(key_of, self._names.modules.targets(imported, namespace.path))
                others = filter(None, map(self._names.namespace, loaded))
                if any(any(_changes(other)) for other in others if other.path != namespace.path):
                    changes.append(imported.span)
        return min(changes, default=None)


def _changes(namespace: Namespace) -> Iterator[Span]:
    """Those that are made when the module is loaded."""
    text = namespace.text
    if not any(sign in text for sign in _SIGNS):
        return
    reads = [r for r in namespace.reads("sys") if text.startswith(".path", r.span.end) and namespace.is_changed(r.span)]
    reads += (read for read in namespace.reads("site") if text.startswith(".addsitedir", read.span.end))
    for read in reads:
        if read.timing is Timing.LOAD and not is_main_guard(namespace.statement_at(read.span)):
            yield read.span
