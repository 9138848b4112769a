"""Which files import which."""

import asyncio
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Collection
from functools import partial

from deskmate.base.request_context import sees_editor
from deskmate.base.tasks import in_turns
from deskmate.documents.changes import Changes
from deskmate.documents.disk import size_of
from deskmate.documents.project import ProjectFiles
from deskmate.documents.store import Store
from deskmate.index.finder import Finder
from deskmate.index.tables import ImportRow, ImportTable
from deskmate.languages.files import FileSet
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.languages.registry import rules_for
from deskmate.languages.rules import LanguageRules
from deskmate.settings.source import Root
from deskmate.syntax.parsed import Parsed

_PARSED_IN_PLACE = 2 << 20  # bytes, about a second's work
_READ_AT_ONCE = 500


class FileGraph:
    """The imports among source files, ignored ones too. A denied file can be imported, but imports nothing."""

    def __init__(self, files: FileSet) -> None:
        self._files = files
        self._modules: dict[LanguageRules, Modules] = {}
        self._rows: dict[str, tuple[ImportRow, ...]] = {}
        self._imported: dict[str, tuple[str, ...]] = {}
        self._importers: defaultdict[str, set[str]] = defaultdict(set)

    def importers(self, path: str) -> set[str]:
        return set(self._importers.get(path, ()))

    def imported(self, path: str) -> set[str]:
        return set(self._imported.get(path, ()))

    def imports_of(self, path: str) -> list[Import]:
        """Their spans are empty."""
        return [ImportTable.import_of(row) for row in self._rows.get(path, ())]

    def modules(self, language_id: str) -> Modules:
        rules = rules_for(language_id)
        if rules not in self._modules:
            self._modules[rules] = rules.modules(self._files)
        return self._modules[rules]

    def put(self, path: str, language_id: str, rows: tuple[ImportRow, ...]) -> None:
        for target in self._imported.get(path, ()):
            self._importers[target].discard(path)
        self._rows[path] = rows
        modules = self.modules(language_id)
        targets = {target for each in self.imports_of(path) for target in modules.targets(each, path)}
        self._imported[path] = tuple(map(sys.intern, targets - {path}))
        for target in self._imported[path]:
            self._importers[target].add(path)


class ImportGraph:
    """Keeps a `FileGraph` up to date. A changed file costs its own imports; a new or deleted one resolves all anew."""

    def __init__(self, root: Root, project: ProjectFiles, store: Store, finder: Finder) -> None:
        self._root, self._project, self._tree, self._store = root, project, project.tree, store
        self._index = finder.index
        self._turn = asyncio.Lock()
        self._rows: dict[str, tuple[ImportRow, ...]] = {}
        self._shared_rows: dict[ImportRow, ImportRow] = {}  # most imports stand in many files
        self._graph: FileGraph | None = None
        self._changed: set[str] = set()
        self._is_rearranged = False
        self._unsaved: set[str] = set()
        self._unsaved_new: set[str] = set()
        self._settings_read: set[str] = set()  # files such as tsconfig.json, that say what a module's name means
        finder.noticed.connect(self._notice)
        project.policy.changed.connect(self._forget)

    async def current(self) -> FileGraph | None:
        """None while too much is neither indexed nor quick to parse. The index is then being built."""
        async with self._turn:
            self._take_changes()
            languages = [name for name in self._tree.languages() if rules_for(name).knows_imports]
            paths = self._tree.files_in(languages) - self._tree.links.keys()
            paths |= {path for path in self._unsaved if rules_for(self._tree.language_of(path)).knows_imports}
            missing = paths - self._rows.keys()
            graph, self._graph = self._graph, None  # it is whole again only at the end
            if not await self._load(missing):
                return None
            if not graph:
                self._settings_read.clear()
                every_file = self._tree.project | self._tree.ignored | self._unsaved
                graph, missing = FileGraph(FileSet(self._root.path, every_file, self._read_setting)), paths
            async for path in in_turns(missing):
                graph.put(path, self._tree.language_of(path), self._rows[path])
            self._graph = graph
            return graph

    def _notice(self, changes: Changes) -> None:
        if self._rows or self._turn.locked():
            self._changed |= changes.paths
            self._is_rearranged |= bool(changes.created or changes.deleted or changes.regrouped or changes.ignore_rules)

    def _forget(self) -> None:
        self._changed |= self._tree.project | self._tree.ignored
        self._is_rearranged = True

    def _take_changes(self) -> None:
        """Buffers are read each time, since not every caller may see them."""
        unsaved = set(self._project.unsaved()) if sees_editor() else set()
        changed = self._changed | self._unsaved | unsaved
        new = unsaved - self._tree.project - self._tree.ignored
        if self._is_rearranged or new != self._unsaved_new or not changed.isdisjoint(self._settings_read):
            self._graph = None
        for path in changed:
            self._rows.pop(path, None)
        self._changed, self._is_rearranged, self._unsaved, self._unsaved_new = set(), False, unsaved, new

    async def _load(self, paths: set[str]) -> bool:
        stored = {path: file for path in paths - self._unsaved if (file := self._index.id_of(path))}
        if await _is_much(paths - stored.keys()):
            await self._index.complete(0)
            return False
        files = list(stored.items())
        for start in range(0, len(files), _READ_AT_ONCE):
            batch = dict(files[start : start + _READ_AT_ONCE])
            for path, rows in (await self._index.read(partial(_stored_rows, batch)) or {}).items():
                if self._index.id_of(path) == batch[path]:
                    self._keep(path, rows)
        async for path in in_turns(paths - self._rows.keys()):
            document = self._store.find(path) if self._project.policy.can_read(path) else None
            source = Parsed(document.masked.text if document else "", self._tree.language_of(path))
            parse = partial(ImportTable().rows, source, path)
            self._keep(path, await asyncio.to_thread(parse) if len(source.text) > 50_000 else parse())
        return True

    def _keep(self, path: str, rows: list[ImportRow]) -> None:
        self._rows[path] = tuple(self._shared_rows.setdefault(row, row) for row in rows)

    def _read_setting(self, path: str) -> Parsed | None:
        self._settings_read.add(path)
        document = self._store.find(path)
        return document.syntax if document else None


def _stored_rows(files: dict[str, int], database: sqlite3.Connection) -> dict[str, list[ImportRow]]:
    return {path: ImportTable.rows_of(database, file) for path, file in files.items()}


async def _is_much(paths: Collection[str]) -> bool:
    total = 0
    async for path in in_turns(paths):
        total += size_of(path)
        if total > _PARSED_IN_PLACE:
            return True
    return False
