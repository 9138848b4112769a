"""Targets in the git tools, and `git blame`."""

from itertools import groupby

from deskmate.analysis.targets import Targets
from deskmate.text.wording import clip
from deskmate.tools.source import numbered
from deskmate.vcs.history import Commit
from deskmate.vcs.line_history import Blame, FileLines
from deskmate.vcs.repository import Repositories


def commit_row(commit: Commit) -> str:
    return f"{commit.short} {commit.date} {clip(commit.author, 60)}: {clip(commit.subject, 200)}"


async def locate(text: str, targets: Targets, repositories: Repositories) -> FileLines:
    target = await targets.resolve(text)
    if target.lines is None:
        target = await targets.declaration(target)
    pathspec = await repositories.select([target.path])
    if target.symbols:
        spans = [symbol.lines for symbol in target.symbols]
        lines = range(min(span.start for span in spans), max(span.stop for span in spans))
        return FileLines(pathspec, lines, target.symbols[0].label)
    if target.place:
        return FileLines(pathspec, range(target.place.line, target.place.line + 1))
    return FileLines(pathspec, target.lines)


def blame_text(blame: Blame, revision: str) -> str:
    document, lines, owners = blame
    if not lines:
        return f"{document.name} is empty"
    when = f" at {revision}" if revision else document.mark
    rows = [f"{document.name}:{lines.start + 1}-{lines.stop}{when}"]
    for owner, group in groupby(lines, owners.get):
        run = list(group)
        rows.append(commit_row(owner) if owner else "not committed")
        rows += numbered(map(document.masked.line, run), run[0])
    return "\n".join(rows)
