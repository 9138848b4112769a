"""`read` of a folder with `outline`."""

import asyncio
import os
from collections import Counter
from collections.abc import Collection

from deskmate.documents.loader import Loader
from deskmate.documents.project import ProjectFiles
from deskmate.index.finder import Finder
from deskmate.index.mapping.summaries import SUMMARIES, FileSummary
from deskmate.index.mapping.usage import MappedFile, by_use
from deskmate.index.unindexed import Unindexed
from deskmate.settings.source import Root
from deskmate.syntax.table import language_for
from deskmate.text.wording import clip, count, some
from deskmate.tools.budget import LIST_BUDGET, leading, room_after
from deskmate.wire.roots import within

_SUBFOLDERS, _OTHER_FILES = 15, 25
_MANY_SYMBOLS, _FEW_SYMBOLS = 16, 5
_REST_ROOM = 120
_NEARLY_ALL = 0.9  # a folder with this part of the files is shown by its subfolders


class FolderMap:
    """A folder's files and their main symbols, the most used first, within the budget of a list."""

    def __init__(self, root: Root, project: ProjectFiles, finder: Finder, unindexed: Unindexed, loader: Loader) -> None:
        self._root, self._project, self._finder = root, project, finder
        self._unindexed, self._loader = unindexed, loader

    async def describe(self, folder: str) -> str:
        """Empty if the folder has none of the project's files."""

        def is_inside(path: str) -> bool:
            return within(path, folder)

        paths = await self._finder.files(is_inside)
        if not paths:
            return ""
        self._finder.remark_uncovered(is_inside)
        summaries, waiting = await self._summaries(folder)
        files, others = await asyncio.to_thread(self._sorted, summaries, paths)
        lines = [f"{self._root.relative(folder)}/ map: {count(len(paths), 'file')}, the most used first"]
        if waiting:
            advice = self._unindexed.index.advice
            lines.append(f"incomplete: {count(waiting, 'file')} not indexed yet, so this is rough; {advice}")
        if subfolders := await asyncio.to_thread(self._subfolders, folder, paths):
            lines.append(clip(f"folders: {some(subfolders, _SUBFOLDERS)}", LIST_BUDGET // 8))
        last = [clip(f"other files: {await self._other_files(others)}", LIST_BUDGET // 8)] if others else []
        room = room_after([*lines, *last], LIST_BUDGET - _REST_ROOM)
        rows = [self._row(file, _MANY_SYMBOLS) for file in files[: room // 10]]
        if room_after(rows, room) < 0:
            rows = [self._row(file, _FEW_SYMBOLS) for file in files[: room // 10]]
        rows = leading(rows, len(files), room, lambda rest: f"(cut short: {rest} more; outline a folder for its own)")
        return "\n".join([*lines, *rows, *last])

    async def _summaries(self, folder: str) -> tuple[dict[str, FileSummary], int]:
        """Of the whole project, since any file may use these; and how many are missing."""
        tree = self._project.tree

        def is_summarised(path: str) -> bool:
            return SUMMARIES.covers(language_for(tree.language_of(path)))

        async def nearest(paths: Collection[str]) -> list[str]:
            return await asyncio.to_thread(sorted, paths, key=lambda p: (not within(p, folder), p.count(os.sep)))

        at_hand = await self._unindexed.rows(SUMMARIES, is_summarised, nearest)
        stored = await self._unindexed.index.read(
            lambda database: {at_hand.name_of(file): summary for file, summary in SUMMARIES.all(database).items()}
        )
        return {name: summary for name, summary in (stored or {}).items() if name} | at_hand.rows, at_hand.left_out

    def _sorted(self, summaries: dict[str, FileSummary], paths: list[str]) -> tuple[list[MappedFile], list[str]]:
        """Those with a summary, and the paths of the others, the shallowest first."""
        names = {path: self._root.inside(path) for path in paths}
        others = sorted((path for path in paths if names[path] not in summaries), key=lambda path: path.count(os.sep))
        return by_use(summaries, (name for name in names.values() if name in summaries)), others

    def _subfolders(self, folder: str, paths: list[str]) -> list[str]:
        parts = (path[len(folder) :].lstrip(os.sep).partition(os.sep) for path in paths)
        sizes = Counter(name for name, separator, _ in parts if separator)
        shown = []
        for name, number in sizes.most_common():
            inner = os.path.join(folder, name)
            is_nearly_all = number > _NEARLY_ALL * len(paths)
            deeper = self._subfolders(inner, [path for path in paths if within(path, inner)]) if is_nearly_all else []
            shown += deeper or [f"{self._root.relative(inner)}/ {number}"]
        return shown

    async def _other_files(self, paths: list[str]) -> str:
        """Of a few, the lines are counted."""
        names = []
        for path in paths[:_OTHER_FILES]:
            document = await self._loader.load(path) if len(paths) <= _OTHER_FILES else None
            names.append(self._root.relative(path) + (f" ({count(document.line_count, 'line')})" if document else ""))
        return some(names + paths[_OTHER_FILES:], _OTHER_FILES)

    def _row(self, file: MappedFile, most_symbols: int) -> str:
        path = self._root.whole(file.name)
        mark = " [unsaved]" if path in self._project.unsaved() else ""
        head = f"{self._root.relative(path)}{mark} ({count(file.summary.lines, 'line')})"
        return clip(f"{head}: {some(file.symbols, most_symbols)}", 600) if file.symbols else head
