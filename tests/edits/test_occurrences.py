"""Each occurrence of a name is changed, asked about, or dismissed with proof.

In each case `@@` marks where the name has to change, `??` where the rename has to ask, and `old` where it must not.
"""

import json
import random
import re

import pytest

PACKAGE = {"app/__init__.py": "", "app/cli.py": "def @@(): ...\n"}
STUB_ELSEWHERE = {
    "old_/__init__.py": "",
    "old_/_gen.py": "def @@(slots=True): ...\n",
    "new_/__init__.py": 'from old_._gen import @@\n__all__ = ["@@"]\n',
    "new_/__init__.pyi": "def @@(slots: bool = ...) -> None: ...\n",
    "use.py": "import new_\nnew_.@@(slots=False)\n",
}


def notebook(*cells):
    cells = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1).replace("\n", "\r\n")


CASES = {
    "a wrapper passes its keywords on": (
        "a.py:1#old",
        {
            "a.py": "def build(@@=False): ...\ndef make(**o): return build(**o)\ndef other(**o): return len(o)\n"
            "make(@@=True)\nother(old=1)\n"
        },
    ),
    "a function chooses the class that is called": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    def __init__(self, @@): ...\nclass B:\n    def __init__(self, old): ...\n"
            "def first(draft): return A\ndef either(draft): return A if draft else B\ndef other(draft): return B\n"
            "def f(draft): return first(draft)(@@=1), either(draft)(??=2), other(draft)(old=3)\n"
        },
    ),
    "a wrapper sets the keyword itself": (
        "a.py:1#old",
        {"a.py": 'def build(@@=False): ...\ndef make(**o):\n    o.setdefault("@@", 1)\n    return build(**o)\n'},
    ),
    "a wrapper calls a class that it is given": (
        "a.py:2#old",
        {
            "a.py": "class Option:\n    def __init__(self, @@=None): ...\n"
            "def option(cls: type[Option] | None = None, **attrs):\n    cls = cls or Option\n    return cls(**attrs)\n"
            "option(@@=True)\n"
        },
    ),
    "a wrapper calls something unknown": (
        "a.py:1#old",
        {"a.py": "def f(@@): ...\ndef call(g, **o): return g[0](**o)\ncall([f], ??=1)\ncall(f)\n"},
    ),
    "a wrapper is given nothing else": (
        "a.py:1#old",
        {"a.py": "def f(@@): ...\ndef call(g, **o): return g(**o)\ncall(f, @@=1)\n"},
    ),
    "a wrapper is given another function too": (
        "a.py:1#old",
        {"a.py": "def f(@@): ...\ndef call(g, **o): return g(**o)\ncall(f, ??=1)\ndef h(old): ...\ncall(h)\n"},
    ),
    "a test's runner makes the call": (
        "a.py:1#old",
        {
            "a.py": "def f(@@): ...\ndef g(old): ...\n",
            "test_a.py": "import a, unittest\nclass T(unittest.TestCase):\n    def test(self):\n"
            "        self.assertRaises(OSError, a.f, @@=1)\n        self.assertRaises(OSError, a.g, a.f, old=1)\n",
        },
    ),
    "a subclass passes its keywords on": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    def __init__(self, @@): ...\n"
            "class B(A):\n    def __init__(self, **more):\n        super().__init__(**more)\nB(@@=1)\n"
        },
    ),
    "a mapping is spread": (
        "a.py:1#old",
        {
            "a.py": 'def f(@@): ...\ndef g():\n    o = {"@@": 1}\n    f(**o)\n    f(**dict(@@=2))\n',
            "b.py": "from a import f\nfrom c import OPTIONS\nf(**OPTIONS)\n",
            "c.py": 'OPTIONS = {"??": 1}\n',
        },
    ),
    "a test is given the mapping that it spreads": (
        "a.py:1#old",
        {
            "a.py": "def f(@@=0): ...\ndef g(old=0): ...\n",
            "test_a.py": 'import pytest\nfrom a import f, g\n@pytest.mark.parametrize("ours, theirs", '
            '[({"@@": 1}, {"old": 1}), pytest.param({"@@": 2}, {}, id="b")])\n'
            "def test_it(ours, theirs):\n    f(**ours)\n    g(**theirs)\n",
        },
    ),
    "the other side of a comparison": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    @@ = 1\n    def __eq__(self, other):\n        return self.@@ == other.@@\n"
            "    def __lt__(self, other):\n        return hasattr(other, 'x') and self.@@ < other.??\n"
        },
    ),
    "a package that is not installed has the name too": (
        "app/cli.py:1#old",
        PACKAGE | {"a.py": "from app.cli import @@\ndef f():\n    from rival import old\n    return old()\n"},
    ),
    "a package that is not installed may be the project's, under another name": (
        "app/cli.py:1#old",
        PACKAGE | {"a.py": "from installed import ??\n"},
    ),
    "a mapping has keys that the function would refuse": (
        "a.py:1#old",
        {
            "a.py": 'def f(@@, b=0, c=0): ...\nfor o in [{"??": 1, "b": 2, "c": 3}]:\n    f(**o)\n'
            'print({"old": 1, "y": 2, "z": 3})\n'
        },
    ),
    "a keyword after a bracket in a string": (
        "a.py:2#old",
        {"a.py": 'class A:\n    def total(self, step, @@): ...\ndef go(obj):\n    obj.total("step 1)", ??=2)\n'},
    ),
    "a subclass repeats the parameter": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    def __init__(self, @@=0): ...\nclass B(A):\n    def __init__(self, old=0):\n"
            "        super().__init__(@@=old)\nclass Maker:\n    kind: type[A] = A\n    def make(self):\n"
            "        return self.kind(??=1)\ndef make(kind: type[A]):\n    return kind(??=1)\nA(@@=1), B(old=1)\n"
        },
    ),
    "an example asks the class, or what it has made of it": (
        "a.py:2#old",
        {
            "tox.ini": "pytest --doctest-modules",
            "a.py": 'class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\ndef f():\n    """\n'
            "    >>> a, b = A.@@, B().old()\n    >>> one = A()\n    >>> one.@@()\n    >>> two = A()\n"
            "    >>> two = f()\n"
            '    >>> two.??()\n    >>> f().A.??\n    """\ndef g():\n    """\n    >>> A = f()\n    >>> A.??\n    """\n',
        },
    ),
    "an example asks a class that it imports": (
        "a.py:2#old",
        {
            "tox.ini": "pytest --doctest-modules",
            "a.py": "class A:\n    @@ = 1\n",
            "b.py": '"""\n>>> from a import A\n>>> from c import C\n>>> A.@@, C.??\n"""\n',
        },
    ),
    "an example asks a module": (
        "a.py:2#old",
        {"a.py": "class A:\n    @@ = 1\nold = 2\n", "b.py": '"""\n>>> import a\n>>> a.old\n"""\n'},
    ),
    "an example asks the standard library": (
        "a.py:3#old",
        {"a.py": 'import os\nclass A:\n    @@ = 1\ndef f():\n    """\n    >>> os.old\n    """\n'},
    ),
    "an example gives a keyword to its module's function": (
        "a.py:1#old",
        {
            "a.py": 'def f(@@=1):\n    """\n    >>> f(@@=2)\n    """\n',
            "b.py": '"""\n>>> f = make()\n>>> f(??=2)\n"""\nimport doctest\n',
        },
    ),
    "an example gives a keyword through an alias of the package": (
        "a.py:1#old",
        {"a.py": "def f(@@=1): ...\n", "b.py": '"""\n>>> import a as z\n>>> z.f(@@=2)\n"""\nimport doctest\n'},
    ),
    "an example uses the method that it documents": (
        "A.old",
        {"a.py": 'import doctest\nclass A:\n    def @@(self):\n        """\n        >>> thing.@@()\n        """\n'},
    ),
    "an example asks another object for the method that it documents": (
        "a.py#old",
        {"a.py": 'import doctest\ndef @@():\n    """\n    >>> x = make()\n    >>> @@() == x.??()\n    """\n'},
    ),
    "a library that is not installed has a function of the name": (
        "a.py#old",
        {"a.py": "import absent\nfrom gone.moves import part\ndef @@(): absent.old(), part.inner.old()\n"},
    ),
    "a library may hold the module's settings": (
        "a.py#old",
        {"a.py": "@@ = 1\n", "b.py": "from gone.conf import settings\nsettings.??\n"},
    ),
    "a module of a package that is imported whole": (
        "p/u.py#old",
        {"p/__init__.py": "", "p/u.py": "def @@(): ...\n", "t.py": "import p\np.u.@@()\n"},
    ),
    "a base sets each keyword past its own guard": (
        "A.old",
        {
            "a.py": "class Frozen:\n    def __init__(self, **given):\n"
            "        for key in given: super().__setattr__(key, given[key])\n"
            "class A(Frozen):\n    @@: int\n    def __init__(self): super().__init__(??=1)\n"
        },
    ),
    "a metaclass reads the member by its key": (
        "A.old",
        {"a.py": "class M(type):\n    def __new__(cls, name, bases, body): body.pop('??')\nclass A:\n    @@ = 1\n"},
    ),
    "a class that a call makes": ("a.py#old", {"a.py": "@@ = type('@@', (object,), {})\n"}),
    "the keys of a table are looked up": (
        "A.old",
        {
            "a.py": "USUAL = {'??': 0}\nclass A:\n    @@ = 1\n"
            "    def all(self): return [getattr(self, key) for key in USUAL]\n"
        },
    ),
    "a decorator's string names a parameter": (
        "A.old",
        {"a.py": "class A:\n    @@ = 1\n@option('old')\ndef run(old, how): getattr(old, how)\n"},
    ),
    "an example names its package without importing it": (
        "p/a.py#old",
        {"p/__init__.py": "from p.a import @@\n", "p/a.py": '"""\n>>> p.@@()\n"""\nimport doctest\ndef @@(): ...\n'},
    ),
    "a module has the name of its variable": (
        "p/old.py:2#old",
        {"p/__init__.py": "", "p/old.py": "\n@@ = 1\n", "t.py": "import p.old\nprint(p.old.@@)\n"},
    ),
    "a function passes its keywords to a class that takes any": (
        "A.old",
        {
            "a.py": "class A:\n    def __init__(self, **more):\n        self.@@ = 1\n"
            "        for key in more: setattr(self, key, more[key])\ndef make(**more): return A(**more)\nmake(??=2)\n"
        },
    ),
    "the project runs the examples in its documents": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n",
            "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n",
            "guide.rst": "The old way:\n\n>>> import a\n>>> x = a.A()\n>>> x.@@(), y.??(), a.B().old()\n",
        },
    ),
    "a stub lists the keyword that its source passes on": (
        "a.py#A.old",
        {
            "a.py": "class A:\n    @@ = 1\n    def __init__(self, **more): self.__dict__.update(more)\n",
            "b.py": "def make(**more): ...\n",
            "b.pyi": "def make(old: int = ...) -> None: ...\n",
            "c.py": "import b\nb.make(??=2)\n",
        },
    ),
    "a class is made again from the mapping that it gave": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    def __init__(self, @@): ...\n    def dump(self): return {'??': 1}\n"
            "    @classmethod\n    def load(cls, saved): return cls(**saved)\n"
        },
    ),
    "a mock's label": (
        "A.old",
        {"a.py": "class A:\n    def @@(self): ...\ndef f(x, key):\n    setattr(x, key, Mock(name='old'))\n"},
    ),
    "the name is an error's message": ("A.old", {"a.py": "class A:\n    def @@(self): raise OSError('old')\n"}),
    "a stub declares it afresh": ("old_/_gen.py#old", STUB_ELSEWHERE),
    "from that stub": ("new_/__init__.pyi#old", STUB_ELSEWHERE),
    "a parameter in that stub": (
        "old_/_gen.py:1#old",
        {name: text.replace("@@", "define").replace("slots", "@@") for name, text in STUB_ELSEWHERE.items()},
    ),
    "a stub in a folder of its own": (
        "app/cli.py#old",
        PACKAGE | {"app-stubs/cli.pyi": "def @@() -> None: ...\n", "typings/app/cli.pyi": "def @@() -> None: ...\n"},
    ),
    "a stub of a star import": (
        "app/cli.py#old",
        PACKAGE | {"app/__init__.py": "from .cli import *\n", "app/__init__.pyi": "def @@() -> None: ...\n"},
    ),
    "a notebook": (
        "app/cli.py#old",
        PACKAGE
        | {
            "study.ipynb": notebook(
                ("markdown", "The old way\n"),
                ("code", '%time 1\nfrom app.cli import @@\nif "é\\"":\n\t@@()\n'),
                ("code", "import app.cli as c\nc.@@()\nthing.??()\ndef f(old): ...\n"),
            )
        },
    ),
    "Cython": ("app/cli.py#old", PACKAGE | {"fast.pyx": "from app.cli import @@\ndef f():\n    return @@()\n"}),
    "dotted paths": (
        "app/cli.py#old",
        PACKAGE
        | {
            "app/other.py": "def old(): ...\n",
            "app/user.py": "from .cli import @@\n",
            "pyproject.toml": '[project.scripts]\ns = "app.cli:@@"\nt = "app.other:old"\n',
            "settings.py": 'HOOKS = ["app.cli.@@", "app.other.old"]\n',
            "test_a.py": 'from unittest import mock\nmock.patch("app.cli.@@"), mock.patch("app.user.@@")\n',
            "api.rst": ".. autofunction:: app.cli.@@\n",
            "Procfile": "web: gunicorn app.cli:@@\n",
            "hooks.yml": "# the old one\non_save: ??\n",
        },
    ),
    "a dotted path to a method": (
        "A.old",
        {"a.py": "class A:\n    def @@(self): ...\n", "b.py": 'from unittest import mock\nmock.patch("a.A.@@")\n'},
    ),
    "match arguments and patterns": (
        "P.old",
        {
            "a.py": 'class P:\n    __match_args__ = ("@@",)\n    def __init__(self):\n        self.@@ = 1\n'
            "match P():\n    case P(@@=old): print(old)\n"
        },
    ),
    "a typed dictionary's key": (
        "Row.old",
        {
            "a.py": "from typing import TypedDict\nclass Row(TypedDict):\n    @@: int\n"
            'def f(row):\n    return row["??"]\n'
        },
    ),
    "pytest's parameter strings": (
        "test_a.py:3#old",
        {"test_a.py": 'import pytest\n@pytest.mark.parametrize("@@,want", [(1, "old")])\ndef test_a(@@, want): @@\n'},
    ),
    "lookups by name": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\n    def go(self, x):\n"
            '        getattr(self, "@@"), hasattr(x, "??")\n'
            'setattr(A, "@@", None)\nclass B:\n    def old(self):\n        getattr(self, "old")\n'
        },
    ),
    "a lookup in a module": ("app/cli.py#old", PACKAGE | {"b.py": "from app import cli\ngetattr(cli, '@@')\n"}),
    "each branch declares it": (
        "a.py:3#old",
        {"a.py": "def f(x):\n    if x:\n        def @@(): ...\n    else:\n        def @@(y=1): ...\n    return @@\n"},
    ),
    "a class fits a protocol": (
        "P.old",
        {
            "a.py": "from typing import Protocol\nclass P(Protocol):\n    def @@(self): ...\n    def more(self): ...\n"
            "class Fits:\n    def ??(self): ...\n    def more(self): ...\nclass Unfit:\n    def old(self): ...\n"
            "Fits().??(), Unfit().old()\n"
        },
    ),
    "a protocol that the class fits": (
        "Fits.old",
        {
            "a.py": "from typing import Protocol\nclass P(Protocol):\n    def ??(self): ...\n"
            "class Fits:\n    def @@(self): ...\ndef f(p: P):\n    p.??()\n"
        },
    ),
    "another class that fits the same protocol": (
        "Fits.old",
        {
            "a.py": "from typing import Protocol\nclass P(Protocol):\n    def ??(self): ...\n"
            "class Fits:\n    def @@(self): ...\nclass Also:\n    def ??(self): ...\n"
        },
    ),
    "an interface that a decorator names": (
        "A.old",
        {
            "a.py": "def implementer(interface): return lambda made: made\nclass I:\n    def ??(): ...\n"
            "@implementer(I)\nclass A:\n    def @@(self): ...\n@implementer(I)\nclass B:\n    def ??(self): ...\n"
            "class C:\n    def old(self): ...\n"
        },
    ),
    "one use may mean either class": (
        "A.old",
        {"a.py": "class A:\n    def @@(self): ...\nclass B:\n    def ??(self): ...\ndef f(x: A | B):\n    x.@@()\n"},
    ),
    "one use may mean either module": (
        "a.py#old",
        {
            "a.py": "def @@(): ...\n",
            "b.py": "def old(): ...\n",
            "c.py": "import a, b\nSTYLES = {1: a, 2: b}\na.@@(), b.old(), STYLES[int()].??()\n"
            "for each in (a, b):\n    each.??()\nfor only in (a,):\n    only.@@()\n",
        },
    ),
    "a base uses what its subclasses declare": (
        "A.old",
        {"a.py": "class Base:\n    def go(self): self.@@\nclass A(Base):\n    @@ = 1\nclass B(Base):\n    @@ = 2\n"},
    ),
    "a base is computed": (
        "A.old",
        {"a.py": "class A:\n    def @@(self): ...\ndef mix(c): return c\nclass B(mix(A)):\n    def ??(self): ...\n"},
    ),
    "a keyword is no local": ("a.py:2#old", {"a.py": "def f():\n    @@ = 1\n    return dict(old=@@)\n"}),
    "a keyword is no attribute": (
        "A.old",
        {"a.py": "class A:\n    def __init__(self, t):\n        self.@@ = 1\n        t.format(old=self.@@)\n"},
    ),
    "a keyword may be a field": (
        "A.old",
        {
            "a.py": "from dataclasses import dataclass\n@dataclass\nclass A:\n    @@: int\n"
            "def f(make, t):\n    return A(@@=1), make(??=2), t.format(old=3)\n"
        },
    ),
    "a comment with a bracket in the exports": ("a.py#old", {"a.py": '__all__ = (  # :)\n    "@@",\n)\n@@ = 1\n'}),
    "the exports of a star import": (
        "p/a.py#old",
        {"p/__init__.py": 'from .a import *\n__all__ = ["@@"]\n', "p/a.py": "def @@(): ...\n"},
    ),
    "a type variable": ("a.py#old", {"a.py": 'from typing import TypeVar\n@@ = TypeVar("@@")\n'}),
    "a doctest": (
        "a.py#old",
        {"a.py": 'def @@():\n    """The old way.\n\n    >>> @@()\n    >>> from a import @@\n    """\n'},
    ),
    "a fixture and what is got from it": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\n    def other(self):\n        return B()\n"
            "class B:\n    def old(self): ...\n",
            "conftest.py": "import pytest\nfrom a import A\n@pytest.fixture\ndef thing():\n"
            "    made = A()\n    yield made\n",
            "t/test_a.py": "import pytest\ndef test_a(thing):\n    b = thing.other()\n    thing.@@(), b.old()\n"
            '@pytest.mark.parametrize("thing", [])\ndef test_b(thing):\n    thing.??()\n',
        },
    ),
    "names in a list that is looped over": (
        "A.old",
        {
            "a.py": 'class A:\n    fields = ("@@",)\n    @@ = 1\n    def all(self):\n'
            '        return [getattr(self, name) for name in self.fields]\nprint("old")\n'
            'def each(x):\n    for name in ("??", "other"):\n        getattr(x, name)\n'
        },
    ),
    "a test expects the class's name": (
        "a.py#old",
        {"a.py": "class @@: ...\n", "test_a.py": 'def test_a(x):\n    assert repr(x) == "<?? object>", "an old one"\n'},
    ),
    "a file of doctests": (
        "a.py#old",
        {"a.py": "def @@(): ...\n", "tests/usage.md": "The old way:\n\n    >>> from a import @@\n    >>> @@()\n"},
    ),
    "a decorator and a partial hide the call": (
        "a.py:4#old",
        {
            "a.py": "import functools\ndef loud(f): return lambda *a, **k: f(*a, **k)\n@loud\ndef f(@@): ...\n"
            "f(@@=1)\ng = functools.partial(f)\ng(@@=2)\n"
        },
    ),
    "entry points in other forms": (
        "app/cli.py#old",
        PACKAGE | {"setup.py": 'E = ["s=app.cli:@@"]\n', "setup.cfg": "[x]\nscripts =\n    s = app.cli:@@\n"},
    ),
    "a test compares with a variable": (
        "a.py#old",
        {"a.py": "class @@: ...\n", "test_a.py": "def test_a(x):\n    want = \"1 ?? 'a'\"\n    assert x == want\n"},
    ),
    "a nested function is no test": ("a.py:2#old", {"a.py": "def f():\n    def test_one(@@): return @@\n"}),
    "a format is filled from the module's variables": (
        "a.py#old",
        {"a.py": '@@ = "x"\nline = "(?P<old>{??})".format(**globals())\n'},
    ),
    "a template": (
        "A.old",
        {"a.py": 'class A:\n    @@ = 1\nLINE = "{0.??}"\n', "page.html": "<p>old {{ a.?? }}</p>\n"},
    ),
    "a format that is filled from an object": (
        "A.old",
        {
            "a.py": "class A:\n    @@ = 1\n    def f(self):\n"
            '        return "{0.@@} {1.old} {me.@@!r}".format(self, B, me=self)\n'
            '    def g(self): return "%(@@)s" % self.__dict__, "{@@}".format(**vars(self))\n'
            'class B:\n    old = 1\n    def g(self): return "{old}".format_map(self.__dict__)\n'
            'def h(many):\n    a = A()\n    return "{x.@@}".format(x=a), "{1.??}".format(*many, a)\n'
        },
    ),
    "a variable of a script, and a name that a module lacks": (
        "a.py:2#old",
        {"a.py": 'if __name__ == "__main__":\n    @@ = 1\n', "b.py": "from elsewhere import *\nprint(old)\n"},
    ),
    "another language names the module": (
        "app/cli.py#old",
        PACKAGE | {"embed.c": 'void f(void) { call("cli", "??"); }\n', "web.js": "function old() {}\n"},
    ),
    "a notebook calls a wrapper and an alias": (
        "a.py:1#old",
        {
            "a.py": "def build(@@=False): ...\ndef make(**o): return build(**o)\ndef other(old): ...\n",
            "n.ipynb": notebook(
                ("code", "from a import make, other, build as b\ndef mine(**o): return b(**o)\n"),
                ("code", "make(??=1), b(??=2), mine(??=3), other(old=4), print(old=5)\n"),
            ),
        },
    ),
    "a star import in a notebook and in doctests": (
        "a.py#old",
        {
            "a.py": "def @@(): ...\n",
            "n.ipynb": notebook(("code", "from a import *\n"), ("code", "@@()\n")),
            "tests/usage.md": "    >>> from a import *\n    >>> @@()\n",
        },
    ),
    "a doctest uses its module's imports": (
        "a.py#old",
        {"a.py": "def @@(): ...\n", "b.py": 'import a as m\ndef f():\n    """\n    >>> m.@@(), "".old()\n    """\n'},
    ),
    "a keyword of a package that is not installed": (
        "a.py:2#old",
        {"a.py": "class A:\n    def __init__(self, @@): ...\n", "b.py": "from absent import setup\nsetup(old=1)\n"},
    ),
    "keywords and keys that name members": (
        "A.old",
        {
            "a.py": "from unittest import mock\nclass A:\n    def @@(self): ...\n"
            "    def go(self):\n        self.__dict__.update(@@=1)\n"
            "mock.patch.multiple(A, @@=1), vars(A)['@@'], vars(A().go())['??']\n"
        },
    ),
    "an object's members are read as keys": (
        "A.old",
        {
            "a.py": "class A:\n    def __init__(self):\n        self.@@ = 1\n"
            "'%(??)s' % A().__dict__\nassert vars(A()) == {'??': 1}\n",
            "b.py": "print({'old': 1}, '{old}')\n",
        },
    ),
    "a key is spread into a record": (
        "A.old",
        {"a.py": "import dataclasses\n@dataclasses.dataclass\nclass A:\n    @@: int\nA(**{'??': 1})\n"},
    ),
    "another class stands in": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\ndef use(a: A):\n    a.@@()\nclass Quiet:\n    def ??(self): ...\n"
            "class Apart:\n    def old(self): ...\nuse(Quiet()), print(Apart())\n",
            "test_a.py": "class FakeThing:\n    calls = 0\n    def ??(self): ...\n"
            "class Helper:\n    more = 0\n    def old(self): ...\n",
        },
    ),
    "what parametrize passes": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n",
            "test_a.py": "import pytest\nfrom a import A, B\n"
            '@pytest.mark.parametrize("a, b, x", [(A(), B(), A()), pytest.param(A(), B(), B(), id="i")])\n'
            '@pytest.mark.parametrize("kind", [A])\n@pytest.mark.parametrize("y", [A(), *MORE])\n'
            "def test_a(a, b, x, kind, y): a.@@(), b.old(), x.??(), kind().@@(), y.??()\n",
        },
    ),
    "a test's subclass and a class that is asked for itself stand in for nothing": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n"
            "def use(a: A, b: B): ...\nuse(A(), B())\n",
            "test_a.py": "import a\nclass Mine(a.A):\n    def @@(self): ...\n",
        },
    ),
    "a keyword in code that seems unreachable": (
        "A.old",
        {
            "a.py": "import dataclasses\n@dataclasses.dataclass(init=False)\nclass A:\n    @@: int\n"
            "    def __init__(self, old): self.@@ = old\ndef f():\n    assert False\n    A(old=1)\n"
        },
    ),
    "a lookup by name on a variable": (
        "A.old",
        {
            "a.py": "class A:\n    @@ = 1\nclass B:\n    old = 2\n"
            'def f(a: A, b: B, x): getattr(a, "@@"), getattr(b, "old"), getattr(x, "??")\n'
        },
    ),
    "a lookup by name in a module that another import has loaded": (
        "app/cli.py#old",
        PACKAGE | {"b.py": 'import app\ngetattr(app.cli, "@@")\n'},
    ),
    "final generic classes": (
        "A.old",
        {
            "a.py": "from typing import Generic, TypeVar, final\nT = TypeVar('T')\n"
            "@final\nclass A(Generic[T]):\n    def @@(self): ...\n"
            "@final\nclass B(Generic[T]):\n    def old(self): ...\n"
            "SHARED = [B[int]()][0]\ndef f(a: A[int], b: B[int] | None): a.@@(), b and b.old(), SHARED.old()\n"
        },
    ),
    "a method is kept under its own name": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\n    def go(self):\n"
            "        old = self.@@\n        old(), self.@@()\n"
            "class B:\n    def __init__(self, a: A):\n        self.old = a.@@\n        self.old()\nold = A().@@\n",
            "b.py": "import a\nfrom a import old\na.old(), old(), a.A().@@()\ndef f(b: a.B): b.old()\n",
        },
    ),
    "a function is kept under its own name": (
        "a.py#old",
        {
            "a.py": "def @@(): ...\n@@ = (lambda f: f)(@@)\n@@()\n",
            "b.py": "import a\nold = a.@@\nclass K:\n    old = staticmethod(a.@@)\nK.old(), a.@@()\n",
            "c.py": "import b\nb.old()\n",
            "d.py": "try:\n    from a import @@\nexcept ImportError:\n    @@ = None\nprint(@@)\n@@()\n",
        },
    ),
    "a base that namedtuple makes": (
        "A.old",
        {
            "a.py": "from collections import namedtuple\nclass A:\n    def @@(self): ...\n"
            "class B(namedtuple('B', 'x')):\n    def old(self): ...\n"
        },
    ),
    "a document names a member that another class has too": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n",
            "a.rst": ".. automethod:: a.A.@@\n",
        },
    ),
    "what the callers pass": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n"
            "def ours(n, x): x.@@()\ndef onward(y): ours(1, x=y)\ndef theirs(x): x.old()\n"
            "def either(x): x.??()\ndef stored(x): x.??()\ndef uncalled(x): x.??()\n",
            "b.py": "from a import *\nonward(A()), ours(2, A()), theirs(B()), either(A()), either(B())\n"
            "stored(A()), map(stored, [])\n",
        },
    ),
    "a subclass makes something else": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\n"
            "class Maker:\n    def make(self): return A()\n    def only(self): return A()\n"
            "    def many(self): yield A()\n    def go(self):\n"
            "        self.make().??(), self.only().@@(), self.many().??()\n"
            "class Other(Maker):\n    def make(self): return B()\n"
        },
    ),
    "a module that is never a value": (
        "a.py#old",
        {"a.py": "def @@(): ...\n", "b.py": "import a\nclass B:\n    old = a.@@\ndef f(x): x[0].old()\n"},
    ),
    **{
        f"a module that is a value by {way}": (
            "a.py#old",
            {
                "a.py": "def @@(): ...\n",
                "heir.py": "from a import *\n",
                "b.py": "class B:\n    old = 1\ndef f(x): x[0].??()\n",
                "c.py": f"from b import f\n{way}\n",
            },
        )
        for way in ("import a; f([a])", "import a as m; f([m])", "import heir; f([heir])", "f([__import__(f())])")
    },
    "a keyword goes through a protocol": (
        "a.py:5#old",
        {
            "a.py": "from typing import Protocol\nclass P(Protocol):\n    def go(self, ??): ...\n"
            "class A:\n    def go(self, @@): ...\ndef f(p: P):\n    p.go(??=1)\n"
        },
    ),
    "a keyword may go to either class": (
        "a.py:2#old",
        {
            "a.py": "class A:\n    def go(self, @@): ...\nclass B:\n    def go(self, ??): return ??\n"
            "class C:\n    def go(self, old): ...\ndef f(x: A | B):\n    x.go(@@=1)\n"
        },
    ),
    "exports in one string": ("a.py#old", {"a.py": '__all__ = "f @@".split()\n@@ = f = 1\n'}),
    "a fixture's member has a declared class": (
        "A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\n"
            "class App:\n    def __init__(self, make):\n        self.part: A = make()\n",
            "test_a.py": "import pytest, a\n@pytest.fixture\ndef app(): return a.App(a.A)\n"
            "def test_a(app): app.part.@@()\n",
        },
    ),
    "a format that is filled from the variables": (
        "a.py#old",
        {
            "a.py": '@@ = 1\nx = ("%(@@)s " "old") % locals()\ny = "{@@!r}".format(**vars())\n'
            'def f(old): return "%(old)s" % locals()\n'
        },
    ),
    "a format that is kept elsewhere": (
        "a.py:2#old",
        {"a.py": 'T = "%(??)s"\ndef f(@@): return T % locals()\nU = "%%(old)s" % locals()\n'},
    ),
    "a keyword that makes a copy": (
        "a.py#A.old",
        {
            "a.py": "import dataclasses as d\n@d.dataclass\nclass A:\n    @@: int\n"
            "@d.dataclass\nclass B:\n    old: int\n"
            "d.replace(A(1), @@=2)\nd.replace(B(1), old=2)\ndef f(x): d.replace(x, ??=2)\n"
        },
    ),
    "a manual page": ("a.py#old", {"a.py": "def @@(): ...\n", "a.1": "Error(func=old, args=1)\n"}),
    "a variable holds one of two functions": (
        "a.py:1#old",
        {"a.py": "def f(@@): ...\ndef g(old): ...\ndef h(c):\n    step = f if c else g\n    step(??=1)\nf(@@=2)\n"},
    ),
    "a global of a script": (
        "a.py:2#old",
        {"a.py": 'if __name__ == "__main__":\n    @@ = 1\n    print(@@)\n', "b.py": "def f(x): x.old\n"},
    ),
    "a module that a call imports": (
        "a.py#old",
        {
            "a.py": "def @@(): ...\n",
            "b.py": "def old(): ...\n",
            "c.py": "from absent import importorskip\ndef f():\n"
            "    x, y, z = importorskip('a'), importorskip('b'), importorskip('numpy')\n    x.@@(), y.old(), z.old()\n",
        },
    ),
    "the slots of another class": (
        "a.py#A.old",
        {"a.py": "class A:\n    def @@(self): ...\nclass B:\n    __slots__ = ('old',)\n"},
    ),
    "a dotted path to another class's member": (
        "a.py#A.old",
        {"a.py": "class A:\n    def @@(self): ...\nclass B:\n    def old(self): ...\nHOOK = 'a.B.old'\n"},
    ),
    "a stub has a name of its own": (
        "a.py#old",
        {"a.py": "@@ = 1\n", "b.py": "x = 1\n", "b.pyi": "old = int\nx: old\n"},
    ),
    "a stub imports it where its source has another": (
        "a.py#old",
        {"a.py": "def @@(): ...\n", "b.py": "def old(): ...\n", "b.pyi": "from a import ??\n"},
    ),
    "a member of a package that is not installed": (
        "a.py#A.old",
        {
            "a.py": "class A:\n    def @@(self): ...\n",
            "b.py": "from unittest import mock\ntry:\n    import absent\nexcept ImportError:\n    absent = None\n"
            'absent.old\nmock.patch("absent.old")\n',
        },
    ),
    "a document asks its own objects, and Python's modules": (
        "a.py:1#old",
        {
            "a.py": "@@ = 1\nclass A:\n    old = 2\n",
            "tests/a.rst": ">>> import a, re\n>>> x = make()\n>>> x.old, (x + 1).old, re.old, a.@@, y.??\n",
        },
    ),
    "a stub has a type variable of its own": (
        "a.py#old",
        {
            "a.py": "@@ = 1\n",
            "b.py": "from lib import *\n",
            "b.pyi": "import typing as t\nold = t.TypeVar('T')\ndef f(x: old): ...\n",
        },
    ),
    "an example goes on after a backslash": (
        "a.py#A.old",
        {"a.py": 'import doctest\nclass A:\n    @@ = 1\ndef f():\n    """\n    >>> old = [1,\\\n    2]\n    """\n'},
    ),
    "an example has an empty line in a long string": (
        "a.py#old",
        {"a.py": "def @@(x):\n    \"\"\"\n    >>> s = '''\n    ...\n    ... a'''\n    >>> @@(s)\n    \"\"\"\n"},
    ),
    "a class tests the name that it is asked for": (
        "a.py#A.old",
        {
            "a.py": "class A:\n    @@ = 1\n    def __setattr__(self, name, value):\n"
            "        print(name == '??', name in ('x', '??'), 'old')\n"
            "        match name:\n            case '??': ...\n"
        },
    ),
    "a named tuple is pickled under its label": (
        "a.py#old",
        {"a.py": "from collections import namedtuple\n@@ = namedtuple('@@', 'x')\nother = namedtuple('old', 'x')\n"},
    ),
    "an example prints a class whose name is in lower case": (
        "a.py#old",
        {"a.py": 'import doctest\nclass @@:\n    """\n    >>> @@()\n    ??(1)\n    """\n'},
    ),
    "a program writes the file": (
        "a.py#old",
        {"a.py": "@@ = 1\n", "b.py": "open('a.py', 'w').write('?? = 1')\n", "c.py": "print('old = 1')\n"},
    ),
    "a class looks up its own slots": (
        "a.py#A.old",
        {"a.py": "class A:\n    def @@(self): ...\n    def f(self): [getattr(self, s) for s in self.__slots__]\n"},
    ),
    "a filter for warnings": ("a.py#old", {"a.py": "class @@: ...\n", "setup.cfg": "[x]\nfilters = ignore::a.@@\n"}),
    "code that does not parse": ("a.py#old", {"a.py": "def @@(): ...\n", "b.py": "def f(:\n    thing.??(\n"}),
}


