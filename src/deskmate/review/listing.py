"""The answer to `deskmate review`."""

import asyncio
from collections.abc import Iterator, Sequence

from deskmate.base.tasks import gather
from deskmate.documents.overlays import Overlays
from deskmate.documents.store import Store
from deskmate.review.entries import ReviewEntry
from deskmate.review.marks import lines_in
from deskmate.review.review import Review
from deskmate.settings.source import Config, Root
from deskmate.text.positions import Text, split_lines
from deskmate.wire import rpc


class ReviewListing:
    """All pending changes, masked, since an agent can run the command too."""

    def __init__(self, root: Root, config: Config, review: Review, store: Store, overlays: Overlays) -> None:
        self._root, self._config, self._review, self._store, self._overlays = root, config, review, store, overlays

    async def report(self) -> rpc.Message:
        mode = self._config.refresh().review.mode
        await gather(editor.flush() for editor in self._overlays.editors)
        files = (await self._review.refresh()).items()
        hunks = await asyncio.to_thread(
            lambda: [hunk for path, entries in files for hunk in self._hunks(path, entries)]
        )
        return {"mode": mode, "hunks": hunks}

    def _hunks(self, path: str, entries: Sequence[ReviewEntry]) -> Iterator[rpc.Message]:
        """A secret is known by the lines around it too, so both whole texts are masked."""
        document = self._store.find(path)
        lines, starts, shift = lines_in(document.text if document else ""), [], 0
        for entry in entries:
            starts.append(start := entry.start + shift)
            if entry.kind == "change":
                lines[start : start + len(entry.added)] = entry.removed
                shift += len(entry.removed) - len(entry.added)
        old, new = Text("".join(lines)).masked, (document or Text("")).masked
        for entry, start in zip(entries, starts, strict=True):
            yield {
                "path": self._root.inside(path),
                "line": entry.start + 1,
                "kind": entry.kind,
                "change": entry.what(self._root),
                "authors": entry.names,
                "removed": split_lines(old.slice(old.span_of(range(start, start + len(entry.removed))))),
                "added": split_lines(new.slice(new.span_of(range(entry.start, entry.end)))),
            }
