"""`coc/diagnostics_changed`, and updates of `coc://diagnostics`."""

import asyncio
import contextlib
import logging
import time
from itertools import groupby
from typing import Any

from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import Background
from deskmate.compat.coc import topics
from deskmate.compat.coc.events.sink import EventSink
from deskmate.compat.coc.findings import DiagnosticLists
from deskmate.compat.coc.overview import Overview
from deskmate.documents.changes import Changes
from deskmate.documents.store import Store
from deskmate.documents.versions import Versions
from deskmate.editor_link.roster import Editors
from deskmate.lsp.export import LspExporter
from deskmate.settings.source import Config
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate
from deskmate.text.uris import uri_of
from deskmate.tools.runner import Runner

_PATIENCE_SECONDS = 300
_LONGEST_REST_SECONDS = 5
log = logging.getLogger(__name__)


class DiagnosticEvents:
    """The first check tells of every file that has diagnostics, and later ones of each whose diagnostics differ."""

    def __init__(
        self,
        sink: EventSink,
        findings: DiagnosticLists,
        exporter: LspExporter,
        store: Store,
        versions: Versions,
        overview: Overview,
    ) -> None:
        self._sink, self._findings, self._exporter = sink, findings, exporter
        self._store, self._versions, self._overview = store, versions, overview
        self._told: dict[str, list[dict[str, Any]]] | None = None
        self._early: set[str] = set()  # files that changed before the first check was over, perhaps losing errors

    @property
    def wanted(self) -> bool:
        return self._sink.wants(topics.DIAGNOSTICS_CHANGED, topics.DIAGNOSTICS)

    def forget(self) -> None:
        self._told, self._early = None, set()

    def note_changes(self, changes: Changes) -> None:
        if self._told is None:
            self._early |= changes.changed | changes.buffers

    async def check(self) -> None:
        checkup = await self._findings.in_project()
        by_path = groupby(checkup.problems, lambda problem: problem.path)
        now = {path: self._exporter.diagnostics(problems) for path, problems in by_path}
        before = self._told or {}
        unknown = checkup.unchecked.keys() - now.keys()  # a server that failed has not said that they are clean
        differing = {path for path in (now.keys() | before.keys()) - unknown if now.get(path) != before.get(path)}
        for path in sorted(differing | (self._early - unknown)):
            document = self._store.find(path)
            about = {"uri": uri_of(path), "bufnr": self._overview.bufnr(path)}
            version = self._versions.of(document) if document else -1
            self._sink.publish(
                topics.DIAGNOSTICS_CHANGED, about | {"version": version, "diagnostics": now.get(path, [])}
            )
        if differing or self._early:
            self._sink.publish(topics.DIAGNOSTICS)
        self._told, self._early = now | {path: before[path] for path in unknown & before.keys()}, set()


class ProjectChecks:
    """A check of the project can take long, so it runs beside the feed's rounds, and gives way to any edit."""

    def __init__(
        self, events: DiagnosticEvents, runner: Runner, config: Config, gate: Gate, barrier: Barrier, editors: Editors
    ) -> None:
        self._events, self._runner, self._gate = events, runner, gate
        self._tasks = Background()
        self._running: asyncio.Task[None] | None = None
        self._stale = asyncio.Event()
        barrier.changed.connect(self._note_changes)
        config.changed.connect(self._stale.set)
        editors.diagnostics_changed.connect(lambda path: self._stale.set())

    def look(self) -> None:
        if not self._events.wanted:
            self.forget()
        elif not self._running:
            self._stale.set()
            self._running = self._tasks.spawn(self._run())

    def forget(self) -> None:
        if self._running:
            self._running.cancel()
        self._running = None
        self._events.forget()

    async def aclose(self) -> None:
        await self._tasks.aclose()

    def _note_changes(self, changes: Changes) -> None:
        self._stale.set()
        if self._running:
            self._events.note_changes(changes)

    async def _run(self) -> None:
        while await self._stale.wait():
            began = time.monotonic()
            try:
                await self._check()
            except TimeoutError:
                self._stale.set()
            except DeskmateError as error:
                log.warning("no diagnostics for subscribers until the next change: %s", error)
            except Exception:
                log.exception("checking the project for subscribers failed")
            await asyncio.sleep(min(time.monotonic() - began, _LONGEST_REST_SECONDS))

    async def _check(self) -> None:
        def give_way() -> None:
            if not deadline.expired():
                deadline.reschedule(0)

        self._stale.clear()
        async with asyncio.timeout(_PATIENCE_SECONDS) as deadline, contextlib.AsyncExitStack() as stack:
            stack.callback(self._gate.contested.connect(give_way))
            async with self._runner.settled():
                await self._events.check()