def spelt(files, sure, unsure):
    return {path: text.replace("@@", sure).replace("??", unsure) for path, text in files.items()}


def left(answer):
    return [line.removeprefix("left: ") for line in answer.splitlines() if line.startswith("left: ")]


@pytest.mark.parametrize("case", CASES)
def test_a_rename_changes_what_is_proved_and_asks_about_the_rest(yard, case):
    target, files = CASES[case]
    yard.write(spelt(files, "old", "old"))
    if doubts := sum(text.count("??") for text in files.values()):
        assert f" {doubts} unconfirmed uses" in yard.refused("refactor", target=target, rename="new")
    answer = yard.refactor(target, rename="new", **({"unconfirmed": "rename"} if doubts else {}))
    assert {path: yard.text(path) for path in files} == spelt(files, "new", "new"), answer


def test_a_member_of_a_regular_expression_or_its_match_is_not_asked_about(yard):
    use = "import re\nWORD = re.compile('a')\ndef f(s: str):\n    found = WORD.search(s)\n    return found.start()\n"
    yard.write({"a.py": "class A:\n    start = search = 1\n", "b.py": use})
    yard.refactor("A.start", rename="first")
    yard.refactor("A.search", rename="query")
    assert yard.text("b.py") == use


def test_the_label_of_a_named_tuple_that_is_a_base_is_left_without_a_question(yard):
    yard.write({"a.py": "from collections import namedtuple\nclass TillRow(namedtuple('TillRow', 'x')): ...\n"})
    assert left(yard.refactor("TillRow", rename="Line"))[0].startswith("a.py:2 (in a string)")


