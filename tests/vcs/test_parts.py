"""Staging and committing part of a file. Real git says what was staged."""

import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.vcs.conftest import SHOP

TOTAL = SHOP.replace("sum(prices)", "round(sum(prices))")
ALL = "import os\n" + TOTAL.replace("True", "False").replace("[1]", "[2]")


def stored(repo, name, revision=""):
    command = ["git", "show", f"{revision}:{name}"]
    return subprocess.run(command, cwd=repo.root, env=repo.env, capture_output=True, check=True).stdout


def part(repo, old, new, *parts, name="f.py"):
    """What is staged of a change from `old` to `new`."""
    if old is not None:
        repo.write({name: old})
        repo.commit()
    repo.write({name: new})
    repo.change("add", paths=[name + part for part in parts])
    assert (repo.root / name).read_bytes() == (new if isinstance(new, bytes) else new.encode())
    return stored(repo, name).decode("latin-1")


def functions(*specs):
    return "\n\n".join(f"@cached\ndef {name}():\n    return {value}\n" for name, value in specs)


@pytest.mark.parametrize(
    ("old", "new", "parts", "staged"),
    [
        (SHOP, ALL, ["#Till.total"], TOTAL),
        (SHOP, ALL, ["#total", ":1"], "import os\n" + TOTAL),
        (SHOP, ALL, [":3-5"], TOTAL),
        (*(text.replace("\n", "\r\n") for text in (SHOP, ALL)), ["#Till.total"], TOTAL.replace("\n", "\r\n")),
        (SHOP[:-1], ALL[:-1], ["#receipt"], SHOP.replace("[1]", "[2]")[:-1]),
        ("a = 1", "a = 2\nb = 1", ["#b"], "a = 1\nb = 1"),
        (functions("a1", "d1"), functions("a2", "b1", "c1", "d2"), ["#c"], functions("a1", "c1", "d1")),
        (functions("a1", "b1", "c1"), functions("a1"), ["#b"], functions("a1", "c1")),
        (functions("a1", "b1"), functions("b2"), ["#a"], functions("b1")),
        (functions("a1", "b1", "c1"), functions("b1", "c2", "a3"), ["#c"], functions("a1", "b1", "c2")),
        (None, functions("a1", "b1"), ["#b"], functions("b1")),
        ("a = 1\n", "a = 2\n\n# Why\ndef b(): ...\n", ["#b"], "a = 1\n\n# Why\ndef b(): ...\n"),
        (None, "a\nb\nc\n", [":2-3"], "b\nc\n"),
        ("a\nb\nc\n", "1\n2\n3\n", [":2"], "a\n2\nc\n"),
        ("width = 10\n", "added()\nwidth = 12\n", [":2"], "width = 12\n"),
        ("a\nb\nc\nd\n", "a\nc\nD\n", [":1-2"], "a\nc\nd\n"),
        (b"a = '\xe9'\nb = 1\n", b"a = '\xe8'\nb = '\xe9'\n", ["#b"], "a = '\xe9'\nb = '\xe9'\n"),
    ],
)
def test_only_the_part_is_staged(repo, old, new, parts, staged):
    assert part(repo, old, new, *parts) == staged


def test_filters_and_line_ends_are_gits_own(repo):
    repo.git("config", "filter.strip.clean", "sed /TOKEN/d")
    repo.write({".gitattributes": "*.py filter=strip text eol=crlf\n"})
    new = ("TOKEN = 1\nTOKEN = 2\n" + ALL).replace("\n", "\r\n")
    assert part(repo, SHOP, new, ":6") == TOTAL
    repo.change("add", paths=["f.py#open"])
    assert stored(repo, "f.py").decode() == TOTAL.replace("True", "False")


