"""Which folder is the workspace."""

import os

from deskmate.base.errors import BadInput, Unreachable
from deskmate.system.paths import resolved

PROJECT_FILE = ".deskmate.json"


def within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def covers(root: str, path: str, repository: str | None) -> bool:
    """Never across a `.git` boundary."""
    return within(path, root) and (not repository or within(root, repository))


def repository_of(folder: str) -> str | None:
    """The nearest folder at or above this one that has a `.git`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def named_root(given: str) -> str:
    root = resolved(os.path.expanduser(given))
    if not os.path.isdir(root):
        raise BadInput(f"--root {given}: no such folder")
    return root


def implied_root(folder: str) -> str:
    """The root for someone working in `folder`. Never `/` or the home folder, which hold far more than a project."""
    folder = resolved(folder)
    root = repository_of(folder) or folder
    if root in (os.path.dirname(root), resolved(os.path.expanduser("~"))):
        raise BadInput(f"refusing to serve {root}; start in a project, or name the folder with --root")
    return root


def require_root(root: str) -> None:
    """Refuse to work in a root that is no longer there, rather than make it again or use the folder above."""
    if not os.path.isdir(root):
        raise Unreachable(f"the workspace {root} is gone: it was renamed or deleted; start again where it is now")