@pytest.mark.parametrize("line", ["from decimal import Decimal", "import decimal"])
def test_the_fallback_for_a_library_is_renamed_and_the_librarys_name_is_not(yard, line):
    name = line.split()[-1]
    home = f"try:\n    {line}{{}}\nexcept ImportError:\n    {{}} = None\nprint({{}})\n"
    others = {"b.py": f"{line}\nprint({name})\n", "c.py": f"import a\nfrom a import {name}\nprint(a.{name})\n"}
    yard.write({"a.py": home.format("", name, name)} | others)
    assert "no new errors" in yard.refactor(f"a.py:4#{name}", rename="new")
    assert yard.text("a.py") == home.format(" as new", "new", "new")
    assert (yard.text("b.py"), yard.text("c.py")) == (others["b.py"], others["c.py"].replace(name, "new"))


def test_the_fallback_of_an_import_keeps_working(yard):
    use = "try:\n    from a import {}\nexcept ImportError:\n    from b import {}\n{}()\n"
    yard.write({"a.py": "def old(): ...\n", "b.py": "def old(): ...\n", "c.py": use.format("old", "old", "old")})
    yard.refactor("a.py#old", rename="new")
    assert yard.text("c.py") == use.format("new", "old as new", "new")


@pytest.mark.parametrize(
    ("target", "text", "why"),
    [
        (
            "V.visit_Name",
            'class V:\n    def visit(self, n):\n        return getattr(self, "visit_" + n)\n'
            "    def visit_Name(self): ...\n",
            "a.py:3 (a computed name that may be this one)",
        ),
        (
            "a.py#cmd_stop",
            'def cmd_stop(): ...\ndef run(word):\n    globals()[f"cmd_{word}"]()\n',
            "a.py:3 (a computed name that may be this one)",
        ),
        (
            "V.visit_Shop",
            "import ast\nclass V(ast.NodeVisitor):\n    def visit_Shop(self): ...\n",
            "a.py:2 (this base class calls methods by computed names)",
        ),
        (
            "a.py:3#dry_run",
            'import click\n@click.option("-n", "--dry-run")\ndef main(dry_run): ...\n',
            "a.py:2 (the decorator fills the parameter by this name)",
        ),
        (
            "V.add",
            "class V:\n    def go(self, verb):\n        getattr(self, verb.lower())()\n    def add(self): ...\n",
            "a.py:3 (a computed name that may be this one)",
        ),
        (
            "a.py:1#dry_run",
            'def run(dry_run): ...\ndef main(p):\n    p.add_argument("--dry-run")\n    run(**vars(p.parse_args()))\n',
            "a.py:3 (an option that may fill the parameter)",
        ),
        (
            "a.py:4#dry_run",
            'import click\nshared = click.option("--dry-run")\n@shared\ndef main(dry_run): ...\n'
            '@click.option("--dry-run")\ndef apart(dry_run): ...\n',
            "a.py:2 (an option that may fill the parameter)",
        ),
        (
            "V.on_add",
            'START = "on_"\nclass V:\n    def on_add(self): ...\ndef go(v, verb): getattr(v, START + verb)()\n',
            "a.py:1 (a computed name that may be this one)",
        ),
        (
            "V.onAdd",
            'class V:\n    def onAdd(self): ...\ndef name(verb): return "on" + verb\ngetattr(V(), name("Add"))\n',
            "a.py:3 (a computed name that may be this one)",
        ),
        (
            "V.add",
            "class V:\n    def go(self, verb): object.__getattribute__(self, verb)()\n    def add(self): ...\n",
            "a.py:2 (a computed name that may be this one)",
        ),
        (
            "Add",
            "class Add: ...\nclass V:\n    def go(self, n):\n        kind = type(n).__name__\n"
            '        getattr(self, f"on_{kind.lower()}")()\n    def on_add(self): ...\n',
            "a.py:6 (it may be chosen by the name of the class)",
        ),
        ("a.py:1#tmp_path", "def test_a(tmp_path): ...\n", "a.py:1 (pytest gives it a fixture"),
    ],
)
def test_a_name_that_is_reached_without_being_spelt_is_unconfirmed_with_the_reason(yard, target, text, why):
    yard.write({"a.py": text})
    assert why.partition(" ")[2] in yard.refused("refactor", target=target, rename="other")
    assert left(yard.refactor(target, rename="other", unconfirmed="rename"))[0].startswith(why)


