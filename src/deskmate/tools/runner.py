"""Running one call. The allow-list, the barrier, the gate and the deadline are applied here, for every tool."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import msgspec

from deskmate.base.activity import Activity, acting
from deskmate.base.errors import DeskmateError, Shifted, TimedOut
from deskmate.base.parts import Parts
from deskmate.base.request_context import current_request
from deskmate.documents.journal import Journal
from deskmate.settings.access import Client
from deskmate.settings.source import Config
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate
from deskmate.sync.recovery import Recovery
from deskmate.tools.caller import ToolCaller
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.deadline import Deadline
from deskmate.tools.schema import parse_arguments
from deskmate.tools.tool import Answer, Arguments, CallKind, Tool

T = TypeVar("T")
log = logging.getLogger(__name__)
_ATTEMPTS = 3


class Runner:
    def __init__(self, parts: Parts, catalogue: Catalogue, config: Config, barrier: Barrier, gate: Gate) -> None:
        self._parts, self._catalogue, self._config, self._barrier, self._gate = parts, catalogue, config, barrier, gate
        self._caller = ToolCaller(catalogue.get, self.invoke, self.run)

    async def call(self, name: str, given: dict[str, Any], client: Client, activity: Activity) -> Answer:
        """A failure is an answer too, but for `UnknownTool` and `TimedOut`, which the protocol has codes for."""
        tool = self._catalogue.get(name, client)
        try:
            answer = await self.run(tool, parse_arguments(tool.arguments, given), client, activity)
        except TimedOut:
            raise
        except DeskmateError as error:
            answer = Answer(str(error), failed=True)
            if request := current_request():
                request.failure = error
        except Exception as error:
            log.exception("%s failed", name)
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
        """Through the runner, for a caller that has its own rule of access, and words failures itself."""
        return await self.through(tool, partial(self.invoke, tool, arguments, client), activity)

    async def through(self, tool: Tool, work: Callable[[], Awaitable[T]], activity: Activity) -> T:
        """Other work, guarded as this tool is."""
        with acting(activity):
            return await self._guarded(tool.name, tool.kind, work, activity)

    async def invoke(self, tool: Tool, arguments: Arguments, client: Client) -> Answer:
        """The handler alone, for a tool that builds on others and has been through the runner itself."""
        result = await tool.handler(arguments, **self._parts.supply(tool.parts, client, self._caller))
        if isinstance(result, msgspec.Struct):
            return _structured(msgspec.to_builtins(result))
        return Answer(result) if isinstance(result, str) else result

    async def _guarded(self, name: str, kind: CallKind, work: Callable[[], Awaitable[T]], activity: Activity) -> T:
        """Time spent in the queue for the gate counts against no deadline: each call ahead has one of its own."""
        await self._parts.get(Recovery).finish()
        if kind == CallKind.OUTSIDE:
            return await work()
        deadline = Deadline(name, self._config.current.mcp, activity, changes=kind == CallKind.CHANGE)

        async def inside() -> T:
            async with self._gate.enter(alone=kind == CallKind.CHANGE):
                deadline.start()
                return await self._fresh(work)

        return await deadline.keep(inside())

    async def _fresh(self, work: Callable[[], Awaitable[T]]) -> T:
        for _ in range(_ATTEMPTS):
            await self._barrier.cross()
            try:
                return await work()
            except Shifted as error:
                reason = error
        raise Shifted(f"{reason}; ask again when the files are still")


def _structured(data: dict[str, Any]) -> Answer:
    return Answer(msgspec.json.encode(data).decode(), structured=data)
