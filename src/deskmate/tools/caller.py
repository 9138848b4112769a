"""For a tool that builds on other tools."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from deskmate.base.activity import Activity, CatchUp
from deskmate.settings.access import Client
from deskmate.tools.tool import Answer, Arguments, Tool


@dataclass(frozen=True)
class ToolCaller:
    """The runner supplies it, since a tool cannot import the catalogue that lists it."""

    find: Callable[[str, Client], Tool]  # raises `UnknownTool` unless the client may use it
    invoke: Callable[[Tool, Arguments, Client], Awaitable[Answer]]  # the handler alone, within this call
    run: Callable[[Tool, Arguments, Client, Activity], Awaitable[Answer]]  # with its guards, from a long call
    settled: Callable[[], AbstractAsyncContextManager[None]]  # see `Runner.settled`
    exclusive: Callable[[], AbstractAsyncContextManager[CatchUp]]  # see `Runner.exclusive`
