"""Entry points that a refactor changes, while the project's installed metadata still has the old ones."""

import asyncio
import glob
import os
import re
from collections.abc import Iterable

from deskmate.documents.plan import FileChange
from deskmate.documents.store import Store
from deskmate.settings.source import Root

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_METADATA = ("*.egg-info", "*/*.egg-info", ".venv/lib/*/site-packages/*-info", ".venv/Lib/site-packages/*-info")
_TARGET = re.compile(r"\w[\w.]*:[\w.]+")


async def stale_entry_points(files: Iterable[FileChange], root: Root, store: Store) -> list[str]:
    """As `left:` lines."""
    manifests = (file for file in files if os.path.basename(file.path) in _MANIFESTS)
    gone = {each for file in manifests for each in _targets(file.before) - _targets(file.after)}
    patterns = (os.path.join(glob.escape(root.path), folder, "entry_points.txt") for folder in _METADATA if gone)
    paths = [path for pattern in patterns for path in sorted(await asyncio.to_thread(glob.glob, pattern))]
    installed = filter(None, map(store.find, paths))
    return [
        f"left: {document.name}:1 (it has the old entry point until the project is installed again)"
        for document in installed
        if gone & _targets(document.text)
    ]


def _targets(text: str | None) -> set[str]:
    return set(_TARGET.findall(text or ""))
