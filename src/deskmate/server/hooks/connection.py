"""A hook's connection: one event, answered in time whatever becomes of the work."""

import asyncio
import logging
from functools import partial

from deskmate.base.activity import Activity, acting
from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import Background
from deskmate.masking.scanner import SCANNER
from deskmate.server.auditor import Auditor
from deskmate.server.hooks.events import ToolEvents
from deskmate.server.hooks.late_notes import LateNotes
from deskmate.server.hooks.prompts import PromptContext
from deskmate.server.peer import Peer
from deskmate.settings.source import Config
from deskmate.wire import hooks, rpc
from deskmate.wire.hooks import HookReply, HookRequest

log = logging.getLogger(__name__)
_BEFORE_TOOL = ("before_edit", "before_shell")  # not every client shows its model a note then


class HookServer:
    """Work that outlasts `server.hookTimeout` goes on, and its note comes with the agent's next answer."""

    def __init__(
        self, config: Config, auditor: Auditor, tools: ToolEvents, prompts: PromptContext, late: LateNotes
    ) -> None:
        self._config, self._auditor, self._tools, self._prompts, self._late = config, auditor, tools, prompts, late
        self._tasks = Background()

    async def serve(self, peer: Peer) -> None:
        match message := await peer.receive():
            case {"method": hooks.METHOD, "params": {"moment": str()} as request}:
                peer.send(rpc.result(rpc.id_of(message), await self._in_time(peer, request)))
            case _:
                peer.send(rpc.error(rpc.id_of(message), rpc.UNKNOWN_METHOD, "Method not found"))

    async def aclose(self) -> None:
        await self._tasks.aclose()

    async def _in_time(self, peer: Peer, request: HookRequest) -> HookReply:
        settings, moment = self._config.current, request["moment"]
        if not peer.client.may_browse(settings):
            return {}
        work = self._tasks.spawn(self._audited(peer, request))
        await asyncio.wait([work], timeout=settings.server.hook_timeout / 1000)
        if not work.done() and moment in ("after_edit", "after_shell"):
            work.add_done_callback(partial(self._keep_note, peer))
        elif not work.done():
            work.cancel()  # the tool goes ahead, so what this found would no longer be from before it
        reply: HookReply = work.result() if work.done() else {}
        notes = [] if moment in (*_BEFORE_TOOL, "session") or "buffer" in reply else await self._late.take(peer.author)
        if notes := notes + ([reply["note"]] if reply.get("note") else []):
            reply["note"] = "\n".join(f"deskmate: {note}" for note in notes)
        return reply

    def _keep_note(self, peer: Peer, work: asyncio.Task[HookReply]) -> None:
        if not work.cancelled() and (note := work.result().get("note")):
            self._late.add(peer.author, f"earlier, {note}")

    async def _audited(self, peer: Peer, request: HookRequest) -> HookReply:
        try:
            with acting(Activity(peer.client.env)):
                work = partial(self._answer, peer, request)
                return await self._auditor.audit(peer, hooks.METHOD, {"name": request["moment"]}, work)
        except DeskmateError:
            return {}
        except Exception:
            log.exception("a hook failed")
            return {}

    async def _answer(self, peer: Peer, request: HookRequest) -> HookReply:
        client, settings, has_bridge = peer.client, self._config.current, request.get("has_bridge", False)
        can_edit = has_bridge and client.may_use("edit", "edit", settings)
        notes = []
        match request["moment"]:
            case "session":
                self._prompts.forget(request["session"])
            case "prompt":
                self._tasks.spawn(self._tools.prepare(request["session"]))
                notes = [await self._prompts.news(request["session"])]
            case "before_edit":
                return await self._tools.before_edit(request, can_edit)
            case "after_edit":
                notes = await self._tools.after_edit(request, client, can_edit)
            case "before_shell":
                await self._tools.before_shell(request)
            case "after_shell":
                notes = await self._tools.after_shell(request, client, can_edit)
            case "after_read":
                reply = await self._tools.after_read(request, can_edit)
                if await SCANNER.stop_guessing():  # it masks too much until it has its rules
                    reply = await self._tools.after_read(request, can_edit)
                if reply:
                    reply["has_read_tool"] = has_bridge and client.may_use("read", "read", settings)
                return reply
        return {"note": "\n".join(filter(None, notes))} if any(notes) else {}
