"""`tools/call`, from a request's fields to its result, without the SDK."""

import asyncio
import base64
import itertools
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from deskmate.base.activity import Activity, acting
from deskmate.base.errors import BadInput, DeskmateError, TimedOut, UnknownTool
from deskmate.base.request_context import current_request
from deskmate.masking import mask, mask_json
from deskmate.masking.scanner import SCANNER
from deskmate.server.delegation import NestedWorktrees
from deskmate.server.hooks.late_notes import LateNotes
from deskmate.server.peer import Peer
from deskmate.settings.source import Root
from deskmate.tools.catalogue import Catalogue
from deskmate.tools.runner import Runner
from deskmate.tools.schema import repair_arguments
from deskmate.tools.tool import Answer, Tool
from deskmate.wire import rpc
from deskmate.wire.worktrees import Worktrees

STRUCTURED_SINCE = "2025-06-18"
Report = Callable[[int, str], Awaitable[None]]  # a number that rises, and a message
Result = dict[str, Any]
_PROGRESS_SECONDS = 1.0
_DIVISIBLE = {"read": "targets", "diagnostics": "paths", "show": "targets"}  # each item is answered by itself


def error_code(error: UnknownTool | TimedOut) -> int:
    """These two failures are errors of the protocol. Any other is a result."""
    return rpc.TIMED_OUT if isinstance(error, TimedOut) else rpc.INVALID_PARAMS


class ToolCalls:
    """Runs a call here, or has the server of a nested worktree run it."""

    def __init__(
        self, root: Root, catalogue: Catalogue, runner: Runner, nested: NestedWorktrees, late: LateNotes
    ) -> None:
        self._late = late
        self._root, self._catalogue, self._runner, self._nested = root, catalogue, runner, nested

    async def answer(
        self, name: str, given: dict[str, Any], peer: Peer, revision: str, report: Report | None
    ) -> Result:
        """Raises `UnknownTool` and `TimedOut`."""
        activity = Activity(peer.client.env)
        progress = asyncio.create_task(_report_progress(report, activity)) if report else None
        try:
            with acting(activity):
                result = await self._route(self._catalogue.get(name, peer.client), given, peer, activity)
        except (UnknownTool, TimedOut):
            raise
        except DeskmateError as error:
            if request := current_request():
                request.failure = error
            result = _result_of(Answer(str(error).encode(errors="replace").decode(), failed=True))
        finally:
            if progress:
                progress.cancel()
        if "structuredContent" not in result:  # else the text has to stay its JSON
            notes = await self._late.take(peer.author, sees_editor=peer.client.sees_editor)
            result["content"][0]["text"] += "".join(f"\nnote: {note}" for note in notes)
        if revision < STRUCTURED_SINCE:
            result.pop("structuredContent", None)
        return result

    async def for_prompt(self, peer: Peer, name: str, arguments: dict[str, Any]) -> Answer:
        """Raises `UnknownTool` and `TimedOut`."""
        result = await self.answer(name, arguments, peer, rpc.LATEST_HANDSHAKE, None)
        return Answer(result["content"][0]["text"], failed=result["isError"])

    async def _route(self, tool: Tool, given: dict[str, Any], peer: Peer, activity: Activity) -> Result:
        arguments = repair_arguments(tool.arguments, given)
        worktrees = set() if peer.client.caller_root else await self._nested.named_in(tool.name, arguments)
        if len(worktrees) > 1:
            return await self._divide(tool, arguments, peer, activity)
        worktree = next(iter(worktrees), None)
        if tool.name == "undo" and not worktrees and not peer.client.caller_root:
            worktree = await asyncio.to_thread(self._nested.last_edited_by, peer.author)
        return await self._run(worktree, tool, arguments, peer, activity)

    async def _run(
        self, worktree: str | None, tool: Tool, arguments: dict[str, Any], peer: Peer, activity: Activity
    ) -> Result:
        if worktree:
            return await self._nested.call(worktree, tool.name, arguments, peer)
        client = peer.client
        writes_files = not tool.read_only and tool.group not in ("fetch", "sql")
        if writes_files and not (client.reports_root or client.caller_root) and Worktrees(self._root.path).others():
            checkout = self._nested.holding(str(arguments.get("cwd") or ".")) or self._root.path
            activity.remarks.append(f"this is the checkout {checkout}; the repository has other worktrees")
        call = partial(self._runner.call, tool, arguments, client, activity)
        return _result_of(await (call() if SCANNER.is_loaded else _with_exact_masks(call, tool, arguments)))

    async def _divide(self, tool: Tool, arguments: dict[str, Any], peer: Peer, activity: Activity) -> Result:
        """A question about several worktrees is put to each. A change could not be made in all or none of them."""
        key = _DIVISIBLE.get(tool.name)
        if not key or arguments.get("offset") not in (None, 0, "0"):
            raise BadInput("these paths are in different git worktrees; make one call for each worktree")
        shares: dict[str | None, list[object]] = {}
        for place in arguments[key]:
            shares.setdefault(self._nested.holding(str(place)), []).append(place)
        results = [
            await self._run(worktree, tool, arguments | {key: share}, peer, activity)
            for worktree, share in shares.items()
        ]
        text = "\n\n".join(result["content"][0]["text"] for result in results)
        images = [block for result in results for block in result["content"][1:]]
        failed = all(result["isError"] for result in results)
        return {"content": [{"type": "text", "text": text}, *images], "isError": failed}


async def _with_exact_masks(call: Callable[[], Awaitable[Answer]], tool: Tool, arguments: dict[str, Any]) -> Answer:
    """The scanner masks too much until it has its rules. A change waits for them, and a question is asked again."""
    if not tool.read_only:
        await asyncio.to_thread(mask_json, arguments)  # off the event loop, it waits for any rules that it needs
        await SCANNER.stop_guessing()
    answer = await call()
    mask(answer.text)
    return await call() if await SCANNER.stop_guessing() and tool.group == "read" and tool.read_only else answer


def _result_of(answer: Answer) -> Result:
    content = [{"type": "text", "text": answer.text}]
    for image in answer.images:
        content.append({"type": "image", "data": base64.b64encode(image.data).decode(), "mimeType": image.mime_type})
    result: Result = {"content": content, "isError": answer.failed}
    if answer.structured is not None:
        result["structuredContent"] = answer.structured
    return result


async def _report_progress(report: Report, activity: Activity) -> None:
    for tick in itertools.count(1):
        await asyncio.sleep(_PROGRESS_SECONDS)
        await report(tick, f"waiting for {activity.waiting_for or 'the result'}")
