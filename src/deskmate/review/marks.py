"""The hunks that agents have made in one text, as a value that follows edits, typing and decisions."""

import secrets
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from deskmate.base.author import Author
from deskmate.review.merging import ended, in_pairs, reverted
from deskmate.text.diffs import Hunk, hunks, whole_lines
from deskmate.text.positions import with_line_ends

Lines = tuple[str, ...]


def lines_in(text: str) -> list[str]:
    """With LF for each line end."""
    return whole_lines(with_line_ends(text, "\n"))


def new_id() -> str:
    return secrets.token_hex(6)


class Mark(Struct, frozen=True, array_like=True):
    """One hunk. `now` is what stands at `start`, and differs from `written` once the user has typed in it."""

    id: str
    start: int
    removed: Lines
    written: Lines
    now: Lines
    authors: tuple[Author, ...]
    time: float  # of the latest edit in it

    @property
    def end(self) -> int:
        return self.start + len(self.now)

    @property
    def restored(self) -> Lines:
        """What rejecting it leaves."""
        return tuple(reverted(self.removed, self.written, self.now))


class MarkedText(Struct, frozen=True, array_like=True):
    """A text's hunks, in order. Of its other lines it has only a checksum each, which is enough to follow them."""

    sums: bytes
    marks: tuple[Mark, ...] = ()

    @classmethod
    def plain(cls, lines: Sequence[str]) -> "MarkedText":
        return cls(_sums(lines))

    @property
    def line_count(self) -> int:
        return len(self.sums) // array("I").itemsize

    @property
    def open_marks(self) -> list[Mark]:
        """Without those that the user has wholly typed over. They are kept, since the user may take that back."""
        return [mark for mark in self.marks if mark.restored != mark.now]

    def fits(self, text: str) -> bool:
        """Whether this is its text, but for a final line end, which editors add."""
        bare = with_line_ends(text, "\n").removesuffix("\n")
        return any(_sums(whole_lines(bare + end)) == self.sums for end in ("\n", ""))

    def distance(self, other: "MarkedText") -> int:
        return sum(len(gone) + len(come) for gone, come in _changes(self.sums, other.sums))

    def typed(self, lines: Sequence[str]) -> "MarkedText":
        """After changes that are no agent's."""
        sums = _sums(lines)
        if sums == self.sums:
            return self
        if not self.marks or sums == self._accepted()[0]:
            return MarkedText(sums)
        changes = in_pairs(_changes(self.sums, sums))
        marks = (part for mark in self.marks for part in _followed(mark, changes, lines))
        return MarkedText(sums, _joined([mark for mark in marks if mark.now != mark.removed]))

    def edited(self, before: Sequence[str], after: Sequence[str], author: Author, time: float) -> "MarkedText":
        """After an agent's edit of `before`, which is this text. All is compared anew with the accepted text."""
        earlier = self.open_marks
        accepted, places = _with_restored(before, earlier)
        changes = hunks(accepted, after)
        touched = [change.new for change in (hunks(before, after) if earlier else changes)]
        marks = []
        for gone, come in changes:
            removed, written = tuple(accepted[gone.start : gone.stop]), tuple(after[come.start : come.stop])
            olds = earlier[_touching(places, gone)]
            if len(olds) == 1 and (olds[0].restored, olds[0].now) == (removed, written):
                marks.append(replace(olds[0], start=come.start))
                continue
            authors = [each for old in olds for each in old.authors]
            authors += [author] if touched[_touching(touched, come)] or not olds else []
            marks.append(Mark(new_id(), come.start, removed, written, written, tuple(dict.fromkeys(authors)), time))
        return MarkedText(_sums(after), _distinct(marks))

    def accepting(self, ids: Collection[str]) -> "MarkedText":
        return MarkedText(self.sums, tuple(mark for mark in self.marks if mark.id not in ids))

    def rejecting(self, ids: Collection[str], lines: Sequence[str]) -> tuple[list[str], "MarkedText"]:
        """The lines without those hunks, and their marks. `lines` is this text."""
        new, _ = _with_restored(lines, [mark for mark in self.marks if mark.id in ids])
        kept, shift = [], 0
        for mark in self.marks:
            if mark.id in ids:
                shift += len(mark.restored) - len(mark.now)
            else:
                kept.append(replace(mark, start=mark.start + shift))
        return new, MarkedText(_sums(new), tuple(kept))

    def committed_in(self, parent: Sequence[str], lines: Sequence[str], time: float) -> set[str]:
        """The ids of the hunks that a commit has settled: it changed their place, and not to their old text."""
        accepted, places = self._accepted()
        was, now = (_differences(accepted, places, each) for each in (parent, lines))
        states = zip(self.marks, was, now, strict=True)
        return {mark.id for mark, old, new in states if mark.time < time and new and new != old}

    def _accepted(self) -> tuple[bytes, list[range]]:
        """The checksums of the text without its hunks, and the place of each in that."""
        old, sums, places, done = array("I", self.sums), array("I"), [], 0
        for mark in self.marks:
            sums += old[done : mark.start]
            start, done = len(sums), mark.end
            sums.frombytes(_sums(mark.restored))
            places.append(range(start, len(sums)))
        return (sums + old[done:]).tobytes(), places


