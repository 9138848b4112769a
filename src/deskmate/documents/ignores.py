"""The patterns of ignore files, as git reads them."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from wcmatch import glob

from deskmate.documents.disk import small_text
from deskmate.text.positions import split_lines

IGNORE_FILES = (".gitignore", ".ignore", ".rgignore")  # a later one wins
_FLAGS = glob.GLOBSTAR | glob.DOTGLOB | glob.FORCEUNIX
_TRAILING_SPACES = re.compile(r"(?<!\\) +$")


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    anchored: bool  # it is matched against the path from the ignore file's folder, and not against the name
    folders_only: bool


class IgnoreRules:
    """The patterns that start at one folder, on top of the `outer` ones."""

    def __init__(self, folder: str, files: Iterable[str], outer: "IgnoreRules | None", *, ignore_case: bool) -> None:
        self._prefix, self._outer = os.path.join(folder, ""), outer
        flags = _FLAGS | (glob.IGNORECASE if ignore_case else glob.CASE)
        lines = [line for file in files for line in split_lines(small_text(file))]
        self._patterns = [pattern for line in reversed(lines) if (pattern := _parse(line, flags))]
        # Most paths match no pattern, and these two tell that at once.
        self._any_name = _either(pattern for pattern in self._patterns if not pattern.anchored)
        self._any_path = _either(pattern for pattern in self._patterns if pattern.anchored)

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """Going by the path itself. Whether a folder above it is ignored is for the caller to know."""
        relative = path.removeprefix(self._prefix).replace(os.sep, "/")
        name = relative.rpartition("/")[2]
        if self._any_name.match(name) or self._any_path.match(relative):
            for pattern in self._patterns:
                applies = is_folder or not pattern.folders_only
                if applies and pattern.regex.match(relative if pattern.anchored else name):
                    return pattern.ignores
        return bool(self._outer and self._outer.ignores(path, is_folder=is_folder))


def _parse(line: str, flags: int) -> _Pattern | None:
    text = _TRAILING_SPACES.sub("", line).removeprefix("!")
    body = text.removesuffix("/")
    if line.startswith("#") or not body.strip("/"):
        return None
    try:
        regex = re.compile(glob.translate(body.removeprefix("/"), flags=flags)[0][0])
    except (re.error, ValueError, IndexError):  # git passes over a malformed pattern
        return None
    return _Pattern(regex, not line.startswith("!"), "/" in body, text.endswith("/"))


def _either(patterns: Iterable[_Pattern]) -> re.Pattern[str]:
    return re.compile("|".join(pattern.regex.pattern for pattern in patterns) or "(?!)")
