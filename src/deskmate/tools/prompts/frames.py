"""The source around each frame of a trace."""

import asyncio
import contextlib
import os
import re
from dataclasses import dataclass, field

from deskmate.analysis.navigation import Navigator
from deskmate.analysis.symbols import CALLABLES
from deskmate.base.errors import Rejected, ServerFailed, Unsupported
from deskmate.documents.document import Document
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.documents.tree import Tree
from deskmate.settings.source import Root
from deskmate.system.paths import native
from deskmate.text.budget import Budget
from deskmate.text.wording import clip, count, some
from deskmate.tools.prompts.traces import FileIndex, Frame
from deskmate.tools.source import source
from deskmate.wire.worktrees import nested_worktree

_FRAME_LIMIT = 500
_ROOM = 16000
_FUNCTION_LINES = 40
_AROUND = 8
_OUTLINE_SECONDS = 3
_CANDIDATES_READ = 20


@dataclass
class Gathered:
    """The source of a trace's frames, and the files that they are in."""

    blocks: list[str] = field(default_factory=list)
    files: dict[str, None] = field(default_factory=dict)  # the absolute paths of those shown, in order


class FrameSources:
    """Finds the source of each frame."""

    def __init__(self, root: Root, store: Store, tree: Tree, overlays: Overlays, navigator: Navigator) -> None:
        self._root, self._store, self._tree, self._overlays, self._navigator = root, store, tree, overlays, navigator

    async def gather(self, frames: list[Frame]) -> Gathered:
        paths = {*self._tree.files(), *self._overlays.unsaved_paths()}
        index = FileIndex(self._root.relative(path) for path in paths)
        result, elsewhere, unshown, budget = Gathered(), list[str](), list[str](), Budget(_ROOM)
        seen: set[tuple[str, int]] = set()
        outlines_until = asyncio.get_running_loop().time() + _OUTLINE_SECONDS
        for frame in frames[:_FRAME_LIMIT]:
            place = f"{clip(frame.path, 200)}:{frame.line}"
            documents = self._documents(frame, index)
            if len(documents) == 1:
                if (documents[0].path, frame.line) in seen:  # under another spelling of its path
                    continue
                seen.add((documents[0].path, frame.line))
            if not documents:
                elsewhere.append(place)
                continue
            if budget.is_full:
                block = ""
            elif len(documents) > 1:
                block = f"{place} could be any of {some([d.name for d in documents], 6)}"
            else:
                block = clip(await self._block(frame, documents[0], outlines_until), _ROOM // 3)
            if not budget.admits(len(block)):
                unshown.append(f"{documents[0].name}:{frame.line}" if len(documents) == 1 else place)
                continue
            result.blocks.append(block)
            if len(documents) == 1:
                result.files[documents[0].path] = None
        if unshown:
            result.blocks.append(f"(cut short: {count(len(unshown), 'more frame')} to `read`: {some(unshown, 20)})")
        if elsewhere:
            result.blocks.append(f"{count(len(elsewhere), 'frame')} not in the workspace: {some(elsewhere, 5)}")
        if len(frames) > _FRAME_LIMIT:
            result.blocks.append(
                f"(cut short: only the innermost {_FRAME_LIMIT} of {len(frames)} frames were looked for)"
            )
        return result

    def _documents(self, frame: Frame, index: FileIndex) -> list[Document]:
        """Where only a file's name matches, the frame's function or source line has to be in that file too."""
        path = os.path.normpath(self._root.absolute(frame.path))
        if native(frame.path).startswith(self._root.path + os.sep) or nested_worktree(self._root.path, path):
            document = self._store.find(frame.path) if "\0" not in frame.path else None
            return [document] if document and document.in_project else []
        names, sure = index.candidates(frame.path)
        documents = list(filter(None, map(self._store.find, names[:_CANDIDATES_READ])))
        words = re.findall(r"[\w$]+", re.sub(r"<[^<>]*>|\{\{.*?\}\}|\.func\d.*", "", frame.function))
        for clue in filter(None, (re.escape(frame.code), rf"\b{re.escape(words[-1])}\b" if words else "")):
            if fitting := [document for document in documents if re.search(clue, document.text)]:
                return fitting
        return documents if sure else []

    async def _block(self, frame: Frame, document: Document, outlines_until: float) -> str:
        line, note = frame.line - 1, ""
        if frame.code and document.line(line).strip() != frame.code:
            same = [n for n in range(document.line_count) if document.line(n).strip() == frame.code]
            line = min(same, key=lambda number: abs(number - frame.line + 1), default=line)
            note = f"; the trace has it at line {frame.line}" if same else "; the line differs from the trace's"
        head = f"frame {document.name}:{line + 1}" + (f" in {clip(frame.function, 100)}" if frame.function else "")
        if not 0 <= line < document.line_count:
            return f"{head}; the file has {count(document.line_count, 'line')}, so the trace is of another version"
        lines = range(max(0, line - _AROUND), min(document.line_count, line + _AROUND + 1))
        with contextlib.suppress(TimeoutError, Unsupported, ServerFailed, Rejected):
            async with asyncio.timeout_at(outlines_until):
                around = [s for s in await self._navigator.outline(document) if s.kind in CALLABLES and line in s.lines]
            lines = next((symbol.lines for symbol in around if len(symbol.lines) <= _FUNCTION_LINES), lines)
        return f"{head}{note}\n{source(document, lines)}"
