"""Finding files by what an agent calls them."""

import difflib
import os
import unicodedata

from deskmate.base.errors import NotFound
from deskmate.documents.overlays import Overlays
from deskmate.documents.tree import Tree
from deskmate.settings.paths import PathPolicy
from deskmate.settings.source import Root
from deskmate.syntax.table import all_languages
from deskmate.system.paths import is_miscased


class FileNames:
    """From a path or a dotted module name to files that may be read, and back to the names that answers show."""

    def __init__(self, root: Root, policy: PathPolicy, overlays: Overlays, tree: Tree) -> None:
        self._root, self._policy, self._overlays, self._tree = root, policy, overlays, tree

    def shown(self, path: str) -> str:
        return self._root.relative(path)

    def resolved(self, path: str) -> str:
        return self._policy.readable(path)

    def existing(self, text: str) -> str | None:
        for form in dict.fromkeys((text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))):
            if form and self._overlays.exists(self._policy.absolute(form)):
                return self._policy.readable(form)
        return None

    def targeted(self, text: str) -> str | None:
        """As `existing`, for a text that may also be a symbol's name."""
        path = self.existing(text)
        return None if path and self._policy.is_only_a_name(text) else path

    def missing(self, text: str, otherwise: str = "") -> NotFound:
        name = self._root.relative(self._policy.readable(text))
        near = self.near(name)
        return NotFound(f"{name}: no such file" + (f". Did you mean {', '.join(near)}?" if near else otherwise))

    def near(self, name: str) -> list[str]:
        by_name: dict[str, list[str]] = {}
        for path in self._tree.files():
            by_name.setdefault(os.path.basename(path).lower(), []).append(path)
        wanted = os.path.basename(name).lower()
        close = [key for key in by_name if wanted in (key, os.path.splitext(key)[0])]
        close = close or difflib.get_close_matches(wanted, by_name, 3, 0.75)
        found = [self._root.relative(path) for key in close for path in by_name[key] if not self._policy.denial(path)]
        return difflib.get_close_matches(name, found, 5, 0)

    def package(self, folder: str) -> str | None:
        """The file that stands for a folder as a module."""
        endings = (ending for ending in _module_endings() if ending.startswith(os.sep))
        return next(filter(None, (self.existing(folder + ending) for ending in endings)), None)

    def modules(self, parts: tuple[str, ...]) -> list[str]:
        """The files that a dotted name could be. One that is importable from the root wins."""
        endings = tuple(os.sep + os.sep.join(parts) + ending for ending in _module_endings())
        for top in (self._root.path, os.path.join(self._root.path, "src")):
            paths = (top + ending for ending in endings)
            if exact := [path for path in paths if self._overlays.exists(path) and not is_miscased(path)]:
                return [path for path in exact[:1] if self._policy.can_read(path)]
        languages = (entry.id for entry in all_languages().values() if entry.module_files)
        found = (path for path in self._tree.files_in(languages) if path.endswith(endings))
        return sorted(
            path for path in found if self._root.relative(path).count("/") >= len(parts) and self._policy.can_read(path)
        )


def _module_endings() -> list[str]:
    return [ending.replace("/", os.sep) for entry in all_languages().values() for ending in entry.module_files]
