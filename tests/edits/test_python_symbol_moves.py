"""Moving Python symbols. Python runs the result, starting from each module in turn."""

import random
import subprocess
import sys
from textwrap import dedent

import pytest

# Each start forgets the project's modules, as a new process would.
STARTS = """
import importlib, pathlib, sys
names = [".".join(p.with_suffix("").parts).removesuffix(".__init__") for p in sorted(pathlib.Path().rglob("*.py"))]
for name in names:
    for loaded in names:
        sys.modules.pop(loaded, None)
    importlib.import_module(name)
    if name != "main" and "main" in names:
        importlib.import_module("main")
"""


def write(yard, files):
    yard.write({name: dedent(text).lstrip("\n") for name, text in files.items()})


def run(yard):
    """The distinct lines that the program prints."""
    done = subprocess.run([sys.executable, "-B", "-c", STARTS], cwd=yard.root, capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return list(dict.fromkeys(done.stdout.splitlines()))


def move(yard, files, target="shop/a.py#f", to="shop/b.py", **arguments):
    write(yard, {"shop/__init__.py": ""} | files)
    before = run(yard)
    answer = yard.refactor(target, move_to=to, **arguments)
    assert run(yard) == before, answer
    return answer


def refusal(yard, files, target="shop/a.py#f", to="shop/b.py"):
    write(yard, {"shop/__init__.py": ""} | files)
    return yard.refused("refactor", target=target, move_to=to)


def has(yard, name, text):
    assert yard.text(name) == dedent(text).lstrip("\n")


def left(answer):
    return [line.split()[1] for line in answer.split("\n") if line.startswith("left: ")]


F = "def f():\n    return 1\n"


def test_it_takes_its_comment_overloads_and_imports_and_leaves_none_unused(yard):
    source = '''
        """The till."""

        from __future__ import annotations

        import math
        import os
        from functools import cache
        from typing import TYPE_CHECKING, overload

        if TYPE_CHECKING:
            from decimal import Decimal

        __all__ = ["f", "g"]


        # Rounds up.
        @overload
        def f(x: int) -> int: ...
        @overload
        def f(x: Decimal) -> int: ...
        @cache
        def f(x):
            return math.ceil(x)
            # the end


        def g():
            return os.sep
        '''
    answer = move(yard, {"shop/a.py": source, "main.py": "from shop.a import f, g\n\nprint(f(2), g())\n"})
    assert "moved f to shop/b.py" in answer
    assert "no new errors" in answer
    assert answer.endswith("nothing left")
    has(yard, "main.py", "from shop.a import g\nfrom shop.b import f\n\nprint(f(2), g())\n")
    has(
        yard,
        "shop/a.py",
        '"""The till."""\n\nfrom __future__ import annotations\n\nimport os\n\n__all__ = ["g"]\n\n\n'
        "def g():\n    return os.sep\n",
    )
    has(
        yard,
        "shop/b.py",
        """
        from __future__ import annotations

        import math
        from functools import cache
        from typing import TYPE_CHECKING, overload

        if TYPE_CHECKING:
            from decimal import Decimal


        __all__ = ["f"]


        # Rounds up.
        @overload
        def f(x: int) -> int: ...
        @overload
        def f(x: Decimal) -> int: ...
        @cache
        def f(x):
            return math.ceil(x)
            # the end
        """,
    )


USERS = [
    ("from shop.a import f as h\nprint(h())\n", "from shop.b import f as h\nprint(h())\n"),
    ("from .a import (\n    f,\n    g,  # why\n)\n", "from .a import (\n    g,  # why\n)\nfrom .b import f\n"),
    ("import shop.a\nprint(shop.a.f())\n", "import shop.b\nprint(shop.b.f())\n"),
    ("import shop.a\nshop.a.f(), shop.a.g\n", "import shop.a\nimport shop.b\nshop.b.f(), shop.a.g\n"),
    ("import shop.a as old\nold.f()\n", "import shop.b as b\nb.f()\n"),
    ("from . import a\na.f()\n", "from . import b\nb.f()\n"),
    ("from . import a\nb = a.f()\n", "from . import b as b_module\nb = b_module.f()\n"),
    ("from . import a\ngetattr(a, 'f')\n", "from . import b\ngetattr(b, 'f')\n"),
    ("from . import a\ndef h(a):\n    return a.f\n", "from . import a\ndef h(a):\n    return a.f\n"),
    ("from .a import *\nf(), g\n", "from .a import *\nfrom .b import f\nf(), g\n"),
    ("from .a import *\ng\n", "from .a import *\ng\n"),
    ("def h():\n    from .a import f, g\n", "def h():\n    from .a import g\n    from .b import f\n"),
    ("try:\n    from .a import f\nfinally:\n    pass\n", "try:\n    from .b import f\nfinally:\n    pass\n"),
    ("HOOK = 'shop.a.f'\n", "HOOK = 'shop.b.f'\n"),
    ('"""\n>>> from shop.a import f, g\n"""\n', '"""\n>>> from shop.a import g\n>>> from shop.b import f\n"""\n'),
    (
        "from shop.a import f\r\nf()\r\nfrom .a import g, f\r\n",
        "from shop.b import f\r\nf()\r\nfrom .a import g\r\nfrom .b import f\r\n",
    ),
]


def test_each_user_keeps_its_form(yard):
    files = {f"shop/u{number}.py": old for number, (old, _) in enumerate(USERS)}
    move(yard, files | {"shop/a.py": F + "g = 2\n", "pyproject.toml": '[project.scripts]\ns = "shop.a:f"\n'})
    assert [yard.text(name) for name in files] == [new for _, new in USERS]
    assert "shop.b:f" in yard.text("pyproject.toml")


@pytest.mark.parametrize("export", ["from .a import f\n__all__ = ['f']\n", "from .a import *\n"])
def test_a_package_goes_on_exporting_it(yard, export):
    main = "import shop\nfrom shop import f\nprint(shop.f(), f())\n"
    answer = move(yard, {"shop/__init__.py": export, "shop/a.py": F, "main.py": main})
    assert yard.text("main.py") == main
    assert answer.endswith("nothing left")


def test_a_list_that_is_built_from_the_modules_own_keeps_the_name(yard):
    init = "from . import a\nfrom .a import *\n__all__ = a.__all__\n"
    move(yard, {"shop/__init__.py": init, "shop/a.py": "__all__ = ['f']\n" + F, "main.py": "from shop import *\nf()\n"})


def test_an_import_that_others_take_from_the_module_stays(yard):
    source = "import json\nimport math\nfrom os import sep\n\ndef f():\n    return json, math, sep\n"
    move(yard, {"shop/a.py": source, "main.py": "from shop.a import sep\nfrom shop import a\na.json.dumps(1)\n"})
    has(yard, "shop/a.py", "import json\nfrom os import sep\n")


def test_conditional_relative_and_star_imports_reach_another_package(yard):
    source = """
        import sys
        from .c import *

        if sys.version_info > (3,):
            from .c import ONE as first
        else:
            first = None

        def f():
            from .c import TWO
            return first + TWO + ONE
        """
    files = {"shop/a.py": source, "shop/c.py": "ONE, TWO = 1, 2\n", "main.py": "from shop.a import f\nprint(f())\n"}
    move(yard, files, to="shop/deep/b.py")
    assert "first" not in yard.text("shop/a.py")
    assert yard.text("shop/deep/__init__.py") == ""


def test_the_destination_stops_importing_it_and_has_it_in_time(yard):
    files = {
        "shop/a.py": "from . import b\n\ndef f():\n    return b.BASE + 1\n",
        "shop/b.py": "BASE = 1\n\n\ndef h():\n    from .a import f\n    return f()\n\n\nprint(BASE)\n",
        "shop/c.py": "from .b import h\nprint(h())\n",
    }
    move(yard, files)
    assert yard.text("shop/b.py").endswith("def f():\n    return BASE + 1\n")
    yard.clear()
    move(yard, {"shop/a.py": F, "shop/b.py": "from .a import f\n\n\ndef h():\n    return f()\n\n\nprint(h())\n"})
    has(yard, "shop/b.py", "def h():\n    return f()\n\n\ndef f():\n    return 1\n\n\nprint(h())\n")


REGISTRY = "TABLE = []\n\ndef note(f):\n    TABLE.append(f.__name__)\n    return f\n"


@pytest.mark.parametrize(
    "filling",
    [
        REGISTRY + "\n@note\ndef f(): ...\n",
        REGISTRY + "\ndef start():\n    note(print)\n\nstart()\n",
        "TABLE = []\nclass Base:\n    def __init_subclass__(cls):\n        TABLE.append(1)\nclass One(Base): ...\n",
    ],
)
def test_a_table_that_calls_fill_is_not_parted_from_them(yard, filling):
    files = {"shop/a.py": filling, "main.py": "from shop.a import TABLE\nprint(TABLE)\n"}
    assert "shared state" in refusal(yard, files, "shop/a.py#TABLE")


def test_a_table_that_is_filled_only_later_moves(yard):
    source = REGISTRY + "\nif __name__ == '__main__':\n    note(print)\n"
    move(yard, {"shop/a.py": source, "main.py": "from shop.a import TABLE\nprint(TABLE)\n"}, "shop/a.py#TABLE")


def test_what_the_projects_own_decorator_registers_is_still_loaded(yard):
    files = {
        "shop/registry.py": REGISTRY,
        "shop/a.py": "from shop.registry import note\n\n@note\ndef f(): ...\n",
        "shop/c.py": "def g():\n    from shop.a import f\n",
        "main.py": "import shop.a\nfrom shop.registry import TABLE\nprint(TABLE)\n",
    }
    assert "still imports it" in move(yard, files)


VENDOR = "import sys\nsys.path.insert(0, 'vendor')\n"


@pytest.mark.parametrize(
    "source",
    [
        VENDOR + "import lib\n\ndef f():\n    return lib.N\n",
        VENDOR + "\ndef f():\n    import lib\n    return lib.N\n",
        "import shop.paths\nimport lib\n\ndef f():\n    return lib.N\n",
    ],
    ids=["at the top", "in the function", "changed by another module"],
)
def test_an_import_that_needs_a_changed_path_is_refused_until_the_destination_has_it(yard, source):
    files = {"shop/a.py": source, "shop/paths.py": VENDOR, "vendor/lib.py": "N = 1\n"}
    files["main.py"] = "from shop.a import f\nprint(f())\n"
    assert "change to sys.path at shop/a.py:" in refusal(yard, files)
    move(yard, files | {"shop/b.py": VENDOR + "import lib\n"})


def test_a_changed_path_does_not_stop_a_move_that_needs_none(yard):
    source = VENDOR + "import os\nfrom shop.c import N\n\ndef f():\n    return os.sep, N\n"
    move(yard, {"shop/a.py": source, "shop/c.py": "N = 1\n", "main.py": "from shop.a import f\nprint(f())\n"})


FUTURE = "from __future__ import annotations\n"
SHOW = "def show(function):\n    print(function.__annotations__)\n    return function\n"
SHOWN = "from shop.c import show\n\n@show\ndef {}(x: int): ...\n"


@pytest.mark.parametrize(
    ("old", "new", "user", "named"),
    [
        (SHOWN.format("f"), FUTURE, "", "shop/b.py"),
        (FUTURE + "def f(x: Later): ...\nclass Later: ...\n", SHOWN.format("g"), "", "shop/b.py"),
        ("def f(x: int): ...\n", FUTURE, "print(f.__annotations__)\n", "main.py"),
    ],
    ids=["the moved code", "the destination's code", "a reader"],
)
def test_annotations_that_become_strings_are_named_where_that_shows(yard, old, new, user, named):
    files = {"shop/__init__.py": "", "shop/a.py": old, "shop/b.py": new, "shop/c.py": SHOW}
    write(yard, files | {"main.py": "from shop.a import f\n" + user})
    assert run(yard) == ["{'x': <class 'int'>}"]
    answer = yard.refactor("shop/a.py#f", move_to="shop/b.py")
    assert run(yard) == ["{'x': 'int'}"]
    assert [place.partition(":")[0] for place in left(answer)] == [named], answer


def test_annotations_that_nothing_reads_leave_nothing(yard):
    answer = move(yard, {"shop/a.py": "def f(x: int): ...\n", "shop/b.py": FUTURE})
    assert answer.endswith("nothing left")


CIRCLE = "RATE = 2\n\ndef helper():\n    return RATE\n\ndef f():\n    return helper()\n\ndef g():\n    return f()\n"


def test_a_circle_that_fails_is_refused_with_what_else_has_to_move(yard):
    source = CIRCLE.replace("def f():", "def f(rate=helper()):").replace("def g():", "def g(rate=f()):")
    files = {"shop/a.py": source, "main.py": "from shop.a import g, helper\nprint(g(), helper())\n"}
    answer = refusal(yard, files)
    assert "import cycle" in answer
    assert 'include=["shop/a.py#helper", "shop/a.py#RATE"]' in answer
    move(yard, files, include=["shop/a.py#helper", "shop/a.py#RATE"])
    has(yard, "shop/a.py", "from shop.b import f\n\n\ndef g(rate=f()):\n    return f()\n")


def test_a_circle_through_a_third_module_is_refused(yard):
    files = {"shop/a.py": "from .c import C\ndef f(c=C):\n    return c\n", "shop/b.py": "B = 1\n"}
    assert "shop/c.py" in refusal(yard, files | {"shop/c.py": "from .b import B\nC = B\n"})


def test_a_name_that_a_package_only_passes_on_is_taken_from_its_module_to_get_round_a_circle(yard):
    files = {
        "shop/__init__.py": "from .a import f\nfrom .c import C\n",
        "shop/a.py": "class f: ...\n",
        "shop/b.py": "from . import C\nclass B(C): ...\n",
        "shop/c.py": "class C: ...\n",
    }
    assert "shop/b.py now takes a name from where it is defined" in move(yard, files)
    assert yard.text("shop/b.py").startswith("from .c import C\n")


def test_a_destination_that_reached_it_through_the_old_module_uses_the_bare_name(yard):
    user = "from . import a\nX = a.f()\ndef g():\n    return a.f(), a.K\n"
    files = {"shop/a.py": "K = 2\ndef f():\n    return 1\n", "shop/b.py": user}
    move(yard, files | {"main.py": "from shop import b\nprint(b.X, b.g())\n"})
    assert "X = f()\n" in yard.text("shop/b.py") and "return f(), a.K\n" in yard.text("shop/b.py")


def test_private_helpers_that_only_it_uses_go_along_if_they_would_make_a_circle(yard):
    source = CIRCLE.replace("RATE", "_RATE").replace("helper", "_helper")
    answer = move(yard, {"shop/a.py": source, "main.py": "from shop.a import g\nprint(g())\n"})
    assert "moved f, _helper, _RATE to" in answer and "only it uses _helper, _RATE" in answer
    has(yard, "shop/a.py", "from shop.b import f\n\n\ndef g():\n    return f()\n")


def test_a_name_that_only_functions_need_is_imported_there_if_nothing_else_works(yard):
    source = """
        from __future__ import annotations

        class Base: ...

        class f(Base): ...

        def g() -> f:
            'Makes one.'
            # Of the plain kind.
            return [f() for _ in "a"]
        """
    answer = move(yard, {"shop/a.py": source, "main.py": "from shop.a import g\nprint(len(g()))\n"})
    assert "in shop/a.py the functions that need a name import it" in answer and "new error" not in answer.replace(
        "no new error", ""
    )
    assert "    'Makes one.'\n    from shop.b import f\n\n    # Of the plain kind.\n" in yard.text("shop/a.py")
    assert "if TYPE_CHECKING:\n    from shop.b import f\n" in yard.text("shop/a.py")


@pytest.mark.parametrize(
    ("rest", "user"),
    [
        ("def g():\n    return f()\ndef h():\n    return g()\nh()\n", ""),
        ("g = lambda: f()\n", ""),
        ("def g():\n    print(locals())\n    return f()\n", ""),
        ("def g():\n    return f()\n", "from unittest import mock\nmock.patch('shop.a.f').start()\n"),
    ],
    ids=["a call during loading", "a lambda", "a function that lists its variables", "a patch"],
)
def test_an_import_stays_out_of_functions_where_that_would_show(yard, rest, user):
    files = {"shop/a.py": "class Base: ...\nclass f(Base): ...\n" + rest, "main.py": user}
    assert "import cycle" in refusal(yard, files)


BASE = "class Base: ...\nclass f(Base): ...\n"


def test_a_plain_functions_annotations_become_strings_to_get_round_a_circle(yard):
    answer = move(yard, {"shop/a.py": BASE + "def g(x: list[f], y: int = 0) -> f:\n    return x[y]\n"})
    assert 'def g(x: "list[f]", y: int = 0) -> "f":' in yard.text("shop/a.py")
    assert "if TYPE_CHECKING:\n    from shop.b import f\n" in yard.text("shop/a.py")
    assert left(answer) == ["shop/a.py:8"]


def test_annotations_that_a_decorator_sees_stay_as_they_are(yard):
    source = "from functools import singledispatch\n" + BASE + "@singledispatch\ndef g(x: f): ...\n"
    assert "import cycle" in refusal(yard, {"shop/a.py": source})


def test_a_word_that_only_looks_like_the_function_does_not_count_as_an_early_call(yard):
    rest = "import abc, re\ndef encode():\n    return f()\n"
    rest += "class Maker(metaclass=abc.ABCMeta):\n    def m(self):\n        return f()\n"
    early = "A = ' '.join([]).encode()\nB = re.compile('(?P<encode>a)')\nC = max([encode for encode in 'a'])\n"
    assert "the functions that need a name import it" in move(yard, {"shop/a.py": BASE + rest + early})


def test_a_circle_that_cannot_fail_is_made(yard):
    files = {"shop/__init__.py": "from .a import g\n", "shop/a.py": CIRCLE, "main.py": "import shop\nprint(shop.g())\n"}
    assert "import each other" in move(yard, files)
    yard.clear()
    source = "class Till: ...\n\ndef f(till: 'Till'):\n    return 1\n\nprint(f(None))\n"
    move(yard, {"shop/a.py": source})
    assert "if TYPE_CHECKING:\n    from shop.a import Till\n" in yard.text("shop/b.py")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"shop/a.py": "n = 0\ndef f():\n    global n\n    n += 1\n"}, "shared state in two. n would have to move"),
        ({"shop/a.py": "n = 0\ndef f():\n    return n\ndef g():\n    global n\n    n = 1\n"}, "n, g would have"),
        ({"shop/a.py": "f = 0\ndef g():\n    global f\n    f = 1\n"}, "g would have to move"),
        ({"shop/a.py": "n = 0\ndef f():\n    return n\n", "u.py": "from shop import a\na.n = 1\n"}, "u.py:2 assigns n"),
        ({"shop/a.py": "f = {}\nk = 1\nf[k] = 2\n", "u.py": "from shop.a import f\n"}, "shop/a.py:3 changes it"),
        ({"shop/a.py": F, "shop/b.py": "f = 2\n"}, "clash with another f at shop/b.py:1"),
        ({"shop/a.py": "import os\ndef f():\n    return os\n", "shop/b.py": "os = 2\n"}, "another os at shop/b.py:1"),
        ({"shop/a.py": "def f():\n    return max(1, 2)\n", "shop/b.py": "max = 2\n"}, "another max"),
        ({"shop/a.py": F, "shop/b.py": "", "u.py": "f = 2\nfrom shop.b import *\n"}, "star import at u.py:2"),
        ({"shop/a.py": "k = []\nf = len(k)\nk.append(1)\n"}, "before shop/a.py:3 changes k"),
        ({"shop/a.py": "import os\nif os.name == 'nt':\n    k = 1\ndef f():\n    return k\n"}, "only sometimes"),
        ({"shop/a.py": "f, g = 1, 2\n"}, "also defines g"),
        ({"shop/a.py": F, "shop/b.py": "def (:\n"}, "does not parse"),
    ],
)
def test_what_would_go_wrong_is_refused_with_its_cause(yard, files, words):
    assert words in refusal(yard, files)


