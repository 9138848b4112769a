"""What JavaScript and Go do with a name that no use spells, and names that their servers tie wrongly."""

import subprocess

import pytest

from tests.support.programs import need

GO = {"go.mod": "module ex\n\ngo 1.21\n"}


def left(answer):
    return [line.removeprefix("left: ") for line in answer.splitlines() if line.startswith("left: ")]


def printed(yard, *command):
    done = subprocess.run([need(command[0]), *command[1:]], cwd=yard.root, capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


def delete(target):
    return {"edits": [{"target": target, "delete": True}]}


@pytest.fixture(autouse=True)
def servers():
    need("tsc"), need("gopls")


@pytest.mark.parametrize(("own", "other"), [("a.js", "b.js"), ("b.js", "a.js")])
def test_a_script_means_its_own_declaration_and_not_that_of_another_script(yard, own, other):
    text = "const users = [1];\nconsole.log(users.length);\n"
    yard.write({own: text, other: text})
    assert "still used" in yard.refused("edit", **delete(f"{own}#users"))
    yard.refactor(f"{own}#users", rename="people")
    assert (yard.text(own), yard.text(other)) == (text.replace("users", "people"), text)


def test_a_script_means_its_own_declaration_and_not_the_browsers(yard):
    yard.write({"a.js": "const name = 'x';\nconsole.log(name, { name });\n"})
    before = printed(yard, "node", "a.js")
    yard.refactor("a.js:1#name", rename="title")
    assert printed(yard, "node", "a.js") == before


@pytest.mark.parametrize("line", ["import { join } from 'node:path';", "const { join } = require('path');"])
def test_a_name_from_a_module_that_cannot_be_followed_is_not_renamed(yard, line):
    yard.write({"a.js": f"{line}\njoin('a');\n"})
    assert "cannot follow" in yard.refused("refactor", target="a.js:2#join", rename="glue")


def test_a_variable_that_holds_a_function_under_its_name_keeps_that(yard):
    main = "const lib = require('./lib');\nconst add = lib.add;\nconsole.log(add());\n"
    yard.write({"lib.js": "exports.add = function () { return 1; };\n", "main.js": main})
    yard.refactor("lib.js:1#add", rename="sum")
    assert printed(yard, "node", "main.js") == "1\n"


@pytest.mark.parametrize("item", ["add", "add: add"])
def test_a_name_that_is_required_into_an_earlier_variable_is_asked_about(yard, item):
    main = "let add;\n({ " + item + " } = require('./lib'));\nconsole.log(add());\n"
    yard.write({"lib.js": "function add() { return 1; }\nmodule.exports = { add };\n", "main.js": main})
    assert "1 unconfirmed" in yard.refused("refactor", target="lib.js#add", rename="sum")
    yard.refactor("lib.js#add", rename="sum", unconfirmed="rename")
    assert printed(yard, "node", "main.js") == "1\n"


@pytest.mark.parametrize(
    ("member", "reason"), [("toJSON", "the language itself calls"), ("visitNum", "a computed name")]
)
def test_a_method_that_is_called_without_its_name_is_asked_about(yard, member, reason):
    yard.write({"a.js": f"export class A {{\n  {member}() {{}}\n  go(n) {{ this[`visit${{n}}`](); }}\n}}\n"})
    assert reason in yard.refused("refactor", target=f"a.js#A.{member}", rename="other")
    assert "may still be used" in yard.refused("edit", **delete(f"a.js#A.{member}"))


def test_gos_examples_follow_what_they_show(yard):
    code = "package ex\n\ntype T struct{}\n\nfunc (T) Add() {}\n\nfunc Add() {}\n"
    names = ("ExampleAdd", "ExampleAdd_twice", "ExampleT", "ExampleT_Add")
    yard.write(GO | {"a.go": code, "a_test.go": "package ex\n" + "".join(f"\nfunc {n}() {{}}\n" for n in names)})
    for target, new in (("a.go#T.Add", "Put"), ("a.go#T", "Till"), ("a.go#Add", "Sum")):
        yard.refactor(target, rename=new)
    expected = ["ExampleSum", "ExampleSum_twice", "ExampleTill", "ExampleTill_Put"]
    assert [word.removesuffix("()") for word in yard.text("a_test.go").split() if "Example" in word] == expected
    yard.refactor("a.go#Sum", signature="(n int)")
    assert "(n int)" not in yard.text("a_test.go")


def test_what_go_does_with_a_declaration_by_itself_is_pointed_out(yard):
    fields = 'type U struct {\n\tName string\n\tAge  int `json:"age"`\n}\n'
    yard.write(GO | {"a.go": f"package ex\n\n{fields}\nconst (\n\tA = iota\n\tB\n\tC\n)\n\nfunc init() {{}}\n"})
    assert "may still be used" in yard.refused("edit", **delete("a.go#init"))
    assert "a key in encoded data" in left(yard.refactor("a.go#U.Name", rename="Title"))[0]
    assert not left(yard.refactor("a.go#U.Age", rename="Years"))
    assert "a key in encoded data" in left(yard.agent.call("edit", **delete("a.go#U.Years")))[0]
    assert "get other values" in left(yard.agent.call("edit", **delete("a.go#B")))[0]
    assert not left(yard.agent.call("edit", **delete("a.go#C")))


def test_an_enum_member_that_later_ones_count_from_is_pointed_out(yard):
    yard.write({"a.ts": "export enum E {\n  A,\n  B,\n  C = 5,\n}\n"})
    assert not left(yard.agent.call("edit", **delete("a.ts#E.B"), dry_run=True))
    assert "get other values" in left(yard.agent.call("edit", **delete("a.ts#E.A")))[0]


@pytest.mark.parametrize(
    ("pattern", "old", "new", "after"),
    [("static", "static", "assets", "assets"), ("static/*.txt", "static", "assets", "assets/*.txt")],
)
def test_what_go_embeds_follows_a_move(yard, pattern, old, new, after):
    code = 'package ex\n\nimport "embed"\n\n//go:embed {}\nvar F embed.FS\n'
    yard.write(GO | {"a.go": code.format(pattern), "static/a.txt": "a"})
    yard.refactor(old, move_to=new)
    assert yard.text("a.go") == code.format(after)


def test_a_moved_script_that_asks_where_it_is_is_pointed_out(yard):
    yard.write({"a.js": "module.exports = 1;\nconsole.log(__dirname);\n"})
    assert left(yard.refactor("a.js", move_to="src/a.js"))[0].startswith("src/a.js:2 (depends on where")


def test_a_packages_entry_for_the_built_file_is_asked_about(yard):
    yard.write({"package.json": '{"main": "dist/cli.js", "types": "./dist/cli.d.ts"}', "src/cli.ts": "export {};\n"})
    assert "2 unconfirmed" in yard.refused("refactor", target="src/cli.ts", move_to="src/bin/cli.ts")
    yard.refactor("src/cli.ts", move_to="src/bin/cli.ts", unconfirmed="rename")
    assert yard.text("package.json") == '{"main": "dist/bin/cli.js", "types": "./dist/bin/cli.d.ts"}'


def test_a_file_does_not_move_to_where_it_hides_a_folders_index(yard):
    yard.write({"b.js": "", "util/index.js": ""})
    assert "would hide the other" in yard.refused("refactor", target="b.js", move_to="util.js")


def test_a_component_gets_no_name_that_jsx_takes_for_an_element(yard):
    yard.write({"a.jsx": "const Btn = () => 1;\nconst ui = { Box: Btn };\nexport const a = [<Btn />, <ui.Box />];\n"})
    assert "HTML element" in yard.refused("refactor", target="a.jsx#Btn", rename="button")
    yard.refactor("a.jsx:2#Box", rename="box")


@pytest.mark.parametrize(
    ("target", "new", "reason"),
    [
        ("a.go#setup", "init", "Go itself runs"),
        ("a.go#T.Label", "String", "may now call it"),
        ("a_test.go#TestA", "CheckA", "no longer runs it"),
        ("a_test.go#TestA", "TestB", None),
    ],
)
def test_a_new_name_that_means_something_to_go_is_pointed_out(yard, target, new, reason):
    code = 'package ex\n\ntype T int\n\nfunc (T) Label() string { return "" }\n\nfunc setup() {}\n'
    yard.write(GO | {"a.go": code, "a_test.go": 'package ex\n\nimport "testing"\n\nfunc TestA(t *testing.T) {}\n'})
    assert [reason in line for line in left(yard.refactor(target, rename=new))] == ([True] if reason else [])


def test_a_tagged_field_stays_exported(yard):
    yard.write(GO | {"a.go": 'package ex\n\ntype U struct {\n\tName string `db:"n"`\n}\n'})
    assert "not exported" in yard.refused("refactor", target="a.go#U.Name", rename="name")


def test_a_comment_that_names_an_encoder_makes_no_field_a_key(yard):
    yard.write(GO | {"a.go": 'package ex\n\n// Not for "encoding/json".\ntype U struct {\n\tName string\n}\n'})
    assert not left(yard.refactor("a.go#U.Name", rename="Title"))


@pytest.mark.parametrize("action", ["{{.Total}}", '{{- printf "%d" (.Total 2) }}', "{{ if and\n $x.Total }}"])
def test_a_method_that_a_template_calls_is_asked_about(yard, action):
    yard.write(GO | {"a.go": f"package ex\n\ntype T int\n\nfunc (T) Total() {{}}\n\nconst page = `{action}`\n"})
    assert "1 unconfirmed" in yard.refused("refactor", target="a.go#T.Total", rename="Sum")


@pytest.mark.parametrize(
    ("new", "builds"),
    [
        ("b_windows.go", "the builds for windows"),
        ("sub/b_linux_arm64.go", "the builds for linux/arm64"),
        ("b_test.go", "the tests"),
        ("_b.go", "no build"),
        ("linux.go", None),
        ("b_util.go", None),
    ],
)
def test_a_file_name_that_changes_which_builds_have_it_is_pointed_out(yard, new, builds):
    yard.write(GO | {"a.go": "package ex\n", "b.go": "package ex\n"})
    lines = left(yard.refactor("b.go", move_to=new))
    assert [f"is now in {builds}" in line for line in lines] == ([True] if builds else [])


def test_a_script_that_node_will_load_in_the_other_way_is_pointed_out(yard):
    yard.write({"a.js": "module.exports = 1;\n", "esm/package.json": '{"type": "module"}'})
    assert not left(yard.refactor("a.js", move_to="esm/a.cjs"))
    assert "now loads it as an ES module" in left(yard.refactor("esm/a.cjs", move_to="esm/a.js"))[0]


@pytest.mark.parametrize("specifier", ["'./' + name", "'..' + '/lib/k'", "`./${name}`", "'../lib/' + name + '.js'"])
def test_a_computed_import_in_a_moved_file_leads_where_it_did(yard, specifier):
    yard.write({"lib/a.js": f"const name = 'k';\nmodule.exports = require({specifier});\n"})
    yard.write({"lib/k.js": "module.exports = 1;\n", "main.js": "console.log(require('./lib/a'));\n"})
    yard.refactor("lib/a.js", move_to="x/y/a.js")
    assert printed(yard, "node", "main.js") == "1\n"


@pytest.mark.parametrize(
    ("specifier", "is_left"),
    [
        ("'./lib/' + name", True),
        ("`./lib/${name}.js`", True),
        ("join(__dirname, 'lib', name)", True),
        ("'./lib/plugin-' + name", False),
        ("'./locales/' + name", False),
        ("name", False),
    ],
)
def test_a_computed_import_that_may_be_of_a_moved_file_is_pointed_out(yard, specifier, is_left):
    yard.write({"lib/k.js": "module.exports = 1;\n", "main.js": f"exports.load = (name) => require({specifier});\n"})
    lines = left(yard.refactor("lib/k.js", move_to="x/k.js"))
    assert any("a computed import" in line for line in lines) == is_left


@pytest.mark.parametrize(
    ("code", "target", "semicolons"),
    [
        ("const a = [1]\nfunction f() {}\n[2].forEach((x) => console.log(x, a))\n", "f", 1),
        ("const a = [1]\nconst f = 2\n;[2].forEach((x) => console.log(x, a))\n", "f", 1),
        ("const a = [1]\nconst f = 2\n\n;(() => {\n  console.log(a)\n})()\n", "f", 1),
        ("class A {\n  n = 1\n  f() {}\n  *g() { yield 1 }\n}\nconsole.log([...new A().g()])\n", "A.f", 1),
        ("const a = [1]\nfunction f() {}\nconsole.log(a)\n", "f", 0),
    ],
)
def test_statements_without_semicolons_stay_apart_when_the_one_between_them_is_deleted(yard, code, target, semicolons):
    yard.write({"a.js": code})
    before = printed(yard, "node", "a.js")
    yard.agent.call("edit", **delete(f"a.js#{target}"))
    assert (printed(yard, "node", "a.js"), yard.text("a.js").count(";")) == (before, semicolons)


@pytest.mark.parametrize("path", ["__dirname + '/lib/a'", "`${__dirname}/lib/a`", "join(__dirname, 'lib', 'a')"])
def test_a_module_whose_path_is_put_together_is_pointed_out(yard, path):
    yard.write({"lib/a.js": "module.exports = 1;\n", "main.js": f"require({path});\n"})
    assert "put together" in left(yard.refactor("lib/a.js", move_to="src/a.js"))[0]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("func f() { json.Marshal(&U{}) }", "reads the names"),
        ("func f(all []*U) { for _, u := range all { json.Marshal(u) } }", "reads the names"),
        ("func get() (U, error)\nfunc send(v any) { json.Marshal(v) }\nfunc f() { u, _ := get(); send(u) }", "reads"),
        ("type O struct{ By U }\nfunc f(o O) { json.Marshal(map[string]any{`o`: o}) }", "reads the names"),
        ("func f() { var u U; json.Unmarshal(nil, &u) }", "made from data"),
        ("func f() { u := new(U); json.NewDecoder(nil).Decode(u) }", "made from data"),
        ("type O struct{ by U }\nfunc f(o O, u U) { json.Marshal(o); json.Marshal(u.Name) }", None),
    ],
)
def test_a_struct_is_followed_to_an_encoder_in_another_file(yard, code, reason):
    yard.write(GO | {"a.go": "package ex\n\ntype U struct {\n\tName string\n}\n"})
    yard.write({"b.go": f'package ex\n\nimport "encoding/json"\n\n{code}\n'})
    lines = left(yard.refactor("a.go#U.Name", rename="Title"))
    assert [reason in line for line in lines] == ([True] if reason else [])


