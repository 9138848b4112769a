"""What a prompt is, and how one asks for tools' answers."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from deskmate.base.activity import Activity
from deskmate.base.errors import TimedOut, UnknownTool
from deskmate.base.parts import Parts
from deskmate.settings.access import Client
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.runner import Runner
from deskmate.tools.tool import Answer

T = TypeVar("T")
CallTool = Callable[[str, dict[str, Any]], Awaitable[Answer]]  # as the client would, so in any worktree


class Parameter(NamedTuple):
    """One argument of a prompt."""

    name: str
    description: str
    completes: Literal["revision", "path", ""] = ""


@dataclass(frozen=True)
class PromptTools:
    """One client's way to the tools. A prompt has no other."""

    parts: Parts
    client: Client
    activity: Activity
    call_tool: CallTool | None = None  # for writing a prompt

    def may_use(self, tool: str) -> bool:
        try:
            self.parts.get(Catalogue).get(tool, self.client)
        except UnknownTool:
            return False
        return True

    async def call(self, tool: str, **arguments: Any) -> Answer:
        assert self.call_tool
        try:
            return await self.call_tool(tool, arguments)
        except TimedOut as error:
            return Answer(str(error), failed=True)

    async def like(self, tool: str, work: Callable[[], Awaitable[T]]) -> T:
        """Work that gives no more than this tool would: if the client may use it, and through the runner."""
        found = self.parts.get(Catalogue).get(tool, self.client)
        return await self.parts.get(Runner).through(found, work, self.activity)


@dataclass(frozen=True)
class Prompt:
    """A prompt's description, and the function that writes it."""

    name: str
    title: str
    description: str
    tool: str  # without which it is not offered
    parameters: tuple[Parameter, ...]
    write: Callable[[Mapping[str, str], PromptTools], Awaitable[str]]


def section(title: str, text: str) -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", text))])
    return f"## {title}\n\n{fence}\n{text.strip(chr(10))}\n{fence}"