def test_only_a_top_level_symbol_moves_and_only_to_a_source(yard):
    files = {"shop/a.py": F + "class C:\n    def m(self): ...\n", "a.go": "package a\n\nfunc G() {}\n"}
    assert "top-level" in refusal(yard, files, "shop/a.py#C.m")
    assert "its own language" in refusal(yard, files, to="shop")
    assert "already" in refusal(yard, files, to="shop/a.py")
    assert "Python, TypeScript" in refusal(yard, files, "a.go#G", "b.go")


PATCHED = """
    from unittest import mock
    from shop.a import f
    with mock.patch("shop.a.getcwd", return_value="here"):
        print(f())
    """


def test_a_patch_follows_the_code_that_reads_the_name(yard):
    source = "from os import getcwd\n\ndef f():\n    return getcwd()\n"
    move(yard, {"shop/a.py": source, "main.py": PATCHED})
    assert "shop.b.getcwd" in yard.text("main.py")
    yard.clear()
    files = {"shop/a.py": source + "\ndef g():\n    return getcwd()\n", "main.py": PATCHED}
    assert "main.py" in refusal(yard, files)
    move(yard, files, include=["main.py:3"])


def test_a_patch_of_the_symbol_stays_where_its_callers_are(yard):
    main = "from unittest import mock\nfrom shop.a import g\nwith mock.patch('shop.a.f', lambda: 2):\n    print(g())\n"
    move(yard, {"shop/a.py": F + "def g():\n    return f()\n", "main.py": main})


