"""The server process. It detaches, takes the root's lock, and tells whoever launched it how that went."""

import argparse
import contextlib
import gc
import logging.handlers
import os
import shutil

from filelock import FileLock, Timeout

from deskmate.base.errors import DeskmateError
from deskmate.system.allocator import share_one_arena
from deskmate.system.processes import detach
from deskmate.wire.home import state_folder


class _Log(logging.handlers.RotatingFileHandler):
    """The log is also our standard error, and so cannot be renamed on every system."""

    def rotate(self, source: str, dest: str) -> None:
        shutil.copyfile(source, dest)
        os.truncate(source, 0)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("root")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    detach()

    folder = state_folder(options.root)
    lock = FileLock(os.path.join(folder, "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _report("locked")
        return
    handler = _Log(os.path.join(folder, "server.log"), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("bs4").setLevel(logging.ERROR)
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
        os.write(1, verdict.encode(errors="replace") + b"\f")  # white space, which a launcher of any version strips
    os.dup2(2, 1)


main()
