"""The file that keeps a review over a restart."""

import logging
import os
from functools import partial
from urllib.parse import quote, unquote

import msgspec

from deskmate.review.pending import Unreviewed
from deskmate.settings.source import Root
from deskmate.system.files import OPEN_FLAGS
from deskmate.wire.home import state_folder

log = logging.getLogger(__name__)
FORMAT = 1
SIZE_LIMIT = 64 << 20
# A file's name need not be Unicode.
_QUOTE, _UNQUOTE = partial(quote, errors="surrogateescape"), partial(unquote, errors="surrogateescape")


class _StoredReview(msgspec.Struct):
    version: int
    pending: msgspec.Raw


class ReviewFile:
    """Its methods block."""

    def __init__(self, root: Root) -> None:
        self._path = os.path.join(state_folder(root.path), "review")

    def load(self) -> Unreviewed:
        """Without a usable file, the review starts again from the journal's edits."""
        try:
            with open(self._path, "rb") as file:
                stored = msgspec.msgpack.decode(file.read(), type=_StoredReview)
            if stored.version == FORMAT:
                return msgspec.msgpack.decode(stored.pending, type=Unreviewed).with_paths(_UNQUOTE)
            log.warning("the stored review has format %s, which this version does not know", stored.version)
        except FileNotFoundError:
            pass
        except (OSError, msgspec.DecodeError) as error:
            log.warning("the stored review cannot be read: %s", error)
        return Unreviewed()

    def save(self, pending: Unreviewed) -> None:
        """Past the limit, the files that were edited longest ago count as accepted."""
        while len(data := msgspec.msgpack.encode(pending.with_paths(_QUOTE))) > SIZE_LIMIT:
            paths = [] if pending.away else sorted(pending.paths, key=pending.last_edited)
            pending.away = None
            for path in paths[: len(paths) // 4 + 1]:
                pending.forget(path)
        try:
            with open(
                os.open(self._path + ".new", os.O_WRONLY | os.O_CREAT | os.O_TRUNC | OPEN_FLAGS, 0o600), "wb"
            ) as file:
                file.write(msgspec.msgpack.encode(_StoredReview(FORMAT, msgspec.Raw(data))))
            os.replace(self._path + ".new", self._path)
        except OSError as error:
            log.warning("the review could not be stored: %s", error)
