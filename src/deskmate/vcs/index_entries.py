"""Reading and writing entries of the index, or of a scratch copy of it."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from deskmate.base.errors import Refused, TooLarge
from deskmate.base.tasks import gather
from deskmate.vcs.command import BLOB_LIMIT
from deskmate.vcs.denied import batches
from deskmate.vcs.names import fields, null_separated
from deskmate.vcs.repository import Repository
from deskmate.vcs.writing import GitWriter


class IndexEntry(NamedTuple):
    """A file as git records it."""

    mode: str
    blob: str


@contextlib.contextmanager
def scratch_index(repository: Repository) -> Iterator[str]:
    """A copy keeps the files' times and the marks of a sparse checkout."""
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(os.path.join(repository.layout.git_dir, "index"), copy)
        yield copy


async def staged_entries(repository: Repository, paths: Sequence[str]) -> dict[str, IndexEntry]:
    outputs = await gather(repository.read("ls-files", "--stage", "-z", "--", *batch) for batch in batches(paths))
    records = (record.split("\t", 1) for output in outputs for record in fields(output))
    return {path: IndexEntry(*about.split()[:2]) for about, path in records}


async def tree_entry(repository: Repository, tree: str, path: str) -> IndexEntry | None:
    for record in fields(await repository.read("ls-tree", "-z", tree, "--", path, fixed=True)):
        mode, _, blob = record.partition("\t")[0].split()
        return IndexEntry(mode, blob)
    return None


async def working_entry(writer: GitWriter, repository: Repository, path: str) -> IndexEntry | None:
    """What `git add` would stage, with the user's filters and line ends."""
    if not os.path.lexists(repository.absolute(path)):
        return None
    with scratch_index(repository) as index:
        await writer.run(repository, "update-index", "--add", "--", path, index=index)
        listing = await writer.run(repository, "ls-files", "--stage", "--", f":(literal){path}", index=index)
    return IndexEntry(*listing.splitlines()[-1].split()[:2])


async def content_of(repository: Repository, entry: IndexEntry | None, path: str) -> bytes:
    if not entry:
        return b""
    if not entry.mode.startswith("100"):
        raise Refused(f"{repository.name(path)} is not a plain file, so it can be staged only whole")
    if int(await repository.read("cat-file", "-s", entry.blob, fixed=True)) > BLOB_LIMIT:
        raise TooLarge(f"{repository.name(path)} is over 8 MiB, so it can be staged only whole")
    return await repository.read("cat-file", "blob", entry.blob, fixed=True)


async def store_blob(writer: GitWriter, repository: Repository, data: bytes) -> str:
    return (await writer.run(repository, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)).split()[-1]


async def set_entries(
    writer: GitWriter, repository: Repository, entries: Mapping[str, IndexEntry | None], index: str = ""
) -> None:
    """None removes one."""
    absent = IndexEntry("0", "0" * len(repository.empty_blob))
    records = [f"{' '.join(entry or absent)}\t{path}" for path, entry in entries.items()]
    if records:
        await writer.run(repository, "update-index", "-z", "--index-info", stdin=null_separated(records), index=index)
