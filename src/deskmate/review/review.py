"""The review of edits that have landed."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from contextlib import asynccontextmanager

from deskmate.base.signal import Signal
from deskmate.base.tasks import Background
from deskmate.review.entries import ReviewEntry, entries_of
from deskmate.review.pending import Unreviewed
from deskmate.review.rejection import Rejection, RejectionPlanner
from deskmate.review.storage import ReviewFile
from deskmate.review.tracker import ChangeTracker
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config

Commit = Callable[[], Awaitable[int]]
Supervisor = Callable[[Commit], Awaitable[int]]  # makes a commit, and tells the review what it was


class Review:
    """What is pending, and the user's verdicts on it."""

    def __init__(
        self, config: Config, policy: PathPolicy, tracker: ChangeTracker, file: ReviewFile, planner: RejectionPlanner
    ) -> None:
        self._config, self._policy, self._tracker, self._file, self._planner = config, policy, tracker, file, planner
        self._lock = asyncio.Lock()
        self._tasks = Background()
        self._pending: Unreviewed | None = None
        self._listed_under: object = None  # the settings
        self.entries: dict[str, list[ReviewEntry]] = {}  # by path, in order, as of the last look
        self.decided: Signal[[]] = Signal()
        self.listed: Signal[[]] = Signal()

    @property
    def is_on(self) -> bool:
        return self._config.current.review.mode != "off"

    async def refresh(self) -> dict[str, list[ReviewEntry]]:
        if not self.is_on:
            self.entries, self._listed_under = {}, None
            return {}
        await asyncio.shield(self._tasks.spawn(self._look()))  # its thread must not outlast the lock
        return self.entries

    def is_current(self, path: str, text: str) -> bool:
        """Whether the entries' lines are those of this text."""
        file = self._pending.texts.get(path) if self._pending and path not in self._pending.deleted else None
        return not file or file.text.fits(text)

    def follows(self, path: str) -> bool:
        """Whether typing in this file can change the entries."""
        return not self._pending or path in self._pending.texts or path in self.entries

    async def accept(self, ids: Collection[str]) -> list[ReviewEntry]:
        async with self._fresh() as pending:
            chosen = self._chosen(ids)
            for path in {entry.path for entry in chosen}:
                pending.accept(path, ids)
            await self._publish(pending, store=True)
        self.decided.emit()
        return chosen

    async def plan_rejection(self, ids: Collection[str]) -> tuple[list[ReviewEntry], Rejection]:
        async with self._fresh() as pending:
            chosen = self._chosen(ids)
            return chosen, await asyncio.to_thread(self._planner.plan, pending, chosen)

    async def reject(self, rejection: Rejection, commit: Commit) -> int:
        """The lock keeps a look from taking the rejection for typing."""
        async with self._lock:
            number = await commit()
            assert self._pending
            for path, file in rejection.texts.items():
                self._pending.created.pop(path, None)
                self._pending.put(path, file)
        await self.refresh()
        self.decided.emit()
        return number

    async def pass_approved(self, commit: Commit) -> int:
        """Make an edit that the user has already seen, so that it is not marked."""
        async with self._lock:
            self._tracker.approved.add(number := await commit())
        self._tasks.spawn(self.refresh())  # which stores that
        return number

    async def aclose(self) -> None:
        await self._tasks.aclose()
        if self._pending:
            async with self._lock:
                await asyncio.to_thread(self._file.save, self._pending)

    async def _look(self) -> None:
        async with self._fresh():
            pass

    @asynccontextmanager
    async def _fresh(self) -> AsyncIterator[Unreviewed]:
        async with self._lock:
            pending = self._pending = self._pending or await asyncio.to_thread(self._file.load)
            has_history, has_typing = await self._tracker.catch_up(pending)
            if has_history or has_typing or self._listed_under is not self._config.current:
                await self._publish(pending, store=has_history)
            yield pending

    async def _publish(self, pending: Unreviewed, *, store: bool) -> None:
        """Typing is not stored at once, since a new server can follow it from the last stored text."""
        if store:
            await asyncio.to_thread(self._file.save, pending)
        self._listed_under = self._config.current
        self.entries = await asyncio.to_thread(self._list, pending)
        self.listed.emit()

    def _list(self, pending: Unreviewed) -> dict[str, list[ReviewEntry]]:
        paths = sorted({*pending.texts, *pending.created, *pending.moved, *pending.deleted})
        found = {path: list(entries_of(pending, path)) for path in paths if not self._policy.denial(path)}
        return {path: entries for path, entries in found.items() if entries}

    def _chosen(self, ids: Collection[str]) -> list[ReviewEntry]:
        return [entry for entry in flat(self.entries.values()) if entry.id in ids]


def flat(groups: Iterable[list[ReviewEntry]]) -> list[ReviewEntry]:
    return [entry for entries in groups for entry in entries]
