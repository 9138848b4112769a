"""Commits, branches, and who last changed each line."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from deskmate.vcs.records import RAW, parse
from deskmate.vcs.repository import Pathspec, Repository

# A record starts with a NUL, which no message can hold.
_FORMAT = "--format=%x00%H%x00%h%x00%P%x00%aN%x00%aI%x00%s%x00"
_BLAMED = re.compile(r"([0-9a-f]{40,64}) \d+ (\d+) (\d+)")


class Commit(NamedTuple):
    """A commit, as a log lists it."""

    id: str
    short: str
    parents: tuple[str, ...]
    author: str
    time: str  # ISO 8601, in the author's zone
    subject: str
    body: str = ""

    @property
    def date(self) -> str:
        return self.time[:10]


class Branch(NamedTuple):
    """A local or remote branch."""

    name: str
    remote: bool
    current: bool
    short: str
    date: str
    upstream: str
    track: str  # such as "ahead 1, behind 2", or "gone"
    worktree: str
    subject: str


async def log(
    selection: Pathspec, revisions: Sequence[str], limit: int, *, bodies: bool = False, follow: bool = False
) -> list[Commit]:
    """The newest first. `revisions` are made of commit ids."""
    paths = () if selection.pathspec == (".",) else selection.pathspec
    options = ["--follow"] if follow else []
    return await _commits(
        selection.repository, f"--max-count={limit}", *options, *revisions, "--", *paths, bodies=bodies
    )


async def log_of_lines(
    repository: Repository, revisions: Sequence[str], path: str, lines: range, limit: int
) -> list[Commit]:
    """Without the patches, which would follow the lines into files that are denied."""
    return await _commits(repository, f"--max-count={limit}", f"-L{lines.start + 1},{lines.stop}:{path}", *revisions)


async def former_path(repository: Repository, commit: str, path: str) -> str:
    """The name in that commit of a file of the index."""
    renames = parse(await repository.read("diff-index", "--cached", *RAW, "-M", "--diff-filter=R", commit, "--"))
    return next((r.old_path for r in renames if r.path == path and repository.access(r.old_path) == "open"), path)


async def describe(repository: Repository, commit: str) -> Commit:
    return (await _commits(repository, "--max-count=1", commit, "--", bodies=True))[0]


async def count_commits(repository: Repository, *revisions: str) -> int:
    return int(await repository.read("rev-list", "--count", *revisions, "--", fixed=True))


async def current_branch(repository: Repository) -> str | None:
    """None if HEAD is detached."""
    ref = await repository.answer("symbolic-ref", "-q", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


async def branches(repository: Repository) -> list[Branch]:
    """The most recent first."""
    atoms = ["refname", "symref", "HEAD", "objectname:short", "committerdate:short", "upstream:short"]
    atoms += ["upstream:track,nobracket", "worktreepath", "subject"]
    layout = "--format=" + "".join(f"%00%({atom})" for atom in atoms)
    output = await repository.read("for-each-ref", "--sort=-committerdate", layout, "refs/heads", "refs/remotes")
    return [
        Branch(ref.split("/", 2)[2], ref.startswith("refs/remotes/"), mark == "*", *rest)
        for ref, link, mark, *rest in _records(os.fsdecode(output), len(atoms))
        if not link
    ]


async def blame(repository: Repository, commit: str, path: str, lines: range) -> dict[int, Commit]:
    """By 0-based line, as git counts them in that commit. No text comes this way."""
    span = f"-L{lines.start + 1},{lines.stop}"
    output = await repository.read("blame", "--incremental", "--no-textconv", span, commit, "--", path)
    facts: dict[str, dict[str, str]] = {}
    owners: dict[int, str] = {}
    about: dict[str, str] = {}
    for line in output.decode(errors="replace").split("\n"):
        if found := _BLAMED.fullmatch(line):
            about, first = facts.setdefault(found[1], {}), int(found[2]) - 1
            owners |= dict.fromkeys(range(first, first + int(found[3])), found[1])
        else:
            key, _, about[key] = line.partition(" ")
    commits = {
        id: Commit(id, id[:9], (), about["author"], _time(about["author-time"], about["author-tz"]), about["summary"])
        for id, about in facts.items()
    }
    return {line: commits[id] for line, id in owners.items()}


async def stashes(repository: Repository) -> list[str]:
    """Their messages, the newest first."""
    output = await repository.answer("log", "--walk-reflogs", "--format=%gs", "refs/stash", "--")
    return output.split("\n") if output else []


async def _commits(repository: Repository, *arguments: str, bodies: bool = False) -> list[Commit]:
    layout = _FORMAT + ("%b" if bodies else "")
    output = await repository.read("log", "--no-patch", "--no-ext-diff", "--no-textconv", layout, *arguments)
    return [
        Commit(id, short, tuple(parents.split()), author, time, subject, body.strip())
        for id, short, parents, author, time, subject, body in _records(output.decode(errors="replace"), 7)
    ]


def _records(output: str, width: int) -> list[list[str]]:
    items = [item.removesuffix("\n") for item in output.split("\0")[1:]]
    return [items[start : start + width] for start in range(0, len(items), width)]


def _time(seconds: str, zone: str) -> str:
    shift = timedelta(hours=int(zone[:-2]), minutes=int(zone[0] + zone[-2:]))
    return f"{datetime.fromtimestamp(int(seconds), UTC) + shift:%Y-%m-%dT%H:%M:%S}{zone[:-2]}:{zone[-2:]}"
