"""Calls that ran out of time while they were getting on. The same call, made again, goes on from their work."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from deskmate.base.activity import Activity, CatchUp
from deskmate.base.request_context import RequestContext, current_request
from deskmate.lsp.pool import Pool
from deskmate.settings.model import Settings
from deskmate.settings.source import Config
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate
from deskmate.tools.deadline import Deadline, Overdue

_KEPT_SECONDS = 120
_KEPT_LIMIT = 4


@dataclass(eq=False)
class Attempt:
    """The work of one call. It is a task of its own, so that a commit keeps the gate even if its client gives up."""

    deadline: Deadline
    settings: Settings
    task: asyncio.Task[Any] = field(init=False)
    generation: int | None = None  # of the workspace, when the work began
    request: RequestContext | None = field(default_factory=current_request)
    expiry: asyncio.TimerHandle | None = None
    is_given_up: bool = False

    def hand_over(self, activity: Activity) -> None:
        """Give the call that took over what the work has noted, for its answer and for the audit log."""
        activity.remarks += [text for text in self.deadline.activity.remarks if text not in activity.remarks]
        if (request := current_request()) and self.request:
            request.read |= self.request.read
            request.written |= self.request.written
            request.denied |= self.request.denied

    def give_up(self) -> None:
        self.is_given_up = True
        if not self.deadline.activity.committing:
            self.task.cancel()


class UnfinishedCalls:
    """Such work goes on only while it is in nobody's way, and is used only if nothing has changed since it began."""

    def __init__(self, config: Config, barrier: Barrier, gate: Gate, pool: Pool) -> None:
        self._config, self._barrier, self._gate, self._pool = config, barrier, gate, pool
        self._kept: dict[Hashable, Attempt] = {}
        gate.contested.connect(self._drop_all)

    async def finish(self, attempt: Attempt, key: Hashable | None) -> Any:
        """The result, within the deadline. `key` is equal for the same call by the same caller, if it may be kept."""
        kept = False
        attempt.deadline.activity.can_go_on = key is not None
        try:
            return await attempt.deadline.keep(attempt.task, self._pool.is_computing)
        except Overdue as error:
            if interim := attempt.deadline.activity.ready_interim:
                kept = True
                return interim.answer()
            kept = key is not None and error.at_work and attempt.generation is not None
            advice = "Ask again: the same call goes on from the work done." if kept else "Ask again shortly."
            raise Overdue(f"{error} {advice}", at_work=error.at_work) from None
        finally:
            if kept:
                self._keep(key, attempt)
            else:
                attempt.give_up()

    async def resume(self, key: Hashable | None, catch_up: CatchUp) -> Attempt | None:
        """The attempt that this call can take over, with its deadline started again."""
        if key not in self._kept:
            return None
        await catch_up()
        if not (attempt := self._take(key)):
            return None
        if attempt.generation != self._barrier.generation or attempt.settings is not self._config.current:
            attempt.give_up()
            return None
        attempt.deadline.start()
        return attempt

    def _keep(self, key: Hashable, attempt: Attempt) -> None:
        self._drop(key)
        self._kept[key] = attempt
        attempt.expiry = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._drop, key)
        if len(self._kept) > _KEPT_LIMIT:
            self._drop(next(iter(self._kept)))
        if self._gate.has_queue:
            self._drop_all()

    def _take(self, key: Hashable) -> Attempt | None:
        attempt = self._kept.pop(key, None)
        if attempt and attempt.expiry:
            attempt.expiry.cancel()
        return attempt

    def _drop(self, key: Hashable) -> None:
        if attempt := self._take(key):
            attempt.give_up()

    def _drop_all(self) -> None:
        for key in list(self._kept):
            self._drop(key)
