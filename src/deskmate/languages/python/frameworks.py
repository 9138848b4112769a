"""What the usual frameworks find by a file's name or place, with no import."""

import os
from collections.abc import Iterator
from types import MappingProxyType

from deskmate.languages.files import FileSet, relative_path
from deskmate.languages.python.calls import callee_name
from deskmate.languages.python.imports import read_imports
from deskmate.syntax.parsed import Parsed
from deskmate.text.positions import Span
from deskmate.text.words import occurrences
from deskmate.wire.roots import within

FIXTURES_FILE = "conftest.py"
SERVED_FILES = ("wsgi.py", "asgi.py")
MIGRATIONS = "migrations"  # the folder that makes its package a Django application
MODEL_BASE = "Model"  # of the usual mappers, which know a table only once its class is defined
_SOUGHT_MODULES = MappingProxyType({"models": "django", "admin": "django", "tasks": "celery"})
_SOUGHT_FUNCTIONS = MappingProxyType({"create_app": "flask", "make_app": "flask"})


def sought_module(source: Parsed, name: str) -> str:
    """Why a module has to keep its name, if it has to."""
    framework = _SOUGHT_MODULES.get(name)
    return f"{framework} looks for a module named {name} in each application" if _uses(source, framework) else ""


def sought_function(source: Parsed, name: str) -> str:
    """Why a function at the top of a module has to keep its name, if it has to."""
    framework = _SOUGHT_FUNCTIONS.get(name)
    return f"{framework} looks for a function named {name}" if _uses(source, framework) else ""


def _uses(source: Parsed, framework: str | None) -> bool:
    return bool(framework) and any(each.module.partition(".")[0] == framework for each in read_imports(source))


def lost_fixtures(files: FileSet, old: str, new: str) -> Iterator[str]:
    """The `conftest.py` files that serve a test at the one path and not at the other. Each serves all below it."""
    name = os.path.basename(old)
    for folder in files.folders_around(old) if name.startswith("test_") or name.endswith("_test.py") else ():
        if (path := os.path.join(folder, FIXTURES_FILE)) in files.paths and not within(new, folder):
            yield path


def fixtures_reason(files: FileSet, path: str) -> str:
    return f"it loses the fixtures of {relative_path(path, files.root)}"


def application_of(migration: str) -> str:
    """Empty for a file that is no migration."""
    application, folder = os.path.split(os.path.dirname(migration))
    return application if folder == MIGRATIONS else ""


def placing_names(source: Parsed, *, with_loggers: bool) -> Iterator[Span]:
    """Each `__name__` that a call is given. Flask finds a module's templates by it, and a logger its settings."""
    for span in occurrences(source.text, "__name__"):
        node = source.node_at(span)
        holder = node.parent if node and node.kind == "identifier" else None
        call = holder.parent if holder and holder.kind == "argument_list" else None
        if call and (with_loggers or "log" not in callee_name(call).lower()):
            yield span
