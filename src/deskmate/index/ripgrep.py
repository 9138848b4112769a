"""Running ripgrep. What it reports has not yet passed the path policy."""

import asyncio
import os
import re
import subprocess
from collections.abc import Collection, Iterable, Iterator, Sequence

from deskmate.base.errors import BadInput, DeskmateError
from deskmate.base.processes import kill_group, run, shipped_program
from deskmate.index.matches import MatchReader
from deskmate.masking import private_keys, remember_keys
from deskmate.masking.masks import FILE_PATTERN
from deskmate.settings.source import Root
from deskmate.system.processes import ARGUMENT_BYTES
from deskmate.wire.roots import repository_of

_KEY_BLOCKS = ("--after-context=120", "--max-count=200", "--max-columns=8000")
_WORTH_THREADS = 200
_CHUNK = 1 << 18
_AS_TEXT = ("--text", "--no-mmap", "--no-ignore")  # ignore files never apply to named files, but would be read
_PIPED = ("--text", "--encoding=none", "--no-filename")
_WITH_LINES = ("--line-number", "--column", "--no-heading")

# Bytes that are not UTF-8, a CR that ends a line by itself, or a line that may declare another encoding.
_MISREAD = (
    r"(?-u)[\xC0\xC1\xF5-\xFF]|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF])(?:[^\x80-\xBF]|$)"
    r"|(?:^|[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF])[\x80-\xBF]|\r."
    r"|^[ \t\f]*#.*coding[:=][ \t]*(?:[0-9A-TV-Za-tv-z]|[Uu][^Tt]|[Uu][Tt][Ff][-_]?7)"
)
_BOM = r"(?-u)^\xEF\xBB\xBF"


