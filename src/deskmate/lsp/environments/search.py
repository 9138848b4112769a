"""The places where people and their tools keep a project's environment."""

import base64
import hashlib
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from deskmate.documents.disk import small_text
from deskmate.documents.scope import ENVIRONMENT_MARKERS
from deskmate.documents.stamps import Stamp, stamp_of
from deskmate.wire.roots import within

# The variables that the search reads.
VARIABLES = (
    *("VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "UV_PROJECT_ENVIRONMENT", "WORKON_HOME", "PYENV_ROOT"),
    *("POETRY_VIRTUALENVS_PATH", "POETRY_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "PATH"),
)
_USUAL_NAMES = (".venv", "venv", ".pixi/envs/default")
_SETTINGS = (("ty", "configuration", "environment", "python"), ("python", "pythonPath"))
_CONDA_NAME = re.compile(r"^name:\s*[\"']?([\w.-]+)", re.MULTILINE)
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)[^;:]*$")  # one with a marker may not apply


class Environment(NamedTuple):
    """A virtual environment, a conda one, or a whole installation of Python."""

    prefix: str
    origin: str  # how it was found, for people
    packages: tuple[str, ...]  # its site-packages folders


class EnvironmentSearch:
    """One search. `stamps` has every path that it looked at, so its result holds while those stay as they are."""

    def __init__(self, root: str, variables: Mapping[str, str], nested: Sequence[str]) -> None:
        """`nested` are the environments that lie anywhere below the root, the likeliest first."""
        self._root, self._variables, self._nested = root, variables, nested
        self._home = os.path.expanduser("~")
        self.stamps: dict[str, Stamp | None] = {}
        self._project = self._toml(os.path.join(root, "pyproject.toml"))

    def find(self, settings: Iterable[Any]) -> Environment | None:
        """`settings` are those that the user has given to language servers."""
        for prefix, origin in chain(self._named(settings), self._candidates()):
            if packages := self._packages(prefix):
                return Environment(prefix, origin, packages)
        return None

    def _named(self, settings: Iterable[Any]) -> Iterator[tuple[str, str]]:
        names = [_text_at(entry, *keys) for entry in settings for keys in _SETTINGS]
        own = self._toml(os.path.join(self._root, "ty.toml")) or _at(self._project, "tool", "ty")
        for name in filter(None, (*names, _text_at(own, "environment", "python"))):
            yield self._prefix_of(os.path.join(self._root, os.path.expanduser(name))), "named in the settings"

    def _candidates(self) -> Iterator[tuple[str, str]]:
        """What belongs to the project comes before what a client happens to have activated."""
        root, variables = self._root, self._variables
        if named := variables.get("UV_PROJECT_ENVIRONMENT", ""):
            yield os.path.join(root, named), "UV_PROJECT_ENVIRONMENT"
        yield from ((os.path.join(root, name), "in the project") for name in _USUAL_NAMES)
        yield from ((os.path.join(folder, ".venv"), "the uv workspace's") for folder in self._uv_workspaces())
        if named := variables.get("VIRTUAL_ENV", ""):
            yield named, "VIRTUAL_ENV"
        if (named := variables.get("CONDA_PREFIX", "")) and variables.get("CONDA_DEFAULT_ENV") != "base":
            yield named, "CONDA_PREFIX"
        yield from ((prefix, "Poetry's") for prefix in self._poetry())
        yield from ((prefix, "Pipenv's or virtualenvwrapper's") for prefix in self._linked_back())
        yield from ((prefix, "named in environment.yml") for prefix in self._conda())
        yield from ((prefix, "named in .python-version") for prefix in self._pyenv())
        yield from ((prefix, "in the project") for prefix in self._nested)
        yield from ((prefix, "first on PATH") for prefix in self._on_path())

    def _uv_workspaces(self) -> Iterator[str]:
        folder = self._root
        while self._project and folder != (folder := os.path.dirname(folder)):
            if _at(self._toml(os.path.join(folder, "pyproject.toml")), "tool", "uv", "workspace") is not None:
                yield folder

    def _poetry(self) -> Iterator[str]:
        """Its environments are named NAME-HASH-pyVERSION, by a hash of the project's path."""
        if not self._project:
            return
        digest = hashlib.sha256(os.fsencode(os.path.normcase(self._root))).digest()
        mark = base64.urlsafe_b64encode(digest).decode()[:8]
        for folder in self._poetry_folders():
            names = sorted((name for name in self._names(folder) if f"-{mark}-py" in name), reverse=True)
            chosen = self._toml(os.path.join(folder, "envs.toml")) if names else {}
            names.sort(key=lambda name: _text_at(chosen, name.rpartition("-py")[0], "minor") != name.split("-py")[-1])
            yield from (os.path.join(folder, name) for name in names)

    def _poetry_folders(self) -> list[str]:
        variables, home = self._variables, self._home
        homes = [variables.get("XDG_CONFIG_HOME") or f"{home}/.config", f"{home}/Library/Application Support"]
        files = [f"{self._root}/poetry.toml", *(f"{folder}/pypoetry/config.toml" for folder in homes)]
        settings = [self._toml(file) for file in files]
        caches = [
            variables.get("POETRY_CACHE_DIR", ""),
            *(_text_at(table, "cache-dir") for table in settings),
            os.path.join(variables.get("XDG_CACHE_HOME") or f"{home}/.cache", "pypoetry"),
            f"{home}/Library/Caches/pypoetry",
            f"{home}/AppData/Local/pypoetry/Cache",
        ]
        named = [variables.get("POETRY_VIRTUALENVS_PATH", ""), *(_text_at(t, "virtualenvs", "path") for t in settings)]
        folders = [*named, *(os.path.join(cache, "virtualenvs") for cache in caches if cache)]
        return [os.path.join(self._root, os.path.expanduser(folder)) for folder in folders if folder]

    def _linked_back(self) -> Iterator[str]:
        """These tools write the project's path into its environment."""
        data = self._variables.get("XDG_DATA_HOME") or f"{self._home}/.local/share"
        folders = self._variables.get("WORKON_HOME"), f"{data}/virtualenvs", f"{self._home}/.virtualenvs"
        for folder in filter(None, folders):
            for prefix in (os.path.join(folder, name) for name in self._names(folder)):
                project = self._text(os.path.join(prefix, ".project")).strip()
                if os.path.isabs(project) and os.path.realpath(project) == self._root:
                    yield prefix

    def _conda(self) -> Iterator[str]:
        for file in ("environment.yml", "environment.yaml"):
            if name := _CONDA_NAME.search(self._text(os.path.join(self._root, file))):
                known = self._text(f"{self._home}/.conda/environments.txt").splitlines()
                yield from (prefix for prefix in known if os.path.basename(prefix) == name[1])

    def _pyenv(self) -> Iterator[str]:
        versions = os.path.join(self._variables.get("PYENV_ROOT") or f"{self._home}/.pyenv", "versions")
        for name in self._text(os.path.join(self._root, ".python-version")).split()[:1]:
            if self._is_meant(prefix := os.path.join(versions, os.path.basename(name))):
                yield prefix

    def _on_path(self) -> Iterator[str]:
        """Some clients pass on PATH, and no other sign of an active environment."""
        for folder in filter(os.path.isabs, self._variables.get("PATH", "").split(os.pathsep)):
            if any(self._exists(os.path.join(folder, name)) for name in ("python3", "python", "python.exe")):
                prefix = self._prefix_of(os.path.join(folder, "python"))
                if self._is_meant(prefix):
                    yield prefix
                if not self._is_ours(prefix):
                    return

    def _is_meant(self, prefix: str) -> bool:
        """A Python that is there for other purposes too counts only if it has all that the project asks for."""
        if self._exists(os.path.join(prefix, "pyvenv.cfg")):
            return not self._is_ours(prefix)
        if not (required := self._requirements()):
            return False
        records = (name for folder in self._packages(prefix) for name in self._names(folder) if name.endswith("-info"))
        return required <= {_normalized(name.partition("-")[0]) for name in records}

    def _is_ours(self, prefix: str) -> bool:
        return os.path.realpath(prefix) == os.path.realpath(sys.prefix) and not within(sys.prefix, self._root)

    def _requirements(self) -> set[str]:
        declared = _at(self._project, "project", "dependencies")
        lines = [line.partition("#")[0] for line in self._text(f"{self._root}/requirements.txt").splitlines()]
        lines += map(str, declared if isinstance(declared, list) else ())
        return {_normalized(found[1]) for line in lines if (found := _REQUIREMENT.match(line))}

    def _prefix_of(self, path: str) -> str:
        """Of an environment or of its interpreter."""
        path = os.path.normpath(path)
        if os.path.isdir(path):
            return path
        folder = os.path.dirname(path)
        return os.path.dirname(folder) if os.path.basename(folder) in ("bin", "Scripts") else folder

    def _packages(self, prefix: str) -> tuple[str, ...]:
        if not os.path.isabs(prefix) or "\0" in prefix:
            return ()
        for marker in ENVIRONMENT_MARKERS:  # an environment that is made again has new ones
            self._exists(os.path.join(prefix, marker))
        versions = [name for name in self._names(os.path.join(prefix, "lib")) if name.startswith(("python3", "pypy3"))]
        libraries = [os.path.join(prefix, "Lib"), *(os.path.join(prefix, "lib", name) for name in versions)]
        folders = (os.path.join(folder, name) for folder in libraries for name in ("site-packages", "dist-packages"))
        return tuple(filter(self._exists, folders))

    def _exists(self, path: str) -> bool:
        self.stamps[path] = stamp_of(path)
        return self.stamps[path] is not None

    def _names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder)) if self._exists(folder) else []
        except OSError:
            return []

    def _text(self, path: str) -> str:
        return small_text(path).replace("\0", "") if self._exists(path) else ""

    def _toml(self, path: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text(path))
        except (ValueError, RecursionError):
            return {}


def _at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _text_at(table: Any, *keys: str) -> str:
    value = _at(table, *keys)
    return value if isinstance(value, str) and "\0" not in value else ""


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
