"""Keeping a command from creating a file. Only what exists can be made read-only, so an empty folder holds the name.

Git takes no notice of an empty folder, and `rmdir` cannot harm a file that the user has put there since.
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator

# Blocks until our end of the pipe closes, which the kernel does even if we are killed.
_REMOVER = 'read _; exec rmdir -- "$0"'


class Placeholder:
    """Holds a path for as long as any command needs it held."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._holders = 0
        self._remover: subprocess.Popen[bytes] | None = None

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """The folder stays until the last holder has left."""
        self._remover = self._remover or subprocess.Popen(
            ["/bin/sh", "-c", _REMOVER, self._path],
            env={"PATH": os.defpath},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        with contextlib.suppress(OSError):
            os.mkdir(self._path)
        self._holders += 1
        try:
            yield
        finally:
            self._holders -= 1
            if not self._holders:
                self._remover.kill()
                self._remover.communicate()
                self._remover = None
                with contextlib.suppress(OSError):
                    os.rmdir(self._path)
