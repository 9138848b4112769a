"""The plan that takes back an edit from the journal."""

import asyncio

from deskmate.base.activity import remark, waiting
from deskmate.base.errors import NotFound, Refused
from deskmate.base.request_context import edit_id
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.journal import Journal
from deskmate.documents.nodes import same_content
from deskmate.documents.plan import FileNode, MoveEntry, Plan, Put, Retype
from deskmate.settings.source import Root
from deskmate.text.encoding import decode
from deskmate.text.merging import without_change
from deskmate.text.positions import with_line_ends
from deskmate.text.wording import some


class Undoer:
    """An undo goes through a draft like any other edit, so today's policy and today's buffers apply."""

    def __init__(self, root: Root, journal: Journal, drafts: Drafts) -> None:
        self._root, self._journal, self._drafts = root, journal, drafts

    async def plan(self, number: int) -> Plan:
        """A file that is already as it was before the edit is left out, and the answer says so."""
        if by := self._journal.undone().get(number):
            raise Refused(f"{edit_id(number)} has already been undone; undo {edit_id(by)} to make it again")
        with waiting("the files to be compared with the journal"):
            done = await asyncio.to_thread(self._journal.read, number)
            draft = self._drafts.new(limited=False)
            try:
                reverted = await asyncio.to_thread(self._revert, draft, done)
            except (Refused, NotFound) as error:
                raise Refused(f"{edit_id(number)} was not undone: {error}") from None
            if reverted:
                remark(f"already without {edit_id(number)}, and left alone: {some(reverted, 5)}")
            return await asyncio.to_thread(draft.plan, undoes=number)

    def _revert(self, draft: Draft, done: Plan) -> list[str]:
        """Returns the names of the files that needed nothing."""
        reverted = []
        for step in reversed(done.steps):
            if isinstance(step, MoveEntry):
                draft.move(step.path, step.source)
            elif not self._put_back(draft, step):
                reverted.append(step.path)
        reverted += (change.path for change in done.buffers if not self._type_back(draft, change))
        return [self._root.relative(path) + self._mark(path) for path in reverted]

    def _put_back(self, draft: Draft, step: Put) -> bool:
        """False if the file is without the edit already."""
        if step.is_folder:
            self._put_folder_back(draft, step)
            return True
        if step.before and step.after and self._is_reverted_in_editor(step.path, step.before, step.after):
            return False
        if not draft.holds(step.path, step.after):
            if draft.holds(step.path, step.before):
                return False
            raise self._changed(step.path)
        if not step.before:
            draft.delete(step.path)
        elif not step.after:
            draft.restore(step.path, step.before)
        else:
            draft.rewrite(step.path, step.before.data)
            if step.before.mode is not None and step.before.mode != step.after.mode:
                draft.chmod(step.path, step.before.mode)
        return True

    def _put_folder_back(self, draft: Draft, step: Put) -> None:
        is_there = draft.holds(step.path, FileNode("folder"))
        if step.before and not is_there:
            if draft.exists(step.path):
                raise self._changed(step.path)
            draft.restore(step.path, step.before)
        elif step.after and is_there and draft.is_empty(step.path):
            draft.delete(step.path)

    def _type_back(self, draft: Draft, change: Retype) -> bool:
        """False if the user has taken the edit out. They may also have saved the buffer since, or discarded it."""
        text = draft.document(change.path).text
        if with_line_ends(text, "\n") == with_line_ends(change.after, "\n"):
            draft.write(change.path, change.before)
            return True
        if without_change(text, change.before, change.after) != text:
            raise self._changed(change.path)
        return False

    def _is_reverted_in_editor(self, path: str, before: FileNode, after: FileNode) -> bool:
        """Whether the user has undone the reload of a file, so that their unsaved text is without the edit."""
        buffers = self._drafts.overlays.modified(path)
        if not buffers or same_content(before, after):
            return False
        old, new = decode(before.data).text, decode(after.data).text
        return all(without_change(buffer.text, old, new) == buffer.text for buffer in buffers)

    def _mark(self, path: str) -> str:
        return " [unsaved]" if self._drafts.overlays.modified(path) else ""

    def _changed(self, path: str) -> Refused:
        return Refused(
            f"{self._root.relative(path)} has changed since, and that work would be lost. "
            "Undo the later edits first, or change it back with `edit`"
        )
