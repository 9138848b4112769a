"""An editor that speaks standard LSP alone: no modified flag, no deadline, no way to save or reload."""

import asyncio
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from deskmate.base.errors import DeskmateError, OutcomeUnknown, Refused
from deskmate.base.tasks import gather
from deskmate.documents.overlays import Buffer
from deskmate.editor_link.attached import AttachedEditor, in_order
from deskmate.editor_link.channel import Declined, NoAnswer
from deskmate.editor_link.messages import Applied, DiagnosticsReport
from deskmate.editor_link.shared import Shared, essence
from deskmate.text.diffs import fitted
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span, Text
from deskmate.text.wording import some
from deskmate.wire import rpc

_ANSWER_SECONDS = 3
_ECHO_SECONDS = 1  # editors send their changes after a pause
_NEOVIM_DEBOUNCE_SECONDS = 0.15


class PlainEditor(AttachedEditor):
    """Does what it can of `Editor` with standard LSP."""

    _moves: Mapping[str, str] = {}  # of the edit in progress

    async def flush(self) -> None:
        """LSP cannot ask for changes. Neovim's own client holds them back on a timer, so we see that timer out."""
        if self._hello.name != "Neovim":
            await super().flush()
        elif self.responsive:
            await asyncio.sleep(_NEOVIM_DEBOUNCE_SECONDS)
            for _ in range(2):  # a busy Neovim may answer the first before it runs a timer that is due
                await self._round_trip("workspace/workspaceFolders", object)

    async def apply(self, buffer: Buffer, edits: Sequence[TextEdit], *, join_undo: bool = False) -> Buffer:
        """An editor may say "applied" of an edit that it dropped as outdated, so its next texts decide."""
        shared = await self._unchanged(buffer)
        expected = replace(buffer, text=apply_edits(buffer.text, edits), modified=True)
        echo: asyncio.Future[Buffer] = asyncio.get_running_loop().create_future()

        def compare(_: Buffer | None, new: Buffer | None) -> None:
            if echo.done() or not new or (new.editor, new.path) != (self, buffer.path):
                return
            if essence(new.text) == essence(expected.text):
                echo.set_result(new)

        disconnect = self._overlays.changed.connect(compare)
        try:
            await self._request(shared, edits)
            await asyncio.wait([echo], timeout=_ECHO_SECONDS)
        finally:
            disconnect()
        if echo.done():
            return echo.result()
        if self.buffers.by_uri.get(shared.uri) is not shared:
            raise OutcomeUnknown(
                f"outcome unknown: {buffer.path} changed in {self.name} while the edit was on its way; read it again"
            )
        if buffer.modified or self._admission.saved_text(buffer.path) != expected.text:
            self._overlays.put(expected)  # for reads, until the editor's own report replaces it
        return expected

    async def save(self, buffer: Buffer) -> None:
        raise Refused(f"{self.name} has no deskmate plugin, so only the user can save {buffer.path}")

    async def reload(self, paths: Collection[str]) -> None:
        """LSP has no message for it, so a clean buffer is edited to match its file, and the user is told."""
        clean = [shared for shared in self.buffers.by_uri.values() if not shared.buffer.modified]
        outdated = [shared for shared in clean if shared.buffer.path in paths]
        moves, self._moves = self._moves, {}
        matched = zip(outdated, await gather(map(self._match_file, outdated)), strict=True)
        if failed := [_fate(shared.buffer.path, moves) for shared, done in matched if not done]:
            self.tell(some(failed, 3, ". "), warning=True)
        elif names := [os.path.basename(shared.buffer.path) for shared in outdated]:
            self.tell(f"{some(names, 3)} changed on disk and here; reload, or your next save has to be forced")

    async def follow(self, moves: Mapping[str, str]) -> None:
        """LSP can only ask an editor to move the file itself, so the user is told with the reload that comes next."""
        self._moves = moves

    async def diagnostics(self) -> Sequence[DiagnosticsReport]:
        return ()

    async def _match_file(self, shared: Shared) -> bool:
        if (saved := self._admission.saved_text(shared.buffer.path)) is None:
            return False
        text = shared.content.text
        try:
            if essence(saved) != essence(text):
                await self.apply(shared.buffer, list(fitted(Text(text), TextEdit(Span(0, len(text)), saved))))
        except DeskmateError:
            return False
        return True

    async def _request(self, shared: Shared, edits: Sequence[TextEdit]) -> None:
        path, instructions = shared.buffer.path, shared.content.instructions(in_order(edits))
        document = {"uri": shared.uri, "version": shared.buffer.version}
        edit: rpc.Message = {"documentChanges": [{"textDocument": document, **instructions}]}
        if not self._hello.document_changes:  # some check the version without saying so, and they ignore this form
            edit["changes"] = {shared.uri: instructions["edits"]}
        params = {"label": "deskmate", "edit": edit}
        try:
            answer = await self._channel.ask("workspace/applyEdit", params, Applied, _ANSWER_SECONDS)
        except NoAnswer:
            raise OutcomeUnknown(
                f"outcome unknown: {self.name} was sent the edit to {path} and did not answer. "
                "It may still apply it; read the file before you try again"
            ) from None
        except Declined as error:
            answer = Applied(applied=False, failure_reason=str(error))
        if not answer.applied:
            raise Refused(f"{self.name} did not edit {path}: {answer.failure_reason or 'it gave no reason'}")


def _fate(path: str, moves: Mapping[str, str]) -> str:
    folder, name = os.path.split(path)
    if os.path.lexists(path):
        return f"{name} changed on disk; reload before you type"
    what = f"has moved to {os.path.relpath(moves[path], folder)}" if path in moves else "was deleted"
    return f"{name} {what}; close it, since saving would make it again"
