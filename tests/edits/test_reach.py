"""In a project of many files, an edit's check looks only at those that it can reach, and misses nothing."""

import re

import pytest

from tests.compat.test_extensions import install_module
from tests.edits.seeded_edits import KINDS, trials
from tests.support.corpus import unpack_django
from tests.support.programs import need


def crowd(template, extension):
    """Files that share common names with the rest, and have an old error each."""
    return {f"crowd/c{n}/c{n}.{extension}": template.replace("$", str(n)) for n in range(45)}


def errors(answer):
    return re.findall(r"^\S+:\d+", answer.partition(" new error")[2], re.MULTILINE)


MADE = """
import os
from deskmate.edits.change_check import ChangeCheck
from deskmate.tools.tool import CallKind, tool

class Given(Arguments, frozen=True):
    earlier: dict

@tool("", name="made", kind=CallKind.CHANGE)
async def TOOLS(arguments: Given, check: ChangeCheck) -> str:
    result = await check.of_made(arguments.earlier)
    return " ".join(sorted(f"{os.path.basename(each.path)}:{each.line + 1}" for each in result.new))
"""
NEEDS_INT = "def need(it: int): ...\n"
# Each has the files, the edit of `lib/a.py`, and the one place that it breaks.
PYTHON = {
    "an attribute, through a function and an alias": (
        "class A:\n    def fill(self):\n        size = 1\n        self.size = size\n",
        {
            "b.py": "from lib.a import A as B\ndef make() -> 'B': ...\n",
            "z.py": f"from b import make\n{NEEDS_INT}need(make().size)\n",
        },
        ("size = 1", "size = ''"),
        "z.py:3",
    ),
    "what a list gets after it is stored": (
        "class A:\n    def fill(self):\n        rows = []\n        self.rows = rows\n        rows.append(1)\n",
        {"z.py": f"from lib.a import A\n{NEEDS_INT}need(A().rows[0])\n"},
        ("append(1)", "append('')"),
        "z.py:3",
    ),
    "a global that a function sets": (
        "def load():\n    global size\n    size = 1\n",
        {"z.py": f"import lib.a\n{NEEDS_INT}need(lib.a.size)\n"},
        ("size = 1", "size = ''"),
        "z.py:3",
    ),
    "a coroutine that becomes a generator": (
        "from typing import AsyncIterator\nasync def get() -> AsyncIterator[int]:\n    print()\n    raise OSError\n",
        {"z.py": "from lib.a import get\nasync def f():\n    await get()\n"},
        ("print()", "yield 1"),
        "z.py:3",
    ),
    "a method that only a protocol asks for": (
        "class A:\n    def read(self, n: int = 0) -> str:\n        return ''\nsource = A()\n",
        {"z.py": "import json\nfrom lib.a import source\njson.load(source)\n"},
        ("def read", "def fetch"),
        "z.py:3",
    ),
    "a name that passes two star imports": (
        "def fee(): ...\n",
        {"b.py": "from lib.a import *\n", "z.py": "from b import *\nfee()\n"},
        ("def fee", "__all__ = []\ndef fee"),
        "z.py:2",
    ),
    "a star import that goes": (
        "from b import *\n",
        {"b.py": "fee = 1\n", "z.py": "from lib.a import fee\n"},
        ("from b import *", "pass"),
        "z.py:1",
    ),
    "a name that every file has": (
        "def setup(): ...\n",
        {"lib/b.py": "from .a import setup\n", "z.py": "from lib import b\nb.setup()\n"},
        ("setup()", "setup(x)"),
        "z.py:2",
    ),
    "a name that an expression binds": (
        "print(size := 1)\n",
        {"z.py": f"from lib.a import size\n{NEEDS_INT}need(size)\n"},
        ("1", "''"),
        "z.py:3",
    ),
    "a condition around a declaration": (
        "import sys\nif sys.version_info > (3,):\n    fee = 1\n",
        {"z.py": "from lib.a import fee\n"},
        (">", "<"),
        "z.py:1",
    ),
}


@pytest.mark.parametrize("case", PYTHON)
def test_a_python_edit_reaches(yard, case):
    text, others, (old, new), broken = PYTHON[case]
    yard.write(crowd("def setup():\n    return missing\n", "py") | {"lib/__init__.py": "", "lib/a.py": text} | others)
    for dry_run in (True, False):
        answer = yard.edit({"target": "lib/a.py", "old": old, "new": new}, dry_run=dry_run)
        assert errors(answer) == [broken] and "45 old" not in answer


