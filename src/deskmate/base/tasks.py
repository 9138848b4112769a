"""Small additions to asyncio."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from deskmate.base.request_context import shared_context

T = TypeVar("T")
log = logging.getLogger(__name__)
_STARTED_AT_ONCE = 200  # the first steps of thousands of tasks would hold the event loop, and their frames much memory
_TURN_SECONDS = 0.003
_LONG_TEXT = 1 << 17


async def gather(work: Iterable[Awaitable[T]]) -> list[T]:
    """Run all at once, or some hundreds at a time. The first failure cancels the rest and is raised as itself."""
    waiting = deque(work)
    tasks: list[asyncio.Future[T]] = []
    try:
        while waiting:
            tasks.append(asyncio.ensure_future(waiting.popleft()))
            if len(tasks) % _STARTED_AT_ONCE == 0:
                await asyncio.sleep(0)
                await asyncio.gather(*tasks[-2 * _STARTED_AT_ONCE : -_STARTED_AT_ONCE])
        return await asyncio.gather(*tasks)
    finally:
        tasks += map(asyncio.ensure_future, waiting)
        for task in tasks:
            task.cancel()


async def in_turns(items: Iterable[T]) -> AsyncIterator[T]:
    """For a long loop on the event loop: others get a turn every few milliseconds."""
    ends = time.monotonic() + _TURN_SECONDS
    for item in items:
        yield item
        if time.monotonic() > ends:
            await asyncio.sleep(0)
            ends = time.monotonic() + _TURN_SECONDS


async def computed(characters: int, work: Callable[[], T]) -> T:
    """Work on this much text: on a thread if it is long, and else at once, which is quicker."""
    return await asyncio.to_thread(work) if characters > _LONG_TEXT else work()


class Background:
    """Tasks that nobody awaits: kept alive, logged if they fail, and cancelled at close."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work, context=shared_context())
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            log.error("a background task failed", exc_info=task.exception())

    async def aclose(self) -> None:
        tasks = self._tasks - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
