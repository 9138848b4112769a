"""An object with no type is traced to where it is made, and its member is renamed only if that proves it ours.

`@@` marks where the name has to change, `??` where the rename has to ask, and `old` where it must not.
"""

import random
import re
import subprocess
import sys

import pytest

CLASSES = """\
class A:
    def @@(self): return "A"
    def again(self): return type(self)()
    def same(self):
        result = self
        return result
class B:
    def old(self): return "B"
    def again(self): return self.__class__()
"""
MAKERS = "from a import A, B\ndef make_a(): return A()\ndef make_b(): return B()\n"

USES = {
    "a chain of calls": "make_a().again().same().@@()\nmake_b().again().old()\n",
    "a variable that is used again": "def f():\n    x = make_a()\n    x.@@()\n    x = make_b()\n    x.old()\n",
    "a variable that a branch changes": "def f(c):\n    x = make_a()\n    if c: x = make_b()\n    x.??()\n",
    "one that a loop changes": "def f(c):\n    x = make_a()\n    while c:\n        x.??()\n        x = make_b()\n",
    "a variable that is made in each turn": "def f(c):\n    while c:\n        x = make_a()\n        x.@@()\n"
    "        x = make_b()\n",
    "a variable that an inner function reads": "def f():\n    x = make_a()\n    g = lambda: x.??()\n    x = make_b()\n",
    "a variable that an inner function sets": "def f():\n    x = make_a()\n    def g():\n        nonlocal x\n"
    "        x = make_b()\n    g()\n    x.??()\n",
    "a tuple": "def both(): return make_a(), make_b()\ndef f():\n    x, y = both()\n    x.@@(), y.old()\n"
    "both()[0].@@()\n",
    "a record": "from collections import namedtuple\nPair = namedtuple('Pair', 'x y')\n"
    "def both(): return Pair(make_a(), y=make_b())\nboth().x.@@(), both().y.old()\n",
    "a record with no name": "from collections import namedtuple\n"
    "def both(): return namedtuple('Pair', ('x', 'y'))(make_a(), make_b())\ndef one(): return both().x\none().@@()\n",
    "a mixin of another class": "class M:\n    def go(self): self.old()\nclass C(M):\n    def old(self): ...\n",
    "a member that is set from outside": "class C:\n    def __init__(self): self.x = make_a()\n"
    "    def go(self): self.x.??()\ndef f(c): c.x = make_b()\n",
    "a tuple that holds itself": "def f(): return (f()[0],)\nf()[0].??()\n",
    "a member that is set again": "class C:\n    def __init__(self, x): self.x = x\n    def use(self, x): self.x = x\n"
    "    def go(self): self.x.??()\nC(make_a()).use(make_b())\n",
    "a global set again": "x = make_a()\ndef use(y):\n    global x\n    x = y\nuse(make_b())\ndef f(): x.??()\n",
    "a member that any keyword may set": "class C:\n    def __init__(self, **more):\n        self.x = make_a()\n"
    "        self.__dict__.update(more)\n    def go(self): self.x.??()\n",
    "a method of a mixin": "class C:\n    def part(self): return make_a()\n    def go(self): self.part().??()\n"
    "class M:\n    def part(self): return make_b()\nclass D(M, C): ...\n",
    "a method that is called by a computed name": "class C:\n    def on_put(self, x): x.??()\n"
    "    def go(self, kind): getattr(self, 'on_' + kind)(make_b())\nC().on_put(make_a())\n",
    "a default": "def f(x=make_a()): x.@@()\nf()\ndef g(x=make_a()): x.??()\ng(make_b())\n",
    "a constructor's argument": "class C:\n    def __init__(self, x): self.x = x\n    def go(self): self.x.@@()\n"
    "C(make_a())\n",
    "a constructor that a subclass calls": "class C:\n    def __init__(self, x): self.x = x\n"
    "    def go(self): self.x.??()\nclass D(C): ...\nC(make_a())\nD(make_b())\n",
    "an argument that is spread": "def f(x): x.??()\nf(make_a())\nf(*[make_b()])\n",
    "a function that is named like a builtin's method": "def update(x): return x\nupdate(make_a()).@@()\n"
    "set().update(range(2))\n",
    "a class that an attribute holds": "class K(A):\n    def __init__(self): ...\nclass C:\n    kind = K\n"
    "    def make(self): return self.kind()\nC().make().@@()\n",
    "a function that is passed on": "def f(x): x.??()\nf(make_a())\nmap(f, [])\n",
    "a method that a subclass overrides": "class C:\n    def part(self): return make_a()\n"
    "    def go(self): self.part().??()\nclass D(C):\n    def part(self): return make_b()\n",
    "a property": "class C:\n    @property\n    def part(self): return make_a()\nC().part.@@()\n",
    "a `with` statement": "class C:\n    def __enter__(self): return make_a()\n    def __exit__(self, *_): ...\n"
    "def f():\n    with C() as x: x.@@()\n",
    "a generator": "def each(): yield make_a()\ndef f(): (lambda g: g)(each()).??()\n",
    "a generator's items": "def each():\n    yield make_a()\n    yield from (make_a(),)\n"
    "def f():\n    for x in each(): x.@@()\n",
    "a generator of both": "def each():\n    yield make_a()\n    yield from (make_b(),)\n"
    "def f():\n    for x in each(): x.??()\n",
    "an iterator": "class C:\n    def __iter__(self): return self\n    def __next__(self): return make_a()\n"
    "    def __aiter__(self): return self\n    async def __anext__(self): return make_b()\n"
    "async def f():\n    for x in C(): x.@@()\n    async for y in C(): y.old()\n",
    "a coroutine": "async def get(): return make_a()\nasync def f(): (await get()).@@()\n",
    "a context manager": "import contextlib\n@contextlib.contextmanager\ndef opened(): yield make_a()\n"
    "def f():\n    with opened() as x: x.@@()\n",
    "an operator": "class C:\n    def __add__(self, _): return make_a()\n"
    "    def __getitem__(self, _): return make_b()\n(C() + 1).@@(), C()[0].old()\n",
    "a list, to which anyone may add": "def some(): return [make_a()]\ndef f():\n    for x in some(): x.??()\n",
    "a value that is made from itself": "def f(c):\n    x = make_a()\n    while c: x = x.again()\n    x.@@()\n",
    "one that becomes another's": "class C:\n    def on(self): return D()\n    def old(self): ...\n"
    "class D(A):\n    def on(self): return C()\ndef f(x): return x.on() if x else f(x.on())\nf(C()).??()\n",
    "a constructor that is called by its kin": "class C:\n    def __init__(self, x): self.x = x\n"
    "    def go(self): self.x.@@()\n    def more(self): return type(self)(self.x)\n"
    "class D(C):\n    def __init__(self): C.__init__(self, make_a())\nclass E(C): ...\nE(make_a())\n",
    "one that `super` gives another": "class C:\n    def __init__(self, x): self.x = x\n    def go(self): self.x.??()\n"
    "class D(C):\n    def __init__(self): super().__init__(make_b())\nC(make_a())\n",
    "a method that an unknown object is given": "class C:\n    def put(self, x): x.??()\nC().put(make_a())\n"
    "def f(c): c.put(make_b())\n",
    "a member that is set in a tuple": "class C:\n    def __init__(self): self.x = make_a()\n"
    "    def go(self): self.x.??()\ndef f(c): c.x, c.y = make_b(), 1\n",
    "a member that is set to ours from outside": "class C:\n    x = None\n    def go(self): self.x.@@()\n"
    "def f(c): c.x = make_a()\n",
    "a class whose call gives another": "class C(A):\n    def __new__(cls): return make_b()\ndef get(): return C()\n"
    "get().??()\n",
    "a command line": "import argparse\ndef parse(given): return argparse.ArgumentParser().parse_args(given)\n"
    "parse([]).old\n",
    "an object that is called": "class C:\n    def __call__(self): return make_a()\nC()().@@()\n",
    "a fixture's parameters": "import pytest\n@pytest.fixture(params=[A, A])\ndef kind(request): return request.param\n"
    "def test_a(kind, tmp_path):\n    kind().@@()\n    (tmp_path / 'x').old\n",
    "an annotated tuple": "def both() -> tuple[A, list[B]]: ...\ndef get(): return both()\n"
    "def f():\n    x, more = get()\n    x.@@(), more[0].old()\n",
    "a class that a decorator is handed": "def keep(c): return c\n@keep\nclass C:\n    def __init__(self, x): x.??()\n"
    "C(make_a())\n",
    "one that is found among subclasses": "class M: ...\nclass C(M):\n    def __init__(self, x): x.??()\nC(make_a())\n"
    "[kind(make_b()) for kind in M.__subclasses__()]\n",
    "a method that a base calls by any name": "class M:\n    def go(self, name): getattr(self, name)(make_b())\n"
    "class C(M):\n    def put(self, x): x.??()\nC().put(make_a())\n",
    "an object that returns itself": "class M:\n    def on(self): return self\nclass C(M, A): ...\nclass D(M, B): ...\n"
    "def f(x): x.on().??()\nf(C()), f(D())\n",
    "inner functions of one name": "def f():\n    def g(x): x.@@()\n    g(make_a())\n"
    "def h():\n    def g(x): x.old()\n    g(make_b())\n",
    "a mock": "from unittest import mock\ndef fake(): return mock.Mock()\nfake().??()\n",
    "a mock of a class": "from unittest import mock\ndef fake(): return mock.Mock(spec=A), mock.create_autospec(B)\n"
    "fake()[0].@@(), fake()[1].old()\n",
    "a copy by pickle": "import json, pickle\npickle.loads(pickle.dumps(make_a())).@@()\n"
    "json.loads(json.dumps(make_a())).??()\n",
    "an object that is only allocated": "def bare(kind): return object.__new__(kind)\nbare(A).@@()\n",
    "a lambda that is a property": "class C(A):\n    size = property(lambda self: self.@@())\n"
    "    keys = sorted([], key=lambda self: self.??())\nclass D(B):\n    size = property(fget=lambda it: it.old())\n",
    "an example": 'def f():\n    """\n    >>> x = make_a().again()\n    >>> x.@@()\n    >>> from a import B as C\n'
    '    >>> x = C()\n    >>> x.old(), y.??()\n    """\n',
}


