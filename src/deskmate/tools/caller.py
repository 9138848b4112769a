"""For a tool that builds on other tools."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deskmate.base.activity import Activity
from deskmate.settings.access import Client
from deskmate.tools.tool import Answer, Arguments, Tool


@dataclass(frozen=True)
class ToolCaller:
    """The runner supplies it, since a tool cannot import the catalogue that lists it."""

    find: Callable[[str, Client], Tool]  # raises `UnknownTool` unless the client may use it
    invoke: Callable[[Tool, Arguments, Client], Awaitable[Answer]]  # for a caller that is through the runner
    run: Callable[[Tool, Arguments, Client, Activity], Awaitable[Answer]]  # for one that is outside them
