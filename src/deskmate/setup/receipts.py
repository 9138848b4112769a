"""What set-up has changed, so that `--remove` can put a file back as it was. It holds no copy of any file."""

import hashlib
import json
from pathlib import Path

import msgspec

from deskmate.base.errors import SettingsError
from deskmate.setup.files import UserFile, common_ends
from deskmate.wire.home import home, private_folder

_VERSION = 1
_NAME = "setup.json"


class Receipt(msgspec.Struct):
    """Taking our key out gives the old file but for such things as spacing. This is that last difference."""

    users: list[str]  # the set-ups that need the key
    digest: str  # of the text without the key
    head: int
    tail: int
    middle: str | None  # what stood between the two; None if there was no file
    folders: list[str]  # made for the file

    @classmethod
    def of(cls, file: UserFile, original: str | None, without_key: str) -> "Receipt":
        head, tail = common_ends(original or "", without_key)
        middle = original and original[head : len(original) - tail]
        return cls([], _digest(without_key), head, tail, middle, [str(folder) for folder in file.missing_folders()])

    def restore(self, without_key: str) -> str | None:
        """A file that has been edited since keeps those edits."""
        if _digest(without_key) != self.digest:
            return without_key
        if self.middle is None:
            return None
        return without_key[: self.head] + self.middle + without_key[len(without_key) - self.tail :]


class _Stored(msgspec.Struct):
    version: int
    files: dict[str, Receipt]


def load() -> dict[str, Receipt]:
    """By the path of the file, with links resolved."""
    path = Path(home(), _NAME)
    try:
        stored = msgspec.convert(json.loads(path.read_bytes()), _Stored)
        if stored.version != _VERSION:
            raise ValueError(f"version {stored.version}")
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise SettingsError(f"cannot read {path} ({error}); delete it, and run the command again") from None
    return stored.files


def save(receipts: dict[str, Receipt]) -> None:
    if receipts:
        draft = Path(private_folder(), _NAME + ".new")
        draft.write_text(json.dumps(msgspec.to_builtins(_Stored(_VERSION, receipts))))  # a path need not be Unicode
        draft.replace(draft.with_name(_NAME))
    else:
        Path(home(), _NAME).unlink(missing_ok=True)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
