"""The editor's workspace folders, and which roots and documents belong together."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterable

from deskmate.base.errors import BadInput
from deskmate.bridge.attach import Selector
from deskmate.bridge.lsp.documents import OpenDocument
from deskmate.wire import discovery, rpc
from deskmate.wire.roots import covers, repository_of, within

PathOf = Callable[[str], str | None]


class EditorFolders:
    """The workspace folders that the editor has reported."""

    def __init__(self, path_of: PathOf) -> None:
        self._path_of = path_of
        self.listed: list[rpc.Message] = []  # as LSP has them
        self.places: list[tuple[str, str | None]] = []  # each folder's path, and its repository

    def change(self, added: Iterable[rpc.Message], removed: Iterable[rpc.Message] = ()) -> list[str]:
        """Returns the roots of the added folders, but for `/` and the home folder."""
        gone = {self._path(folder) for folder in removed}
        known = {path: folder for folder in self.listed if (path := self._path(folder)) not in gone}
        new = {path: folder for folder in added if (path := self._path(folder))}
        self.listed = list((known | new).values())
        self.places = [(path, repository_of(path)) for path in known | new]
        roots = []
        for path in new:
            with contextlib.suppress(BadInput):
                roots.append(root_for(path))
        return roots

    def lead_to(self, root: str) -> bool:
        return any(covers(root, *place) for place in self.places)

    def first_of(self, roots: Collection[str]) -> str | None:
        """The closest root around the first folder that has one."""
        found = (max((root for root in roots if covers(root, *place)), key=len, default=None) for place in self.places)
        return next(filter(None, found), None)

    def shares(self, document: OpenDocument, root: str, roots: Collection[str]) -> bool:
        """A document goes to the roots that hold it. One that belongs to no other workspace goes to the folders'."""
        if within(document.path, root):
            return True
        others = [
            *roots,
            *(repository or path for path, repository in self.places if not covers(root, path, repository)),
        ]
        ruled = document.repository and os.path.lexists(os.path.join(document.repository, ".deskmate.json"))
        return self.lead_to(root) and not ruled and not any(within(document.path, other) for other in others)

    def _path(self, folder: rpc.Message) -> str:
        path = self._path_of(folder["uri"])
        return os.path.realpath(path) if path else ""


def root_for(folder: str) -> str:
    """The root that an agent in this folder gets."""
    selector = Selector(folder=folder)
    running = selector.candidates()
    return discovery.root_of(running[0]) if running else selector.root()