def test_what_may_depend_on_a_name_is_left_without_a_question(yard):
    visitor = 'class V:\n    def visit(self, n):\n        getattr(self, f"visit_{n.kind}")\n'
    yard.write({"a.py": "class Add:\n    def fold(self): ...\n", "b.py": visitor + "    def visit_Add(self): ...\n"})
    yard.write({"c.py": 'def test_Add(): ...\ncode = compile("node.fold()", "", "exec")\n'})
    assert [line[:6] for line in left(yard.refactor("Add.fold", rename="merge"))] == ["c.py:2"]
    assert [line[:6] for line in left(yard.refactor("Add", rename="Plus"))] == ["b.py:4"]


def test_a_members_name_in_another_case_is_asked_about_or_left(yard):
    members = "import enum\nclass Op(enum.Enum):\n    ADD = 1\n    SUB = 2\n    MUL = 'mul'\nUSED = Op.SUB, Op.MUL\n"
    yard.write({"a.py": members, "b.py": "def is_sum(op):\n    return op.name.lower() == 'add'\nS = {'sub': '-'}\n"})
    assert "made from the name of the member" in yard.refused("refactor", target="Op.ADD", rename="PLUS")
    yard.refactor("Op.ADD", rename="PLUS", unconfirmed="rename")
    assert "== 'plus'" in yard.text("b.py")
    assert [line[:6] for line in left(yard.refactor("Op.SUB", rename="MINUS"))] == ["b.py:3"]
    assert not left(yard.refactor("Op.MUL", rename="TIMES"))


