"""Listening to a WebSocket or to server-sent events, for a bounded time and size. Imported on first use."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator, Iterator

import httpx2 as httpx
from websockets.client import ClientProtocol
from websockets.datastructures import Headers
from websockets.exceptions import InvalidHandshake, PayloadTooBig
from websockets.frames import CloseCode, Frame, Opcode
from websockets.http11 import Response
from websockets.protocol import State
from websockets.uri import parse_uri

from deskmate.base.errors import DeskmateError
from deskmate.sources.web.messages import Recording
from deskmate.text.wording import clip, count, size

MESSAGE_LIMIT = 20_000
_CHUNK = 1 << 14
_EVENT_END = re.compile(r"(?>\r\n|\r|\n){2,}")
_DATA_FIELD = re.compile(r"(?:\A\ufeff?|[\r\n])data(?:[:\r\n]|\Z)")


async def record_events(pieces: AsyncIterator[bytes], seconds: float, limit: int) -> Recording:
    """The stream's own text. If it did not end by itself, that stops after the last whole event."""
    data, ending, cut = bytearray(), "the host ended the stream", ""
    try:
        async with asyncio.timeout(seconds):
            async for piece in pieces:
                data += piece
                if len(data) > limit:
                    cut = f"the stream is over the limit of {size(limit)}"
                    break
    except TimeoutError:
        ending = _still_open(seconds)
    except (httpx.HTTPError, OSError):
        cut = "the connection broke off"
    else:
        if not cut:
            return await asyncio.to_thread(_events, bytes(data), ending, "", whole=True)
    return await asyncio.to_thread(_events, bytes(data[:limit]), "" if cut else ending, cut, whole=False)


def _events(data: bytes, ending: str, cut: str, *, whole: bool) -> Recording:
    text = data.decode(errors="replace")
    *events, rest = _EVENT_END.split(text)
    notes = [count(sum(1 for event in events if _DATA_FIELD.search(event)), "event"), ending]
    if rest and not whole:
        text = text.removesuffix(rest)
        notes.append("an unfinished event is left out")
    return Recording(text, "; ".join(filter(None, notes)), cut)


def _still_open(seconds: float) -> str:
    return f"still open after {seconds:g} s"


class WebSocket:
    """The client's side of one connection. The HTTP client makes the request, so the rules for any request hold."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._protocol = ClientProtocol(parse_uri("ws://unused"), state=State.OPEN, max_size=limit)
        self._lines: list[str] = []
        self._fragments: list[Frame] = []
        self._received = 0

    def opening_headers(self) -> dict[str, str]:
        return {name.lower(): value for name, value in self._protocol.connect().headers.items() if name != "Host"}

    async def record(self, response: httpx.Response, message: bytes, seconds: float) -> Recording:
        """Sends `message`, unless it is empty, and gives one numbered line for each message that arrives."""
        self._check(response)
        stream = response.extensions["network_stream"]

        async def flush() -> None:
            for data in self._protocol.data_to_send():
                if data:
                    await stream.write(data)

        ending, cut = "", ""
        try:
            async with asyncio.timeout(seconds):
                if message:
                    self._protocol.send_text(message)
                while self._protocol.state is State.OPEN and not cut:
                    await flush()  # also the answers to pings
                    cut = self._take(await stream.read(_CHUNK))
        except TimeoutError:
            ending = _still_open(seconds)
        except Exception:  # the transport's own errors, which the HTTP client does not translate here
            cut = "the connection broke off"
        if closed := self._protocol.close_rcvd:
            ending = f"the host closed it with {clip(str(closed), 200)}"
        with contextlib.suppress(Exception):
            async with asyncio.timeout(1):
                if self._protocol.state is State.OPEN:
                    self._protocol.send_close(CloseCode.NORMAL_CLOSURE)
                await flush()
        notes = [count(len(self._lines), "message"), ending, "an unfinished one is left out" if self._fragments else ""]
        return Recording("\n".join(self._lines), "; ".join(filter(None, notes)), cut)

    def _check(self, response: httpx.Response) -> None:
        """A subprotocol is between the caller, who offered it in a header, and the host."""
        headers = [item for item in response.headers.multi_items() if item[0] != "sec-websocket-protocol"]
        try:
            self._protocol.process_response(Response(response.status_code, response.reason_phrase, Headers(headers)))
        except InvalidHandshake as error:
            raise DeskmateError(f"the host's reply does not open a WebSocket: {error}") from None

    def _take(self, data: bytes) -> str:
        """Why no more can be read, if that is so."""
        if not data:
            return "the connection broke off"
        self._protocol.receive_data(data)
        too_large = f"the messages are over the limit of {size(self._limit)}"
        for kind, payload in self._whole_messages():
            self._received += len(payload)
            if self._received > self._limit:
                return too_large
            if len(self._lines) == MESSAGE_LIMIT:
                return f"there are more than the limit of {count(MESSAGE_LIMIT, 'message')}"
            self._lines.append(_line(len(self._lines) + 1, kind, payload))
        if failure := self._protocol.parser_exc:
            return too_large if isinstance(failure, PayloadTooBig) else f"the host broke the protocol: {failure}"
        return ""

    def _whole_messages(self) -> Iterator[tuple[Opcode, bytes]]:
        for frame in self._protocol.events_received():
            if not isinstance(frame, Frame) or frame.opcode not in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
                continue
            if frame.data or not self._fragments:  # empty fragments count against no limit
                self._fragments.append(frame)
            if frame.fin:
                fragments, self._fragments = self._fragments, []
                yield fragments[0].opcode, b"".join(fragment.data for fragment in fragments)


def _line(number: int, kind: Opcode, payload: bytes) -> str:
    if kind is Opcode.TEXT:
        return f"[{number}] {payload.decode(errors='replace')}"
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in payload:
            return f"[{number}, binary] {payload.decode()}"
    return f"[{number}, binary] {size(len(payload))}, not shown"
