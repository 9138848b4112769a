"""A function gets new parameters, and each call is rewritten, asked about, or left because it still fits.

In a case `«old¦new»` marks what changes, and `#?` a line that has to be asked about.
"""

import random
import re
import subprocess
import sys

import pytest

from tests.support.editors import Editor
from tests.support.programs import need

CHANGE = re.compile(r"«(.*?)¦(.*?)»", re.DOTALL)
TSCONFIG = {"tsconfig.json": '{"compilerOptions": {"strict": true, "noEmit": true, "target": "es2022"}}'}
GO_MOD = {"go.mod": "module example.com/m\n\ngo 1.21\n"}


def side(files, number):
    return {name: CHANGE.sub(lambda found: found[number], text) for name, text in files.items()}


def case(target, signature, text="", values=None, **files):
    files = {name.replace("__", "/").replace("_", "."): content for name, content in files.items()}
    return target, {"signature": signature, "values": values or {}}, ({"a.py": text} if text else {}) | files


PYTHON = {
    "a new parameter and keywords only": case(
        "a.py#wrap",
        "(text, *, width: int = 80, tabs)",
        "def wrap(«text, width: int = 80¦text, *, width: int = 80, tabs»): ...\n"
        "wrap(«'a'¦'a', tabs=8»)\nwrap(«'a', 3¦'a', width=3, tabs=8»)\n"
        "wrap(«width=3, text='a'¦width=3, text='a', tabs=8»)\n",
        {"tabs": "8"},
        b_py="import a\nfrom a import wrap as w\n__all__ = ['w']\nw(«'b'¦'b', tabs=8»)\na.wrap(«'c'¦'c', tabs=8»)\n",
        a_pyi="def wrap(«text: str, width: int = ...¦text: str, *, width: int = ..., tabs») -> None: ...\n",
    ),
    "a test's runner makes the call": case(
        "a.py#A.m",
        "(self, b, a)",
        "class A:\n    def m(«self, a, b¦self, b, a»): ...\n",
        b_py="import a, unittest\ndef test(t: unittest.TestCase):\n    t.assertRaises(OSError, a.A().m, «1, 2¦2, 1»)\n"
        "    t.assertRaisesRegex(OSError, 'x', a.A.m, a.A(), «1, 2¦2, 1»)\n    t.assertEqual(a.A.m, a.A.m)\n",
    ),
    "aliases": case(
        "a.py#f",
        "(b, a)",
        "def f(«a, b¦b, a»): ...\ng = f\ndef h():\n    local = g\n    local(«1, 2¦2, 1»)\n",
        b_py="from a import g\ng(«3, 4¦4, 3»)\n",
    ),
    "a method's other name in its class": case(
        "A.m",
        "(b, a)",
        "class A:\n    def m(«self, a, b¦self, b, a»): ...\n    n = m\n"
        "class B(A):\n    def n(«self, a, b¦self, b, a»): ...\nA().n(«1, 2¦2, 1»)\nA.n(A(), «1, 2¦2, 1»)\n",
    ),
    "a class on the path to a patched member": case(
        "A",
        "(b, a)",
        "class A:\n    def __init__(«self, a, b¦self, b, a»): ...\n    def m(self): ...\nA(«1, 2¦2, 1»)\n",
        b_py="from unittest.mock import patch\npatch('a.A.m')\n",
    ),
    "a class whose name chooses a method": case(
        "Add",
        "(b, a)",
        "class Add:\n    def __init__(«self, a, b¦self, b, a»): ...\nclass V:\n    def on_Add(self): ...\n"
        "    def go(self, n): getattr(self, 'on_' + type(n).__name__)()\nV().go(Add(«1, 2¦2, 1»))\n",
    ),
    "builtins whose calls still fit": case(
        "f",
        "(a, *, b=0)",
        "def f(«a, b=0¦a, *, b=0»): ...\nmap(f, [1])\nfilter(f, [1])\nsorted([1], key=f)\n",
    ),
    "an object whose variable is annotated": case(
        "a.py#A.m",
        "(self, new, n=0)",
        "class A:\n    def m(«self, n=0¦self, new, n=0»): ...\na: A = A()\na.m(«5¦1, 5»)\n",
        {"new": "1"},
    ),
    "a class in a union of types": case(
        "A", "(b, a)", "class A:\n    def __init__(«self, a, b¦self, b, a»): ...\nEither = A | int | None\n"
    ),
    "aliases of a bound method": case(
        "a.py#A.run_it",
        "(self, b, a)",
        "class A:\n    def run_it(«self, a, b¦self, b, a»): ...\n    def go(self):\n        run = self.run_it\n"
        "        run(«1, 2¦2, 1»)\nshared = A()\nrun_it = shared.run_it\n",
        b_py="import a\nfrom a import run_it\nrun_it(«3, 4¦4, 3»)\na.run_it(«5, 6¦6, 5»)\n",
    ),
    "a call that passes over the class": case(
        "B.__init__",
        "(self, b, a)",
        "class A:\n    def __init__(self, a, b): ...\nclass B(A):\n    def __init__(«self, a, b¦self, b, a»): ...\n"
        "class C(B):\n    def __init__(self): super(B, self).__init__(1, 2)\n"
        "class D(B):\n    def __init__(self): super(D, self).__init__(«1, 2¦2, 1»)\n",
    ),
    "nested calls": case(
        "f",
        "(b, a)",
        "def f(«a, b¦b, a»): ...\nf(«f(1, 2), 3¦3, f(2, 1)»)\nf(«1, f(2, b=3)¦f(a=2, b=3), 1»)\n",
    ),
    "a lone generator": case(
        "f", "(a, b)", "def f(«a¦a, b»): ...\nf«(x for x in 'a')¦((x for x in 'a'), 0)»\n", {"b": "0"}
    ),
    "side effects keep their order by keywords": case(
        "f",
        "(b, a)",
        "def f(«a, b¦b, a»): ...\nf(«input(), input()¦a=input(), b=input()»)\nf(«x := 1, x¦a=(x := 1), b=x»)\n"
        "def g(n):\n    f(«n, input()¦input(), n»)\n",
    ),
    "layout and comments": case(
        "f",
        "(c, a, d)",
        "def f(\n«    a,  # first\n    b,\n    c,¦    c,\n    a,  # first\n    d,»\n): ...\n"
        "f(  # why\n«    1,  # one\n    2,  # two\n    # about three\n    3,¦    # about three\n    3,\n"
        "    1,  # one\n    4,»\n)\n"
        "f(«1, 2,\n  3¦3,\n  1, 4»)\nf(\n    «1, 2, 3¦3, 1, 4»\n)\n",
        {"d": "4"},
    ),
    "methods": case(
        "A.m",
        "(new, x)",
        "class A:\n    def m(self, «x¦new, x»): ...\n"
        "class B(A):\n    def m(self, «y, extra=1¦new, y, extra=1»):\n        super().m(«y¦new, y»)\n"
        "        A.m(self, «y¦new, y»)\n"
        "class C(A):\n    def m(self, *args, **kwargs):\n        return super().m(*args, **kwargs)\n"
        "class Other:\n    def m(self, x): ...\n"
        "A().m(«1¦0, 1»)\nA.m(A(), «1¦0, 1»)\nB().m(«1, 2¦0, 1, 2»)\nB().m(«y=1¦y=1, new=0»)\nC().m(«1¦0, 1»)\n"
        "Other().m(1)\n"
        "K = A\nK.m(A(), «1¦0, 1»)\ndef g(k: type[A], a: A):\n    k.m(a, «1¦0, 1»)\n",
        {"new": "0"},
    ),
    "class methods and static ones": case(
        "A.m",
        "(cls, b, a)",
        "class A:\n    @classmethod\n    def m(cls, «a, b¦b, a»):\n        cls.m(«1, 2¦2, 1»)\nA.m(«1, 2¦2, 1»)\n",
    ),
    "a parameter that is only handed to the base": case(
        "A.m",
        "(self, a)",
        "class A:\n    def m(self, «a, b¦a»): ...\nclass B(A):\n    def m(self, «a, b¦a»):\n"
        "        super().m(«a, b¦a»)\n",
    ),
    "a constructor": case(
        "A",
        "(self, b, a)",
        "class A:\n    def __init__(self, «a, b¦b, a»): ...\n"
        "class Heir(A): ...\n"
        "class Relay(A):\n    def __init__(self, *args, **kwargs):\n        super().__init__(*args, **kwargs)\n"
        "class Own(A):\n    def __init__(self, a, b):\n        super().__init__(«a, b¦b, a»)\n"
        "        A.__init__(self, «a, b¦b, a»)\n"
        "class Both(Heir, Own): ...\n"
        "def f(x: A) -> 'A':\n    assert isinstance(x, (A, int))\n    return A(«1, 2¦2, 1»)\n"
        "Heir(«1, 2¦2, 1»)\nRelay(«1, 2¦2, 1»)\nOwn(1, 2)\nBoth(1, 2)\n",
    ),
    "a class that makes itself": case(
        "A.__init__",
        "(b, a)",
        "class A:\n    def __init__(self, «a, b¦b, a»): ...\n    def copy(self):\n"
        "        return type(self)(«1, 2¦2, 1»)\n"
        "    @classmethod\n    def make(cls):\n        return cls(«1, 2¦2, 1»)\n",
    ),
    "a class that starts itself again": case(
        "A",
        "(b, a)",
        "class A:\n    def __init__(self, «a, b¦b, a»): ...\n"
        "    def reset(self):\n        self.__init__(«0, 1¦1, 0»)\nA(«1, 2¦2, 1»)\n",
    ),
    "a subclass whose constructor is generated": case(
        "A",
        "(b, a)",
        "from dataclasses import dataclass\nclass A:\n    def __init__(self, «a, b¦b, a»): ...\n"
        "@dataclass\nclass D(A):\n    x: int\n    y: int\n    def __post_init__(self):\n"
        "        super().__init__(«1, 2¦2, 1»)\n@dataclass(init=False)\nclass E(A): ...\nD(1, 2), E(«1, 2¦2, 1»)\n",
    ),
    "overloads": case(
        "a.py#f",
        "(b, a)",
        "from typing import overload\n@overload\ndef f(«a: int, b: int¦b: int, a: int»): ...\n"
        "@overload\ndef f(«a: str, b: str¦b: str, a: str»): ...\ndef f(«a, b¦b, a»): ...\nf(«1, 2¦2, 1»)\n",
    ),
    "a default that goes": case(
        "f",
        "(a, b)",
        "def f(a, «b=2¦b»): ...\nf(«1¦1, 2»)\nf(1, 3)\n",
        a_pyi="def f(a, «b: int = ...¦b: int»): ...\n",
        b_py="from a import f\nf(«1¦1, 2»)\n",
    ),
    "a gap": case("f", "(a, c=3, b=2)", "def f(a, «b=2, c=3¦c=3, b=2»): ...\nf(1, «5¦b=5»)\nf(1, «5, 6¦6, 5»)\n"),
    "positional only": case(
        "f", "(a, c=3, b=2, /)", "def f(a, «b=2, c=3¦c=3, b=2, /»): ...\nf(«a=1¦1»)\nf(1, «b=5¦3, 5»)\n"
    ),
    "rests": case(
        "f",
        "(a, new, *rest, **more)",
        "def f(«a¦a, new», *rest, **more): ...\nf(«1¦1, 0», 2, *[3], k=1)\nf(«1¦1, new=0», **{})\n",
        {"new": "0"},
    ),
    "a decorator that relays": case(
        "f",
        "(b, a)",
        "import functools\ndef logged(g):\n    @functools.wraps(g)\n    def wrapper(*a, **k):\n"
        "        return g(*a, **k)\n"
        "    return wrapper\n@logged\ndef f(«a, b¦b, a»): ...\nf(«1, 2¦2, 1»)\n",
    ),
    "an example that gives the instance": case(
        "A.m",
        "(self, n, x)",
        'class A:\n    def m(self, «x¦n, x»):\n        """\n        >>> A.m(«A(), 1¦A(), 0, 1»)\n        """\n',
        {"n": "0"},
    ),
    "a doctest": case("f", "(b, a)", 'def f(«a, b¦b, a»):\n    """\n    >>> f(«1, (2)¦(2), 1»)\n    """\n'),
    "a doctest over several lines, and one that asks a call's result": case(
        "A.m",
        "(self, b=0, a=0)",
        'class A:\n    def m(self, «a=0, b=0¦b=0, a=0»):\n        """\n        >>> A().m(«1, 2¦2, 1»)\n'
        "        >>> A().m(\n        ...     «[1,\n        ...      1],\n        ...     2,¦2,\n"
        '        ...     [1,\n        ...      1],»\n        ... )\n        """\n',
    ),
    "a use as a decorator that still fits": case(
        "f", "(g, *, b=0)", "def f(«g, b=0¦g, *, b=0»): ...\n@f\ndef h(): ...\n"
    ),
    "inside other quotes": case(
        "f",
        "(a, b)",
        'def f(«a¦a, b»): ...\nx = f"{f(«1¦1, \'q\'»)}"\nf(«1¦1, "q"»)\n',
        {"b": '"q"'},
        n_ipynb='{"cells": [{"cell_type": "code", "source": [\n"from a import f\\n",\n"f(«1¦1, \'q\'»)"]}]}',
    ),
    "prose that names it": case("f", "(b, a)", "def f(«a, b¦b, a»): ...\n", api_rst=".. autofunction:: a.f\n"),
    "what still fits is not asked about": case("f", "(a, b=1)", "def f(«a¦a, b=1»): ...\nf(*[1])\nlist(map(f, []))\n"),
    "a call in an annotation": case(
        "f", "(b, a)", "import typing\ndef f(«a, b¦b, a»): ...\ndef g(x: typing.Annotated[int, f(«1, 2¦2, 1»)]): ...\n"
    ),
    "Windows line ends": case(
        "f", "(b, a)", "def f(«a, b¦b, a»): ...\r\nf(\r\n«    1,  # é\r\n    2,¦    2,\r\n    1,  # é»\r\n)\r\n"
    ),
}
TYPESCRIPT = {
    "a function": case(
        "a.ts#f",
        "(a: number, c = 3, b?: string)",
        a_ts="export function f(a: number, «b?: string, c = 3¦c = 3, b?: string») {}\nf(1);\n"
        "f(1, «'b'¦undefined, 'b'»);\n"
        "f.call(null, 1, «/* b */ 'b', 4¦4, /* b */ 'b'»);\ntype F = typeof f;\nexport default f;\n",
        b_ts="import g, { f as h } from './a';\nh(1, «'b', 4¦4, 'b'»);\ng(1, «'b', 4¦4, 'b'»);\n",
    ),
    "an interface": case(
        "a.ts#Shape.area",
        "(round: boolean, scale: number)",
        a_ts="export interface Shape { area(«scale: number¦round: boolean, scale: number»): number }\n"
        "class A implements Shape { area(«s: number¦round: boolean, s: number») { return s } }\n"
        "class B extends A { area(«s: number¦round: boolean, s: number») { return super.area(«s¦round, s») } }\n"
        "class C implements Shape { area(«¦round: boolean») { return 1 } }\n"
        "const d: Shape = { area: «s¦(round: boolean, s)» => s };\n"
        "d.area(«1¦true, 1»); new B().area(«2¦true, 2»); new C().area(«¦true»);\n",
        values={"round": "true"},
    ),
    "overloads and an arrow": case(
        "a.ts#f",
        "(n: number, a: unknown)",
        a_ts="export function f(«a: string¦n: number, a: string»): void;\n"
        "export function f(«a: number¦n: number, a: number»): void;\n"
        "export function f(«a: unknown¦n: number, a: unknown») {}\nconst g = () => f(«1¦0, 1»);\n",
        values={"n": "0"},
    ),
    "a default that goes, where `undefined` asked for it": case(
        "a.ts#f",
        "(a: number, b: number)",
        a_ts="export function f(«a = 5¦a: number», b: number) {}\nf(«undefined¦5», 1);\n",
    ),
    "a function that calls itself by another name": case(
        "a.ts#f",
        "(b: number, a: number)",
        a_ts="export const f = function again(«a: number, b: number¦b: number, a: number»): number {\n"
        "  return a ? again(«0, b¦b, 0») : b;\n};\nf(«1, 2¦2, 1»);\n",
    ),
    "a function that a hook wraps and gives out": case(
        "useAuth.login",
        "(b: 2, a: 1)",
        a_ts="declare function useCallback<T>(f: T, needs: []): T;\nexport function useAuth() {\n"
        "  const login = useCallback((«a: 1, b: 2¦b: 2, a: 1») => a + b, []);\n  return { login };\n}\n",
        b_ts="import { useAuth } from './a';\nconst { login } = useAuth();\n"
        "login(«1, 2¦2, 1»);\nuseAuth().login(«1, 2¦2, 1»);\n",
    ),
    "an old default that is kept, where `undefined` asked for it": case(
        "a.ts#f", "(a = 6)", a_ts="export function f(a = «5¦6») {}\nf(«undefined¦5»);\n", values={"a": "5"}
    ),
    "a method that is bound to its instance": case(
        "a.ts#A.m",
        "(b: 2, a: 1)",
        a_ts="export class A {\n  constructor() { this.m = this.m.bind(this) }\n  m(«a: 1, b: 2¦b: 2, a: 1») {}\n}\n"
        "new A().m(«1, 2¦2, 1»);\n",
    ),
    "a constructor": case(
        "a.ts#A",
        "(b: number, private a: number)",
        a_ts="export class A { constructor(«private a: number, b: number¦b: number, private a: number») {} }\n"
        "class B extends A {}\nclass C extends A { constructor(x: number, y: number) { super(«x, y¦y, x») } }\n"
        "const all: A[] = [new A(«1, 2¦2, 1»), new B(«1, 2¦2, 1»), new C(1, 2)];\nall[0] instanceof A;\n",
    ),
}
GO = {
    "imports come and go with the types and the values": case(
        "a.go#F",
        "(ctx context.Context)",
        a_go='package m\n\nimport "«time¦context»"\n\nfunc F(«d time.Duration¦ctx context.Context») {}\n',
        b_go='package m\n\n«¦import "context"\n\n»func G() { F(«1¦context.TODO()») }\n',
        values={"ctx": "context.TODO()"},
    ),
    "groups and variadics": case(
        "a.go#F",
        "(s string, b, a int, rest ...int)",
        a_go="package m\n\nfunc F(«a, b int¦s string, b, a int», rest ...int) int { return a - b }\n\n"
        'var x = F(«1, 2¦"s", 2, 1», 3, 4) + F(«1, 2¦"s", 2, 1», []int{}...) + F(\n«\t1, // a\n\t2,¦\t"s",\n'
        "\t2,\n\t1, // a»\n)\n",
        values={"s": '"s"'},
    ),
    "an interface": case(
        "a.go#T.M",
        "(b int, ok bool, a int)",
        a_go="package m\n\ntype I interface{ M(«int, int¦int, bool, int») }\ntype T struct{}\ntype U struct{}\n\n"
        "func (T) M(«a, b int¦b int, ok bool, a int») {}\nfunc (*U) M(«x, _ int¦_ int, ok bool, x int») {}\n"
        "func use(i I) {\n\ti.M(«1, 2¦2, true, 1»)\n\t(*U).M(nil, «1, 2¦2, true, 1»)\n\tT{}.M(«1, 2¦2, true, 1»)\n}\n",
        values={"ok": "true"},
    ),
    "an interface that only an embedding type implements": case(
        "a.go#Base.M",
        "(n int)",
        a_go="package m\n\ntype I interface {\n\tM(«¦n int»)\n\tKind()\n}\n"
        "type Base struct{}\ntype T struct{ Base }\n\n"
        "func (Base) M(«¦n int») {}\nfunc (T) Kind() {}\nfunc use(i I) { i.M(«¦0»); use(T{}) }\n",
        values={"n": "0"},
    ),
    "a field that embeds another package's type": case(
        "Log.Put",
        "(b, a int, rest ...int)",
        log__a_go="package log\n\ntype Log struct{}\n\nfunc (*Log) Put(«a, b¦b, a» int, rest ...int) {}\n",
        a_go='package m\n\nimport "example.com/m/log"\n\ntype S struct{ *log.Log }\n\n'
        "func use(s S) { s.Log.Put(«1, 2¦2, 1», 3) }\n",
    ),
    "generics": case(
        "a.go#G",
        "(n int, v T)",
        a_go="package m\n\nfunc G[T any](«v T¦n int, v T») T { return v }\n\n"
        "var x, y = G[int](«1¦0, 1»), G(«2¦0, 2»)\n",
        values={"n": "0"},
    ),
}


