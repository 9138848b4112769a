"""Giving one file new content, and taking that back, without losing what another program writes meanwhile.

A finished copy changes places with the file in one step. The old file is then looked at once more, since a write
may have reached it after the last check, and if one did the two change places again. Where a copy cannot stand in
for the file (it has hard links, say) it is written in place.
"""

import errno
import os
from bisect import bisect_left
from collections.abc import Callable

from msgspec.structs import replace

from deskmate.documents.nodes import Changed, beside, discard, is_redirected, node_at, same_content, write_new
from deskmate.documents.plan import Put
from deskmate.system.files import OPEN_FLAGS, copy_metadata, exchange, patiently
from deskmate.system.writers import OpenWriters, opened_alone
from deskmate.text.diffs import fitted
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.merging import without_change
from deskmate.text.positions import Span, Text

_NOT_OURS_TO_COPY = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EINVAL)  # its folder, or its owner


class Replacement:
    """One rewrite, in four steps: `prepare`, `make`, `confirm`, `clean_up`."""

    def __init__(self, step: Put) -> None:
        assert step.before and step.after
        self.path, self._before, self._after = step.path, step.before, step.after
        self._copy = beside(step.path)
        self._seen: tuple[int, ...] = ()
        self._copied = self._exchanged = False

    def prepare(self, writers: OpenWriters) -> None:
        """Check the file and write its copy, which has to reach the disk before it takes the place of other content."""
        status = self._status()
        self._seen = _signature(status)
        if is_redirected(self.path) or not same_content(node_at(self.path), self._before):
            raise Changed(self.path)
        _check_no_writer(self.path, writers)
        if status.st_nlink > 1:
            return
        try:
            write_new(self._copy, self._after.data, 0o600, durably=True)
            copy_metadata(self.path, status, self._copy)
            self._change_mode(self._copy)
            self._copied = True
        except OSError as error:
            if error.errno not in _NOT_OURS_TO_COPY:
                raise
            discard(self._copy)

    def make(self) -> None:
        """If this raises `Changed`, the file has not been touched."""
        if _signature(self._status()) != self._seen:
            raise Changed(self.path)
        if not self._copied or not self._put_copy_in_place():
            _write_in_place(self.path, self._new_content)
            self._change_mode(self.path)

    def confirm(self, writers: OpenWriters) -> bool:
        """False if a late write reached the old file, which is then back in its place."""
        if not self._exchanged:
            return True
        if not writers.has(self._copy, self.path) and same_content(node_at(self._copy), self._before):
            return True
        exchange(self.path, self._copy)
        writers.has(self._copy, self.path)  # a write to the new file may be under way too
        new = node_at(self._copy)
        if not new or not new.data.startswith(self._after.data):  # it was written afresh since, and the last write wins
            exchange(self.path, self._copy)
            return True
        if appended := new.data[len(self._after.data) :]:
            with open(os.open(self.path, os.O_WRONLY | os.O_APPEND | OPEN_FLAGS), "ab") as file:
                file.write(appended)
        return False

    def clean_up(self) -> None:
        discard(self._copy)

    def _put_copy_in_place(self) -> bool:
        try:
            self._exchanged = exchange(self.path, self._copy)
            if not self._exchanged:
                if not same_content(node_at(self.path), self._before):
                    raise Changed(self.path)
                patiently(os.replace, self._copy, self.path)
        except FileNotFoundError:
            raise Changed(self.path) from None
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            return False  # the file is a mount point, as a container's often are
        return True

    def _status(self) -> os.stat_result:
        try:
            return os.lstat(self.path)
        except (FileNotFoundError, NotADirectoryError):
            raise Changed(self.path) from None

    def _new_content(self, found: bytes) -> bytes:
        if found != self._before.data:
            raise Changed(self.path)
        return self._after.data

    def _change_mode(self, path: str) -> None:
        if self._after.mode is not None and self._after.mode != self._before.mode:
            os.chmod(path, self._after.mode)


def revert(step: Put, writers: OpenWriters) -> bool:
    """Take a rewrite out of its file, and keep what others have written since. False if the two are entangled."""
    before, after, found = step.before, step.after, node_at(step.path)
    assert before and after
    if not found or found.kind != "file" or is_redirected(step.path):
        return False

    def reverted(data: bytes) -> bytes:
        if (old := _without(data, before.data, after.data)) is None:
            raise Changed(step.path)
        return old

    try:
        mode = before.mode if found.mode == after.mode else found.mode
        wanted = replace(found, content=reverted(found.data), mode=mode)
        if wanted != found and not _try_to_replace(Put(step.path, found, wanted), writers):
            _check_no_writer(step.path, writers)
            _write_in_place(step.path, reverted)
            if mode is not None and mode != found.mode:
                os.chmod(step.path, mode)
    except Changed:
        return False
    return True


def _try_to_replace(step: Put, writers: OpenWriters) -> bool:
    """False if there is no room for a copy, or the file does not stay still for as long as one takes."""
    replacement = Replacement(step)
    try:
        replacement.prepare(writers)
        replacement.make()
        return replacement.confirm(writers)
    except (Changed, OSError):
        return False
    finally:
        replacement.clean_up()


def _without(data: bytes, before: bytes, after: bytes) -> bytes | None:
    """A file's content without the change from `before` to `after`, which it may not have."""
    if data in (before, after) or _is_torn(data, before, after) or _is_torn(data, after, before):
        return before
    for start in sorted((before, after), key=len, reverse=True):
        if start and data.startswith(start):  # it was appended to
            return before + data[len(start) :]
    if b"\0" in data:  # binary, or text whose line ends are not single bytes
        return None
    text, old, new = (version.decode("latin-1") for version in (data, before, after))
    merged = without_change(text, old, new)
    if merged is None:
        return None
    return apply_edits(text, fitted(Text(text), TextEdit(Span(0, len(text)), merged))).encode("latin-1")


def _is_torn(data: bytes, old: bytes, new: bytes) -> bool:
    """Whether a write in place of `new` over `old` stopped part of the way through."""
    lengths = range(1, len(new) + 1)
    written = bisect_left(lengths, True, key=lambda length: not data.startswith(memoryview(new)[:length]))
    return len(data) >= len(old) and data[written:] == old[written:]


def _write_in_place(path: str, change: Callable[[bytes], bytes]) -> None:
    with opened_alone(path) as descriptor, open(descriptor, "r+b", closefd=False) as file:
        data = change(file.read())
        file.seek(0)
        file.write(data)
        file.truncate()
        os.fsync(descriptor)


def _check_no_writer(path: str, writers: OpenWriters) -> None:
    if writers.has(path):
        raise OSError(errno.EBUSY, "another program has it open for writing", path)


def _signature(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns
