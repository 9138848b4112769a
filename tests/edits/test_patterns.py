"""Search and rewrite by structure."""

import ast
import random
import re

import pytest

from deskmate.syntax.matching import find_matches
from deskmate.syntax.parsed import Parsed
from deskmate.syntax.patterns import read_pattern
from deskmate.syntax.rewriting import Template, rewrite
from deskmate.syntax.table import all_languages
from deskmate.text.edits import apply_edits

CHANGE = re.compile(r"«(.*?)¦(.*?)»", re.DOTALL)
SWAP = "f($A, $B)", "g($B, $A)"
CALL = "«f(1, x)¦g(x, 1)»"
DECOYS = '"f(1, x)"); /* f(1, x) */ f(1);'
# A pattern, a template, and a text in which `«old¦new»` marks what changes.
LANGUAGES = {
    "python": (*SWAP, f'{CALL}  # f(1, x)\n"f(1, x)"\nf"{{{CALL}}}"\nf(1)\no.f(1, x)\n'),
    "javascript": (*SWAP, f"h({CALL}, {DECOYS}"),
    "javascriptreact": ("<A b={$B} />", "<C d={$B} />", "h(«<A b={1} />¦<C d={1} />», <A c={1} />)"),
    "typescript": ("$A as any", "$A", "h(«x as any¦x», x as B, 'x as any');"),
    "typescriptreact": (*SWAP, f"h(<a b={{{CALL}}}>f(1, x)</a>);"),
    "go": (*SWAP, f"package p\nfunc m() {{ h({CALL}, {DECOYS} }}\n"),
    "rust": ("$A.unwrap()", "$A?", 'fn m() { h(«a.b().unwrap()¦a.b()?», "a.unwrap()"); }'),
    "c": (*SWAP, f"void m() {{ h({CALL}, {DECOYS} }}"),
    "cpp": ("void $F() { $$$B }", "int $F() { $$$B }", "«void¦int» m() { a(); b(); }\nvoid n(int) {}"),
    "java": ("int $A = $B;", "long $A = $B;", "class K { «int¦long» a = 1; void m() { «int¦long» b = 2; } }"),
    "csharp": (*SWAP, f"class K {{ void M() {{ h({CALL}, {DECOYS} }} }}"),
    "kotlin": (*SWAP, f"fun m() {{ h({CALL}, {DECOYS} }}"),
    "swift": (*SWAP, f"func m() {{ h({CALL}, {DECOYS} }}"),
    "ruby": (*SWAP, f'h({CALL}, "f(1, x)") # f(1, x)\n'),
    "php": ("$A = f($B)", "$A = g($B)", "<?php $a = «f¦g»($b); // $a = f($b)\n"),
    "lua": (*SWAP, f'h({CALL}, "f(1, x)") -- f(1, x)\n'),
    "shellscript": ("cp $A $B", "mv $A $B", '«cp¦mv» a "$b" # cp a b\necho cp a b\n'),
    "markdown": ("# $A", "## $A", "«#¦##» Title\n\n```\n# code\n```\n"),
    "json": ('"a": $A', '"b": $A', '{«"a"¦"b"»: [1], "c": "a"}'),
    "jsonc": ('"a": $A', '"b": $A', '{«"a"¦"b"»: [1] /* "a": 1 */}'),
    "yaml": ("a: $A", "b: $A", "c:\n  «a¦b»: 1 # a: 2\n"),
    "toml": ("a = $A", "b = $A", "[t]\n«a¦b» = 1 # a = 2\n"),
    "html": ("<b>$$$A</b>", "<i>$$$A</i>", "<p>«<b>x</b>¦<i>x</i>»<!-- <b>x</b> --></p>"),
    "css": ("color: $A", "fill: $A", "a { «color¦fill»: red; /* color: red */ }"),
}
PYTHON = {
    "an operand that binds less tightly": ("double($A)", "$A * 2", "«double(a + b)¦(a + b) * 2»\n«double(a)¦a * 2»\n"),
    "a result that binds less tightly": (
        "inc($A)",
        "$A + 1",
        "«inc(a)¦(a + 1)» * 2\n«inc(a)¦(a + 1)».b\nh(«inc(a)¦a + 1»)\n",
    ),
    "association": ("sub($A, $B)", "$A - $B", "«sub(a - b, c - d)¦a - b - (c - d)»\n"),
    "a chain of comparisons": ("eq($A, $B)", "$A == $B", "«eq(a < b, c)¦(a < b) == c»\n"),
    "a number as an object": ("bits($A)", "$A.bit_length()", "«bits(1)¦(1).bit_length()»\n"),
    "only a capture": ("same($A)", "$A", "2 * «same(a + b)¦(a + b)»\n"),
    "a line break that loses its brackets": (
        "f($A)",
        "$A",
        "x = «f(a +\n  b)¦(a +\n  b)»\ny = «f(g(\n  b))¦g(\n  b)»\nz = [«f(a +\n  b)¦a +\n  b»]\n",
    ),
    "nested matches": ("f($A)", "g($A, 0)", "«f(f(1) + f(2))¦g(g(1, 0) + g(2, 0), 0)»\n"),
    "an empty run": ("f($$$A)", "g($$$A, 0)", "«f()¦g(0)»\n«f(1, 2)¦g(1, 2, 0)»\n"),
    "an empty run at the end": ("f($$$A)", "g(0, $$$A)", "«f()¦g(0)»\n«f(1, 2)¦g(0, 1, 2)»\n"),
    "the same twice": ("$A == $A", "True", "«a.b == a . b¦True»\na == b\n"),
    "layout and comments": (
        "retry($F, times=$N)",
        "retry($F, attempts=$N)",
        "retry(\r\n    é,  # why\r\n    «times¦attempts»=3,\r\n)\r\n",
    ),
    "a lone generator": ("sum($A)", "total($A)", "«sum¦total»(x for x in y)\n"),
    "a generator beside another argument": (
        "sum($A)",
        "total($A, 0)",
        "«sum(x for x in y)¦total((x for x in y), 0)»\n",
    ),
    "several statements": ("old($A)", "first($A)\nsecond($A)", "if a:\n    «old(1)¦first(1)\n    second(1)»\n"),
    "a block is indented, and its strings are not": (
        "for $A in $B:\n    $$$C",
        "with lock:\n    for $A in $B:\n        $$$C",
        'def m():\n    «for a in b:\n        c()\n        """\n x"""¦'
        'with lock:\n        for a in b:\n            c()\n            """\n x"""»\n',
    ),
    "a deletion": ("debug($$$)", "", "a\n«debug(1)\n¦»b\n"),
    "a capture in a name and a string": ("get($A)", 'get_$A("$A")', '«get(x)¦get_x("x")»\n'),
}


