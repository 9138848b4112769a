"""Resolving symbolic links."""

import os
import sys

_OPEN_FILES = "/proc/self/fd"
_KERNEL_TELLS = sys.platform == "linux" and os.path.isdir(_OPEN_FILES)


def resolved(path: str) -> str:
    """As `os.path.realpath`, which asks about each folder in turn. Nothing is remembered, since a link can appear."""
    return path if _KERNEL_TELLS and _has_no_link(path) else os.path.realpath(path)


def _has_no_link(path: str) -> bool:
    """The kernel's own name for a file has no link in it. `O_PATH` finds the file without opening it."""
    try:
        descriptor = os.open(path, getattr(os, "O_PATH", 0))
    except OSError:
        return False
    try:
        return os.readlink(f"{_OPEN_FILES}/{descriptor}") == path
    except OSError:
        return False
    finally:
        os.close(descriptor)
