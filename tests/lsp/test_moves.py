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
C = {
    "include/lib/util.h": '#include "types.h"\n',
    "include/lib/types.h": "typedef int number;\n",
    "src/own.h": "#include <lib/util.h>\n",
    "src/main.c": '#include "own.h"\n#include "lib/types.h"\n#include "../include/lib/util.h"\nnumber n;\n',
}
COMPILERS = {"ts": ["tsc"], "go": ["go", "list", "-deps", "./..."], "c": ["gcc", "-fsyntax-only", "-Iinclude"]}
PROJECTS = {"ts": TYPESCRIPT, "go": GO, "c": C}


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
    argv = [need(program), *arguments, *desk.root.rglob("*.c")]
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


def test_go_keeps_an_internal_package_within_reach_and_says_when_a_file_leaves_its_package(bench):
    desk, agent = bench
    fill(desk, GO | {"db/close.go": "package db\n"})
    assert "would be internal to" in agent.refusal("refactor", target="db/query", move_to="db/internal/query")
    assert "left: db/query/close.go:1 " in agent.call("refactor", target="db/close.go", move_to="db/query")


def test_a_language_with_no_rules_and_no_server_lists_what_may_name_the_file(bench):
    desk, agent = bench
    fill(desk, {"shop.lua": '-- the cart\nlocal cart = require("lib.cart")\n', "lib/cart.lua": "return {}\n"})
    answer = agent.call("refactor", target="lib/cart.lua", move_to="core/cart.lua")
    assert "\nleft: shop.lua:2 " in answer and "\nleft: imports were not updated" in answer
    assert "shop.lua:1" not in answer
