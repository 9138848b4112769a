"""Keeping the pending changes in step with the journal, with git and with the files."""

import asyncio
import os
import time
from collections.abc import Sequence

from deskmate.base.author import NOBODY, Author
from deskmate.base.errors import DeskmateError
from deskmate.documents.commit import Committer
from deskmate.documents.journal import Journal
from deskmate.documents.overlays import Overlays
from deskmate.documents.plan import FileNode, Put
from deskmate.documents.records import RecordHeading
from deskmate.documents.stamps import Stamp, is_unchanged, stamp_of
from deskmate.documents.store import Store
from deskmate.review.commits import CommitWatch, settle
from deskmate.review.marks import lines_in
from deskmate.review.pending import FileEvent, MarkedFile, Unreviewed

USER = Author("user", "the user")
_RETURN_SECONDS = 7 * 24 * 3600  # for hunks that have left their file, as with `git stash`


class ChangeTracker:
    """It works from the journal and only when asked, so an edit that nobody looks at costs nothing."""

    def __init__(
        self, journal: Journal, committer: Committer, store: Store, overlays: Overlays, commits: CommitWatch
    ) -> None:
        self._journal, self._committer, self._store, self._overlays = journal, committer, store, overlays
        self._commits = commits
        self._seen: dict[str, Stamp | str | None] = {}  # each file's status when it was last read, or its unsaved text
        self.approved: set[int] = set()  # edits that the user saw before they were made

    async def catch_up(self, pending: Unreviewed) -> tuple[bool, bool]:
        """Whether there were edits or commits, and whether anything else has changed."""
        folded = await asyncio.to_thread(self._bring_back, pending) if pending.away else False
        while True:
            await self._committer.at_rest()
            folded |= await self._fold_history(pending)
            followed = await asyncio.to_thread(self._look, pending)
            outdated = await asyncio.to_thread(self._outdated, pending)
            await self._committer.at_rest()
            if self._journal.last_done == pending.folded:  # else some of those texts may be an agent's
                break
        for path, (seen, file) in followed.items():
            self._seen[path] = seen
            if file:
                pending.put(path, file)
        for path in outdated:
            pending.put_away(path)
        return folded or bool(outdated), bool(followed)

    def deleted_node(self, deletion: FileEvent) -> FileNode | None:
        try:
            steps = self._journal.read(deletion.number).steps
        except DeskmateError:
            return None
        return next((s.before for s in steps if isinstance(s, Put) and s.path == deletion.path and not s.after), None)

    async def _fold_history(self, pending: Unreviewed) -> bool:
        """Edits and commits, in the order in which they were made."""
        moved, last = await self._commits.moved_at(), self._journal.last_done
        if (moved, last) == (pending.git_seen, pending.folded):
            return False
        after = pending.folded if pending.folded <= last else 0  # the journal may have been deleted
        edits = await asyncio.to_thread(self._journal.done_between, after, last)
        if moved != pending.git_seen:
            oldest = min([pending.oldest, *(heading.time for _, heading in edits if heading.author != NOBODY)])
            for commit in await self._commits.since(oldest):
                early = sum(heading.time < commit.time for _, heading in edits)
                await asyncio.to_thread(self._fold, pending, edits[:early])
                await settle(pending, commit)
                del edits[:early]
        await asyncio.to_thread(self._fold, pending, edits)
        pending.git_seen, pending.folded = moved, last
        return True

    def _fold(self, pending: Unreviewed, edits: Sequence[tuple[int, RecordHeading]]) -> None:
        for number, heading in edits:
            pending.folded = number
            try:
                plan = self._journal.read(number)
            except DeskmateError:
                continue
            if heading.author in (USER, NOBODY) or number in self.approved:
                pending.pass_over(plan)
            else:
                pending.take_in(plan, FileEvent("", heading.author, heading.time, number, ""), self.deleted_node)
            self.approved.discard(number)
            for path in [step.path for step in plan.steps] + [change.path for change in plan.buffers]:
                self._seen.pop(path, None)

    def _look(self, pending: Unreviewed) -> dict[str, tuple[Stamp | str | None, MarkedFile | None]]:
        """The files that have changed, with their marks moved."""
        followed: dict[str, tuple[Stamp | str | None, MarkedFile | None]] = {}
        for path, file in pending.texts.items():
            buffers, seen = self._overlays.modified(path), self._seen.get(path, "")
            if path in self._seen and (
                seen == buffers[-1].text if buffers else not isinstance(seen, str) and is_unchanged(path, seen)
            ):
                continue
            stamp, document = stamp_of(path), self._store.find(path)
            unsaved = document is not None and document.state != "saved"
            now = file.seeing(lines_in(document.text), unsaved) if document else None
            followed[path] = (document.text if document and unsaved else stamp, now)
        return followed

    def _bring_back(self, pending: Unreviewed) -> bool:
        """Whether any file is again as it was when it left the review."""
        away, present, since = pending.away or Unreviewed(), pending.paths, time.time() - _RETURN_SECONDS
        for path in away.paths:
            if path in present or away.last_edited(path) < since:
                away.forget(path)
        back = [path for path in away.paths if self._is_as_left(away, path)]
        for path in back:
            away.hand_over(path, pending)
            self._seen.pop(path, None)
        pending.away = away if away.paths else None
        return bool(back)

    def _is_as_left(self, away: Unreviewed, path: str) -> bool:
        """Another text under the same name is the user's."""
        move, deletion = away.moved.get(path), away.deleted.get(path)
        if deletion and not move:
            return self._journal.holds(deletion.number) and not self._overlays.exists(path)
        if not self._overlays.exists(path) or (move and os.path.lexists(move.path)):
            return False
        if path not in away.texts and path not in away.created:
            return True
        document, file = self._store.find(path), away.texts.get(path)
        return document is not None and (file.text.fits(document.text) if file else not document.text)

    def _outdated(self, pending: Unreviewed) -> list[str]:
        """What the user has since deleted or brought back with other tools, and what the journal no longer has."""
        there = {*pending.texts, *pending.created, *pending.moved, *pending.folders} - pending.deleted.keys()
        since = time.time() - _RETURN_SECONDS
        stale = {path for path, file in pending.texts.items() if not file.text.marks and max(file.times) < since}
        stale -= {path for events in pending.events for path in events}
        return [path for path in there if path in stale or not self._overlays.exists(path)] + [
            path
            for path, deletion in pending.deleted.items()
            if not self._journal.holds(deletion.number) or (os.path.lexists(path) and path not in pending.moved)
        ]
