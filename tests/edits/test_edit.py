import os
import stat

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.systems import not_on_windows

SHOP = """\
import functools

RATES = (
    1,
    2,
)


class Till:
    @functools.lru_cache(
        maxsize=3,
    )
    def total(self):
        return 1

    @property
    def size(self):
        return 0

    @size.setter
    def size(self, value):
        pass


def spare():
    return spare
"""


def replace(target, old, new, **more):
    return {"target": target, "old": old, "new": new, **more}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (b"low=1\r\nmid=2\nhigh=3", "1", "7", b"low=7\r\nmid=2\nhigh=3"),
        (b"low=1\r\nmid=2\nhigh=3", "1\nmid=2\nhigh", "7\nmid=8\ntop", b"low=7\r\nmid=8\ntop=3"),
        (b"a\r\nb\r\n", "a\nb", "a\nnew\nb", b"a\r\nnew\r\nb\r\n"),
        (b"a\nb\n", "a\r\nb", "c\r\nd\r\ne", b"c\nd\ne\n"),
        (b"a\rb\r", "b", "b\nc", b"a\rb\rc\r"),
        (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
        (b"\xef\xbb\xbfa=1\n", "a", "b", b"\xef\xbb\xbfb=1\n"),
        ("é=1\r\n🦉=2\r\n".encode("utf-16"), "2", "3\nx", "é=1\r\n🦉=3\r\nx\r\n".encode("utf-16")),
        (b"\xfe\xff" + "a=1\n".encode("utf-16-be"), "1", "é", b"\xfe\xff" + "a=é\n".encode("utf-16-be")),
        (b"dish=cr\xe8me\nn=1\n", "n=1", "n=2", b"dish=cr\xe8me\nn=2\n"),
        (b"dish=cr\xe8me\n", "crème", "brûlée", b"dish=br\xfbl\xe9e\n"),
        (b"caf\xc3\xa9 \x81\x8d\xff\nn=1\n", "n=1", "n=2", b"caf\xc3\xa9 \x81\x8d\xff\nn=2\n"),
        ("名前は日本語です。\nn=1\n".encode("shift_jis"), "1", "2", "名前は日本語です。\nn=2\n".encode("shift_jis")),
        (b"x\n", "x", r"$$ $& \1 \g<0> C:\new", rb"$$ $& \1 \g<0> C:\new" + b"\n"),
    ],
)
def test_only_the_named_bytes_change(yard, before, old, new, after):
    yard.write({"f.txt": before})
    yard.edit(replace("f.txt", old, new))
    assert yard["f.txt"] == after


_WORDS = st.lists(st.sampled_from(["oak", "elm", " ", "\t", "crème", "\x0c", "=1"]), max_size=4).map("".join)
_LINES = st.lists(st.tuples(_WORDS, st.sampled_from(["\n", "\r\n", "\r"])).map("".join), max_size=5).map("".join)
_FORMS = [(b"", "utf-8"), (b"\xef\xbb\xbf", "utf-8"), (b"\xff\xfe", "utf-16-le"), (b"\xfe\xff", "utf-16-be")]


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_LINES, _LINES, _WORDS, _LINES.filter(str.isascii), st.sampled_from([*_FORMS, (b"", "latin-1")]))
def test_an_edit_keeps_the_rest_and_its_undo_is_byte_identical(yard, head, tail, last, new, form):
    bom, encoding = form
    head, tail = bom + f"{head}<".encode(encoding), f">{tail}{last}".encode(encoding)
    original = head + "MARK".encode(encoding) + tail
    yard.write({"f.txt": original})
    yard.edit(replace("f.txt", "MARK", new))
    edited = yard["f.txt"]
    assert edited.startswith(head) and edited.endswith(tail)
    assert edited[len(head) : -len(tail)].decode(encoding).split() == new.split()
    yard.agent.call("undo")
    assert yard["f.txt"] == original


def test_text_that_the_encoding_cannot_hold_is_refused(yard):
    yard.write({"f.txt": b"dish=cr\xe8me\nn=1\n", "a.py": "# -*- coding: latin-1 -*-\nn = '1'\n"})
    assert "cannot hold '🦉'" in yard.refused_edit(replace("f.txt", "1", "🦉"))
    assert "cannot hold '🦉'" in yard.refused_edit(replace("a.py", "'1'", "'🦉'"))
    yard.edit(replace("a.py", "'1'", "'è'"))
    assert yard["a.py"].endswith(b"'\xe8'\n")