def test_a_commit_of_a_part_leaves_other_staged_work(any_repo):
    repo, opened = any_repo, SHOP.replace("True", "False")
    repo.write({"shop.py": opened, "notes.txt": "staged\n"})
    repo.git("add", ".")
    repo.write({"shop.py": ALL, "new.py": "n = 1\n"})
    (repo.root / "a.py").unlink()
    repo.hook("pre-commit", f"git diff --cached --name-only > {repo.base}/seen")
    repo.change("commit", message="Round", paths=["shop.py#Till.total", "new.py", "a.py"])
    assert (repo.base / "seen").read_text().split() == ["a.py", "new.py", "shop.py"]
    assert stored(repo, "shop.py", "HEAD").decode() == TOTAL
    assert stored(repo, "shop.py").decode() == TOTAL.replace("True", "False")
    assert repo.git("status", "--porcelain") == "M  notes.txt\nMM shop.py\n"
    assert "nothing has changed" in repo.declined("commit", message="Again", paths=["shop.py#Till.total"])


def test_what_cannot_be_parted_is_refused_and_nothing_is_staged(repo):
    repo.write({"p.json": '{\n  "a": 1\n}\n', "b.bin": b"\0a\n", "c.py": "class C:\n    def f(self): ...\n"})
    repo.commit()
    repo.write({"p.json": '{\n  "a": 2,\n  "b": 1\n}\n', "b.bin": b"\0b\n", "notes.txt": "v\nw\nx\ny\n"})
    repo.write({"a.py": "a = 2\nclass New:\n    def go(self): ...\n", "build/x.py": "x = 1\n", ".env": "a=1\n"})
    repo.write({"c.py": "class C:\n    pass\n"})
    for path, cause in [
        ("c.py#C.f", "name c.py#C"),
        ("a.py#missing", "has no symbol missing"),
        ("a.py#New.go", "name a.py#New"),
        ("a.py:9", "no line 9"),
        ("notes.txt:2-3", "lines 1-4"),
        ("p.json#b", "cannot be parted"),
        ("b.bin:1", "binary"),
        ("build/x.py#x", "ignored"),
        (".env:1", "denied"),
    ]:
        assert cause in repo.declined("add", paths=["a.py#a", path])
    assert not repo.staged()


def test_a_name_that_looks_like_a_part_is_a_file(repo):
    repo.write({"a.py:1": "x\n", "a.py": "a = 2\n"})
    repo.change("add", paths=["a.py:1"])
    assert repo.staged() == ["a.py:1"]


VERSIONS = st.dictionaries(st.sampled_from("abcde"), st.integers(1, 2)).map(lambda found: sorted(found.items()))


@settings(max_examples=1000)
@given(VERSIONS, VERSIONS, st.sampled_from("abcde"))
def test_one_symbol_is_taken_and_no_other(old, new, name):
    from deskmate.vcs.partial import OutlinedLines, with_symbol

    def outlined(version):
        places = {range(5 * index, 5 * index + 3): found for index, (found, _) in enumerate(version)}
        own = [lines for lines, found in places.items() if found == name]
        others = {lines: found for lines, found in places.items() if found != name}
        return OutlinedLines(functions(*version).splitlines(keepends=True), own, others)

    assume(len(new) != 1)  # or it does not show how functions are set apart
    result = "".join(with_symbol(outlined(old), outlined(new)))
    expected = [item for item in old if item[0] != name] + [item for item in new if item[0] == name]
    assert sorted(result.strip("\n").split("\n\n\n")) == sorted(functions(*expected).strip("\n").split("\n\n\n"))
    assert result == result.lstrip("\n") and not result.endswith("\n\n")


def test_a_renamed_symbol_takes_its_old_name_away(repo):
    old = functions(("first", 1), ("second", 2))
    new = functions(("one", 1), ("second", 3))
    assert part(repo, old, new, "#one") == functions(("one", 1), ("second", 2))


@pytest.mark.parametrize("sibling", ["", "    void a(String s) {\n        x();\n    }\n"])
def test_a_method_is_named_with_its_types(repo, sibling):
    old = f"class A {{\n{sibling}    void a(int k) {{\n        y();\n    }}\n}}\n"
    new = old.replace("y()", "z()")
    assert part(repo, old, new.replace("x()", "z()"), "#A.a(int)", name="A.java") == new
