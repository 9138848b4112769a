"""The types `fetch` and `shell`."""

import base64
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from deskmate.base.activity import remark
from deskmate.compat.plain.reply import PlainRequest, Text, place, reply
from deskmate.sources.shell.commands import Commands
from deskmate.sources.web import messages
from deskmate.sources.web.fetcher import Fetcher
from deskmate.tools.tool import Answer, CallKind, tool

_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")


class FetchRequest(PlainRequest, frozen=True):
    """An HTTP request. A body that is not text is sent as JSON."""

    uri: Annotated[str, Meta(min_length=1, max_length=16_000)]
    method: str = "GET"
    headers: dict[str, str] | None = None
    body: str | dict[str, Any] | list[Any] = ""

    def __post_init__(self) -> None:
        if self.method.upper() not in _METHODS:
            raise ValueError(f"`method` must be one of {', '.join(_METHODS)}")


class ShellRequest(PlainRequest, frozen=True):
    """A command. `uri` names the folder to run it in."""

    command: Text
    uri: str = ""
    method: Literal["run", "exec", "execute"] = "run"
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 120


@tool("fetch", kind=CallKind.OUTSIDE, read_only=False)
async def fetch(request: FetchRequest, fetcher: Fetcher) -> Answer:
    headers, body = dict(request.headers or {}), request.body
    if not isinstance(body, str):
        body = msgspec.json.encode(body).decode()
        if "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = "application/json"
    page = await fetcher.fetch(messages.Request(request.uri, request.method.upper(), headers, body))
    failure = f"{page.status} {page.reason}" if page.status >= 400 else f"cut short: {page.cut}" if page.cut else None
    about = {"status": page.status, "content_type": page.content_type}
    if page.image:
        return reply(about | {"base64": base64.b64encode(page.image).decode()}, failure)
    try:
        if "json" in page.content_type or page.text.lstrip().startswith(("{", "[")):
            return reply(msgspec.json.decode(page.text), failure)
    except (msgspec.DecodeError, RecursionError):
        pass
    if page.note:
        remark(page.note)
    return reply(about | {"content": page.text}, failure)


@tool("shell", kind=CallKind.OUTSIDE, read_only=False)
async def shell(request: ShellRequest, commands: Commands) -> Answer:
    outcome = await commands.run(request.command, place(request.uri), request.timeout)
    for note in outcome.notes:
        remark(note)
    failure = f"timed out after {request.timeout:g} s" if outcome.status is None else f"exit {outcome.status}"
    return reply({"output": outcome.output, "exit_code": outcome.status}, None if outcome.status == 0 else failure)