@pytest.mark.parametrize("name", ["page.gohtml", "mail.txt", "pod.yaml", "page.tmpl"])
def test_a_field_in_a_template_file_is_asked_about(yard, name):
    code = "package ex\n\ntype T struct {\n\tTotal int\n}\n"
    yard.write(GO | {"a.go": code, name: 'a: {{ printf "{%d}"\n  (.Order.Total) }}\n', "README.md": "{{ .Total }}\n"})
    assert "1 unconfirmed" in yard.refused("refactor", target="a.go#T.Total", rename="Sum")


def test_a_template_names_no_function_and_no_unexported_field(yard):
    code = "package ex\n\ntype T struct {\n\tsize int\n}\n\nfunc Total() {}\n\nconst page = `{{(.Total .size)}}`\n"
    yard.write(GO | {"a.go": code})
    yard.refactor("a.go#Total", rename="Sum")
    yard.refactor("a.go#T.size", rename="count")
    assert "{{(.Total .size)}}" in yard.text("a.go")


def test_a_keyword_is_no_use_of_a_member_of_its_name(yard):
    yard.write({"a.ts": "export class A {\n  keyof() {}\n}\nexport type K = keyof A;\n"})
    assert not left(yard.refactor("a.ts#A.keyof", rename="keys"))


def test_a_class_that_reads_its_own_name_is_pointed_out(yard):
    yard.write({"a.js": "export class Gone extends Error {\n  name = this.constructor.name;\n}\n"})
    assert left(yard.refactor("a.js#Gone", rename="Lost"))[0].startswith("a.js:2 (this reads the name")


