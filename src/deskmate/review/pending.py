"""All that awaits the user's verdict, and how each of the journal's edits changes that."""

import os
import zlib
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from deskmate.base.author import Author
from deskmate.base.errors import DeskmateError
from deskmate.documents import disk
from deskmate.documents.plan import FileNode, MoveEntry, Plan, Put
from deskmate.documents.store import SIZE_LIMIT
from deskmate.review.marks import MarkedText, lines_in, new_id

T = TypeVar("T")
_EARLIER_KEPT = 2


class FileEvent(Struct, frozen=True, array_like=True):
    """An edit that created, moved or deleted something."""

    id: str
    author: Author
    time: float
    number: int  # in the journal
    path: str  # where it was before a move; where the journal has it for a deletion
    checksum: int | None = None  # of a new file that is not text


class Sighting(Struct, frozen=True, array_like=True):
    """A file's text at one time."""

    text: MarkedText
    unsaved: bool


class MarkedFile(Struct, frozen=True, array_like=True):
    """A file's hunks. Earlier states are kept for a text that comes back: by a redo, or with an editor that rejoins."""

    latest: Sighting
    earlier: tuple[Sighting, ...] = ()

    @property
    def text(self) -> MarkedText:
        return self.latest.text

    def seeing(self, lines: list[str], unsaved: bool) -> "MarkedFile":
        """With the text that the file has now."""
        plain, start = MarkedText.plain(lines), self.text
        if plain.sums == start.sums:
            return self if unsaved == self.latest.unsaved else replace(self, latest=Sighting(start, unsaved))
        switched = unsaved != self.latest.unsaved  # between a buffer and the disk
        sources = [each for each in self.earlier if switched and (each.unsaved or not unsaved)]
        known = [each.text for each in self.earlier if each in sources or each.text.sums == plain.sums]
        new = (min([start, *known], key=plain.distance) if known else start).typed(lines)
        is_shift = [mark.now for mark in new.marks] == [mark.now for mark in start.marks]
        return MarkedFile(Sighting(new, unsaved), self.earlier) if is_shift else self.then(Sighting(new, unsaved))

    def then(self, latest: Sighting) -> "MarkedFile":
        """Of the earlier states, the latest saved one always stays, since the user can drop their buffer."""
        states = [each for each in (self.latest, *self.earlier) if each.text.marks]
        saved = [each for each in states if not each.unsaved][:1]
        kept = states[:_EARLIER_KEPT]
        return MarkedFile(latest, tuple(kept + [each for each in saved if each not in kept]))

    @property
    def times(self) -> list[float]:
        return [mark.time for each in (self.latest, *self.earlier) for mark in each.text.marks]

    def accepting(self, ids: Collection[str]) -> "MarkedFile":
        latest, *earlier = (replace(each, text=each.text.accepting(ids)) for each in (self.latest, *self.earlier))
        return MarkedFile(latest, tuple(each for each in earlier if each.text.marks))

    @property
    def is_settled(self) -> bool:
        return not self.times


