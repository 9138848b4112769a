"""Changed files as answers list them, whether the change is in git, in an untracked file or in a buffer."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from deskmate.base.errors import Denied, NotFound, NotText, TooLarge
from deskmate.base.tasks import gather
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.settings.source import Root
from deskmate.text.diffs import Hunk, hunks, whole_lines
from deskmate.text.positions import with_line_ends
from deskmate.vcs.blobs import WIDE_MARKS, blob_text, is_wide_text
from deskmate.vcs.diffs import Diff
from deskmate.vcs.records import SUBMODULE, DiffRecord
from deskmate.vcs.repository import Pathspec
from deskmate.vcs.status import Status
from deskmate.wire.roots import within

UNREADABLE = (Denied, NotFound, NotText, TooLarge)
_MARK = re.compile("(?<=^[ +-])\\ufeff", re.MULTILINE)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_CONTEXT = 3
_BINARIES_TRIED = 20
_UNTRACKED_READ = 100
_UNTRACKED_BYTES = 2 << 20


@dataclass(eq=False)
class Item:
    name: str
    code: str
    origin: str = ""
    note: str = ""
    lines: tuple[int, int] | None = None  # added and removed, if there is a diff to show
    hidden: bool = False
    text: str | None = None  # its hunks, once they are known
    source: tuple[Diff, DiffRecord] | None = None

    def take(self, old: str, new: str) -> "Item":
        before, after = whole_lines(old), whole_lines(new)
        changes = hunks(before, after)
        self.lines = (sum(len(hunk.new) for hunk in changes), sum(len(hunk.old) for hunk in changes))
        self.text = _unified(before, after, changes)
        return self


class Items:
    def __init__(self, root: Root, store: Store, overlays: Overlays) -> None:
        self._root, self._store, self._overlays = root, store, overlays

    async def of(self, diffs: Sequence[Diff]) -> list[Item]:
        items = [_item(diff, record) for diff in diffs for record in diff.records]
        await gather(map(self._read_wide, [item for item in items if item.note == "binary"][:_BINARIES_TRIED]))
        return items

    def untracked(self, selection: Pathspec, status: Status) -> list[Item]:
        repository, items, room = selection.repository, list[Item](), _UNTRACKED_BYTES
        for path in (entry.path for entry in status.untracked if selection.holds(entry.path)):
            item, absolute = Item(repository.name(path), "?"), repository.absolute(path)
            items.append(item)
            if repository.denied(path):
                item.note, item.hidden = "denied", True
            elif os.path.islink(absolute) or not os.path.isfile(absolute):
                item.note = "link" if os.path.islink(absolute) else "not a file"
            elif len(items) > _UNTRACKED_READ or (size := os.path.getsize(absolute)) > room:
                item.note = "not read"
            else:
                room -= size
                try:
                    item.take("", self._store.saved(absolute).text)
                except UNREADABLE:
                    item.note = "binary"
        return items

    def unsaved_paths(self, selection: Pathspec) -> list[str]:
        repository = selection.repository
        return [
            path
            for path in self._overlays.unsaved_paths()
            if within(path, self._root.path)
            and within(path, repository.top)
            and selection.holds(repository.path_of(path))
        ]

    def unsaved(self, selection: Pathspec) -> list[Item]:
        """Each buffer against the disk."""
        items = []
        for document in map(self._store.get, self.unsaved_paths(selection)):
            item = Item(document.name, "M" if os.path.exists(document.path) else "A", note=document.note)
            items.append(item.take(*(with_line_ends(text, "\n") for text in (self.saved(item), document.text))))
        return items

    def saved(self, item: Item) -> str:
        try:
            return self._store.saved(os.path.join(self._root.path, item.name)).text
        except UNREADABLE:
            return ""

    async def before(self, item: Item) -> str:
        """The text that the change started from."""
        if item.code in "A?":
            return ""
        if not item.source:
            return self.saved(item)
        diff, record = item.source
        return (await blob_text(diff.repository, record.old_blob, record.old_path)).text

    async def load(self, items: Sequence[Item]) -> None:
        """Get the hunks of those that git has."""
        groups: dict[Diff, dict[Item, DiffRecord]] = {}
        for item in items:
            if item.text is None and item.source:
                groups.setdefault(item.source[0], {})[item] = item.source[1]
        for diff, group in groups.items():
            texts = await diff.hunks(list(group.values()))
            for item, record in group.items():
                item.text = _MARK.sub("", texts.get(record.path, ""))
                if _LONE_RETURN.search(item.text):  # which ends no line for git
                    item.text = None
                    await self._compare_texts(item, diff, record)

    async def _read_wide(self, item: Item) -> None:
        assert item.source
        diff, record = item.source
        blobs = [blob for blob in (record.old_blob, record.blob) if blob.strip("0")]
        wide = any(await gather(is_wide_text(diff.repository, blob) for blob in blobs))
        if _on_disk(record) and not wide:
            with contextlib.suppress(*UNREADABLE), self._store.open(diff.repository.absolute(record.path)) as file:
                wide = file.read(4).startswith(WIDE_MARKS)
        if wide and await self._compare_texts(item, diff, record):
            item.note = ""

    async def _compare_texts(self, item: Item, diff: Diff, record: DiffRecord) -> bool:
        try:
            if _on_disk(record):
                new = self._store.saved(diff.repository.absolute(record.path)).text
            else:
                new = "" if record.code == "D" else (await blob_text(diff.repository, record.blob, record.path)).text
            item.take(await self.before(item), new)
        except UNREADABLE:
            return False
        return True


def _on_disk(record: DiffRecord) -> bool:
    return record.code != "D" and not record.blob.strip("0")


def _item(diff: Diff, record: DiffRecord) -> Item:
    name = diff.repository.name
    item = Item(name(record.path), record.code, name(record.old_path) if record.old_path != record.path else "")
    if record.path in diff.hidden:
        item.note, item.hidden = diff.hidden[record.path], True
        return item
    item.source, item.lines = (diff, record), record.lines
    if SUBMODULE in (record.mode, record.old_mode):
        item.note = "submodule"
    elif record.code != "U" and not record.lines:
        item.note = "binary"
    elif record.code in "MR" and record.mode != record.old_mode:
        item.note = f"mode {record.old_mode[-3:]} to {record.mode[-3:]}"
    return item


def _unified(old: Sequence[str], new: Sequence[str], changes: Sequence[Hunk]) -> str:
    groups: list[list[Hunk]] = []
    for hunk in changes:
        if groups and hunk.old.start - groups[-1][-1].old.stop <= 2 * _CONTEXT:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    rows = []
    for group in groups:
        lead, trail = min(_CONTEXT, group[0].old.start), min(_CONTEXT, len(old) - group[-1].old.stop)
        gone, come = (
            range(first.start - lead, last.stop + trail) for first, last in zip(group[0], group[-1], strict=True)
        )
        rows.append(f"@@ -{gone.start + bool(gone)},{len(gone)} +{come.start + bool(come)},{len(come)} @@\n")
        done = gone.start
        for hunk in group:
            rows += [f" {line}" for line in old[done : hunk.old.start]]
            rows += [f"-{old[line]}" for line in hunk.old] + [f"+{new[line]}" for line in hunk.new]
            done = hunk.old.stop
        rows += [f" {line}" for line in old[done : gone.stop]]
    return "".join(row if row.endswith(("\n", "\r")) else f"{row}\n\\ No newline at end of file\n" for row in rows)
