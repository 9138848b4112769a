"""How long a call may take."""

import asyncio
import math
import time
from typing import NamedTuple, TypeVar

from deskmate.base.activity import Activity
from deskmate.base.errors import TimedOut
from deskmate.settings.model import Mcp

T = TypeVar("T")
_SHORTEST_WAIT = 0.002
# A share of a call's time that our process spent computing. The call may well wait for something meanwhile, since its
# requests to a language server overlap with our work on the answers.
_MOSTLY_OURS = 1 / 3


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

    A change's deadline ends where its commit begins, so one that times out has changed nothing.
    """

    def __init__(self, name: str, mcp: Mcp, activity: Activity, *, changes: bool) -> None:
        self._name, self.activity, self._changes = name, activity, changes
        self._limits = {"readTimeout": mcp.read_timeout} | ({"timeout": mcp.timeout} if changes else {})
        self._started: _Clocks | None = None
        self._restarted = asyncio.Event()

    def start(self) -> None:
        """Also to give a call that has passed its deadline the whole time again."""
        self._started = self._clocks()
        self.activity.until_in_time = self._until_in_time
        self.activity.patience = self.activity.waited + (self._limits["readTimeout"] / 1000 or math.inf)
        self._restarted.set()

    async def keep(self, task: asyncio.Task[T]) -> T:
        """The task's result, or `Overdue`. The task is left running either way."""
        while not task.done():
            seconds, setting = self._left()
            if seconds <= 0:
                raise self._overdue(setting)
            await asyncio.wait([task], timeout=max(seconds, _SHORTEST_WAIT) if seconds < math.inf else None)
        return task.result()

    async def _until_in_time(self) -> None:
        """A commit waits here while its caller has been, or is about to be, told that nothing was changed."""
        while self._left()[0] <= 0:
            self._restarted.clear()
            await self._restarted.wait()

    def _overdue(self, setting: str) -> Overdue:
        spent, awaited = self._spent(), self.activity.waiting_for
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
        elapsed, waited, _ = self._spent()
        spent = {"readTimeout": waited if self._changes else elapsed, "timeout": elapsed - waited}
        return min(((limit / 1000 or math.inf) - spent[setting], setting) for setting, limit in self._limits.items())

    def _spent(self) -> _Clocks:
        now = self._clocks()
        return _Clocks(*(later - earlier for later, earlier in zip(now, self._started or now, strict=True)))

    def _clocks(self) -> _Clocks:
        return _Clocks(time.monotonic(), self.activity.waited, time.process_time())