@pytest.mark.parametrize("check", ["x.(interface{ Flush() })", "x.(flusher)"])
def test_a_method_that_a_functions_own_interface_asks_for_is_asked_about(yard, check):
    own = "\ttype flusher interface{ Flush() }\n" if "flusher" in check else ""
    main = f'package main\n\nimport "ex/w"\n\nfunc main() {{\n{own}\tvar x any = w.Conn{{}}\n\t{check}.Flush()\n}}\n'
    yard.write(GO | {"w/w.go": "package w\n\ntype Conn struct{}\n\nfunc (Conn) Flush() {}\n", "main.go": main})
    assert "any function of this name" in yard.refused("refactor", target="Conn.Flush", rename="Sync")
    assert "may still be used" in yard.refused("edit", **delete("Conn.Flush"))
    yard.refactor("Conn.Flush", rename="Sync", unconfirmed="rename")
    printed(yard, "go", "run", ".")


def test_what_go_generates_with_and_embeds_and_links_follows_a_move(yard):
    head = 'package main\n\nimport "embed"\n\n//go:generate go run gen.go\n\n//go:embed static\nvar files embed.FS\n'
    yard.write(GO | {"main.go": head, "gen.go": "//go:build ignore\n\npackage main\n\nfunc main() {}\n"})
    yard.write({"static/a.css": "", "static/b.css": "", "Makefile": "FLAGS = -X ex/ver.Version=1 -X ex/ver.Date=2\n"})
    yard.write({"ver/ver.go": 'package ver\n\nvar Version = ""\n', "ver/date.go": 'package ver\n\nvar Date = ""\n'})
    yard.refactor("gen.go", move_to="tables.go")
    assert "//go:generate go run tables.go" in yard.text("main.go")
    assert not left(yard.refactor("static/a.css", move_to="static/css/a.css"))
    assert "no longer embedded" in left(yard.refactor("static/b.css", move_to="css/b.css"))[0]
    yard.refactor("ver/ver.go", move_to="build/ver.go")
    assert yard.text("Makefile") == "FLAGS = -X ex/build.Version=1 -X ex/ver.Date=2\n"


