"""Moves outside Python, judged by each language's compiler."""

import subprocess

import pytest

from tests.support.desk import Desk
from tests.support.programs import need
from tests.support.servers import NO_SERVERS

TYPESCRIPT = {
    "tsconfig.json": """{"compilerOptions": {"noEmit": true, "module": "preserve", "lib": ["es2020"],
        "paths": {"@/*": ["./src/*"], "@lib/*": ["./src/lib/*"], "cash": ["./src/lib/money.ts"]}}}""",
    "src/lib/money.ts": 'import { rate } from "../rate.js";\nexport const coin = rate;\n',
    "src/lib/index.ts": 'export * from "./money";\n',
    "src/lib/own.ts": 'import { coin } from ".";\nexport type C = typeof import("./money").coin;\ncoin;\n',
    "src/rate.js": "export const rate = 1;\n",
    "src/rate.d.ts": "export declare const rate: number;\n",
    "src/a.ts": 'import "./lib";\nimport {coin} from "@/lib/money";\nimport * as b from "@lib/money.js";\n[coin, b];\n',
    "src/b.ts": 'import { coin } from "cash";\nimport { coin as c } from "./lib/index";\n[coin, c];\n',
}
GO = {
    "go.mod": "module example.com/m\n\ngo 1.22\n",
    "main.go": 'package main\n\nimport (\n\t"example.com/m/db"\n\tq "example.com/m/db/query"\n)\n\n'
    "func main() { db.Open(); q.Run() }\n",
    "db/db.go": 'package db\n\nimport "example.com/m/db/internal/pool"\n\nfunc Open() { pool.Get() }\n',
    "db/internal/pool/pool.go": "package pool\n\nfunc Get() {}\n",
    "db/query/query.go": "package query\n\nfunc Run() {}\n",
}
GO_FILES = {
    "go.mod": GO["go.mod"],
    "main.go": 'package main\n\nimport "example.com/m/db"\n\nfunc main() { var row db.Row = db.First(); _ = row }\n',
    "db/rows.go": 'package db\n\nimport "example.com/m/text"\n\ntype Row struct{ Name text.Name }\n\n'
    "const Most = 1\n\nfunc First() Row { return Row{} }\n",
    "db/open.go": 'package db\n\nimport (\n\t"errors"\n)\n\ntype Limits struct{ Most int }\n\n'
    'var Sizes = map[int]Limits{Most: {Most: Most}}\nvar Bad = errors.New("Most")\n\n'
    "func Open(text string) int {\n\tif Most := Most; Most > 0 {\n\t\treturn Most\n\t}\n\treturn Most\n}\n",
    "text/text.go": "package text\n\ntype Name string\n",
    "text/use_test.go": 'package text_test\n\nimport "example.com/m/db"\n\nvar _, _ = db.Most, db.Bad\n',
}
C = {
    "include/lib/util.h": '#include "types.h"\n',
    "include/lib/types.h": "typedef int number;\n",
    "src/own.h": "#include <lib/util.h>\n",
    "src/main.c": '#include "own.h"\n#include "lib/types.h"\n#include "../include/lib/util.h"\nnumber n;\n',
}
CPP = {
    "include/shop/till.hpp": '#pragma once\n#include "../../src/detail.h"\nnamespace shop { Cents total(); }\n',
    "src/detail.h": "using Cents = int;\n",
    "src/till.cpp": "#  include <shop/till.hpp> // first\nCents shop::total() { return 0; }\n",
}
_GO, _C = ["go", "vet", "-atomic", "./..."], ["gcc", "-fsyntax-only", "-Iinclude"]
COMPILERS = {"ts": ["tsc"], "go": _GO, "go files": _GO, "c": _C, "cpp": _C}
PROJECTS = {"ts": TYPESCRIPT, "go": GO, "go files": GO_FILES, "c": C, "cpp": CPP}


@pytest.fixture(scope="module")
def bench():
    """With no language server: none is needed."""
    with Desk() as desk:
        desk.configure(NO_SERVERS)
        yield desk, desk.agent("--allow", "edit")


