"""How one module names another, and what an imported name stands for."""

import os
import sys

from deskmate.base.errors import Refused
from deskmate.languages.files import relative_path
from deskmate.languages.imports import Import
from deskmate.languages.python.modules import PythonModules, dotted_name, key_of
from deskmate.languages.python.symbol_move.namespace import Namespace
from deskmate.wire.roots import within

Origin = tuple[str, str]  # a module's key, or its name if it is not the project's; and a name in it, or ""
_CHAIN_LIMIT = 20


class ModuleNames:
    """For the project before a move, with the new files in place but empty."""

    def __init__(self, modules: PythonModules) -> None:
        self.modules = modules
        self._namespaces: dict[str, Namespace] = {}

    def namespace(self, key: str) -> Namespace | None:
        """Of the module's file that runs."""
        for path in self.modules.files_of(key)[:1]:
            if path not in self._namespaces and (source := self.modules.files.read(path)):
                self._namespaces[path] = Namespace(source, path)
            return self._namespaces.get(path)
        return None

    def key(self, module: str, importer: str) -> str:
        located = self.modules.locate(module, importer)
        return located.key if located else module

    def like(self, key: str, importer: str, written: str) -> str:
        """A module's name in the style of another: relative, or from the same root."""
        if written.startswith(".") and (relative := self._relative(key, os.path.dirname(importer))):
            return relative
        located = self.modules.locate(written, importer) if written else None
        roots = [located.root] if located and located.root else []
        roots += (self.modules.home(key), self.modules.top(os.path.dirname(importer)))
        for name in filter(None, (dotted_name(key, root) for root in roots)):
            if self.key(name, importer) == key:
                return name
        if relative := self._relative(key, os.path.dirname(importer)):
            return relative
        root = self.modules.files.root
        importing, imported = relative_path(importer, root), relative_path(key, root)
        raise Refused(f"nothing was changed: {importing} would have to import {imported}, and has no name for it")

    def usual(self, key: str, importer: str, *examples: Namespace) -> str:
        """In the style of the first import from the project that these files have."""
        own = (i.module for each in examples for i in each.imports if self.modules.locate(i.module, each.path))
        written = next(own, "")
        is_beside = self.modules.top(os.path.dirname(importer)) == os.path.dirname(key)
        return self.like(key, importer, written or (os.path.basename(key) if is_beside else ""))

    def respelled(self, module: str, old: str, new: str) -> str:
        """What the file `new` writes for what `old` calls `module`."""
        located = self.modules.locate(module, old)
        if not located or self.key(module, new) == located.key:
            return module
        return self.like(located.key, new, module)

    def rank(self, module: str, importer: str) -> int:
        """The customary order of imports."""
        if module == "__future__":
            return 0
        if self.modules.locate(module, importer):
            return 3
        return 1 if module.partition(".")[0] in sys.stdlib_module_names else 2

    def origin_of(self, imported: Import, importer: str, depth: int = 0) -> Origin:
        if not imported.name:
            return self.key(imported.module if imported.aliased else imported.binding, importer), ""
        if module := self.modules.bound_by(imported, importer):
            return module, ""
        return self.origin(self.key(imported.module, importer), imported.name, depth + 1)

    def origin(self, key: str, name: str, depth: int = 0) -> Origin:
        """Through the modules that only pass it on."""
        namespace = self.namespace(key) if os.path.isabs(key) and depth < _CHAIN_LIMIT else None
        if not namespace:
            return key, name
        bindings = namespace.bindings(name)
        if len(bindings) == 1 and (imported := namespace.import_at(bindings[0])):
            return self.origin_of(imported, namespace.path, depth)
        if not bindings and (star := self.star_giving(namespace, name, depth + 1)):
            return self.origin(self.key(star.module, namespace.path), name, depth + 1)
        return key, name

    def star_giving(self, namespace: Namespace, name: str, depth: int = 0) -> Import | None:
        """The last star import that is known to bring a name."""
        for star in reversed(namespace.stars) if depth < _CHAIN_LIMIT else ():
            other = self.namespace(self.key(star.module, namespace.path))
            if not other or not other.exports.passes_on(name) or key_of(other.path) == key_of(namespace.path):
                continue
            if other.bindings(name) or self.star_giving(other, name, depth + 1):
                return star
        return None

    def _relative(self, key: str, folder: str) -> str:
        common = os.path.commonpath([folder, key])
        if within(self.modules.home(key), common) and not self.modules.is_package(common):
            return ""
        dots = "." * (1 + folder[len(common) :].count(os.sep))
        name = dotted_name(key, common)
        return dots + name if name or key == common else ""
