"""Running one function in a process of its own, so that hostile input can neither crash the server nor bloat it.

The function, its arguments and its result are pickled. It should import its heavy libraries itself, when called.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from typing import BinaryIO, TypeVar, cast

from deskmate.base.errors import TooLarge
from deskmate.base.outcomes import attempt, outcome
from deskmate.base.processes import kill_group
from deskmate.system.processes import limit_this_process

T = TypeVar("T")
MEMORY_LIMIT = 1 << 30
_AT_ONCE = 6


class Workers:
    """Runs functions in processes of their own."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def run(
        self,
        work: Callable[[], T],
        *,
        what: str,
        seconds: int,
        stdin: BinaryIO | None = None,
        env: Mapping[str, str] | None = None,
    ) -> T:
        """`work` is a partial of a module's function. It can read the file `stdin`. `what` starts any error."""
        try:
            async with self._slots, asyncio.timeout(seconds):
                output = await _exchange(pickle.dumps(work), seconds, stdin, env)
        except TimeoutError:
            raise TooLarge(f"{what} was stopped at the limit of {seconds} s") from None
        return cast(T, outcome(output, what, MEMORY_LIMIT))


async def _exchange(request: bytes, seconds: int, stdin: BinaryIO | None, env: Mapping[str, str] | None) -> bytes:
    # The request goes by the worker's stderr, which leaves stdin free for a file that it can seek in.
    with tempfile.TemporaryFile() as carrier:
        carrier.write(request)
        carrier.seek(0)
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", __name__, str(seconds + 5)),
            stdin=stdin or subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=carrier,
            env=env,
            process_group=0,  # in our session, since Linux shares time among sessions whatever their niceness
        )
    try:
        return (await process.communicate())[0]
    except BaseException:
        kill_group(process)
        raise


def _serve(seconds: int) -> None:
    with os.fdopen(os.dup(2), "rb") as request, os.fdopen(os.dup(1), "wb") as reply:
        silence = os.open(os.devnull, os.O_WRONLY)
        os.dup2(silence, 1)
        os.dup2(silence, 2)
        limit_this_process(seconds, MEMORY_LIMIT)
        reply.write(attempt(request.read()))
    os._exit(0)


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
