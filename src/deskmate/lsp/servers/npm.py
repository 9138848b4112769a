"""Telling which of TypeScript's errors only say that a project's packages have not been installed."""

import contextlib
import json
import re
from pathlib import Path

from deskmate.documents.disk import small_text

_MISSING = re.compile(
    r"(?:Cannot find (?:module|type definition file for)|This JSX tag requires the module path"
    r"|Cannot find module or type declarations for side-effect import of) '((?:@[^/']+/)?[^/':]+)"
    r"|Cannot find name .*`npm i --save-dev (@types/[\w-]+)`"
)
_LISTS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


def uninstalled_package(folder: str, message: str) -> str | None:
    """The package that an error misses, if a `package.json` at or above its folder asks for it in vain."""
    if not (found := _MISSING.match(message)):
        return None
    package, folders = found[1] or found[2], [Path(folder), *Path(folder).parents]
    if any((above / "node_modules" / package).exists() for above in folders):
        return None
    declared = {name for above in folders for name in _dependencies(above / "package.json")}
    return next((name for name in (package, f"@types/{package}") if name in declared), None)


def _dependencies(manifest: Path) -> list[str]:
    with contextlib.suppress(ValueError, AttributeError, TypeError):
        content = json.loads(small_text(str(manifest)))
        return [name for key in _LISTS for name in content.get(key, ())]
    return []