def test_a_name_that_a_vue_template_spells_with_hyphens_is_asked_about(yard):
    page = "<script setup>\nimport {{ {} }} from './badge.js'\n</script>\n<template><{} /></template>\n"
    yard.write({"badge.js": "export const MyBadge = {}\n", "App.vue": page.format("MyBadge", "my-badge")})
    assert "as a template spells it" in yard.refused("refactor", target="MyBadge", rename="SmallPill")
    yard.refactor("MyBadge", rename="SmallPill", unconfirmed="rename")
    assert yard.text("App.vue") == page.format("SmallPill", "small-pill")


def test_a_module_that_is_no_longer_loaded_once_a_symbol_has_left_it_is_pointed_out(yard):
    yard.write({"plug.mjs": "globalThis.ready = true\n\nexport const a = 1\nexport const b = 2\n"})
    yard.write({"main.mjs": "import { a, b } from './plug.mjs'\nconsole.log(a, b)\n"})
    assert not left(yard.refactor("plug.mjs#a", move_to="n.mjs"))
    assert left(yard.refactor("plug.mjs#b", move_to="n.mjs")) == [
        "plug.mjs:1 (main.mjs no longer loads the module that runs this)"
    ]


SERVER = """package ex

import "io"

type Config struct{ io.Reader }
type Server struct{}

func (Server) Settings() {}
func (Server) Close() error { return nil }
func (Config) Start() {}
func Boot() {}
"""


