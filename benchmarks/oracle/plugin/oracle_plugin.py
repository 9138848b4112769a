"""A pytest plugin, run in the project's own environment.

It imports each module of the packages in ORACLE_PACKAGES, since tests leave some out. With ORACLE_SURVEY it writes to
that file what each test function costs, which fail, and what each class inherits from outside the project. With
ORACLE_TESTS it runs only the test functions which that file lists.
"""

import ast
import dis
import importlib
import json
import os
import sys
import time
from functools import cache
from pathlib import Path

import pytest

costs, failing, ran = {}, set(), []


def function_of(node_id):
    return node_id.partition("[")[0]


@cache
def chosen():
    path = os.environ.get("ORACLE_TESTS")
    return set(json.loads(Path(path).read_text())) if path else None


def pytest_ignore_collect(collection_path):
    """Collecting a file can cost more than all the tests that are run."""
    if chosen() and collection_path.match("test*.py"):
        return not any(test.startswith(f"{os.path.relpath(collection_path)}::") for test in chosen()) or None
    return None


def pytest_collection_modifyitems(items):
    if chosen():
        items[:] = [item for item in items if function_of(item.nodeid) in chosen() or is_renamed_doctest(item)]


def is_renamed_doctest(item):
    """A doctest is named after its symbol and its module. One that was left out stays so when either changes."""
    if not isinstance(item, pytest.DoctestItem) or item.nodeid in surveyed():
        return False
    symbol = item.name.removeprefix(item.dtest.globs.get("__name__", "")).replace("_zq", "").replace("Zq", "")
    return not symbol or not any(test.endswith(symbol) for test in surveyed().keys() - chosen())


@cache
def surveyed():
    return json.loads(Path(os.environ["ORACLE_SURVEYED"]).read_text())["costs"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    cpu, wall = time.process_time(), time.monotonic()
    result = yield
    if not isinstance(item, pytest.DoctestItem):  # one of those goes where its symbol goes
        ran.append(item.nodeid)
    spent = max(time.process_time() - cpu, (time.monotonic() - wall) / 5)  # so that sleeps and children count too
    costs[function_of(item.nodeid)] = costs.get(function_of(item.nodeid), 0) + spent
    return result


def pytest_runtest_logreport(report):
    if report.failed:
        failing.add(function_of(report.nodeid))


def pytest_terminal_summary(terminalreporter, exitstatus):
    if exitstatus and "ORACLE_SURVEY" not in os.environ:
        return
    errors = {}
    for folder in map(Path, os.environ["ORACLE_PACKAGES"].split(os.pathsep)):
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder.parent).with_suffix("").parts
            if parts[-1] != "__main__" and "tests" not in parts:
                try:
                    importlib.import_module(".".join(parts).removesuffix(".__init__"))
                except Exception as error:
                    errors[path] = repr(error)
    for path in [path for path in errors if path.stem == "moved_zq"]:
        if list(errors.values()).count(errors[path]) > 1:  # it comes from a module for another platform
            del errors[path]
    skipped = set(ran).intersection(report.nodeid for report in terminalreporter.stats.get("skipped", ()))
    lines = [f"{path}: {error}" for path, error in errors.items()]
    terminalreporter.write_line("\n".join([*lines, f"{len(errors)} unimportable", f"{len(ran) - len(skipped)} ran"]))
    if path := os.environ.get("ORACLE_SURVEY"):
        Path(path).write_text(json.dumps({"costs": costs, "failing": sorted(failing), "inherited": inherited()}))


def dictated_by(base):
    """Its members, those that its constructor sets, and those that a visitor of Python's syntax is called by."""
    code = getattr(vars(base).get("__init__"), "__code__", None)
    stored = [each.argval for each in dis.get_instructions(code) if each.opname == "STORE_ATTR"] if code else []
    visits = [f"visit_{name}" for name in dir(ast)] if base is ast.NodeVisitor else []
    return [*vars(base), *stored, *visits]


def inherited():
    def path_of(kind):
        path = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
        return os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else None

    found, pending, seen = {}, [object], set()
    for kind in pending:
        for child in type.__subclasses__(kind):
            if id(child) not in seen:
                seen.add(id(child))
                pending.append(child)
        if isinstance(kind.__module__, str) and path_of(kind):
            names = {name for base in kind.__mro__ if not path_of(base) for name in dictated_by(base)}
            found[f"{path_of(kind)}:{kind.__qualname__}"] = sorted(names)
    return found