def test_code_that_registers_itself_is_still_loaded(yard):
    files = {
        "shop/table.py": "TABLE = []\ndef add(f):\n    TABLE.append(f.__name__)\n    return f\n",
        "shop/a.py": "from .table import add\n\n@add\n" + F,
        "main.py": "import shop.a, shop.table\nprint(shop.table.TABLE)\n",
    }
    assert "still imports it" in move(yard, files)


def test_a_type_in_a_string_is_imported_for_the_checker(yard):
    source = "from typing import TYPE_CHECKING, TypeVar\nif TYPE_CHECKING:\n    from decimal import Decimal\n"
    files = {"shop/a.py": source + "f = TypeVar('f', bound='Decimal')\n", "main.py": "from shop.a import f\n"}
    assert "no new errors" in move(yard, files)
    assert yard.text("shop/a.py") == ""


def test_examples_and_sphinx_pages_follow(yard):
    pages = {
        "api.rst": ".. currentmodule:: shop.a\n\n.. autofunction:: f\n\n>>> import shop.a\n>>> shop.a.f()\n",
        "guide.md": "```python\nfrom shop.a import (\n    f,\n)\n```\n",
    }
    assert left(move(yard, {"shop/a.py": F} | pages)) == ["guide.md:3"]
    assert yard.text("api.rst").endswith("autofunction:: shop.b.f\n\n>>> import shop.a, shop.b\n>>> shop.b.f()\n")