def test_lines_end_only_at_line_ends(yard):
    yard.write({"f.txt": "oak\n\x0celm\nfir\u2028ash\nyew\n"})
    assert "f.txt:4 saved" in yard.edit(replace("f.txt:4", "yew", "box"))


@pytest.mark.parametrize("mode", [0o755, 0o600, 0o2775])
@not_on_windows("files have no mode or owner")
def test_mode_owner_and_links_survive(yard, mode):
    yard.write({"plain": "a=1\n", "linked": "a=1\n"})
    os.link(yard.root / "linked", yard.root / "hard")
    (yard.root / "soft").symlink_to("plain")
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for name in ("plain", "linked"):
        os.chown(yard.root / name, *owner)
        os.chmod(yard.root / name, mode)
    yard.edit(replace("soft", "a=1", "b"), replace("linked", "a=1", "b"))
    assert (yard.root / "soft").is_symlink() and yard["plain"] == yard["hard"] == b"b\n"
    for name in ("plain", "linked"):
        status = (yard.root / name).stat()
        assert (stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid) == (mode, *owner)
    assert set(yard.snapshot()) == {"plain", "linked", "hard", "soft"}


def test_extended_attributes_survive(yard):
    yard.write({"f.txt": "a"})
    try:
        os.setxattr(yard.root / "f.txt", "user.tag", b"red")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    yard.edit(replace("f.txt", "a", "b"))
    assert os.getxattr(yard.root / "f.txt", "user.tag") == b"red"


def test_a_miss_shows_the_matching_or_nearest_lines(yard):
    yard.write({"f.txt": "total = 1\ncount = 1\n"})
    twice = yard.refused_edit(replace("f.txt", "= 1", "= 2"))
    assert "2 times" in twice and "1\ttotal = 1\n2\tcount = 1" in twice
    assert "2\tcount = 1" in yard.refused_edit(replace("f.txt", "cuont = 1", "x"))
    assert "2 lines" in yard.refused_edit({"target": "f.txt:9999", "new": "x", "insert": "after"})
    yard.edit(replace("f.txt:2", "= 1", "= 2"))
    yard.edit(replace("f.txt", " = ", "=", all=True))
    assert yard.text("f.txt") == "total=1\ncount=2\n"


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (replace("b.txt", "missing", "x"), "is not in"),
        (replace("locked.txt", "c", "x"), "read-only"),
        ({"target": "locked.txt", "delete": True}, "read-only"),
        (replace("a.txt", "a", "y"), "overlap"),
        ({"target": "b.txt", "new": "x"}, "already exists"),
        ({"target": "b.txt:1", "new": "x"}, "`rev`"),
        ({"target": "b.txt/under", "new": "x"}, "is a file"),
        ({"target": "b.txt:1", "delete": True}, "`rev`"),
        ({"target": "b.txt", "old": "b"}, "is one of"),
        (replace("b.txt", "", "x"), "empty"),
        (replace("image.bin", "b", "x"), "binary"),
        (replace(".env", "KEY", "x"), "denied"),
        (replace("secret-link", "KEY", "x"), "denied"),
        ({"target": "conf", "delete": True}, "denied"),
        ({"target": ".git/hooks/pre-commit", "new": "x"}, "denied"),
        ({"target": "private/new.txt", "new": "x"}, "denied"),
        ({"target": ".deskmate.json", "new": "{}"}, "no tool may change"),
        ({"target": "../out.txt", "new": "x"}, "outside"),
        ({"target": "way-out/out.txt", "new": "x"}, "outside"),
        ({"target": "dangling", "new": "x"}, "already exists"),
        ({"target": ".", "delete": True}, "workspace itself"),
        ({"target": "big.txt", "new": "x" * (9 << 20)}, "8 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else value["target"],
)
def test_one_bad_entry_stops_them_all(yard, second, reason):
    yard.write({"a.txt": "a", "b.txt": "b", "locked.txt": "c", "image.bin": b"b\0\1", ".env": "KEY", "conf/.env": "K"})
    os.chmod(yard.root / "locked.txt", 0o444)
    for name, target in {"secret-link": ".env", "way-out": yard.desk.base, "dangling": "../out.txt"}.items():
        if name in str(second):
            (yard.root / name).symlink_to(target)
    assert reason in yard.refused_edit(replace("a.txt", "a", "x"), second)
    assert not (yard.desk.base / "out.txt").exists()


