"""An editor with one of our plugins."""

import contextlib
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from deskmate.base.errors import OutcomeUnknown, Refused
from deskmate.documents.overlays import Buffer
from deskmate.editor_link.attached import AttachedEditor, in_order
from deskmate.editor_link.channel import Declined, NoAnswer
from deskmate.editor_link.messages import Acknowledgement, DiagnosticsReport
from deskmate.editor_link.shared import Shared
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.uris import path_of, uri_of
from deskmate.wire import rpc

_DEADLINE_SECONDS = 1.5  # to begin a change
_GRACE_SECONDS = 2  # to finish one that began just in time
_ERRAND_SECONDS = 2


class PluginEditor(AttachedEditor):
    """Does all of `Editor`, with the requests that our plugins add to LSP."""

    async def apply(self, buffer: Buffer, edits: Sequence[TextEdit], *, join_undo: bool = False) -> Buffer:
        shared = await self._unchanged(buffer)
        _check_encoding(shared, edits)
        await self._order("edit", shared, {"joinUndo": join_undo, **shared.content.instructions(in_order(edits))})
        now = self.buffers.by_uri.get(shared.uri)
        return now.buffer if now else replace(buffer, text=apply_edits(buffer.text, edits))

    async def save(self, buffer: Buffer) -> None:
        await self._order("save", await self._unchanged(buffer), {})

    async def reload(self, paths: Collection[str]) -> None:
        clean = (shared for shared in self.buffers.by_uri.values() if not shared.buffer.modified)
        if outdated := [shared for shared in clean if shared.buffer.path in paths]:
            shifts = {shared.uri: shift for shared in outdated if (shift := self.buffers.shift_to_disk(shared))}
            params = {"uris": [shared.uri for shared in outdated], "shifts": shifts}
            with contextlib.suppress(NoAnswer, Declined):  # it is as good when it is done later
                await self._channel.ask("deskmate/reload", params, object, _ERRAND_SECONDS if self.responsive else 0)

    async def follow(self, moves: Mapping[str, str]) -> None:
        renames = [
            {"oldUri": uri, "newUri": uri_of(moves[path]), "shift": self.buffers.shift_to_disk(shared, moves[path])}
            for uri, shared in self.buffers.by_uri.items()
            # A buffer that was opened through a link to the file keeps its name.
            if (path := shared.buffer.path) in moves and not os.path.islink(path_of(uri) or path)
        ]
        if renames:
            with contextlib.suppress(NoAnswer, Declined):  # it is as good when it is done later
                seconds = _ERRAND_SECONDS if self.responsive else 0
                await self._channel.ask("deskmate/moved", {"moves": renames}, object, seconds)

    async def diagnostics(self) -> Sequence[DiagnosticsReport]:
        with contextlib.suppress(NoAnswer, Declined):
            if self.responsive:
                return await self._channel.ask("deskmate/diagnostics", None, list[DiagnosticsReport], _ERRAND_SECONDS)
        return ()

    async def _order(self, verb: str, shared: Shared, params: rpc.Message) -> None:
        """The deadline counts from a reading of the editor's own clock, so it has passed when we give up."""
        path = shared.buffer.path
        params |= {"uri": shared.uri, "version": shared.buffer.version}
        params["deadline"] = int(self._clock + _DEADLINE_SECONDS * 1000)
        try:
            verdict = await self._channel.ask(
                f"deskmate/{verb}", params, Acknowledgement, _DEADLINE_SECONDS + _GRACE_SECONDS
            )
        except NoAnswer:
            if self.buffers.by_uri.get(shared.uri) not in (shared, None):
                raise OutcomeUnknown(f"outcome unknown: {self.name} did not confirm; read {path} again") from None
            raise Refused(f"{self.name} did not {verb} {path} in time, and now will not; try again") from None
        except Declined as error:
            raise OutcomeUnknown(f"outcome unknown: {self.name} failed to {verb} {path}: {error}") from None
        if not verdict.done:
            raise Refused(f"{self.name} did not {verb} {path}: {verdict.reason}")


def _check_encoding(shared: Shared, edits: Sequence[TextEdit]) -> None:
    """The buffer would take any text, but the user could not save it afterwards."""
    try:
        with contextlib.suppress(LookupError):
            "".join(edit.new for edit in edits).encode(shared.encoding or "utf-8")
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise Refused(f"{shared.buffer.path} is open as {shared.encoding}, which cannot hold {character!r}") from None
