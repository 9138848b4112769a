"""Changed files as answers list them, whether the change is in git, in an untracked file or in a buffer."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from deskmate.base.errors import Denied, NotFound, NotText, TooLarge
from deskmate.base.tasks import computed, gather
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.masking.private_keys import may_hold_key_line
from deskmate.settings.source import Root
from deskmate.text.diffs import hunks, whole_lines
from deskmate.text.positions import Text, with_line_ends
from deskmate.vcs.blobs import WIDE_MARKS, blob_text, is_wide_text
from deskmate.vcs.diffs import Diff
from deskmate.vcs.filters import filters_of, not_run
from deskmate.vcs.records import SUBMODULE, DiffRecord
from deskmate.vcs.repository import Pathspec
from deskmate.vcs.status import Status
from deskmate.vcs.unified import unified, with_keys_masked, without_cut_words
from deskmate.wire.roots import within

UNREADABLE = (Denied, NotFound, NotText, TooLarge)
_MARK = re.compile("\\ufeff(?<=^[ +-].)", re.MULTILINE)
_LONE_RETURN = re.compile(r"\r(?!\n)")
_BINARIES_TRIED = 20
_UNTRACKED_READ = 100
_UNTRACKED_BYTES = 2 << 20


@dataclass(eq=False)
class ChangedFile:
    """A file with its change, and the diff once that is loaded."""

    name: str
    code: str
    origin: str = ""
    note: str = ""
    lines: tuple[int, int] | None = None  # added and removed, if there is a diff to show
    hidden: bool = False
    text: str | None = None  # its hunks, once they are known
    source: tuple[Diff, DiffRecord] | None = None

    async def compare(self, old: str, new: str) -> None:
        """Work its diff out from the two texts."""
        await computed(len(old) + len(new), lambda: self._compare(old, new))

    def _compare(self, old: str, new: str) -> None:
        before, after = whole_lines(Text(old).masked.text), whole_lines(Text(new).masked.text)
        changes = hunks(before, after)
        self.lines = (sum(len(hunk.new) for hunk in changes), sum(len(hunk.old) for hunk in changes))
        self.text = unified(before, after, changes)


class ChangedFiles:
    """Lists changed files, and loads their diffs with secrets masked."""

    def __init__(self, root: Root, store: Store, overlays: Overlays) -> None:
        self._root, self._store, self._overlays = root, store, overlays

    async def of(self, diffs: Sequence[Diff]) -> list[ChangedFile]:
        items = [_item(diff, record) for diff in diffs for record in diff.records]
        await gather(map(self._read_wide, [item for item in items if item.note == "binary"][:_BINARIES_TRIED]))
        return items

    async def untracked(self, selection: Pathspec, status: Status) -> list[ChangedFile]:
        repository, items, room = selection.repository, list[ChangedFile](), _UNTRACKED_BYTES
        paths = [entry.path for entry in status.untracked if selection.holds(entry.path)]
        filtered = await filters_of(repository, paths[:_UNTRACKED_READ])
        for path in paths:
            item, absolute = ChangedFile(repository.name(path), "?"), repository.absolute(path)
            items.append(item)
            if repository.denied(path):
                item.note, item.hidden = "denied", True
            elif path in filtered:
                item.note, item.hidden = not_run(filtered[path]), True
            elif os.path.islink(absolute) or not os.path.isfile(absolute):
                item.note = "link" if os.path.islink(absolute) else "not a file"
            elif len(items) > _UNTRACKED_READ or (size := os.path.getsize(absolute)) > room:
                item.note = "not read"
            else:
                room -= size
                try:
                    await item.compare("", self._store.saved(absolute).text)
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

    async def unsaved(self, selection: Pathspec) -> list[ChangedFile]:
        """Each buffer against the disk."""
        repository, items = selection.repository, []
        documents = list(map(self._store.get, self.unsaved_paths(selection)))
        filtered = await filters_of(repository, [repository.path_of(document.path) for document in documents])
        for document in documents:
            item = ChangedFile(document.name, "M" if os.path.exists(document.path) else "A", note=document.note)
            items.append(item)
            if driver := filtered.get(repository.path_of(document.path)):
                item.note, item.hidden = not_run(driver), True
            else:
                await item.compare(with_line_ends(self.saved(item), "\n"), with_line_ends(document.text, "\n"))
        return items

    def saved(self, item: ChangedFile) -> str:
        try:
            return self._store.saved(self._root.absolute(item.name)).text
        except UNREADABLE:
            return ""

    async def before(self, item: ChangedFile) -> str:
        """The text that the change started from."""
        if item.code in "A?":
            return ""
        if not item.source:
            return self.saved(item)
        diff, record = item.source
        return (await blob_text(diff.repository, record.old_blob, record.old_path)).text

    async def load(self, items: Sequence[ChangedFile]) -> None:
        """Get the hunks of those that git has."""
        groups: dict[Diff, dict[ChangedFile, DiffRecord]] = {}
        for item in items:
            if item.text is None and item.source:
                groups.setdefault(item.source[0], {})[item] = item.source[1]
        for diff, group in groups.items():
            texts = await diff.hunks(list(group.values()))
            for item, record in group.items():
                await self._take_hunks(item, diff, record, texts.get(record.path, ""))

    async def _take_hunks(self, item: ChangedFile, diff: Diff, record: DiffRecord, from_git: str) -> None:
        length = len(from_git)
        text = await computed(length, lambda: without_cut_words(_MARK.sub("", from_git)))
        if _LONE_RETURN.search(text) and await self._compare_texts(item, diff, record):
            return  # a lone CR ends no line for git
        if await computed(length, lambda: may_hold_key_line(text)):
            sides = await self._sides(diff, record)
            text = await computed(sum(len(side.text) for side in sides), lambda: with_keys_masked(text, sides))
        item.text = text

    async def _sides(self, diff: Diff, record: DiffRecord) -> list[Text]:
        """Those that exist and are text."""
        sides: list[Text] = []
        for blob in (record.old_blob, record.blob):
            with contextlib.suppress(*UNREADABLE):
                sides += [await blob_text(diff.repository, blob, record.path)] if blob.strip("0") else []
        with contextlib.suppress(*UNREADABLE):
            sides += [self._store.saved(diff.repository.absolute(record.path))] if record.on_disk else []
        return sides

    async def _read_wide(self, item: ChangedFile) -> None:
        assert item.source
        diff, record = item.source
        blobs = [blob for blob in (record.old_blob, record.blob) if blob.strip("0")]
        wide = any(await gather(is_wide_text(diff.repository, blob) for blob in blobs))
        if record.on_disk and not wide:
            with contextlib.suppress(*UNREADABLE), self._store.open(diff.repository.absolute(record.path)) as file:
                wide = file.read(4).startswith(WIDE_MARKS)
        if wide and await self._compare_texts(item, diff, record):
            item.note = ""

    async def _compare_texts(self, item: ChangedFile, diff: Diff, record: DiffRecord) -> bool:
        if record.on_disk and await filters_of(diff.repository, [record.path]):
            return False  # the disk has what the filter would take out
        try:
            if record.on_disk:
                new = self._store.saved(diff.repository.absolute(record.path)).text
            else:
                new = "" if record.code == "D" else (await blob_text(diff.repository, record.blob, record.path)).text
            await item.compare(await self.before(item), new)
        except UNREADABLE:
            return False
        return True


def _item(diff: Diff, record: DiffRecord) -> ChangedFile:
    name = diff.repository.name
    item = ChangedFile(name(record.path), record.code, name(record.old_path) if record.old_path != record.path else "")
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
