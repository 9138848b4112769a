"""Fetching a page, and keeping it so that its later parts need no second download."""

import asyncio
import hashlib
import importlib
import re
import sys
import tempfile
import time
from collections import OrderedDict
from dataclasses import replace

from deskmate.base.activity import caller_env
from deskmate.base.errors import BadInput, DeskmateError
from deskmate.base.worker import Workers
from deskmate.settings.source import Config
from deskmate.sources.web.messages import Page, Request
from deskmate.sources.web.rules import HostRules
from deskmate.wire.home import private_folder

_KEPT_BYTES = 16_000_000
_KEPT_PAGES = 64
_KEPT_SECONDS = 1800
_AT_ONCE = 8


class Fetcher:
    """Downloads and converts pages."""

    def __init__(self, config: Config, workers: Workers) -> None:
        self._config, self._workers = config, workers
        self._kept: OrderedDict[bytes, tuple[float, Page]] = OrderedDict()
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def fetch(self, request: Request) -> Page:
        """Always asks the host. An HTTP error is a page like any other; see its `status`."""
        if not re.fullmatch("[A-Z]{1,20}", request.method) or request.method == "CONNECT":
            raise BadInput("method must be an HTTP method, such as GET or POST")
        if request.is_websocket:
            if request.method not in ("GET", "POST"):
                raise BadInput("a WebSocket takes no method; `body` is the message to send")
        elif request.body and request.method in ("GET", "HEAD"):
            raise BadInput(f"{request.method} takes no body; give a method such as POST")
        self._kept.pop(self._key(request), None)
        for module in ("download", "content"):
            await asyncio.to_thread(importlib.import_module, f"{__package__}.{module}")
        from deskmate.sources.web.content import page_of
        from deskmate.sources.web.download import Downloader

        rules, seconds = self._rules(), self._config.current.fetch.timeout
        try:
            async with self._slots:
                with tempfile.TemporaryFile(dir=private_folder()) as body:
                    reply = await Downloader(rules, caller_env(), seconds, body).run(request)
                    page = await page_of(reply, body, self._workers, rules.redact, raw=request.raw)
        except DeskmateError as error:
            raise type(error)(rules.redact(str(error))[:1000]) from None
        if heard := reply.recording:
            text = await asyncio.to_thread(rules.redact, heard.text)
            return replace(page, text=text, note=rules.redact(heard.summary), cut=rules.redact(heard.cut))
        return page

    def keep(self, request: Request, page: Page) -> None:
        key = self._key(request)
        self._kept.pop(key, None)
        while self._kept and (
            len(self._kept) >= _KEPT_PAGES
            or sum(sys.getsizeof(old.text) for _, old in self._kept.values()) + sys.getsizeof(page.text) > _KEPT_BYTES
        ):
            self._kept.popitem(last=False)
        self._kept[key] = (time.monotonic(), page)

    def kept(self, request: Request) -> Page | None:
        """The last reply to this request, if it was fetched with the caller's own credentials and settings."""
        when, page = self._kept.get(self._key(request), (0.0, None))
        return page if time.monotonic() - when < _KEPT_SECONDS else None

    def _rules(self) -> HostRules:
        return HostRules(self._config.current.fetch.hosts, caller_env())

    def _key(self, request: Request) -> bytes:
        proxies = sorted(item for item in caller_env().items() if item[0].lower().endswith("_proxy"))
        return hashlib.sha256(ascii((request, proxies, self._rules().identity)).encode()).digest()