def test_a_common_name_in_a_file_that_many_import_reaches_only_those_that_take_it(own_yard):
    own_yard.desk.configure({"server.index": "always"})
    own_yard.write(
        crowd("from os import sep\nfrom lib.hub import fee\nmissing\n", "py")
        | {
            "lib/__init__.py": "from .hub import *\n",
            "lib/hub.py": "from os import sep\nfee = 1\n",
            "lib/near.py": "from . import (\n    sep,\n)\n",
            "y.py": "import lib.hub as alias\n",
            "z.py": "from y import alias\nalias.sep\n",
        }
    )
    own_yard.agent.call("read", targets=["z.py"])
    own_yard.desk.wait_for_index()
    own_yard.write({"early.py": "from lib import fresh\n"})
    removal = {"target": "lib/hub.py", "old": "from os import sep\n", "new": ""}
    answer = own_yard.edit(removal, {"target": "lib/fresh.py", "new": ""})
    assert errors(answer) == ["lib/near.py:2", "z.py:2"] and "old one" not in answer and "was early.py:1" in answer

    own_yard.write({"lib/__init__.py": "", "z.py": "", "lib/near.py": "", "early.py": "from y import kept\nkept + 1\n"})
    own_yard.write(
        {"lib/hub.py": "fee = 1\nmissing = 1\n", "y.py": "from lib.hub import missing\nkept = missing  # a\n"}
    )
    edits = [{"target": "lib/hub.py", "old": "missing = 1", "new": "missing = ''"}]
    assert errors(own_yard.edit(*edits, {"target": "y.py", "old": "# a", "new": "# b"})) == ["early.py:2"]


def test_the_errors_of_changes_that_another_tool_made_are_told_from_old_ones(desk):
    (desk.base / "site").mkdir()
    desk.env["PYTHONPATH"] = str(desk.base / "site")
    install_module(desk, "made", MADE)
    desk.configure({"mcp.allowedTools": ["made"]})
    earlier = {"a.py": "def fee(): ...\nold\n", "gone.py": "", "new.py": None, "c.json": "{}"}
    desk.write(crowd("missing\n", "py") | {"z.py": "from a import fee\nfee()\nimport gone\n", "c.json": "{"})
    desk.write({"a.py": "\ndef fee(x): ...\nold\n", "new.py": "fresh\n"})
    answer = desk.agent().call("made", earlier={str(desk.root / name): text for name, text in earlier.items()})
    assert answer == "c.json:1 new.py:1 z.py:2 z.py:3"


TILL = "from decimal import Decimal\nfrom os import sep\n\n\ndef fee(n: int) -> Decimal:\n    return Decimal(sep)\n"
MOVED = {"target": "lib/a.py", "old": TILL, "new": ""}, {"target": "lib/b.py", "new": TILL}


def shop(yard, others=None):
    """The whole crowd rests on a class of `fee`'s one user."""
    user = "from lib.a import fee\n\nclass Till:\n    def __init__(self):\n        self.sum = fee(1)\n"
    files = {"lib/__init__.py": "", "lib/a.py": TILL, "lib/user.py": user}
    yard.write(crowd("from lib.user import Till\nTill().sum.real\nmissing\n", "py") | files | (others or {}))
    return {"target": "lib/user.py", "old": "lib.a", "new": "lib.b"}


def test_a_move_or_new_parameters_reach_only_the_users(yard):
    shop(yard, {"alias.py": "from lib.a import fee as charge\n", "z.py": "from alias import charge\nx = charge(1)\n"})
    answer = yard.refactor("lib/a.py#fee", move_to="lib/b.py")
    assert "\nno new errors\n" in answer
    edits = [
        {"target": "lib/b.py", "old": "n: int", "new": "n: int, m"},
        {"target": "lib/user.py", "old": "1", "new": "1, 2"},
    ]
    answer = yard.edit(*edits)
    assert errors(answer) == ["z.py:2"] and "old one" not in answer


@pytest.mark.parametrize(
    "user",
    [
        "from lib.a import fee",
        "from lib.a import sep",
        "from y import *; fee",
        "from lib import a as module; module.sep",
        "import lib.user; lib.a.fee",
    ],
)
def test_a_move_reaches_a_user_that_it_leaves_behind(yard, user):
    others = {"z.py": user} | ({"y.py": "from lib.a import *\n"} if "*" in user else {})
    repointed = shop(yard, others | ({"lib/__init__.py": "from . import a\n"} if "lib.a." in user else {}))
    assert errors(yard.edit(*MOVED, repointed)) == ["z.py:1"]


def test_a_move_that_gives_a_name_another_meaning_reaches_all_that_rests_on_it(yard):
    repointed = shop(yard)
    other = {"target": "lib/b.py", "new": TILL.replace("decimal import Decimal", "pathlib import Path as Decimal")}
    assert "45 new errors" in yard.edit(MOVED[0], other, repointed)


def test_new_parameters_reach_through_a_use_as_a_value(yard):
    shop(yard, {"y.py": "from lib.a import fee\ncharge = fee\n", "z.py": "from y import charge\ncharge(1)\n"})
    edits = [
        {"target": "lib/a.py", "old": "n: int", "new": "n: int, m"},
        {"target": "lib/user.py", "old": "1", "new": "1, 2"},
    ]
    assert errors(yard.edit(*edits)) == ["z.py:2"]


