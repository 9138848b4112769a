"""Callers to a depth, the tests that reach a symbol, and unused symbols."""

import re
import subprocess
import sys

import pytest

from tests.support.programs import need

TILL = '''
import functools

HANDLERS = {}


def tax(amount):
    return amount // 10


def total(amount):
    return amount + tax(amount)


def countdown(n):
    return countdown(n - 1) if n else total(0)


def rate():
    return 3


def slow_sort(items):
    return sorted(items)


def register(function):
    HANDLERS[function.__name__[1:]] = function
    return function


@register
def _refund():
    return -1


def dispatch(kind):
    return HANDLERS[kind]()


def _forgotten(n):
    """Only this calls _forgotten."""
    return _forgotten(n - 1)


@functools.cache
def _cached_and_forgotten():
    return 1


def _script():
    return 0


class Till:
    def __init__(self):
        self.items = self._empty()

    def _empty(self):
        return []

    def __len__(self):
        return self._size()

    def _size(self):
        return len(self.items)

    def ring(self, amount):
        return total(amount)

    def pay(self, kind):
        return getattr(self, "_pay_" + kind)()

    def _pay_cash(self):
        return "cash"

    def _jam(self):
        return 0


class Bell:
    def ring(self, amount):
        return self._jam()

    def _jam(self):
        return "ding"


@register
def _void():
    return 0


def void_twice():
    return _void() + _void()
'''
FILES = {
    "pyproject.toml": '[project.scripts]\nshop = "shop.till:_script"\n',
    "shop/__init__.py": "from shop.till import slow_sort as tidy\n",
    "shop/till.py": TILL,
    "mypy.ini": "[mypy]\nplugins = shop/typing_help.py\n",
    "shop/typing_help.py": "def plugin(version):\n    return None\n",
    "shop/rates.py": "from shop.till import rate\n\nRATE = rate()\nOTHER = 1\n",
    "shop/loose.py": "def hit(thing):\n    return thing.ring(1)\n",
    "shop/stream.py": "import io\n\n\nclass _Stream(io.RawIOBase):\n    def _checkClosed(self):\n        pass\n",
    "tests/conftest.py": "import pytest\nfrom shop.till import Till\n\n\n"
    "@pytest.fixture\ndef till():\n    return Till()\n",
    "tests/test_till.py": """
from shop.loose import hit
from shop.till import Bell, dispatch, tax


def test_tax():
    assert tax(10) == 1


def test_ring(till):
    assert till.ring(10) == 11


def test_loose(till):
    assert hit(till) == 1


def test_bell():
    assert hit(Bell()) == "ding"


def test_empty(till):
    assert len(till) == 0


def test_pay(till):
    assert till.pay("cash") == "cash"


def test_refund():
    assert dispatch("refund") == -1
""",
    "tests/test_rates.py": "from shop.rates import OTHER\n\n\ndef test_other():\n    assert OTHER\n",
    "tests/test_sorting.py": """
import unittest

from shop import tidy


class Checks:
    def test_sorts(self):
        assert self.sort([2, 1]) == [1, 2]


class TidyTests(Checks, unittest.TestCase):
    def sort(self, items):
        return tidy(items)


class BuiltInTests(Checks, unittest.TestCase):
    def sort(self, items):
        return sorted(items)
""",
}


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.write(FILES)
    shared_desk.commit()
    return shared_desk.agent()


def listed(answer):
    return [line.strip() for line in answer.split("\n") if line.startswith("  ")]


def selected(agent, target):
    return listed(agent.call("usages", kind="tests", target=target))


def test_tests_come_surest_and_nearest_first(agent):
    assert agent.call("usages", kind="tests", target="tax").split("\n") == [
        "3 tests in 1 of 3 test files",
        "confirmed, directly:",
        "  tests/test_till.py::test_tax",
        "confirmed, through 2 other symbols:",
        "  tests/test_till.py::test_ring",
        "unconfirmed, through 3 other symbols:",
        "  tests/test_till.py::test_loose",
    ]


@pytest.mark.parametrize(
    ("target", "wanted", "unwanted"),
    [
        ("Till._empty", "tests/test_till.py::test_pay", "tests/test_till.py::test_tax"),
        ("Till._size", "tests/test_till.py::test_empty", "tests/test_till.py::test_bell"),
        ("Till._pay_cash", "tests/test_till.py::test_pay", "tests/test_till.py::test_ring"),
        ("Bell.ring", "tests/test_till.py::test_bell", "tests/test_till.py::test_loose"),
        ("shop/till.py#_refund", "tests/test_till.py", "tests/test_till.py::test_tax"),
        ("shop/till.py#_void", "tests/test_till.py::test_refund", "tests/test_till.py::test_tax"),
        ("shop/till.py#rate", "tests/test_rates.py", "tests/test_till.py"),
        ("slow_sort", "tests/test_sorting.py::TidyTests", "tests/test_sorting.py::BuiltInTests"),
    ],
    ids=["constructor", "special", "computed", "namesake", "registry", "named and registered", "import", "inherited"],
)
def test_tests_that_reach_a_symbol_without_naming_it(agent, target, wanted, unwanted):
    found = selected(agent, target)
    assert wanted in found
    assert unwanted not in found