def spelt(files, name, new):
    return {path: text.replace("old", name).replace("@@", new).replace("??", name) for path, text in files.items()}


def rename(yard, files, target="a.py#A.old", name="old"):
    yard.write(spelt(files, name, name))
    if doubts := sum(text.count("??") for text in files.values()):
        assert f" {doubts} unconfirmed uses" in yard.refused("refactor", target=target, rename="new")
    answer = yard.refactor(target, rename="new", **({"unconfirmed": "skip"} if doubts else {}))
    assert {path: yard.text(path) for path in files} == spelt(files, name, "new"), answer
    return answer


@pytest.mark.parametrize("case", USES)
def test_a_member_is_renamed_where_every_way_leads_to_its_class(yard, case):
    rename(yard, {"a.py": CLASSES, "b.py": MAKERS + USES[case], "pytest.ini": "[pytest]\naddopts = --doctest-modules"})


@pytest.mark.parametrize(("rival", "mark"), [("", "@@"), ("class B(Base):\n    def old(self): ...\n", "??")])
def test_a_bases_object_has_the_member_that_only_one_subclass_has(yard, rival, mark):
    classes = "class Base: ...\nclass A(Base):\n    def @@(self): ...\n"
    rename(yard, {"a.py": f"{classes}{rival}def f(x: Base): x.{mark}()\n"})