def fill(desk, files):
    desk.git("clean", "-qfdx")
    desk.write(files)


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("ts", "src/lib/money.ts", "src/deep/er/cash.ts"),
        ("ts", "src/lib/money.ts", "src/lib/money/index.ts"),
        ("ts", "src/lib/money.ts", "outside.ts"),
        ("ts", "src/lib/index.ts", "src/lib/all.ts"),
        ("ts", "src/rate.js", "src/lib/rate.js"),
        ("ts", "src/lib", "src/core/shared"),
        ("ts", "src", "app"),
        ("go", "db", "pkg/store"),
        ("go", "db/query/query.go", "sql/query.go"),
        ("go files", "db/rows.go", "rows/rows.go"),
        ("go files", "db/rows.go", "text/rows.go"),
        ("go files", "db/rows.go", "store/db/rows.go"),
        ("go files", "db/open.go", "open/open.go"),
        ("go files", "text/text.go", "db/text.go"),
        ("cpp", "include/shop/till.hpp", "include/yard/cash/till.hpp"),
        ("cpp", "src/detail.h", "src/inner/cents.h"),
        ("c", "include/lib/types.h", "include/base/kinds.h"),
        ("c", "include/lib/util.h", "private/util.h"),
        ("c", "include/lib", "include/core"),
        ("c", "src/main.c", "tools/cli/main.c"),
    ],
)
def test_the_project_still_compiles(bench, language, old, new):
    desk, agent = bench
    program, *arguments = COMPILERS[language]
    fill(desk, PROJECTS[language])
    answer = agent.call("refactor", target=old, move_to=new)
    assert "\nnothing left" in answer
    env = desk.env | {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}
    argv = [need(program), *arguments, *desk.root.rglob("*.c"), *desk.root.rglob("*.cpp")]
    done = subprocess.run(argv, cwd=desk.root, env=env, capture_output=True, text=True)
    assert not done.returncode, answer + done.stdout + done.stderr


def test_a_specifier_keeps_its_style(bench):
    desk, agent = bench
    fill(desk, TYPESCRIPT)
    agent.call("refactor", target="src/lib/money.ts", move_to="src/lib/sub/coins.ts")
    for name in ("src/a.ts", "src/b.ts", "src/lib/index.ts", "tsconfig.json"):
        assert (desk.root / name).read_text() == TYPESCRIPT[name].replace("money", "sub/coins")


def test_a_package_keeps_its_public_names(bench):
    desk, agent = bench
    manifest = '{"name": "shop", "exports": {"./till": "./till.js"}}'
    fill(
        desk,
        {"package.json": manifest, "till.js": "", "a b.js": "", "use.js": 'import "shop/till";\nimport "./a b";\n'},
    )
    agent.call("refactor", target="till.js", move_to="lib/till.js")
    agent.call("refactor", target="a b.js", move_to="c.js")
    assert (desk.root / "package.json").read_text() == manifest.replace("./till.js", "./lib/till.js")
    assert (desk.root / "use.js").read_text() == 'import "shop/till";\nimport "./c";\n'


def test_go_keeps_an_internal_package_within_reach(bench):
    desk, agent = bench
    fill(desk, GO)
    assert "would be internal to" in agent.refusal("refactor", target="db/query", move_to="db/internal/query")


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (
            {"db/rows.go": "package db\n\nvar Most = least\nvar least = 0\n", "db/x.go": "package db\nvar _ = least"},
            "export",
        ),
        ({"db/more.go": "package db\n\nfunc (Row) Size() {}\n"}, "Row at db/rows.go:5 must stay with its methods"),
        ({"db/rows.go": "package db\n\nvar Most = len(Sizes)\n"}, "cycle of imports: example.com/m/text > "),
        ({"text/more.go": "package text\n\nvar First = 1\n"}, "First at text/more.go:3 is declared there too"),
    ],
)
def test_a_go_file_that_could_not_compile_in_another_package_stays_unless_told(bench, more, reason):
    desk, agent = bench
    fill(desk, GO_FILES | more)
    assert reason in agent.refusal("refactor", target="db/rows.go", move_to="text")
    assert "\nleft: " in agent.call("refactor", target="db/rows.go", move_to="text", unconfirmed="skip")


def test_a_go_init_that_would_stop_running_with_its_package_is_named(bench):
    desk, agent = bench
    fill(desk, GO_FILES | {"db/start.go": "package db\n\nfunc init() { Sizes = nil }\n"})
    answer = agent.call("refactor", target="db/start.go", move_to="start/start.go")
    assert "\nleft: start/start.go:" in answer and "no longer with example.com/m/db" in answer, answer


def test_a_language_with_no_rules_and_no_server_lists_what_may_name_the_file(bench):
    desk, agent = bench
    fill(desk, {"shop.lua": '-- the cart\nlocal cart = require("lib.cart")\n', "lib/cart.lua": "return {}\n"})
    answer = agent.call("refactor", target="lib/cart.lua", move_to="core/cart.lua")
    assert "\nleft: shop.lua:2 " in answer and "\nleft: imports were not updated" in answer
    assert "shop.lua:1" not in answer
