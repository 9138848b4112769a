"""`read` of a folder."""

import os

from deskmate.base.errors import DeskmateError
from deskmate.documents.overlays import Overlays
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.text.wording import count
from deskmate.tools.explore.folder_map import FolderMap


class FolderLister:
    """Lists what is in a folder, with the files that exist only in an editor."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays, folder_map: FolderMap) -> None:
        self._map = folder_map
        self._root, self._policy, self._overlays = root, policy, overlays

    def entries(self, path: str) -> dict[str, str]:
        """A folder's names, each with its mark, if it is unsaved or denied."""
        try:
            names = set(os.listdir(path))
        except OSError as error:
            raise DeskmateError(f"{self._root.relative(path)}: {error.strerror}") from None
        unsaved = {os.path.basename(file) for file in self._overlays.unsaved_paths() if os.path.dirname(file) == path}
        marks = {
            name: "" if self._policy.can_read(os.path.join(path, name)) else " [denied]" for name in names - {".git"}
        }
        return dict(sorted((marks | dict.fromkeys(unsaved, " [unsaved]")).items()))

    async def describe(self, path: str, outline: bool) -> str:
        if outline and (mapped := await self._map.describe(path)):
            return mapped
        lines = []
        for name, mark in self.entries(path).items():
            slash = "/" if os.path.isdir(os.path.join(path, name)) else ""
            lines.append(name + slash + mark)
        return "\n".join([f"{self._root.relative(path)}/ ({count(len(lines), 'entry', 'entries')})", *lines])
