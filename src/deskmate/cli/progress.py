"""What a slow command is waiting for, shown on a terminal."""

import itertools
import os
import re
import sys
import threading
import time
from typing import Self, TextIO

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS, _FRAME_SECONDS = 0.5, 0.1


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


class Progress:
    """One line on stderr that says what is going on, once that has taken a noticeable time. Set `text` at will."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True) if is_terminal(sys.stderr) else None

    def __enter__(self) -> Self:
        if self._thread:
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        if self._thread:
            self._thread.join()

    def _show(self) -> None:
        began = time.monotonic()
        if self._over.wait(_QUIET_SECONDS):
            return
        for frame in itertools.cycle("|/-\\"):
            line = f"{frame} {' '.join(visible(self.text).split())} ({time.monotonic() - began:.0f} s)"
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            print(f"\r{line[: width - 1]}\x1b[K", end="", file=sys.stderr, flush=True)
            if self._over.wait(_FRAME_SECONDS):
                break
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def visible(text: str) -> str:
    """With control characters spelled out."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))
