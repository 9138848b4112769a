"""Naming symbols, sections and keys, with no language server."""

import re

import pytest

from tests.support.answers import read

FILES = {
    "till.ts": "export class Till {\n  #count = 0;\n}\nexport type Options = {\n  width: number;\n};\n",
    "sizes.ts": "const sizes = {\n  small: 1,\n} as const;\n",
    "src/till.go": "package shop\n\ntype Drawer struct{}\n\nfunc (d *Drawer) Open() {}\n\nconst L1 = 1\n",
    "till.php": "<?php\nclass Safe {\n  private $count = 0;\n}\n",
    "greeter.lua": "local M = {}\nfunction M:greet()\nend\n",
    "cart.rb": "class Cart\n  def total = 1\n  def empty? = true\n  def size=(n)\n  end\nend\n",
    "new.py": "lazy import shop\ntype Pair[T = int] = tuple[T, T]\ndef first[T = str](pair): ...\n",
    "shape.h": "namespace geo {\nclass Shape {\n  int area() const { return 0; }\n};\n}\n",
    "README.md": "# Tool\n## Getting started\n### Linux\n## C#\n## Note:\n## I/O\n## Step:10\n## Use\n### Linux",
    "ci.yml": "jobs:\n  test:\n    steps:\n      - plain\n      - run: make\n",
    "package.json": '{\n  "exports": {\n    "./a.js": 1\n  }\n}\n',
    "pyproject.toml": "[tool.ruff]\na = 1\n[project]\n[tool.ruff.lint]\nb = 1\n",
}


@pytest.fixture
def project(yard):
    yard.write(FILES)
    return yard.agent


def places(agent, target):
    return " ".join(re.findall(r"(?m)^(\S+) rev=", agent.call("read", targets=[target])))


def test_each_way_to_write_a_name(project):
    expected = {
        "Till.#count": "till.ts:2-2",
        "Till.count": "till.ts:2-2",
        "till.ts##count": "till.ts:2-2",
        "Options.width": "till.ts:5-5",
        "sizes.small": "sizes.ts:2-2",
        "shop.Drawer.Open": "src/till.go:5-5",
        "src/till.go#L1": "src/till.go:7-7",
        "src/till.go#L3": "src/till.go:3-3",
        "Safe.count": "till.php:3-3",
        "Safe::$count": "till.php:3-3",
        "greet": "greeter.lua:2-3",
        "M:greet": "greeter.lua:2-3",
        "Cart.total": "cart.rb:2-2",
        "cart.rb#Cart#total": "cart.rb:2-2",
        "Cart.empty?": "cart.rb:3-3",
        "Cart.size=": "cart.rb:4-5",
        "new.Pair": "new.py:2-2",
        "first": "new.py:3-3",
        "geo::Shape::area": "shape.h:3-3",
        "README.md#Getting started": "README.md:2-3",
        "README.md#getting-started": "README.md:2-3",
        "README.md#Use/Linux": "README.md:9-9",
        "README.md#C#": "README.md:4-4",
        "README.md#Note:": "README.md:5-5",
        "README.md#I/O": "README.md:6-6",
        "README.md#Step:10": "README.md:7-7",
        "ci.yml#jobs.test.steps[1].run": "ci.yml:5-5",
        "ci.yml#steps.1": "ci.yml:5-5",
        "package.json#exports../a.js": "package.json:3-3",
        "pyproject.toml#tool.ruff": "pyproject.toml:1-2 pyproject.toml:4-5",
        "pyproject.toml#tool.ruff.lint.b": "pyproject.toml:5-5",
    }
    assert {target: places(project, target) for target in expected} == expected


def test_what_a_miss_suggests_can_be_passed_back(project):
    for miss in ("README.md#Linux", "README.md#Getting startd", "ci.yml#jobs.tset", "Drawer.Opne", "Optoins"):
        suggested = re.findall(r"[\w/.]+#.*?(?=, |\?|  |$)", project.refusal("read", targets=[miss]), re.MULTILINE)
        assert suggested, miss
        project.call("read", targets=suggested[:1])


def test_a_target_of_many_parts_is_refused(project):
    for target in (".".join("a" * 1500), "new.py#" + ".".join("a" * 1500)):
        assert "at most 32 parts" in project.refusal("read", targets=[target])


