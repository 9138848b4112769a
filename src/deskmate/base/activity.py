"""The call in progress: whose environment it has, and what it is waiting for.

Progress messages and timeout errors both come from here, so deep code only has to say what it waits for.
"""

import math
import os
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar


class Activity:
    """What one call has waited for, and the notes for its answer."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.waits: list[str] = []
        self.patience = math.inf  # the seconds that it may spend in named waits
        self.committing = False  # it has begun to change things, so it has to run to its end
        self.until_in_time: Callable[[], Awaitable[None]] | None = None  # waits while the deadline has passed
        self._waited, self._since, self._open = 0.0, 0.0, 0
        self.answered_at = 0.0  # when a wait last ended
        self.remarks: list[str] = []

    @property
    def waiting_for(self) -> str | None:
        return self.waits[-1] if self.waits else None

    @property
    def waited(self) -> float:
        """The seconds so far in which at least one named wait was going on."""
        return self._waited + (time.monotonic() - self._since if self._open else 0)

    def begin_wait(self, what: str) -> None:
        self._waited, self._since = self.waited, time.monotonic()
        self._open += 1
        self.waits.append(what)

    def end_wait(self, what: str) -> None:
        self.waits.remove(what)
        self.answered_at = time.monotonic()
        self._waited, self._since = self.waited, time.monotonic()
        self._open -= 1


_current: ContextVar[Activity] = ContextVar("activity")


@contextmanager
def acting(activity: Activity) -> Iterator[None]:
    token = _current.set(activity)
    try:
        yield
    finally:
        _current.reset(token)


def caller_env() -> Mapping[str, str]:
    """The environment of the client that made this call, or the server's own outside any call."""
    activity = _current.get(None)
    return activity.env if activity else os.environ


def remark(text: str) -> None:
    """Add a note to this call's answer, once: a limit of something that the answer rests on."""
    activity = _current.get(None)
    if activity and text not in activity.remarks:
        activity.remarks.append(text)


@contextmanager
def waiting(what: str) -> Iterator[None]:
    """Name a wait."""
    activity = _current.get(None) or Activity({})
    activity.begin_wait(what)
    try:
        yield
    finally:
        activity.end_wait(what)


def patience_left() -> float:
    """How many more seconds this call may wait, for work that would rather give up than time the call out."""
    activity = _current.get(None)
    return activity.patience - activity.waited if activity else math.inf


async def begin_commit() -> None:
    """From here on the call has no deadline, and goes on even if its client cancels it."""
    if activity := _current.get(None):
        if activity.until_in_time:  # planning need not yield, so no timer may have had the chance
            await activity.until_in_time()
        activity.committing = True
