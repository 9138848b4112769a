"""Taking an agent's change out of lines that the user has typed in since."""

import re
from collections.abc import Sequence
from itertools import pairwise

from deskmate.text.diffs import Hunk, hunks, whole_lines
from deskmate.text.positions import with_line_ends
from deskmate.text.words import WORD

_TOKEN = re.compile(r"\w+|[ \t]+|.", re.DOTALL)
_LAYOUT = re.compile(r"""[\s,;'"()]""")  # what a formatter adds and takes away


def reverted(removed: Sequence[str], written: Sequence[str], now: Sequence[str]) -> list[str]:
    """An agent made `written` of `removed`, and the user made `now` of that. Where both changed a word, theirs wins."""
    if now == written:
        return list(removed)
    if _is_reformatted(written, now):
        return (len(now) == len(written) and _by_words(removed, written, now)) or list(removed)
    if len(removed) == len(written):
        return _line_by_line(removed, written, now)
    if (merged := _by_words(removed, written, now)) is not None:
        return merged
    changes = hunks(written, now)
    typing = [(a, b) for a, b in changes if not _is_reformatted(written[a.start : a.stop], now[b.start : b.stop])]
    if sum(len(gone) for gone, _ in typing) == len(written):
        return list(now)
    return ended([*removed, *(now[line] for _, come in typing for line in come)])


def carried_over(base: str, changed: str, onto: str) -> str | None:
    """`onto`, with the changes that made `changed` of `base`. None if its own changes meet them."""
    old, *sides = (whole_lines(with_line_ends(text, "\n")) for text in (base, changed, onto))
    changes = [(gone, side[come.start : come.stop]) for side in sides for gone, come in hunks(old, side)]
    changes.sort(key=lambda change: (change[0].start, change[0].stop))
    if any(later.start < one.stop or later.start == one.start for (one, _), (later, _) in pairwise(changes)):
        return None
    for gone, lines in reversed(changes):
        old[gone.start : gone.stop] = lines
    return "".join(ended(old))


def ended(lines: Sequence[str]) -> list[str]:
    """A line that was a file's last, and had no line end, gets one if others now follow it."""
    return [*(line if line.endswith("\n") else line + "\n" for line in lines[:-1]), *lines[-1:]]


def in_pairs(changes: Sequence[Hunk]) -> list[Hunk]:
    """A change that keeps the number of lines is one change to each."""
    paired: list[Hunk] = []
    for gone, come in changes:
        if len(gone) == len(come):
            paired += (Hunk(range(a, a + 1), range(b, b + 1)) for a, b in zip(gone, come, strict=True))
        else:
            paired.append(Hunk(gone, come))
    return paired


def _line_by_line(removed: Sequence[str], written: Sequence[str], now: Sequence[str]) -> list[str]:
    lines = list(removed)
    for gone, come in reversed(in_pairs(hunks(written, now))):
        old, typed = slice(gone.start, gone.stop), now[come.start : come.stop]
        if (merged := _by_words(removed[old], written[old], typed)) is not None:
            lines[old] = merged
        elif not _is_reformatted(written[old], typed):
            lines[old] = typed
    return ended(lines)


def _is_reformatted(written: Sequence[str], now: Sequence[str]) -> bool:
    """Such lines are still the agent's. A formatter would otherwise take its changes out of the review."""
    return bool(written and now) and _LAYOUT.sub("", "".join(written)) == _LAYOUT.sub("", "".join(now))


def _by_words(removed: Sequence[str], written: Sequence[str], now: Sequence[str]) -> list[str] | None:
    """None if the user's typing makes sense only with the agent's words around it, or would run into another word."""
    old, middle, new = (_TOKEN.findall("".join(lines)) for lines in (removed, written, now))
    back, typing = hunks(middle, old), hunks(middle, new)
    if not removed or not now or len(back) * len(typing) > 10_000:
        return None
    if any(_meet(ours.old, theirs.old, middle) for ours in back for theirs in typing):
        return None
    changes = [
        (gone, words[come.start : come.stop]) for each, words in ((back, old), (typing, new)) for gone, come in each
    ]
    merged = list(middle)
    for gone, words in sorted(changes, key=lambda change: (change[0].start, change[0].stop))[::-1]:
        merged[gone.start : gone.stop] = words
    text = "".join(merged)
    return whole_lines(text) if set(WORD.findall(text)) <= set(WORD.findall(" ".join([*removed, *now]))) else None


def _meet(ours: range, theirs: range, words: Sequence[str]) -> bool:
    if ours.start < theirs.stop and theirs.start < ours.stop:
        return True
    # What is typed at the start of a line of the agent's would end up on another line.
    return theirs.stop == ours.start and "\n" in words[ours.start : ours.stop] and words[ours.start] != "\n"
