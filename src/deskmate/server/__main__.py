"""The server process. It detaches, takes the root's lock, and tells whoever launched it how that went."""

import argparse
import contextlib
import gc
import logging.handlers
import os
import sys

from filelock import FileLock, Timeout

from deskmate.base.errors import DeskmateError
from deskmate.server.allocator import share_one_arena
from deskmate.wire.home import state_folder


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("root")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    if sys.platform != "win32" and os.fork():  # so that the launcher has no child to reap or to take down with it
        os._exit(0)

    folder = state_folder(options.root)
    lock = FileLock(os.path.join(folder, "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _report("locked")
        return
    handler = logging.handlers.RotatingFileHandler(os.path.join(folder, "server.log"), maxBytes=1 << 20, backupCount=1)
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("bs4").setLevel(logging.ERROR)
    _raise_file_limit()
    share_one_arena()

    gc.disable()  # until the imports are done, which it slows by a fifth
    import asyncio

    from deskmate.server.lifetime import serve

    try:
        asyncio.run(serve(options.root, options.port, lambda: _report("listening")))
    except DeskmateError as error:
        _report(str(error))


def _report(verdict: str) -> None:
    """Say it and let go of the launcher's pipe. Whatever is printed later goes to the log."""
    with contextlib.suppress(OSError):
        os.write(1, verdict.encode(errors="replace"))
    os.dup2(2, 1)


def _raise_file_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))


main()
