import os

import pytest

from tests.support.systems import HAS_SYMLINKS

SHOP = """\
__all__ = ["Till", "total"]


class Till:
    def ring(self, price):
        self.count = 1
        return price

    def close(self):
        pass


def total(prices):
    # total of all
    return sum(prices)
"""
MAIN = """\
from shop import Till, total
from shop import total as add_up


class Quiet(Till):
    def ring(self, price):
        return super().ring(price)

    def hush(self):
        pass


Quiet().ring(price=total([add_up([1])]))
"""


@pytest.fixture
def shop(yard):
    yard.write({"shop.py": SHOP, "main.py": MAIN})
    return yard


def test_a_function_is_renamed_with_its_export_and_not_its_alias(shop):
    answer = shop.refactor("shop.total", rename="subtotal")
    assert "renamed total to subtotal in 5 places" in answer
    assert "1 mention in comments and strings" in answer and "no new errors" in answer
    assert shop.text("shop.py") == SHOP.replace('"total"', '"subtotal"').replace("def total", "def subtotal")
    assert shop.text("main.py") == MAIN.replace("total", "subtotal")


@pytest.mark.parametrize("target", ["Till.ring", "Quiet.ring", "main.py:13#ring"])
def test_a_method_is_renamed_with_overrides_and_super_calls(shop, target):
    shop.refactor(target, rename="chime")
    assert (shop.text("shop.py"), shop.text("main.py")) == (
        SHOP.replace("ring", "chime"),
        MAIN.replace("ring", "chime"),
    )


def test_an_alias_is_renamed_as_itself(shop):
    shop.refactor("main.py:13#add_up", rename="plus")
    assert (shop.text("shop.py"), shop.text("main.py")) == (SHOP, MAIN.replace("add_up", "plus"))


def test_a_parameter_is_renamed_with_its_keywords(yard):
    yard.write({"a.py": "def f(size):\n    return size\n\n\ndef g(size):\n    return f(size=size)\n"})
    yard.refactor("a.py:1#size", rename="n")
    assert yard.text("a.py") == "def f(n):\n    return n\n\n\ndef g(size):\n    return f(n=size)\n"


@pytest.mark.parametrize(
    ("target", "new"),
    [
        ("shop.total", "Till"),  # beside it
        ("shop.total", "Quiet"),  # in a file that imports it
        ("shop.total", "add_up"),
        ("shop.total", "sum"),  # a builtin that the file uses
        ("Till.ring", "close"),
        ("Till.ring", "hush"),  # in a subclass
        ("Quiet.hush", "close"),  # in a base class
        ("Till.close", "count"),  # an attribute
        ("shop.py:5#price", "self"),
    ],
)
def test_a_name_that_is_taken_is_refused(shop, target, new):
    assert f"{new} is already taken" in shop.refused("refactor", target=target, rename=new)


def test_a_name_that_a_local_would_capture_is_refused(yard):
    yard.write(
        {"a.py": "RATE = 2\n\n\ndef f(k):\n    one = 1\n    print(one)\n    two = 2\n    return two * RATE * k\n"}
    )
    assert "already taken" in yard.refused("refactor", target="RATE", rename="k")
    assert "already taken" in yard.refused("refactor", target="a.py:5#one", rename="two")


def test_a_name_from_another_scope_is_free(shop):
    assert "no new errors" in shop.refactor("shop.total", rename="price")


@pytest.mark.parametrize("new", ["total", "class", "two words", "9lives", "shop.subtotal"])
def test_a_rename_to_no_new_name_is_an_error(shop, new):
    shop.refused("refactor", target="shop.total", rename=new)


def test_what_a_library_declares_is_refused(yard):
    yard.write(
        {"a.py": "import json\n\n\nclass E(json.JSONEncoder):\n    def default(self, o):\n        json.dumps(o)\n"}
    )
    assert "overrides JSONEncoder.default" in yard.refused("refactor", target="E.default", rename="other")
    assert "outside the project" in yard.refused("refactor", target="a.py:6#dumps", rename="other")


