"""One folder of notes, and keeping its part of the index current."""

import hashlib
import os
from collections.abc import Mapping
from itertools import islice

from deskmate.base.errors import DeskmateError
from deskmate.documents import disk
from deskmate.documents.scope import Omission, Scope
from deskmate.documents.stamps import Stamp
from deskmate.documents.tree import Tree
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Config, Root
from deskmate.sources.notes.index import Index
from deskmate.sources.notes.syntax import EXTENSION, Facts, Parser
from deskmate.text.positions import with_line_ends
from deskmate.wire.roots import within

UNSAVED = "unsaved "  # how the stamp of a buffer starts
SIZE_LIMIT = 1_000_000
_BATCH = 500


class _VisibleFolders(Scope):
    """Ignore files do not count: what a person keeps out of git, such as a diary, is still their notes."""

    def omits(self, folder: str) -> Omission | None:
        return Omission.TOOLING if os.path.basename(folder).startswith(".") else super().omits(folder)


class Vault:
    """Finds the notes of one folder that have changed, and indexes them."""

    def __init__(self, name: str, folder: str, config: Config, policy: PathPolicy) -> None:
        """`folder` is as the settings name it, which a rule may deny as well as the place that it leads to."""
        self.name, self.folder, self._given = name, os.path.realpath(folder), folder
        self.identity = identity_of(folder)
        self._policy = policy
        self._tree = Tree(Root(self.folder), config, _VisibleFolders())
        self._logseq = os.path.isdir(os.path.join(self.folder, "logseq"))
        self._parser = Parser()
        self._unsaved: Mapping[str, str] = {}
        self._in_doubt = True
        self.pending: set[str] = set()  # files to look at

    def doubt(self) -> None:
        """Look at every file next time."""
        self._in_doubt = True

    async def catch_up(self, index: Index, unsaved: Mapping[str, str]) -> None:
        paths = (await self._tree.catch_up()).paths | set(self._tree.links)
        if self._in_doubt:
            self._in_doubt = False
            paths |= {*self._tree.files(), *(os.path.join(self.folder, note.path) for note in index.every([self.name]))}
        paths |= {*self._unsaved, *unsaved}
        self._unsaved = unsaved
        self.pending |= {path for path in paths if self._is_note(path)}

    def index_some(self, index: Index) -> None:
        """Reads and parses files, so call it on a thread."""
        batch = list(islice(self.pending, _BATCH))
        with index.transaction():
            for file in batch:
                self._index(file, index)
        self.pending.difference_update(batch)

    async def aclose(self) -> None:
        await self._tree.aclose()

    def _is_note(self, file: str) -> bool:
        """Hidden folders hold the trash and plugins, and `logseq/` holds old versions of pages."""
        inside = file[len(self.folder) :]
        hidden = f"{os.sep}." in inside or (self._logseq and inside.startswith(f"{os.sep}logseq{os.sep}"))
        return within(file, self.folder) and bool(EXTENSION.search(file)) and not hidden

    def _index(self, file: str, index: Index) -> None:
        inside, real = file[len(self.folder) :].lstrip(os.sep), os.path.realpath(file)
        path = os.fsencode(inside.replace(os.sep, "/")).decode(errors="replace")
        denied = any(map(self._policy.denial, {file, real, os.path.join(self._given, inside)}))
        stamp = "" if denied or not (within(real, self.folder) or self._policy.can_read(real)) else self._stamp(real)
        if not stamp:
            index.remove(self.name, path)
        elif not (known := index.at(self.name, path)) or known.stamp != stamp or stamp.endswith(" -1"):
            try:
                text = with_line_ends(self._text(real), "\n")
                index.put(self.name, path, stamp, text, self._parser.parse(path, text, logseq=self._logseq))
            except DeskmateError as error:
                index.put(self.name, path, stamp, "", Facts(), str(error))

    def _stamp(self, file: str) -> str:
        if file in self._unsaved:
            return UNSAVED + hashlib.blake2s(self._unsaved[file].encode(errors="replace")).hexdigest()
        try:
            return " ".join(map(str, (self._logseq, *Stamp.of(file, disk.status_of(file, "")))))
        except DeskmateError:
            return ""

    def _text(self, file: str) -> str:
        if file in self._unsaved:
            data = self._unsaved[file].encode(errors="replace")
        else:
            with disk.open_file(file, "it") as opened:
                data = opened.read(SIZE_LIMIT + 1)
        if len(data) > SIZE_LIMIT:
            raise DeskmateError("it is over the limit of 1 MB")
        return disk.text_of(data, "it", len(data)).text


def identity_of(folder: str) -> tuple[str, str, int, bool] | None:
    """Changes when the name comes to mean another folder, or another kind of vault."""
    if not os.path.isdir(folder):
        return None
    return folder, os.path.realpath(folder), os.stat(folder).st_ino, os.path.isdir(os.path.join(folder, "logseq"))