def _sums(lines: Sequence[str]) -> bytes:
    return array("I", map(zlib.crc32, map(str.encode, lines))).tobytes()


def _changes(old: bytes, new: bytes) -> list[Hunk]:
    return hunks(array("I", old), array("I", new))


def _differences(sums: bytes, places: Sequence[range], lines: Sequence[str]) -> Iterator[list[Sequence[str]]]:
    """For each place in a text, what `lines` has instead wherever the two differ there."""
    changes = _changes(sums, _sums(lines))
    changed = [change.old for change in changes]
    for place in places:
        yield [lines[b.start : b.stop] for a, b in changes[_touching(changed, place)] if _overlap(place, a)]


def _with_restored(lines: Sequence[str], marks: Sequence[Mark]) -> tuple[list[str], list[range]]:
    """The text without these hunks, and the place of each in that."""
    new, places, done = list[str](), [], 0
    for mark in marks:
        new += lines[done : mark.start]
        start, done = len(new), mark.end
        new += mark.restored
        places.append(range(start, len(new)))
    new += lines[done:]
    return ended(new) if marks else new, places


def _touching(places: Sequence[range], place: range) -> slice:
    """Of ranges in order, those that overlap this one or border on it."""
    first = bisect_left(places, place.start, key=lambda each: each.stop)
    return slice(first, bisect_left(places, place.stop + 1, first, key=lambda each: each.start))


def _overlap(one: range, other: range) -> bool:
    """For ranges that touch: whether they share a line, or one is only a place between lines."""
    return not one or (one.start < other.stop and other.start < one.stop)


def _followed(mark: Mark, changes: Sequence[Hunk], lines: Sequence[str]) -> Iterator[Mark]:
    """A mark after the user's changes. Whole lines of theirs inside it part it in two."""
    first = bisect_left(changes, mark.start, key=lambda change: change.old.stop)
    shift = changes[first - 1].new.stop - changes[first - 1].old.stop if first else 0
    start, end, inside = mark.start + shift, mark.end + shift, []
    for index in range(first, len(changes)):
        gone, come = changes[index]
        if gone.start > mark.end:
            break
        typed = tuple(lines[come.start : come.stop])
        if not gone and not mark.now:  # lines put where the mark has none: its old text, or what the user had deleted
            start, end = come.start, come.stop if mark.written or typed == mark.removed else come.start
        elif not gone and gone.start in (mark.start, mark.end) and _was_deleted(mark, typed):
            start, end = min(start, come.start), mark.end + come.stop - gone.stop
            inside.append(changes[index])
        elif gone.stop <= mark.start:
            start, end = (line + come.stop - gone.stop for line in (mark.start, mark.end))
        elif gone.start < mark.end:
            start = come.stop if gone.start < mark.start else start
            end = max(start, come.start if gone.stop > mark.end else mark.end + come.stop - gone.stop)
            inside.append(changes[index])
    if not inside or mark.now != mark.written or any(gone for gone, _ in inside):
        yield replace(mark, start=start, now=tuple(lines[start:end]))
        return
    cuts = [0, *(gone.start - mark.start for gone, _ in inside), len(mark.now)]
    for index, at in enumerate([start, *(come.stop for _, come in inside)]):
        part = slice(cuts[index], cuts[index + 1])
        removed = mark.removed[part] if len(mark.removed) == len(mark.now) else () if index else mark.removed
        ident = new_id() if index else mark.id
        yield replace(mark, id=ident, start=at, removed=removed, written=mark.now[part], now=mark.now[part])


def _was_deleted(mark: Mark, typed: Lines) -> bool:
    return len(mark.now) + len(typed) <= len(mark.written) and set(typed) <= set(mark.written) - set(mark.now)


def _joined(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Hunks with no line left between them are one."""
    joined: list[Mark] = []
    for mark in marks:
        if joined and mark.start <= (last := joined[-1]).end:
            removed, written = tuple(ended(last.removed + mark.removed)), last.written + mark.written
            authors, now = (
                tuple(dict.fromkeys(last.authors + mark.authors)),
                last.now + mark.now[last.end - mark.start :],
            )
            joined[-1] = Mark(last.id, last.start, removed, written, now, authors, max(last.time, mark.time))
        else:
            joined.append(mark)
    return tuple(joined)


def _distinct(marks: list[Mark]) -> tuple[Mark, ...]:
    """Two equal hunks side by side may both have been taken for the same earlier one."""
    seen: set[str] = set()
    for index, mark in enumerate(marks):
        if mark.id in seen:
            marks[index] = replace(mark, id=new_id())
        seen.add(mark.id)
    return tuple(marks)
