"""The commit path on a disk that ignores letter case, and lacks the calls that only Linux has."""

import itertools
import os
import sys

import pytest

from tests.edits.test_faults import LONG, Faulty, states
from tests.support.desk import Desk
from tests.support.systems import not_on_windows


@pytest.fixture(scope="module")
def _one_foreign():
    with Desk() as desk:
        yield Faulty(desk, FOREIGN_DISK="1", DESKMATE_PORTABLE="1")


@pytest.fixture
def foreign(_one_foreign):
    _one_foreign.clear()
    return _one_foreign


@not_on_windows("a file that is open cannot be replaced")
def test_a_file_is_replaced_in_one_step(foreign):
    foreign.write({"run.txt": "old text\n"})
    (foreign.root / "run.txt").chmod(0o750)
    with open(foreign.root / "run.txt") as reader:
        foreign.edit({"target": "run.txt", "old": "old", "new": "new"})
        assert reader.read() == "old text\n"
    assert foreign.snapshot() == {"run.txt": (0o100750, b"new text\n")}


def test_a_file_moves_to_another_spelling_of_its_name(foreign):
    foreign.write({"shop.py": "total = 1\n", "main.py": "from shop import total\n"})
    before = foreign.snapshot()
    assert "Shop.py moved from shop.py" in foreign.refactor("shop.py", move_to="Shop.py")
    assert set(foreign.snapshot()) == {"Shop.py", "main.py"}
    assert foreign.text("main.py") == "from Shop import total\n"
    assert foreign.agent.call("search", pattern="*.py", mode="files") == "2 files\nShop.py\nmain.py"
    foreign.agent.call("undo")
    assert foreign.snapshot() == before


def test_a_folder_moves_to_another_spelling_of_its_name(foreign):
    foreign.write({"notes/deep/a.txt": "a"})
    before = foreign.snapshot()
    foreign.refactor("notes", move_to="Notes")
    assert set(foreign.snapshot()) == {"Notes", "Notes/deep", "Notes/deep/a.txt"}
    assert foreign.agent.call("search", pattern="*.txt", mode="files") == "1 file\nNotes/deep/a.txt"
    foreign.agent.call("undo")
    assert foreign.snapshot() == before


def test_a_file_is_moved_and_deleted_under_the_name_that_it_has(foreign):
    foreign.write({"lib/shop.py": "total = 1\n", "main.py": "from lib.shop import total\n"})
    before = foreign.snapshot()
    foreign.refactor("LIB/SHOP.PY", move_to="Lib/till.py")
    assert foreign.text("main.py") == "from lib.till import total\n"
    assert "main.py deleted" in foreign.edit({"target": "Main.PY", "delete": True})
    foreign.agent.call("undo")
    foreign.agent.call("undo")
    assert foreign.snapshot() == before


def test_a_class_is_not_taken_for_a_module_or_a_folder_in_another_case(foreign):
    till = "class Till:\n    def total(self): ...\n\n\ndef total(): ...\n"
    foreign.write({"till.py": till + "\n\nclass Coin: ...\n\n\nclass Note: ...\n", "coin/a.txt": "", "note/a.txt": ""})
    foreign.refactor("Till.total", rename="amount")
    assert "class Coin" in foreign.agent.call("read", targets=["Coin"])
    foreign.edit({"target": "Coin", "delete": True})
    foreign.refactor("Note", move_to="paper.py")
    assert foreign.text("till.py") == till.replace("total(self)", "amount(self)")
    assert (foreign.root / "coin/a.txt").exists() and (foreign.root / "note/a.txt").exists()


def test_another_file_is_not_overwritten_under_another_spelling(foreign):
    foreign.write({"a.txt": "a", "b.txt": "b"})
    assert "already exists" in foreign.refused("refactor", target="a.txt", move_to="B.txt")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that minds letter case")
def test_hard_links_that_differ_in_case_are_two_entries(yard):
    yard.write({"a.txt": "a"})
    os.link(yard.root / "a.txt", yard.root / "A.txt")
    assert "already exists" in yard.refused("refactor", target="a.txt", move_to="A.txt")


def test_a_kill_at_any_step_of_a_move_leaves_the_file_under_one_name(foreign):
    old, new = states(foreign, "refactor", move := {"target": "z", "move_to": "b"})
    for step in itertools.count(1):
        foreign.reset()
        if not foreign.killed_at(step, "refactor", **move):
            break
        foreign.restart()
        assert foreign.snapshot() in (old, new), f"step {step}"
    assert step > 2


def test_a_move_never_replaces_a_file_that_appears_at_any_step(foreign):
    for step in itertools.count(1):
        foreign.reset()
        foreign.control.write_text(f"append {step} {foreign.root / 'b'}")
        foreign.agent.result("refactor", target="z", move_to="b")
        if foreign.control.exists():
            foreign.control.unlink()
            break
        texts = {name: foreign.text(name) for name in "zb" if (foreign.root / name).exists()}
        assert texts in ({"z": LONG, "b": "theirs\n"}, {"b": LONG + "theirs\n"}), f"step {step}"
    assert step > 2
