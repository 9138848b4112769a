"""Running ripgrep. What it reports has not yet passed the path policy."""

import asyncio
import os
import re
from collections.abc import Collection, Sequence

from deskmate.base.errors import BadInput, DeskmateError
from deskmate.base.processes import run, shipped_program
from deskmate.settings.source import Root
from deskmate.wire.roots import repository_of

_ARGUMENT_BYTES = 200_000 if os.name == "posix" else 30_000
_WORTH_THREADS = 200

# Bytes that are not UTF-8, or a CR that ends a line by itself.
_MISREAD = (
    r"(?-u)[\xC0\xC1\xF5-\xFF]|(?:[\xC2-\xF4]|[\xE0-\xF4][\x80-\xBF])(?:[^\x80-\xBF]|$)"
    r"|(?:^|[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF])[\x80-\xBF]|\r."
)
_BOM = r"(?-u)^\xEF\xBB\xBF"


class Ripgrep:
    def __init__(self, root: Root) -> None:
        self._root = root
        self._program = shipped_program("rg")
        self._slots = asyncio.Semaphore(8)

    async def over_tree(self, options: Sequence[str]) -> bytes:
        """Hidden files count; ignored ones, binary ones and links do not."""
        outside_git = [] if repository_of(self._root.path) else ["--no-require-git", "--no-ignore-parent"]
        return await self._run([*options, *outside_git, "--hidden", "--glob=!.git", "--", self._root.path])

    async def over_files(self, options: Sequence[str], paths: Collection[str]) -> bytes:
        output, batch, length = [], list[str](), 0
        threads = ["--threads=1"] if len(paths) < _WORTH_THREADS else []
        options = [*options, *threads, "--no-ignore"]  # ignore files never apply to named files, but would be read
        for number, path in enumerate(paths, 1):
            batch.append(path)
            length += len(path) + 1
            if number == len(paths) or length > _ARGUMENT_BYTES:
                output.append(await self._run([*options, "--text", "--no-mmap", "--with-filename", "--", *batch]))
                batch, length = [], 0
        return b"".join(output)

    async def matching(self, options: Sequence[str], paths: Collection[str]) -> set[str]:
        """Those of the files that have a match. Short names are quicker to pass and to open."""
        top = os.path.join(self._root.path, "")
        names = {path.removeprefix(top): path for path in paths}
        if "-" in names:  # which would mean the standard input
            names[top + "-"] = names.pop("-")
        return {names[name] for name in paths_in(await self.over_files(["-l", *options], names))}

    async def over_text(self, options: Sequence[str], text: str) -> bytes:
        return await self._run([*options, "--text", "--encoding=none", "--", "-"], text.encode(errors="replace"))

    async def not_plain(self, paths: Collection[str]) -> set[str]:
        """The files that are not plain UTF-8."""
        return await self.matching(["--encoding=none", "-e", _MISREAD, "-e", _BOM], paths)

    async def misread(self, paths: Collection[str]) -> set[str]:
        """The files whose text or lines it gets wrong."""
        return await self.matching(["-e", _MISREAD], paths)

    async def read_well(self) -> set[str]:
        """The files that `over_tree` gets right. It gives up on a file at a NUL, and then prints no count."""
        counts = counts_in(await self.over_tree(["--count", "--include-zero", "--max-count=1", "-e", _MISREAD]))
        return {path for path, number in counts.items() if not number}

    async def _run(self, options: Sequence[str], stdin: bytes = b"") -> bytes:
        argv = [self._program, "--no-config", "--no-messages", "--null", *options]
        async with self._slots:
            try:
                done = await run(argv, cwd=self._root.path, stdin=stdin)
            except OSError as error:
                raise DeskmateError(f"cannot run ripgrep ({self._program}): {error.strerror}") from None
        if done.status == 2 and done.stderr:  # with --no-messages, only a bad pattern is reported
            raise BadInput(done.stderr.decode(errors="replace").removeprefix("rg: ").split("\n\n")[0].strip()[:1000])
        if done.status not in (0, 1, 2):
            raise DeskmateError(f"ripgrep ended with status {done.status}; ask again")
        return done.stdout


def paths_in(output: bytes) -> set[str]:
    return set(os.fsdecode(output).split("\0")) - {""}


def counts_in(output: bytes) -> dict[str, int]:
    return {os.fsdecode(path): int(number) for path, number in re.findall(rb"([^\0]+)\0(\d+)\r?\n", output)}
