"""Which test files fail when one function of a Python project raises. deskmate has no say, so it is cached."""

import ast
import json
from random import Random
from typing import NamedTuple

from benchmarks.oracle.declarations import FUNCTIONS, source_of

SLOW_SECONDS = 0.25  # a test function that takes longer is left out


class Function(NamedTuple):
    """`line` and `column` are those of the first statement of its body."""

    path: str
    name: str
    line: int
    column: int

    @property
    def target(self):
        return f"{self.path}#{self.name}"


class Suite:
    """A project's tests, without those that fail or are slow before any change."""

    def __init__(self, project, desk):
        self._project, self._desk = project, desk
        self._file = project.cache / "breakage.json"
        self._known = json.loads(self._file.read_text()) if self._file.exists() else {}
        survey = json.loads((project.cache / "survey.json").read_text())
        left_out = [*survey["failing"], *(test for test, cost in survey["costs"].items() if cost > SLOW_SECONDS)]
        self._skip = desk.base / "skip.json"
        if "" not in self._known:
            self._skip.write_text(json.dumps(left_out))
            self._keep("", self._run())
        self._skip.write_text(json.dumps([*left_out, *self._known[""]["failed"]]))
        self.tests = set(self._known[""]["tests"]).difference(self._known[""]["failed"])
        self.files = {test.partition("::")[0] for test in self.tests}

    def functions(self, seed, count):
        """Functions and methods of every kind, special ones too."""
        texts = {path: source_of(self._desk.root / path) for path in self._project.sources(self._desk.root)}
        found = {each.target: each for path, text in texts.items() for each in _functions(path, ast.parse(text), "")}
        drawn = list(found.values())
        Random(f"{self._project.name} {seed}").shuffle(drawn)
        return drawn[:count]

    def failing_files(self):
        """As the project is now. If pytest cannot even start, all of them."""
        run = self._run()
        if not run or not run["tests"]:
            return self.files
        failed = {test.partition("::")[0] for test in run["failed"]}
        return {file for file in self.files if any(f"{file}/".startswith(f"{each}/") for each in failed)}

    def failing_without(self, function):
        if function.target not in self._known:
            path = self._desk.root / function.path
            original = path.read_bytes()
            lines = original.split(b"\n")
            start, rest = lines[function.line - 1][: function.column], lines[function.line - 1][function.column :]
            separator = b"; " if start.strip() else b"\n" + start
            lines[function.line - 1] = start + b"raise RuntimeError('broken')" + separator + rest
            try:
                path.write_bytes(b"\n".join(lines))
                self._project.forget(self._desk, [function.path])
                self._keep(function.target, sorted(self.failing_files()))
            finally:
                path.write_bytes(original)
                self._project.forget(self._desk, [function.path])
        return set(self._known[function.target])

    def _run(self):
        output = self._desk.base / "failures.json"
        output.unlink(missing_ok=True)
        env = {"ORACLE_FAILURES": str(output), "ORACLE_SKIP": str(self._skip)}
        flags = "-p failures_plugin -p no:oracle_plugin --tb=no --continue-on-collection-errors"
        self._project.pytest(self._desk, env, *flags.split())
        return json.loads(output.read_text()) if output.exists() else None

    def _keep(self, key, value):
        self._known[key] = value
        self._file.write_text(json.dumps(self._known))


def _functions(path, node, prefix):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, FUNCTIONS):
            first = child.body[0]
            line = min([first.lineno, *(each.lineno for each in getattr(first, "decorator_list", ()))])
            yield Function(path, prefix + child.name, line, first.col_offset)
        else:
            yield from _functions(path, child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)
