"""Whether the project can still be imported after a move, whichever module a program starts with."""

import os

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

    def _packages_of(self, key: str) -> list[str]:
        around = self._modules.files.folders_around(key)
        return [folder for folder in around if self._modules.is_package(folder)][::-1]

    async def failure(self, rewrites: Rewrites) -> CircularImport | None:
        after = LoadOrder(PythonModules(rewrites.files()), conditional=True)
        entries = [key_of(self._move.new), key_of(self._move.old)]
        users = [key_of(path) for path in rewrites.passes if path.endswith(".py")]
        for number, entry in enumerate(entries):
            failure = await after.failure(entry, self._packages_of)
            if failure and not await self._before.failure(entry, self._packages_of):
                return failure
            if number < 2:  # a new circle has to pass through one of these, so all its members are loaded now
                loaded = sorted(after.loaded, key=lambda key: (key not in users, key))
                others = [*(users if len(users) <= _USER_LIMIT else ()), *loaded[:_ENTRY_LIMIT]]
                entries += [key for key in dict.fromkeys(others) if key not in entries and os.path.isabs(key)]
        return None

    async def always_loads_old(self, rewrites: Rewrites) -> bool:
        after = LoadOrder(PythonModules(rewrites.files()))
        await after.failure(key_of(self._move.new), self._packages_of)
        return key_of(self._move.old) in after.loaded
