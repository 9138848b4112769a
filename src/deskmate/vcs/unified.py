"""The hunks of a unified diff: written for texts that git does not have, and masked where git wrote them."""

import re
from collections.abc import Iterable, Sequence

from deskmate.masking.masks import mask_of
from deskmate.masking.private_keys import base64_runs
from deskmate.text.diffs import Hunk
from deskmate.text.positions import Text

_CONTEXT = 3
# Git cuts the line that it quotes after the numbers at 80 bytes, which can leave half a token.
_CUT_HEADING = re.compile(r"(@@ (?<=^@@ )[^@\n]* @@ )([^\n]{60,})$", re.MULTILINE)
_HEADING_BYTES = 77
_LAST_WORD = re.compile(r"[\w+/.=-]+\Z")


def unified(old: Sequence[str], new: Sequence[str], changes: Sequence[Hunk]) -> str:
    rows = [row for group in _groups(changes) for row in _rows(old, new, group)]
    return "".join(row if row.endswith(("\n", "\r")) else f"{row}\n\\ No newline at end of file\n" for row in rows)


def without_cut_words(hunks: str) -> str:
    def shorten(found: re.Match[str]) -> str:
        if len(found[2].encode(errors="replace")) < _HEADING_BYTES:
            return found[0]
        return found[1] + _LAST_WORD.sub("", found[2])

    return _CUT_HEADING.sub(shorten, hunks)


def with_keys_masked(hunks: str, sides: Iterable[Text]) -> str:
    """A hunk may lie inside a private key, which only the whole texts show."""
    secrets = {side.text[start:end] for side in sides for start, end in side.secrets}
    pieces, done = list[str](), 0
    for start, end in base64_runs(hunks, 0, len(hunks)) if secrets else ():
        if hunks[start:end] in secrets:
            pieces += (hunks[done:start], mask_of(hunks[start:end]))
            done = end
    return "".join([*pieces, hunks[done:]])


def _groups(changes: Sequence[Hunk]) -> list[list[Hunk]]:
    """Changes whose context would touch go in one hunk."""
    groups: list[list[Hunk]] = []
    for hunk in changes:
        if groups and hunk.old.start - groups[-1][-1].old.stop <= 2 * _CONTEXT:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _rows(old: Sequence[str], new: Sequence[str], group: list[Hunk]) -> list[str]:
    first, last = group[0], group[-1]
    lead, trail = min(_CONTEXT, first.old.start), min(_CONTEXT, len(old) - last.old.stop)
    old_lines = range(first.old.start - lead, last.old.stop + trail)
    new_lines = range(first.new.start - lead, last.new.stop + trail)
    rows = [f"@@ -{_numbers(old_lines)} +{_numbers(new_lines)} @@\n"]
    done = old_lines.start
    for hunk in group:
        rows += [f" {line}" for line in old[done : hunk.old.start]]
        rows += [f"-{old[line]}" for line in hunk.old]
        rows += [f"+{new[line]}" for line in hunk.new]
        done = hunk.old.stop
    return rows + [f" {line}" for line in old[done : old_lines.stop]]


def _numbers(lines: range) -> str:
    return f"{lines.start + 1},{len(lines)}" if lines else f"{lines.start},0"
