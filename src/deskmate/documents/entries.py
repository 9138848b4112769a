"""The files and folders as a draft has left them so far, and whether each may be touched."""

import os
from dataclasses import dataclass
from functools import cache

from msgspec.structs import replace

from deskmate.base.errors import Denied, NotFound, Refused, Shifted, TooLarge
from deskmate.documents.document import Document
from deskmate.documents.nodes import node_at
from deskmate.documents.overlays import Overlays
from deskmate.documents.plan import FileNode, Put, Step
from deskmate.documents.spool import Spool, SpooledText
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import PROJECT_FILE, Root
from deskmate.system.files import is_link
from deskmate.system.paths import folded, resolved
from deskmate.wire.home import state_path
from deskmate.wire.roots import within

PLAN_LIMIT = 64 << 20
ENTRY_LIMIT = 10_000


@dataclass
class Touched:
    """An entry that the draft has touched."""

    origin: str | None  # where it is on disk. None if the draft creates it.
    old: FileNode | None = None  # None until its content is needed
    new: FileNode | None = None
    before: Document | SpooledText | None = None
    after: Document | SpooledText | None = None
    in_buffer: bool = False
    step: int = -1  # the index of the step that creates it


class Entries:
    """A draft's view of the tree. Each path is resolved and read once, and the commit checks both again."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays, *, limited: bool) -> None:
        self._root, self._policy, self._overlays = root, policy, overlays
        self.files: dict[str, Touched] = {}  # by where they are now
        self.vacated: set[str] = set()
        self.steps: list[Step] = []  # all but the rewrites, which go first
        self.readable, self.writable = cache(policy.readable), cache(policy.writable)
        self._resolved = cache(resolved)
        self._vacated_by_folded: dict[str, str] = {}
        self.inodes: dict[str, tuple[int, int]] = {}  # of the files that were read and have hard links
        self._nodes: dict[str, FileNode] = {}
        self._limited, self._bytes = limited, 0
        self.spool = Spool(state_path(root.path))

    def name(self, path: str) -> str:
        return self._root.relative(path)

    def entry(self, given: str) -> str:
        """The path with the links above it resolved. Unlike the policy's, it names a link itself."""
        path = self._policy.absolute(given)
        folder, name = os.path.split(path)
        entry = os.path.join(self._resolved(folder), name)
        if entry != path or not is_link(entry):
            self.readable(given)
        return entry

    def existing(self, given: str) -> str:
        """Spelt as on the disk, since that is how buffers and importers know it."""
        path = self.entry(given)
        if self.origin(path) == path and not is_link(path):
            path = self._resolved(path)
        self.permit(path)
        if not self.holds(path):
            raise NotFound(f"{self.name(path)}: no such file")
        if within(self._root.path, path):
            raise Refused("the workspace itself cannot be moved or deleted")
        return path

    def permit(self, path: str) -> None:
        if not is_link(path) or os.path.basename(path).lower() == PROJECT_FILE:
            self.writable(path)
            return
        self.writable(os.path.dirname(path))  # only the link is touched, wherever it leads
        if reason := self._policy.denial(path):
            raise Denied(f"{self.name(path)} is denied: {reason}")

    def origin(self, path: str) -> str | None:
        if path in self.files:
            return self.files[path].origin
        return None if path in self.vacated else path

    def holds(self, path: str) -> bool:
        if path in self.files or path in self.vacated:
            return path in self.files
        if (gone := self._vacated_by_folded.get(folded(path))) and is_respelling(gone, path):
            return False
        return os.path.lexists(path) or bool(self._overlays.modified(path))

    def is_folder(self, path: str) -> bool:
        if origin := self.origin(path):
            return os.path.isdir(origin) and not is_link(origin)
        return path in self.files and self.created(self.files[path]).kind == "folder"

    def created(self, file: Touched) -> FileNode:
        step = self.steps[file.step]
        assert isinstance(step, Put) and step.after
        return step.after

    def children(self, folder: str) -> set[str]:
        try:
            names = os.listdir(folder) if self.origin(folder) == folder else []
        except OSError as error:
            raise Refused(f"{self.name(folder)}: {error.strerror}") from None
        others = (path for path in (*self.files, *self._overlays.unsaved_paths()) if path.startswith(folder))
        paths = {os.path.join(folder, name) for name in names} | {p for p in others if os.path.dirname(p) == folder}
        return set(filter(self.holds, paths))

    def walk(self, top: str) -> list[str]:
        """An entry and all that is under it, each folder before what it holds."""
        entries = [top]
        for path in entries:
            if self.is_folder(path):
                entries += sorted(self.children(path))
            if self._limited and len(entries) > ENTRY_LIMIT:
                raise TooLarge(f"{self.name(top)} holds more than the limit of {ENTRY_LIMIT} entries for one edit")
        for path in filter(lambda path: within(path, top), self._overlays.unsaved_paths()):
            self.check_saved(path)
        return entries

    def lift(self, path: str) -> Touched:
        """Take an entry from its place."""
        self.permit(path)
        file = self.files.pop(path, None) or Touched(path)
        if file.in_buffer:
            raise Refused(f"{self.name(path)} cannot be both edited in a buffer and moved or deleted")
        self.vacated.add(path)
        self._vacated_by_folded[folded(path)] = path
        return file

    def make_room(self, path: str) -> None:
        missing = [os.path.dirname(path)]
        while not self.holds(missing[-1]):
            missing.append(os.path.dirname(missing[-1]))
        above = missing.pop()
        if not self.is_folder(above):
            raise Refused(f"{self.name(above)} is a file, so nothing can go under it")
        if origin := self.origin(above):
            self.check_mode(origin)
        for folder in reversed(missing):
            self.files[folder] = Touched(None, None, FileNode("folder"), step=len(self.steps))
            self.steps.append(Put(folder, None, FileNode("folder")))

    def check_saved(self, path: str) -> None:
        if buffers := self._overlays.modified(path):
            raise Refused(
                f"{self.name(path)} has unsaved changes in {buffers[-1].editor.name}, which this would lose; "
                "the user has to save or discard them first"
            )

    def check_removable(self, path: str) -> None:
        if origin := self.origin(path):
            self.check_mode(os.path.dirname(origin))
            if not is_link(origin):
                self.check_mode(origin)

    def check_mode(self, path: str) -> None:
        """The mode counts for root too, whom the system would let through."""
        if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
            raise Refused(f"{self.name(path)} is read-only")

    def read(self, path: str, expected: FileNode | None = None) -> FileNode:
        """If it has the bytes that are `expected`, those are kept, and not a copy."""
        if path in self._nodes:
            return self._nodes[path]
        try:
            status = os.lstat(path)
            self.count(status.st_size)
            node = node_at(path)
        except FileNotFoundError:
            node = None
        except OSError as error:
            raise Refused(f"{self.name(path)}: {error.strerror}") from None
        if not node:
            raise Shifted(f"{self.name(path)} went away while the edit was planned")
        if expected and expected.content == node.content:
            node = replace(node, content=expected.content)
        else:
            node = node.kept_in(self.spool)
        self._nodes[path] = node
        if status.st_nlink > 1:
            self.inodes[path] = (status.st_dev, status.st_ino)
        return node

    def count(self, size: int) -> None:
        self._bytes += size
        if self._limited and self._bytes > PLAN_LIMIT:
            raise TooLarge("this edit touches over 64 MiB, the most that can be kept for `undo`; split it")


def is_respelling(path: str, other: str) -> bool:
    """Whether two paths name one entry, on a disk that ignores letter case or the way that accents are composed."""
    if path == other or folded(path) != folded(other):
        return False
    try:
        if not os.path.samestat(os.lstat(path), os.lstat(other)):
            return False
        (folder, name), (other_folder, other_name) = os.path.split(path), os.path.split(other)
        are_hard_links = name != other_name and {name, other_name} <= set(os.listdir(folder))
        return os.path.samefile(folder, other_folder) and not are_hard_links
    except OSError:
        return False