class Unreviewed(Struct):
    """By each file's present path. The lines of a created file are hunks too, so that the user's own stand apart."""

    folded: int = 0  # the journal's edits up to this one are in it
    git_seen: float = 0  # and so are the commits up to this time
    texts: dict[str, MarkedFile] = {}
    created: dict[str, FileEvent] = {}
    moved: dict[str, FileEvent] = {}
    deleted: dict[str, FileEvent] = {}
    folders: dict[str, FileEvent] = {}  # made for new files, and removed with the last of those
    away: "Unreviewed | None" = None  # of files that other tools took away or brought back, as `git stash -u` does

    @property
    def events(self) -> tuple[dict[str, FileEvent], ...]:
        return self.created, self.moved, self.deleted, self.folders

    @property
    def paths(self) -> set[str]:
        return {path for table in self._tables for path in table}

    @property
    def _tables(self) -> tuple[dict[str, Any], ...]:
        return self.texts, *self.events

    def last_edited(self, path: str) -> float:
        times = self.texts[path].times if path in self.texts else []
        return max([*times, *(events[path].time for events in self.events if path in events)], default=0)

    @property
    def oldest(self) -> float:
        marks = (time for file in self.texts.values() for time in file.times)
        return min([*marks, *(event.time for events in self.events for event in events.values())], default=float("inf"))

    def accept(self, path: str, ids: Collection[str]) -> None:
        for events in self.events:
            if (event := events.get(path)) and event.id in ids:
                del events[path]
                if events is self.created or events is self.deleted:
                    self.texts.pop(path, None)
        if file := self.texts.get(path):
            self.put(path, file.accepting(ids))

    def put(self, path: str, file: MarkedFile) -> None:
        if file.is_settled:
            self.texts.pop(path, None)
        else:
            self.texts[path] = file

    def forget(self, path: str) -> None:
        for table in self._tables:
            table.pop(path, None)
        if self.away:
            self.away.forget(path)

    def put_away(self, path: str) -> None:
        self.away = self.away or Unreviewed()
        self.away.forget(path)
        self.hand_over(path, self.away)

    def hand_over(self, path: str, other: "Unreviewed") -> None:
        for ours, theirs in zip(self._tables, other._tables, strict=True):
            if path in ours:
                theirs[path] = ours.pop(path)

    def with_paths(self, convert: Callable[[str], str]) -> "Unreviewed":
        events = ({convert(p): replace(e, path=convert(e.path)) for p, e in each.items()} for each in self.events)
        texts, (created, moved, deleted, folders) = {convert(p): f for p, f in self.texts.items()}, events
        away = self.away and self.away.with_paths(convert)
        return Unreviewed(self.folded, self.git_seen, texts, created, moved, deleted, folders, away)

    def take_in(self, plan: Plan, edit: FileEvent, deleted_node: Callable[[FileEvent], FileNode | None]) -> None:
        """An agent's edit. `edit` says whose, and when."""
        for step in plan.steps:
            event = replace(edit, id=new_id(), path=step.path)
            if isinstance(step, MoveEntry):
                self._move(step, event)
            elif step.is_folder:
                self.folders.pop(step.path, None)
                self.folders |= {step.path: event} if step.after else {}
            elif not step.after:
                self._delete(step, event)
            elif step.before:
                self._rewrite(step.path, text_of(step.before), text_of(step.after), event)
            elif deletion := self.deleted.pop(step.path, None):
                self._rewrite(step.path, text_of(deleted_node(deletion)), text_of(step.after), event)
            else:
                text = text_of(step.after)
                self.forget(step.path)
                self.created[step.path] = replace(event, checksum=zlib.crc32(step.after.data) if text is None else None)
                self._rewrite(step.path, "", text, event)
        for change in plan.buffers:
            self._rewrite(change.path, change.before, change.after, edit, unsaved=True)

    def pass_over(self, plan: Plan) -> None:
        """An edit that the user made or approved. Its text counts as typed, and the marks go along with their files."""
        for step in plan.steps:
            if isinstance(step, MoveEntry):
                self._rename(step.source, step.path)
            elif not step.after:
                self.forget(step.path)
            elif not step.before:
                self.deleted.pop(step.path, None)

    def _rewrite(
        self, path: str, before: str | None, after: str | None, edit: FileEvent, *, unsaved: bool = False
    ) -> None:
        if before is None or after is None:
            self.texts.pop(path, None)
            return
        old = lines_in(before)
        text = self.texts[path].seeing(old, unsaved).text if path in self.texts else MarkedText(b"")
        self.put(path, MarkedFile(Sighting(text.edited(old, lines_in(after), edit.author, edit.time), unsaved)))

    def _delete(self, step: Put, event: FileEvent) -> None:
        """The hunks that it had stay, for the case that the deletion is rejected."""
        self.moved.pop(step.path, None)
        if self.created.pop(step.path, None):
            self.texts.pop(step.path, None)
        else:
            self.deleted[step.path] = event

    def _move(self, step: MoveEntry, event: FileEvent) -> None:
        """Moves in a row are one, and a move of what an agent has created is none."""
        is_new = step.source in self.created or step.source in self.folders
        origin = self.moved[step.source].path if step.source in self.moved else step.source
        self._rename(step.source, step.path)
        if not is_new and origin != step.path:
            self.moved[step.path] = replace(event, path=origin)

    def _rename(self, source: str, target: str) -> None:
        def renamed(path: str) -> str:
            return target + path[len(source) :] if (path + os.sep).startswith(source + os.sep) else path

        def rekey(table: dict[str, T], but: str = "") -> None:
            for path in [path for path in table if path.startswith(source) and path != but]:
                table[renamed(path)] = table.pop(path)

        self.texts.pop(target, None)
        for events in (self.created, self.moved, self.folders):
            rekey(events)
        rekey(self.texts)
        rekey(self.deleted, but=source)
        for path, move in list(self.moved.items()):
            if move.path.startswith(source + os.sep):
                self.moved[path] = replace(move, path=renamed(move.path))
            if self.moved[path].path == path:
                del self.moved[path]


def text_of(node: FileNode | None) -> str | None:
    if not node or node.kind != "file" or len(node.data) > SIZE_LIMIT:
        return None
    try:
        return disk.text_of(node.data, "", len(node.data)).text
    except DeskmateError:
        return None
