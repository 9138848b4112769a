"""What tsconfig.json and package.json say about module names."""

import os
from typing import Any, NamedTuple

from deskmate.languages.files import FileSet, joined

_SYSTEMS = {".mjs": "an ES module", ".cjs": "CommonJS"}


class Alias(NamedTuple):
    """A specifier, and the absolute path that it stands for. Both may have one `*`."""

    pattern: str
    path: str


def substitute(text: str, pattern: str, replacement: str) -> str | None:
    """The replacement, with its `*` filled in, if the text fits the pattern."""
    before, star, after = pattern.partition("*")
    if not star:
        return replacement if text == pattern else None
    if len(text) >= len(before) + len(after) and text.startswith(before) and text.endswith(after):
        return replacement.replace("*", text[len(before) : len(text) - len(after)])
    return None


class Aliases:
    """The specifiers that are not relative, and still lead into the project."""

    def __init__(self, files: FileSet) -> None:
        self._files = files
        self._by_folder: dict[str, list[Alias]] = {}
        self._packages: list[Alias] | None = None

    def at(self, folder: str) -> list[Alias]:
        """For the files of a folder, in the order in which they are tried."""
        if folder not in self._by_folder:
            own = self._of_compiler(folder) + self._of_package(folder, "imports")
            outer = self.at(os.path.dirname(folder)) if len(folder) > len(self._files.root) else self._of_packages()
            self._by_folder[folder] = own + outer if own else outer
        return self._by_folder[folder]

    def entry_points(self, folder: str) -> list[str]:
        package = self._json(os.path.join(folder, "package.json"))
        fields = (package.get(field) for field in ("source", "types", "module", "main"))
        return [joined(folder, path) for path in fields if isinstance(path, str)]

    def module_system(self, path: str) -> str:
        """How Node loads a script: by its extension, or else by the nearest package.json. Empty for other files."""
        if path.endswith(".js"):
            manifests = (os.path.join(folder, "package.json") for folder in self._files.folders_around(path))
            nearest = next((each for each in manifests if each in self._files.paths), "")
            return _SYSTEMS[".mjs" if self._json(nearest).get("type") == "module" else ".cjs"]
        return _SYSTEMS.get(os.path.splitext(path)[1], "")

    def compiler_options(self, path: str) -> dict[str, Any]:
        """Those of a tsconfig.json, and of the project's files that it extends."""
        return {name: value for name, (_, value) in self._options(path, set()).items()}

    def has_automatic_jsx(self, path: str) -> bool:
        """Whether the compiler itself imports what a file's JSX needs."""
        settings = (each for folder in self._files.folders_around(path) for each in self._compiler_settings(folder))
        modes = (self.compiler_options(each).get("jsx") for each in settings)
        return next(filter(None, modes), "") in ("react-jsx", "react-jsxdev")

    def _compiler_settings(self, folder: str) -> list[str]:
        """A tsconfig.json that only refers to others, such as tsconfig.app.json, leaves the options to them."""
        paths = (each for each in self._files.children(folder) if each.endswith(".json"))
        return sorted((each for each in paths if os.path.basename(each).startswith(("tsconfig", "jsconfig"))), key=len)

    def _of_compiler(self, folder: str) -> list[Alias]:
        aliases: list[Alias] = []
        for path in self._compiler_settings(folder):
            options = self._options(path, set())
            base, paths = options.get("baseUrl"), options.get("paths")
            start = joined(base[0], str(base[1])) if base else None
            table = _table(paths[1]) if paths else {}
            for pattern in sorted(table, key=lambda key: ("*" in key, -key.find("*"))):
                for target in _strings(table[pattern]):
                    aliases.append(Alias(pattern, joined(start or options["paths"][0], target)))
            if start:
                aliases.append(Alias("*", os.path.join(start, "*")))
        return aliases

    def _options(self, path: str, seen: set[str]) -> dict[str, tuple[str, Any]]:
        """Each compiler option, with the folder of the file that sets it."""
        seen.add(path)
        folder, configuration = os.path.dirname(path), self._json(path)
        options: dict[str, tuple[str, Any]] = {}
        for base in _strings(configuration.get("extends")):
            shared = (substitute(base, *alias) for alias in self._of_packages())
            for stem in (joined(folder, base), *filter(None, shared)):
                for candidate in {stem, f"{stem}.json"} - seen:
                    options |= self._options(candidate, seen)
        return options | {key: (folder, value) for key, value in _table(configuration.get("compilerOptions")).items()}

    def _of_packages(self) -> list[Alias]:
        """The project's own packages, which a workspace links by name."""
        if self._packages is None:
            self._packages = []
            for path in sorted(self._files.named("package.json")):
                folder, package = os.path.dirname(path), self._json(path)
                if not isinstance(name := package.get("name"), str):
                    continue
                if "exports" in package:
                    exported = self._of_package(folder, "exports")
                    self._packages += (Alias(name + alias.pattern[1:], alias.path) for alias in exported)
                else:
                    self._packages += (Alias(name, folder), Alias(f"{name}/*", os.path.join(folder, "*")))
        return self._packages

    def _of_package(self, folder: str, field: str) -> list[Alias]:
        value = self._json(os.path.join(folder, "package.json")).get(field)
        table = _table(value)
        if not any(key.startswith((".", "#")) for key in table):
            table = {".": value}
        return [Alias(key, joined(folder, path)) for key, paths in table.items() for path in _strings(paths)]

    def _json(self, path: str) -> dict[str, Any]:
        import pyjson5

        source = self._files.read(path) if path in self._files.paths else None
        try:
            return _table(pyjson5.decode(source.text)) if source else {}
        except pyjson5.Json5Exception:
            return {}


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: Any) -> list[str]:
    """In a string, a list, or a table of conditions."""
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in _strings(item)]
    return [value] if isinstance(value, str) else []
