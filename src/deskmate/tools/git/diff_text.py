"""Diffs within a budget: a summary by file, the small diffs whole, and a way to the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from deskmate.base.errors import TooLarge
from deskmate.base.tasks import computed
from deskmate.text.positions import with_line_ends
from deskmate.text.wording import count, some
from deskmate.tools.budget import fitting, room_after
from deskmate.vcs.changed_files import ChangedFile, ChangedFiles
from deskmate.vcs.names import printable

FILE_HEADER = re.compile(r'\+\+\+ (?<=^....)"?b/.*$', re.MULTILINE)  # a literal start makes the search quick
_CHANGED_LINE = re.compile(r"^([-+])[^\r\n]*(\r?)\n", re.MULTILINE)
VERBS = {
    "A": "added",
    "M": "modified",
    "D": "deleted",
    "R": "renamed",
    "C": "copied",
    "T": "type changed",
    "U": "conflict",
    "UU": "both modified",
    "AA": "both added",
    "DD": "both deleted",
    "?": "new",
    "AU": "added by us",
    "UA": "added by them",
    "DU": "deleted by us",
    "UD": "deleted by them",
}
_SHORT_LINE = 12  # characters; for guessing which diffs could fit, before git is asked for them
_DIFFS_SHOWN = 100
_FOOTER_ROOM = 500


def file_row(code: str, name: str, origin: str = "", *remarks: str) -> str:
    """Two spaces end the name."""
    row = "  ".join([f"  {VERBS.get(code, code)}: {printable(name)}", *filter(None, remarks)])
    return f"{row}\n    from: {printable(origin)}" if origin else row


@dataclass
class DiffSection:
    """Changed files under one title, with their summary."""

    title: str
    items: list[ChangedFile]
    room: int  # for the summary; the files that do not fit follow the diffs
    summary: list[str] = field(init=False)
    overflow: list[str] = field(init=False)

    def __post_init__(self) -> None:
        added, removed = (sum(item.lines[side] for item in self.items if item.lines) for side in (0, 1))
        self.summary = [f"{self.title}: {count(len(self.items), 'file')}, +{added} -{removed}"]
        rows, self.overflow = [_row(item) for item in self.items], []
        if room_after(rows, self.room) < 0:
            rows = [_row(item) for item in sorted(self.items, key=lambda item: item.code in "AD?")]
            shown = fitting(rows, self.room // 2)
            rows, self.overflow = rows[:shown], [f"{self.title}, the other files:", *rows[shown:]]
            self.summary.append(f"  by folder: {_by_folder(self.items)}")
            rows.append(f"  and {len(self.items) - shown} more, listed after the diffs")
        self.summary += rows


class Diffs:
    """The diffs of several sections that fit in one room, the smallest first. A lone file is whole, and gets paged."""

    def __init__(self, sections: Sequence[DiffSection]) -> None:
        self._items = [item for section in sections for item in section.items if item.lines and any(item.lines)]
        self._shown: dict[ChangedFile, str] = {}

    async def fit(self, room: int, items: ChangedFiles) -> None:
        lone, room = len({item.name for item in self._items}) == 1, room - _FOOTER_ROOM
        hopeful, lines = list[ChangedFile](), room // _SHORT_LINE
        for item in sorted(self._items, key=lambda item: (item.code in "AD?", sum(item.lines or ()))):
            if lone or (sum(item.lines or ()) <= lines and len(hopeful) < _DIFFS_SHOWN):
                hopeful.append(item)
                lines -= sum(item.lines or ())
        try:
            await items.load(hopeful)
        except TooLarge:
            if lone:
                raise
        for item in sorted(hopeful, key=lambda item: (item.code in "AD?", len(item.text or ""))):
            patch = await computed(len(item.text), partial(_patch, item)) if item.text else ""
            if patch and (lone or len(patch) < room):
                self._shown[item] = patch
                room -= len(patch) + 1

    def of(self, section: DiffSection) -> list[str]:
        return [self._shown[item] for item in section.items if item in self._shown]

    def footer(self) -> list[str]:
        if not (rest := [item for item in self._items if item not in self._shown]):
            return []
        names = list(dict.fromkeys(printable(item.name) for item in sorted(rest, key=lambda i: -sum(i.lines or ()))))
        way = "repeat the call with one file in `paths` for all of its diff"
        return [f"(cut short: {count(len(rest), 'diff')} left out to fit: {some(names, 4)}; {way})"]


def _row(item: ChangedFile) -> str:
    counts = f"+{item.lines[0]} -{item.lines[1]}" if item.lines and any(item.lines) else ""
    return file_row(item.code, item.name, item.origin, counts, f"[{item.note}]" if item.note else "")


def _patch(item: ChangedFile) -> str:
    old = "/dev/null" if item.code in "A?" else printable(f"a/{item.origin or item.name}")
    new = "/dev/null" if item.code == "D" else printable(f"b/{item.name}")
    text = item.text or ""
    return f"--- {old}\n+++ {new}\n" + with_line_ends(text, "\n").removesuffix("\n") + _change_of_line_ends(text)


def _change_of_line_ends(hunks: str) -> str:
    """Without this, such lines would seem to be replaced by themselves."""
    if "\r" not in hunks:
        return ""
    ends = {(found[1], found[2]) for found in _CHANGED_LINE.finditer(hunks)}
    old, new = ({end for sign, end in ends if sign == side} for side in "-+")
    if len(old) == len(new) == 1 and old != new:
        return f"\n(line ends change from {'LF to CRLF' if '' in old else 'CRLF to LF'})"
    return ""


def _by_folder(items: Sequence[ChangedFile]) -> str:
    folders = Counter("/".join(item.name.split("/")[:-1][:2]) or "." for item in items)
    return some([f"{printable(folder)}/ {number}" for folder, number in folders.most_common()], 12)