def check(yard, target, arguments, files):
    yard.write(side(files, 1))
    answer = yard.refactor(target, **arguments)
    assert {name: yard.text(name) for name in files} == side(files, 2)
    assert answer.endswith("\nnothing left")
    assert "no new errors" in answer


@pytest.mark.parametrize("name", PYTHON)
def test_python(yard, name):
    check(yard, *PYTHON[name])


@pytest.mark.parametrize("name", TYPESCRIPT)
def test_typescript(yard, name):
    need("tsc")
    yard.write(TSCONFIG)
    check(yard, *TYPESCRIPT[name])


@pytest.mark.parametrize("name", GO)
def test_go(yard, name):
    need("gopls")
    yard.write(GO_MOD)
    check(yard, *GO[name])


OFFERED = {
    "a spread whose parameters stay in a row": case(
        "f",
        "(n, a, b=0, z=0)",
        "def f(«a, b=0¦n, a, b=0, z=0»): ...\ndef g(*r, **k):\n    f(«*r, **k¦1, *r, z=2, **k»)\n"
        "    f(«7, *r¦1, 7, *r, z=2»)\n    f(«*r, b=3¦1, *r, b=3, z=2»)\n",
        {"n": "1", "z": "2"},
    ),
    "an override that spreads its rests": case(
        "B.m",
        "(self, n, *r, **k)",
        "class A:\n    def m(«self, a¦self, n, a»): ...\nclass B(A):\n    def m(«self, *r, **k¦self, n, *r, **k»):\n"
        "        super().m(«*r, **k¦n, *r, **k»)\nB().m(«5¦1, 5»)\n",
        {"n": "1"},
    ),
    "partial": case(
        "A.m",
        "(self, b, a, c, n)",
        "import functools\nclass A:\n    def m(«self, a, b, c¦self, b, a, c, n»): ...\no = A()\n"
        "functools.partial(«o.m, 1, 2¦o.m, 2, 1, n=0»)(3)\nfunctools.partial(«A.m, o, 1, 2¦A.m, o, 2, 1, n=0»)(3)\n",
        {"n": "0"},
    ),
    "builtins that are handed a lambda instead": case(
        "A.m",
        "(self, n, *, a)",
        "class A:\n    def m(«self, a¦self, n, *, a») -> int: return 1\nitem = A()\n"
        "set(filter(«item.m¦lambda item_: item.m(0, a=item_)», [1]))\n"
        "sorted([1], key=«item.m¦lambda item_: item.m(0, a=item_)»)\n"
        "list(map(«A.m¦lambda item1, item2: A.m(item1, 0, a=item2)», [item], [1]))\n",
        {"n": "0"},
    ),
}