def test_its_stub_goes_with_it(yard):
    stub = "from decimal import Decimal\n\ndef f() -> Decimal | int: ...\n\ng: int\n"
    move(yard, {"shop/a.py": F + "g = 1\n", "shop/a.pyi": stub, "shop/u.pyi": "from .a import f as f\n"})
    has(yard, "shop/a.pyi", "g: int\n")
    has(yard, "shop/b.pyi", "from decimal import Decimal\n\n\ndef f() -> Decimal | int: ...\n")
    has(yard, "shop/u.pyi", "from .b import f as f\n")


def test_what_cannot_be_followed_is_left_with_its_new_place(yard):
    user = "from shop.a import f, g\nimport importlib\ndef h():\n    return importlib.import_module('shop.a').f\n"
    answer = move(yard, {"shop/a.py": "g = 1\n\n\ndef f():\n    return __name__\n", "u.py": user})
    assert left(answer) == ["shop/b.py:2", "u.py:5"]


def test_a_dry_run_writes_nothing_an_undo_restores_all_and_the_answer_is_short(yard):
    write(yard, {"a.py": F} | {f"u{number}.py": "from a import f\nf()\n" for number in range(300)})
    before = yard.snapshot()
    assert "b.py" in yard.refactor("a.py#f", move_to="b.py", dry_run=True)
    assert yard.snapshot() == before
    assert len(yard.refactor("a.py#f", move_to="b.py")) < 8000
    assert yard.text("u299.py") == "from b import f\nf()\n"
    yard.agent.call("undo")
    assert yard.snapshot() == before


