"""What a tool is: one typed function, and the facts that the catalogue needs to run it safely."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from deskmate.base.parts import needs


class Arguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A tool's first parameter. Its schema and its validation both come from the fields."""


Offset = Annotated[int, Meta(ge=0, description="From a previous answer, to go on")]


class Image(NamedTuple):
    """A picture in an answer."""

    data: bytes
    mime_type: str


@dataclass(frozen=True)
class Answer:
    """For a tool that has more to give than text."""

    text: str
    images: Sequence[Image] = ()
    structured: dict[str, Any] | None = None  # a listed tool returns a struct, and the runner sets this
    failed: bool = False


class CallKind(Enum):
    """What the catalogue does around a call."""

    QUERY = auto()  # crosses the barrier, runs beside other queries, and has `mcp.readTimeout`
    CHANGE = auto()  # crosses the barrier, takes turns with other changes, and has `mcp.timeout`
    LONG = auto()  # crosses the barrier, and is then as OUTSIDE
    OUTSIDE = auto()  # neither holds up other calls nor has a deadline, so it must keep one of its own


Handler = Callable[..., Awaitable[str | Answer | Struct]]  # a struct is sent both as data and as JSON text


@dataclass(frozen=True)
class Tool:
    """A tool as the catalogue lists it. `tool` makes one."""

    name: str
    group: str  # "" for a tool that only `mcp.allowedTools` can turn on
    description: str
    handler: Handler
    arguments: type[Arguments]
    parts: dict[str, type]  # the handler's other parameters
    kind: CallKind
    read_only: bool
    destructive: bool
    open_world: bool
    output: type[Struct] | None


@dataclass(frozen=True)
class ExtraTools:
    """Our tools from a higher layer. They are loaded only when the settings or a call name one."""

    load: Callable[[], Sequence[Tool]]


def tool(
    group: str,
    *,
    name: str = "",
    kind: CallKind = CallKind.QUERY,
    read_only: bool = True,
    destructive: bool = False,
    open_world: bool = False,
    output: type[Struct] | None = None,
) -> Callable[[Handler], Tool]:
    """The function's docstring is the description. Each parameter after the first is supplied by its type."""

    def define(handler: Handler) -> Tool:
        (_, arguments), *parts = needs(handler).items()
        description = " ".join((inspect.getdoc(handler) or "").split())
        return Tool(
            name or handler.__name__,
            group,
            description,
            handler,
            arguments,
            dict(parts),
            kind,
            read_only,
            destructive,
            open_world,
            output,
        )

    return define
