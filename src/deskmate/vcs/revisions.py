"""From what a client types to commit ids. Nothing else of a revision reaches git's command line."""

import difflib
import os
import re
from typing import NamedTuple

from deskmate.base.errors import BadInput, NotFound
from deskmate.vcs.repository import Repository

_LIMIT = 1000
_WITH_PATH = re.compile(r"((?:[^:{]|\{[^}]*\})*):(.+)", re.DOTALL)
_TRUNKS = ("main", "master", "trunk", "develop")
_BRANCHES = ("refs/heads", "refs/remotes")
_REMOTES = ("refs/remotes/origin/", "refs/remotes/upstream/")


class RevisionRange(NamedTuple):
    """`A..B` or `A...B`, as commit ids."""

    old: str
    new: str
    symmetric: bool  # three dots


class Base(NamedTuple):
    """The branch that work is compared with."""

    name: str
    tip: str
    fork: str  # the merge base with HEAD


def split_path(text: str) -> tuple[str, str | None]:
    """`REV:path`. With nothing before the colon it is the index."""
    if re.match(r":[0-3]:", text):
        raise BadInput("for a side of a conflict give HEAD:path or MERGE_HEAD:path, and for the staged file :path")
    found = _WITH_PATH.fullmatch(_checked(text))
    return (found[1], found[2]) if found else (text, None)


async def find_commit(repository: Repository, text: str) -> str | None:
    """Never a blob or a tree, which have no path for the policy to judge."""
    asked = os.fsencode(_checked(text).strip()) + b"\n"
    match (await repository.read("cat-file", "--batch-check=%(objecttype) %(objectname)", stdin=asked)).split():
        case [b"commit", found] if found not in (b"missing", b"ambiguous"):
            return found.decode()
        case [b"tag", found] if found not in (b"missing", b"ambiguous"):
            # Only now: after a name with `@{`, git would read the suffix as part of a date.
            return await find_commit(repository, found.decode() + "^{commit}")
    return None


async def commit_of(repository: Repository, text: str) -> str:
    if found := await find_commit(repository, text):
        return found
    if text.startswith("HEAD") and not await find_commit(repository, "HEAD"):
        raise NotFound("this branch has no commits yet")
    near = difflib.get_close_matches(text, await ref_names(repository), 3)
    hint = f"Did you mean {', '.join(near)}?" if near else "Give a commit, branch or tag; for a file, REV:path."
    raise NotFound(f"{text} names no commit. {hint}")


async def range_of(repository: Repository, text: str) -> RevisionRange | None:
    """None if the text is one revision."""
    old, dots, new = _checked(text).partition("..." if "..." in text else "..")
    if not dots:
        return None
    return RevisionRange(
        await commit_of(repository, old or "HEAD"), await commit_of(repository, new or "HEAD"), dots == "..."
    )


async def fork_point(repository: Repository, *commits: str) -> str:
    if found := await repository.answer("merge-base", *commits):
        return found
    where = " in this shallow clone; fetch more history" if repository.shallow else ""
    raise NotFound(f"there is no merge base: the branches have no commit in common{where}")


async def base_of(repository: Repository, head: str, given: str) -> Base:
    """Without `given`, the default branch: its local or its remote side, whichever this branch left last."""
    if given:
        tip = await commit_of(repository, given)
        return Base(given, tip, await fork_point(repository, head, tip))
    listing = await repository.read("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *_BRANCHES)
    refs = {ref: (tip, link) for ref, tip, link in (line.split(" ") for line in _lines(listing))}
    declared = [refs[ref][1].split("/", 3)[-1] for ref in (f"{remote}HEAD" for remote in _REMOTES) if ref in refs]
    current = await repository.answer("symbolic-ref", "-q", "HEAD")
    configured = await repository.answer("config", "init.defaultBranch")
    for name in (*declared, *_TRUNKS[:2], configured, *_TRUNKS[2:]):
        if sides := [ref for folder in ("refs/heads/", *_REMOTES) if (ref := f"{folder}{name}") in refs]:
            sides = [ref for ref in sides if ref != current] or sides
            fork = await fork_point(repository, head, *(refs[ref][0] for ref in sides))
            forks = {ref: await repository.answer("merge-base", head, refs[ref][0]) for ref in sides}
            ref = next((ref for ref in sides if forks[ref] == fork), sides[0])
            return Base(ref.split("/", 2)[2], refs[ref][0], fork)
    raise NotFound("no default branch was found")


async def ref_names(repository: Repository) -> list[str]:
    """Branches and tags, the most recent first."""
    arguments = ("for-each-ref", "--sort=-creatordate", "--format=%(refname:lstrip=2)", *_BRANCHES, "refs/tags")
    return [name for name in _lines(await repository.read(*arguments)) if not name.endswith("/HEAD")]


def _lines(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\n")[:-1]


def _checked(text: str) -> str:
    if text.lstrip().startswith("-"):
        raise BadInput("a revision cannot start with a dash; give a commit, branch, tag or range such as main...HEAD")
    if len(text) > _LIMIT or re.search(r"[\0\n\r]", text):
        raise BadInput(f"a revision is one line of at most {_LIMIT} characters")
    return text
