"""Data files as a database: which files a name stands for, and the cache of their tables."""

import asyncio
import contextlib
import math
import os
import shutil
import uuid
from collections.abc import Iterator
from functools import cached_property, partial

from deskmate.base.activity import remark, waiting
from deskmate.base.errors import BadInput, NotFound, TooLarge
from deskmate.base.kept_workers import KeptWorkers
from deskmate.documents.project import ProjectFiles
from deskmate.documents.stamps import stamp_of, statuses_in
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.sources.sql.files import engine, loading
from deskmate.sources.sql.files.tables import EXTENSIONS, DataFile, FileTable, SheetRows
from deskmate.sources.sql.rows import Rows, SqlStatement
from deskmate.syntax.table import extension_of
from deskmate.text.wording import count
from deskmate.wire.home import digest, state_path

FOLDER_LIMIT = 500
_LOADING_SECONDS = 120
_GRACE_SECONDS = 5
_EXCEL_LOCK = "~$"
_CACHE_LIMIT = 1_000_000_000


class DataFiles:
    """Answers from a file, or from all the data files of a folder."""

    def __init__(
        self, root: Root, policy: PathPolicy, store: Store, project: ProjectFiles, workers: KeptWorkers
    ) -> None:
        self._root, self._policy, self._store, self._project, self._workers = root, policy, store, project, workers
        self._versions: dict[str, str] = {}  # the last that was asked for, by path; the oldest first
        self._calls = 0

    async def aclose(self) -> None:
        shutil.rmtree(self._cache, ignore_errors=True)

    def takes(self, path: str) -> bool:
        is_there = os.path.isfile(path) or path in self._project.unsaved()
        return os.path.isdir(path) or (is_there and extension_of(path) in EXTENSIONS)

    async def schema(self, path: str, part: SheetRows | None) -> list[str]:
        with self._using_cache():
            return [line for table in await self._load(path, part, "") for line in table.definition()]

    async def query(self, path: str, part: SheetRows | None, statement: SqlStatement) -> Rows:
        with self._using_cache():
            tables = await self._load(path, part, statement.text)
            for table in (table for table in tables if table.is_named_in(statement.text)):
                for text in table.remarks_for(statement.text) if table.columns else [table.problem]:
                    remark(text)
            seconds = math.ceil(statement.seconds) + _GRACE_SECONDS
            with waiting("the database"):
                return await self._workers.run(partial(engine.query, tables, statement), "the statement", seconds)

    async def _load(self, path: str, part: SheetRows | None, query: str) -> list[FileTable]:
        name, is_folder = self._root.relative(path), os.path.isdir(path)
        if is_folder:
            files = await self._files_in(path)
        else:
            files = [self._file(path, os.path.basename(path))._replace(part=part)]
        for file in files:
            self._versions.pop(file.path, None)
            self._versions[file.path] = file.version
        with waiting(f"{name} to be read"):
            work = partial(loading.load, files, self._cache, query)
            tables = await self._workers.run(work, f"reading {name}", _LOADING_SECONDS)
        if not is_folder and tables and not any(table.columns for table in tables):
            raise BadInput("; ".join(table.problem for table in tables))
        return tables

    async def _files_in(self, folder: str) -> list[DataFile]:
        paths = await asyncio.to_thread(self._allowed_in, folder, list(self._project.unsaved()))
        return [self._file(path, os.path.relpath(path, folder).replace(os.sep, "/")) for path in sorted(paths)]

    def _allowed_in(self, folder: str, unsaved: list[str]) -> list[str]:
        name, paths, denied = self._root.relative(folder), list[str](), 0
        for path in self._paths_in(folder, unsaved):
            if not self._policy.can_read(path):
                denied += 1
            elif len(paths) == FOLDER_LIMIT:
                raise TooLarge(f"{name} has over {FOLDER_LIMIT} data files; give a smaller folder, or one file")
            else:
                paths.append(path)
        if denied:
            remark(f"{count(denied, 'denied file')} left out")
        if not paths:
            raise NotFound(f"{name} has no data file: none ends in {', '.join(EXTENSIONS)}")
        return paths

    def _paths_in(self, folder: str, unsaved: list[str]) -> Iterator[str]:
        """Data is often ignored by git, so only a folder of the project has its ignored subfolders left out."""
        tree = self._project.tree
        for parent, folders, names in os.walk(folder):
            folders[:] = [
                name
                for name in folders
                if not name.startswith(".")
                and (tree.has_folder(os.path.join(parent, name)) or not tree.has_folder(folder))
            ]
            new = [os.path.basename(path) for path in unsaved if os.path.dirname(path) == parent]
            for name in {*names, *new}:
                is_data = extension_of(name) in EXTENSIONS and not name.startswith((".", _EXCEL_LOCK))
                if is_data and (name in new or os.path.isfile(os.path.join(parent, name))):
                    yield os.path.join(parent, name)

    def _file(self, given: str, place: str) -> DataFile:
        path, name = self._policy.readable(given), self._root.relative(given)
        if path in self._project.unsaved():
            document = self._store.get(path)
            if document.note:
                remark(f"{name} is {document.note}")
            return DataFile(path, name, place, digest(ascii([path, document.text]).encode()), document.text)
        stamp = stamp_of(path)
        state = stamp if stamp and stamp.vouches_for(stamp) else uuid.uuid4()
        return DataFile(path, name, place, digest(ascii([path, state]).encode()), None)

    @cached_property
    def _cache(self) -> str:
        """Only this server uses it. What a killed one left behind goes."""
        folder = os.path.join(state_path(self._root.path), "tables")
        shutil.rmtree(folder, ignore_errors=True)
        return folder

    @contextlib.contextmanager
    def _using_cache(self) -> Iterator[None]:
        os.makedirs(self._cache, mode=0o700, exist_ok=True)
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            if not self._calls:
                self._prune()

    def _prune(self) -> None:
        """Keep the tables of each file's last version, and of as many files as fit."""
        entries: dict[str, dict[str, int]] = {}
        for name, status in statuses_in(self._cache).items():
            entries.setdefault(name.partition(".")[0], {})[name] = status.st_size
        room = _CACHE_LIMIT
        for version in reversed(self._versions.values()):
            if room > 0:
                room -= sum(entries.pop(version, {}).values())
        for path in (os.path.join(self._cache, name) for names in entries.values() for name in names):
            shutil.rmtree(path, ignore_errors=True)  # a stopped worker's scratch folder
            with contextlib.suppress(OSError):
                os.unlink(path)