@pytest.mark.parametrize("target", ["A.old", "B.old"])
@pytest.mark.parametrize(
    "use",
    [
        "class C:\n    def __init__(self, x=None): self.x = x or A()\n    def go(self): self.x.old()\nC(B())\n",
        "def f(kind=A): kind().old()\nf(B)\n",
        "class C:\n    kind = A\n    def go(self): self.kind().old()\nclass D(C):\n    kind = B\n",
        "class C:\n    kind = A\n    def go(self):\n        x = self.kind()\n        x.old()\n"
        "class D(C):\n    kind = B\n",
        "KINDS = {'a': A}\ndef put(kind): KINDS['b'] = kind\ndef f(key): KINDS[key]().old()\nput(B)\n",
        "class C:\n    def __init__(self): self.all = [A()]\n    def go(self): [x.old() for x in self.all]\n"
        "C().all.append(B())\n",
    ],
)
def test_an_object_that_the_server_takes_for_its_default_ties_the_other_class_too(yard, use, target):
    files = {"a.py": CLASSES.replace("@@", "old") + use}
    yard.write(files)
    assert "may mean this one too" in yard.refused("refactor", target=target, rename="new")
    yard.refactor(target, rename="new", unconfirmed="rename")
    assert yard.text("a.py") == files["a.py"].replace("old", "new")


@pytest.mark.parametrize("target", ["A.old", "B.old"])
def test_an_object_that_is_only_partly_known_is_pointed_out(yard, target):
    yard.write({"a.py": CLASSES.replace("@@", "old") + "def f(o): (o.get('x') or A()).old()\n"})
    assert "\nleft: a.py:10 (the object may be of more than one class" in yard.refactor(target, rename="new")


