"""Signs of life from a language server's processes."""

import asyncio
import contextlib
import time
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from deskmate.lsp.session import Session

if TYPE_CHECKING:
    import psutil

_STILL_SECONDS = 2.0
_STILL_INDEXING_SECONDS = 60.0
_SPINNING_SECONDS = 120.0
_SPINNING_IN_PLACE_SECONDS, _MEMORY_STEP = 20.0, 2 << 20  # work that gets on takes memory, or gives it back
_AT_WORK = 0.05  # seconds of processor time
_SAMPLE_SECONDS = 0.5


def _family(pid: int) -> Iterator["psutil.Process"]:
    import psutil

    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        yield from (parent, *parent.children(recursive=True))


def usage(pid: int) -> tuple[int, float]:
    """Resident bytes and processor seconds, of a process and all below it."""
    import psutil

    memory, seconds = 0, 0.0
    for process in _family(pid):
        with contextlib.suppress(psutil.Error):
            memory += process.memory_info().rss
            seconds += sum(process.cpu_times()[:4])
    return memory, seconds


async def are_computing(pids: Collection[int]) -> bool:
    def seconds() -> float:
        return sum(usage(pid)[1] for pid in pids)

    if not pids:
        return False
    before = await asyncio.to_thread(seconds)
    await asyncio.sleep(_SAMPLE_SECONDS)
    return await asyncio.to_thread(seconds) - before > _AT_WORK / 2


class HangDetector:
    """Tells a hung server from one that is busy with a large project, which a restart would only set back."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._seconds, self._worked = 0.0, 0.0
        self._memory, self._got_on = 0, 0.0

    def hung(self) -> bool:
        """Asked at intervals. It owes us something, says nothing, and does no work or has spun for too long."""
        connection, now = self._session.connection, time.monotonic()
        if self._session.indexing:
            silent, limit = now - connection.last_heard, _STILL_INDEXING_SECONDS
        elif connection.abandoned and connection.last_heard < max(connection.abandoned.values()):
            silent, limit = now - max(connection.last_heard, min(connection.abandoned.values())), _STILL_SECONDS
        else:
            return False
        if silent < limit / 2:
            return False
        memory, seconds = usage(connection.pid)
        if abs(seconds - self._seconds) > _AT_WORK:
            self._seconds, self._worked = seconds, now
        if abs(memory - self._memory) > _MEMORY_STEP:
            self._memory, self._got_on = memory, now
        spins = silent > _SPINNING_SECONDS or min(silent, now - self._got_on) > _SPINNING_IN_PLACE_SECONDS
        return min(silent, now - self._worked) > limit or (spins and not self._session.indexing)