def rewritten(language, pattern, template, text):
    source = Parsed(text, language)
    matches = find_matches(source, read_pattern(pattern, language))
    return apply_edits(text, rewrite(source, matches, Template(pattern, template, language)).edits)


def check(language, pattern, template, marked):
    assert rewritten(language, pattern, template, CHANGE.sub(r"\1", marked)) == CHANGE.sub(r"\2", marked)


@pytest.mark.parametrize("language", [name for name, entry in all_languages().items() if entry.grammar])
def test_each_language_with_a_grammar(language):
    check(language, *LANGUAGES[language])


@pytest.mark.parametrize("name", PYTHON)
def test_python(name):
    check("python", *PYTHON[name])


def test_a_statement_keeps_its_semicolon():
    check("typescript", "return $A", "return wrap($A)", "function m() { return «a¦wrap(a)»; }")
    check("typescript", "neg($A)", "-$A", "h(«neg(-a)¦-(-a)», «neg(a ? b : c)¦-(a ? b : c)»)")


def test_parentheses_that_a_grammar_would_do_without():
    check("typescript", "f($A)", "$A", "h(() => «f({a: 1})¦({a: 1})», «f({})¦{}», «f(-a)¦(-a)» ** 2);\n«f({})¦({})».b;")
    check("typescript", "f($A)", "{ a: $A }", "h(() => «f(1)¦({ a: 1 })», «f(1)¦{ a: 1 }»);")
    check("go", "f($A)", "$A", "package p\nvar y = -«f(-a)¦(-a)»\n")
    check("rust", "f($A)", "$A as u8", "fn m() { «f(b)¦(b as u8)».d(); }")


