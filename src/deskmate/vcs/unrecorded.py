"""Work on disk that git would overwrite in silence, though it has no copy of it."""

import asyncio
import os
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from deskmate.base.errors import Refused
from deskmate.vcs.filters import LFS, filters_of
from deskmate.vcs.index_entries import scratch_index
from deskmate.vcs.names import fields, null_separated
from deskmate.vcs.repository import Repository
from deskmate.vcs.writing import GitWriter


async def check_nothing_in_the_way(repository: Repository, paths: Collection[str], kept: Collection[str] = ()) -> None:
    """`git stash` removes an untracked or ignored file that is at, above or below a path that it writes.

    `kept` are the untracked files that go into the stash.
    """
    known = {*fields(await repository.read("ls-files", "-z")), *kept}
    submodules = {path for path in paths if path in known and os.path.exists(repository.absolute(f"{path}/.git"))}

    def in_the_way() -> list[str]:
        return sorted({file for path in {*paths} - submodules for file in _files_at(repository, path)} - known)

    if files := await asyncio.to_thread(in_the_way):
        names = repository.names(files)
        raise Refused(f"git would delete {names} for good, which it does not track; move that out of the way first")


async def check_filters_keep_all(repository: Repository, paths: list[str], writer: GitWriter) -> None:
    """A clean filter may take out what its smudge filter does not put back, such as a token or a notebook's output."""
    drivers = await filters_of(repository, paths)
    filtered = (path for path, driver in drivers.items() if driver != LFS and repository.access(path) == "open")
    files = [path for path in filtered if _is_file(repository.absolute(path))]
    if not files:
        return
    names = null_separated(files)
    with scratch_index(repository) as index, tempfile.TemporaryDirectory() as copies:
        await writer.run(repository, "update-index", "--add", "-z", "--stdin", stdin=names, index=index)
        await writer.run(repository, "checkout-index", f"--prefix={copies}/", "-z", "--stdin", stdin=names, index=index)

        def differs(path: str) -> bool:
            return _lines(Path(repository.absolute(path))) != _lines(Path(copies, path))

        lossy = await asyncio.to_thread(list, filter(differs, files))
    if lossy:
        raise Refused(
            f"git would rewrite {repository.names(lossy)}, and lose for good what the filter {drivers[lossy[0]]} takes "
            "out; the user can run it in a shell"
        )


def _files_at(repository: Repository, path: str) -> Iterator[str]:
    """What has to go for a file to be put at this path."""
    parts = path.split("/")
    for end in range(1, len(parts) + 1):
        above = repository.absolute("/".join(parts[:end]))
        if os.path.islink(above) or os.path.isfile(above):
            yield "/".join(parts[:end])
            return
    for folder, _, names in os.walk(repository.absolute(path)):
        yield from (repository.path_of(os.path.join(folder, name)) for name in names)


def _is_file(path: str) -> bool:
    return os.path.isfile(path) and not os.path.islink(path)


def _lines(file: Path) -> bytes:
    """Git may change their ends by design."""
    return file.read_bytes().replace(b"\r\n", b"\n")