@pytest.mark.parametrize(
    "use",
    [
        "class C:\n    def __init__(self, **more):\n        self.x = A()\n"
        "        for key in more: setattr(self, key, more[key])\n    def go(self): self.x.old()\n",
        "class C(A):\n    def __eq__(self, other): return other.old()\n",
    ],
)
@pytest.mark.parametrize("target", ["A.old", "B.old"])
def test_an_object_in_whose_place_another_may_be_slipped_is_pointed_out(yard, use, target):
    yard.write({"a.py": CLASSES.replace("@@", "old") + use})
    assert "(the object may be of more than one class" in yard.refactor(target, rename="new")


def test_the_uses_that_are_too_many_to_trace_are_pointed_out(yard):
    vague = "".join(f"def f{number}(o): (o or A()).old()\n" for number in range(45))
    yard.write({"a.py": CLASSES.replace("@@", "old"), "b.py": "from a import A\n" + vague})
    assert ", and 29 more" in yard.refactor("A.old", rename="new", dry_run=True).splitlines()[-1]
    yard.write({"b.py": "from a import A\n" + "A().old()\n" * 502})
    assert "left: b.py:502 (the objects of 2 uses from here on" in yard.refactor("A.old", rename="new", dry_run=True)


ALONE = "class A:\n    def @@(self): ...\ndef make(): return A()\n"


@pytest.mark.parametrize(
    "use",
    [
        "def some():\n    all = found = []\n    found.append(make())\n    return all\n"
        "def f():\n    for _, x in enumerate(sorted(some())): x.@@()\n",
        "class C:\n    def __init__(self): self.table = {}\n    def put(self, x): self.table['k'] = x\n"
        "    def go(self): return [x.@@() for _, x in self.table.items()]\nC().put(make())\n",
        "def f(x): x.@@()\nf(make())\nmap(f, input())\n",
        "class C:\n    def __init__(self, x): x.@@()\nclass D:\n    kind = C\n    def go(self): self.kind(make())\n",
    ],
)
def test_a_member_that_no_other_class_has_is_renamed_and_pointed_out_where_our_object_is_seen(yard, use):
    assert "(A gets here, but not all else that does can be traced)" in rename(yard, {"a.py": ALONE + use})


@pytest.mark.parametrize(
    "use",
    [
        "def f(x): x.??()\n",
        "class Bag(dict):\n    def __getattr__(self, key): return self[key]\ndef f(x): x.??()\nf(make())\nf(Bag())\n",
        "class Bag(dict):\n    def __getattr__(self, key): return self[key]\ndef f(x): x.??()\nf(make())\n"
        "map(f, [Bag({'old': 1})])\n",
        "import pathlib\ndef f(all): [x.??() for x in all]\nf([make()])\nf(pathlib.Path().glob('*'))\n",
        "import absent\ndef f(x): x.??()\nf(make()), f(absent.client())\n",
        "import argparse\ndef f(x): x.??()\nf(make())\nf(argparse.Namespace())\n",
    ],
)
def test_that_no_other_class_has_the_member_is_no_proof(yard, use):
    rename(yard, {"a.py": ALONE + use})


def test_an_object_whose_type_is_tested_is_what_the_server_says(yard):
    use = "def f(x):\n    if isinstance(x, A): x.@@()\n    if isinstance(x, B): x.old()\nf(A()), f(B())\n"
    assert rename(yard, {"a.py": CLASSES + use}).endswith("nothing left")


@pytest.mark.parametrize("default", ["logging.getLogger()", "Log()"])
def test_an_object_that_may_be_ours_or_a_librarys_stops_a_rename_and_a_delete(yard, default):
    app = f"class App:\n    def __init__(self, log=None): self.log = log or {default}\n"
    use = "    def run(self): self.log.info('x')\nApp(Log()), App(logging.getLogger())\n"
    yard.write({"a.py": "import logging\nclass Log:\n    def info(self, text): ...\n" + app + use})
    assert "may be ours or a library's" in yard.refused("refactor", target="Log.info", rename="note")
    assert "may still be used" in yard.refused_edit({"target": "Log.info", "delete": True})


def test_a_call_on_a_union_of_our_class_and_a_librarys_stops_a_rename(yard):
    ours = "from configparser import ConfigParser\nclass Updater:\n    def read_string(self, text): ...\n"
    yard.write({"a.py": ours + "for kind in (ConfigParser, Updater):\n    kind().read_string('')\n"})
    assert "may be ours or a library's" in yard.refused("refactor", target="Updater.read_string", rename="parse")


FIXTURE = "@pytest.fixture{}\ndef {}(): return make_{}()\n"


