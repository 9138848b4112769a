"""Requests to one editor, and their answers."""

import asyncio
import itertools
from collections.abc import Callable
from typing import TypeVar

import msgspec

from deskmate.base.errors import DeskmateError
from deskmate.wire import rpc

T = TypeVar("T")
_LAST_LOOK_SECONDS = 0.03


class NoAnswer(DeskmateError):
    """The editor has gone, or let the time pass. It may still act on the request."""


class Declined(DeskmateError):
    """The editor answered with an error, or with something that we cannot read."""


class Channel:
    """Sends to one editor, and pairs its answers with our requests."""

    def __init__(self, send: Callable[[rpc.Message], None]) -> None:
        self._send = send
        self._ids = itertools.count(1)
        self._waiting: dict[rpc.Id | None, asyncio.Future[rpc.Message | None]] = {}
        self._closed = False

    def notify(self, method: str, params: rpc.Message | None = None) -> None:
        self._send(rpc.notification(method, params))

    def begin(self, method: str, params: rpc.Message | None = None) -> "asyncio.Future[rpc.Message | None]":
        """The future has the whole response, or None if the editor went away."""
        ident, response = next(self._ids), asyncio.get_running_loop().create_future()
        if self._closed:
            response.set_result(None)
        else:
            self._waiting[ident] = response
            self._send(rpc.request(ident, method, params))
        return response

    async def ask(self, method: str, params: rpc.Message | None, kind: type[T], seconds: float) -> T:
        return await answer_of(self.begin(method, params), kind, seconds)

    def answered(self, response: rpc.Message) -> None:
        if waiting := self._waiting.pop(rpc.id_of(response), None):
            waiting.set_result(response)

    def close(self) -> None:
        self._closed = True
        while self._waiting:
            self._waiting.popitem()[1].set_result(None)


async def answer_of(response: "asyncio.Future[rpc.Message | None]", kind: type[T], seconds: float) -> T:
    # The second wait reads an answer that arrived while this process was busy.
    for patience in (seconds, _LAST_LOOK_SECONDS):
        if not response.done():
            await asyncio.wait([response], timeout=patience)
    if not response.done() or (message := response.result()) is None:
        raise NoAnswer("it is not answering (at a prompt, or suspended)")
    if error := message.get("error"):
        raise Declined(str(error.get("message") if isinstance(error, dict) else error))
    try:
        return msgspec.convert(message.get("result"), kind)
    except msgspec.ValidationError as problem:
        raise Declined(f"its answer is malformed: {problem}") from None