@pytest.mark.parametrize("name", OFFERED)
def test_a_spread_or_a_value_is_asked_about_and_rewritten_once_it_is_picked(yard, name):
    target, arguments, files = OFFERED[name]
    yard.write(side(files, 1))
    assert "unconfirmed" in yard.refused("refactor", target=target, **arguments)
    check(yard, target, arguments | {"unconfirmed": "rename"}, files)


ASKED = {
    "a spread that a new parameter would part": ("f", "(a, n=0, b=0)", "def f(a, b=0): ...\nf(*[1, 2])  #?\n"),
    "a spread that may reach the rest": ("f", "(a, n=0, *r)", "def f(a, *r): ...\nf(*[1, 2])  #?\n"),
    "a spread in what may stand in for it": (
        "A.m",
        "(self, b, a, c)",
        "class A:\n    def m(self, a, b, c): ...\nclass P:\n    def m(self, a, b, *r):\n        A().m(a, b, *r)  #?\n",
    ),
    "a partial whose later arguments change": (
        "f",
        "(a, c)",
        "from functools import partial\ndef f(a, c, b=0): ...\npartial(f, 1)  #?\npartial(f, 1, b=2)  #?\n",
    ),
    "a special name for a method": ("A.m", "(b, a)", "class A:\n    def m(self, a, b): ...\n    __call__ = m  #?\n"),
    "a function that becomes a method": ("f", "(b, a)", "def f(a, b): ...\nclass A:\n    m = f  #?\n"),
    "an alias of a method of the class": ("A.m", "(b, a)", "class A:\n    def m(self, a, b): ...\nrun = A.m  #?\n"),
    "a variable that holds the class": (
        "P",
        "(y, x)",
        "class P:\n    def __init__(self, x, y): ...\ndef make(c: type[P], d: 'type[P] | None', p: P):\n"
        "    c(1, 2)  #?\n    d(1, 2)  #?\n    p(1, 2)\nclass F:\n    kind: type[P]\n    def go(self):\n"
        "        self.kind(1, 2)  #?\n",
    ),
    "a call that passes over a subclass": (
        "A",
        "(b, a)",
        "class A:\n    def __init__(self, a, b): ...\nclass B(A):\n    def __init__(self): ...\n"
        "class C(B):\n    def __init__(self):\n        super(B, self).__init__(1, 2)  #?\n",
    ),
    "spread and passed on": ("f", "(b, a)", "def f(a, b): ...\nf(*[1, 2])  #?\nmap(f, [], [])  #?\nf(1, 2)\n"),
    "a side effect that would go": ("f", "(a)", "def f(a, b=0): ...\nf(1, input())  #?\nf(1, **{})  #?\nf(1, 2)\n"),
    "an order that no keyword can keep": ("f", "(b, a, /)", "def f(a, b, /): ...\nf(input(), input())  #?\n"),
    "an unknown object": (
        "A.m",
        "(b, a)",
        "class A:\n    def m(self, a, b): ...\ndef g(x):\n    x.m(1, 2)  #?\n"
        "    x.m(a=1, b=2)\n    x.m()\n    type(x).m()\n    hasattr(x, 'm')\n    getattr(x, 'm')  #?\n",
    ),
    "a decorator that gives an argument": (
        "f",
        "(b, a)",
        "def given(g):\n    return lambda *a: g(0, *a)\n@given  #?\ndef f(a, b): ...\n",
    ),
    "a method that keeps what it decorates": (
        "f",
        "(b, a)",
        "class Table:\n    def put(self, g):\n        self.kept = g\n        return g\n"
        "    def under(self, key):\n        def put(g):\n            self.all[key.name] = g\n            return g\n"
        "        return put\ntable = Table()\n@table.put  #?\n@table.under(1)  #?\ndef f(a, b): ...\n",
    ),
    "an override that looks into its rests": (
        "A.m",
        "(b, a)",
        "class A:\n    def m(self, a, b): ...\nclass B(A):\n    def m(self, *args, **kw):  #?\n"
        "        return args[0]\n",
    ),
    "a class as a value": (
        "A",
        "(b, a)",
        "class A:\n    def __init__(self, a, b): ...\nTABLE = {1: A}  #?\nTABLE[A] in {A}\n",
    ),
    "a method that only a string names": (
        "A.on_key",
        "(b, a)",
        "class A:\n    def on_key(self, a, b): ...\nEVENTS = ['on_key']  #?\n",
    ),
    "a value in an annotation or a cast": (
        "f",
        "(b, a)",
        "from typing import Annotated, Any, cast\ndef f(a, b): ...\nx: Annotated[int, f]  #?\n"
        "y: Annotated[int, print(f)]  #?\nZ = Annotated[int, f]  #?\ncast(Any, f)(1, 2)  #?\n",
    ),
    "a keyword that the rest took": ("f", "(a, b=0, **kw)", "def f(a, **kw): ...\nf(1, b=3)  #?\nf(1, c=3)\n"),
    "a class that hands itself on": (
        "A",
        "(b, a)",
        "class A:\n    def __init__(self, a, b): ...\n    def __reduce__(self):\n"
        "        return type(self), (1, 2)  #?\n"
        "    @classmethod\n    def many(cls, x: 'A'):\n        print(f'{cls}', object.__new__(cls), cls.__name__)\n"
        "        return map(cls, [], [])  #?\n",
    ),
    "classes that are made without their name": (
        "A",
        "(b, a)",
        "class A:\n    def __init__(self, a, b): ...\n    def __init_subclass__(cls):\n        ALL.append(cls)  #?\n"
        "class M:\n    def copy(self):\n        return self.__class__(1, 2)  #?\nclass B(A, M): ...\n"
        "def clone(o):\n    type(o)()\n    return type(o)(1, 2)  #?\nALL = A.__subclasses__()  #?\n",
    ),
    "the members of an enumeration": (
        "A.__init__",
        "(b, a)",
        "import enum\nclass A(enum.Enum):  #?\n    ONE = 1, 2\n    def __init__(self, a, b): ...\n",
    ),
    "an override with another order": (
        "A.m",
        "(b, a)",
        "class A:\n    def m(self, a, b): ...\nclass B(A):\n    def m(self, b, a): ...  #?\n",
    ),
    "a parameter that text may read": ("f", "(a)", "def f(a, b=0):  #?\n    return eval('b')\n"),
    "examples that hand it on": (
        "A",
        "(b, a)",
        'class A:\n    """\n    >>> class B(A): ...  #?\n    >>> map(A, [], [])  #?\n'
        '    >>> from a import A as C  #?\n    >>> isinstance(1, A)\n    """\n    def __init__(self, a, b): ...\n',
    ),
    "a replacement": (
        "f",
        "(b, a)",
        "from unittest import mock\ndef f(a, b): ...\nmock.patch('a.f', print)  #?\n"
        "mock.patch('a.f', side_effect=print)  #?\n",
    ),
    "a decorator that would lack an argument": ("f", "(b, g)", "def f(g, b=0): ...\n@f  #?\ndef h(): ...\n"),
}


