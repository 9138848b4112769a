"""What Python's modules are called before and after a move."""

import os

from deskmate.base.errors import Refused
from deskmate.languages.files import relative_path
from deskmate.languages.moves import Move
from deskmate.languages.python.frameworks import MIGRATIONS
from deskmate.languages.python.modules import PythonModules, dotted_name, key_of
from deskmate.wire.roots import within


class MovedModules:
    """Keys are those before the move, unless a parameter is named `new_key`."""

    def __init__(self, move: Move) -> None:
        self.move, self.before, self.after = move, PythonModules(move.before), PythonModules(move.after)
        self.old_key, self.new_key = (path if move.is_folder else key_of(path) for path in (move.old, move.new))
        self.parent, self.stem = os.path.split(self.old_key)
        self.keeps_parent = self.parent == os.path.dirname(self.new_key)

    @property
    def is_shadowed(self) -> bool:
        """Whether the module's package gives its name to something else."""
        return self.before.member(self.parent, self.stem) != self.old_key

    @property
    def is_telling(self) -> bool:
        """Whether its last name alone is likely to mean it: one of several words, or a Django application's label."""
        is_an_application = self.move.before.is_folder(os.path.join(self.old_key, MIGRATIONS))
        return is_an_application or "_" in self.stem.strip("_")

    @property
    def leaves_its_top(self) -> bool:
        """Whether its dotted name starts with another package afterwards."""
        return self.packages_before(self.old_key)[:1] != self.packages_after(self.old_key)[:1]

    def key_after(self, key: str) -> str:
        if self.move.is_folder:
            return self.move.path_after(key)
        return self.new_key if key == self.old_key else key

    def packages_before(self, key: str) -> list[str]:
        """The packages that are loaded before a module, outermost first."""
        return _packages_around(self.before, key)

    def packages_after(self, key: str) -> list[str]:
        """The same after the move, still by their old keys."""
        packages = _packages_around(self.after, self.key_after(key))
        inside = (within(each, self.new_key) and self.move.is_folder for each in packages)
        old = [
            self.old_key + each[len(self.new_key) :] if moves else each
            for each, moves in zip(packages, inside, strict=True)
        ]
        return [each for each in old if each != key]

    def name_after(self, new_key: str, importer: str, root: str) -> str:
        """As `find_name`, for an import that has to be written."""
        if name := self.find_name(new_key, importer, root):
            return name
        path = relative_path(new_key, self.move.before.root)
        raise Refused(f"nothing was changed: imports need a name for {path}, and Python cannot import it")

    def find_name(self, new_key: str, importer: str, root: str) -> str:
        """A name like the one before: from the same root if that still works, or relative if it had no root."""
        folder = os.path.dirname(self.move.path_after(importer))
        if not root and (name := self._relative(new_key, folder)):
            return name
        home, own = self.after.home(new_key), self.after.top(folder)
        if root and self._still_serves(root, importer, own):
            root = self.move.path_after(root)
            is_under_src = os.path.basename(home) == "src" and within(home, root)
            if within(new_key, root) and not is_under_src:
                return dotted_name(new_key, root)
        return dotted_name(new_key, own if own == os.path.dirname(new_key) else home)

    def leaves_script(self, key: str, importer: str, root: str) -> bool:
        """Whether a script found a module through its own folder, and will not."""
        folder = os.path.dirname(self.move.path_after(importer))
        if root != os.path.dirname(importer) or root == self.before.home(key_of(importer)):
            return False
        return not within(self.key_after(key), folder)

    def _still_serves(self, root: str, importer: str, own_after: str) -> bool:
        """A script's own folder is a root for that script alone."""
        is_own = root == os.path.dirname(importer) and root != self.before.home(key_of(importer))
        return not is_own or own_after == self.move.path_after(root)

    def _relative(self, new_key: str, folder: str) -> str:
        """Empty if the two are no longer in one package."""
        common = os.path.commonpath([folder, new_key])
        if within(self.after.home(new_key), common) and not self.after.is_package(common):
            return ""
        dots = "." * (1 + folder[len(common) :].count(os.sep))
        if new_key == common:
            return dots
        name = dotted_name(new_key, common)
        return dots + name if name else ""


def _packages_around(modules: PythonModules, key: str) -> list[str]:
    return [folder for folder in modules.files.folders_around(key) if modules.is_package(folder)][::-1]
