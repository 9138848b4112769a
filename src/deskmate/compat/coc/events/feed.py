"""The barrier runs only when someone asks. While there are subscribers, this asks, and looks at what changed."""

import asyncio
import contextlib
import logging
import math
import time

from deskmate.base.tasks import Background
from deskmate.compat.coc.events.diagnostics import ProjectChecks
from deskmate.compat.coc.events.documents import DocumentEvents
from deskmate.compat.coc.events.sink import EventSink
from deskmate.compat.coc.events.states import StateEvents
from deskmate.documents.overlays import Overlays
from deskmate.settings.source import Config
from deskmate.tools.runner import Runner

_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 2
_REST_FACTOR = 10  # where a round is costly, as with no watcher, it leaves the time to others
log = logging.getLogger(__name__)


class Observers:
    """All that look for events at each round."""

    def __init__(self, documents: DocumentEvents, states: StateEvents, checks: ProjectChecks) -> None:
        self._documents, self._states, self._checks = documents, states, checks

    async def look(self, missed_since: float) -> None:
        self._checks.look()
        self._states.look()
        await self._documents.look(missed_since)

    def forget(self) -> None:
        for observer in (self._documents, self._states, self._checks):
            observer.forget()


class Feed:
    """Text is read only inside the gate, so no event shows half an edit, or a dry run."""

    def __init__(
        self, config: Config, runner: Runner, overlays: Overlays, sink: EventSink, observers: Observers
    ) -> None:
        self._config, self._runner, self._sink, self._observers = config, runner, sink, observers
        self._tasks = Background()
        self._running: asyncio.Task[None] | None = None
        self._wake = asyncio.Event()
        self._waiting: list[asyncio.Event] = []  # for the end of the next round
        self._missed_since = math.inf  # when the subscriber that was cut off longest lost its connection
        overlays.changed.connect(lambda old, new: self._wake.set())

    def want(self, topics: set[str]) -> None:
        self._sink.wanted = topics
        if topics and not self._running:
            self._running = self._tasks.spawn(self._run())

    async def caught_up(self, missed: float) -> None:
        """Wait for a round that begins after now. It also tells of the files written in the last `missed` seconds."""
        if self._running:
            if missed:
                self._missed_since = min(self._missed_since, time.time() - missed)
            self._waiting.append(done := asyncio.Event())
            self._wake.set()
            await done.wait()

    async def aclose(self) -> None:
        await self._tasks.aclose()

    async def _run(self) -> None:
        while self._sink.wanted or self._waiting:
            self._wake.clear()
            waiting, self._waiting = self._waiting, []
            missed_since, self._missed_since = self._missed_since, math.inf
            began = time.process_time()
            try:
                await self._round(missed_since)
            except Exception:
                log.exception("looking for events failed")
            for done in waiting:
                done.set()
            pause = min(max(_PAUSE_SECONDS, (time.process_time() - began) * _REST_FACTOR), _LONGEST_PAUSE_SECONDS)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), pause)
        self._running = None
        self._observers.forget()

    async def _round(self, missed_since: float) -> None:
        self._config.refresh()
        async with self._runner.settled():
            await self._observers.look(missed_since)
