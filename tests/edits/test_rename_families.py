"""In each case `@@` marks where the name has to change, and `old` where it must not."""

import pytest

ATTRIBUTE = {
    "a.py": """\
class A:
    __slots__ = ("@@",)
    def __init__(self):
        self.@@ = 0
class B(A):
    def reset(self):
        self.other, self.@@ = 1, 2
        return self.@@
class Apart:
    def __init__(self):
        self.old = 9
""",
    "b.py": """\
from a import A, Apart, B
class C(A):
    @@: int = 2
class D(A):
    def __init__(self):
        self.@@: int = 3
class E(A):
    def make(self):
        class Inner:
            def __init__(self):
                self.old = 4
print(A().@@, B().@@, C.@@, D().@@, Apart().old)
""",
}
MIXIN = {
    "a.py": """\
class Base:
    def @@(self): ...
class Mixin:
    def @@(self): ...
class Both(Mixin, Base): ...
class Apart:
    def old(self): ...
Both().@@()
"""
}
OVERRIDE = {
    "a.py": """\
class A:
    def go(self, @@=1):
        return @@
class B(A):
    def go(self, @@=1):
        return super().go(@@=@@)
    def stop(self, old): ...
B().go(@@=2)
"""
}
OVERLOADS = {
    "a.py": """\
from typing import overload
@overload
def f(@@: int) -> int: ...
@overload
def f(@@: str) -> str: ...
def f(@@):
    return @@
f(@@=1), f(@@="")
"""
}
STUB = {"a.py": "def @@(): ...\n@@()\n", "a.pyi": "def @@() -> None: ...\n", "b.py": "import a\na.@@()\n"}
STUB_PARAMETER = {"a.py": "def f(@@): ...\n", "a.pyi": "def f(@@: int): ...\n", "b.py": "import a\na.f(@@=1)\n"}
POSITIONAL = {"a.py": "class A:\n    def go(self, @@, /): ...\nclass B(A):\n    def go(self, old, /): ...\n"}


def named(files, name):
    return {path: text.replace("@@", name) for path, text in files.items()}


@pytest.mark.parametrize(
    ("files", "target"),
    [
        (ATTRIBUTE, "A.old"),
        (ATTRIBUTE, "C.old"),
        (ATTRIBUTE, "b.py:6#old"),
        (MIXIN, "Base.old"),
        (MIXIN, "Mixin.old"),
        (OVERRIDE, "a.py:2#old"),
        (OVERRIDE, "a.py:8#old"),
        (OVERLOADS, "a.py:3#old"),
        (OVERLOADS, "a.py:6#old"),
        (STUB, "a.pyi#old"),
        (STUB_PARAMETER, "a.py:1#old"),
        (POSITIONAL, "a.py:2#old"),
    ],
)
def test_declarations_that_share_a_name_change_together(yard, files, target):
    yard.write(named(files, "old"))
    assert "no new errors" in yard.refactor(target, rename="new")
    assert {path: yard.text(path) for path in files} == named(files, "new")


def test_a_use_that_the_server_cannot_follow_is_put_to_the_agent(yard):
    files = {"a.py": "from threading import Timer\ndef f(@@): ...\nTimer(1, f, @@=1)\ndict(old=1)\n"}
    target = "a.py:2#old"
    yard.write(named(files, "old"))
    assert "1 unconfirmed" in yard.refused("refactor", target=target, rename="new")
    yard.refactor(target, rename="new", unconfirmed="rename")
    assert {path: yard.text(path) for path in files} == named(files, "new")


def test_a_name_that_a_mixin_would_hide_is_refused(yard):
    yard.write({"a.py": "from m import M\nclass A:\n    def go(self): ...\nclass B(M, A): ...\n"})
    yard.write({"m.py": "class M:\n    def run(self): ...\n"})
    assert "run is already taken" in yard.refused("refactor", target="A.go", rename="run")


def test_a_parameter_name_that_an_override_has_is_refused(yard):
    yard.write({"a.py": "class A:\n    def go(self, old): ...\nclass B(A):\n    def go(self, old, new=1): ...\n"})
    assert "new is already taken" in yard.refused("refactor", target="a.py:2#old", rename="new")


def test_a_private_name_is_refused_if_it_would_be_used_outside_its_class(yard):
    yard.write(
        {"a.py": "class A:\n    def inner(self): ...\n    def outer(self):\n        self.inner()\nA().outer()\n"}
    )
    assert "private" in yard.refused("refactor", target="A.outer", rename="__outer")
    yard.refactor("A.inner", rename="__inner")