def test_an_operand_that_starts_with_a_string():
    check("typescript", "f($A)", "$A.g()", 'h(«f("a" + b)¦("a" + b).g()», «f("a")¦"a".g()»);')


def test_a_body_without_braces_is_not_left_to_the_next_statement():
    check("typescript", "f($A);", "", "if (a) «f(1);¦{}»\ng();\n")
    check("javascript", "f($A)", "", "while (a) «f(1)¦{}»\nif (a) «f(1)¦»;\nelse g()\n")
    check("c", "f($A);", "", "void m() {\n  if (a) g();\n  else «f(1);¦{}»\n  g();\n}\n")


def test_quotes_do_not_end_the_format_string_around_a_match():
    check("python", "f($A)", '$A["k"]', """f"{f(a)}", f'{«f(a)¦a["k"]»}'\n""")


def test_operators_that_may_not_meet():
    check("javascript", "f($A, $B)", "$A ?? $B", "h(«f(a || b, c)¦(a || b) ?? c», «f(a, b)¦(a ?? b)» && c);")
    check("javascript", "f($A, $B)", "$A || $B", "h(c ?? «f(a, b)¦(a || b)», c || «f(a, b)¦(a || b)»);")
    check("python", "f($A)", "$A", "h(f'{«f(y := 3)¦(y := 3)»}')\nx = «f(y := 3)¦(y := 3)»\n")


@pytest.mark.parametrize("language", ["javascript", "typescript"])
def test_an_optional_chain_ends_where_it_did(language):
    check(language, "f($A)", "$A.g", "h(«f(o?.a.b)¦(o?.a.b).g», «f(o?.())¦(o?.()).g», «f(o.a)¦o.a.g»);")
    check(language, "f($A)", "$A?.g", "h(«f(o?.a)¦o?.a?.g»);")
    check(language, "$A.f()", "$A.g()", "h(o?.a.«f¦g»());")


def test_a_string_matches_with_either_quote():
    check("python", 'f("k")', 'g("k")', """«f('k')¦g("k")»\n«f¦g»("k")\nf(b'k')\nf('l')\n""")
    check("typescript", "f('$A')", "g('$A')", """«f("k")¦g('k')»; f("it's"); f(k);""")


def test_types_that_the_pattern_leaves_out_stay():
    check("typescript", "f($A)", "g($A)", "h(«f¦g»<T>(1), «f¦g»?.(1));")
    check("typescript", "let $A = $B", "const $A = $B", "«let¦const» a: number = 1;")
    check("python", "def f($$$A): $$$B", "def g($$$A): $$$B", "def «f¦g»[T](a) -> int: pass\n")
    check("python", "$A = f()", "$A = g()", "a: int = «f¦g»()\n")


@pytest.mark.parametrize(
    ("pattern", "template", "text"),
    [("$A.f()", "g($A)", "o?.f()"), ("f($A)", "!($A)", "f<T>(a)"), ("f($A)", "$A", "f?.(a)")],
)
def test_a_match_stays_if_the_template_has_no_place_for_all_of_it(pattern, template, text):
    source = Parsed(text, "typescript")
    matches = find_matches(source, read_pattern(pattern, "typescript"))
    result = rewrite(source, matches, Template(pattern, template, "typescript"))
    assert (result.edits, [reason for _, reason in result.skipped]) == ([], ["it has more than the pattern covers"])


def test_a_capture_that_is_a_match_gets_one_pair_of_parentheses():
    check("python", "f($A)", "$A ** 2", "«f(f(a))¦(a ** 2) ** 2»\n")


def test_a_line_does_not_join_a_statement_that_has_no_semicolon():
    check(
        "javascript",
        "f($A)",
        "$A.g()",
        "let q = r // why\n«f(a || b)¦;(a || b).g()»\n«f([1])¦;[1].g()»\n«f(a)¦a.g()»\n",
    )
    check(
        "javascript", "f($A)", "$A.g()", "q;\n«f([1])¦[1].g()»\nif (q)\n  «f([1])¦[1].g()»\nq =\n  «f([1])¦[1].g()»\n"
    )
    check("javascript", "f($A)", "$A.g()", "switch (q) {\ncase 1:\n  q\n  «f([1])¦;[1].g()»\n}\n")


