"""An edit as a value: what it does to the disk and to buffers, in a form that can be stored and inverted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from deskmate.documents.spool import Spool, Spooled, SpooledText
from deskmate.text.diffs import Hunk, hunks, whole_lines

if TYPE_CHECKING:
    Content = bytes | Spooled
else:
    Content = bytes  # as the journal stores it, and reads it back


class FileNode(Struct, frozen=True):
    """What is at a path. A new file has no mode or owner of its own, and gets the usual ones."""

    kind: Literal["file", "link", "folder"]
    content: Content = field(default=b"", name="data")  # for a link, where it leads
    mode: int | None = None
    owner: tuple[int, int] | None = None

    @property
    def data(self) -> bytes:
        return bytes(self.content)

    def kept_in(self, spool: Spool) -> "FileNode":
        return replace(self, content=spool.keep(self.data))


class Put(Struct, frozen=True, tag=True):
    """Creates, rewrites or removes one entry. Only the last part of `path` can be a link."""

    path: str
    before: FileNode | None
    after: FileNode | None

    @property
    def rewrites(self) -> bool:
        return bool(self.before and self.after)

    @property
    def is_folder(self) -> bool:
        return any(node and node.kind == "folder" for node in (self.before, self.after))

    def inverse(self) -> "Put":
        return Put(self.path, self.after, self.before)


class MoveEntry(Struct, frozen=True, tag="Move"):
    """Renames a file, a link or a whole folder to a path where there is nothing."""

    source: str
    path: str

    def inverse(self) -> "MoveEntry":
        return MoveEntry(self.path, self.source)


Step = Put | MoveEntry


class Retype(Struct, frozen=True):
    """A change to the text of an editor's buffer."""

    path: str
    before: str
    after: str


@dataclass(frozen=True)
class FileChange:
    """What becomes of one file, for answers. A text is None where there is no file, or none that is text."""

    old_path: str | None  # None if it is created
    new_path: str | None  # None if it is deleted
    old_text: str | SpooledText | None = None
    new_text: str | SpooledText | None = None
    unsaved: bool = False  # whether the change goes to a buffer

    @property
    def before(self) -> str | None:
        """A wide edit's texts are read back each time, so do not hold those of all its files."""
        return _read(self.old_text)

    @property
    def after(self) -> str | None:
        return _read(self.new_text)

    @property
    def size(self) -> int:
        """Of both texts, roughly."""
        texts = self.old_text, self.new_text
        return sum(len(text.content if isinstance(text, SpooledText) else text or "") for text in texts)

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @cached_property
    def hunks(self) -> list[Hunk]:
        return hunks(whole_lines(self.before or ""), whole_lines(self.after or ""))


@dataclass(frozen=True)
class Plan:
    """A whole edit."""

    steps: Sequence[Step] = ()  # in order
    buffers: Sequence[Retype] = ()
    files: Sequence[FileChange] = ()
    undoes: int = 0  # the number of the edit that it takes back

    def __bool__(self) -> bool:
        return bool(self.steps or self.buffers or self.undoes)


def _read(text: str | SpooledText | None) -> str | None:
    return text.decoded().text if isinstance(text, SpooledText) else text