@pytest.mark.parametrize(("choice", "call"), [("skip", "ring"), ("rename", "chime")])
def test_unconfirmed_hits_are_put_to_the_agent(shop, choice, call):
    shop.write({"loose.py": "def go(thing):\n    thing.ring(1)\n"})
    answer = shop.refused("refactor", target="Till.ring", rename="chime")
    assert "1 unconfirmed" in answer and "thing.ring(1)" in answer
    assert "unconfirmed" in shop.refactor("Till.ring", rename="chime", unconfirmed=choice)
    assert shop.text("loose.py") == f"def go(thing):\n    thing.{call}(1)\n"
    assert "def chime" in shop.text("main.py")


def test_only_the_name_changes_whatever_the_file_is_saved_as(yard):
    def files(name):
        use = f'from home import {name}\ntag = "{{}}"; print({name})\n'
        return {
            "home.py": f'tag = "🦉🦉"; {name} = 1\r\nlow = {name}\nhigh = {name}'.encode(),
            "bom.py": b"\xef\xbb\xbf" + use.format("é").encode(),
            "wide.py": use.format("🦉").replace("\n", "\r\n").encode("utf-16"),
            "latin.py": ("# coding: latin-1\n" + use.format("crème brûlée")).encode("latin-1"),
            "old_mac.py": use.format("x").replace("\n", "\r").encode(),
            "script": ("#!/usr/bin/env python3\n" + use.format("x")).encode(),
        }

    yard.write(files("perch"))
    (yard.root / "script").chmod(0o755)
    (yard.root / "bom.py").chmod(0o600)
    if HAS_SYMLINKS:
        (yard.root / "link.py").symlink_to("latin.py")
    before = yard.snapshot()
    yard.refactor("home.py#perch", rename="roost")
    assert {name: yard[name] for name in files("")} == files("roost")
    yard.refactor("home.py#roost", rename="perch")
    assert yard.snapshot() == before


def test_a_file_with_two_names_is_renamed_once(shop):
    os.link(shop.root / "main.py", shop.root / "twin.py")
    assert "no new errors" in shop.refactor("shop.total", rename="subtotal")
    assert shop.text("main.py") == shop.text("twin.py") == MAIN.replace("total", "subtotal")
    shop.agent.call("undo")
    assert shop.text("twin.py") == MAIN and (shop.root / "main.py").samefile(shop.root / "twin.py")


def test_strings_that_may_name_the_symbol_are_pointed_out(shop):
    shop.write({"late.py": "import shop\n\neval('shop.total([])')\nexec('total([])')\n"})
    assert "\nleft: late.py:4 (in a string) exec('total([])')" in shop.refactor("shop.total", rename="subtotal")


def test_one_file_that_cannot_take_it_stops_the_rename(shop):
    shop.write({"latin.py": "from shop import total\ndish = 'crème brûlée'\n".encode("latin-1")})
    assert "cannot hold" in shop.refused("refactor", target="shop.total", rename="合計")
    os.chmod(shop.root / "main.py", 0o444)
    assert "main.py is read-only" in shop.refused("refactor", target="shop.total", rename="subtotal")


def test_a_use_in_a_denied_file_stops_the_rename(shop):
    shop.write({"private/keys.py": "from shop import total\nWORD = 'close'\n"})
    answer = shop.refused("refactor", target="shop.total", rename="subtotal")
    assert "denied" in answer and "keys.py" not in answer
    shop.refactor("Till.close", rename="shut")


def test_a_dry_run_and_an_undo_leave_all_as_it_was(shop):
    before = shop.snapshot()
    assert "2 files" in shop.refactor("shop.total", rename="subtotal", dry_run=True)
    assert shop.snapshot() == before
    shop.refactor("shop.total", rename="subtotal")
    shop.agent.call("undo")
    assert shop.snapshot() == before


def test_an_old_error_that_names_the_symbol_is_not_new(shop):
    shop.write({"bad.py": "from shop import total\n\ntotal()\n"})
    answer = shop.refactor("shop.total", rename="subtotal")
    assert "no new errors (1 old one not shown)" in answer and "fixed" not in answer
