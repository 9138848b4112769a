"""Python's module names, going by the project's layout.

A module is identified by its key: its absolute path without an extension or `/__init__.py`.
"""

import os
import sys
from collections.abc import Iterator
from keyword import iskeyword
from typing import NamedTuple

from deskmate.languages.files import FileSet
from deskmate.languages.imports import Import
from deskmate.languages.modules import Modules
from deskmate.languages.python.imports import read_exports, read_imports

EXTENSIONS = (".py", ".pyx", ".pyw", ".pyi")
_STUB_FOLDERS = ("typings", "stubs")
_CHAIN_LIMIT = 20  # of modules that pass a name on, which may be in a circle


class Located(NamedTuple):
    """`root` is the folder that an absolute name starts from; a relative name has none."""

    key: str
    root: str = ""


def key_of(path: str) -> str:
    stem, extension = os.path.splitext(path)
    return stem.removesuffix(f"{os.sep}__init__") if extension in EXTENSIONS else path


class PythonModules(Modules):
    """It cannot know `sys.path`, so it tries the folders that are usually on it, the nearest first."""

    def __init__(self, files: FileSet) -> None:
        super().__init__(files)
        self._located: dict[tuple[str, str], Located | None] = {}
        self._roots: dict[str, tuple[str, ...]] = {}
        self._tops: dict[str, str] = {}
        self._imports: dict[str, list[Import]] = {}
        self._members: dict[tuple[str, str], str] = {}
        self._outer_packages: dict[str, set[str]] | None = None

    def resolve(self, module: str, importer: str) -> tuple[str, ...]:
        located = self.locate(module, importer)
        return self.files_of(located.key) if located else ()

    def targets(self, imported: Import, importer: str) -> tuple[str, ...]:
        """`import a.b` gives access to `a` too, and `from a import b` may mean the module `a.b`."""
        if not (located := self.locate(imported.module, importer)):
            return ()
        keys = [located.key]
        if imported.name == "*":
            keys += (key_of(path) for path in self.files.children(located.key))
        elif imported.name:
            keys.insert(0, os.path.join(located.key, imported.name))
        elif not imported.aliased:
            for _ in range(imported.module.count(".")):
                keys.append(os.path.dirname(keys[-1]))
        return tuple(dict.fromkeys(path for key in keys for path in self.files_of(key)))

    def name_of(self, path: str, importer: str = "") -> str:
        key = key_of(path)
        if importer and self.top(os.path.dirname(importer)) == os.path.dirname(key):
            return dotted_name(key, os.path.dirname(key))
        return dotted_name(key, self.home(key))

    def split(self, dotted: str, importer: str = "") -> tuple[tuple[str, ...], tuple[str, ...]]:
        parts = dotted.replace(":", ".").split(".")
        longest = dotted.partition(":")[0].count(".") + 1
        for length in range(longest, 0, -1):
            if all(parts[:length]) and (files := self.resolve(".".join(parts[:length]), importer)):
                return files, tuple(parts[length:])
        return (), ()

    def locate(self, module: str, importer: str) -> Located | None:
        """A relative name is located even if no file is there, since one may be generated."""
        folder = importer.rpartition(os.sep)[0] or self.files.root
        name = module.lstrip(".")
        if name != module:
            for _ in range(len(module) - len(name) - 1):
                folder = os.path.dirname(folder)
            return Located(os.path.join(folder, *name.split(".")) if name else folder)
        top = self.top(folder)
        if (module, top) not in self._located:
            self._located[module, top] = self._search(module.split("."), top)
        return self._located[module, top]

    def files_of(self, key: str) -> tuple[str, ...]:
        """A package wins over a module of the same name."""
        stems = [os.path.join(key, "__init__") if self.is_package(key) else key]
        home = self.home(key)
        if key.startswith(home + os.sep):
            top, _, rest = key[len(home) + 1 :].partition(os.sep)
            stubs = [os.path.join(self.files.root, folder, top, rest) for folder in _STUB_FOLDERS]
            for stub in (os.path.join(home, f"{top}-stubs", rest), *stubs):
                stems += (stub.rstrip(os.sep), os.path.join(stub, "__init__"))
        paths = [stems[0] + extension for extension in EXTENSIONS] + [f"{stem}.pyi" for stem in stems[1:]]
        return tuple(path for path in dict.fromkeys(paths) if path in self.files.paths)

    def exists(self, key: str) -> bool:
        """Whether a module, a package or a namespace package is there."""
        return self._is_regular(key) or any(path.endswith(EXTENSIONS) for path in self.files.under(key))

    def is_package(self, folder: str) -> bool:
        init = f"{folder}{os.sep}__init__.py"
        return init in self.files.paths or f"{init}i" in self.files.paths

    def top(self, folder: str) -> str:
        """The folder that holds the outermost package around this one, or else itself."""
        if folder not in self._tops:
            top = folder
            for outer in self.files.folders_around(os.path.join(folder, "_")):
                if self.is_package(outer) and (outer != self.files.root or top == folder):
                    top = os.path.dirname(outer)
            self._tops[folder] = top
        return self._tops[folder]

    def home(self, key: str) -> str:
        """The folder from which a module is imported, going by its place alone."""
        folder = os.path.dirname(key)
        top = self.top(folder)
        around = list(self.files.folders_around(os.path.join(top, "_")))
        for outer in around:
            if os.path.basename(outer) == "src" and outer != self.files.root:
                return outer
        if top != folder or self.is_package(key):
            return top
        return next((outer for outer in around if self._is_project(outer)), self.files.root)

    def imports_of(self, path: str) -> list[Import]:
        if path not in self._imports:
            source = self.files.read(path)
            self._imports[path] = read_imports(source) if source else []
        return self._imports[path]

    def bound_by(self, imported: Import, importer: str, depth: int = 0) -> str:
        """The module that an import's binding stands for, if it is one."""
        if imported.name == "*" or not (located := self.locate(imported.module, importer)):
            return ""
        if not imported.name:
            return located.key if imported.aliased else os.path.join(located.root, imported.binding)
        if key_of(importer) == located.key and self.exists(key := os.path.join(located.key, imported.name)):
            return key
        return self.member(located.key, imported.name, depth + 1)

    def member(self, key: str, name: str, depth: int = 0) -> str:
        """The module that `module.name` is, if it is one. `from .till import till` hides the submodule."""
        if (key, name) not in self._members and depth < _CHAIN_LIMIT:
            submodule = os.path.join(key, name)
            found = submodule if self.exists(submodule) else ""
            for path in self._sources_with(key, name)[:1]:
                for imported in self.imports_of(path):
                    if imported.binding == name and not imported.deferred:
                        found = self.bound_by(imported, path, depth)
                    elif (
                        imported.name == "*"
                        and found == submodule
                        and self._hides_its_module(imported, path, submodule)
                    ):
                        found = ""
                if self._declares(path, name):
                    found = ""
            self._members[key, name] = found
        return self._members.get((key, name), "")

    def has(self, key: str, name: str) -> bool:
        """Whether a module declares or imports a name, or has such a submodule."""
        paths = self._sources_with(key, name)
        if any(imported.binding == name for path in paths for imported in self.imports_of(path)):
            return True
        return any(self._declares(path, name) for path in paths) or self.exists(os.path.join(key, name))

    def star_gives(self, key: str, name: str) -> bool:
        sources = filter(None, map(self.files.read, self.files_of(key)))
        return any(read_exports(source).passes_on(name) for source in sources)

    def _hides_its_module(self, star: Import, importer: str, key: str) -> bool:
        """For `from .till import *`, if that brings a `till`."""
        located, name = self.locate(star.module, importer), os.path.basename(key)
        if not located or located.key != key or not self.star_gives(key, name):
            return False
        return any(self._declares(path, name) for path in self._sources_with(key, name))

    def _sources_with(self, key: str, name: str) -> list[str]:
        return [path for path in self.files_of(key) if (source := self.files.read(path)) and name in source.text]

    def _declares(self, path: str, name: str) -> bool:
        source = self.files.read(path)
        return bool(source and any(declaration.name == name for declaration in source.declarations))

    def _is_regular(self, key: str) -> bool:
        return any(key + extension in self.files.paths for extension in EXTENSIONS) or self.is_package(key)

    def _is_project(self, folder: str) -> bool:
        return any(
            os.path.join(folder, name) in self.files.paths for name in ("pyproject.toml", "setup.py", "manage.py")
        )

    def _search(self, parts: list[str], top: str) -> Located | None:
        """As in Python, a namespace package gives way to a regular one, and that hides all later ones."""
        roots = self._roots_from(top)
        if parts[0] in sys.stdlib_module_names:
            roots = (top,) if self._is_regular(os.path.join(top, parts[0])) and not self._is_namespace(top) else ()
        regular = [root for root in roots if self._is_regular(os.path.join(root, parts[0]))]
        for root in regular or roots:
            if self.exists(key := os.path.join(root, *parts)):
                return Located(key, root)
        if regular:  # the rest may be compiled or generated
            is_package = self.is_package(os.path.join(regular[0], parts[0]))
            return Located(os.path.join(regular[0], *parts), regular[0]) if is_package else None
        found = [Located(os.path.join(root, *parts), root) for root in self._holders(parts[0])]
        found = [located for located in found if self.exists(located.key)]
        return found[0] if len(found) == 1 else None

    def _is_namespace(self, folder: str) -> bool:
        home = self.home(os.path.join(folder, "_"))
        return home != folder and os.path.basename(home) == "src"

    def _roots_from(self, top: str) -> tuple[str, ...]:
        if top not in self._roots:
            folders = [top, *self.files.folders_around(top), self.files.root]
            roots = (root for folder in folders for root in (folder, os.path.join(folder, "src")))
            self._roots[top] = tuple(dict.fromkeys(roots))
        return self._roots[top]

    def _holders(self, name: str) -> Iterator[str]:
        """The other folders that hold an outermost package of this name, as in a repository of several projects."""
        if self._outer_packages is None:
            self._outer_packages = {}
            for init in self.files.named("__init__.py"):
                package = os.path.dirname(init)
                if not self.is_package(folder := os.path.dirname(package)) and self.top(folder) == folder:
                    for root in (folder, self.home(package)):
                        first = package[len(root) + 1 :].partition(os.sep)[0]
                        self._outer_packages.setdefault(first, set()).add(root)
        if name not in sys.stdlib_module_names:
            yield from self._outer_packages.get(name, ())


def dotted_name(key: str, root: str) -> str:
    """Empty if Python could not import it from there."""
    parts = key[len(root) + 1 :].split(os.sep)
    importable = key.startswith(root + os.sep) and all(part.isidentifier() and not iskeyword(part) for part in parts)
    return ".".join(parts) if importable else ""