def test_what_an_example_prints_after_a_backslash_in_a_raw_docstring_is_no_code(yard):
    example = 'def f():\n    r"""\n    >>> print("total")  # C:\\\n    total\n    """\n'
    yard.write({"a.py": f"import doctest\ntotal = 1\n{example}"})
    yard.refactor("a.py#total", rename="amount", unconfirmed="skip")
    assert yard.text("a.py") == f"import doctest\namount = 1\n{example}"


def test_a_class_name_in_another_case_is_asked_about_or_left(yard):
    test = 'def is_sum(n):\n    return type(n).__name__.lower() == "{}"\n'
    yard.write({"a.py": "class Add: ...\nclass IfExp: ...\nclass Sub: ...\n", "b.py": test.format("add")})
    yard.write({"c.py": 'WIDTHS = {"if_exp": 3}\n'})
    yard.write({"d.py": "class Base:\n    def key(self): return type(self).__name__.upper()\nclass Heir(Base): ...\n"})
    assert "made from the name of the class" in yard.refused("refactor", target="Add", rename="Plus")
    yard.refactor("Add", rename="Plus", unconfirmed="rename")
    assert yard.text("b.py") == test.format("plus")
    assert [line[:6] for line in left(yard.refactor("IfExp", rename="Choice"))] == ["c.py:1"]
    assert [line[:6] for line in left(yard.refactor("Heir", rename="Child"))] == ["d.py:2"]
    assert not left(yard.refactor("Sub", rename="Minus"))


