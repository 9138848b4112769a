"""The changes in which git rewrites files, so that each file is checked first: switch, stash and unstash."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

from deskmate.base.errors import Denied, Refused
from deskmate.base.request_context import current_request
from deskmate.base.tasks import gather
from deskmate.documents.overlays import Overlays
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import PROJECT_FILE
from deskmate.text.wording import count
from deskmate.vcs.names import fields
from deskmate.vcs.repository import Repository
from deskmate.vcs.unrecorded import check_filters_keep_all
from deskmate.vcs.writing import GitWriter
from deskmate.wire.home import settings_file

_HOLD_SECONDS = 2  # how long other calls wait for git; a slow hook goes on beside them

# Keeps other calls out, and gives a function that catches up with the disk and the editors.
Exclusive = Callable[[], AbstractAsyncContextManager[Callable[[], Awaitable[object]]]]


class CheckoutPlan(NamedTuple):
    """A git command that has not run yet."""

    paths: list[str]  # those that git may write or delete
    run: Callable[[], Awaitable[str]]
    name: str  # of the branch or stash


async def changed_paths(repository: Repository, command: str, *sides: str) -> set[str]:
    return set(fields(await repository.read(command, "-r", "--name-only", "-z", *sides, "--")))


class Checkout:
    """Carries a plan out, unless it would rewrite a protected file or one with unsaved changes."""

    def __init__(self, policy: PathPolicy, overlays: Overlays, writer: GitWriter) -> None:
        self._policy, self._overlays, self._writer = policy, overlays, writer

    async def run(
        self, repository: Repository, planning: Callable[[], Awaitable[CheckoutPlan]], exclusive: Exclusive
    ) -> tuple[CheckoutPlan, str]:
        """The plan, and what git and the hooks printed."""
        async with exclusive() as catch_up:
            plan = await planning()
            await check_filters_keep_all(repository, plan.paths, self._writer)
            await catch_up()
            paths = self._check(repository, plan.paths)
            running = asyncio.ensure_future(plan.run())
            await asyncio.wait([running], timeout=_HOLD_SECONDS)
        try:
            return plan, await running
        finally:
            await gather(editor.reload(paths) for editor in self._overlays.editors)

    def may_write(self, repository: Repository, path: str) -> bool:
        """By name: git replaces a link, and never writes through one."""
        settings = (os.path.realpath(file) for file in (self._policy.absolute(PROJECT_FILE), settings_file()))
        protected = os.path.basename(path).lower() == PROJECT_FILE or repository.absolute(path) in settings
        return repository.access(path) == "open" and not protected

    def _check(self, repository: Repository, paths: list[str]) -> set[str]:
        if forbidden := [path for path in paths if not self.may_write(repository, path)]:
            inside = [path for path in forbidden if repository.access(path) != "outside"]
            which = repository.names(inside) or f"{count(len(forbidden), 'file')} outside the workspace"
            raise Denied(f"this would rewrite {which}, which no tool may write; the user can run it in a shell")
        absolute = set(map(repository.absolute, paths))
        for path in sorted({*self._overlays.unsaved_paths(), *self._overlays.open_paths()}):
            if not absolute.isdisjoint(_ancestry(path)):
                self._check_buffers(path, repository.name(repository.path_of(path)))
        if request := current_request():
            request.written |= dict.fromkeys(sorted(absolute))
        return absolute

    def _check_buffers(self, path: str, name: str) -> None:
        for buffer in self._overlays.open(path):
            if buffer.modified:
                raise Refused(
                    f"{name} has unsaved changes in {buffer.editor.name}, and this would change the file "
                    "under them; the user has to save or discard them first"
                )
            if not buffer.editor.responsive:
                raise Refused(f"{name} is open in {buffer.editor.name}, which is not answering; ask again")


def _ancestry(path: str) -> list[str]:
    """The path and its folders, any of which git may replace with a file."""
    parts = path.split(os.sep)
    return [os.sep.join(parts[:end]) for end in range(2, len(parts) + 1)]