def left_places(answer):
    return re.findall(r"^left: (\S+)", answer, re.MULTILINE)


def test_a_name_in_values_that_a_call_lacks_or_has_for_something_else_is_pointed_out(yard):
    yard.write(
        {
            "a.py": "LIMIT = 10\ndef f(a, b=LIMIT): ...\nf(1)\n",
            "same.py": "from a import LIMIT, f\nf(1)\n",
            "hidden.py": "from a import LIMIT, f\ndef g(LIMIT):\n    f(1)\n    f(1, 2)\n",
            "own.py": "from a import f\nLIMIT = 3\nf(1)\n",
            "example.py": 'def g():\n    """\n    >>> from a import f\n    >>> f(1)\n    """\n',
        }
    )
    answer = yard.refactor("a.py#f", signature="(a, b)", values={"b": "max(LIMIT, *(n.real for n in [1]))"})
    assert sorted(left_places(answer)) == ["example.py:4", "hidden.py:3", "own.py:3"], answer
    assert "(LIMIT is not the LIMIT of a.py:1 here)" in answer


def test_a_name_in_values_may_be_each_callers_own(yard):
    yard.write({"a.py": "def f(): ...\ndef g(job): f()\nclass A:\n    job = 1\n    f()\n    def m(self): f()\n"})
    assert left_places(yard.refactor("f", signature="(job)", values={"job": "job"})) == ["a.py:6"]