@pytest.mark.parametrize(("target", "new"), [("Settings", "Config"), ("Settings", "Start"), ("Boot", "Start")])
def test_a_go_method_has_a_scope_of_its_own(yard, target, new):
    yard.write(GO | {"a.go": SERVER})
    assert "conflict" in yard.refused("refactor", target="Settings", rename="Close")
    assert "no new errors" in yard.refactor(target, rename=new)
    printed(yard, "go", "vet")


def test_a_go_method_that_only_fits_a_librarys_interface_can_change(yard):
    yard.write(GO | {"a.go": SERVER})
    assert "it fits Closer.Close" in yard.refused("refactor", target="Server.Close", signature="(now bool)")
    assert "no new errors" in yard.refactor("Server.Close", signature="(now bool)", unconfirmed="skip", dry_run=True)
    assert "it fits Closer.Close" in left(yard.refactor("Server.Close", rename="Stop"))[0]


def test_a_go_method_that_is_used_as_a_librarys_interface_keeps_its_name(yard):
    yard.write(GO | {"a.go": SERVER + "\nvar _ io.Closer = Server{}\n"})
    assert "Closer" in yard.refused("refactor", target="Server.Close", rename="Stop")


def test_a_manual_mock_goes_with_its_module(yard):
    pay = "export function pay() {}\n"
    yard.write({"pay.ts": pay, "__mocks__/pay.ts": pay, "main.ts": "import { pay } from './pay';\npay();\n"})
    assert "__mocks__/pay.ts" in yard.refused("refactor", target="pay.ts#pay", rename="bill")
    yard.refactor("pay.ts", move_to="lib/bill.ts")
    assert yard.text("lib/__mocks__/bill.ts") == pay


