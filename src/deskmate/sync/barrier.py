"""After it, every write and keystroke that came before is in the store and the language servers."""

import asyncio
from weakref import WeakSet

from deskmate.base.activity import caller_env, remark, waiting
from deskmate.base.request_context import sees_editor, shared_context
from deskmate.base.signal import Signal
from deskmate.documents.changes import Changes
from deskmate.documents.crossing import Crossing, is_overtaken, own_crossing
from deskmate.documents.overlays import Overlays
from deskmate.documents.tree import Tree
from deskmate.index.finder import Finder
from deskmate.lsp.environments.current import PythonEnvironment
from deskmate.lsp.pool import Pool


class Barrier:
    """Brings everything up to date before a call."""

    def __init__(
        self, tree: Tree, overlays: Overlays, pool: Pool, finder: Finder, environment: PythonEnvironment
    ) -> None:
        self._tree, self._overlays, self._pool, self._environment = tree, overlays, pool, environment
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[Crossing] | None = None
        self._crossings: WeakSet[Crossing] = WeakSet()
        self.generation = 0  # the same number means the same workspace
        self.changed: Signal[[Changes]] = Signal()
        self.changed.connect(finder.notice)

    async def cross(self) -> None:
        """Callers share a catch-up that has not begun yet. Cancelling one loses no change."""
        self._environment.hear_of(caller_env())
        self._next = self._next or asyncio.create_task(self._catch_up(), context=shared_context())
        with waiting("the latest changes to the workspace"):
            crossing = await asyncio.shield(self._next)
        own_crossing.set(crossing)
        for name in crossing.silent if sees_editor() else ():
            remark(f"{name} is not answering (at a prompt, or suspended); this uses the last text that it sent")

    def has_moved_on(self, path: str) -> bool:
        """Whether a file has changed since this call crossed. Other calls may have caught up with that already."""
        return is_overtaken(path) or self._overlays.has_moved_on(path) or self._tree.has_moved_on(path)

    async def _catch_up(self) -> Crossing:
        async with self._turn:
            self._next = None
            buffers = await self._overlays.flush()
            crossing = Crossing([editor.name for editor in self._overlays.editors if not editor.responsive])
            self._overtake(buffers)
            changes = await self._tree.catch_up()
            self._overtake(changes.paths)
            self._crossings.add(crossing)
            changes.buffers |= buffers
            self._pool.review()
            read = changes.plus(await self._tree.dependencies.catch_up(omissions_changed=changes.omissions))
            read.libraries |= self._environment.refresh(changes)
            if read:  # all that a language server may read
                self.generation += 1
                await self._pool.sync(read)
                self.changed.emit(changes)
            return crossing

    def _overtake(self, paths: set[str]) -> None:
        for crossing in self._crossings if paths else ():
            crossing.overtaken |= paths
