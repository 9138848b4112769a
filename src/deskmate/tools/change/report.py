"""The answer to a change: what happened to each file, a short diff, and the errors that came and went."""

from bisect import bisect_left
from collections.abc import Sequence

from deskmate.base.request_context import edit_id
from deskmate.documents.plan import FileChange
from deskmate.edits.editing import Outcome
from deskmate.edits.verdict import CheckResult
from deskmate.lsp.values import Problem
from deskmate.masking.private_keys import mentions_key
from deskmate.settings.source import Root
from deskmate.text.positions import Text
from deskmate.text.wording import clip, count
from deskmate.tools.budget import leading, room_after

_FILES_BUDGET = 4500
_DRY_RUN_BUDGET = 20_000
_ERRORS_BUDGET = 3000
_FIXED_BUDGET = 600
_DIFF_LINES = 12
_WIDTH = 160


def report(outcome: Outcome, root: Root, notes: Sequence[str] = (), *, undoes: int = 0) -> str:
    files = outcome.files
    if not files and not outcome.id and not outcome.dry_run:
        return "\n".join(["nothing changed: there was nothing to do", *notes])
    added = sum(len(hunk.new) for file in files for hunk in file.hunks)
    removed = sum(len(hunk.old) for file in files for hunk in file.hunks)
    title = "dry run, nothing changed" if outcome.dry_run else f"edit {outcome.id}"
    title = f"undid {edit_id(undoes)} (as {outcome.id})" if undoes and outcome.id else title
    lines = [f"{title}: {count(len(files), 'file')}, +{added} -{removed}", *notes, *_files(outcome, root)]
    lines += [f"not saved: {error}" for error in outcome.save_errors]
    return "\n".join(lines + _verdict(outcome.verdict, root, bool(files)))


def _files(outcome: Outcome, root: Root) -> list[str]:
    """Diffs get shorter, and then go, before any file is left out."""
    files = sorted(outcome.files, key=lambda file: file.path not in outcome.unsaved)
    heads = [_head(file, root, outcome) for file in files]
    budget = _DRY_RUN_BUDGET if outcome.dry_run else _FILES_BUDGET
    if sum(map(len, heads)) < budget:
        for limit in (200, _DIFF_LINES, 2) if outcome.dry_run else (_DIFF_LINES, 2):
            if lines := _with_diffs(heads, files, limit, budget):
                return lines
    return leading(heads, len(heads), budget, lambda left: f"and {count(left, 'more file')}")


def _with_diffs(heads: list[str], files: list[FileChange], limit: int, budget: int) -> list[str]:
    """Empty as soon as it is clear that they do not fit, since each diff costs a search of its file for secrets."""
    lines: list[str] = []
    room = room_after(heads, budget)
    for head, file in zip(heads, files, strict=True):
        diff = _diff(file, limit)
        room = room_after(diff, room)
        if room < 0:
            return []
        lines += [head, *diff]
    return lines


def _head(file: FileChange, root: Root, outcome: Outcome) -> str:
    name, would = root.relative(file.path), "would be " if outcome.dry_run else ""
    if not file.new_path:
        return f"{name} {would}deleted"
    if not file.old_path:
        return f"{name} {would}created and saved"
    name += f":{file.hunks[0].new.start + 1}" if file.hunks else ""
    if file.old_path != file.new_path:
        return f"{name} {would}moved from {root.relative(file.old_path)} and saved"
    if file.path in outcome.autosaving:
        return f"{name} {would}in the editor's buffer, which autosave writes to disk with what the user has typed"
    if file.path in outcome.unsaved:
        return f"{name} {would}unsaved: in the editor's buffer only; the disk still has the old text"
    return f"{name} {would}saved"


def _diff(file: FileChange, limit: int) -> list[str]:
    """None for a file that comes or goes whole: the agent knows what is in it."""
    if not file.old_path or not file.new_path or not file.hunks:
        return []
    old, new = _shown(file.before or ""), _shown(file.after or "")
    lines: list[str] = []
    shown = 0
    for hunk in file.hunks:
        if shown >= limit:
            break
        column = _first_difference(old.line(hunk.old[0]), new.line(hunk.new[0])) if hunk.old and hunk.new else 0
        lines += [f"@@ {hunk.new.start + 1}"] if shown else []
        room = max(1, (limit - shown) // 2) if hunk.old and hunk.new else limit - shown
        for sign, source, numbers in (("-", old, hunk.old[:room]), ("+", new, hunk.new[:room])):
            lines += (sign + clip(source.line(number), _WIDTH, column) for number in numbers)
            shown += len(numbers)
    more = sum(len(hunk.old) + len(hunk.new) for hunk in file.hunks) - shown
    if more:
        lines.append(f"({count(more, 'more changed line')})")
    return lines


def _shown(text: str) -> Text:
    """Tokens are masked line by line on the way out. Only a key needs a scan of the whole file."""
    return Text(text).masked if mentions_key(text) else Text(text)


def _first_difference(one: str, other: str) -> int:
    """By bisection, since a line may have millions of characters. 0 if one line only goes on from the other."""
    length = min(len(one), len(other))
    column = bisect_left(range(length), True, key=lambda index: not one.startswith(other[: index + 1]))
    return column if column < length else 0


def _verdict(verdict: CheckResult, root: Root, changed: bool) -> list[str]:
    lines = []
    if verdict.checked:
        head = count(len(verdict.new), "new error") if verdict.new else "no new errors"
        old = count(verdict.old, "old one") + (" nearby" if verdict.is_nearby else "")
        lines.append(head + (f" ({old} not shown)" if verdict.old else ""))
        lines += new_error_lines(verdict, root)
        if verdict.fixed:
            lines += [
                f"{count(len(verdict.fixed), 'error')} fixed",
                *_errors(verdict.fixed, root, "was ", _FIXED_BUDGET),
            ]
    elif verdict.parsed:
        lines.append(count(len(verdict.new), "new error") if verdict.new else "no new errors (syntax only)")
        lines += new_error_lines(verdict, root)
    elif changed and not verdict.unchecked:
        lines.append("not checked: no language server for this kind of file")
    return lines + [f"not checked: {gap}" for gap in verdict.unchecked[:5]]


def new_error_lines(verdict: CheckResult, root: Root) -> list[str]:
    return _errors(verdict.new, root, "", _ERRORS_BUDGET)


def _errors(problems: list[Problem], root: Root, prefix: str, budget: int) -> list[str]:
    rows = [f"{prefix}{root.relative(p.path)}:{p.line + 1} {clip(p.message, 240)}" for p in problems[:200]]
    advice = "" if prefix else "; `diagnostics` lists every error"
    return leading(rows, len(problems), budget, lambda left: f"and {left} more{advice}")