def test_a_file_that_a_framework_or_a_glob_with_braces_finds(yard):
    yard.write({"src/middleware.ts": "export function middleware() {}\n", "src/ui/A.tsx": "export const A = 1;\n"})
    yard.write({"styles.config.js": "module.exports = { content: ['./src/ui/**/*.{ts,tsx}'] };\n"})
    assert "whatever loads it" in left(yard.refactor("src/middleware.ts", move_to="src/lib/middleware.ts"))[0]
    assert "a glob that no longer" in left(yard.refactor("src/ui/A.tsx", move_to="src/lib/A.tsx"))[0]


def test_a_check_of_style_on_which_tsc_fails_is_an_error(yard):
    yard.write({"tsconfig.json": '{"compilerOptions": {"noUnusedLocals": true}}', "a.ts": "export const a = 1;\n"})
    assert "1 new error" in yard.agent.call("edit", edits=[{"target": "a.ts", "old": "1;", "new": "1;\nconst b = 1;"}])


@pytest.mark.parametrize(
    ("tag", "is_left"), [('json:"name"', False), ('json:",omitempty"', True), ('db:"name"', True), ('yaml:"n"', True)]
)
def test_only_a_tag_that_names_the_key_frees_the_fields_name(yard, tag, is_left):
    text = f'package ex\n\nimport "encoding/json"\n\ntype U struct {{\n\tName string `{tag}`\n}}\n'
    yard.write(GO | {"a.go": text + "\nvar _, _ = json.Marshal(U{})\n"})
    assert bool(left(yard.refactor("U.Name", rename="Title"))) == is_left


@pytest.mark.parametrize("new", ["Read", "Size"])
def test_a_go_method_does_not_take_the_name_of_a_promoted_member(yard, new):
    text = 'package ex\n\nimport "io"\n\ntype Base struct{ Size int }\ntype T[K any] struct {\n\tio.Reader\n\tBase\n}\n'
    yard.write(GO | {"a.go": text + "\nfunc (*T[K]) Fetch() {}\n"})
    assert "already taken" in yard.refused("refactor", target="Fetch", rename=new)
    assert "no new errors" in yard.refactor("Fetch", rename="Get")


def test_a_module_keeps_its_name_when_its_only_file_leaves_the_root(yard):
    user = 'package main\n\nimport "ex"\n\nfunc main() { ex.New() }\n'
    yard.write(GO | {"client.go": "package ex\n\nfunc New() {}\n", "cmd/main.go": user})
    yard.refactor("client.go", move_to="client/client.go")
    assert yard.text("go.mod") == GO["go.mod"]
    printed(yard, "go", "vet", "./...")