def test_a_lookup_of_any_name_is_left_for_a_function_that_nothing_else_reaches(yard):
    yard.write({"a.py": "def add(): ...\ndef used(): ...\ndef go(m, verb):\n    getattr(m, verb)(), used()\n"})
    assert left(yard.refactor("a.py#add", rename="plus"))[0].startswith("a.py:4 (a computed name")
    assert not left(yard.refactor("a.py#used", rename="kept"))


def test_a_module_that_looks_up_its_own_names_is_left(yard):
    lookups = "globals()[key] = globals()['other']\nprint(globals()[key] == 1)\n"
    yard.write({"a.py": f"Yo = other = 1\nkey = input()\n{lookups}"})
    assert [line[:23] for line in left(yard.refactor("a.py#Yo", rename="Yotta"))] == ["a.py:4 (a computed name"]


def test_what_a_documents_example_prints_follows_a_class_that_prints_its_name(yard):
    code = "class {0}:\n    def __repr__(self): return type(self).__name__ + '()'\n"
    manual = ">>> from a import {0}\n>>> {0}()\n{0}()\n"
    yard.write({"a.py": code.format("OpenTill"), "README.md": manual.format("OpenTill")})
    yard.write({"pytest.ini": "[pytest]\naddopts = --doctest-glob=README.md\n"})
    yard.refactor("OpenTill", rename="CashDesk")
    assert yard.text("README.md") == manual.format("CashDesk")


def test_the_message_of_a_failed_check_is_not_asked_about(yard):
    check = "def test(self, x):\n    self.assertEqual(x, {!r}, 'OpenTill() is wrong')\n"
    yard.write({"a.py": "class OpenTill: ...\n", "test_a.py": check.format("OpenTill()")})
    assert " 1 unconfirmed" in yard.refused("refactor", target="OpenTill", rename="CashDesk")


def test_a_lookup_in_an_enumeration_is_left_and_asked_about_if_the_name_is_written_in_another_case(yard):
    unit = "import enum\nclass Unit(enum.Enum):\n    DAYS = 1\n    HOURS = 2\ndef parse(text):\n"
    yard.write({"a.py": unit + "    return Unit[text.upper()]\nparse('days'), Unit.DAYS, Unit.HOURS\n"})
    assert "a computed name" in yard.refused("refactor", target="a.py#Unit.DAYS", rename="SUNS")
    assert left(yard.refactor("a.py#Unit.HOURS", rename="BELLS"))[0].startswith("a.py:6 (a computed name")


def test_a_listing_of_its_module_is_left_for_a_name_that_nothing_else_reaches(yard):
    yard.write({"a.py": "old = 1\n", "b.py": "import a\nprint(vars(a))\n"})
    assert left(yard.refactor("a.py#old", rename="new"))[0].startswith("b.py:2 (this may read any name")


def test_a_file_that_cannot_reach_a_parameter_is_not_pointed_to(yard):
    yard.write({"a.py": "def _f(value):\n    return value\n_f(value=1)\n", "far.py": 'ROW = {"value": 1}  # value\n'})
    yard.write({"far.json": '{"value": 1}\n'})
    answer = yard.refactor("a.py:1#value", rename="amount")
    assert "far." not in answer and answer.endswith("\nnothing left")


def test_prose_is_counted_by_file_and_changed_on_request(yard):
    docs = {"docs/a.rst": "A :class:`Till` rings.\n" * 80, "docs/b.rst": "Till\n" * 7}
    yard.write({"a.py": "class Till: ...\n"} | docs)
    answer = yard.refactor("Till", rename="Desk", dry_run=True)
    assert "87 mentions in comments and strings (docs/a.rst 80, docs/b.rst 7)" in answer and left(answer)
    assert yard.refactor("Till", rename="Desk", include=["docs/"]).endswith("\nnothing left")
    assert all(yard.text(name) == text.replace("Till", "Desk") for name, text in docs.items())


def test_include_picks_lines_positions_and_files_and_skips_the_rest(yard):
    loose = "def go(x, y):\n    x.{}(), y.{}()\n    x.{}()\n    y.{}()\n"
    yard.write({"a.py": "class A:\n    def old(self): ...\n", "c.py": "def go(x): x.old()\n"})
    yard.write({"b.py": loose.format(*["old"] * 4)})
    question = yard.refused("refactor", target="A.old", rename="new")
    assert "unconfirmed (the object's type is unknown):\nb.py\n  2: in go: x.old(), y.old()" in question
    assert "b.py:1, where there is no" in yard.refused("refactor", target="A.old", rename="new", include=["b.py:1"])
    answer = yard.refactor("A.old", rename="new", include=["b.py:2:16", "b.py:3", "c.py"])
    assert yard.text("b.py") == loose.format("old", "new", "new", "old") and "new" in yard.text("c.py")
    assert [line[:6] for line in left(answer)] == ["b.py:2", "b.py:4"] and "nothing left" not in answer


