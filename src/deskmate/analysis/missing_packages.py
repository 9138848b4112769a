"""The errors that only say that a project's packages are not installed, or not where its server looks."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from deskmate.documents.tree import Tree
from deskmate.lsp.environments.current import MAKE_ENVIRONMENT, NO_ENVIRONMENT, PythonEnvironment
from deskmate.lsp.pool import Pool
from deskmate.lsp.values import Problem
from deskmate.settings.source import Root
from deskmate.text.wording import count, some
from deskmate.wire.roots import within

_NOT_INSTALLED = "packages that package.json asks for are not in node_modules, so their imports do not resolve"
_INSTALL = "install them with `npm install`, or with the project's own package manager"
_NAMED = 30
_FEW = 2  # these are listed all the same: they are as likely to be slips


class Folded(NamedTuple):
    """Lines that give the causes of some problems, and the other problems."""

    cause: list[str]
    rest: list[Problem]


class MissingPackages:
    """Tells an import of a package that nobody has installed from a wrong import of the project's own code."""

    def __init__(self, root: Root, pool: Pool, tree: Tree, environment: PythonEnvironment) -> None:
        self._root, self._pool, self._tree, self._environment = root, pool, tree, environment

    def environment_line(self) -> list[str]:
        """Which environment is used, if any of the project's servers reads one."""
        is_read = any(server.spec.checking.missing_module for server in self._pool.in_use())
        return [self._environment.describe()] if is_read else []

    def fold(self, problems: Sequence[Problem]) -> Folded:
        python = self._without_environment(problems)
        npm = self._without_node_modules(python.rest)
        return Folded([*python.cause, *self._other_environments(problems), *npm.cause], npm.rest)

    def _without_node_modules(self, problems: list[Problem]) -> Folded:
        tests = (server.spec.checking.uninstalled_package for server in self._pool.in_use())
        if not (test := next(filter(None, tests), None)):
            return Folded([], problems)
        cause_of, packages, rest = cache(test), Counter[str](), []
        for problem in problems:
            if package := cause_of(os.path.dirname(problem.path), problem.full_message):
                packages[package] += 1
            else:
                rest.append(problem)
        return Folded([f"{_NOT_INSTALLED}: {_counted(packages)}; {_INSTALL}"] if packages else [], rest)

    def _other_environments(self, problems: Sequence[Problem]) -> list[str]:
        """A line for each folder whose problems may come from being checked with another folder's packages."""
        specs = [server.spec for server in self._pool.in_use() if server.spec.checking.missing_module]
        paths = {problem.path for problem in problems} & self._tree.files_in(specs[0].languages) if specs else ()
        if not paths or not (used := self._environment.current()):
            return []
        lines, shown = [], self._root.relative
        for prefix in self._environment.passed_over():
            folder = os.path.dirname(prefix)
            if any(within(path, folder) for path in paths):
                lines.append(
                    f"{shown(folder)}/ was checked with {shown(used.prefix)} and not its own {shown(prefix)}, so its "
                    f"errors about packages may be false; a client started with `--root {shown(folder)}` uses its own"
                )
        return lines

    def _without_environment(self, problems: Sequence[Problem]) -> Folded:
        specs = [server.spec for server in self._pool.in_use() if server.spec.checking.missing_module]
        if not specs or not problems or self._environment.current():
            return Folded([], list(problems))
        messages = [re.compile(spec.checking.missing_module) for spec in specs]
        is_own = cache(partial(self._is_top_level, specs[0].languages))
        packages, rest = Counter[str](), []
        for problem in problems:
            found = next(filter(None, (message.match(problem.full_message) for message in messages)), None)
            if found and found[1] not in sys.stdlib_module_names and not is_own(found[1]):
                packages[found[1]] += 1
            else:
                rest.append(problem)
        if not packages:
            return Folded([], rest)
        if packages.total() <= _FEW:
            return Folded([f"{NO_ENVIRONMENT}; {MAKE_ENVIRONMENT}"], list(problems))
        return Folded([f"{NO_ENVIRONMENT}: {_counted(packages)}; {MAKE_ENVIRONMENT}"], rest)

    def _is_top_level(self, languages: Sequence[str], name: str) -> bool:
        """Whether the project has a module or package of this name that lies in no package."""
        files, part = self._tree.files_in(languages), os.sep + name
        for path in files:
            if part not in path:
                continue
            for place in (os.path.splitext(path)[0], os.path.dirname(path)):
                marker = os.path.join(os.path.dirname(place), "__init__.py")
                if place.endswith(part) and marker not in files and marker + "i" not in files:
                    return True
        return False


def _counted(packages: Counter[str]) -> str:
    names = some([name for name, _ in packages.most_common()], _NAMED)
    return f"{count(packages.total(), 'such error')}, counted below but not listed ({names})"
