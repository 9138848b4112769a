"""Git's worktrees, read from its own files, since a front end cannot afford to run git."""

import contextlib
import os

from deskmate.wire.roots import repository_of, within

_POINTER_LIMIT = 1 << 13


class Worktrees:
    """The checkouts of the repository that holds a folder. The repository is remembered, so that one may go."""

    def __init__(self, folder: str) -> None:
        self._top = repository_of(os.path.realpath(folder))
        self._common = _common_folder(self._top) if self._top else None

    def holding(self, path: str) -> str | None:
        """The top of the checkout that a path is in, if that belongs to this repository."""
        top = repository_of(os.path.realpath(path)) if os.path.exists(path) else None
        return top if top and self._common and _common_folder(top) == self._common else None

    def others(self) -> list[str]:
        """The tops of the repository's other checkouts."""
        if not self._common:
            return []
        tops = [os.path.dirname(self._common)]
        with contextlib.suppress(OSError), os.scandir(os.path.join(self._common, "worktrees")) as entries:
            tops += [os.path.dirname(_pointer(os.path.join(entry.path, "gitdir")) or "") for entry in entries]
        return [top for top in tops if top and top != self._top and self.holding(top) == top]


def nested_worktree(root: str, path: str) -> str | None:
    """The innermost linked worktree below `root` that holds this resolved path, which need not exist."""
    while path != root and within(path, root):
        own = _pointer(os.path.join(path, ".git"))
        if own and os.path.isfile(os.path.join(own, "commondir")):  # a submodule has none
            return path
        path = os.path.dirname(path)
    return None


def _common_folder(top: str) -> str:
    """The folder in which git keeps what all the checkouts of a repository share."""
    marker = os.path.join(top, ".git")
    own = _pointer(marker) or os.path.realpath(marker)
    return _pointer(os.path.join(own, "commondir")) or own


def _pointer(path: str) -> str | None:
    """Where a `.git`, `gitdir` or `commondir` file leads. None if this is no such file."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            named = os.fsdecode(file.read(_POINTER_LIMIT)).removeprefix("gitdir: ").rstrip("\r\n")
        return os.path.realpath(os.path.join(os.path.dirname(path), named))
    except (OSError, ValueError):
        return None