def test_a_name_in_values_is_looked_up_in_javascript_too(yard):
    need("tsc")
    yard.write(
        {
            "a.mjs": "export const LIMIT = 3;\nexport function f(a, b = LIMIT) {}\nf(1);\n",
            "b.mjs": "import { f } from './a.mjs';\nf(1);\n",
            "c.mjs": "import { f, LIMIT } from './a.mjs';\nf(1);\n[1].map((LIMIT) => f(1));\n",
        }
    )
    assert "uses a, which comes after" in yard.refused("refactor", target="a.mjs#f", signature="(b = a * 2, a = 1)")
    answer = yard.refactor("a.mjs#f", signature="(a, b)", values={"b": "Math.abs(LIMIT)"})
    assert left_places(answer) == ["b.mjs:2", "c.mjs:3"], answer


def test_an_argument_that_may_have_stood_for_a_default_is_pointed_out(yard):
    need("tsc")
    text = "export function f(a, b = 5) {}\nexport const g = (x) => f(1, x);\nexport const h = (x = 1) => f(x, x);\n"
    yard.write({"a.mjs": text})
    assert left_places(yard.refactor("a.mjs#f", signature="(a, b)")) == ["a.mjs:2"]


def test_a_typescript_variable_that_holds_the_class_is_asked_about(yard):
    need("tsc")
    text = (
        "export class P { constructor(a: 1, b: 2) {} }\nexport function make(c: typeof P) {\n  return new c(1, 2);\n}\n"
    )
    yard.write(TSCONFIG | {"a.ts": text})
    assert "\n  3: " in yard.refused("refactor", target="a.ts#P", signature="(b: 2, a: 1)")


