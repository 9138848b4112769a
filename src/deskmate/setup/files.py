"""A file of the user's, and the text that it is about to get."""

import contextlib
import difflib
import os
import stat
import tempfile
from pathlib import Path

from deskmate.base.errors import Refused
from deskmate.system.files import patiently, set_owner
from deskmate.text.encoding import decode
from deskmate.text.positions import split_lines
from deskmate.text.wording import size

_SIZE_LIMIT = 64 << 20
_LONG_LINE = 200


def shown(path: str | Path) -> str:
    """As a person would type it."""
    path = Path(path)
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)


def folder_from(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get(variable) or default)))


class UserFile:
    """A text of None means that there is no file. A link is followed, and stays a link."""

    def __init__(self, path: Path) -> None:
        self.name, self.path = shown(path), Path(os.path.realpath(path))
        self._data = self._read()
        text, self._encoding, self._bom = decode(self._data or b"")
        self.old = self.new = None if self._data is None else text
        self.spare_folders: list[Path] = []  # to go with the file, if they are empty then

    def missing_folders(self) -> list[Path]:
        return [folder for folder in self.path.parents if not folder.exists()]

    def check(self) -> None:
        """Refuse what `write` could not do without harm."""
        if self._data is not None and not (self.path.stat().st_mode & 0o200 and os.access(self.path, os.W_OK)):
            raise Refused(f"{self.name} is read-only")
        if self._encode(self.old) != self._data:
            raise Refused(f"{self.name} is not valid text")
        self._encode(self.new)
        if self._read() != self._data:
            raise Refused(f"{self.name} was changed by another program just now")

    def write(self) -> None:
        data = self._encode(self.new)
        try:
            if data is None:
                self.path.unlink()
                for folder in self.spare_folders:
                    with contextlib.suppress(OSError):
                        folder.rmdir()
            else:
                self._replace(data)
        except OSError as error:
            raise Refused(f"cannot write {self.name}: {error.strerror}") from None

    def difference(self) -> list[str]:
        """The changed lines alone, since the ones around them may hold other servers' credentials."""
        old, new = (split_lines(text.rstrip("\r\n")) if text else [] for text in (self.old, self.new))
        old, new = _differing(old, new)
        if len(old) == len(new) == 1 and len(old[0]) + len(new[0]) > _LONG_LINE:
            before, after = _differing(list(old[0]), list(new[0]))
            return [f"{sign} …{''.join(part)}…" for sign, part in (("-", before), ("+", after)) if part]
        lines = list(difflib.unified_diff(old, new, n=0))[2:]
        return [f"{line[0]} {line[1:]}".rstrip() for line in lines if line[0] != "@"]

    def _read(self) -> bytes | None:
        try:
            status = self.path.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > _SIZE_LIMIT:
                raise Refused(f"{self.name} is not a plain file of at most {size(_SIZE_LIMIT)}")
            return self.path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise Refused(f"cannot read {self.name}: {error.strerror}") from None

    def _encode(self, text: str | None) -> bytes | None:
        try:
            return None if text is None else self._bom + text.encode(self._encoding)
        except UnicodeError:
            raise Refused(f"{self.name} is in {self._encoding}, which cannot hold the entry") from None

    def _replace(self, data: bytes) -> None:
        status = None if self._data is None else self.path.stat()
        if status and status.st_nlink > 1:  # a rename would part it from its other names
            self.path.write_bytes(data)
            return
        for folder in reversed(self.missing_folders()):
            folder.mkdir(0o700)
        descriptor, draft = tempfile.mkstemp(dir=self.path.parent, prefix=f".{self.path.name}.")
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
                made = os.fstat(descriptor)
            if status and (status.st_uid, status.st_gid) != (made.st_uid, made.st_gid):
                set_owner(draft, (status.st_uid, status.st_gid))
            if status:
                os.chmod(draft, stat.S_IMODE(status.st_mode))
            patiently(os.replace, draft, str(self.path))
        except BaseException:
            os.unlink(draft)
            raise


def common_ends(old: "str | list[str]", new: "str | list[str]") -> tuple[int, int]:
    """How much two sequences share at the start, and then at the end."""
    limit = min(len(old), len(new))
    head = next((index for index in range(limit) if old[index] != new[index]), limit)
    return head, next((index for index in range(limit - head) if old[~index] != new[~index]), limit - head)


def _differing(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    head, tail = common_ends(old, new)
    return old[head : len(old) - tail], new[head : len(new) - tail]
