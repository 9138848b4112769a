"""Unified diffs, as git writes them and as people and models retype them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from deskmate.base.errors import BadInput, Refused
from deskmate.masking import mask
from deskmate.text.diffs import whole_lines
from deskmate.text.edits import TextEdit
from deskmate.text.positions import Span, Text, with_line_ends
from deskmate.text.wording import clip
from deskmate.vcs.names import QUOTED, unquoted

_SIZE_LIMIT, _HUNK_LIMIT = 4 << 20, 5000
_HUNK = re.compile(r"@@+ *(?:-(\d{1,12})(?:,(\d{1,12}))? \+\d{1,12}(?:,(\d{1,12}))? *@@)?")
_EXTENDED = re.compile(r"(rename from|rename to|copy from|copy to|new file mode|deleted file mode|new mode) (.+)")
_TIME = re.compile(r"\t(?:\d{4}-\d\d-\d\d .*|\(.*\))?$")
_EXAMPLE = "a patch is a unified diff: `--- a/path`, `+++ b/path`, then hunks that start `@@ -1,3 +1,4 @@`"


class PatchHunk(NamedTuple):
    """The old and new lines of one hunk."""

    start: int | None  # 0-based; where the old lines are said to be
    old: list[str]
    new: list[str]


@dataclass
class FilePatch:
    """What a patch does to one file."""

    old: str | None = None  # None for a new file
    new: str | None = None  # None for one that is deleted
    kind: str = ""  # rename or copy
    mode: str = ""
    hunks: list[PatchHunk] = field(default_factory=list)


def parse_patch(text: str) -> list[FilePatch]:
    if len(text) > _SIZE_LIMIT or text.count("\n@@") > _HUNK_LIMIT:
        raise BadInput(f"a patch has at most 4 MiB and {_HUNK_LIMIT} hunks; split it")
    text = text.removeprefix("\ufeff")
    lines = whole_lines(with_line_ends(text if text.endswith(("\n", "\r")) else text + "\n", "\n"))
    files: list[FilePatch] = []
    at, in_header, from_git = 0, False, False
    while at < len(lines):
        line = lines[at][:-1]
        if line.startswith("@@"):
            if not files:
                raise BadInput(f"line {at + 1} starts a hunk before any file is named; {_EXAMPLE}")
            hunk, at = _hunk(lines, at, from_git)
            files[-1].hunks.append(hunk)
            in_header = False
            continue
        if line.startswith("diff --git "):
            files.append(FilePatch(*_without_prefixes(*_git_names(line.removeprefix("diff --git ")))))
            in_header = from_git = True
        elif _names_file(lines, at):
            files += [] if in_header else [FilePatch()]
            if not files[-1].kind:
                files[-1].old, files[-1].new = _without_prefixes(_name(line), _name(lines[at + 1][:-1]))
            at, in_header = at + 1, False
        elif line.startswith(("GIT binary patch", "Binary files ")):
            raise BadInput(f"line {at + 1}: a binary patch cannot be applied")
        elif in_header and (found := _EXTENDED.fullmatch(line)):
            _extend(files[-1], found[1], found[2])
        elif files and files[-1].hunks and line.startswith(("+", "-")) and line != "-- ":
            raise BadInput(f"line {at + 1} is a change outside any hunk; each line of a hunk starts with space, + or -")
        at += 1
    if not files:
        raise BadInput(f"no file is named; {_EXAMPLE}")
    return files


def edits_for(text: Text, hunks: list[PatchHunk], name: str) -> list[TextEdit]:
    """Each hunk goes where it says, or where the one before it suggests, or to the one place that has its lines."""
    text = text.masked  # or a hunk would tell whether it has guessed a part of a secret
    whole = Text("\n" + with_line_ends(text.text, "\n"))  # so that every line follows a line end
    edits, drift = [], 0
    for number, hunk in enumerate(hunks, 1):
        old, new = mask("".join(hunk.old)), "".join(hunk.new)
        if old.startswith("\ufeff"):  # a byte order mark is part of the first line for git, and not for us
            old, new = old[1:], new.removeprefix("\ufeff")
        wanted = "\n" + old
        stated = [] if hunk.start is None else [hunk.start + drift, hunk.start]
        places = [n for n in stated if 0 <= n <= text.line_count and _holds(whole, wanted, n)][:1]
        places = places or _search(whole, wanted)
        if len(places) != 1:
            raise Refused(f"hunk {number} of {name} {_trouble(text, hunk, places)}; nothing was changed")
        drift = 0 if hunk.start is None else places[0] - hunk.start
        span = Span(text.start_of(places[0]), text.start_of(places[0] + len(hunk.old)))
        if span.end == len(text.text) and not text.text.endswith(("\n", "\r")) and wanted.endswith("\n") and text.text:
            new = ("" if hunk.old else "\n") + new.removesuffix("\n")  # the patch overlooked the missing line end
        edits.append(TextEdit(span, new))
    return edits


def _holds(whole: Text, wanted: str, line: int) -> bool:
    start = whole.start_of(line + 1) - 1
    rest = whole.text[start : start + len(wanted) + 1]
    return wanted == "\n" or (rest.startswith(wanted) and wanted.endswith("\n")) or rest == wanted.removesuffix("\n")


def _search(whole: Text, wanted: str) -> list[int]:
    """The first few."""
    places, at = list[int](), -1
    while len(places) < 5 and (at := whole.text.find(wanted.removesuffix("\n") or "\n", at + 1)) >= 0:
        if _holds(whole, wanted, whole.line_of(at)):
            places.append(whole.line_of(at))
    return places


def _trouble(text: Text, hunk: PatchHunk, places: list[int]) -> str:
    if places:
        return (
            f"fits at lines {', '.join(str(line + 1) for line in places)}, but not where it says; correct its @@ line"
        )
    for line, expected in enumerate(hunk.old, hunk.start or 0):
        if line >= text.line_count:
            return f"does not match: it expects a line {line + 1}, and the file has {text.line_count}"
        if text.line(line) != expected.removesuffix("\n"):
            expected, actual = (clip(side, 200) for side in (expected.removesuffix("\n"), text.line(line)))
            return f"does not match: it expects line {line + 1} to be {expected!r}, and it is {actual!r}"
    return "does not match the end of the file"


def _hunk(lines: list[str], at: int, from_git: bool) -> tuple[PatchHunk, int]:
    """Its counts are often wrong when it was written by hand, so they only settle what is otherwise unclear."""
    found = _HUNK.match(lines[at])
    assert found
    old_count, new_count = (int(number or 1) if found[1] else 0 for number in found.groups()[1:])
    old, new, loose = list[str](), list[str](), 0
    while (at := at + 1) < len(lines):
        line, due = lines[at], len(old) < old_count or len(new) < new_count
        next_file = _names_file(lines, at) and (not due or "".join(lines[at + 2 : at + 3]).startswith("@@"))
        may_be_text = from_git or not line.startswith(("--- a/", "--- /dev/"))  # git starts each file with `diff`
        ends_here = (len(old) + 1, len(new) + 1) == (old_count, new_count) and may_be_text
        if line[0] not in " +-\\\n" or (next_file and not ends_here) or (line == "-- \n" and found[1] and not due):
            break
        mark = lines[at - 1][0] if line[0] == "\\" else line[0]
        for side in (old,) if mark == "-" else (new,) if mark == "+" else (old, new):
            if line[0] != "\\":
                side.append(line[1:] or "\n")
            elif side:
                side[-1] = side[-1].removesuffix("\n")
        loose = loose + 1 if line == "\n" else 0
    old, new = old[: len(old) - loose], new[: len(new) - loose]  # blank lines after the hunk
    return PatchHunk(max(0, int(found[1]) - bool(old or (loose and old_count))) if found[1] else None, old, new), at


def _names_file(lines: list[str], at: int) -> bool:
    return lines[at].startswith("--- ") and at + 1 < len(lines) and lines[at + 1].startswith("+++ ")


def _name(line: str) -> str | None:
    name = unquoted(_TIME.sub("", line[4:]))
    return None if name == "/dev/null" else name


def _git_names(text: str) -> tuple[str, str]:
    """Unquoted names are told apart by being the same. If they differ, later lines give them."""
    if first := QUOTED.match(text):
        return unquoted(first[0]), unquoted(text[first.end() + 1 :])
    return text[: len(text) // 2], text[len(text) // 2 + 1 :]


def _without_prefixes(old: str | None, new: str | None) -> tuple[str | None, str | None]:
    """`a/` and `b/`, or the letters that `diff.mnemonicPrefix` gives."""
    usual = (old or "a/").startswith("a/") and (new or "b/").startswith("b/")
    mnemonic = old and new and re.match("[ciwo]/", old) and old[0] != new[0] and old[1:] == new[1:]
    return (old and old[2:], new and new[2:]) if usual or mnemonic else (old, new)


def _extend(file: FilePatch, key: str, value: str) -> None:
    if key.endswith(" from"):
        file.kind, file.old = key.split()[0], unquoted(value)
    elif key.endswith(" to"):
        file.kind, file.new = key.split()[0], unquoted(value)
    elif key == "deleted file mode":
        file.new = None
    else:
        file.mode, file.old = value, None if key == "new file mode" else file.old
