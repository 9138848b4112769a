"""One run for many callers, without anyone getting an answer from before they asked."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar, cast

from deskmate.base.request_context import shared_context

T = TypeVar("T")


class _Run:
    def __init__(self) -> None:
        self.callers = 0
        self.task: asyncio.Task[Any]


class SharedRuns:
    """Callers with one key share a run that has not begun. It begins when the one before it has ended."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, _Run] = {}
        self._last: dict[Hashable, _Run] = {}

    async def run(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        if not (run := self._waiting.get(key)):
            run = self._waiting[key] = _Run()
            run.task = asyncio.create_task(self._after(self._last.get(key), key, work), context=shared_context())
            run.task.add_done_callback(lambda _: self._forget(key, run))
            self._last[key] = run
        run.callers += 1
        try:
            return cast(T, await asyncio.shield(run.task))
        finally:
            run.callers -= 1
            if not run.callers:
                self._forget(key, run)
                run.task.cancel()

    async def _after(self, earlier: _Run | None, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        if earlier:
            await asyncio.wait([earlier.task])
        del self._waiting[key]
        return await work()

    def _forget(self, key: Hashable, run: _Run) -> None:
        for runs in (self._waiting, self._last):
            if runs.get(key) is run:
                del runs[key]
