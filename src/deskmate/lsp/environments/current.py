"""Keeping track of which environment is the project's."""

import os
from collections.abc import Mapping

from deskmate.documents.changes import Changes
from deskmate.documents.scope import Omission
from deskmate.documents.stamps import Stamp, is_unchanged
from deskmate.documents.tree import Tree
from deskmate.lsp.environments.search import VARIABLES, Environment, EnvironmentSearch
from deskmate.settings.source import Config, Root
from deskmate.wire.roots import within

NO_ENVIRONMENT = "no Python environment was found for this project, so imports of installed packages do not resolve"
MAKE_ENVIRONMENT = "make one with `python3 -m venv .venv` or `uv sync`, and install the dependencies"
_ACTIVATION = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT")
_SOURCES = ("python",)


class PythonEnvironment:
    """Looked for when first needed, and again when something that the search read has changed."""

    def __init__(self, root: Root, config: Config, tree: Tree) -> None:
        self._root, self._config, self._tree = root, config, tree
        self._variables = _relevant(os.environ)
        self._found: Environment | None = None
        self._stamps: dict[str, Stamp | None] | None = None  # None until the first search
        self._in_doubt = False
        config.changed.connect(self._doubt)

    def hear_of(self, variables: Mapping[str, str]) -> None:
        """A client's. One that has activated nothing, such as an editor, does not undo another's choice."""
        if variables is os.environ:  # no client's call
            return
        given = _relevant(variables)
        if given != self._variables and (not self._found or any(name in given for name in _ACTIVATION)):
            self._variables, self._in_doubt = given, True

    def current(self) -> Environment | None:
        if self._stamps is None:
            self._search()
        return self._found

    def describe(self) -> str:
        found = self.current()
        return f"Python environment: {self._root.relative(found.prefix)} ({found.origin})" if found else NO_ENVIRONMENT

    def passed_over(self) -> list[str]:
        """The environments of folders below the root, which are not used since one serves the whole root."""
        found = self.current()
        served = {self._root.path, os.path.dirname(found.prefix)} if found else None
        return [prefix for prefix in self._nested() if os.path.dirname(prefix) not in served] if served else []

    def refresh(self, changes: Changes) -> bool:
        """Whether it is another than before."""
        if self._stamps is None:
            return False
        unchanged = all(is_unchanged(path, stamp) for path, stamp in self._stamps.items())
        if unchanged and not self._in_doubt and not changes.omissions:
            return False
        before = self._identity()
        self._search()
        return self._identity() != before

    def _doubt(self) -> None:
        self._in_doubt = True

    def _identity(self) -> object:
        if not self._found or not self._stamps:
            return None
        settings = self._stamps.get(os.path.join(self._found.prefix, "pyvenv.cfg"))
        return self._found.prefix, self._found.packages, settings and settings[:3]

    def _search(self) -> None:
        search = EnvironmentSearch(self._root.path, self._variables, self._nested())
        settings = [server.settings for server in self._config.current.languageserver.values()]
        self._found, self._stamps, self._in_doubt = search.find(settings), search.stamps, False

    def _nested(self) -> list[str]:
        """The one beside the most code comes first."""
        found = sorted(folder for folder, why in self._tree.omitted.items() if why == Omission.ENVIRONMENT)
        sources = self._tree.files_in(_SOURCES) if len(found) > 1 else ()
        return sorted(found, key=lambda prefix: -sum(within(path, os.path.dirname(prefix)) for path in sources))


def _relevant(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: variables[name] for name in VARIABLES if variables.get(name)}
