"""As `worker.py`, but the process stays for the next call, which spares it the import of a heavy library."""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar, cast

from deskmate.base.errors import TooLarge
from deskmate.base.outcomes import attempt, outcome
from deskmate.base.processes import Child
from deskmate.system.processes import limit_this_process

T = TypeVar("T")
MEMORY_LIMIT = 2 << 30
_KEPT_MEMORY = 400_000_000
_KEPT_SECONDS = 300
_AT_ONCE = 4
_LENGTH = 8  # bytes before each message


class KeptWorkers:
    """Runs functions in other processes, and keeps one of those for a while, unless it has grown large."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._idle: tuple[Child, asyncio.TimerHandle] | None = None

    async def aclose(self) -> None:
        self._dismiss()

    async def run(self, work: Callable[[], T], what: str, seconds: int) -> T:
        """`work` is a partial of a module's function. `what` starts any error. Cancellation ends the process."""
        async with self._slots:
            child, reply = self._take() or await _start(), b""
            try:
                async with asyncio.timeout(seconds):
                    reply = await _exchange(child.process, pickle.dumps(work))
            except TimeoutError:
                raise TooLarge(f"{what} was stopped at the limit of {seconds} s") from None
            finally:
                if reply and not self._idle and _is_small(child.process.pid):
                    self._idle = child, asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._dismiss)
                else:
                    child.close()
        return cast(T, outcome(reply, what, MEMORY_LIMIT))

    def _take(self) -> Child | None:
        if not self._idle:
            return None
        (child, timer), self._idle = self._idle, None
        timer.cancel()
        if child.process.returncode is None:
            return child
        child.close()
        return None

    def _dismiss(self) -> None:
        if child := self._take():
            child.close()


async def _start() -> Child:
    argv = [sys.executable, "-P", "-m", __name__]
    return await Child.start(argv, cwd=os.path.dirname(sys.executable), env=os.environ, stderr=subprocess.DEVNULL)


def _is_small(pid: int) -> bool:
    import psutil

    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss < _KEPT_MEMORY
    return False


async def _exchange(process: asyncio.subprocess.Process, request: bytes) -> bytes:
    """Empty if the process died."""
    assert process.stdin and process.stdout
    process.stdin.write(len(request).to_bytes(_LENGTH) + request)
    try:
        return await process.stdout.readexactly(int.from_bytes(await process.stdout.readexactly(_LENGTH)))
    except asyncio.IncompleteReadError:
        return b""


def _serve() -> None:
    limit_this_process(0, MEMORY_LIMIT)  # it needs no alarm, since it ends with the server
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # what a library prints is no reply
        while length := sys.stdin.buffer.read(_LENGTH):
            reply = attempt(sys.stdin.buffer.read(int.from_bytes(length)))
            replies.write(len(reply).to_bytes(_LENGTH) + reply)
            replies.flush()


if __name__ == "__main__":
    _serve()