def program(rng):
    """Modules whose symbols use earlier ones, each import in a form of its own. Gives the files and each's home."""
    files, homes = {"shop/__init__.py": ""}, {}
    for module in ("m0", "m1", "m2", "main"):
        imports, body = ["import math"], []

        def reference(name, module=module, imports=imports):
            home = homes[name]
            forms = [
                (f"from shop.{home} import {name}", name),
                (f"from shop.{home} import {name} as {name}_{module}", f"{name}_{module}"),
                (f"from shop.{home} import *", name),
                (f"import shop.{home}", f"shop.{home}.{name}"),
                (f"from shop import {home}", f"{home}.{name}"),
            ]
            statement, text = ("", name) if home == module else rng.choice(forms)
            imports.append(statement)
            return text + {"f": "()", "C": "().value", "K": ""}[name[0]]

        for _ in range(3 if module != "main" else 0):
            name = f"{rng.choice('fCK')}{len(homes)}"
            used = rng.sample(sorted(homes), min(len(homes), rng.randrange(3)))
            value = " + ".join([f"math.floor({len(homes)}.5)", *map(reference, used)])
            shapes = {"f": "def {}():\n    return {}", "C": "class {}:\n    value = {}", "K": "{} = {}"}
            body.append(shapes[name[0]].format(name, value))
            homes[name] = module
        body = body or [f"print({name!r}, {reference(name)})" for name in homes]
        path = "main.py" if module == "main" else f"shop/{module}.py"
        files[path] = "\n".join(filter(None, dict.fromkeys(imports))) + "\n\n\n" + "\n\n\n".join(body) + "\n"
    return files, homes


@pytest.mark.parametrize("seed", range(4))
def test_a_move_there_and_back_leaves_the_output_unchanged(yard, seed):
    rng = random.Random(seed)
    files, homes = program(rng)
    yard.write(files)
    expected, made = run(yard), 0
    for name in rng.sample(sorted(homes), 4):
        home = f"shop/{homes[name]}.py"
        away = rng.choice([path for path in (*files, "shop/new.py") if path not in (home, "main.py")])
        result = yard.agent.result("refactor", target=f"{home}#{name}", move_to=away)
        if result.get("isError"):
            assert "import cycle" in str(result) or "uses it before" in str(result)
            continue
        assert run(yard) == expected
        yard.refactor(f"{away}#{name}", move_to=home)
        assert run(yard) == expected
        made += 1
    assert made


