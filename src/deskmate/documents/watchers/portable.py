"""macOS. Events come late but in order, so the event of a marker file shows that we have caught up."""

import asyncio
import os
from pathlib import Path

from watchfiles._rust_notify import RustNotify  # the documented low-level API; `watch` polls without pause

from deskmate.wire.home import state_folder
from deskmate.wire.roots import within

_PATIENCE_MS = 1000
_BURST = 200  # about what the smallest of the systems' queues holds


class PortableWatcher:
    """One stream of events for the root, and one for each folder outside it."""

    name = "watchfiles"
    drops_events = True  # watchfiles does not pass on the system's notice of an overflow

    def __init__(self, root: str) -> None:
        self._root = root
        self._markers = Path(state_folder(root), "markers")
        self._markers.mkdir(exist_ok=True)
        self._count = 0
        self._streams = {root: self._stream(root)}

    def watch(self, folder: str) -> bool:
        if not any(within(folder, top) for top in self._streams):
            try:
                self._streams[folder] = self._stream(folder)
            except (OSError, RuntimeError, UnicodeError):
                return False
        return True

    def unwatch(self, folder: str) -> None:
        if folder != self._root and (stream := self._streams.pop(folder, None)):
            stream.close()

    async def drain(self) -> set[str] | None:
        touched = await asyncio.to_thread(self._until_marker)
        return touched if touched is None or len(touched) < _BURST else None

    def close(self) -> None:
        for stream in self._streams.values():
            stream.close()

    def _stream(self, folder: str) -> RustNotify:
        return RustNotify([folder, str(self._markers)], False, False, 0, True, True)

    def _until_marker(self) -> set[str] | None:
        self._count += 1
        marker = self._markers / f"{os.getpid()}-{id(self)}-{self._count}"
        touched: set[str] = set()
        try:
            marker.touch()
            for top, stream in self._streams.items():
                paths: set[str] = set()
                while str(marker) not in paths:
                    events = stream.watch(1, 1, _PATIENCE_MS, None)
                    if isinstance(events, str):
                        return None
                    paths.update(path for _, path in events)
                touched.update(path for path in paths if within(path, top) and path != top)
        except (OSError, RuntimeError):
            return None
        finally:
            marker.unlink(missing_ok=True)
        return {path for path in touched if not within(path, str(self._markers))}