def test_pytest_takes_the_list(agent, shared_desk):
    found = selected(agent, "shop/till.py")
    argv = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *found]
    env = shared_desk.env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(argv, cwd=shared_desk.root, env=env, capture_output=True, text=True)
    assert not run.returncode, run.stdout


def test_no_test_is_an_answer(agent):
    assert (
        agent.call("usages", kind="tests", target="countdown") == "no test can reach it (3 test files in the project)"
    )


def test_callers_as_a_tree(agent):
    assert agent.call("usages", kind="callers", depth=3, target="tax").split("\n") == [
        "7 callers to depth 3, 1 unconfirmed",
        "shop/till.py#total (line 12)",
        "  shop/till.py#countdown (line 16)",
        "    shop/till.py#countdown (line 16; recursive)",
        "  shop/till.py#Till.ring (line 69)",
        "    tests/test_till.py#test_ring (line 11)",
        "    shop/loose.py#hit (line 2; unconfirmed: the object's type is unknown)",
        "tests/test_till.py#test_tax (line 7)",
    ]


def test_a_constructor_is_called_by_its_class(agent):
    answer = agent.call("usages", kind="callers", depth=2, target="Till._empty")
    assert answer.endswith("Till.__init__ (line 57)\n  tests/conftest.py#till (line 7)")
    assert "kind=callers" in agent.refusal("usages", depth=2, target="tax")


def test_unused_leaves_out_what_is_called_unseen(agent):
    answer = agent.call("usages", kind="unused", target="shop")
    private, public = ([line.split()[0] for line in listed(part)] for part in answer.split("\npublic"))
    assert private == [f"shop/till.py#{name}" for name in ("_forgotten", "_cached_and_forgotten", "Till._jam")]
    assert public == ["shop/till.py#countdown", "shop/till.py#void_twice"]


def test_changes_lists_the_tests(agent, shared_desk):
    shared_desk.write({"shop/till.py": TILL.replace("// 10", "// 20").replace("def dispatch", "def send")})
    try:
        answer = agent.call("changes").partition("tests that may reach the changes")[2].partition("\ndiff")[0]
    finally:
        shared_desk.write({"shop/till.py": TILL})
    assert set(re.findall(r"::(\w+)", answer)) == {"test_tax", "test_ring", "test_loose", "test_refund"}


def test_a_long_list_falls_back_to_files_and_comes_from_the_index(desk):
    body = "from core import base\n" + "".join(f"def test_{n}():\n    base()\n" for n in range(5))
    desk.write({"core.py": "def base():\n    pass\n"} | {f"tests/test_{n}.py": body for n in range(160)})
    agent = desk.agent()
    answer = agent.call("usages", kind="tests", target="core.py")
    while "the index is being built" in answer:
        answer = agent.call("usages", kind="tests", target="core.py")
    assert answer.startswith("800 tests in 160 of 160 test files")
    assert len(answer) <= 8000
    assert len({line.partition("::")[0] for line in listed(answer)}) == 160
    desk.write({"tests/test_0.py": "def test_other():\n    pass\n"})
    assert agent.call("usages", kind="tests", target="core.py").startswith("795 tests in 159 of 160")


def test_other_languages(desk):
    need("gopls")
    need("tsc")
    desk.configure({"languageserver.jdtls": {"enable": False}})
    desk.write(
        {
            "go.mod": "module example.com/shop\n\ngo 1.19\n",
            "till/till.go": "package till\n\ntype Till struct{}\n\nfunc (Till) String() string { return label() }\n\n"
            'func label() string { return "" }\n\nfunc spare() {}\n\nfunc init() {}\n',
            "till/till_test.go": 'package till\n\nimport "testing"\n\n'
            "func TestLog(t *testing.T) { t.Log(Till{}) }\n\nfunc TestNothing(t *testing.T) {}\n",
            "web/cart.ts": "function round(n: number) { return n }\nfunction spare() {}\n"
            "window.addEventListener('load', { handle() {} });\n"
            "export default function sum(n: number) { return round(n) }\n",
            "web/cart.test.ts": 'import add from "./cart";\ndescribe("cart", () => {\n'
            '  it("adds (one)", () => { add(1) });\n  it("idles", () => {});\n});\n',
            "src/main/Cart.java": "class Cart {\n  int sum() { return 1; }\n  private int spare() { return 2; }\n"
            '  @Override public String toString() { return ""; }\n}\n',
            "src/test/CartTest.java": "class CartTest {\n  @Test void sums() { new Cart().sum(); }\n"
            "  @Test void idles() {}\n}\n",
        }
    )
    agent = desk.agent()
    assert selected(agent, "till/till.go#label") == ["./till -run '^TestLog$'  # till/till_test.go"]
    assert selected(agent, "web/cart.ts#round") == [r"web/cart.test.ts -t 'adds \(one\)'"]
    assert selected(agent, "src/main/Cart.java#Cart.sum") == ["src/test/CartTest.java#CartTest.sums"]
    for folder, wanted in [("till", "till.go#spare"), ("web", "cart.ts#spare"), ("src/main", "Cart.java#Cart.spare")]:
        found = listed(agent.call("usages", kind="unused", target=folder))
        assert [line.split()[0] for line in found] == [f"{folder}/{wanted}"]