def test_a_keyword_of_the_language_is_no_use_of_a_member(yard):
    yard.write({"a.py": "class A:\n    type = 1\ntype B = A\n"})
    yard.refactor("A.type", rename="kind")
    assert yard.text("a.py") == "class A:\n    kind = 1\ntype B = A\n"


def test_a_with_clause_gives_no_alias(yard):
    yard.write({"a.py": "guard = open('x')\nwith (\n    guard as held,\n):\n    print(held)\n"})
    assert yard.agent.call("usages", target="guard").startswith("2 confirmed, 0 unconfirmed")


def test_a_type_alias_that_a_star_import_would_meet_is_a_clash(yard):
    yard.write({"a.py": "def old(): ...\n", "b.py": "from a import *\ntype new = int\n"})
    assert "new is already taken in that scope, at b.py:2" in yard.refused("refactor", target="a.py#old", rename="new")


def test_a_name_that_a_notebook_has_is_a_clash(yard):
    yard.write({"a.py": "def old(): ...\n", "b.ipynb": notebook(("code", "from a import old"), ("code", "new = 1"))})
    assert "new is already taken in that scope, at b.ipynb" in yard.refused("refactor", target="a.py#old", rename="new")


def test_with_no_server_all_code_is_unconfirmed_and_include_renames_it(yard):
    yard.write({"a.rb": "class Cart\n  def total; end # the total\nend\n", "b.rb": "def pay(c)\n  c.total\nend\n"})
    answer = yard.agent.call("usages", target="Cart.total")
    assert answer.startswith("1 confirmed, 1 unconfirmed in 2 files (not listed: 1 in comments and strings)")
    assert "2: in pay: c.total" in answer and "install" in answer
    assert "1 unconfirmed" in yard.refused("refactor", target="Cart.total", rename="sum")
    assert "may still be used" in yard.refused_edit({"target": "Cart.total", "delete": True})
    yard.refactor("Cart.total", rename="sum", include=["b.rb"])
    assert "def sum;" in yard.text("a.rb") and "c.sum" in yard.text("b.rb")


@pytest.mark.parametrize(
    ("case", "target"),
    [
        ("a stub declares it afresh", "old_/_gen.py#old"),
        ("a notebook", "app/cli.py#old"),
        ("Cython", "app/cli.py#old"),
        ("dotted paths", "app/cli.py#old"),
        ("a typed dictionary's key", "Row.old"),
        ("lookups by name", "A.old"),
    ],
)
def test_a_delete_is_refused_for_any_such_use(yard, case, target):
    yard.write(spelt(CASES[case][1], "old", "old"))
    assert re.search("(is still|may still be) used", yard.refused_edit({"target": target, "delete": True}))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_block_that_loses_its_last_statement_is_not_left_empty(yard, end):
    text = "class A:\n    if 1:\n        # why\n        def f(self): ...\nclass B:\n    g = 1\n\n    def h(self): ...\n"
    (yard.root / "a.py").write_bytes(text.replace("\n", end).encode())
    yard.edit(*({"target": f"a.py#{name}", "delete": True} for name in ("A.f", "B.g", "B.h")))
    assert (yard.root / "a.py").read_bytes().decode().split(end) == [
        *("class A:", "    if 1:", "        pass", "class B:", "    pass", "")
    ]


def test_a_decorator_may_be_the_only_use_of_what_is_deleted(yard):
    decorated = "@rules.register_rule(1)\nclass A: ...\n@rules.on\ndef b(): ...\n@dataclass\nclass C: ...\n"
    yard.write({"a.py": f"import rules\nfrom dataclasses import dataclass\n{decorated}"})
    assert "registered at a.py:3" in yard.refused_edit({"target": "a.py#A", "delete": True})
    assert yard.edit({"target": "a.py#C", "delete": True}).endswith("\nnothing left")
    assert "\nleft: a.py:5 (its decorator" in yard.edit({"target": "a.py#b", "delete": True})
    elsewhere = {"target": "b.py", "new": "import rules\n@rules.register_rule(1)\nclass A: ...\n"}
    assert yard.edit({"target": "a.py#A", "delete": True}, elsewhere).endswith("\nnothing left")


def test_an_undefined_word_in_another_file_is_pointed_out_and_not_asked_about(yard):
    yard.write({"a.py": "path = 1\n", "sample.py": "print(path)\n"})
    assert "left: sample.py:1" in yard.refactor("a.py#path", rename="place")
    assert yard.text("sample.py") == "print(path)\n"


def test_a_delete_is_judged_on_the_text_after_the_call(yard):
    yard.write({"a.py": "def f(): ...\n\n\ndef open(): ...\n\n\nopen()\n", "c.py": "from a import f\n\nf()\n"})
    delete, create = {"target": "a.py#f", "delete": True}, {"target": "b.py", "new": "def f(): ...\n"}
    rewrite = {"target": "c.py", "old": "from a", "new": "from b"}
    assert "c.py:1 from a import f" in yard.refused_edit(delete, create)
    assert "d.py (new text)" in yard.refused_edit(
        delete, create, rewrite, {"target": "d.py", "new": "import a\na.f()\n"}
    )
    assert "a.py:7 open()" in yard.refused_edit({"target": "a.py#open", "delete": True}, create)
    assert yard.edit(delete, create, rewrite).endswith("\nnothing left")


FRAGMENTS = {
    "py": [
        *("import m0", "from m0 import {n}", "from m0 import *", "{n}", "m0.{n}", "x.{n}", "f({n}={n})", "# {n} {n}"),
        *('"{n}"', 'f"{{{n}}} {n}"', "def {n}({n}): return {n}", "class C:\n    {n} = {n}", '{{"{n}": 1}}', "{n}s"),
        *('getattr(x, "{n}")', '"""\n>>> {n}\n{n}\n"""', "[{n} for {n} in {n}]", "def broken({n}", '"m0.{n}"', "é{n}"),
    ],
    "pyi": ["def {n}() -> None: ...", "{n}: int"],
    "js": ["function {n}() {{}}", "// {n}", '"m0", x.{n}'],
    "md": ["The `{n}`", "{n}-{n}"],
    "toml": ['{n} = "m0:{n}"', "# {n}"],
    "ipynb": [notebook(("code", "from m0 import NAME\nNAME"), ("markdown", "NAME"))],
}


@pytest.mark.parametrize("seed", range(6))
def test_the_four_counts_add_up_to_a_plain_word_search(yard, seed):
    chance, files = random.Random(seed), {}
    for number, kind in enumerate([*FRAGMENTS, "py", "py", "py"], 1):
        pieces = FRAGMENTS[kind] if kind == "ipynb" else chance.choices(FRAGMENTS[kind], k=chance.randint(1, 12))
        text = "\n".join(piece if kind == "ipynb" else piece.format(n="NAME") for piece in pieces)
        files[f"m{number}.{kind}"] = text.replace("NAME", "perch") + "\n"
    files["m0.py"] = "def perch(): ...\nclass K:\n    def perch(self, perch):\n        pass\ndef g():\n    perch = 1\n"
    yard.write(files)
    words = sum(len(re.findall(r"\bperch\b", text)) for text in files.values())
    for target in ("m0.py:1:5", "m0.py:3:9", "m0.py:3:21", "m0.py:6:5"):
        head = yard.agent.call("usages", target=target).partition("\n")[0]
        assert sum(map(int, re.findall(r"(\d+) (?!files?\b)", head))) == words, (target, head)


def test_a_method_that_a_base_requires_or_a_library_calls_is_not_deleted(yard):
    abstract = "import abc\nclass A(abc.ABC):\n    @abc.abstractmethod\n    def go(self): ...\n"
    yard.write({"a.py": abstract + "class B(A):\n    x = 1\n    def go(self): ...\n"})
    yard.write({"b.py": "import json\nclass E(json.JSONEncoder):\n    x = 1\n    def default(self, o): ...\n"})
    assert "a.py:4 def go" in yard.refused_edit({"target": "B.go", "delete": True})
    assert "whose code may call it" in yard.refused_edit({"target": "E.default", "delete": True})


