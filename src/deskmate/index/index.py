"""The index as the server sees it: which files it is current for, and what it says about them."""

import asyncio
import contextlib
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import TypeVar

from msgspec import DecodeError

from deskmate.base.signal import Signal
from deskmate.base.tasks import Background, in_turns
from deskmate.base.worker import Workers
from deskmate.documents.changes import Changes
from deskmate.documents.disk import size_of
from deskmate.documents.document import Document
from deskmate.documents.project import ProjectFiles
from deskmate.index import builder, schema
from deskmate.index.builder import Indexed, IndexSite
from deskmate.index.clues import Clues
from deskmate.index.coverage import Coverage
from deskmate.index.tables import DeclarationTable
from deskmate.index.words import Vocabulary
from deskmate.settings.source import Config, Root
from deskmate.syntax.table import language_for
from deskmate.wire.home import state_folder, state_path
from deskmate.wire.recordings import Installation
from deskmate.wire.worktrees import Worktrees

T = TypeVar("T")
log = logging.getLogger(__name__)
_LARGE_PROJECT = 1000  # files; ripgrep reads fewer about as soon as the index could name them
# The first calls, and a burst of writes, go before the index: it waits for a second with little computing, or a few.
_QUIET_SECONDS, _QUIET_SHARE, _BUSY_ROUNDS = 1.0, 0.1, 3
_FEW_FILES, _FEW_BYTES = 200, 400_000  # less work than starting a process
_JOB_SECONDS = 3600
_ATTEMPTS = 3
_SPARE_IDS = 5000