def test_a_command_that_names_an_emptied_package_is_left(yard):
    yard.write(GO | {"two/a.go": "package two\n", "two/sub/s.go": "package sub\n", "run.sh": "go test ex/two/sub\n"})
    assert left(yard.refactor("two/sub/s.go", move_to="two/s.go"))[0].startswith("run.sh:1 (that package has no file")


@pytest.mark.parametrize(("old", "new", "line"), [("a", "lib/a", 3), ("a/a_test.go", "b/a_test.go", 4)])
def test_a_go_test_that_reads_from_its_folder(yard, old, new, line):
    yard.write(GO | {"a/a.go": "package a\n", "a/a_test.go": 'package a\n\nvar up = ".."\nvar own = "testdata/c"\n'})
    assert f"a_test.go:{line} (depends on where" in left(yard.refactor(old, move_to=new))[-1]


def test_a_vendored_package_is_a_library(yard):
    library = "package lib\n\nfunc Label(x any) { x.(interface{ Name() }).Name() }\n\nfunc dead() {}\n"
    yard.write(GO | {"a.go": "package ex\n\ntype S struct{}\n\nfunc (S) Name() {}\n", "vendor/x.io/lib/l.go": library})
    assert "dead" not in yard.agent.call("usages", target=".", kind="unused")
    yard.refactor("S.Name", rename="Title")
    assert yard.text("vendor/x.io/lib/l.go") == library


@pytest.mark.parametrize("component", ["const B: FC<P> = (%s);", "const B = forwardRef<Element, P>(%s);"])
def test_props_that_a_typed_component_spreads_on_an_element(yard, component):
    head = "declare function forwardRef<E, T>(f: (props: T) => any): any;\ntype FC<T> = (props: T) => any;\n"
    function = "({ label, ...rest }) => <button {...rest}>{label}</button>"
    yard.write({"a.tsx": f"{head}type P = {{ label: string; off?: 1 }};\nexport {component % function}\n"})
    assert "reads the names of all" in left(yard.refactor("P.off", rename="isOff"))[0]


def test_a_prop_that_becomes_the_key(yard):
    yard.write({"a.tsx": "type P = { id: 1 };\nconst Row = (p: P) => p.id;\nexport const a = <Row id={1} />;\n"})
    assert "React keeps `key`" in left(yard.refactor("P.id", rename="key"))[0]


def test_a_key_that_is_exported_out_of_its_object_is_renamed_for_its_importers_too(yard):
    home = "const all = { add() {} };\nexport const { add } = all;\nadd();\n"
    files = {"tsconfig.json": "{}", "a.ts": home, "b.ts": "import { add } from './a';\nadd();\n"}
    yard.write(files)
    assert "no new errors" in yard.refactor("a.ts:1#add", rename="put")
    assert {name: yard.text(name) for name in files} == {name: files[name].replace("add", "put") for name in files}


def test_a_type_that_anything_fits_is_no_ground_for_a_question(yard):
    yard.write({"a.ts": "export type Todo = { id: 1; title: 2 };\nexport type Box = { id?: 1; wide?: 2 };\n"})
    assert "fits" in left(yard.refactor("Todo.id", rename="code"))[0]


def test_what_adds_to_a_librarys_types_is_not_unused(yard):
    yard.write(
        {"a.ts": "export {};\ndeclare global {\n  namespace Express {\n    interface Request { id: 1 }\n  }\n}\n"}
    )
    assert yard.agent.call("usages", target="a.ts", kind="unused").startswith("0 unused")


def test_a_path_in_a_symbol_that_leaves_its_folder_is_pointed_out(yard):
    text = 'export const page = "./a.html";\nexport const view = { templateUrl: "./a.html" };\n'
    yard.write({"a.ts": text, "a.html": "<b></b>\n"})
    assert not left(yard.refactor("a.ts#page", move_to="b.ts"))
    assert "templateUrl" in left(yard.refactor("a.ts#view", move_to="views/b.ts"))[0]
