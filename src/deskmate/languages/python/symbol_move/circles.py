"""Whether the project can still be imported after a move, whichever module a program starts with."""

import os

from deskmate.languages.files import FileSet
from deskmate.languages.python.loading import CircularImport, LoadOrder
from deskmate.languages.python.modules import PythonModules, key_of
from deskmate.languages.rewrites import Rewrites
from deskmate.languages.symbol_moves import SymbolMove

_ENTRY_LIMIT = 60
_USER_LIMIT = 12  # each may load much of the project, and the more there are the less an order can matter


class CircleCheck:
    """A failure counts only for a start that worked before."""

    def __init__(self, move: SymbolMove, before: PythonModules) -> None:
        self._move, self._modules, self._before = move, before, LoadOrder(before, conditional=True)
        self.chain: dict[str, int] = {}  # of the last failure

    def _packages_of(self, key: str) -> list[str]:
        around = self._modules.files.folders_around(key)
        return [folder for folder in around if self._modules.is_package(folder)][::-1]

    async def failure(self, rewrites: Rewrites) -> CircularImport | None:
        after = LoadOrder(PythonModules(rewrites.files()), conditional=True)
        users = [key_of(path) for path in rewrites.passes if path.endswith(".py")]
        entries, depends_on_order = [key_of(self._move.new), key_of(self._move.old)], False
        for number, entry in enumerate(entries):
            if failure := await after.failure(entry, self._packages_of):
                if not await self._before.failure(entry, self._packages_of):
                    self.chain = after.chain
                    return failure
                depends_on_order = True
            if number < 2:  # a new circle has to pass through one of these, so all its members are loaded now
                loaded = sorted(filter(os.path.isabs, after.loaded), key=lambda key: (key not in users, key))
                entries += [key for key in loaded[:_ENTRY_LIMIT] if key not in entries]
            # Any other user only decides which of those is loaded first.
            if number == len(entries) - 1 and depends_on_order and len(users) <= _USER_LIMIT:
                entries += [key for key in users if key not in entries]
        return None

    async def loaded_by(self, key: str, rewrites: Rewrites) -> list[str]:
        """The files that importing a module may run."""
        modules = PythonModules(rewrites.files())
        after = LoadOrder(modules, conditional=True)
        await after.failure(key, self._packages_of)
        return [path for each in after.loaded for path in modules.files_of(each) if path.endswith(".py")]

    async def always_loaded_by(self, path: str, files: FileSet) -> set[str]:
        """The keys of the modules that importing a file is sure to run."""
        order = LoadOrder(PythonModules(files))
        await order.failure(key_of(path), self._packages_of)
        return order.loaded
