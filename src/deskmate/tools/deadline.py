"""How long a call may take."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple, TypeVar

from deskmate.base.activity import Activity
from deskmate.base.errors import TimedOut
from deskmate.settings.model import Mcp
from deskmate.settings.time_limits import OVERTIME_SECONDS, default_limits

T = TypeVar("T")
_SHORTEST_WAIT = 0.002
# A share of a call's time that our process spent computing. The call may well wait for something meanwhile, since its
# requests to a language server overlap with our work on the answers.
_MOSTLY_OURS = 1 / 3
_SILENT_SECONDS = 60  # how long a language server may compute past a default limit with no answer


class _Clocks(NamedTuple):
    elapsed: float
    waited: float
    computed: float


class Overdue(TimedOut):
    """A call passed its deadline. `at_work` says that it was getting on, and was not stuck in a wait."""

    def __init__(self, message: str, *, at_work: bool) -> None:
        super().__init__(message)
        self.at_work = at_work


class Deadline:
    """A question has `readTimeout` in all. A change has that for its waits, and `timeout` for its own work.

    A change's deadline ends where its commit begins, so one that times out has changed nothing. A limit that has its
    default value starts again while the call is getting on.
    """

    def __init__(self, name: str, mcp: Mcp, activity: Activity, *, changes: bool) -> None:
        self._name, self.activity, self._changes = name, activity, changes
        self._limits = {"readTimeout": mcp.read_timeout} | ({"timeout": mcp.timeout} if changes else {})
        self._lenient = default_limits(mcp)
        self._started: _Clocks | None = None
        self._lap: _Clocks | None = None  # when the lenient limits last started again
        self._restarted = asyncio.Event()

    def start(self) -> None:
        """Also to give a call that has passed its deadline the whole time again."""
        self._started = self._lap = self._clocks()
        self.activity.until_in_time, self.activity.patience = self._until_in_time, self._patience
        self._restarted.set()

    async def keep(self, task: asyncio.Task[T], is_server_computing: Callable[[], Awaitable[bool]]) -> T:
        """The task's result, or `Overdue`. The task is left running either way."""
        while not task.done():
            seconds, setting = self._left()
            if seconds > 0:
                await asyncio.wait([task], timeout=max(seconds, _SHORTEST_WAIT) if seconds < math.inf else None)
            elif await self._earns_overtime(setting, is_server_computing):
                self._lap = self._clocks()
                self._restarted.set()
            elif not task.done():
                raise self._overdue(setting)
        return task.result()

    async def _earns_overtime(self, setting: str, is_server_computing: Callable[[], Awaitable[bool]]) -> bool:
        elapsed = self._spent(self._started).elapsed
        if setting not in self._lenient or elapsed > OVERTIME_SECONDS or self.activity.ready_interim:
            return False
        lap, silent = self._spent(self._lap), min(elapsed, time.monotonic() - self.activity.answered_at)
        if silent < lap.elapsed / 2 or (not self.activity.waiting_for and lap.computed > lap.elapsed / 20):
            return True
        return silent < _SILENT_SECONDS and (lap.computed > lap.elapsed * _MOSTLY_OURS or await is_server_computing())

    def _patience(self) -> float:
        """Work that asks will give up by itself, so it gets the whole of a lenient limit."""
        limit = self._limits["readTimeout"] / 1000 or math.inf
        if "readTimeout" not in self._lenient:
            return limit - self._spent(self._started).waited
        self._lap = self._clocks()
        return limit

    async def _until_in_time(self) -> None:
        """A commit waits here while its caller has been, or is about to be, told that nothing was changed."""
        while self._left()[0] <= 0:
            self._restarted.clear()
            await self._restarted.wait()

    def _overdue(self, setting: str) -> Overdue:
        spent, awaited = self._spent(self._started), self.activity.waiting_for
        ours = setting == "timeout" or not awaited or spent.computed > spent.elapsed * _MOSTLY_OURS
        gets_answers = time.monotonic() - self.activity.answered_at < spent.elapsed / 4
        cause = "in deskmate's own work" if ours else f"waiting for {awaited}"
        outcome = " Nothing was changed." if self._changes else ""
        message = f"{self._name} timed out after {self._limits[setting]} ms (mcp.{setting}) {cause}.{outcome}"
        return Overdue(message, at_work=ours or gets_answers)

    def _left(self) -> tuple[float, str]:
        """The seconds to the nearer limit, and its name."""
        if self.activity.committing:
            return math.inf, ""
        return min((self._left_of(setting), setting) for setting in self._limits)

    def _left_of(self, setting: str) -> float:
        elapsed, waited, _ = self._spent(self._lap if setting in self._lenient else self._started)
        spent = {"readTimeout": waited if self._changes else elapsed, "timeout": elapsed - waited}
        return (self._limits[setting] / 1000 or math.inf) - spent[setting]

    def _spent(self, since: _Clocks | None) -> _Clocks:
        now = self._clocks()
        return _Clocks(*(later - earlier for later, earlier in zip(now, since or now, strict=True)))

    def _clocks(self) -> _Clocks:
        queued = self.activity.in_queue.seconds
        return _Clocks(time.monotonic() - queued, self.activity.in_waits.seconds - queued, time.process_time())