def test_a_file_that_comes_or_goes_reaches_its_importers(yard):
    yard.write(crowd("missing\n", "py") | {"lib/__init__.py": "", "z.py": "from lib import fresh\n"})
    for dry_run in (True, False):
        assert "no new errors\n1 error fixed" in yard.edit({"target": "lib/fresh.py", "new": ""}, dry_run=dry_run)
    assert errors(yard.edit({"target": "lib/fresh.py", "delete": True})) == ["z.py:1"]


def test_a_change_to_the_settings_reaches_every_file(yard):
    yard.write(crowd("missing\n", "py") | {"ty.toml": "[rules]\nunresolved-reference = 'ignore'\n", "a.py": "x = 1\n"})
    edits = [{"target": "a.py", "old": "1", "new": "2"}, {"target": "ty.toml", "old": "ignore", "new": "error"}]
    assert "45 new errors" in yard.edit(*edits)


GO = 'package main\n\nimport "shop/{}"\n\nvar _ int = {}\n'
OTHERS = {
    "tsc": (
        crowd("export const size: number = '$';\n", "ts")
        | {
            "tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es2020"]}}',
            "a.ts": "function inner() {\n  return 1;\n}\nexport default function get() {\n  return inner();\n}\n",
            "b.ts": 'import fetched from "./a";\nconst kept = fetched();\nexport { kept as shown };\n',
            "z.ts": 'import { shown } from "./b";\nexport const n: number = shown;\n',
        },
        {"target": "a.ts", "old": "1", "new": "''"},
        "z.ts:2",
    ),
    "gopls": (
        crowd('package c$\n\nvar Size int = ""\n', "go")
        | {
            "go.mod": "module shop\n\ngo 1.20\n",
            "a/a.go": "package a\n\ntype Box struct{}\n\nfunc (Box) Size() int { panic(0) }\n",
            "b/b.go": 'package b\n\nimport "shop/a"\n\nvar Kept = a.Box{}\n',
            "z.go": GO.format("b", "b.Kept.Size()") + "\nfunc main() {}\n",
        },
        {"target": "a/a.go", "old": "Size() int", "new": "Size() string"},
        "z.go:5",
    ),
}


@pytest.mark.parametrize("program", OTHERS)
def test_an_edit_in_another_language_reaches_a_file_that_has_none_of_its_words(own_yard, program):
    need(program)
    files, edit, broken = OTHERS[program]
    own_yard.write(files)
    answer = own_yard.edit(edit)
    assert errors(answer) == [broken] and "old one" not in answer


NUMBERS = "export const all: Record<string, number> = "
# By folder. The first file has a 1 that becomes a string, which breaks the last line of the last.
MODULES = {
    "namespace": {"a.ts": "export const one = 1;", "z.ts": f'import * as api from "./a";\n{NUMBERS}api;'},
    "barrel": {
        "a.ts": "export const two = 1;",
        "b.ts": 'export * from "./a";',
        "c.ts": 'export * as group from "./b";',
        "z.ts": f'import {{ group }} from "./c";\n{NUMBERS}group;',
    },
    "dynamic": {
        "a.ts": "export const three = 1;",
        "b.ts": 'export const loaded = await import(\n  "./a"\n);',
        "z.ts": f'import {{ loaded }} from "./b";\n{NUMBERS}loaded;',
    },
    "folder": {"index.ts": "export default 1;", "z.ts": f'import got from ".";\n{NUMBERS}{{ got }};'},
    "alias": {
        "a.ts": "namespace Inner { export const four = 1; }\nexport import Outer = Inner;",
        "z.ts": f'import {{ Outer }} from "./a";\n{NUMBERS}Outer;',
    },
}


def test_a_typescript_edit_reaches_those_that_use_its_module_as_a_value(own_yard):
    need("tsc")
    options = '{"compilerOptions": {"lib": ["es2020"], "target": "es2022", "module": "preserve"}}'
    own_yard.write(crowd("export const size: number = '$';\n", "ts") | {"tsconfig.json": options})
    own_yard.write({f"{folder}/{name}": text for folder, files in MODULES.items() for name, text in files.items()})
    for folder, files in MODULES.items():
        answer = own_yard.edit({"target": f"{folder}/{next(iter(files))}", "old": "1", "new": "''"})
        assert errors(answer) == [f"{folder}/z.ts:2"] and "45 old" not in answer


def test_seeded_edits_of_django_report_what_a_check_of_the_whole_project_does(desk):
    unpack_django(desk.root)
    made = list(trials(desk, seed=1, number=len(KINDS)))
    assert [trial.answer for trial in made if trial.reported != trial.expected] == []
    assert any(trial.elsewhere and not re.search(r"\d{4} old ones", trial.answer) for trial in made)