def test_imports_that_were_sorted_stay_so_by_ruff_and_others_keep_their_order(yard):
    unsorted = "import sys\nimport os\nfrom shop.till import g, f\n\nprint(f(), g(), os.sep, sys.maxsize)\n"
    files = {
        "shop/till.py": """
            from decimal import ROUND_UP, Decimal, getcontext

            from shop.zone import z


            def f():
                return Decimal(1).quantize(Decimal(1), ROUND_UP), getcontext().prec


            def g():
                return f(), z
            """,
        "shop/zone.py": "z = 1\n",
        "main.py": "from shop.till import f, g\nfrom shop.zone import z\n\nprint(f(), g(), z)\n",
        "odd.py": unsorted,
    }
    move(yard, files, "shop/till.py#f", "shop/money.py")
    ruff = [sys.executable, "-m", "ruff", "check", "--no-cache", "--isolated", "--select", "I", "shop", "main.py"]
    done = subprocess.run(ruff, cwd=yard.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert yard.text("odd.py").startswith("import sys\nimport os\nfrom shop.till import g\nfrom shop.money import f\n")


def test_a_module_keeps_a_name_that_it_lists_in_strings(yard):
    main = "from shop import a\n\nprint([getattr(a, name)() for name in a.exported])\n"
    answer = move(yard, {"shop/a.py": 'exported = ["f"]\n\n\n' + F, "main.py": main})
    assert "shop/a.py:1 names f in a string" in answer


SINGLETON = {
    "shop/a.py": 'class Kind:\n    def __reduce__(self):\n        return "missing"\n\n\nmissing = Kind()\n',
    "main.py": "import pickle\n\nfrom shop.a import missing\n\nprint(pickle.loads(pickle.dumps(missing)) is missing)\n",
}


def test_an_object_that_is_pickled_by_its_name_stays_in_the_module_of_its_class(yard):
    assert "Kind" in refusal(yard, SINGLETON, "shop/a.py#missing")


def test_a_class_that_is_pickled_by_the_name_of_a_global_moves_only_with_it(yard):
    assert 'include=["shop/a.py#missing"]' in refusal(yard, SINGLETON, "shop/a.py#Kind")
    move(yard, SINGLETON, "shop/a.py#Kind", include=["shop/a.py#missing"])


def test_a_use_in_a_string_of_code_is_pointed_out(yard):
    maker = 'def code():\n    return "return a.find_all(%s)" % 1\n'
    answer = move(yard, {"shop/a.py": "def find_all(): ...\n", "shop/maker.py": maker}, "shop/a.py#find_all")
    assert left(answer) == ["shop/maker.py:2"]


def test_a_package_that_only_the_destination_needs_is_pointed_out(yard):
    write(yard, {"a.py": F, "b.py": "import os\nimport extra\n", "main.py": "from a import f\n"})
    assert "left: b.py:2 (its users now need extra installed)" in yard.refactor("a.py#f", move_to="b.py")


def test_a_reload_of_the_old_module_is_pointed_out(yard):
    test = "import importlib\nimport a\nimportlib.reload(a)\n"
    write(yard, {"a.py": "import os\nHOME = os.environ.get('HOME')\n", "test_a.py": test})
    assert left(yard.refactor("a.py#HOME", move_to="b.py")) == ["test_a.py:3"]


@pytest.mark.parametrize(
    "guard", ["assert sys.platform == 'win32'", "if sys.platform != 'win32':\n    raise OSError", "import winreg"]
)
def test_a_destination_that_may_refuse_to_load_is_pointed_out(yard, guard):
    write(yard, {"a.py": F, "b.py": f"import sys\n{guard}\n", "main.py": "from a import f\n"})
    assert left(yard.refactor("a.py#f", move_to="b.py")) == ["b.py:2"]


def test_a_module_that_was_loaded_only_on_demand_is_pointed_out(yard):
    lazy = "def draw():\n    from . import heavy\n"
    files = {"shop/__init__.py": "from . import a, ui\n", "shop/a.py": F + "f()\n", "shop/ui.py": lazy}
    answer = move(yard, files | {"shop/b.py": "from . import heavy\n", "shop/heavy.py": ""})
    assert left(answer) == ["shop/ui.py:2"]


def test_code_that_reads_the_docstring_of_its_module_is_pointed_out(yard):
    write(yard, {"a.py": '"""Usage."""\n\n\ndef f():\n    return __doc__\n'})
    assert left(yard.refactor("a.py#f", move_to="b.py")) == ["b.py:2"]


@pytest.mark.parametrize("setter", ["mock.patch.multiple", "lambda module, **new: mock.patch.multiple(module, **new)"])
def test_a_global_that_a_keyword_sets_moves_with_its_reader(yard, setter):
    main = f"from unittest import mock\nfrom shop import a\npatched = {setter}\n"
    files = {
        "shop/a.py": "HOOK = 1\ndef f():\n    return HOOK\n",
        "main.py": main + "with patched(a, HOOK=2):\n    print(a.f())\n",
    }
    assert 'include=["shop/a.py#HOOK"]' in refusal(yard, files)
    move(yard, files, include=["shop/a.py#HOOK"])


@pytest.mark.parametrize(
    ("set_up", "name"),
    [
        ('os.environ["MODE"] = "dev"', "f"),
        ('os.chdir("/")', "f"),
        ("pytestmark = []", "test_f"),
        ("@fixture(autouse=True)\ndef clean(): ...", "test_f"),
    ],
)
def test_set_up_that_stays_behind_is_pointed_out(yard, set_up, name):
    write(yard, {"a.py": f"import os\n{set_up}\nHERE = os.getcwd()\ndef {name}():\n    return os.getcwd()\n"})
    assert left(yard.refactor(f"a.py#{name}", move_to="b.py")) == ["a.py:2"]


def test_code_that_goes_through_the_globals_of_the_old_module_is_pointed_out(yard):
    table = "TABLE = [each for each in list(globals().values()) if callable(each)]\n"
    assert left(move(yard, {"shop/a.py": F + table})) == ["shop/a.py:1"]


@pytest.mark.parametrize(
    "use", ["def g(x: a.T): ...", "def g(x=a.T): ...", "if a:\n    y = a.T", "def g() -> a.T: ..."]
)
def test_a_cycle_fails_for_any_member_of_a_module_that_is_evaluated_on_loading(yard, use):
    files = {
        "shop/a.py": "T = int\ndef f(): return T\ndef h():\n    return f()\n",
        "shop/b.py": f"from shop import a\n{use}\n",
    }
    move(yard, files | {"main.py": "from shop import a, b\nprint(a.h())\n"})


def test_the_old_module_keeps_a_name_that_code_may_get_from_it_in_a_way_that_cannot_be_rewritten(yard):
    main = "from shop import a, c\nfor each in (a, c):\n    print(each.f())\n"
    answer = move(yard, {"shop/a.py": F, "shop/c.py": F, "main.py": main})
    assert "main.py:3 may get it from shop/a.py, so that still imports it" in answer
    yard.agent.call("undo")
    assert left(yard.refactor("shop/a.py#f", move_to="shop/b.py", unconfirmed="skip")) == ["main.py:3"]
    assert "f" not in yard.text("shop/a.py")


def test_an_import_that_the_destination_takes_from_the_old_module_stays(yard):
    source = "try:\n    from math import e, pi\nexcept ImportError:\n    e = pi = None\ndef f():\n    return pi\n"
    move(yard, {"shop/a.py": source, "main.py": "from shop.a import f\nprint(f())\n"})


def test_all_imports_after_a_docstring_can_go(yard):
    source = '"""A."""\nimport math\n\nfrom os import sep\n\nfrom sys import (\n    path,\n)\n\n\n'
    move(yard, {"shop/a.py": source + "def f():\n    return math, sep, path\n"})
    assert yard.text("shop/a.py").strip() == '"""A."""'


def test_a_format_that_is_filled_from_the_variables_reads_them(yard):
    source = "A = 'a'\nB = '%(A)s' % locals()\nC = '%(B)s' % locals()\n"
    move(yard, {"shop/a.py": source, "main.py": "from shop.a import C\nprint(C)\n"}, "shop/a.py#A")


def test_what_the_destination_does_when_it_is_loaded_is_pointed_out(yard):
    files = {
        "shop/a.py": F,
        "shop/b.py": "import logging\nlogging.basicConfig()\n",
        "main.py": "from shop.a import f\n",
    }
    assert left(move(yard, files)) == ["shop/b.py:2"]


def test_a_module_in_a_table_of_plugins_keeps_the_name_that_its_callers_ask_for(yard):
    files = {"shop/a.py": F, "shop/table.py": "from shop import a\ndef get(key): return {'x': a}[key]\n"}
    answer = move(yard, files | {"main.py": "from shop.table import get\nprint(get('x').f())\n"})
    assert "main.py:2 may get it from shop/a.py" in answer


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("", "from math import *\n", ["shop/b.py:1"]),
        ("", "from shop.c import *\n", ["shop/b.py:1"]),
        ("from math import *\n", "", []),
        ("from math import *\n", "X = pow(2, 2)\n", ["shop/b.py:1"]),
        ("from shop.c import *\n", "", ["shop/a.py:1"]),
        ("from math import *\n", "from math import *\n", []),
    ],
)
def test_a_star_import_of_a_library_that_may_stand_for_a_builtin_is_pointed_out(yard, old, new, named):
    code = "def f(x):\n    return pow(x, 2)\n"
    assert left(move(yard, {"shop/a.py": old + code, "shop/b.py": new, "shop/c.py": "from math import *\n"})) == named


