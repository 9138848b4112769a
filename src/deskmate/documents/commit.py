"""Every change to the workspace is made here, in all its files or in none."""

import asyncio
import logging
from collections.abc import Collection, Iterable

from deskmate.base.activity import begin_commit, remark
from deskmate.base.author import Author
from deskmate.base.errors import DeskmateError, OutcomeUnknown, Refused, Shifted
from deskmate.base.request_context import current_author, sees_editor
from deskmate.base.signal import Signal
from deskmate.base.tasks import Background, gather
from deskmate.documents.journal import Journal
from deskmate.documents.nodes import Changed
from deskmate.documents.overlays import Buffer, Editor, Overlays
from deskmate.documents.plan import Plan, Retype, Step
from deskmate.documents.store import Store
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.diffs import fitted
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span, Text
from deskmate.text.wording import some

log = logging.getLogger(__name__)


class Committer:
    """Makes plans, one at a time, in the name of the caller."""

    def __init__(self, root: Root, policy: PathPolicy, store: Store, overlays: Overlays, journal: Journal) -> None:
        self._root, self._policy, self._store, self._overlays, self._journal = root, policy, store, overlays, journal
        self._turn = asyncio.Lock()
        self._commits = Background()
        self.committed: Signal[[Plan]] = Signal()

    async def verify(self, plan: Plan) -> None:
        """Whether the editors are still as the plan found them. The disk is checked step by step, as it is written."""
        on_disk = _disk_paths(plan)
        await gather(editor.flush() for editor in self._editors([*on_disk, *(b.path for b in plan.buffers)]))
        for path in on_disk:
            if self._overlays.modified(path):
                raise Shifted(f"the user typed in {self._root.relative(path)} while the edit was planned")
        for change in plan.buffers:
            self._buffers(change)

    async def commit(self, plan: Plan, *, join_undo: bool = False) -> int:
        """Returns the edit's number. Once writing has begun, no deadline or cancellation stops it."""
        await self.verify(plan)
        await begin_commit()
        outcome = await asyncio.shield(self._commits.spawn(self._commit(plan, current_author(), join_undo)))
        if isinstance(outcome, DeskmateError):
            raise outcome
        self._remark_on_outdated(plan)
        return outcome

    async def record(self, plan: Plan) -> int:
        """Journal a change to the disk that the caller has made with another tool. Returns the edit's number."""
        async with self._turn:
            number = await asyncio.to_thread(self._journal.begin, plan, current_author())
            await asyncio.to_thread(self._journal.finish, number)
            self.committed.emit(plan)
        await self._follow(plan)
        await self._reload(plan)
        return number

    async def save(self, given: str) -> bool:
        """Have an editor write a modified buffer, or a blank new file. False if there is neither."""
        path = self._policy.writable(given)
        buffers = self._overlays.open(path) if self._store.is_blank(path) else self._overlays.modified(path)
        if not buffers:
            return False
        document = self._store.get(path)
        if document.state == "conflict":
            raise Refused(f"{document.name} is {document.note}; the user has to settle that first")
        self._check_answers(buffers[-1])
        await begin_commit()
        await buffers[-1].editor.save(buffers[-1])
        return True

    async def at_rest(self) -> None:
        """Return at a moment when no edit is half made."""
        async with self._turn:
            pass

    async def aclose(self) -> None:
        async with self._turn:
            await self._commits.aclose()

    async def _commit(self, plan: Plan, author: Author, join_undo: bool) -> int | DeskmateError:
        """The disk goes first, since it can always be put back, and a buffer only while the user does not type."""
        async with self._turn:
            if not await asyncio.to_thread(self._journal.recover):
                return Refused("an earlier edit is still to be taken back, so no new one can begin")
            try:
                number = await asyncio.to_thread(self._journal.begin, plan, author)
            except OSError as error:
                return Refused(f"the edit could not be journalled ({error.strerror}), so nothing was changed")
            begun: list[Step] = []
            retyped: list[tuple[Buffer, str]] = []
            try:
                await asyncio.to_thread(self._journal.carry_out, number, plan, begun)
                for change in plan.buffers:
                    for buffer in self._buffers(change):
                        retyped.append((await _retype(buffer, change.after, join_undo), change.before))
                await asyncio.to_thread(self._journal.finish, number)
                self.committed.emit(plan)
            except Exception as error:
                return await self._take_back(number, plan, begun, retyped, error)
            else:
                await self._follow(plan)
            finally:
                await self._reload(plan)
            return number

    def _remark_on_outdated(self, plan: Plan) -> None:
        """An editor without a plugin cannot always be kept in step."""
        for path in _disk_paths(plan) if self._overlays.editors and sees_editor() else ():
            for buffer in self._overlays.open(path):
                if buffer.editor.is_behind(path):
                    name = self._root.relative(path)
                    remark(f"{buffer.editor.name} still shows {name} as it was; the user was told")

    async def _follow(self, plan: Plan) -> None:
        moves = {f.old_path: f.new_path for f in plan.files if f.old_path and f.new_path and f.old_path != f.new_path}
        await gather(editor.follow(moves) for editor in self._editors(moves))

    async def _reload(self, plan: Plan) -> None:
        paths = _disk_paths(plan)
        await gather(editor.reload(paths) for editor in self._editors(paths))

    async def _take_back(
        self, number: int, plan: Plan, begun: list[Step], retyped: list[tuple[Buffer, str]], cause: Exception
    ) -> DeskmateError:
        """Only a clean rollback gives `Shifted`, on which the call is planned again, or says that nothing changed."""
        kept = []
        for buffer, text in reversed(retyped):
            try:
                await _retype(buffer, text, join_undo=True)
            except DeskmateError:
                kept.append(self._root.relative(buffer.path))
        reason = self._reason(cause)
        try:
            left = await asyncio.to_thread(self._journal.take_back, number, plan, begun)
        except OSError as error:
            return OutcomeUnknown(
                f"{reason}. Taking the edit back failed too ({self._reason(error)}), so some files may have it. "
                "The journal has their old text, and puts it back at the next edit or start"
            )
        remains = [f"The buffer of {some(kept, 5)} still has the edit"] if kept else []
        if names := [self._root.relative(path) for path in left]:
            remains.append(f"{some(names, 5)} may still have the edit, mixed with what another program wrote there")
        if remains:
            return OutcomeUnknown(". ".join([reason, *remains, "Nothing else has it; read before you try again"]))
        if isinstance(cause, OutcomeUnknown):
            return OutcomeUnknown(f"{reason}. No other file was changed")
        return Shifted(reason) if isinstance(cause, Changed | Shifted) else Refused(f"{reason}. Nothing was changed")

    def _reason(self, error: Exception) -> str:
        if isinstance(error, Changed):
            return f"{self._root.relative(error.path)} changed while the edit was planned"
        if isinstance(error, OSError):
            path = str(error.filename2 or error.filename or "")
            named = path and ".deskmate" not in path
            return f"{self._root.relative(path) if named else 'a file'} could not be written: {error.strerror}"
        if not isinstance(error, DeskmateError):
            log.error("a commit failed", exc_info=error)
        return str(error).rstrip(".")

    def _editors(self, paths: Iterable[str]) -> list[Editor]:
        return list({id(b.editor): b.editor for path in paths for b in self._overlays.open(path)}.values())

    def _buffers(self, change: Retype) -> list[Buffer]:
        """Every editor that has the same unsaved text gets the change, or they would be in conflict after it."""
        buffers = self._overlays.modified(change.path) or list(self._overlays.open(change.path)[-1:])
        if not buffers or any(buffer.text != change.before for buffer in buffers):
            raise Shifted(f"the user typed in {self._root.relative(change.path)} while the edit was planned")
        for buffer in buffers:
            self._check_answers(buffer)
        return buffers

    def _check_answers(self, buffer: Buffer) -> None:
        if not buffer.editor.responsive:
            raise Refused(
                f"{self._root.relative(buffer.path)} has unsaved changes in {buffer.editor.name}, which is not "
                "answering (at a prompt, or suspended); try again when it does"
            )


def _disk_paths(plan: Plan) -> Collection[str]:
    return {path for file in plan.files if not file.unsaved for path in (file.old_path, file.new_path) if path}


async def _retype(buffer: Buffer, text: str, join_undo: bool) -> Buffer:
    edits = list(fitted(Text(buffer.text), TextEdit(Span(0, len(buffer.text)), text), exact=False))
    return await buffer.editor.apply(buffer, edits, join_undo=join_undo)
