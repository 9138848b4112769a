import os
import subprocess
import sys

import pytest

FILES = {
    "shop/__init__.py": "from . import till\nfrom .till import Till\n",
    "shop/till.py": "from . import tax\nfrom .tax import RATE\nfrom shop.deep.coin import COIN\n\n\nclass Till: ...\n",
    "shop/tax.py": "RATE = 1\n",
    "shop/deep/__init__.py": "",
    "shop/deep/coin.py": "from ..tax import RATE\n\nCOIN = RATE\n",
    "shop/late.py": "def f():\n    from . import tax, till\n    return till.Till(), tax.RATE\n\n\nf()\n",
    "lib/__init__.py": "",
    "dotted.py": "import shop.till\n\nshop.till.Till(), shop.tax.RATE\n",
    "aliased.py": "import shop.till as t, os\nfrom shop import till as u\n\nt.Till(), u.Till()\n",
    "several.py": "from shop import (\r\n    tax,\r\n    till,\r\n)\r\n\r\ntill.Till(), tax.RATE\r\n",
    "shadow.py": "from shop import till\n\n\ndef f(till):\n    return till.real\n\n\nf(1), till.Till()\n",
    "names.py": "from shop.till import Till  # from shop.till\nimport shop.late\nfrom shop.deep import coin\n",
    "helper.py": "def aid(): ...\n",
    "script.py": "import helper\n\nhelper.aid()\n",
}
SCRIPTS = "import dotted, aliased, several, shadow, names, script"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("shop/till.py", "shop/cash.py"),
        ("shop/till.py", "lib/till.py"),
        ("shop/till.py", "shop/deep/cash.py"),
        ("shop/till.py", "fresh/place/cash.py"),
        ("shop/till.py", "shop/till/__init__.py"),
        ("shop/deep/coin.py", "coin.py"),
        ("shop/deep", "lib/deeper"),
        ("shop", "store"),
        ("shop", "lib/shop"),
        ("helper.py", "assistant.py"),
        ("helper.py", "lib/helper.py"),
    ],
)
def test_python_still_runs_after_a_move_and_undo_restores_all(yard, old, new):
    yard.write(FILES)
    before = yard.snapshot()
    preview = yard.refactor(old, move_to=new, dry_run=True)
    assert yard.snapshot() == before
    answer = yard.refactor(old, move_to=new)
    assert "no new errors" in answer and "no new errors" in preview, preview + answer
    assert (yard.root / new).exists() and not (yard.root / old).exists()
    run = subprocess.run([sys.executable, "-B", "-c", SCRIPTS], cwd=yard.root, capture_output=True, text=True)
    assert not run.stderr, answer
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_imports_read_as_a_person_would_write_them(yard):
    yard.write(FILES)
    answer = yard.refactor("shop/till.py", move_to="lib/cash.py")
    assert answer.count("left: ") == 1 and "if lib/cash is imported first, shop/__init__.py would need Till" in answer
    assert yard.text("names.py").startswith("from lib.cash import Till  # from lib.cash\n")
    assert yard.text("lib/cash.py").startswith("from shop import tax\nfrom shop.tax import RATE\n")
    assert yard.text("dotted.py") == "import shop, lib.cash\n\nlib.cash.Till(), shop.tax.RATE\n"
    assert yard.text("shadow.py").startswith("from lib import cash as till\n")
    assert (
        yard["several.py"]
        == b"from lib import cash\r\nfrom shop import (\r\n    tax,\r\n)\r\n\r\ncash.Till(), tax.RATE\r\n"
    )


def test_a_source_folder_is_no_part_of_a_name(yard):
    yard.write({"src/pkg/__init__.py": "", "src/pkg/a.py": "X = 1\n", "tests/test_a.py": "from pkg.a import X\n"})
    yard.refactor("src/pkg/a.py", move_to="src/pkg/sub/b.py")
    assert yard.text("tests/test_a.py") == "from pkg.sub.b import X\n"


def test_a_function_named_like_its_module_is_left_alone(yard):
    yard.write(
        {"p/__init__.py": "from .go import go\n", "p/go.py": "def go(): ...\n", "m.py": "from p import go\ngo()\n"}
    )
    yard.refactor("p/go.py", move_to="p/run.py")
    assert (yard.text("p/__init__.py"), yard.text("m.py")) == ("from .run import go\n", "from p import go\ngo()\n")