def test_duplicates_are_read_together_and_replaced_one_by_one(yard):
    yard.write({"A.java": "class A {\n  void f() {}\n  void f(int n) {}\n}\n"})
    assert places(yard.agent, "A.f") == "A.java:2-2 A.java:3-3"
    yard.edit({"target": "A.f", "rev": yard.rev("A.java:3"), "new": "void f(long n) {}"})
    assert yard["A.java"] == b"class A {\n  void f() {}\n  void f(long n) {}\n}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("deep.yml", "".join(" " * depth + "a:\n" for depth in range(600))),
        ("deep.yml", "- " * 600 + "a"),
        ("deep.py", "".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + '"a"'),
        ("deep.md", ">" * 600),
    ],
    ids=["mappings", "sequences", "blocks", "quotations"],
)
def test_nesting_that_would_overrun_a_scanner_is_refused(yard, name, text):
    assert "over 100 levels" in yard.edit({"target": name, "new": text})
    assert "over 100 levels" in yard.agent.refusal("read", targets=[name], outline=True)


def test_a_half_typed_line_hides_no_other_symbol(yard):
    yard.write({"a.py": "class A:\n    def f(self):\n        x = g(1, [\n        return x\n\n    def h(self): ...\n"})
    assert places(yard.agent, "A.h") == "a.py:6-6"
    assert "does not parse, so some may be missing" in yard.agent.call("read", targets=["a.py"], outline=True)
    assert "its end is in doubt" in yard.refused_edit({"target": "A.f", "delete": True})


def test_usages_of_a_lua_method_are_not_those_of_its_table(yard):
    yard.write({"a.lua": "local M = {}\nfunction M:greet()\nend\nM:greet()\nreturn M\n"})
    assert re.findall(r"(?m)^ +(\d+):", yard.agent.call("usages", target="greet")) == ["2", "4"]


def test_a_name_is_found_wherever_it_was_declared_last(yard):
    yard.write({f"m{number}.py": f"def f{number}(): ...\n" for number in range(30)})
    assert places(yard.agent, "f7") == "m7.py:1-1"
    yard.write({"m7.py": "f7()\n", "m8.py": "if True: é = f7 = 1\n"})
    assert places(yard.agent, "f7") == "m8.py:1-1"
    yard.write({f"m{number}.py": f"(a,\n g{number},\n) = b = 1, 2\n" for number in range(30)})
    assert places(yard.agent, "g9") == "m9.py:1-3"


def test_a_cold_read_starts_no_language_server(desk):
    desk.write({"shop.py": "class Till:\n    def total(self): ...\n"})
    agent = desk.agent()
    for target in ("Till.total", "total", "shop.Till.total", "shop.py#Till.total"):
        assert read(agent, target)[1] == ["    def total(self): ..."]
    assert "1 symbol" in agent.call("search", pattern="tot", mode="symbol")
    assert {server["state"] for server in desk.status()["languageServers"]} == {"stopped"}


@pytest.mark.parametrize(
    ("name", "text", "part", "lines"),
    [
        ("a.toml", "[[c]]\nn = 1\n[[c]]\nn = 2\n", "c[1].n", "4-4"),
        ("a.md", "# T\n## See [`b`](b.md)\n## Install {#setup}\n", "see-b", "2-2"),
        ("a.md", "# T\n## See [`b`](b.md)\n## Install {#setup}\n", "Install", "3-3"),
        ("a.go", "package p\nfunc (t *T) M() {}\n", "p.(*T).M", "2-2"),
        ("a.php", "<?php\nnamespace A\\B;\nclass C {}\n", "\\A\\B\\C", "3-3"),
        ("a.hpp", "LIB_BEGIN_NAMESPACE\nnamespace n {\nclass A {\n  LIB_CONSTEXPR A() {}\n};\n}\n", "n.A", "3-5"),
        ("a.c", "struct s {\n  void (LIB_CDECL *run)(int);\n};\n", "s.run", "2-2"),
        ("a.ts", "type A = {\n  (): B\n  <U>(u: U): U\n  /** c */\n  <V>(): V\n}\n", "A", "1-6"),
    ],
)
def test_targets_as_real_projects_write_them(yard, name, text, part, lines):
    assert "no new errors" in yard.edit({"target": name, "new": text})
    assert yard.agent.call("read", targets=[f"{name}#{part}"]).startswith(f"{name}:{lines} ")


def test_names_of_one_statement_share_a_row(yard):
    yard.write({"a.c": "int a, b;\n"})
    assert yard.agent.call("read", targets=["a.c"], outline=True).splitlines()[1:] == ["1 int a, b"]
