"""Edits that depend on the parser, with no language server."""

import pytest


def replace(yard, target, new):
    return yard.edit({"target": target, "rev": yard.rev(target), "new": new})


@pytest.mark.parametrize(
    ("name", "target", "before", "new", "after"),
    [
        (
            "a.py",
            "A.f",
            "class A:\n    def f(self): ...\n",
            'def f(self):\n    """Doc\n    more."""\n    return {"cfg": """\nkey: 1\n"""}\n',
            'class A:\n    def f(self):\n        """Doc\n        more."""\n        return {"cfg": """\nkey: 1\n"""}\n',
        ),
        (
            "a.ts",
            "A.f",
            "class A {\n  f() {}\n}\n",
            "f() {\n  return `\nkey`;\n}\n",
            "class A {\n  f() {\n    return `\nkey`;\n  }\n}\n",
        ),
        (
            "a.php",
            "A.f",
            "<?php\nclass A {\n  function f() {}\n}\n",
            "function f() {\n  return 'a\nb';\n}\n",
            "<?php\nclass A {\n  function f() {\n    return 'a\nb';\n  }\n}\n",
        ),
        (
            "a.sh",
            "f",
            "{\n  f() { :; }\n}\n",
            "f() {\n  cat <<E\nx\nE\n}\n",
            "{\n  f() {\n    cat <<E\nx\nE\n  }\n}\n",
        ),
        ("a.html", "a", "  <p id=a></p>\n", "<pre id=a>\nx\n</pre>\n", "  <pre id=a>\nx\n</pre>\n"),
        ("a.yml", "a.b", "a:\n  b: 1\n  c: 2\n", "b: |\n  text\n", "a:\n  b: |\n    text\n  c: 2\n"),
        ("a.yml", "a.b", "a:\n    b: 1\n", "b:\n    c: 2\n", "a:\n    b:\n        c: 2\n"),
    ],
)
def test_text_at_the_margin_is_indented_and_its_strings_keep_their_values(yard, name, target, before, new, after):
    yard.write({name: before})
    replace(yard, f"{name}#{target}", new)
    assert yard.text(name) == after


def test_a_comment_stays_with_its_function_and_a_licence_with_its_file(yard):
    yard.write({"a.py": "# Copyright us\ndef f():\n    pass\n    # of f\n# About g.\ndef g(): ...\n"})
    yard.edit({"target": "g", "insert": "before", "new": "x = 1"}, {"target": "f", "insert": "before", "new": "y = 1"})
    assert yard["a.py"] == b"# Copyright us\ny = 1\ndef f():\n    pass\n    # of f\nx = 1\n# About g.\ndef g(): ...\n"


@pytest.mark.parametrize("name", ["one", "two"])
def test_one_name_of_a_statement_is_not_deleted(yard, name):
    yard.write({"a.js": "const one = 1,\n  two = 2\n"})
    assert "shares its line or statement" in yard.refused_edit({"target": name, "delete": True})


@pytest.mark.parametrize(
    ("before", "keys", "after"),
    [
        ('{\n "a": 1,\n "b": 2,\n "c": 3\n}', "b", '{\n "a": 1,\n "c": 3\n}'),
        ('{\n "a": 1,\n "b": 2,\n "c": 3\n}', "c", '{\n "a": 1,\n "b": 2\n}'),
        ('{\n "a": 1,\n "b": 2,\n "c": 3\n}', "bc", '{\n "a": 1\n}'),
        ('{"a": 1, "b": 2}', "a", '{"b": 2}'),
        ('{"a":1,"b":2}', "b", '{"a":1}'),
    ],
)
def test_a_deleted_key_takes_its_comma(yard, before, keys, after):
    yard.write({"a.json": before})
    assert "no new errors" in yard.edit(*({"target": f"a.json#{key}", "delete": True} for key in keys))
    assert yard.text("a.json") == after


@pytest.mark.parametrize(
    ("key", "insert", "new", "inside"),
    [
        ("b", "after", '"c": "http://c"', '"a": 1,\n "b": 2,\n "c": "http://c"'),
        ("a", "after", '"c": 3', '"a": 1,\n "c": 3,\n "b": 2'),
        ("b", "before", '"c": 3', '"a": 1,\n "c": 3,\n "b": 2'),
        ("a", None, '"a": 3', '"a": 3,\n "b": 2'),
        ("b", None, '"b": 3,', '"a": 1,\n "b": 3'),
    ],
)
def test_a_new_key_gets_its_comma(yard, key, insert, new, inside):
    yard.write({"a.json": '{\n "a": 1,\n "b": 2\n}'})
    target = f"a.json#{key}"
    yard.edit({"target": target, "new": new} | ({"insert": insert} if insert else {"rev": yard.rev(target)}))
    assert yard.text("a.json") == f"{{\n {inside}\n}}"


def test_a_comma_that_the_agent_adds_is_not_doubled(yard):
    yard.write({"a.json": '{\n "a": 1\n}'})
    yard.edit({"target": "a.json", "old": "1", "new": "1,"}, {"target": "a.json#a", "insert": "after", "new": '"b": 2'})
    assert yard.text("a.json") == '{\n "a": 1,\n "b": 2\n}'


def test_a_key_after_the_first_of_an_item_joins_that_item(yard):
    yard.write({"a.yml": "- name: a\n"})
    yard.edit({"target": "a.yml#[0].name", "insert": "after", "new": "run: b"})
    assert yard.text("a.yml") == "- name: a\n  run: b\n"