def test_modes_and_links_survive(yard):
    yard.write({"bin/run.sh": "true\n", "data.txt": "data\n"})
    (yard.root / "bin/run.sh").chmod(0o755)
    os.link(yard.root / "bin/run.sh", yard.root / "hard")
    (yard.root / "bin/data").symlink_to("../data.txt")
    (yard.root / "soft").symlink_to("bin/run.sh")
    before = yard.snapshot()
    yard.refactor("bin", move_to="tools/bin")
    moved = yard.root / "tools/bin/run.sh"
    assert moved.stat().st_mode & 0o777 == 0o755 and moved.samefile(yard.root / "hard")
    assert moved.samefile(yard.root / "soft") and yard["tools/bin/data"] == b"data\n"
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_a_file_goes_into_a_folder_that_is_named(yard):
    yard.write({"a.txt": "a", "docs/b.txt": "b"})
    yard.refactor("a.txt", move_to="docs")
    assert yard["docs/a.txt"] == b"a"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("shop/till.py", "shop/tax.py", "already exists"),
        ("shop", "lib", "already exists"),
        ("shop", "shop/inner", "into itself"),
        ("shop/till.py", "../till.py", "outside the workspace"),
        ("shop/till.py", "private/till.py", "denied"),
        ("shop/till.py", "shop/my-till.py", "cannot import"),
        ("shop/till.py", "helper.py/till.py", "is a file"),
        ("helper.py", ".deskmate.json", "no tool may change"),
        ("conf", "open", "denied"),
        (".", "elsewhere", "workspace itself"),
    ],
)
def test_a_harmful_move_is_refused(yard, old, new, reason):
    yard.write(FILES | {"conf/.env": "KEY=1\n"})
    assert reason in yard.refused("refactor", target=old, move_to=new)


@pytest.mark.parametrize("extension", ["py", "pyi"])
def test_a_source_and_its_stub_move_together(yard, extension):
    module = "from .unit import Unit\n\nSIZE: Unit\n"
    yard.write({"p/__init__.py": "", "p/unit.py": "class Unit: ...\n", "p/core.py": module, "p/core.pyi": module})
    yard.write({"main.py": "from p.core import SIZE\n"})
    before = yard.snapshot()
    assert "no new errors" in yard.refactor(f"p/core.{extension}", move_to=f"kernel.{extension}")
    assert yard.text("kernel.py") == yard.text("kernel.pyi") == module.replace(".unit", "p.unit")
    assert yard.text("main.py") == "from kernel import SIZE\n" and not list(yard.root.glob("p/core.*"))
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_a_circle_is_pointed_out_though_the_file_starts_with_a_docstring(yard):
    yard.write(FILES | {"shop/till.py": '"""The till."""\n' + FILES["shop/till.py"]})
    assert "left: lib/cash.py:1 (if lib/cash is imported first" in yard.refactor("shop/till.py", move_to="lib/cash.py")


def test_a_circle_that_fails_for_an_inner_package_is_refused(yard):
    yard.write({"top/__init__.py": "", "top/a/__init__.py": "from .till import Till\nRATE = 1\n"})
    yard.write({"top/a/till.py": "class Till: ...\n", "top/b/__init__.py": "from top.a import RATE\n"})
    assert "fail in a circle" in yard.refused("refactor", target="top/a/till.py", move_to="top/b/till.py")


def test_a_function_that_hides_its_module_through_a_star_import_keeps_its_name(yard):
    use = "from shop import till\ntill()\n"
    yard.write({"shop/__init__.py": "from .till import *\n", "shop/till.py": "def till(): ...\n", "use.py": use})
    assert "no new errors" in yard.refactor("shop/till.py", move_to="shop/cash.py")
    assert (yard.text("shop/__init__.py"), yard.text("use.py")) == ("from .cash import *\n", use)


def test_its_name_in_a_list_of_the_packages_modules_is_pointed_out(yard):
    yard.write({"shop/__init__.py": "", "shop/till.py": "", "shop/tax.py": ""})
    yard.write({"a.py": "KNOWN = {'tax', 'till'}\nWORDS = ['until', 'till']\n"})
    answer = yard.refactor("shop/till.py", move_to="shop/cash.py")
    assert "left: a.py:1 (in a list of its package's modules)" in answer and "a.py:2" not in answer


def test_a_packages_table_that_names_a_class_by_its_module_is_asked_about(yard):
    table = 'PLUGINS = ["excel.Parser", "excel.Other"]\n'
    yard.write({"shop/__init__.py": table, "shop/excel.py": "class Parser: ...\n"})
    assert "shop/__init__.py" in yard.refused("refactor", target="shop/excel.py", move_to="shop/sheet.py")
    yard.refactor("shop/excel.py", move_to="shop/sheet.py", unconfirmed="rename")
    assert yard.text("shop/__init__.py") == table.replace("excel.P", "sheet.P")
