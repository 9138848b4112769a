"""What an authenticated connection is served by. Importing this loads all the tools, but not the SDK."""

import asyncio
import contextlib
import gc
import importlib

from deskmate.base.parts import Parts
from deskmate.editor_link.arrivals import Arrivals
from deskmate.server.auditor import Auditor
from deskmate.server.direct_calls import DirectCalls
from deskmate.server.editor_session import EditorSession
from deskmate.server.peer import Peer
from deskmate.server.tool_calls import ToolCalls
from deskmate.settings.source import Config

_GRACE_SECONDS = 0.05  # for a call that is on its way
_YIELDING_SECONDS = 3.0


class SdkLoader:
    """Imports the MCP SDK on a thread. That would halve the speed of a first call, so it lets such calls go first."""

    def __init__(self) -> None:
        self.loaded = asyncio.Event()
        self._needed = asyncio.Event()
        self._calls: set[asyncio.Task[None]] = set()

    def give_way_to(self, call: asyncio.Task[None]) -> None:
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)

    async def need(self) -> None:
        self._needed.set()
        await self.loaded.wait()

    async def load(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_YIELDING_SECONDS):
                await self._await_lull()
        gc.disable()  # it slows the import by a fifth
        try:
            await asyncio.to_thread(importlib.import_module, "deskmate.server.gateway_stream")
            await asyncio.to_thread(importlib.import_module, "deskmate.server.mcp_stream")
        finally:
            gc.freeze()
            gc.enable()
            self.loaded.set()

    async def _await_lull(self) -> None:
        while not self._needed.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._needed.wait(), _GRACE_SECONDS)
            if not self._calls:
                return


async def serve_peer(peer: Peer, parts: Parts) -> None:
    if peer.role != "editor":
        await parts.get(Arrivals).complete()
    if peer.role in ("mcp", "delegate"):
        direct = DirectCalls(peer, parts.get(ToolCalls), parts.get(Auditor), parts.get(Config))
        with contextlib.closing(direct):
            await _serve_early(direct, peer, parts.get(SdkLoader))
            from deskmate.server.mcp_stream import McpStream
            from deskmate.server.plain_form import PlainForm

            if peer.client.token:  # it comes from the gateway, by way of the server of the root around ours
                parts.get(PlainForm).register()
            await McpStream(peer, parts, direct).run()
    elif peer.role == "editor":
        await EditorSession(peer, parts).run()
    elif peer.role == "hook":
        from deskmate.server.hooks.connection import HookServer

        await parts.get(HookServer).serve(peer)
    elif peer.role == "gateway":
        await parts.get(SdkLoader).need()
        from deskmate.server.gateway_stream import Gateways

        await parts.get(Gateways).serve(peer)


async def _serve_early(direct: DirectCalls, peer: Peer, sdk: SdkLoader) -> None:
    """Until the SDK has loaded. The peer is left with the messages that are the SDK's to answer."""
    if sdk.loaded.is_set():
        return
    reading, loading = asyncio.create_task(direct.read(sdk.give_way_to)), asyncio.create_task(sdk.loaded.wait())
    try:
        await asyncio.wait([reading, loading], return_when=asyncio.FIRST_COMPLETED)
    finally:
        reading.cancel()
        loading.cancel()
    await asyncio.wait([reading])
    if not reading.cancelled():
        reading.result()
    for message in reversed(direct.kept):
        peer.put_back(message)
    await sdk.need()
