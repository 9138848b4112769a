"""All that one set-up will do. Nothing is touched until every file has been read and found sound."""

import contextlib
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from deskmate.base.errors import Refused, SettingsError
from deskmate.setup import receipts
from deskmate.setup.files import UserFile
from deskmate.setup.formats.syntax import Key, Syntax, look_up, merge, remove
from deskmate.setup.receipts import Receipt
from deskmate.text.wording import clip

_COMMAND_SECONDS = 120


@contextlib.contextmanager
def _understanding(file: UserFile, syntax: Syntax) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError, SettingsError) as error:
        raise Refused(f"{file.name} is not {syntax.name} that can be changed safely: {error}") from None


def values_in(path: Path, syntax: Syntax) -> dict[str, Any]:
    file = UserFile(path)
    with _understanding(file, syntax):
        return syntax.read(file.old or "")


def run(argv: list[str]) -> str:
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_COMMAND_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"cannot run {argv[0]}: {error}") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise Refused(f"{argv[0]} {argv[1]} failed: {clip(said, 1000) or f'exit status {done.returncode}'}")
    return done.stdout.decode(errors="replace")


class Amendment(NamedTuple):
    """Something of ours that is spread among the user's own values in a file."""

    path: Path
    syntax: Syntax
    label: str
    without: Callable[[str], str]  # the file's text with it taken out


class SetupPlan(contextlib.ExitStack):
    """For the set-up called `name`. It ends the life of any temporary file that its commands need."""

    def __init__(self, name: str, *, with_hooks: bool = True) -> None:
        super().__init__()
        self._name, self.with_hooks = name, with_hooks
        self._receipts = receipts.load()
        self._files: dict[Path, UserFile] = {}
        self.commands: dict[str, list[str]] = {}  # by what to say once it has run
        self.notes: list[str] = []

    @property
    def changed(self) -> list[UserFile]:
        return [file for file in self._files.values() if file.new != file.old]

    def put(self, path: Path, syntax: Syntax, key: Key, value: Any) -> None:
        """A map is merged into the one that is there. A file has one receipt, and so one key of ours."""
        file = self._file(path)
        with _understanding(file, syntax):
            before = file.new
            file.new = merge(syntax, before or "", key, value)
            old = look_up(syntax.read(before or ""), key)
            if file.new != before and (old is None or str(file.path) not in self._receipts):
                is_entry = isinstance(old, dict)
                without_key = remove(syntax, file.new, key)
                self._receipts[str(file.path)] = Receipt.of(file, without_key if is_entry else before, without_key)
        self._use(file)

    def drop(self, path: Path, syntax: Syntax, key: Key) -> None:
        """Remove a key, whoever wrote it."""
        file = self._file(path)
        receipt = self._receipts.pop(str(file.path), None)
        with _understanding(file, syntax):
            without_key = remove(syntax, file.new or "", key)
        if without_key != (file.new or ""):
            file.new = receipt.restore(without_key) if receipt else without_key
            file.spare_folders = list(map(Path, receipt.folders if receipt else []))

    def amend(self, amendment: Amendment, change: Callable[[str], str]) -> None:
        """Each has a receipt of its own, so take several back in the opposite order."""
        file = self._file(amendment.path)
        with _understanding(file, amendment.syntax):
            before, after = file.new, change(file.new or "")
            if after != (before or ""):
                file.new = after
                receipt = Receipt.of(file, before, amendment.without(after))
                self._receipts.setdefault(f"{file.path}#{amendment.label}", receipt)

    def take_back(self, amendment: Amendment) -> None:
        file = self._file(amendment.path)
        receipt = self._receipts.pop(f"{file.path}#{amendment.label}", None)
        with _understanding(file, amendment.syntax):
            without = amendment.without(file.new or "")
        if without != (file.new or ""):
            file.new = receipt.restore(without) if receipt else without
            file.spare_folders = list(map(Path, receipt.folders if receipt else []))

    def release(self, path: Path, syntax: Syntax, key: Key) -> None:
        """Take a setting back, if a set-up made it and no other one needs it."""
        receipt = self._receipts.get(str(self._file(path).path))
        if receipt and self._name in receipt.users:
            receipt.users.remove(self._name)
            if not receipt.users:
                self.drop(path, syntax, key)

    def own(self, path: Path, mark: str, text: str | None) -> None:
        """Write or delete a file that is wholly ours, which `mark` in it shows."""
        file = self._file(path)
        if file.old is not None and mark not in file.old:
            raise Refused(f"{file.name} was not written by deskmate")
        file.new = text
        if text is None:
            receipt = self._receipts.pop(str(file.path), None)
            file.spare_folders = list(map(Path, receipt.folders if receipt else []))
        else:
            self._receipts.setdefault(str(file.path), Receipt.of(file, None, ""))
            self._use(file)

    def apply(self) -> None:
        for file in self.changed:
            file.check()
        for argv in self.commands.values():
            run(argv)
        for file in self.changed:
            file.check()  # again, since a command takes seconds
            file.write()
        try:
            receipts.save(self._receipts)
        except OSError as error:
            self.notes.append(f"Cannot write {error.filename} ({error.strerror}), so --remove may leave an empty file.")

    def _file(self, path: Path) -> UserFile:
        if path not in self._files:
            self._files[path] = UserFile(path)
        return self._files[path]

    def _use(self, file: UserFile) -> None:
        receipt = self._receipts.get(str(file.path))
        if receipt and self._name not in receipt.users:
            receipt.users.append(self._name)