@pytest.mark.parametrize("new", ["unused", "rest", "named", "more"])
def test_a_parameter_cannot_take_the_name_of_another(yard, new):
    yard.write({"a.py": "def f(old, unused, /, *rest, named=1, **more):\n    return old\n"})
    assert f"{new} is already taken" in yard.refused("refactor", target="a.py:1#old", rename=new)


@pytest.mark.parametrize(
    ("files", "where"),
    [
        ({"b.py": "def new(): ...\nfrom p.a import *\n"}, "b.py:1"),
        ({"b.py": "from p.a import *\nimport os as new\n"}, "b.py:2"),
        ({"b.py": "from c import *\nfrom p.a import *\ndef f():\n    new()\n", "c.py": "new = int\n"}, "b.py:4"),
        ({"b.py": "from p import *\nnew = 1\n", "p/__init__.py": "from .a import *\n"}, "b.py:2"),
        ({"p/b.py": "from . import *\nnew = 1\n", "p/__init__.py": "from .a import old\n"}, "p/b.py:2"),
        ({"b.py": "from p.a import *\nnew = 1\n", "p/a.py": "def old(): ...\n__all__ = ['old']\n"}, "b.py:2"),
        ({"b.py": "from p.a import *\nnew = 1\ndef broken(\n"}, "b.py:2"),
        ({"b.py": "from p.a import *\nnew = 1\n", "p/a.py": "type X = int\ndef old(): ...\n"}, "b.py:2"),
        ({"b.py": "from p.a import *\ntype new[T = int] = list[T]\n"}, "b.py:2"),
    ],
)
def test_a_name_that_a_star_importer_has_is_refused(yard, files, where):
    yard.write({"p/__init__.py": "", "p/a.py": "def old(): ...\n"} | files)
    assert f"new is already taken in that scope, at {where}:" in yard.refused(
        "refactor", target="p/a.py#old", rename="new"
    )


@pytest.mark.parametrize(
    ("files", "target", "new"),
    [
        ({"b.py": "from a import *\ndef f(new):\n    return new.new\n"}, "a.py#old", "new"),
        ({"b.py": "from c import *\nnew = 1\n", "c.py": "import a\n"}, "a.py#old", "new"),
        ({"b.py": "from a import *\n_new = 1\n"}, "a.py#old", "_new"),
        ({"b.py": "from a import *\nnew = 1\n", "a.py": "def old(): ...\n__all__ = []\n"}, "a.py#old", "new"),
        ({"b.py": "from a import *\nnew = 1\n", "a.py": "class A:\n    def old(self): ...\n"}, "A.old", "new"),
    ],
)
def test_a_name_that_no_star_would_bring_into_conflict_is_free(yard, files, target, new):
    yard.write({"a.py": "def old(): ...\n"} | files)
    yard.refactor(target, rename=new)
    assert f"def {new}(" in yard.text("a.py")


@pytest.mark.parametrize(
    ("target", "new", "spelt"),
    [
        ("_Till.__ring", "__chime", "_Till__chime"),
        ("_Till.__ring", "chime", "chime"),
        ("a.py#_Till", "Desk", "_Desk__ring"),
    ],
)
def test_mangled_uses_are_put_to_the_agent(yard, target, new, spelt):
    uses = "def go(till):\n    till.{0}()\n    getattr(till, '{0}')\n    till._Other__ring()  # _Till__ring\n"
    yard.write({"a.py": "class _Till:\n    def __ring(self):\n        self.__ring()\n"})
    yard.write({"b.py": uses.format("_Till__ring")})
    answer = yard.refused("refactor", target=target, rename=new)
    assert "2 unconfirmed" in answer and "till._Till__ring()" in answer
    yard.refactor(target, rename=new, unconfirmed="rename")
    assert yard.text("b.py") == uses.format(spelt)


def test_mangled_uses_of_an_attribute_are_counted_when_they_are_skipped(yard):
    yard.write({"a.py": "class A:\n    def __init__(self):\n        self.__n = 1\nA()._A__n\n"})
    assert "left as they were: 1 unconfirmed" in yard.refactor("A.__n", rename="__m", unconfirmed="skip")


def test_a_class_that_goes_into_a_computed_base_is_a_base(yard):
    text = (
        "def with_metaclass(meta, *bases): return meta('B', bases, {})\n"
        "class Meta(type):\n    def old(cls): ...\n"
        "class Base:\n    def @@(self): ...\n    def run(self): self.@@()\n"
        "class C(with_metaclass(Meta, Base)):\n    def @@(self): ...\n"
    )
    yard.write({"a.py": text.replace("@@", "old")})
    yard.refactor("a.py#C.old", rename="new")
    assert yard.text("a.py") == text.replace("@@", "new")
