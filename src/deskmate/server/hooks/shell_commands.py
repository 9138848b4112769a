"""Which files an agent's own shell command changed, as far as that can be told from other people's changes."""

import time
from dataclasses import dataclass, field

from deskmate.documents.changes import Changes
from deskmate.documents.commit import Committer
from deskmate.documents.overlays import Buffer, Overlays
from deskmate.documents.plan import Plan
from deskmate.documents.tree import Tree
from deskmate.server.hooks.earlier_texts import Baseline, EarlierTexts
from deskmate.settings.paths import PathPolicy
from deskmate.sync.barrier import Barrier

_RUNNING_LIMIT = 32  # a command that the user turns down has no second hook
_OVERLAP_SECONDS = 600  # one that began longer ago is taken for such a command


@dataclass
class ShellRun:
    """What has happened on disk since a command began."""

    baseline: Baseline
    began: float = field(default_factory=time.monotonic)
    was_there: dict[str, bool] = field(default_factory=dict)  # for each changed file
    by_others: set[str] = field(default_factory=set)  # saved in an editor, or edited by an agent's tool
    overlaps: bool = False  # with another agent's command


class ShellCommands:
    """Follows the commands that are running. The caller crosses the barrier just before `begin` and `finish`."""

    def __init__(
        self,
        tree: Tree,
        policy: PathPolicy,
        texts: EarlierTexts,
        barrier: Barrier,
        overlays: Overlays,
        committer: Committer,
    ) -> None:
        self._tree, self._policy, self._texts = tree, policy, texts
        self._running: dict[tuple[str, str], ShellRun] = {}  # by session, since subagents share an author, and call
        barrier.changed.connect(self._notice)
        overlays.changed.connect(self._notice_save)
        committer.committed.connect(self._notice_edit)

    async def prepare(self, session: str) -> None:
        """At a prompt: the agent's earlier commands are over, and its next should not have to wait for git."""
        self._running = {key: run for key, run in self._running.items() if key[0] != session}
        await self._texts.baseline()

    async def begin(self, session: str, call: str) -> None:
        run = ShellRun(await self._texts.baseline())
        for (other_session, _), other in self._running.items():
            if other_session != session and run.began - other.began < _OVERLAP_SECONDS:
                run.overlaps = other.overlaps = True
        self._running.pop((session, call), None)
        self._running[session, call] = run
        for key in list(self._running)[:-_RUNNING_LIMIT]:
            del self._running[key]

    def finish(self, session: str, call: str) -> ShellRun | None:
        return self._running.pop((session, call), None)

    def changed_by(self, run: ShellRun) -> list[str]:
        """The project's source files among those that it changed."""
        return sorted(
            path
            for path, was_there in run.was_there.items()
            if path not in run.by_others
            and self._tree.language_of(path)
            and (path in self._tree.project or (was_there and path not in self._tree.ignored))
            and not self._policy.denial(path)
        )

    async def earlier_texts(self, run: ShellRun, paths: list[str]) -> dict[str, str | None]:
        """None for a file that the command made. A file whose earlier text is not known is left out."""
        texts: dict[str, str | None] = {}
        for path in paths:
            if not run.was_there[path]:
                texts[path] = None
            elif (text := await self._texts.text(run.baseline, path)) is not None:
                texts[path] = text
        return texts

    def _notice(self, changes: Changes) -> None:
        for run in self._running.values():
            for path in changes.created | changes.changed | changes.deleted:
                run.was_there.setdefault(path, path not in changes.created)

    def _notice_save(self, old: Buffer | None, new: Buffer | None) -> None:
        if old and old.modified and not (new and new.modified):
            for run in self._running.values():
                run.by_others.add(old.path)

    def _notice_edit(self, plan: Plan) -> None:
        paths = {path for file in plan.files for path in (file.old_path, file.new_path) if path}
        for run in self._running.values():
            run.by_others |= paths