class ProjectIndex:
    """Says which files may hold a text or declare a name. A file that it is not current for always may."""

    def __init__(self, root: Root, config: Config, project: ProjectFiles, installation: Installation) -> None:
        self._root, self._config, self.tree, self._policy = root, config, project.tree, project.policy
        self._project = project
        self._buffered: set[str] = set()  # one of these may be saved during a call, before any barrier says so
        file = os.path.join(state_path(root.path), schema.FILE_NAME)
        self._site = IndexSite(file, root.path, installation.digest, os.getpid())
        self._database: sqlite3.Connection | None = None
        self._files, self._vocabulary = Coverage(), Vocabulary()
        self._turn = asyncio.Lock()  # between a reader and a job's outcome
        self._connection_lock = threading.Lock()  # the thread of a cancelled reader runs on
        self._background, self._workers = Background(), Workers()
        self._upkeep: asyncio.Task[None] | None = None
        self._hurry = asyncio.Event()
        self._started = self._reopen = self._damaged = False
        self._failures = 0
        self.opened: Signal[[]] = Signal()
        self._mode = config.current.server.index
        config.changed.connect(self._follow_settings)
        self._policy.changed.connect(self._start_over)

    # Questions.

    async def holding(self, clues: Clues, limit: int) -> set[str] | None:
        """At least the files on disk that have all the texts of one clue. None if it cannot tell, or over `limit`."""

        def find(database: sqlite3.Connection) -> list[int] | None:
            if (query := self._vocabulary.query_for(clues)) is None:
                return None
            rows = database.execute("SELECT rowid FROM words WHERE words MATCH ?", (query,)) if query else ()
            return [file for (file,) in rows]

        if [] in clues or len(self._files.outdated) > limit or (found := await self.read(find)) is None:
            return None
        paths = self._files.paths_of(found) | self._files.without_words() | self._buffered
        return paths if len(paths) <= limit else None

    async def declaring(self, word: str, paths: set[str], *, whole: bool) -> tuple[set[str], set[str]]:
        """Of these source files, those that declare a name which is or holds a word, and those that it cannot judge."""
        answer = await self.read(partial(DeclarationTable.files_with, word=word, whole=whole))
        if answer is None:
            return set(), paths
        found, unknown = map(self._files.paths_of, answer)
        return found & paths, unknown.union(self._files.without_words(), self._files.unparsed, self._buffered) & paths

    async def spare_parsing(self, documents: Iterable[Document]) -> None:
        """Give them their declarations, where it has those."""
        wanting = (document for document in documents if not document.syntax.has_declarations)
        if sources := {file: document.syntax for document in wanting if (file := self.id_of(document.path))}:
            await self.read(partial(DeclarationTable.restore, sources=sources))

    async def read(self, query: Callable[[sqlite3.Connection], T]) -> T | None:
        """Run a query off the event loop. None if the index is not ready. Look its ids up before the next `await`."""
        if not self._database or self._reopen:
            return None
        async with self._turn:
            try:
                found = await asyncio.to_thread(self._use, self._database, query) if self._database else None
            except (sqlite3.Error, DecodeError) as error:
                self._fail(error)
                self._wake()
            return None if self._reopen else found

    def path_of(self, file: int) -> str | None:
        """None for an id whose rows are out of date."""
        return self._files.paths.get(file)

    def id_of(self, path: str) -> int | None:
        """None unless every table is current for the file on disk."""
        return None if path in self._files.unparsed else self._files.ids.get(path)

    def unparsed(self) -> set[str]:
        """The files whose rows are yet to be written."""
        if not self._database:
            return set(self.tree.project)
        return self._files.outdated.union(self._files.unparsed)

    @property
    def state(self) -> str:
        """For the server's status."""
        if not self._is_kept():
            return "failed; see the log" if self._failures >= _ATTEMPTS else "off"
        if not self._database:
            return "being built"
        waiting = len(self.unparsed())
        return f"{len(self._files.ids)} files, {waiting} to do" if waiting else f"{len(self._files.ids)} files"

    @property
    def advice(self) -> str:
        """For an answer that lacks the files which are not in it."""
        if self._mode == "off":
            return "server.index is off"
        return "ask again later" if self._failures < _ATTEMPTS else "the index has failed; see the log"

    async def complete(self, seconds: float) -> bool:
        """Build or update it now, even for a small project, and wait so long for that. Whether it is done."""
        self._started = True
        self._wake()
        if self._upkeep:
            self._hurry.set()
            await asyncio.wait([self._upkeep], timeout=seconds)
        return bool(self._database) and not self._has_work()

    # Upkeep.

    def notice(self, changes: Changes) -> None:
        self._started |= self._mode == "always" or len(self.tree.project) >= _LARGE_PROJECT
        self._buffered = (self._buffered - changes.paths).union(changes.buffers, self._project.unsaved())
        if self._is_kept():
            self._files.outdate(changes.created | changes.changed | changes.deleted | changes.regrouped)
            if changes.ignore_rules:
                self._files.outdate((self.tree.project | self.tree.ignored).difference(self._files.ids))
            self._wake()

    async def aclose(self) -> None:
        await self._background.aclose()

    def _follow_settings(self) -> None:
        before, self._mode = self._mode, self._config.current.server.index
        if self._mode != before:
            self._started |= self._mode == "always" and bool(self.tree.project)
            self._start_over()

    def _start_over(self) -> None:
        self._reopen = True
        self._wake()

    def _is_kept(self) -> bool:
        return self._started and self._failures < _ATTEMPTS and self._mode != "off"

    def _has_work(self) -> bool:
        return not self._database or self._reopen or bool(self._files.outdated or self._files.unparsed)

    def _wake(self) -> None:
        if self._is_kept() and self._has_work() and not self._upkeep:
            self._upkeep = self._background.spawn(self._keep_up())

    def _use(self, database: sqlite3.Connection, action: Callable[[sqlite3.Connection], T]) -> T:
        with self._connection_lock:
            return action(database)

    def _fail(self, error: Exception) -> None:
        log.warning("the index is dropped: %s", error)
        self._failures += 1
        self._reopen = self._damaged = True

    async def _keep_up(self) -> None:
        try:
            while self._is_kept() and self._has_work():
                if (self._files.outdated or not self._database) and self._mode != "always":
                    await self._await_quiet()
                try:
                    await self._do_work()
                except Exception as error:  # whatever it was, searches go on without the index
                    self._fail(error)
        finally:
            self._upkeep = None
            self._hurry.clear()

    async def _await_quiet(self) -> None:
        for _ in range(_BUSY_ROUNDS):
            computed = time.process_time()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), _QUIET_SECONDS)
            if self._hurry.is_set() or time.process_time() - computed < _QUIET_SECONDS * _QUIET_SHARE:
                return

    async def _do_work(self) -> None:
        if self._reopen or not self._database:
            await self._open()
        elif self._files.outdated:
            names, gone = await self._sort_out(self._files.begin_job())
            job = partial(builder.update_words, self._site, list(names), gone, len(self._vocabulary))
            await self._accept(await self._run(job, names), names)
        if self._files.unparsed and not self._reopen:
            unparsed = dict(self._files.unparsed)
            job_of_parsing = partial(builder.parse_files, self._site, sorted(unparsed.values()))
            outcomes = await self._run(job_of_parsing, unparsed)
            async with self._turn:
                self._files.note_parsed(outcomes)
                self._files.compact()

    async def _open(self) -> None:
        async with self._turn:
            database, self._database = self._database, None
            if database:
                await asyncio.to_thread(self._use, database, sqlite3.Connection.close)
        if self._damaged:
            schema.remove(self._site.file)
        others = [] if self._damaged else self._of_other_worktrees()
        self._reopen = self._damaged = False
        state_folder(self._root.path)
        self._files, self._vocabulary = Coverage(), Vocabulary()
        self._files.outdate(self.tree.project | self.tree.ignored)
        names, _ = await self._sort_out(self._files.begin_job())
        denied = [self._root.inside(path) for path in self._files.left_out if self._policy.denial(path)]
        stored = max(map(size_of, [self._site.file, *others]))
        done = await self._run(partial(builder.open_index, self._site, list(names), denied, others), names, stored)
        self._site = self._site._replace(identity=done.identity)
        await self._accept(done, names)
        self._database = schema.connect(self._site.file)
        self.opened.emit()

    def _of_other_worktrees(self) -> list[str]:
        """Their databases, the newest last."""
        files = (os.path.join(state_path(top), schema.FILE_NAME) for top in Worktrees(self._root.path).others())
        return sorted(filter(os.path.isfile, files), key=os.path.getmtime)

    async def _sort_out(self, paths: list[str]) -> tuple[dict[str, str], list[str]]:
        """Those that belong in the index, by name; and the names of the others."""
        tree, names, gone = self.tree, dict[str, str](), list[str]()
        async for path in in_turns(paths):
            is_file = path not in tree.links and (path in tree.project or path in tree.ignored)
            is_wanted = is_file and (path in tree.project or language_for(tree.language_of(path)).is_code)
            if is_wanted and not self._policy.denial(path):
                names[self._root.inside(path)] = path
            else:
                gone.append(self._root.inside(path))
                self._files.leave_out(path, exists=is_file)
        return names, gone

    async def _run(self, job: Callable[[], T], names: Collection[str], more_bytes: int = 0) -> T:
        paths = (self._root.whole(name) for name in names)
        if len(names) <= _FEW_FILES and sum(map(size_of, paths)) + more_bytes / 10 <= _FEW_BYTES:
            return await asyncio.to_thread(job)
        return await self._workers.run(partial(builder.in_background, job), what="indexing", seconds=_JOB_SECONDS)

    async def _accept(self, done: Indexed, paths: Mapping[str, str]) -> None:
        async with self._turn:
            self._vocabulary.add(done.new_words)
            async for name, entry in in_turns(done.entries.items()):
                self._files.enter(paths[name], entry)
            self._files.compact()
        if done.last_id > 2 * (len(self._files.ids) + len(self._files.outdated)) + _SPARE_IDS:
            self._reopen = self._damaged = True  # most of its words are of files that have changed since
