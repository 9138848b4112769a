"""The plan that takes back some of the pending changes."""

import os
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from deskmate.base.errors import Refused, Shifted
from deskmate.documents.draft import Draft, Drafts
from deskmate.documents.journal import Journal
from deskmate.documents.plan import FileNode, Plan, Put
from deskmate.review.entries import ReviewEntry
from deskmate.review.marks import MarkedText, lines_in
from deskmate.review.pending import MarkedFile, Sighting, Unreviewed


class Rejection(NamedTuple):
    """A plan, and the marks that its files will have, by their paths before it."""

    plan: Plan
    texts: dict[str, MarkedFile]


class RejectionPlanner:
    """It goes through a draft like any other edit, so today's policy and today's buffers apply."""

    def __init__(self, drafts: Drafts, journal: Journal) -> None:
        self._drafts, self._journal = drafts, journal

    def plan(self, pending: Unreviewed, entries: Sequence[ReviewEntry]) -> Rejection:
        """It blocks."""
        draft, ids = self._drafts.new(limited=False), {entry.id for entry in entries}
        texts = {}
        for path in dict.fromkeys(entry.path for entry in entries if entry.kind in ("change", "created")):
            if file := self._take_out_text(draft, pending, path, ids):
                texts[path] = file
        nodes = self._deleted_nodes(pending, [entry.path for entry in entries if entry.kind == "deleted"])
        for path in [path for path in nodes if not draft.exists(path)]:
            draft.restore(path, nodes.pop(path))
        moves = [entry for entry in entries if entry.kind == "moved"]
        self._move_back(draft, sorted(moves, key=lambda move: -pending.moved[move.path].number))
        for path, node in nodes.items():  # a move had taken their place
            draft.restore(path, node)
        for folder in sorted(pending.folders, reverse=True):
            was_used = any(entry.path.startswith(folder + os.sep) for entry in entries)
            if was_used and draft.exists(folder) and draft.is_empty(folder):
                draft.delete(folder)
        return Rejection(draft.plan(), texts)

    def _take_out_text(self, draft: Draft, pending: Unreviewed, path: str, ids: set[str]) -> MarkedFile | None:
        """A new file goes, unless it has lines of the user's."""
        creation, name = pending.created.get(path), self._drafts.root.inside(path)
        if creation and creation.checksum is not None:
            if not (node := draft.node(path)) or zlib.crc32(node.data) != creation.checksum:
                raise Refused(f"{name} has changed since it was created, so it is yours to delete")
            draft.delete(path)
            return None
        document = draft.document(path)
        lines = lines_in(document.text)
        marked = pending.texts[path].text if path in pending.texts else MarkedText.plain(lines)
        if marked.sums != MarkedText.plain(lines).sums:
            raise Shifted(f"{name} changed meanwhile")
        left, marked = marked.rejecting({mark.id for mark in marked.marks} if creation else ids, lines)
        if creation and not left and document.state == "saved":
            draft.delete(path)
        else:
            draft.write(path, "".join(left))
        now = Sighting(marked, document.state != "saved")
        return (
            pending.texts[path].then(now)
            if path in pending.texts and (now.unsaved or not creation)
            else MarkedFile(now)
        )

    def _move_back(self, draft: Draft, moves: Sequence[ReviewEntry]) -> None:
        """The latest first. A folder that goes back takes along the places of the others."""
        places = [[move.path, move.origin] for move in moves]
        for index, (path, origin) in enumerate(places):
            draft.move(path, origin)
            for later in places[index + 1 :] if os.path.isdir(moves[index].path) else ():
                later[:] = (origin + each[len(path) :] if each.startswith(path + os.sep) else each for each in later)

    def _deleted_nodes(self, pending: Unreviewed, paths: Sequence[str]) -> dict[str, FileNode]:
        nodes: dict[tuple[int, str], FileNode] = {}
        for number in {pending.deleted[path].number for path in paths}:
            puts = (step for step in self._journal.read(number).steps if isinstance(step, Put))
            nodes |= {(number, put.path): put.before for put in puts if put.before and not put.after}
        return {path: nodes[pending.deleted[path].number, pending.deleted[path].path] for path in paths}
