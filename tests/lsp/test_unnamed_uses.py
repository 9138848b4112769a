"""What a build, a template, a linker or a run time depends on, and no language server lists."""

import pytest

from tests.edits.test_script_and_go_conventions import delete, left
from tests.lsp.projects import equip

TEMPLATES = """#include <cstdio>
struct Cat {
  int noise() const { return 1; }
  int purr() const { return 1; }
  void lock() {}
  ~Cat() {}
};
struct Dog {
  int noise() const { return 2; }
};
"""
HEARING = """#include "a.h"
template <class T> int hear(const T& t) { return t.noise() + Cat().purr(); }
static Dog dog;
__attribute__((constructor)) static void boot() {}
__attribute__((unused)) static void spare() {}
int main() { return hear(Cat()) + hear(Dog()); }
"""


def editor(desk, files, *programs):
    equip(desk, *programs).write(files)
    desk.commit()
    return desk.agent("--allow", "edit")


def test_a_cpp_member_that_a_template_or_the_library_may_use(desk):
    agent = editor(desk, {"a.h": TEMPLATES, "main.cpp": HEARING}, "clangd")
    for owner in ("Cat", "Dog"):
        assert "the template at main.cpp:2" in agent.refusal("refactor", target=f"a.h#{owner}.noise", rename="call")
    assert not left(agent.call("refactor", target="a.h#Cat.purr", rename="hum"))
    assert "may use lock" in left(agent.call("refactor", target="a.h#Cat.lock", rename="take"))[0]
    assert "may use ~Cat" in left(agent.call("edit", **delete("a.h#Cat.~Cat")))[0]
    assert "constructor no longer runs" in left(agent.call("edit", **delete("main.cpp#dog")))[0]
    assert "may have registered it" in left(agent.call("edit", **delete("main.cpp#boot")))[0]
    assert not left(agent.call("edit", **delete("main.cpp#spare")))


def test_an_overload_that_a_template_may_call_is_asked_about(desk):
    text = "int show(int) { return 1; }\nint show(double) { return 2; }\nint half(int v) { return v; }\n"
    text += "template <class T> int wrap(T v) { return show(v) + half(v); }\nint main() { return wrap(1.5); }\n"
    agent = editor(desk, {"main.cpp": text}, "clangd")
    assert "the template at main.cpp:4" in agent.refusal("refactor", target="main.cpp:1:5", rename="whole")
    assert not left(agent.call("refactor", target="main.cpp#half", rename="part"))


def test_a_cpp_declaration_that_holds_a_place_or_others_is_pointed_out(desk):
    text = "struct S {\n  int a;\n  int b;\n};\nenum E {\n  A,\n  B,\n  C = 5\n};\nnamespace app {\nint f();\n}\n"
    agent = editor(desk, {"main.cpp": text}, "clangd")

    def after_deleting(name):
        return "".join(left(agent.call("edit", **delete(f"main.cpp#{name}"), dry_run=True)))

    assert "given by position" in after_deleting("S.a")
    assert "get other values" in after_deleting("A")
    assert "another block" in after_deleting("app")
    assert after_deleting("S.b") == after_deleting("B") == ""


def test_a_c_function_that_the_linker_knows_by_name(desk):
    files = {"x.c": "int old(void) { return 3; }\nint spare(void) { return 5; }\n", "s.S": "start: jmp old\n"}
    files["y.c"] = "int taken(void) { return 1; }\nstatic int own(void) { return 2; }\n"
    agent = editor(desk, files, "clangd")
    assert "s.S" in agent.refusal("refactor", target="x.c#old", rename="older")
    assert not left(agent.call("refactor", target="x.c#spare", rename="own"))
    assert left(agent.call("refactor", target="x.c#own", rename="taken"))[0].startswith("y.c:1 (it defines taken too")


@pytest.mark.parametrize(
    ("build", "text", "old", "new", "after"),
    [
        ("CMakeLists.txt", "add_executable(app main.c)\n", "main.c", "app/main.c", "add_executable(app app/main.c)\n"),
        ("CMakeLists.txt", "add_subdirectory(include)\n", "include", "inc", "add_subdirectory(inc)\n"),
        ("Makefile", "app: main.o\n", "main.c", "start.c", "app: start.o\n"),
        ("Makefile", "CFLAGS = -Iinclude -Iother\n", "include", "inc", "CFLAGS = -Iinc -Iother\n"),
    ],
)
def test_a_move_asks_about_what_a_build_calls_the_file(desk, build, text, old, new, after):
    agent = editor(desk, {build: text, "main.c": "int main(void) { return 0; }\n", "include/a.h": ""}, "clangd")
    assert build in agent.refusal("refactor", target=old, move_to=new)
    agent.call("refactor", target=old, move_to=new, unconfirmed="rename")
    assert (desk.root / build).read_text() == after


def test_a_php_variable_that_is_read_by_its_name(desk):
    code = "<?php\nfunction a() {\n  $title = 1;\n  return compact('title');\n}\n"
    code += "function b() {\n  $head = 1;\n  include 'page.php';\n}\n"
    agent = editor(desk, {"main.php": code}, "intelephense")
    assert "makes a key" in agent.refusal("refactor", target="main.php:3:4", rename="name")
    assert "the included file" in left(agent.call("refactor", target="main.php:7:4", rename="top"))[0]


def test_a_deleted_lua_module_that_is_still_required(desk):
    files = {"app/config.lua": "return { 3 }\n", "main.lua": 'local config = 1\nprint(require("app.config"))\n'}
    answer = editor(desk, files, "lua-language-server").call("edit", **delete("app/config.lua"))
    assert [line[:10] for line in left(answer)] == ["main.lua:2"]
