"""Making a request, hop by hop, within caps on size, time and redirects. Imported on first use."""

import asyncio
import contextlib
import json
import ssl
import zlib
from collections.abc import AsyncIterator, Iterator, Mapping
from dataclasses import replace
from typing import BinaryIO

import httpx2 as httpx

from deskmate import __version__
from deskmate.base.activity import remark, waiting
from deskmate.base.errors import BadInput, Denied, DeskmateError
from deskmate.sources.formats.kinds import is_image, may_be_document
from deskmate.sources.web.messages import Download, Recording, Request
from deskmate.sources.web.route import Route, find_route, proxy_for
from deskmate.sources.web.rules import HostRules, given_headers, plain_host
from deskmate.sources.web.streams import WebSocket, record_events
from deskmate.text.wording import clip, size

TEXT_LIMIT = 4_000_000
DOCUMENT_LIMIT = 50_000_000
HOP_LIMIT = 10
_CONNECT_SECONDS = 8
_SAFE_METHODS = ("GET", "HEAD")
_CHUNK = 1 << 16
_CARRIERS = {"http": "http", "https": "https", "ws": "http", "wss": "https"}  # the scheme of the request itself
_DEFAULT_HEADERS = (
    ("user-agent", f"deskmate/{__version__}"),
    ("accept", "*/*"),
    ("accept-encoding", "gzip"),
)


class Downloader:
    """One call's download. The body goes to a file, so that its size costs the server no memory."""

    def __init__(self, rules: HostRules, env: Mapping[str, str], seconds: float, sink: BinaryIO) -> None:
        self._rules, self._env, self._seconds, self._sink = rules, env, seconds, sink
        self._reply: Download | None = None

    async def run(self, request: Request) -> Download:
        try:
            async with asyncio.timeout(self._seconds) as deadline:
                return await self._follow(request, deadline)
        except TimeoutError:
            limit = f"the limit of {self._seconds:g} s (fetch.timeout)"
            if self._reply:
                return replace(self._reply, cut=f"the download was stopped at {limit}")
            raise DeskmateError(f"{self._shown(request.url)} did not answer within {limit}") from None
        except (httpx.HTTPError, zlib.error, OSError) as error:
            reason = self._shown(error) or type(error).__name__
            if self._reply:
                return replace(self._reply, cut=f"the download broke off: {reason}")
            raise DeskmateError(f"could not fetch {self._shown(request.url)}: {reason}") from None

    def _shown(self, value: object) -> str:
        """Redacted first, since half a credential would not be recognised."""
        return clip(self._rules.redact(str(value)), 300)

    async def _follow(self, request: Request, deadline: asyncio.Timeout) -> Download:
        url, method, headers = _parse(request.url), request.method, given_headers(request.headers)
        body = request.body.encode(errors="replace")
        socket = WebSocket(TEXT_LIMIT) if request.is_websocket else None
        if socket:
            method, body = "GET", b""
        elif body:
            headers.setdefault("content-type", _body_type(request.body))
        for hop in range(HOP_LIMIT + 1):
            counts_as = "POST" if socket and request.body else method
            sent = headers | socket.opening_headers() if socket else headers
            try:
                async with self._open(url, method, sent, body, counts_as) as response:
                    is_stream = response.status_code == 101 if socket else _is_event_stream(method, response)
                    if is_stream:
                        deadline.reschedule(None)  # listening has a limit of its own
                        recording = await self._listen(request, response, socket)
                        return replace(_reply(url, response), recording=recording)
                    if not response.has_redirect_location or not _is_followed(method, response.status_code):
                        if socket:
                            remark("the host opened no WebSocket, so no message was sent; this is its HTTP reply")
                        return await self._receive(url, response)
            except Denied as error:
                raise Denied(f"redirected to {self._shown(url)}, but {error}" if hop else str(error)) from None
            location = response.headers["location"]
            before, url = url, _parse(location, url)
            if not socket and url.scheme.startswith("ws"):
                raise BadInput(f"redirected to the WebSocket {self._shown(url)}; fetch that URL to open it")
            if response.status_code in (302, 303) and method not in _SAFE_METHODS:
                remark(f"the {method} was answered by {response.status_code}; this is a GET of the URL that it named")
                method, body = "GET", b""
                headers.pop("content-type", None)
            if _origin(url) != _origin(before):
                headers = {name: value for name, value in headers.items() if name.startswith(("accept", "content-"))}
                if url.host != before.host and self._rules.redact(location) != location:
                    raise Denied(f"{before.host} redirected to another host with a credential in the URL")
        raise DeskmateError(f"stopped after {HOP_LIMIT} redirects, at {self._shown(url)}; it may be a loop")

    @contextlib.asynccontextmanager
    async def _open(
        self, url: httpx.URL, method: str, given: dict[str, str], body: bytes, counts_as: str
    ) -> AsyncIterator[httpx.Response]:
        scheme, host, port = _origin(url)
        configured = self._rules.headers(host, port, method=counts_as, secure=scheme == "https")
        url = url.copy_with(scheme=scheme)
        headers = {"host": url.netloc.decode(), **dict(_DEFAULT_HEADERS), **given, **configured}
        with waiting(host):
            proxy = proxy_for(scheme, host, port, self._env)
            route = await find_route(host, port, proxy, private=self._rules.entry(host, port).private)
            timeouts = httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()
            extensions = {"timeout": timeouts} | ({} if proxy else {"sni_hostname": host})
            encoded = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
            async with await self._transport(route, scheme) as transport:
                targets = [url] if proxy else [url.copy_with(host=str(address)) for address in route.addresses]
                for target in targets:
                    request = httpx.Request(method, target, headers=encoded, content=body, extensions=extensions)
                    try:
                        response = await transport.handle_async_request(request)
                        break
                    except (httpx.ConnectError, httpx.ConnectTimeout):
                        if target is targets[-1]:
                            raise
                async with contextlib.aclosing(response):
                    yield response

    async def _transport(self, route: Route, scheme: str) -> httpx.AsyncHTTPTransport:
        file = self._env.get("SSL_CERT_FILE") or self._env.get("REQUESTS_CA_BUNDLE")
        folder = self._env.get("SSL_CERT_DIR")
        verify: ssl.SSLContext | bool = True
        if scheme == "https" and (file or folder):
            verify = await asyncio.to_thread(ssl.create_default_context, cafile=file, capath=folder)
        try:
            return httpx.AsyncHTTPTransport(verify=verify, trust_env=False, proxy=route.proxy)
        except (ValueError, ImportError, httpx.InvalidURL):  # its text would show the proxy's password
            raise DeskmateError("the proxy in the client's environment is not an http or https URL") from None

    async def _listen(self, request: Request, response: httpx.Response, socket: WebSocket | None) -> Recording:
        seconds = min(request.seconds, self._seconds)
        if seconds < request.seconds:
            remark(f"a stream is read for at most {seconds:g} s (fetch.timeout)")
        with waiting("the stream"):
            if socket:
                return await socket.record(response, request.body.encode(errors="replace"), seconds)
            inflater = _Inflater(response.headers.get("content-encoding", ""))
            pieces = (piece async for chunk in response.aiter_raw() for piece in inflater.feed(chunk))
            return await record_events(pieces, seconds, TEXT_LIMIT)

    async def _receive(self, url: httpx.URL, response: httpx.Response) -> Download:
        reply = _reply(url, response)
        inflater = _Inflater(response.headers.get("content-encoding", ""))
        self._reply, head, received = reply, b"", 0
        async for chunk in response.aiter_raw():
            received += len(chunk)
            for piece in inflater.feed(chunk):
                head += piece[: 1024 - len(head)]
                limit = DOCUMENT_LIMIT if may_be_document(head) or is_image(head) else TEXT_LIMIT
                room = limit - self._sink.tell()
                self._sink.write(piece[:room])
                if len(piece) > room:
                    return replace(reply, cut=f"the body is over the limit of {size(limit)}")
            if received > 2 * DOCUMENT_LIMIT:
                return replace(reply, cut=f"the compressed body is over the limit of {size(2 * DOCUMENT_LIMIT)}")
        return replace(reply, cut="the compressed body ends early") if inflater.unfinished else reply


