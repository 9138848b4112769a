"""Running one call. The allow-list, the barrier, the gate and the deadline are applied here, for every tool."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

import msgspec

from deskmate.base.activity import Activity, CatchUp, acting
from deskmate.base.errors import DeskmateError, Shifted, TimedOut
from deskmate.base.parts import Parts
from deskmate.base.request_context import current_author, current_request
from deskmate.documents.journal import Journal
from deskmate.settings.access import Client
from deskmate.settings.source import Config, Root
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate, GatePass
from deskmate.sync.recovery import Recovery
from deskmate.tools.caller import ToolCaller
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.deadline import Deadline
from deskmate.tools.schema import parse_arguments
from deskmate.tools.tool import Answer, Arguments, CallKind, Tool
from deskmate.tools.unfinished import Attempt, UnfinishedCalls
from deskmate.wire.roots import require_root

T = TypeVar("T")
log = logging.getLogger(__name__)
_ATTEMPTS = 3
# Their work rests on nothing but the files and buffers that the barrier follows, so we can tell that it is still good.
_RESUMABLE = ("usages", "inspect", "diagnostics", "search", "edit", "refactor", "lsp/references", "lsp/rename")


class Runner:
    """Runs a tool under the guards of its kind."""

    def __init__(self, parts: Parts, catalogue: Catalogue, config: Config, barrier: Barrier, gate: Gate) -> None:
        self._parts, self._config, self._barrier, self._gate = parts, config, barrier, gate
        self._caller = ToolCaller(catalogue.get, self.invoke, self.run, self.settled, self.exclusive)

    async def call(self, tool: Tool, given: dict[str, Any], client: Client, activity: Activity) -> Answer:
        """A failure is an answer too, but for `TimedOut`, which the protocol has a code for."""
        try:
            answer = await self.run(tool, parse_arguments(tool.arguments, given), client, activity)
        except TimedOut:
            raise
        except DeskmateError as error:
            answer = Answer(str(error), failed=True)
            if request := current_request():
                request.failure = error
        except Exception as error:
            log.exception("%s failed", tool.name)
            answer = Answer(f"deskmate failed with {type(error).__name__}; its log has the details", failed=True)
        notes = self.notes(activity) + self._parts.get(Journal).news()
        if notes and answer.structured is not None:  # a client shows its model the data or the text, seldom both
            return _structured(
                answer.structured | {"notes": [note.encode(errors="replace").decode() for note in notes]}
            )
        text = "\n".join([answer.text, *(f"note: {note}" for note in notes)])
        return replace(answer, text=text.encode(errors="replace").decode())  # a file's name need not be Unicode

    def notes(self, activity: Activity) -> list[str]:
        """The limits of an answer that has just been given."""
        return activity.remarks + self._config.problems

    async def run(self, tool: Tool, arguments: Arguments, client: Client, activity: Activity) -> Answer:
        """With its guards, for a caller that has its own rule of access, and words failures itself."""
        work = partial(self.invoke, tool, arguments, client)
        with acting(activity):
            return await self._guarded(tool, work, activity, _identity(tool, arguments, client))

    async def through(self, tool: Tool, work: Callable[[], Awaitable[T]], activity: Activity) -> T:
        """Other work, guarded as this tool is."""
        with acting(activity):
            return await self._guarded(tool, work, activity, None)

    async def invoke(self, tool: Tool, arguments: Arguments, client: Client) -> Answer:
        """The handler alone, for a tool that builds on others and is guarded itself."""
        result = await tool.handler(arguments, **self._parts.supply(tool.parts, client, self._caller))
        if isinstance(result, msgspec.Struct):
            return _structured(msgspec.to_builtins(result))
        return Answer(result) if isinstance(result, str) else result

    @asynccontextmanager
    async def settled(self) -> AsyncIterator[None]:
        """For work that is no call, or a part of a long one: the workspace is fresh, and no edit is half made."""
        async with self._gate.asking(can_restart=False):
            await self._barrier.cross()
            yield

    @asynccontextmanager
    async def exclusive(self) -> AsyncIterator[CatchUp]:
        """For the part of a long call that rewrites files. What it gives crosses the barrier, as late as is useful."""
        async with self._gate.changing(), self._gate.writing():
            yield self._barrier.cross

    async def _guarded(self, tool: Tool, work: Callable[[], Awaitable[T]], activity: Activity, key: Hashable) -> T:
        require_root(self._parts.get(Root).path)
        await self._parts.get(Recovery).finish(self._barrier.cross)
        if tool.kind == CallKind.LONG:
            await self._barrier.cross()
        if tool.kind in (CallKind.LONG, CallKind.OUTSIDE):
            return await work()
        unfinished = self._parts.get(UnfinishedCalls)
        attempt = await unfinished.resume(key, self._barrier.cross) or self._begin(tool, work, activity)
        try:
            return cast(T, await unfinished.finish(attempt, key))
        finally:
            attempt.hand_over(activity)

    def _begin(self, tool: Tool, work: Callable[[], Awaitable[T]], activity: Activity) -> Attempt:
        changes, settings = tool.kind == CallKind.CHANGE, self._config.current
        attempt = Attempt(Deadline(tool.name, settings.mcp, activity, changes=changes), settings)

        async def inside() -> T:
            attempt.deadline.start()
            if changes:
                activity.catch_up = self._barrier.cross
                async with self._gate.changing():
                    return await self._fresh(work, attempt)
            async with self._gate.asking(can_restart=True) as gate_pass:
                return await self._asked(work, attempt, gate_pass)

        attempt.task = asyncio.create_task(inside())
        attempt.task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return attempt

    async def _asked(self, work: Callable[[], Awaitable[T]], attempt: Attempt, gate_pass: GatePass) -> T:
        """A question that a write overtook starts again, also if it took no notice. That can happen only once."""
        try:
            answer = await self._fresh(work, attempt, gate_pass)
            if not gate_pass.is_overtaken:
                return answer
        except DeskmateError:
            if not gate_pass.is_overtaken:
                raise
        attempt.deadline.activity.remarks.clear()
        await gate_pass.renew()
        return await self._fresh(work, attempt, gate_pass)

    async def _fresh(self, work: Callable[[], Awaitable[T]], attempt: Attempt, gate_pass: GatePass | None = None) -> T:
        activity = attempt.deadline.activity
        was_committing = activity.committing
        for _ in range(_ATTEMPTS):
            await self._barrier.cross()
            attempt.generation = self._barrier.generation
            try:
                return await work()
            except Shifted as error:
                if attempt.is_given_up or (gate_pass and gate_pass.is_overtaken):
                    raise
                activity.committing = was_committing  # its commit was taken back, so it can be cancelled again
                reason = error
        raise Shifted(f"{reason}; ask again when the files are still")


def _identity(tool: Tool, arguments: Arguments, client: Client) -> Hashable:
    """Equal for the same call by the same caller. None if a call cannot go on from the work of an earlier one."""
    if tool.name not in _RESUMABLE:
        return None
    return tool.name, msgspec.json.encode(arguments), current_author().id, client.token, client.caller_root


def _structured(data: dict[str, Any]) -> Answer:
    return Answer(msgspec.json.encode(data).decode(), structured=data)