PRINTED = 'type(self).__name__ + "(1)"'


@pytest.mark.parametrize(
    ("shown", "more", "expected"),
    [
        ('"Till(%d)" % 1', "", "Till(1)"),
        (PRINTED, "", "Desk(1)"),
        (PRINTED, 'print("a Till, then")\n', "Desk(1)"),
        (PRINTED, 'print("Till(%d)" % 2)\n', None),
        ("describe(self)", "", None),
        (PRINTED, "def f():\n    class Till: ...\n", None),
    ],
)
def test_text_that_a_test_expects_changes_if_only_the_name_of_the_class_can_make_it(yard, shown, more, expected):
    test = 'import a\ndef test(): assert repr(a.Till()) == "Till(1)"\n'
    yard.write({"a.py": f"class Till:\n    def __repr__(self): return {shown}\n", "b.py": more, "test_a.py": test})
    result = yard.agent.result("refactor", target="a.py:1#Till", rename="Desk")
    assert bool(result.get("isError")) == (not expected)
    assert f'== "{expected or "Till(1)"}"' in yard.text("test_a.py")


def test_what_an_example_prints_follows_the_class(yard):
    example = '    """\n    >>> Till()\n    Till(1)\n    """\n'
    text = f"import doctest\nclass Till:\n{example}    def __repr__(self): return {PRINTED}\n"
    yard.write({"a.py": text})
    yard.refactor("a.py#Till", rename="Desk")
    assert yard.text("a.py") == text.replace("Till", "Desk")


def test_an_expected_repr_is_neither_a_call_nor_an_import(yard):
    test = 'from a import Till\ndef test(): assert repr(Till(1, 2)) == "Till(1, 2)"\n'
    yard.write({"a.py": "class Till:\n    def __init__(self, x, y): ...\n", "test_a.py": test})
    yard.refactor("a.py#Till.__init__", signature="(self, y, x)")
    yard.refactor("a.py#Till", move_to="b.py")
    assert yard.text("test_a.py") == test.replace("from a", "from b").replace("(Till(1, 2))", "(Till(2, 1))")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", 'name = "CashDesk"\n'),
        ("make.bat", "set PROJECT=CashDesk\n"),
        ("CITATION.cff", "title: CashDesk\n"),
        ("notes/a.yaml", 'fixes:\n  - |\n    It takes `list["CashDesk"]`\n'),
        ("b.py", "class Proxy:\n    def __getattr__(self, name): return self.table[name]\nt = {'tally': 1}\n"),
    ],
)
def test_a_word_that_nothing_can_look_up_is_not_asked_about(yard, path, text):
    yard.write({"a.py": "class CashDesk: ...\ntally = 1\n", path: text})
    yard.refactor("a.py#CashDesk", rename="Till")
    yard.refactor("a.py#tally", rename="total")
    assert yard.text(path) == text


def test_a_path_into_a_library_and_a_line_of_generated_code_are_not_asked_about(yard):
    index = 'Search.setIndex({"a": 1, ' + "x: 1, " * 400 + "TillRoll: 2})\n"
    yard.write({"a.py": "import paper\nclass TillRoll: ...\n", "conf.py": 'KNOWN = ["paper.rolls.TillRoll"]\n'})
    yard.write({"index.js": index})
    assert [line[:10] for line in left(yard.refactor("a.py#TillRoll", rename="Roll"))] == ["index.js:1"]


JOINED = "        name = '_' + a + '_' + b.replace('-', '_')\n        getattr(self, name)()\n"


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("A._size", "class A:\n    _size = 1\n    def get(self, key='size'): return getattr(self, f'_{key}')\n"),
        ("A._on_add", "class A:\n    def _on_add(self): ...\n    def go(self, a, b):\n" + JOINED),
        ("A.on_add", "class A:\n    def on_add(self): ...\n    def go(self, o): getattr(self, o.get('verb'))()\n"),
        ("OLD_SIZE", "OLD_SIZE = 1\ndef __getattr__(name): return globals()[f'OLD_{name}']\n"),
    ],
)
def test_a_value_whose_name_is_a_fixed_start_and_a_computed_rest_is_asked_about(yard, target, text):
    yard.write({"a.py": text})
    assert "a computed name that may be this one" in yard.refused("refactor", target=target, rename="_new")


def test_a_generated_file_that_changes_is_pointed_out(yard):
    yard.write({"a.py": "old = 1\n", "b.py": "# Generated by a tool. Do not edit.\nfrom a import old\n"})
    answer = yard.refactor("a.py#old", rename="new")
    assert [line[:17] for line in left(answer)] == ["b.py:1 (generated"] and "nothing left" not in answer


@pytest.mark.parametrize("change", [{"rename": "run"}, {"move_to": "app/other.py"}])
def test_an_installed_copy_of_an_entry_point_that_changes_is_pointed_out(yard, change):
    yard.write({"app/__init__.py": "", "app/cli.py": "def main(): ...\n", ".gitignore": "*.egg-info\n"})
    yard.write({"pyproject.toml": '[project.scripts]\ns = "app.cli:main"\n'})
    assert yard.refactor("app/cli.py#main", dry_run=True, **change).endswith("nothing left")
    yard.write({"app.egg-info/entry_points.txt": "[console_scripts]\ns = app.cli:main\n"})
    assert "left: app.egg-info/entry_points.txt:1 (it has the old" in yard.refactor("app/cli.py#main", **change)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("class Till: ...\nALL = {key: each for key, each in globals().items()}\n", "goes through the names"),
        ("class Base:\n    def __init_subclass__(cls): ...\nclass Till(Base): ...\n", "may keep its subclasses"),
    ],
)
def test_a_class_that_may_be_found_without_its_name_is_pointed_out(yard, text, words):
    yard.write({"a.py": text})
    assert words in yard.refactor("a.py#Till", rename="Desk")
    assert words in yard.edit({"target": "a.py#Desk", "delete": True})


def test_a_global_that_is_declared_for_type_checkers_and_made_by_its_name_is_asked_about(yard):
    enum = "import enum, typing\n@enum.global_enum\nclass State(enum.Enum):\n    OPEN = 1\n"
    yard.write({"a.py": enum + "if typing.TYPE_CHECKING:\n    OPEN = State.OPEN\n"})
    assert "declared for type checkers" in yard.refused("refactor", target="a.py:6:5", rename="NEW")
    assert "a global of each member's name" in yard.refused("refactor", target="State.OPEN", rename="NEW")


def test_a_global_that_only_sometimes_hides_a_builtin_is_asked_about(yard):
    yard.write({"a.py": "try:\n    str = basestring\nexcept NameError:\n    pass\nprint(str)\n"})
    assert "the name means Python's own" in yard.refused("refactor", target="a.py:2#str", rename="text")


def test_a_document_takes_the_project_as_imported_for_a_name_that_is_no_ordinary_word(yard):
    yard.write({"app/__init__.py": "class Till: ...\ndef get(): ...\n", "tests/a.rst": ">>> app.Till(), app.get()\n"})
    yard.refactor("app/__init__.py#Till", rename="Desk")
    assert yard.text("tests/a.rst") == ">>> app.Desk(), app.get()\n"
    assert "1 unconfirmed" in yard.refused("refactor", target="app/__init__.py#get", rename="fetch")


def test_a_member_whose_value_is_its_name_is_asked_about(yard):
    yard.write({"a.py": "import enum\nclass State(enum.StrEnum):\n    OPEN = enum.auto()\n"})
    assert "its value is made from its name" in yard.refused("refactor", target="State.OPEN", rename="NEW")


def test_a_keyword_to_a_base_that_allocates_the_class_is_asked_about(yard):
    base = "class Node:\n    def __new__(cls, *args, **kwargs): return object.__new__(Leaf)\n"
    yard.write({"a.py": f"{base}class Leaf(Node):\n    def __init__(self, uri=None): ...\nNode(uri=1)\n"})
    assert "5: Node(uri=1)" in yard.refused("refactor", target="a.py:4#uri", rename="url")
