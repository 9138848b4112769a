"""Having glibc use freed memory again, and give it back. Other allocators have no such functions, and no need."""

import ctypes

from deskmate.system import LINUX

_M_ARENA_MAX = -8


def share_one_arena() -> None:
    """Before the first thread starts. Otherwise what one thread has freed is of no use to the others."""
    _call("mallopt", _M_ARENA_MAX, 1)


def trim() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if LINUX and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
