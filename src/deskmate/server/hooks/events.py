"""The answer to each event of a hook."""

from deskmate.documents.overlays import Overlays
from deskmate.server.hooks.native_edits import NativeEdits
from deskmate.server.hooks.new_errors import NewErrors
from deskmate.server.hooks.shell_commands import ShellCommands
from deskmate.server.hooks.unsaved_text import UnsavedText
from deskmate.settings.access import Client
from deskmate.text.wording import count
from deskmate.tools.runner import Runner
from deskmate.wire.hooks import HookReply, HookRequest

_CHECKED_FILES = 200


class ToolEvents:
    """Before and after an agent's own edits, reads and commands."""

    def __init__(
        self,
        unsaved: UnsavedText,
        edits: NativeEdits,
        commands: ShellCommands,
        errors: NewErrors,
        runner: Runner,
        overlays: Overlays,
    ) -> None:
        self._unsaved, self._edits, self._commands, self._errors = unsaved, edits, commands, errors
        self._runner, self._overlays = runner, overlays

    async def prepare(self, session: str) -> None:
        await self._catch_up()
        await self._commands.prepare(session)

    async def before_edit(self, request: HookRequest, can_edit: bool) -> HookReply:
        await self._unsaved.flush()
        paths = request.get("paths", [])
        if refusal := self._unsaved.refusal(paths, can_edit) or self._edits.refusal(paths, can_edit):
            return {"refusal": refusal}
        await self._edits.begin(paths)
        return {}

    async def after_edit(self, request: HookRequest, client: Client, can_edit: bool) -> list[str]:
        await self._unsaved.flush()
        files = (await self._edits.finish(request)).files
        if request.get("failed"):  # perhaps for want of text that only the buffer has
            return [self._unsaved.refusal(request.get("paths", []), can_edit)]
        earlier = {file.path: file.before for file in files if file.before is not None or not file.old_path}
        return [self._unsaved.clash(earlier), await self._errors.note("your edit of", earlier, client)]

    async def after_read(self, request: HookRequest, can_edit: bool) -> HookReply:
        await self._unsaved.flush()
        return self._unsaved.read(request, can_edit)

    async def before_shell(self, request: HookRequest) -> None:
        await self._catch_up()
        await self._commands.begin(request["session"], request.get("call", ""))

    async def after_shell(self, request: HookRequest, client: Client, can_edit: bool) -> list[str]:
        await self._catch_up()
        run = self._commands.finish(request["session"], request.get("call", ""))
        written = run.was_there.keys() - run.by_others if run else set()
        clash = self._unsaved.clash(path for path in written if self._overlays.open(path))
        note = clash or self._unsaved.named_in(request.get("command", ""), can_edit)
        notes = [note or (self._unsaved.beside_failure() if request.get("failed") else "")]
        if not run:
            return notes
        paths = self._commands.changed_by(run)
        if len(paths) > _CHECKED_FILES:
            return [*notes, f"your command changed {count(len(paths), 'source file')}, too many to check for errors"]
        earlier = await self._commands.earlier_texts(run, paths)
        cause = (
            "your command, or another agent's beside it, by changing" if run.overlaps else "your command's change to"
        )
        return [*notes, await self._errors.note(cause, earlier, client)]

    async def _catch_up(self) -> None:
        async with self._runner.settled():
            pass
