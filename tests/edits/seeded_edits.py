"""Seeded edits of a Python project, and what a check of the whole project by a second ty says about each."""

import ast
import random
import re
import venv
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import msgspec

from benchmarks.bare_lsp import BareServer
from deskmate.documents.plan import FileChange
from deskmate.edits.verdict import compare
from deskmate.lsp.protocol import WorkspaceReport
from deskmate.lsp.servers import ty
from deskmate.lsp.spec import merged
from deskmate.lsp.values import Problem
from deskmate.text.uris import path_of

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Source:
    """Each method gives the edits of one kind, as the name that they are about and a function for the new text."""

    def __init__(self, text):
        self.text, self.tree = text, ast.parse(text)
        self._lines = text.encode().splitlines(keepends=True)

    def nodes(self, *kinds):
        return [node for node in ast.walk(self.tree) if isinstance(node, kinds)]

    def replacing(self, first, new, last=None):
        last = last or first
        head = b"".join(self._lines[: first.lineno - 1]) + self._lines[first.lineno - 1][: first.col_offset]
        tail = self._lines[last.end_lineno - 1][last.end_col_offset :] + b"".join(self._lines[last.end_lineno :])
        return head.decode() + new + tail.decode()

    def bodies(self, rng):
        function = rng.choice(self.nodes(*FUNCTIONS))
        statement = rng.choice([node for node in ast.walk(function) if isinstance(node, ast.stmt)][1:])
        new = rng.choice(["pass", "return 0", "yield", "raise NotImplementedError", "missing()"])
        return function.name, self.replacing(statement, new)

    def signatures(self, rng):
        function = rng.choice(self.nodes(*FUNCTIONS))
        last = function.args.args[-1]
        new = rng.choice([f"{last.arg}: bytes", f"{last.arg}, extra", "renamed", f"*, {last.arg}"])
        return function.name, self.replacing(last, new)

    def attributes(self, rng):
        assignments = (node for node in self.nodes(ast.Assign) if ast.unparse(node.targets[0]).startswith("self."))
        assignment = rng.choice([node for node in assignments if isinstance(node.targets[0], ast.Attribute)])
        target = assignment.targets[0]
        node, new = rng.choice([(assignment.value, "0"), (assignment.value, "None"), (target, "self.renamed")])
        return target.attr, self.replacing(node, new)

    def base_classes(self, rng):
        found = rng.choice([node for node in self.nodes(ast.ClassDef) if node.bases])
        return found.name, self.replacing(found.bases[0], rng.choice(["object", "int", "dict"]), found.bases[-1])

    def re_exports(self, rng):
        alias = rng.choice([a for node in self.tree.body if isinstance(node, ast.ImportFrom) for a in node.names])
        return alias.asname or alias.name, self.replacing(alias, f"{alias.name} as renamed")

    def star_imports(self, rng):
        stars = [node for node in self.nodes(ast.ImportFrom) if node.names[0].name == "*"]
        lists = [node.value for node in self.nodes(ast.Assign) if ast.unparse(node.targets[0]) == "__all__"]
        listed = [item for value in lists for item in getattr(value, "elts", ()) if isinstance(item, ast.Constant)]
        node = rng.choice(rng.choice([stars, listed]))
        return (None, self.replacing(node, "pass")) if node in stars else (node.value, self.replacing(node, '"Gone"'))


KINDS = ("bodies", "signatures", "attributes", "base_classes", "re_exports", "star_imports")


class Edit(NamedTuple):
    kind: str
    path: object
    before: str
    after: str


def seeded_edits(root, seed, number):
    """The kinds take turns. Each edit is about a name that another file has, so that it may reach that one."""
    rng = random.Random(seed)
    texts = {path: path.read_text() for path in sorted(root.glob("django/**/*.py")) if "locale" not in path.parts}
    holders = Counter(word for text in texts.values() for word in set(re.findall(r"\w+", text)))
    packages = [path for path in texts if path.name == "__init__.py"]
    exporting = [path for path, text in texts.items() if "import *" in text or "__all__" in text]
    for kind in (KINDS[index % len(KINDS)] for index in range(number)):
        while True:
            path = rng.choice({"re_exports": packages, "star_imports": exporting}.get(kind, list(texts)))
            try:
                name, after = getattr(Source(texts[path]), kind)(rng)
                ast.parse(after)
            except (IndexError, SyntaxError):  # the file has nothing of this kind, or the edit does not fit there
                continue
            if after != texts[path] and (name is None or holders[name] > 1):
                yield Edit(kind, path, texts[path], after)
                break


class Trial(NamedTuple):
    edit: Edit
    answer: str
    reported: tuple  # the numbers of new and of fixed errors
    expected: tuple
    elsewhere: bool  # whether any of them is in another file


class WholeCheck:
    def __init__(self, desk, server):
        self._desk, self._server = desk, server
        self._before = self._problems()

    def of(self, edit):
        document = self._server.document(edit.path)["textDocument"]
        opened = document | {"languageId": "python", "version": 1, "text": edit.after}
        self._server.notify("textDocument/didOpen", {"textDocument": opened})
        files = [FileChange(str(edit.path), str(edit.path), edit.before, edit.after)]
        result = compare(self._before, self._problems(), files)
        result.set_aside({ty.spec().checking.unsteady_word}, files)
        self._server.notify("textDocument/didClose", {"textDocument": document})
        return result

    def _problems(self):
        unknown = {"uri": "file:///no-such-file", "value": "0"}  # which makes the long poll end at once
        answer = self._server.request("workspace/diagnostic", {"previousResultIds": [unknown]})
        reports = sorted(msgspec.convert(answer, WorkspaceReport).items, key=lambda report: report.uri)
        return [Problem(path_of(each.uri), item, "utf-8", "ty") for each in reports for item in each.items or ()]


def trials(desk, seed, number):
    """For a desk that holds Django, and has no server yet."""
    venv.create(desk.root / ".venv")
    environment = {"ty": {"configuration": {"environment": {"python": str(desk.root / ".venv")}}}}
    spec = replace(ty.spec(), settings=merged(ty.spec().settings, environment))
    agent = desk.agent("--allow", "edit")
    with BareServer(desk, spec) as server:
        whole = WholeCheck(desk, server)
        for edit in seeded_edits(desk.root, seed, number):
            result = whole.of(edit)
            answer = agent.call("edit", edits=[{"target": str(edit.path), "old": edit.before, "new": edit.after}])
            edit.path.write_text(edit.before)
            counts = (re.search(rf"^(\d+) {what}", answer, re.MULTILINE) for what in ("new error", "errors? fixed"))
            reported = tuple(int(found[1]) if found else 0 for found in counts)
            elsewhere = any(problem.path != str(edit.path) for problem in result.new + result.fixed)
            yield Trial(edit, answer, reported, (len(result.new), len(result.fixed)), elsewhere)