def test_an_argument_whose_type_allows_undefined_may_have_stood_for_the_default(yard):
    need("tsc")
    text = "export function f(a = 5) {}\nexport const g = (o: { x?: 1; y: 1 }) => [\n  f(o.x),\n  f(o.y),\n];\n"
    yard.write(TSCONFIG | {"a.ts": text})
    assert left_places(yard.refactor("a.ts#f", signature="(a = 6)", values={"a": "5"})) == ["a.ts:3"]


def test_a_name_that_another_import_may_bind_is_asked_about(yard):
    user = "try:\n    from b import f as g\nexcept ImportError:\n    from a import f as g\ng(1, 2)\n"
    yard.write({"a.py": "def f(a, b): ...\n", "b.py": "def f(a, b): ...\n", "c.py": user})
    assert "another import may give the name" in yard.refused("refactor", target="a.py#f", signature="(b, a)")


def test_a_mock_and_a_call_in_a_string_of_code_are_pointed_out(yard):
    yard.write(
        {
            "a.py": "class A:\n    def run_it(self, a, b): ...\nA().run_it(1, 2)\n",
            "b.py": "from unittest import mock\nfrom a import A\nmock.patch('a.A.run_it')\n"
            "mock.patch.object(A, 'run_it', return_value=1)\nA().run_it = mock.Mock()\n"
            "CODE = 'import a; a.A().run_it(1, 2)'\ndef check(double):\n"
            "    double.run_it.assert_called_with(1, 2)\n    double.run_it.assert_called()\n",
        }
    )
    answer = yard.refactor("A.run_it", signature="(b, a)")
    assert re.findall(r"^left: b.py:(\d+)", answer, re.MULTILINE) == ["3", "4", "5", "6", "8"], answer


def test_what_keeps_or_gives_the_arguments_out_of_sight_is_pointed_out(yard):
    need("gopls")
    go = "package m\n\ntype E struct{}\n\nfunc (E) Unwrap() error { return nil }\n"
    yard.write(GO_MOD | {"a.py": "class E(OSError):\n    def __init__(self, a, b): ...\nE(1, 2)\n", "a.go": go})
    assert "left: a.py:1 (`args`" in yard.refactor("a.py#E", signature="(b, a)")
    assert "left: a.go:5 (a library may look" in yard.refactor("a.go#E.Unwrap", signature="(deep bool)")


@pytest.mark.parametrize(
    "text",
    [
        "export class A { x = 1; m(a: 1, b: 2) {} }\nclass B { y = 1; m(a: 1, b: 2) {} }\n(o: A | B) => o.m(1, 2);\n",
        "export class A { static m(a: 1, b: 2) {} }\nclass B extends A { static m(a: 1, b: 2) {} }\n",
    ],
    ids=["a union", "a static override"],
)
def test_another_typescript_method_that_a_call_may_reach_is_asked_about(yard, text):
    need("tsc")
    yard.write(TSCONFIG | {"a.ts": text})
    answer = yard.refused("refactor", target="a.ts#A.m", signature="(b: 2, a: 1)")
    assert re.findall(r"^  (\d+):", answer, re.MULTILINE) == ["2"], answer
    yard.refactor("a.ts#A.m", signature="(b: 2, a: 1)", unconfirmed="rename")
    assert yard.text("a.ts") == text.replace("a: 1, b: 2", "b: 2, a: 1").replace("(1, 2)", "(2, 1)")


