"""Stopping git and its hooks as Ctrl-C would, which is the one way that hooks are written to survive.

The `pre-commit` tool, for one, takes unstaged work out of the tree while it runs, and puts it back only on SIGINT.
Git itself exits at once, so it is the hooks that have to be waited for.
"""

import asyncio
import contextlib
import time

import psutil

from deskmate.system.processes import interrupt_group

_PATIENCE_SECONDS = 2  # for the programs that a hook started
_CLEANUP_SECONDS = 10  # for a process that has lost its children, and may be putting things back
_POLL_SECONDS = 0.02


async def interrupt(pid: int) -> None:
    """`pid` leads a process group. What ignores the signal is killed, children first, so that parents can clean up."""
    generations = _generations(pid)
    everyone = [process for generation in generations for process in generation]
    if not interrupt_group(pid):
        return
    seconds = _PATIENCE_SECONDS if len(generations) > 2 else _CLEANUP_SECONDS
    for generation in reversed(generations):
        if await _have_ended(everyone, seconds):
            return
        for process in filter(_is_alive, generation):
            seconds = _CLEANUP_SECONDS
            with contextlib.suppress(psutil.Error):
                process.kill()


def _generations(pid: int) -> list[list[psutil.Process]]:
    """The process, its children, their children, and so on."""
    generations: list[list[psutil.Process]] = []
    with contextlib.suppress(psutil.Error):
        generation = [psutil.Process(pid)]
        while generation:
            generations.append(generation)
            generation = [child for parent in generation for child in _children(parent)]
    return generations


def _children(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children()
    except psutil.Error:
        return []


async def _have_ended(processes: list[psutil.Process], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)):
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(_POLL_SECONDS)
    return True


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