def test_entries_refer_to_the_text_before_the_call(yard):
    yard.write({"f.txt": "one\ntwo\nthree"})
    yard.edit(
        {"target": "f.txt:1", "insert": "before", "new": "zero"},
        {"target": "f.txt:2", "rev": yard.rev("f.txt:2"), "new": "2\n2.5"},
        {"target": "f.txt:3", "insert": "after", "new": "four"},
        {"target": "new/deep/g.txt", "new": "g\r\n"},
    )
    assert (yard["f.txt"], yard["new/deep/g.txt"]) == (b"zero\none\n2\n2.5\nthree\nfour", b"g\r\n")


def test_a_stale_revision_is_refused_with_the_current_text(yard):
    yard.write({"shop.py": SHOP})
    rev = yard.rev("spare")
    yard.write(
        {"shop.py": "# a change elsewhere\n" + SHOP.replace("    return spare", "    print()\n    return spare")}
    )
    answer = yard.refused_edit({"target": "spare", "rev": rev, "new": "def spare(): ..."})
    assert "\t    print()" in answer and f"rev={yard.rev('spare')}" in answer
    yard.write({"shop.py": "# a change elsewhere\n" + SHOP})
    yard.edit({"target": "spare", "rev": rev, "new": "def spare(): ..."})
    assert yard.text("shop.py").endswith("\n\n\ndef spare(): ...\n")


@pytest.mark.parametrize(
    "new",
    [
        "    @functools.cache\n    def total(self):\n        return 2\n",
        "@functools.cache\ndef total(self):\n    return 2",
        "@functools.cache\n    def total(self):\n        return 2",
    ],
)
def test_a_symbol_is_replaced_whole_and_in_its_place(yard, new):
    yard.write({"shop.py": SHOP})
    yard.edit({"target": "Till.total", "rev": yard.rev("Till.total"), "new": new})
    expected = SHOP.replace("lru_cache(\n        maxsize=3,\n    )", "cache").replace("return 1", "return 2")
    assert yard.text("shop.py") == expected


def test_other_kinds_of_symbol_are_replaced_whole(yard):
    yard.write({"shop.py": SHOP})
    yard.edit(
        {"target": "RATES", "rev": yard.rev("RATES"), "new": "RATES = ()"},
        {"target": "Till.size", "rev": yard.rev("Till.size"), "new": "@property\ndef size(self):\n    return 9"},
        {"target": "Till.total", "insert": "before", "new": "TEXT = '''a\nb'''\n"},
    )
    expected = SHOP.replace("(\n    1,\n    2,\n)", "()").replace("return 0", "return 9")
    assert yard.text("shop.py") == expected.replace("class Till:\n", "class Till:\n    TEXT = '''a\nb'''\n")


def test_a_name_that_is_declared_elsewhere_is_not_replaced(yard):
    yard.write({"shop.py": SHOP, "sub.py": "from shop import Till\n\n\nclass Sub(Till): ...\n"})
    for target in ("Sub.total", "sub.py#Till"):
        assert "shop.py#Till" in yard.refused_edit({"target": target, "rev": yard.rev(target), "new": "x = 1"})
    assert "is the symbol" in yard.refused_edit({"target": "Till.total", "new": "def total(self): ..."})


def test_a_symbol_is_deleted_only_if_nothing_uses_it(yard):
    yard.write({"shop.py": SHOP, "use.py": "from shop import spare as s\n\ns()\n", "pair.py": "one, two = 1, 2\n"})
    delete = {"target": "spare", "delete": True}
    assert "use.py:3 s()" in yard.refused_edit(delete)
    assert "shares its line" in yard.refused_edit({"target": "pair.py#two", "delete": True})
    yard.edit(delete, {"target": "use.py", "delete": True}, {"target": "Till.size", "delete": True})
    assert yard.text("shop.py") == SHOP[: SHOP.index("\n    @property")]


def test_a_symbol_may_be_named_like_a_secret_file(yard):
    yard.write({"a.py": "class Lock:\n    key = 1\n"})
    yard.edit(replace("Lock.key", "1", "2"))
    assert yard.text("a.py").endswith("key = 2\n")


def test_deleting_a_link_leaves_what_it_leads_to(yard):
    yard.write({"real/f.txt": "f"})
    (yard.root / "link").symlink_to("real")
    yard.edit({"target": "link", "delete": True})
    assert set(yard.snapshot()) == {"real", "real/f.txt"}


def test_editing_is_off_unless_allowed(yard):
    assert not {"edit", "refactor", "undo"} & set(yard.desk.agent().tools())


def test_an_attribute_that_a_method_sets_is_still_used(yard):
    yard.write({"a.py": "class A:\n    limit = 1\n\n    def lift(self):\n        self.limit = 2\n"})
    assert "still used" in yard.refused_edit({"target": "A.limit", "delete": True})