FORMS = [
    *("{} + {}", "{} - {}", "{} * {}", "{} ** {}", "{} < {}", "{} or {}", "{} and {}", "{} | {}", "{} in {}", "-{}"),
    *("not {}", "{}.x", "{}[{}]", "{}({})", "{} if {} else c", "lambda: {}", "[{}, {}]", "f({}, {})", "f({}, {})"),
]


class Replacer(ast.NodeTransformer):
    """The same rewrite on Python's own tree, where precedence cannot go wrong."""

    def __init__(self, template):
        self.template = template.replace("$", "")

    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "id", "") != "f":
            return node
        filler = ast.NodeTransformer()
        filler.visit_Name = lambda name: dict(zip("AB", node.args, strict=True)).get(name.id, name)
        return filler.visit(ast.parse(self.template, mode="eval").body)


def shape(tree):
    """`a and b and c` is `(a and b) and c`."""
    for node in ast.walk(tree):
        while isinstance(node, ast.BoolOp) and getattr(node.values[0], "op", None) == node.op:
            node.values[:1] = node.values[0].values
    return ast.dump(tree)


@pytest.mark.parametrize("seed", range(5))
def test_a_rewrite_gives_the_tree_that_python_would(seed):
    chance = random.Random(seed)

    def expression(depth):
        if not depth:
            return chance.choice(["a", "b", "1", "'s'"])
        return chance.choice(FORMS).format(*(f"({expression(depth - 1)})" for _ in range(2)))

    for _ in range(60):
        text, template = ast.unparse(ast.parse(expression(3))), chance.choice(FORMS[:-2]).format("$A", "$B")
        expected = shape(Replacer(template).visit(ast.parse(text)))
        assert shape(ast.parse(rewritten("python", "f($A, $B)", template, text))) == expected, (text, template)


def test_a_rewrite_is_tried_made_and_undone(yard):
    text = "def f(a): ...\ndef g(a): ...\ndef one():\n    f(1)\ndef two():\n    f(2)\n"
    yard.write({"a.py": text, "b/b.py": "from a import *\nf(3)\n"})
    assert "would be saved" in yard.refactor(".", pattern="f($A)", rewrite="g($A)", dry_run=True)
    assert yard.text("a.py") == text
    answer = yard.refactor("a.py#two", pattern="f($A)", rewrite="g($A)")
    assert "rewrote 1 match" in answer
    assert answer.endswith("no new errors\nnothing left")
    assert yard.text("a.py") == text.replace("f(2)", "g(2)")
    yard.agent.call("undo")
    assert "1 new error" in yard.refactor("b", pattern="f($A)", rewrite="g($A, 1)")
    assert yard.text("a.py") == text


def test_what_a_template_would_lose_is_left_and_named(yard):
    text = "assert a\nassert b, 'why'\nassert (c)\nf(1,  # one\n  2)\n"
    yard.write({"a.py": text})
    assert "left: a.py:2 (it has more" in yard.refactor("a.py", pattern="assert $A", rewrite="print($A)")
    assert "left: a.py:4 (a comment" in yard.refactor("a.py", pattern="f($A, $B)", rewrite="$A + $B")
    assert yard.text("a.py") == text.replace("assert a", "print(a)").replace("assert (c)", "print((c))")


@pytest.mark.parametrize(
    ("name", "text", "arguments", "message"),
    [
        ("a.py", "f(1)\n", {"rewrite": "g($B)"}, "does not capture"),
        ("a.py", "f(1)\n", {"rewrite": "g($A"}, "a.py:1"),
        ("a.py", "f(k=1)\n", {"rewrite": "$A + 1"}, "a.py:1"),
        ("a.py", "x = [f(1), 2]\n", {"rewrite": "g($A)  # note"}, "a.py:1"),
        ("a.js", "if (c) f(1);\n", {"rewrite": "g($A); h($A)"}, "a.js:1"),
        ("a.py", "g(1)\n", {"rewrite": "h($A)"}, "0 matches"),
        ("a.py", "f(1)\n", {}, "go together"),
    ],
)
def test_refusals(yard, name, text, arguments, message):
    yard.write({name: text})
    assert message in yard.refused("refactor", target=name, pattern="f($A)", **arguments)