@pytest.mark.parametrize(
    ("shared", "tests"),
    [
        ("", "class TestB:\n    @pytest.fixture\n    def x(self): return make_b()\ndef test_a(x): x.@@()\n"),
        ("", FIXTURE.format("(name='x')", "other", "b") + "def test_a(x): x.??()\n"),
        ("", "pytestmark = pytest.mark.parametrize('x', [make_b()])\ndef test_a(x): x.??()\n"),
        ("@pytest.fixture\ndef y(x): x.??()\n", "@pytest.mark.parametrize('x', [make_b()])\ndef test_a(y): ...\n"),
        ("", "from elsewhere import x\ndef test_a(x): x.??()\n"),
        ("@pytest.fixture\ndef y(x): x.??()\n", FIXTURE.format("", "x", "b")),
    ],
)
def test_a_shared_fixture_counts_unless_a_test_may_get_another(yard, shared, tests):
    head = MAKERS + "import pytest\n"
    rename(
        yard, {"a.py": CLASSES, "conftest.py": head + FIXTURE.format("", "x", "a") + shared, "test_a.py": head + tests}
    )


def test_an_example_that_nothing_runs_is_pointed_out_and_not_asked_about(yard):
    answer = rename(yard, {"a.py": CLASSES, "b.py": '"""\n>>> y.old()\n"""\n'})
    assert "\nleft: b.py:2 (in an example)" in answer


def test_a_fixture_is_that_of_the_tests_own_class_and_may_be_given_parameters(yard):
    tests = (
        "import pytest\n@pytest.fixture\ndef x(): return make_b()\n"
        "class TestA:\n    @pytest.fixture\n    def x(self): return make_a()\n"
        "    @pytest.mark.parametrize('x', [1], indirect=True)\n    def test_a(self, x): x.@@()\n"
    )
    rename(yard, {"a.py": CLASSES, "test_a.py": MAKERS + tests})


def test_a_function_is_not_taken_for_the_method_of_a_builtin_unless_its_module_may_be_the_object(yard):
    files = {"a.py": "def @@(): ...\n@@()\n", "b.py": "def f(x): x.old()\n"}
    assert rename(yard, files, "a.py#join", "join").endswith("nothing left")
    files["c.py"] = "import importlib\n" + "load = importlib.import_module\n"
    assert "\nleft: b.py:1 (only if the object is a module" in rename(yard, files, "a.py#join", "join")
    files["c.py"] += "load(input()).??()\n"
    rename(yard, files, "a.py#join", "join")
    rename(yard, files | {"b.py": "import a\ndef f(x): x.??()\nmap(f, [a])\n"}, "a.py#join", "join")


STATEMENTS = [
    *("{x} = make_a()", "{x} = make_b()", "{x} = {y}", "{x} = {y}.again()", "{x}, {y} = {y}, {x}", "{x} = {y} or {x}"),
    *("{x} = keep({y})", "{x} = ({x}, {y})[1]", "print({x}.old())", "print({x}.old())"),
]
BLOCKS = ["if flag:", "for _ in range(2):", "if not flag:"]


def statements(draw, depth):
    for _ in range(draw.randint(2, 4)):
        if depth < 3 and draw.random() < 0.3:
            yield "    " * depth + draw.choice(BLOCKS)
            yield from statements(draw, depth + 1)
        else:
            yield "    " * depth + draw.choice(STATEMENTS).format(x=draw.choice("pq"), y=draw.choice("pq"))


@pytest.mark.parametrize("seed", range(30))
def test_a_rename_that_does_not_ask_leaves_a_program_as_it_was(yard, seed):
    """Python is the judge. Each hit that is asked about is taken out first."""
    draw = random.Random(seed)
    body = ["    p, q = make_a(), make_b()", *statements(draw, 1), "    print(p.old())"]
    lines = [*MAKERS.splitlines(), "def keep(x): return x", "def f(flag):", *body, "f(True), f(False)"]
    yard.write({"a.py": CLASSES.replace("@@", "old"), "b.py": "\n".join(lines) + "\n"})
    answer = yard.refactor("a.py#A.old", rename="new", unconfirmed="skip", dry_run=True)
    for number in re.findall(r"^left: b.py:(\d+)", answer, re.MULTILINE):
        lines[int(number) - 1] = lines[int(number) - 1].replace(".old()", " is None")
    yard.write({"b.py": "\n".join(lines) + "\n"})
    command = [sys.executable, "-B", "b.py"]
    before = subprocess.check_output(command, cwd=yard.root)
    yard.refactor("a.py#A.old", rename="new")
    assert subprocess.check_output(command, cwd=yard.root) == before