@pytest.mark.parametrize("before", ["__all__ = []\n", "print(0)\n"])
@pytest.mark.parametrize("typing", ["import typing\n", "from typing import TYPE_CHECKING\n"])
def test_a_new_guard_comes_after_what_binds_its_condition(yard, before, typing):
    source = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from os import PathLike\n"
    move(yard, {"shop/a.py": source + "def f(x: 'PathLike'): ...\n", "shop/b.py": before + typing})
    assert "TYPE_CHECKING:\n    from os import PathLike" in yard.text("shop/b.py")


def test_an_import_that_only_runs_a_module_and_a_destination_that_is_a_script_are_pointed_out(yard):
    files = {"shop/a.py": "import os\nfrom shop import plug\n\n" + F, "shop/plug.py": "", "shop/b.py": "print(1)\n"}
    assert left(move(yard, files | {"main.py": "from shop.a import f\n"})) == ["shop/b.py:1", "shop/a.py:2"]


def test_a_module_that_is_loaded_by_its_name_keeps_what_is_asked_of_it(yard):
    user = "from importlib import import_module\nprint(import_module('.a', 'shop').f())\n"
    assert "still imports it" in move(yard, {"shop/a.py": F, "main.py": user})


def test_a_file_that_records_where_functions_are_is_pointed_out(yard):
    files = {
        "shop/a.py": F + "\n\ndef g():\n    return 2\n",
        "shop/rules.py": "from shop.a import f, g\n\n\ndef p_sum():\n    return f() + g()\n",
        "shop/table.py": "ROWS = [\n    ('p_other', 'rules.py', 4),\n    ('p_sum', 'rules.py', 5),\n]\n",
        "slow.txt": "shop/a.py::g\nother/a.py::f\nshop/a.py::f\n",
    }
    assert sorted(left(move(yard, files))) == ["shop/table.py:3", "slow.txt:3"]


def test_a_name_that_only_an_unknown_object_is_asked_for_stays_in_a_generated_module(yard):
    table = "# This file automatically created by PLY. Don't edit!\n\nstates = {}\n"
    reader = "def read(name):\n    return __import__('sys').modules[name].states\n"
    answer = move(yard, {"shop/a.py": table, "shop/c.py": reader}, "shop/a.py#states")
    assert "still imports it" in answer and left(answer) == ["shop/c.py:2", "shop/a.py:1"]


def test_a_package_that_gains_the_name_through_a_star_import_is_pointed_out(yard):
    files = {"shop/__init__.py": "from .b import *\n", "shop/a.py": F, "shop/b.py": "B = 1\n"}
    assert left(move(yard, files)) == ["shop/__init__.py:1"]


def test_what_an_example_prints_names_the_new_module_though_the_package_passes_it_on(yard):
    example = ">>> shop.fail()\nTraceback (most recent call last):\n{0}.Oops: no\n>>> shop.Oops, PATH\n"
    example += "(<class '{0}.Oops'>, 'shop.Oops')\n>>> Oops()\nshop.Oops()\n"
    package = "__all__ = ['Oops']\nclass Oops(Exception): ...\ndef fail(): raise Oops('no')\n"
    move(yard, {"shop/__init__.py": package, "use.rst": example.format("shop")}, target="shop/__init__.py#Oops")
    assert yard.text("use.rst") == example.format("shop.b")


@pytest.mark.parametrize(
    "files",
    [
        {"main.py": "from shop import a\nkind = 'Cash'\nprint(getattr(a, f'{kind}Desk').__name__)\n"},
        {"main.py": "import shop.a\nname = 'cash desk'.title().replace(' ', '')\ngetattr(shop.a, name)()\n"},
        {"main.py": "from shop import a\nprint([name for name in dir(a) if name[0] == 'C'], a.CashDesk.__name__)\n"},
        {
            "shop/a.py": "import sys\nclass CashDesk: ...\n"
            "def f(k): return getattr(sys.modules[__name__], k + 'Desk')\n",
            "main.py": "from shop.a import f\nprint(f('Cash').__name__)\n",
        },
    ],
)
def test_a_name_that_is_put_together_is_still_found_in_the_old_module(yard, files):
    assert "still imports it" in move(yard, {"shop/a.py": "class CashDesk: ...\n"} | files, target="shop/a.py#CashDesk")


@pytest.mark.parametrize("seed", range(8))
def test_any_names_can_leave_an_import_of_any_layout(yard, seed):
    chance, names = random.Random(seed), ["sep", "name", "path", "curdir", "pardir", "linesep", "devnull"]
    moving = [name for name in names if chance.random() < 0.7]
    listed = "".join(name + chance.choice([", ", ", ", ",\n    ", ",  # a note\n    "]) for name in names)
    staying = ", ".join(name for name in names if name not in moving)
    code = f"from os import (\n    {listed.rstrip()}\n)\n\nREST = [{staying}]\n"
    code += f"\n\ndef f():\n    return [{', '.join(moving)}]\n"
    move(yard, {"shop/a.py": code, "main.py": "from shop.a import REST, f\nprint(len(REST), len(f()))\n"})
    assert not any(name in yard.text("shop/a.py").split() for name in moving)


