"""`git_write`."""

import asyncio
from typing import Annotated, Literal

from msgspec import Meta

from deskmate.base.activity import Activity, remark, waiting
from deskmate.base.errors import BadInput
from deskmate.settings.access import Client
from deskmate.sync.barrier import Barrier
from deskmate.sync.gate import Gate
from deskmate.text.wording import some
from deskmate.tools.caller import ToolCaller
from deskmate.tools.git.apply import ApplyArguments, apply
from deskmate.tools.git.checkout import Checkout
from deskmate.tools.git.git import Paths
from deskmate.tools.git.staging import Staging
from deskmate.tools.git.status import WorkingTree
from deskmate.tools.tool import Answer, Arguments, CallKind, tool
from deskmate.vcs.repository import Pathspec, Repositories

_STATUS_ROWS = 25
_TAKES = {
    "add": ("paths",),
    "unstage": ("paths",),
    "commit": ("message", "paths"),
    "branch": ("name",),
    "switch": ("name",),
    "stash": ("message", "name", "paths"),
    "unstash": ("name",),
    "apply": ("patch",),
}


class GitWriteArguments(Arguments, frozen=True):
    op: Literal["add", "unstage", "commit", "branch", "switch", "stash", "unstash", "apply"]
    paths: Paths = ()
    message: Annotated[str, Meta(max_length=100_000)] = ""
    name: Annotated[str, Meta(description="A branch or stash")] = ""
    patch: Annotated[str, Meta(description="A unified diff")] = ""


class Writes:
    """One at a time, so that clients do not fail on each other's `index.lock`."""

    def __init__(
        self,
        repositories: Repositories,
        staging: Staging,
        checkout: Checkout,
        tree: WorkingTree,
        gate: Gate,
        barrier: Barrier,
    ) -> None:
        self._repositories, self._staging, self._checkout, self._tree = repositories, staging, checkout, tree
        self._gate, self._barrier = gate, barrier
        self._turn = asyncio.Lock()

    async def run(self, arguments: GitWriteArguments) -> str:
        """Giving up on a commit stops its hooks. Other ops finish, since half a checkout is worse than a whole one."""
        with waiting("another git_write to finish"):
            await self._turn.acquire()
        task = asyncio.create_task(self._run(arguments))
        task.add_done_callback(self._finished)
        return await (task if arguments.op == "commit" else asyncio.shield(task))

    def _finished(self, task: asyncio.Task[str]) -> None:
        self._turn.release()
        if not task.cancelled():
            task.exception()  # nobody else takes it if the client gave up

    async def _run(self, arguments: GitWriteArguments) -> str:
        async with self._gate.enter(alone=False):
            await self._barrier.cross()
        selection = await self._repositories.select(arguments.paths)
        done = await self._do(arguments, selection)
        head, rows = await self._tree.describe(Pathspec(selection.repository))
        return "\n".join(filter(None, (done, head, some(rows, _STATUS_ROWS, "\n"))))

    async def _do(self, arguments: GitWriteArguments, selection: Pathspec) -> str:
        repository, name, with_paths = selection.repository, arguments.name, bool(arguments.paths)
        match arguments.op:
            case "add" if with_paths:
                return await self._staging.add(selection)
            case "unstage":
                return await self._staging.unstage(selection)
            case "commit":
                return await self._staging.commit(selection, arguments.message, only=with_paths)
            case "branch":
                return await self._staging.branch(repository, name)
            case "switch":
                return await self._checkout.switch(repository, name)
            case "stash":
                return await self._checkout.stash(selection, arguments.message or name, untracked=with_paths)
            case "unstash":
                return await self._checkout.unstash(repository, name)
        raise BadInput("`add` needs `paths`; `.` stages everything")


@tool("commit", kind=CallKind.OUTSIDE, read_only=False, destructive=True)
async def git_write(arguments: GitWriteArguments, client: Client, caller: ToolCaller, writes: Writes) -> str | Answer:
    """Stage, commit (with the user's hooks and signing), create or switch a branch, stash, or apply a patch to files
    and buffers. Never pushes or rewrites history."""
    for key in ("paths", "message", "name", "patch"):
        if getattr(arguments, key) and key not in _TAKES[arguments.op]:
            raise BadInput(f"`{arguments.op}` takes {', '.join(_TAKES[arguments.op])}, and no `{key}`")
    if arguments.op != "apply":
        return await writes.run(arguments)
    activity = Activity(client.env)
    answer = await caller.run(apply, ApplyArguments(patch=arguments.patch), client, activity)
    for note in activity.remarks:
        remark(note)
    return answer
