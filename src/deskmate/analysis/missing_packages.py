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
from deskmate.lsp.spec import Spec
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
        in_use = [server.spec for server in self._pool.in_use()]
        specs = [spec for spec in in_use if spec.checking.missing_module]
        python = self._without_environment(problems, specs)
        others = self._other_environments(python.rest, specs)
        npm = self._without_node_modules(others.rest, in_use)
        return Folded([*python.cause, *others.cause, *npm.cause], npm.rest)

    def _without_node_modules(self, problems: list[Problem], specs: list[Spec]) -> Folded:
        tests = (spec.checking.uninstalled_package for spec in specs)
        if not (test := next(filter(None, tests), None)):
            return Folded([], problems)
        cause_of, packages, rest = cache(test), Counter[str](), []
        for problem in problems:
            if package := cause_of(os.path.dirname(problem.path), problem.full_message):
                packages[package] += 1
            else:
                rest.append(problem)
        return Folded([f"{_NOT_INSTALLED}: {_counted(packages)}; {_INSTALL}"] if packages else [], rest)

    def _other_environments(self, problems: list[Problem], specs: list[Spec]) -> Folded:
        """A line for each folder whose problems may come from being checked with another folder's packages."""
        paths = {problem.path for problem in problems} & self._tree.files_in(specs[0].languages) if specs else set()
        if not paths or not (used := self._environment.current()):
            return Folded([], problems)
        lines, shown = [], self._root.relative
        for prefix in sorted(self._environment.passed_over(), key=os.path.dirname, reverse=True):  # inner ones first
            folder = os.path.dirname(prefix)
            if not (inside := {path for path in paths if within(path, folder)}):
                continue
            paths -= inside
            if within(used.prefix, folder):
                inside = {path for path in inside if not within(path, os.path.dirname(used.prefix))}
            packages, problems = self._missing_modules(problems, inside, specs)
            effect = "its errors about packages may be false"
            if packages:
                effect = f"imports of its packages do not resolve: {_counted(packages)}"
            lines.append(
                f"{shown(folder)}/ was checked with {shown(used.prefix)} and not its own {shown(prefix)}, so "
                f"{effect}; a client started with `--root {shown(folder)}` uses its own"
            )
        return Folded(sorted(lines), problems)

    def _without_environment(self, problems: Sequence[Problem], specs: list[Spec]) -> Folded:
        if not specs or not problems or self._environment.current():
            return Folded([], list(problems))
        packages, rest = self._missing_modules(problems, {problem.path for problem in problems}, specs)
        if not packages:
            return Folded([], rest)
        if packages.total() <= _FEW:
            return Folded([f"{NO_ENVIRONMENT}; {MAKE_ENVIRONMENT}"], list(problems))
        return Folded([f"{NO_ENVIRONMENT}: {_counted(packages)}; {MAKE_ENVIRONMENT}"], rest)

    def _missing_modules(
        self, problems: Sequence[Problem], paths: set[str], specs: list[Spec]
    ) -> tuple[Counter[str], list[Problem]]:
        """How often each installable package fails to resolve in these files, and all the other problems."""
        messages = [re.compile(spec.checking.missing_module) for spec in specs]
        is_own = cache(partial(self._is_top_level, specs[0].languages))
        packages, rest = Counter[str](), []
        for problem in problems:
            matches = (message.match(problem.full_message) for message in messages if problem.path in paths)
            found = next(filter(None, matches), None)
            if found and found[1] not in sys.stdlib_module_names and not is_own(found[1]):
                packages[found[1]] += 1
            else:
                rest.append(problem)
        return packages, rest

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