@pytest.mark.parametrize("name", ASKED)
def test_what_may_break_is_asked_about_and_then_named(yard, name):
    target, signature, text = ASKED[name]
    yard.write({"a.py": text})
    marked = [number for number, line in enumerate(text.split("\n"), 1) if "#?" in line]
    answer = yard.refused("refactor", target=target, signature=signature)
    assert sorted(map(int, re.findall(r"^  (\d+):", answer, re.MULTILINE))) == marked, answer
    answer = yard.refactor(target, signature=signature, unconfirmed="skip")
    assert sorted(map(int, re.findall(r"^left: a.py:(\d+)", answer, re.MULTILINE))) == marked, answer


def test_an_imported_variable_may_change_while_the_arguments_are_evaluated(yard):
    need("tsc")
    module = "export let n = 0;\nexport const bump = () => ++n;\nexport function f(a: number, b: number) {}\n"
    yard.write(TSCONFIG | {"a.ts": module, "b.ts": "import { f, n, bump } from './a';\nf(n, bump());\n"})
    assert "in another order" in yard.refused("refactor", target="a.ts#f", signature="(b: number, a: number)")


HIDDEN_EFFECTS = """\
from collections import defaultdict
d = defaultdict(int)
class Lazy:
    def __getattr__(self, name): print(name)
class A:
    def __init__(self): self.x = 1
    @property
    def p(self): print("p")
    q = property(lambda self: print("q"))
    def __neg__(self): print("neg")
    def run(self, lazy):
        f(d[1], d[2])  #?
        f(self.q, self.p)  #?
        f(self.p, self.q)  #?
        f(lazy.one, Lazy().two)  #?
        f(lazy.one, lazy.two)  #?
        f(self.p, -self)  #?
        f(self.x, self.x + 1)
def f(a, b=0): ...
A().run(Lazy())
print(d)
"""


def test_a_subscript_a_getter_and_an_operator_keep_their_side_effects(yard):
    def output():
        return subprocess.run([sys.executable, "-S", "a.py"], cwd=yard.root, capture_output=True, check=True).stdout

    yard.write({"a.py": HIDDEN_EFFECTS})
    expected = output()
    answer = yard.refused("refactor", target="f", signature="(a)")
    marked = [number for number, line in enumerate(HIDDEN_EFFECTS.split("\n"), 1) if "#?" in line]
    assert sorted(map(int, re.findall(r"^  (\d+):", answer, re.MULTILINE))) == marked, answer
    yard.refactor("f", signature="(b, a)")
    assert output() == expected
    assert "f(self.x + 1, self.x)" in yard.text("a.py")


def test_a_typescript_getter_is_not_dropped(yard):
    need("tsc")
    text = "const o = { x: 1, get p() { return this.x++; } };\nexport function f(a: number, b?: number) {}\n"
    yard.write(TSCONFIG | {"a.ts": text + "f(1, o.p);\nf(1, o['p']);\nf(1, o.x);\n"})
    answer = yard.refused("refactor", target="a.ts#f", signature="(a: number)")
    assert re.findall(r"^  (\d+):", answer, re.MULTILINE) == ["3", "4"], answer


def test_include_picks_calls_in_code_and_in_documents(yard):
    text = "class A:\n    def m(self, a, b): ...\ndef g(x):\n    x.m(1, 2)\n    x.m(3, 4)\n"
    yard.write({"a.py": text, "README.md": "Call `a.m(5, 6)`, as m says.\n"})
    answer = yard.refactor("A.m", signature="(b, a)", include=["a.py:4"], dry_run=True)
    assert re.findall(r"^left: (\S+)", answer, re.MULTILINE) == ["a.py:5", "README.md:1"]
    assert yard.text("a.py") == text
    yard.refactor("A.m", signature="(b, a)", include=["a.py:4", "README.md"])
    assert "x.m(2, 1)\n    x.m(3, 4)" in yard.text("a.py")
    assert yard.text("README.md") == "Call `a.m(6, 5)`, as m says.\n"
    yard.agent.call("undo")
    assert yard.text("a.py") == text


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("f", {"signature": "(b=[])"}, "a is used at a.py:4"),
        ("A.m", {"signature": "()"}, "y is used at a.py:12"),
        ("f", {"signature": "(a, b=[], LIMIT=1)"}, "would hide the LIMIT"),
        ("f", {"signature": "(a, c, b=[])"}, "needs an argument for c"),
        ("f", {"signature": "(a, b)"}, "needs an argument for b"),
        ("f", {"signature": "(b=[], a)"}, "a has no default"),
        ("f", {"signature": "(a, a)"}, "twice"),
        ("f", {"signature": "(a, b=[]) -> int"}, "not a parameter list"),
        ("f", {"signature": "(a, b=[]"}, "not a parameter list"),
        ("f", {"signature": "(a, b=[])"}, "already"),
        ("f", {"signature": "(a, c, b=[])", "values": {"c": "1, 2"}}, "not one expression"),
        ("f", {"signature": "(a, b=[])", "values": {"c": "1"}}, "`values` has c"),
        ("A.m", {"signature": "(x, self)"}, "first parameter"),
        ("A.__eq__", {"signature": "(self)"}, "the language itself"),
        ("E.default", {"signature": "(self)"}, "library"),
        ("LIMIT", {"signature": "()"}, "neither a function"),
    ],
)
def test_refusals(yard, target, arguments, message):
    yard.write(
        {
            "a.py": "import json\nLIMIT = 3\ndef f(a, b=[]):\n    return a + LIMIT\nf(1)\n"
            "class A:\n    def m(self, x): ...\n    def __eq__(self, other): ...\n"
            "class B(A):\n    def m(self, y):\n        pass\n        return y\n"
            "class E(json.JSONEncoder):\n    def default(self, o): ...\n"
        }
    )
    assert message in yard.refused("refactor", target=target, **arguments)


def test_an_attribute_with_a_functions_name_is_only_left(yard):
    yard.write({"a.py": "def value(a, b): ...\n", "b.py": "def g(item):\n    return item.value\n"})
    assert "\nleft: b.py:2" in yard.refactor("a.py#value", signature="(b, a)")


