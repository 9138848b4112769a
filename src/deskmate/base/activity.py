"""The call in progress: whose environment it has, and what it is waiting for.

Progress messages and timeout errors both come from here, so deep code only has to say what it waits for.
"""

import math
import os
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

CatchUp = Callable[[], Awaitable[None]]  # crosses the barrier, which only the runner hands out


class _Stopwatch:
    """The seconds in which at least one of some waits was going on."""

    def __init__(self) -> None:
        self._total, self._since, self._open = 0.0, 0.0, 0

    @property
    def seconds(self) -> float:
        return self._total + (time.monotonic() - self._since if self._open else 0)

    def count(self, waits: int) -> None:
        self._total, self._since = self.seconds, time.monotonic()
        self._open += waits


class Interim(NamedTuple):
    """What a call can say before its work is done."""

    is_ready: Callable[[], bool]
    answer: Callable[[], object]


class Activity:
    """What one call has waited for, and the notes for its answer."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = env
        self.waits: list[str] = []
        self.patience: Callable[[], float] = lambda: math.inf  # the seconds that it may still spend in named waits
        self.committing = False  # it has begun to change things, so it has to run to its end
        self.until_in_time: Callable[[], Awaitable[None]] | None = None  # waits while the deadline has passed
        self.catch_up: CatchUp | None = None  # the runner's, for a change that has written
        self.can_go_on = False  # whether the same call, made again, would take over its work
        self.interim: Interim | None = None
        self.in_waits, self.in_queue = _Stopwatch(), _Stopwatch()  # the first includes the second
        self.answered_at = 0.0  # when a wait last ended
        self.remarks: list[str] = []

    @property
    def waiting_for(self) -> str | None:
        return self.waits[-1] if self.waits else None

    @property
    def ready_interim(self) -> Interim | None:
        return self.interim if self.interim and self.interim.is_ready() else None

    def begin_wait(self, what: str) -> None:
        self.in_waits.count(1)
        self.waits.append(what)

    def end_wait(self, what: str) -> None:
        self.waits.remove(what)
        self.answered_at = time.monotonic()
        self.in_waits.count(-1)


_current: ContextVar[Activity] = ContextVar("activity")
_server_guard: ContextVar[Callable[[], Awaitable[None]]] = ContextVar("server_guard")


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


@contextmanager
def queueing(what: str = "another call to finish") -> Iterator[None]:
    """A wait that counts against no deadline, since what it waits for has one of its own."""
    activity = _current.get(None) or Activity({})
    with waiting(what):
        activity.in_queue.count(1)
        try:
            yield
        finally:
            activity.in_queue.count(-1)


@contextmanager
def guarding_servers(guard: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Have `guard` awaited before each use of a language server."""
    token = _server_guard.set(guard)
    try:
        yield
    finally:
        _server_guard.reset(token)


async def before_server_use() -> None:
    if guard := _server_guard.get(None):
        await guard()


@contextmanager
def offering(interim: Interim) -> Iterator[None]:
    """If the call's time runs out meanwhile, it gives this in place of an error, and its work goes on."""
    activity = _current.get(None) or Activity({})
    activity.interim = interim if activity.can_go_on else None
    try:
        yield
    finally:
        activity.interim = None


async def catch_up() -> None:
    """For a change: have the runner take in what has been written since the call began."""
    activity = _current.get()
    assert activity.catch_up, "only a change may catch up again"
    await activity.catch_up()


def patience_left() -> float:
    """How many more seconds this call may wait, for work that would rather give up than time the call out."""
    activity = _current.get(None)
    return activity.patience() if activity else math.inf


async def until_in_time() -> None:
    """Waits while the caller has been, or is about to be, told that the call timed out and changed nothing."""
    activity = _current.get(None)
    if activity and activity.until_in_time:
        await activity.until_in_time()


async def begin_commit() -> None:
    """From here on the call has no deadline, and goes on even if its client cancels it."""
    await until_in_time()  # planning need not yield, so no timer may have had the chance
    if activity := _current.get(None):
        activity.committing = True
