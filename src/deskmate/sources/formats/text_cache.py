"""The text of the project's documents, taken out in the background and kept until a file changes."""

import asyncio
from collections.abc import Mapping
from functools import partial

from deskmate.base.errors import DeskmateError
from deskmate.base.tasks import Background
from deskmate.base.worker import Workers
from deskmate.documents.loader import Loader
from deskmate.documents.stamps import Stamp, stamp_of
from deskmate.sources.formats.notebook import cell_views
from deskmate.sources.formats.searchable import Searchable, of_cells, of_files

_MEMORY = 64_000_000
_BATCH_FILES, _BATCH_BYTES = 20, 2_000_000  # a process takes as long to start as some small files do to read
_SECONDS = 120
_SETTLING_SECONDS = 0.03


class DocumentTexts:
    """By paths that have passed the policy. What it gives has its secrets masked."""

    def __init__(self, workers: Workers, loader: Loader) -> None:
        self._workers, self._loader = workers, loader
        self._kept: dict[str, tuple[Stamp, Searchable]] = {}  # the last used is last
        self._bytes = 0
        self._queue: dict[str, Stamp] = {}
        self._background = Background()
        self._job: asyncio.Task[None] | None = None
        self._progress = asyncio.Event()

    async def aclose(self) -> None:
        await self._background.aclose()

    def kept(self, path: str, stamp: Stamp) -> Searchable | None:
        if not (entry := self._kept.get(path)) or not entry[0].vouches_for(stamp):
            return None
        self._kept[path] = self._kept.pop(path)
        return entry[1]

    async def of_notebook(self, path: str, stamp: Stamp | None) -> Searchable | None:
        """`stamp` is None for one that is unsaved. None if it is too large, or no notebook."""
        if stamp and (kept := self.kept(path, stamp)):
            return kept
        if not (document := await self._loader.load(path)):
            return None
        if not (found := await asyncio.to_thread(_masked_cells, document.text)):
            return None
        if stamp and document.state == "saved":
            self._keep(path, stamp, found)
        return found

    def request(self, files: Mapping[str, Stamp]) -> None:
        """These are read next, in their order."""
        self._queue = {**files, **{path: stamp for path, stamp in self._queue.items() if path not in files}}
        if self._queue and (not self._job or self._job.done()):
            self._job = self._background.spawn(self._read_queue())

    async def until_read(self, files: Mapping[str, Stamp]) -> None:
        while not self._queue.keys().isdisjoint(files):
            self._progress.clear()
            await self._progress.wait()

    async def _read_queue(self) -> None:
        while self._queue:
            paths, length = list[str](), 0
            for path, stamp in self._queue.items():
                if paths and (len(paths) == _BATCH_FILES or length + stamp.size > _BATCH_BYTES):
                    break
                paths.append(path)
                length += stamp.size
            try:
                if any(self._queue[path].changed < 0 for path in paths):  # too new for its stamp to vouch for it
                    await asyncio.sleep(_SETTLING_SECONDS)
                await self._read(paths)
            finally:
                for path in paths:
                    self._queue.pop(path, None)
                self._progress.set()

    async def _read(self, paths: list[str]) -> None:
        stamps = list(map(stamp_of, paths))
        try:
            texts = await self._workers.run(partial(of_files, paths), what="reading it", seconds=_SECONDS)
        except DeskmateError as error:
            if len(paths) > 1:
                for path in paths:
                    await self._read([path])
                return
            texts = [Searchable(gap=str(error))]
        for path, stamp, text in zip(paths, stamps, texts, strict=True):
            await asyncio.to_thread(text.mask_secrets)
            if stamp:
                self._keep(path, stamp, text)

    def _keep(self, path: str, stamp: Stamp, text: Searchable) -> None:
        if old := self._kept.pop(path, None):
            self._bytes -= len(old[1].data)
        self._kept[path] = stamp, text
        self._bytes += len(text.data)
        while self._bytes > _MEMORY:
            self._bytes -= len(self._kept.pop(next(iter(self._kept)))[1].data)


def _masked_cells(text: str) -> Searchable | None:
    if (views := cell_views(text)) is None:
        return None
    found = of_cells(views)
    found.mask_secrets()
    return found