def test_an_optional_import_stays_where_the_moved_code_takes_its_flag_from(yard):
    optional = "try:\n    import json\n\n    HAS_JSON = True\nexcept ImportError:\n    HAS_JSON = False\n"
    code = f"{optional}\n\ndef f():\n    return HAS_JSON and json.dumps(1)\n"
    move(yard, {"shop/a.py": code, "main.py": "from shop.a import f\nprint(f())\n"})


def test_an_import_in_the_else_of_a_guard_for_type_checkers_counts_in_a_cycle(yard):
    guarded = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    pass\nelse:\n    from .rest import LATE\n"
    files = {"shop/kinds/__init__.py": "from .a import f\nfrom .late import LATE\n", "shop/kinds/late.py": "LATE = 1\n"}
    files |= {"shop/kinds/a.py": "def f(): ...\n", "shop/use/__init__.py": guarded, "shop/use/b.py": ""}
    files |= {"shop/use/rest.py": "from shop.kinds import LATE\nX = LATE\n"}
    write(yard, {"shop/__init__.py": ""} | files)
    yard.agent.result("refactor", target="shop/kinds/a.py#f", move_to="shop/use/b.py")
    assert run(yard) == []


def test_a_destination_that_fails_without_a_package_is_pointed_out(yard):
    needy = "try:\n    import absent\nexcept ImportError:\n    raise RuntimeError('install it')\n"
    write(yard, {"shop/a.py": F, "shop/b.py": needy, "main.py": "from shop.a import f\n"})
    assert "left: shop/b.py:1 (its users now run this" in yard.refactor("shop/a.py#f", move_to="shop/b.py")


def test_a_function_that_each_module_of_a_folder_has_is_taken_for_a_hook(yard):
    files = {f"shop/{name}.py": "class K: ...\n\n\ndef setup(): ...\n" for name in "acd"}
    write(yard, files | {"main.py": "from shop.a import K\n"})
    for change in ({"rename": "start"}, {"signature": "(app)"}):
        assert "a loader may call it" in yard.refactor("shop/a.py#setup", dry_run=True, **change)
    assert "still imports it" in yard.refactor("shop/a.py#setup", move_to="shop/b.py")


def test_a_class_that_a_loader_may_fetch_by_a_computed_name_stays_importable(yard):
    load = "def load(name):\n    return getattr(import_module('shop.' + name), name.title() + 'Extension')\n"
    files = {"shop/rss.py": "class RssExtension: ...\n", "shop/load.py": f"from importlib import import_module\n{load}"}
    files["main.py"] = "from shop.load import load\nprint(load('rss').__name__)\n"
    assert "still imports it" in move(yard, files, "shop/rss.py#RssExtension")


def test_a_class_that_registers_itself_still_does_so_before_the_code_that_followed_it(yard):
    table = "class Table:\n    kinds = []\n    register = kinds.append\n"
    code = f"{table}\n\n@Table.register\nclass Kind: ...\n\n\nCOUNT = len(Table.kinds)\n"
    write(yard, {"shop/__init__.py": "from . import a\n", "shop/a.py": code})
    write(yard, {"main.py": "from shop.a import COUNT\nprint(COUNT)\n"})
    yard.refactor("shop/a.py#Kind", move_to="shop/b.py")
    assert run(yard) == ["1"]


def test_a_name_is_sure_to_be_there_if_the_module_exits_without_it(yard):
    guarded = "import sys\ntry:\n    import json\nexcept ImportError:\n    sys.exit('no json')\n"
    move(
        yard, {"shop/a.py": guarded + "def f():\n    return json.dumps(1)\n", "main.py": "from shop.a import f\nf()\n"}
    )
    assert "def f" in yard.text("shop/b.py")


@pytest.mark.parametrize("call", ['patch(f"{OLD}.g")', 'patch(a.__name__ + ".g")', 'patch.multiple("shop.a", g=1)'])
def test_a_patch_by_a_path_that_cannot_be_rewritten_is_left(yard, call):
    test = f"from unittest.mock import patch\nfrom shop import a\nOLD = 'shop.a'\n{call}\n"
    assert left(move(yard, {"shop/a.py": "def g(): ...\ndef f():\n    return g()\n", "t.py": test})) == ["t.py:4"]


def test_a_patch_that_other_code_needs_where_it_is_does_not_follow(yard):
    files = {"shop/a.py": "def g(): ...\ndef f():\n    return g()\n", "u.py": "from shop import a\nh = lambda: a.g()\n"}
    assert "t.py" in refusal(yard, files | {"t.py": "from unittest.mock import patch\npatch('shop.a.g')\n"})


def test_a_setting_that_a_later_star_import_may_replace_stays(yard):
    settings = "f = 1\ntry:\n    from .local import *\nexcept ImportError:\n    pass\n"
    assert "star import at shop/a.py:3" in refusal(yard, {"shop/a.py": settings})


def test_a_name_that_the_old_module_makes_when_it_runs_is_left(yard):
    source = "globals()['Node'] = int\ndef f(n):\n    return isinstance(n, Node)\n"
    assert "shop/b.py:2" in left(move(yard, {"shop/a.py": source}))


def test_a_class_is_defined_before_its_module_lists_the_subclasses_of_its_base(yard):
    files = {
        "shop/base.py": "class Base: ...\ndef heirs(kind):\n    return kind.__subclasses__()\n",
        "shop/a.py": "from shop.base import Base, heirs\nclass Day(Base): ...\nALL = heirs(Base)\n",
        "main.py": "from shop.a import ALL\nprint(len(ALL))\n",
    }
    assert "still imports it" in move(yard, files, "shop/a.py#Day")
