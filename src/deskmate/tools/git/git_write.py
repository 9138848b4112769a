"""`git_write`."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Literal

from msgspec import Meta

from deskmate.base.activity import Activity, remark, waiting
from deskmate.base.errors import BadInput
from deskmate.settings.access import Client
from deskmate.text.wording import count, some
from deskmate.tools.caller import ToolCaller
from deskmate.tools.git.apply import ApplyArguments, apply
from deskmate.tools.git.choices import PathChooser
from deskmate.tools.git.git import Paths
from deskmate.tools.git.status import WorkingTree
from deskmate.tools.tool import Answer, Arguments, CallKind, tool
from deskmate.vcs.branches import Branches
from deskmate.vcs.changed_files import ChangedFiles
from deskmate.vcs.checkout import Checkout, CheckoutPlan, Exclusive
from deskmate.vcs.repository import Pathspec, Repositories, Repository
from deskmate.vcs.staging import Chosen, Staging
from deskmate.vcs.stashes import Stashes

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
    """The arguments of `git_write`."""

    op: Literal["add", "unstage", "commit", "branch", "switch", "stash", "unstash", "apply"]
    paths: Annotated[Paths, Meta(description="add and commit also take a.py#Symbol or a.py:10-40")] = ()
    message: Annotated[str, Meta(max_length=100_000)] = ""
    name: Annotated[str, Meta(description="A branch or stash")] = ""
    patch: Annotated[str, Meta(description="A unified diff")] = ""


class WriteQueue:
    """One write at a time, so that clients do not fail on each other's `index.lock`."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def run(self, work: Callable[[], Coroutine[None, None, str]], *, interruptible: bool) -> str:
        """Work that is not `interruptible` finishes even if its client gives up."""
        with waiting("another git_write to finish"):
            await self._turn.acquire()
        task = asyncio.create_task(work())
        task.add_done_callback(self._finished)
        return await (task if interruptible else asyncio.shield(task))

    def _finished(self, task: asyncio.Task[str]) -> None:
        self._turn.release()
        if not task.cancelled():
            task.exception()  # nobody else takes it if the client gave up


class IndexOps:
    """Words `add`, `unstage` and `commit`."""

    def __init__(self, chooser: PathChooser, staging: Staging, tree: WorkingTree, files: ChangedFiles) -> None:
        self._chooser, self._staging, self._tree, self._files = chooser, staging, tree, files

    async def run(self, arguments: GitWriteArguments) -> tuple[Repository, str]:
        chosen = await self._chooser.choose(arguments.paths)
        repository = chosen.repository
        if arguments.op == "unstage":
            return repository, await self._unstage(chosen)
        if arguments.op == "add" and not arguments.paths:
            raise BadInput("`add` needs `paths`; `.` stages everything")
        self._note_unsaved(chosen)
        if arguments.op == "add":
            return repository, _staged(*await self._staging.add(chosen))
        commit, output = await self._staging.commit(repository, arguments.message, chosen if arguments.paths else None)
        return repository, f"committed {commit.short} {commit.subject}\n{output}".rstrip()

    async def _unstage(self, chosen: Chosen) -> str:
        if chosen.parts:
            raise BadInput("`unstage` takes whole files; unstage the file, and `add` the parts that are to stay")
        pathspec = chosen.whole or Pathspec(chosen.repository)
        if number := await self._staging.unstage(pathspec):
            return f"unstaged {count(number, 'file')}"
        self._tree.check_known(pathspec)
        return "nothing was staged there"

    def _note_unsaved(self, chosen: Chosen) -> None:
        repository, paths = chosen.repository, tuple(chosen.parts)
        if chosen.whole:
            paths += chosen.whole.paths
        if unsaved := self._files.unsaved_paths(Pathspec(repository, paths)):
            names = repository.names([repository.path_of(path) for path in unsaved])
            remark(f"git takes files from the disk, so the user's unsaved text is not included: {names}")


class CheckoutOps:
    """Words `branch`, `switch`, `stash` and `unstash`."""

    def __init__(self, repositories: Repositories, branches: Branches, stashes: Stashes, checkout: Checkout) -> None:
        self._repositories, self._branches, self._stashes = repositories, branches, stashes
        self._checkout = checkout

    async def run(self, arguments: GitWriteArguments, exclusive: Exclusive) -> tuple[Repository, str]:
        pathspec = await self._repositories.select(arguments.paths)
        repository, name = pathspec.repository, arguments.name
        if arguments.op == "branch":
            head = await self._branches.create(repository, name)
            return repository, f"created branch {name} at {head[:9]}; `switch` goes to it"
        plan, output = await self._checkout.run(repository, partial(self._plan, arguments, pathspec), exclusive)
        done = {
            "switch": f"switched to {plan.name}",
            "stash": f"stashed {count(len(plan.paths), 'file')} as {plan.name}",
            "unstash": f"restored and dropped {plan.name}",
        }
        return repository, f"{done[arguments.op]}\n{output}".rstrip()

    async def _plan(self, arguments: GitWriteArguments, pathspec: Pathspec) -> CheckoutPlan:
        if arguments.op == "switch":
            return await self._branches.plan_switch(pathspec.repository, arguments.name)
        if arguments.op == "unstash":
            return await self._stashes.plan_pop(pathspec.repository, arguments.name)
        message = arguments.message or arguments.name
        return await self._stashes.plan_push(pathspec, message, untracked=bool(arguments.paths))


def _staged(whole: int, in_part: int) -> str:
    pieces = [count(whole, "file")] if whole else []
    if in_part:
        pieces.append(f"part of {count(in_part, 'file')}")
    return f"staged {' and '.join(pieces)}" if pieces else "there was nothing more to stage"


@tool("commit", kind=CallKind.OUTSIDE, read_only=False, destructive=True)
async def git_write(
    arguments: GitWriteArguments,
    client: Client,
    caller: ToolCaller,
    queue: WriteQueue,
    index_ops: IndexOps,
    checkout_ops: CheckoutOps,
    tree: WorkingTree,
) -> str | Answer:
    """Stage, commit (with the user's hooks and signing), create or switch a branch, stash, or apply a patch to files
    and buffers. Never pushes or rewrites history."""
    for key in ("paths", "message", "name", "patch"):
        if getattr(arguments, key) and key not in _TAKES[arguments.op]:
            raise BadInput(f"`{arguments.op}` takes {', '.join(_TAKES[arguments.op])}, and no `{key}`")
    if arguments.op == "apply":
        return await _apply(arguments.patch, client, caller)

    async def work() -> str:
        async with caller.settled():
            pass  # when its turn has come, so that it sees what the write before it did
        if arguments.op in ("add", "unstage", "commit"):
            repository, done = await index_ops.run(arguments)
        else:
            repository, done = await checkout_ops.run(arguments, caller.exclusive)
        head, rows = await tree.describe(Pathspec(repository))
        return "\n".join(filter(None, (done, head, some(rows, _STATUS_ROWS, "\n"))))

    # Giving up on a commit stops its hooks. Other ops finish, since half a checkout is worse than a whole one.
    return await queue.run(work, interruptible=arguments.op == "commit")


async def _apply(patch: str, client: Client, caller: ToolCaller) -> Answer:
    activity = Activity(client.env)
    answer = await caller.run(apply, ApplyArguments(patch=patch), client, activity)
    for note in activity.remarks:
        remark(note)
    return answer