def test_a_default_that_differs_between_overrides_is_not_spelt_out(yard):
    classes = "class A:\n    def m(self, n=1): ...\nclass B(A):\n    def m(self, n=2): ...\n"
    yard.write({"a.py": classes + "def g(a: A):\n    a.m()\n"})
    assert "a.py:6 needs an argument for n" in yard.refused("refactor", target="A.m", signature="(n)")


def test_the_description_of_a_removed_parameter_is_left(yard):
    yard.write({"a.py": 'def f(a, b):\n    """Add a to b.\n\n    :param b: how much\n    """\n'})
    assert re.findall(r"^left: (\S+)", yard.refactor("f", signature="(a)"), re.MULTILINE) == ["a.py:4"]


def test_a_new_default_reaches_the_calls_unless_values_keeps_the_old(yard):
    yard.write({"a.py": "def f(a=1): ...\nf()\n"})
    assert "a gets its new default in 1 call" in yard.refactor("f", signature="(a=2)")
    yard.refactor("f", signature="(a=3)", values={"a": "2"})
    assert yard.text("a.py") == "def f(a=3): ...\nf(2)\n"


def test_a_default_in_other_quotes_is_not_called_new(yard):
    yard.write({"a.py": 'def f(a="x"): ...\nf()\n'})
    assert "new default" not in yard.refactor("f", signature="(a='x', b=1)")


def test_the_answer_fits_however_many_files_change(yard):
    users = {f"users/user_{n}.py": "from a import f\nf(1, 2)\nf(*[1, 2])\n" for n in range(200)}
    yard.write({"a.py": "def f(a, b): ...\n"} | users)
    answer = yard.refactor("f", signature="(b, a)", unconfirmed="skip")
    assert "201 files" in answer
    assert len(answer) < 8000


def random_signature(chance, names, defaults):
    names = chance.sample(names, len(names))
    star = chance.randint(0, len(names))
    listed = [*sorted(names[:star], key=defaults.__contains__), *(["*"] if names[star:] else []), *names[star:]]
    return "(" + ", ".join(f"{name}={defaults[name]}" if name in defaults else name for name in listed) + ")"


def random_call(chance, callee, depth=0):
    def value():
        nested = [random_call(chance, callee, 1)] if not depth else []
        return chance.choice(["7", "tick()", "tick()", "count", "state.n", "[tick()]", *nested])

    by_position = chance.randint(0, 4)
    others = [name for name in "abcd"[by_position:] if name in "ab" or chance.random() < 0.5]
    listed = [value() for _ in range(by_position)] + [
        f"{name}={value()}" for name in chance.sample(others, len(others))
    ]
    if chance.random() < 0.3:
        return f"{callee}(\n" + "".join(f"    {item},  # note\n" for item in listed) + ")"
    return f"{callee}({', '.join(listed)})"


@pytest.mark.parametrize("seed", range(6))
def test_a_change_and_its_inverse_leave_the_output_as_it_was(yard, seed):
    chance, original = random.Random(seed), "(a, b, c=3, d=4)"
    calls = [random_call(chance, chance.choice(["Base().f", "Child().f"])) for _ in range(25)]
    program = (
        "class state:\n    n = 0\ncount = 0\n"
        "def tick():\n    global count\n    count += 1\n    state.n += 2\n    return count\n"
        f"class Base:\n    def f(self, {original[1:]}:\n        return [a, b, c, d, tick()]\n"
        f"class Child(Base):\n    def f(self, {original[1:]}:\n        return super().f(b, a, d=tick()) + [c, d]\n"
    ) + "".join(f"print({call})\n" for call in calls)
    yard.write({"a.py": program})

    def output():
        return subprocess.run([sys.executable, "-S", "a.py"], cwd=yard.root, capture_output=True, check=True).stdout

    expected = output()
    changed = random_signature(chance, list("abcde"), {"c": 3, "d": 4})
    for arguments in ({"signature": changed, "values": {"e": "5"}}, {"signature": original}):
        assert yard.refactor("Base.f", **arguments).endswith("\nnothing left")
        assert output() == expected
    assert yard.text("a.py").count("# note") == program.count("# note")


def test_an_unsaved_buffer_is_changed_and_stays_unsaved(own_yard):
    own_yard.write({"a.py": "def f(a, b): ...\n", "b.py": "from a import f\n"})
    with Editor(own_yard.desk, "nvim", "b.py") as editor:
        editor.type("Gof(1, 2)<Esc>")
        assert "b.py:2 unsaved" in own_yard.refactor("f", signature="(b, a)")
        assert editor.lines()[1] == "f(2, 1)"
        own_yard.refactor(".", pattern="f($A, $B)", rewrite="f(b=$A, a=$B)")
        assert editor.lines()[1] == "f(b=2, a=1)"
    assert own_yard.text("b.py") == "from a import f\n"


def test_the_calls_in_a_document_whose_examples_are_run_follow(yard):
    yard.write({"a.py": "def f(a, b): ...\n", "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n"})
    yard.write({"guide.rst": "Call it:\n\n>>> from a import f\n>>> f(1, 2)\n"})
    yard.refactor("a.py#f", signature="(b, a)")
    assert yard.text("guide.rst").endswith(">>> f(2, 1)\n")


def test_a_constructor_that_only_a_table_of_subclasses_calls_is_pointed_out(yard):
    base = "class Base:\n    def __init_subclass__(cls): ...\n"
    yard.write({"a.py": base + "class A(Base):\n    def __init__(self, a, b): ...\nisinstance(1, A)\n"})
    assert "may keep its subclasses" in yard.refactor("a.py#A.__init__", signature="(self, b, a)")


def test_a_class_that_is_only_formatted_is_not_used_as_a_value(yard):
    shown = "    def __repr__(self): return '{0.__name__}'.format(type(self))\n"
    yard.write({"a.py": f"class Till:\n    def __init__(self, a, b): ...\n{shown}Till(1, 2)\n"})
    yard.refactor("Till", signature="(self, b, a)")
    assert "Till(2, 1)" in yard.text("a.py")