class _Inflater:
    """Undoes a content encoding a little at a time, however much it expands."""

    def __init__(self, encoding: str) -> None:
        encoding = encoding.strip().lower()
        self._compressed = encoding in ("gzip", "x-gzip", "deflate")
        if encoding in ("br", "zstd", "compress") or "," in encoding:
            raise DeskmateError(f"the host sent its reply as {encoding[:40]}, though only gzip was offered")
        self._stream: zlib._Decompress | None = None

    @property
    def unfinished(self) -> bool:
        return bool(self._stream and not self._stream.eof)

    def feed(self, data: bytes) -> Iterator[bytes]:
        if not self._compressed:
            yield data
            return
        while data:
            if not self._stream or self._stream.eof:
                self._stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
            yield (piece := self._stream.decompress(data, _CHUNK))
            while len(piece) == _CHUNK and not self._stream.eof:
                yield (piece := self._stream.decompress(self._stream.unconsumed_tail, _CHUNK))
            data = self._stream.unused_data


def _reply(url: httpx.URL, response: httpx.Response) -> Download:
    return Download(str(url), response.status_code, response.reason_phrase, dict(response.headers))


def _is_event_stream(method: str, response: httpx.Response) -> bool:
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return kind == "text/event-stream" and response.is_success and method != "HEAD"


def _is_followed(method: str, status: int) -> bool:
    """After a write, 301 and 302 do not say whether it was made, but for the custom of answering a POST with 302."""
    if method in _SAFE_METHODS or status in (303, 307, 308) or (method, status) == ("POST", 302):
        return True
    remark(f"the {method} was redirected, and was not repeated: send it to that location if it has not taken effect")
    return False


def _parse(text: str, base: httpx.URL | None = None) -> httpx.URL:
    try:
        url = base.join(text) if base else httpx.URL(text.strip())
        valid = url.scheme in _CARRIERS and url.host and 0 < _origin(url)[2] < 65536
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        problem = f"{text!r}: only http://, https://, ws:// and wss:// URLs can be fetched"
        raise BadInput(f"redirected to {problem}" if base else problem)
    if url.userinfo:
        raise BadInput("a URL cannot hold a user name or password; the user can put credentials in fetch.hosts")
    return url.copy_with(fragment=None)


def _origin(url: httpx.URL) -> tuple[str, str, int]:
    scheme = _CARRIERS[url.scheme]
    default = 443 if scheme == "https" else 80
    return scheme, plain_host(url.raw_host.decode()), default if url.port is None else url.port


def _body_type(body: str) -> str:
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return "text/plain; charset=utf-8"
    return "application/json"
