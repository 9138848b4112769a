"""The server from start to exit."""

import asyncio
import contextlib
import gc
import importlib
import itertools
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn

from deskmate import __version__
from deskmate.base.parts import Parts
from deskmate.compat.coc import EXTRA_TOOLS
from deskmate.documents.journal import Journal
from deskmate.server.auth import Authenticator
from deskmate.server.listener import Listener
from deskmate.server.peer import Peer, Peers
from deskmate.settings.source import Config, Root
from deskmate.system.allocator import trim
from deskmate.wire import rpc
from deskmate.wire.recordings import Installation

_TICK_SECONDS = 1.0
_IDLE_SECONDS = 0.01  # of processor time in one tick
_WORK_BEFORE_TIDYING = 0.5  # seconds of processor time
# A full garbage collection stops every thread, for 150 ms beside a large outline. So once it is due, after this many
# partial ones, it waits for an idle tick or, in a server that stays busy, a small heap. Python forces one far later.
_COLLECTIONS_UNTIL_DUE, _COLLECTIONS_UNTIL_FORCED = 10, 1000
_BUSY_SECONDS_BETWEEN_COLLECTIONS = 15
_SMALL_HEAP_BLOCKS = 1_000_000  # about half of these come with the imports, which are frozen and never scanned


async def serve(root: str, port: int | None, listening: Callable[[], None]) -> NoReturn:
    parts = Parts(Root(root), Installation(), EXTRA_TOOLS)
    parts.get(Journal).recover(starting=True)  # before anyone can connect, so that no call sees half an edit
    await parts.get(Lifetime).run(port, listening)
    await parts.aclose()
    os._exit(0)  # open connections close with the process, which is how `deskmate stop` knows that it is over


class Lifetime:
    """Listens before it loads the rest, so that a slow import never counts against a bridge's start-up timeout."""

    def __init__(
        self, root: Root, parts: Parts, config: Config, listener: Listener, authenticator: Authenticator, peers: Peers
    ) -> None:
        self._root, self._parts, self._config = root, parts, config
        self._listener, self._authenticator, self._peers = listener, authenticator, peers
        self._numbers = itertools.count(1)
        self._loaded = asyncio.Event()
        self._over = asyncio.Event()
        self._stays = False
        self._tidied = time.process_time()
        self._last_chance = time.monotonic()  # to collect garbage

    async def run(self, port: int | None, listening: Callable[[], None]) -> None:
        await self._listener.open(self._accept, port)
        try:
            for number in (signal.SIGTERM, signal.SIGINT):
                with contextlib.suppress(NotImplementedError):
                    asyncio.get_running_loop().add_signal_handler(number, self._over.set)
            listening()
            await asyncio.to_thread(importlib.import_module, "deskmate.server.roles")
            gc.freeze()
            gc.set_threshold(*gc.get_threshold()[:2], _COLLECTIONS_UNTIL_FORCED)
            gc.enable()
            self._loaded.set()
            from deskmate.server.roles import SdkLoader

            await self._parts.get(SdkLoader).load()
            while not self._over.is_set() and self._wanted():
                computing = time.process_time()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._over.wait(), _TICK_SECONDS)
                idle = time.process_time() - computing < _IDLE_SECONDS
                self._collect_garbage(idle=idle)
                if idle:
                    self._tidy()
                else:
                    trim()  # a server that is never idle would keep all that it has freed
                self._config.refresh()
                await self._listener.follow_settings(self._accept)
        finally:
            self._listener.close()

    def _collect_garbage(self, *, idle: bool) -> None:
        has_waited = time.monotonic() - self._last_chance > _BUSY_SECONDS_BETWEEN_COLLECTIONS
        if idle or (has_waited and sys.getallocatedblocks() < _SMALL_HEAP_BLOCKS):
            self._last_chance = time.monotonic()
            if gc.get_count()[2] > _COLLECTIONS_UNTIL_DUE:
                gc.collect()

    def _tidy(self) -> None:
        if time.process_time() - self._tidied > _WORK_BEFORE_TIDYING:
            from deskmate.server.memory import MemoryKeeper

            self._parts.get(MemoryKeeper).tidy()
            self._tidied = time.process_time()

    def _wanted(self) -> bool:
        idle = time.monotonic() - self._peers.last_left > self._config.current.server.idle_minutes * 60
        findable = self._listener.published and os.path.isdir(self._root.path)
        return findable and (self._stays or self._peers.in_use or not idle)

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peer = Peer(next(self._numbers), reader, writer, self._config)
        with contextlib.closing(peer), contextlib.suppress(EOFError):
            if not await self._authenticator.admit(peer):
                return
            self._peers.all.append(peer)
            try:
                if peer.role == "control":
                    await self._control(peer)
                await self._loaded.wait()
                from deskmate.server.roles import serve_peer

                await serve_peer(peer, self._parts)
            finally:
                self._peers.remove(peer)

    async def _control(self, peer: Peer) -> NoReturn:
        while True:
            message = await peer.receive()
            ident = rpc.id_of(message)
            match message:
                case {"method": "coc/status"}:
                    await self._loaded.wait()
                    from deskmate.server.status import ServerStatus

                    peer.send(rpc.result(ident, self._parts.get(ServerStatus).report(peer.client)))
                case {"method": "deskmate/check"}:
                    await self._loaded.wait()
                    from deskmate.server.checkup import LanguageCheck

                    peer.send(rpc.result(ident, await self._parts.get(LanguageCheck).languages(peer.client)))
                case {"method": "deskmate/review"}:
                    await self._loaded.wait()
                    from deskmate.editor_link.arrivals import Arrivals
                    from deskmate.review.listing import ReviewListing

                    await self._parts.get(Arrivals).complete()
                    peer.send(rpc.result(ident, await self._parts.get(ReviewListing).report()))
                case {"method": "deskmate/stay"}:
                    self._stays = True
                    peer.send(rpc.result(ident, {}))
                case {"method": "deskmate/stop", "params": {"ifIdle": True}} if refusal := _outdated(peer):
                    peer.send(rpc.error(ident, rpc.UNAVAILABLE, refusal))
                case {"method": "deskmate/stop", "params": dict(params)}:
                    stopping = not (params.get("ifIdle") and self._peers.in_use)
                    peer.send(rpc.result(ident, {"stopping": stopping}))
                    if stopping:
                        self._over.set()
                case _:
                    peer.send(rpc.error(ident, rpc.UNKNOWN_METHOD, "Method not found"))


def _outdated(peer: Peer) -> str | None:
    """A front end that has outlived an upgrade would stop each new server, and could only start another such."""
    theirs = str(peer.info.get("version") or __version__)
    old, new = ([int(part) for part in re.findall(r"\d{1,9}", version)] for version in (theirs, __version__))
    if old >= new:
        return None
    return (
        f"deskmate {__version__} is serving here, and this is still {theirs}: restart this agent or editor "
        f"(or, to go back to {theirs}, run its `deskmate restart`)"
    )