class Ripgrep:
    """The ripgrep that is installed with us, a few processes at a time."""

    def __init__(self, root: Root) -> None:
        self._root = root
        self._program = shipped_program("rg")
        self._slots = asyncio.Semaphore(8)

    async def over_tree(self, options: Sequence[str]) -> bytes:
        """Hidden files count; ignored ones, binary ones and links do not."""
        outside_git = [] if repository_of(self._root.path) else ["--no-require-git", "--no-ignore-parent"]
        return await self._run([*options, *outside_git, "--hidden", "--glob=!.git", "--", self._root.path])

    async def over_files(self, options: Sequence[str], paths: Collection[str]) -> bytes:
        threads = ["--threads=1"] if len(paths) < _WORTH_THREADS else []
        options = [*options, *threads, *_AS_TEXT, "--with-filename", "--"]
        return b"".join([await self._run([*options, *batch]) for batch in _batches(paths)])

    async def read_files(self, options: Sequence[str], paths: Sequence[str], reader: MatchReader) -> None:
        """Their matching lines, in order, until the reader is full."""
        names = "--with-filename" if reader.named else "--no-filename"
        for batch in _batches(paths):
            if not reader.full:  # with more threads, each file's whole output would be held back
                await self._stream([*options, "--threads=1", *_AS_TEXT, names, "--", *batch], b"", reader)

    async def read_text(self, options: Sequence[str], text: bytes, reader: MatchReader) -> None:
        await self._stream([*options, *_PIPED, "--", "-"], text, reader)

    async def matching(self, options: Sequence[str], paths: Collection[str]) -> set[str]:
        """Those of the files that have a match. Short names are quicker to pass and to open."""
        top = os.path.join(self._root.path, "")
        names = {path.removeprefix(top): path for path in paths}
        if "-" in names:  # which would mean the standard input
            names[top + "-"] = names.pop("-")
        return {names[name] for name in paths_in(await self.over_files(["-l", *options], names))}

    async def over_text(self, options: Sequence[str], text: bytes) -> bytes:
        return await self._run([*options, *_PIPED, "--", "-"], text)

    async def not_plain(self, paths: Collection[str]) -> set[str]:
        """The files that are not plain UTF-8."""
        return await self.matching(["--encoding=none", "-e", _MISREAD, "-e", _BOM], paths)

    async def misread(self, paths: Collection[str], *, or_nul: bool = False) -> set[str]:
        """The files whose text or lines it gets wrong. It also gives up at a NUL, unless the file is named."""
        return await self.matching(["-e", rf"{_MISREAD}|\x00" if or_nul else _MISREAD], paths)

    async def with_secrets(self, paths: Collection[str]) -> set[str]:
        """At least the files that hold a secret. The keys among them are masked from now on, wherever they appear."""
        found = await self.matching(["-e", FILE_PATTERN], paths)
        blocks = await self.over_files([*_KEY_BLOCKS, "-e", private_keys.FILE_PATTERN], found)
        await asyncio.to_thread(remember_keys, blocks.decode(errors="replace"))
        return found

    async def secret_offsets(self, path: str) -> Iterator[int]:
        """In bytes: at least where each token, and each end of a key, is in a file."""
        options = ["--byte-offset", "--only-matching", "--no-filename", "-e", FILE_PATTERN]
        output = await self._run([*options, *_AS_TEXT, "--", path])
        return (int(found[0]) for found in re.finditer(rb"^\d+(?=:)", output, re.MULTILINE))

    async def read_well(self) -> set[str]:
        """The files that `over_tree` gets right, and hold no secret. At a NUL it gives up, and prints no count."""
        output = await self.over_tree(
            ["--count", "--include-zero", "--max-count=1", "-e", _MISREAD, "-e", FILE_PATTERN]
        )
        counts = await asyncio.to_thread(counts_in, output)
        return {path for path, number in counts.items() if not number}

    async def _stream(self, options: Sequence[str], stdin: bytes, reader: MatchReader) -> None:
        """A bad pattern gives no lines, and no error."""
        async with self._slots:
            try:
                process = await asyncio.create_subprocess_exec(
                    *self._argv([*_WITH_LINES, *options]),
                    cwd=self._root.path,
                    stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                    limit=_CHUNK,
                )
            except OSError as error:
                raise self._not_started(error) from None
            assert process.stdout
            try:
                if process.stdin:
                    process.stdin.write(stdin)
                    process.stdin.close()
                while not reader.full and (chunk := await process.stdout.read(_CHUNK)):
                    reader.feed(chunk)
                if not reader.full:
                    _check_status(await process.wait())
            finally:
                if process.returncode is None:
                    kill_group(process)
                await process.stdout.read()  # else its pipe would stay open

    def _argv(self, options: Sequence[str]) -> list[str]:
        return [self._program, "--no-config", "--no-messages", "--null", *options]

    def _not_started(self, error: OSError) -> DeskmateError:
        return DeskmateError(f"cannot run ripgrep ({self._program}): {error.strerror}")

    async def _run(self, options: Sequence[str], stdin: bytes = b"") -> bytes:
        async with self._slots:
            try:
                done = await run(self._argv(options), cwd=self._root.path, stdin=stdin)
            except OSError as error:
                raise self._not_started(error) from None
        if done.status == 2 and done.stderr:  # with --no-messages, only a bad pattern is reported
            raise BadInput(done.stderr.decode(errors="replace").removeprefix("rg: ").split("\n\n")[0].strip()[:1000])
        _check_status(done.status)
        return done.stdout


def _check_status(status: int) -> None:
    if status not in (0, 1, 2):
        raise DeskmateError(f"ripgrep ended with status {status}; ask again")


def _batches(paths: Iterable[str]) -> Iterator[list[str]]:
    """As many as fit on one command line."""
    batch, length = list[str](), 0
    for path in paths:
        batch.append(path)
        length += len(path) + 1
        if length > ARGUMENT_BYTES:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def paths_in(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")) - {""}


def counts_in(output: bytes) -> dict[str, int]:
    return {found[1]: int(found[2]) for found in re.finditer(r"([^\0]+)\0(\d+)\r?\n", os.fsdecode(output))}
