"""Where the content of denied files lies under other names: before a rename, after one, or as a copy."""

import asyncio
import os
from collections.abc import Iterable, Sequence

from deskmate.base.tasks import gather
from deskmate.documents.stamps import stamp_of
from deskmate.vcs.names import fields
from deskmate.vcs.records import RAW, DiffRecord, parse
from deskmate.vcs.repository import Repository
from deskmate.vcs.revisions import find_commit

HISTORY_LIMIT = 5000
_RENAME_HOPS = 8
_LISTINGS_KEPT = 64
_PATHS_A_RUN = 500


async def denied_blobs(repository: Repository, commits: Iterable[str]) -> set[str]:
    """The ids of denied files in the index, HEAD and these commits, and of their earlier versions under any name."""
    listing = asyncio.ensure_future(_denied_in_index(repository))
    try:
        head = await find_commit(repository, "HEAD")
        trees = await gather(_denied_in(repository, commit) for commit in {head, *commits} if commit)
        files = {file for found in (*trees, await listing) for file in found}
    finally:
        listing.cancel()
    blobs = {blob for _, blob in files}
    if head and files:
        blobs |= await _versions(repository, head, sorted({path for path, _ in files}))
    return {blob for blob in blobs if blob.strip("0")} - {repository.empty_blob}


async def copies_of_denied(
    repository: Repository, diff: Sequence[str], old: str, records: list[DiffRecord]
) -> set[str]:
    """Of the files that a diff adds, those that git takes for a changed copy of a denied one."""
    added = [record.path for record in records if record.code == "A" and not repository.denied(record.path)]
    if not added or not (sources := [path for path, _ in await _denied_in(repository, old)]):
        return set()
    command, *sides = diff
    runs = await gather(
        repository.read(command, *RAW, "-C", "--find-copies-harder", *sides, "--", *originals, *copies)
        for originals in batches(sources)
        for copies in batches(added)
    )
    found = (record for output in runs for record in parse(output))
    return {record.path for record in found if repository.denied(record.old_path) and _has_text(repository, record)}


def batches(paths: Sequence[str]) -> list[Sequence[str]]:
    """Few enough for a command line."""
    return [paths[start : start + _PATHS_A_RUN] for start in range(0, len(paths), _PATHS_A_RUN)]


def _has_text(repository: Repository, record: DiffRecord) -> bool:
    return record.old_blob != repository.empty_blob


async def _denied_in(repository: Repository, commit: str) -> list[tuple[str, str]]:
    return await _denied_files(repository, commit, ("ls-tree", "-rz", commit), blob_field=2)


async def _denied_in_index(repository: Repository) -> list[tuple[str, str]]:
    stamp = stamp_of(os.path.join(repository.layout.git_dir, "index"))
    state = stamp if stamp and stamp.vouches_for(stamp) else None
    return await _denied_files(repository, state, ("ls-files", "--stage", "-z"), blob_field=1)


async def _denied_files(
    repository: Repository, key: object, command: tuple[str, ...], blob_field: int
) -> list[tuple[str, str]]:
    """Their paths and blobs. The answer is kept under the key, if there is one: judging every path is slow."""
    known = repository.denied_files
    if key in known:
        return known[key]
    listed = (record.split("\t", 1) for record in fields(await repository.read(*command)))
    files = [(path, about.split()[blob_field]) for about, path in listed if repository.denied(path)]
    if len(known) >= _LISTINGS_KEPT:
        known.clear()
    if key:
        known[key] = files
    return files


async def _versions(repository: Repository, head: str, paths: list[str]) -> set[str]:
    blobs: set[str] = set()
    walks = [(head, paths)]
    for _ in range(_RENAME_HOPS):
        earlier = []
        for tip, names in walks:
            commits = await repository.read("rev-list", f"--max-count={HISTORY_LIMIT}", tip, fixed=True)
            records = [r for batch in batches(names) for r in await _changes(repository, commits, "--", *batch)]
            blobs.update(blob for record in records for blob in (record.old_blob, record.blob))
            if births := "".join(sorted({f"{record.commit}\n" for record in records if record.code == "A"})):
                renames = await _changes(repository, births.encode(), "-M", "--diff-filter=R")
                earlier += [
                    (f"{record.commit}^", [record.old_path])
                    for record in renames
                    if record.path in names and record.old_path not in names and _has_text(repository, record)
                ]
        walks = earlier
    return blobs


async def _changes(repository: Repository, commits: bytes, *more: str) -> list[DiffRecord]:
    return parse(await repository.read("diff-tree", "--stdin", "-r", "--root", *RAW, *more, stdin=commits, fixed=True))