def test_deleting_the_first_declaration_leaves_no_blank_lines_on_top(yard):
    yard.write({"a.py": "def f(): ...\n\n\ndef g(): ...\n\n\ndef h(): ...\n"})
    yard.edit({"target": "f", "delete": True}, {"target": "g", "delete": True})
    assert yard.text("a.py") == "def h(): ...\n"


def test_a_key_that_shares_its_line_does_not_replace_the_others(yard):
    yard.write({"a.json": '{"a": 1, "b-c": 2}\n'})
    assert "shares its line with b-c" in yard.refused_edit(
        {"target": "a.json#a", "rev": yard.rev("a.json#a"), "new": '"a": 3'}
    )


def test_only_added_syntax_errors_are_reported(yard):
    yard.write({"a.rb": "x = (1 + )\ndef f\n  1\nend\n"})
    assert "no new errors" in yard.edit({"target": "a.rb", "old": "x = ", "new": "# moved\ny = "})
    answer = yard.edit({"target": "a.rb", "old": "  1\n", "new": "  [1 2 3}\n"}, dry_run=True)
    assert "a.rb:4 syntax error" in answer and "a.rb:2" not in answer
    assert "new.toml:2 syntax error" in yard.edit({"target": "new.toml", "new": "a = 1\nb = \n"})


@pytest.mark.parametrize(
    ("name", "text", "verdict"),
    [
        ("a.toml", "[a]\nb = 1\n[c]\nb = 1\n[a]\n", "a.toml:5 syntax error: cannot declare ('a',) twice"),
        ("a.toml", "[[a]]\n[a.b]\n[[a]]\n[a.b]\n", "no new errors"),
        ("a.yml", "a:\n  b: 1\n  b: 2\n", "a.yml:3 syntax error: the key `b` is there twice"),
        ("a.yml", "a: 1\n---\na: 2\n", "no new errors"),
        ("a.json", "{}\n{}\n", "a.json:2 syntax error"),
        ("a.json", '{\n"a": 1, // b\n"c": 1}', "a.json:2 syntax error: plain JSON has no comments"),
        ("a.json", '{\n"a": 1,\n}', "a.json:2 syntax error: a comma after the last item"),
        ("tsconfig.app.json", '{"a": 1, // b\n}', "no new errors"),
        ("a.yml", "a: 1\nb:\n  c: 1\n d: 2\n", "a.yml:4 syntax error"),
        ("a.yml", "a: &x 1\nb: *x\n---\nc: *x\n", "a.yml:4 syntax error: the alias `*x` has no anchor"),
        ("a.py", "def f():\n    a = 1\n      b = 2\n", "a.py:3 syntax error: the indentation matches no block"),
        ("a.py", "def f():\n    a = 1\n  b = 2\n", "a.py:3 syntax error: the indentation matches no block"),
        ("a.py", "class A:\n    # gone\nb = 2\n", "a.py:1 syntax error: an indented block must follow"),
        ("a.py", "if a: b; c\nelse:\n\td; \\\n  e\n  # f\n\tprint >>g, h\n", "no new errors"),
        ("a.py", "if a:\n    # \\\n    b\n    c\n", "no new errors"),
        ("a.py", "print 'a'\n", "a.py:1 syntax error"),
        ("a.rb", "def f\nend\nend\n", "a.rb:3 syntax error"),
        ("a.sh", "if a; then\nfi\n", "a.sh:1 syntax error"),
        ("a.go", "package a\nfunc f()\n{\n}\n", "a.go:3 syntax error"),
        ("a.c", "int f() {\n}\nreturn 1;\n", "a.c:3 syntax error"),
        ("A.java", "class A {\n}\nreturn 1;\n", "A.java:3 syntax error"),
        ("a.css", "a {\n  color: red\n  top: 0;\n}\n", "a.css:3 syntax error: missing `;`"),
        ("a.rs", "fn f() {\n}\nlet a = 1;\n", "a.rs:3 syntax error"),
        ("a.jsonc", '{"a": 1, // b\n}', "no new errors"),
    ],
)
def test_errors_that_a_grammar_lets_by(yard, name, text, verdict):
    assert verdict in yard.edit({"target": name, "new": text})


def test_a_syntax_error_that_the_server_reports_is_not_doubled(desk):
    desk.write({"a.py": "x = 1\n", "a.json": "[1]\n"})
    edits = [{"target": name, "old": "1", "new": "1 1"} for name in ("a.py", "a.json")]
    answer = desk.agent("--allow", "edit").call("edit", edits=edits).partition("2 new errors\n")[2]
    assert [line.split()[0] for line in answer.splitlines()] == ["a.json:1", "a.py:1"]


@pytest.mark.parametrize(
    ("there", "old", "named"),
    [
        ("a\u00a0b", "a b", "Line 2 has U+00A0 NO-BREAK SPACE where `old` has U+0020 SPACE"),
        ("cafe\u0301", "caf\u00e9", "U+0301 COMBINING ACUTE ACCENT where `old` has U+00E9"),
        ("a\u200bb", "ab", "U+200B ZERO WIDTH SPACE"),
        ("it's", "it\u2019s", "`old` has U+2019"),
    ],
)
def test_a_character_that_only_looks_the_same_is_named(yard, there, old, named):
    yard.write({"a.txt": f"first\nsay {there} now\n"})
    assert named in yard.refused_edit({"target": "a.txt", "old": old, "new": "x"})


def test_the_declared_coding_wins(yard):
    yard.write({"a.py": "#!/bin/python\n# coding: iso-8859-15\nsign = '€'\n".encode("iso-8859-15")})
    assert "'€'" in yard.agent.call("read", targets=["sign"])
    yard.edit({"target": "sign", "old": "€", "new": "€œ"})
    assert yard["a.py"].decode("iso-8859-15").endswith("'€œ'\n")
