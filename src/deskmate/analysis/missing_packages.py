"""The errors that only say that a project has no environment."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from deskmate.documents.tree import Tree
from deskmate.lsp.environments.current import MAKE_ENVIRONMENT, NO_ENVIRONMENT, PythonEnvironment
from deskmate.lsp.pool import Pool
from deskmate.lsp.values import Problem
from deskmate.text.wording import count, some

_NAMED = 30
_FEW = 2  # these are listed all the same: they are as likely to be slips


class Folded(NamedTuple):
    """A line that gives the cause of some problems, if there is one, and the other problems."""

    cause: list[str]
    rest: list[Problem]


class MissingPackages:
    """Tells an import of a package that nobody has installed from a wrong import of the project's own code."""

    def __init__(self, pool: Pool, tree: Tree, environment: PythonEnvironment) -> None:
        self._pool, self._tree, self._environment = pool, tree, environment

    def environment_line(self) -> list[str]:
        """Which environment is used, if any of the project's servers reads one."""
        is_read = any(server.spec.checking.missing_module for server in self._pool.in_use())
        return [self._environment.describe()] if is_read else []

    def fold(self, problems: Sequence[Problem]) -> Folded:
        specs = [server.spec for server in self._pool.in_use() if server.spec.checking.missing_module]
        if not specs or not problems or self._environment.current():
            return Folded([], list(problems))
        messages = [re.compile(spec.checking.missing_module) for spec in specs]
        own = self._top_level_names(specs[0].languages) | sys.stdlib_module_names
        packages, rest = Counter[str](), []
        for problem in problems:
            found = next(filter(None, (message.match(problem.full_message) for message in messages)), None)
            if found and found[1] not in own:
                packages[found[1]] += 1
            else:
                rest.append(problem)
        if not packages:
            return Folded([], rest)
        if packages.total() <= _FEW:
            return Folded([f"{NO_ENVIRONMENT}; {MAKE_ENVIRONMENT}"], list(problems))
        names = some([name for name, _ in packages.most_common()], _NAMED)
        folded = f"{count(packages.total(), 'such error')}, counted below but not listed ({names})"
        return Folded([f"{NO_ENVIRONMENT}: {folded}; {MAKE_ENVIRONMENT}"], rest)

    def _top_level_names(self, languages: Sequence[str]) -> set[str]:
        """The project's modules and packages that lie in no package."""
        places = [os.path.split(os.path.splitext(path)[0]) for path in self._tree.files_in(languages)]
        packages = {folder for folder, stem in places if stem == "__init__"}
        places += (os.path.split(folder) for folder in {folder for folder, _ in places})
        return {name for folder, name in places if folder not in packages}
