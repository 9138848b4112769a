"""The shell that runs commands, and the pipe that takes their output."""

import contextlib
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

from deskmate.system import WINDOWS
from deskmate.system.paths import slashed


def posix_shell() -> str | None:
    """On Windows, the bash that comes with git. The one on PATH there leads into another system."""
    if not WINDOWS:
        return shutil.which("bash", path=os.defpath) or "/bin/sh"
    git = shutil.which("git")
    return shutil.which("bash", path=os.path.join(os.path.dirname(os.path.dirname(git)), "bin")) if git else None


def path_word(path: str) -> str:
    """A path, for a command that another program will run. On Windows that may be in bash, cmd or PowerShell.

    Each has its own quotes, so there the path is spelt to need none, if the disk has short names.
    """
    if WINDOWS:
        from deskmate.system.windows import short_path

        folder, name = os.path.split(path)
        for spelling in map(slashed, (path, os.path.join(short_path(folder), name))):
            if re.fullmatch(r"[\w:/.~-]+", spelling):
                return spelling
    return shlex.quote(slashed(path))


@contextlib.contextmanager
def output_pipe() -> Iterator[tuple[Any, BinaryIO]]:
    """An end that asyncio can read, and one that a child can write to."""
    if sys.platform == "win32":
        import msvcrt
        from asyncio import windows_utils

        handle, other = windows_utils.pipe(overlapped=(True, False))
        source, writer = windows_utils.PipeHandle(handle), msvcrt.open_osfhandle(other, 0)
    else:
        reader, writer = os.pipe()
        source = os.fdopen(reader, "rb", buffering=0)
    with source, open(writer, "wb", buffering=0) as sink:
        yield source, sink
