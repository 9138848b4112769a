"""`context`, `show`, and the editor's own diagnostics."""

import json

import pytest

from tests.support.answers import read
from tests.support.desk import eventually
from tests.support.editors import quote

SHOP = (
    'class Till:\n    def total(self):\n        owl = "🦉🦉"; perch = 1\n        return perch\n\n\n' + "# more\n" * 60
)


def selected(agent):
    lines = agent.call("context").split("\n")
    head = next(line for line in lines if "selection:" in line)
    return head, [line[4:] for line in lines if line.startswith("  | ")]


def test_the_cursor_and_what_is_around_it(launch, agent):
    editor = launch({"shop.py": SHOP.replace("\n", "\r\n")})
    editor.type("3Gfp")
    answer = agent.call("context")
    assert f"editor: {editor.name}\nactive: shop.py\ncursor: shop.py:3:21" in answer
    assert f"visible: shop.py:1-{editor.eval('winheight(0)')}\n" in answer
    assert "symbol: shop.py#Till.total (method, lines 2-4)" in answer
    assert "selection" not in answer
    assert "perch" in agent.call("inspect", target="shop.py:3:21")
    editor.type("G:terminal<CR>")  # where the agent runs
    assert "cursor: shop.py:66:" in agent.call("context")


def test_selections(launch, agent):
    editor = launch({"shop.py": SHOP, "grid.txt": "ab漢字ef\nx\n\tq\nabcdefgh\n"}, vimrc="set hidden tabstop=2")
    editor.type('3Gf"v3l')
    assert selected(agent) == ("selection: shop.py:3 (character, from column 15)", ['"🦉🦉"'])
    editor.type("<Esc>4GVkk")
    assert selected(agent) == ("selection: shop.py:2-4 (line)", SHOP.split("\n")[1:4])
    editor.type("<Esc>4G$vbyggO# above<Esc>:edit grid.txt<CR>")
    assert selected(agent) == ("last selection: shop.py:5 (character, from column 16)", ["perch"])
    editor.type("gg0ll<C-v>3j3l")
    assert selected(agent) == ("selection: grid.txt:1-4 (block, from column 3)", ["漢字", "", "q", "cdef"])
    editor.type("$<Esc>")
    assert selected(agent)[1] == ["漢字ef", "", "q", "cdefgh"]
    editor.type("Gdd")
    assert "that text has changed since" in selected(agent)[0]


ODD = "-a b#c%d|e $(x) 'é'*.txt"


def test_show_keeps_a_modified_buffer_and_takes_names_as_data(launch, agent, shared_desk):
    editor = launch({"a.txt": "mine\n", "shop.py": SHOP, ODD: "one\ntwo\n"}, vimrc="set nohidden")
    editor.type("A!<Esc>")
    assert agent.call("show", targets=["shop.py:3:21", f"{ODD}:2"]).startswith(f"opened in {editor.name}: shop.py:3")
    assert editor.eval("[expand('%:t'), line('.'), expand('<cword>'), winnr('$')]") == ["shop.py", 3, "perch", 1]
    assert read(agent, "a.txt")[1] == ["mine!"]
    assert editor.eval("[expand('#:t'), getbufinfo(bufnr('#'))[0].lnum]") == [ODD, 2]
    agent.call("show", targets=[f"{ODD}:2"])
    editor.type("A!<Esc>")
    agent.call("edit", edits=[{"target": ODD, "old": "one", "new": "<C-o>|:q!\\ \"'"}])
    assert editor.lines() == read(agent, ODD)[1] == ["<C-o>|:q!\\ \"'", "two!"]
    assert (shared_desk.root / "a.txt").read_text() == "mine\n"


def test_show_highlights_its_range_and_lists_several_targets(launch, agent):
    editor = launch({"a.txt": "mine\n", "shop.py": SHOP, ODD: "one\n%f|:q!\n"})
    editor.command("call setqflist([], ' ', {'title': 'mine'})")
    agent.call("show", targets=["shop.py:8-10"])
    assert (editor.highlighted(), editor.quickfix()) == ([8, 9, 10], [])
    agent.call("show", targets=["shop.py#Till.total", f"{ODD}:2", "a.txt"])
    assert editor.quickfix() == [("shop.py", 2, "def total(self):"), (ODD, 2, "%f|:q!"), ("a.txt", 1, "mine")]
    editor.type("j")
    assert editor.highlighted() == [2, 3, 4]
    editor.type("G")
    eventually(lambda: not editor.highlighted())
    editor.type(":silent cnext<CR>")
    assert (editor.eval("expand('%:t')"), editor.highlighted()) == (ODD, [2])
    assert editor.eval("getqflist({'nr': 1, 'title': 0}).title") == "mine"


def test_show_leaves_a_terminal_and_a_typist_alone(launch, agent):
    editor = launch({"a.txt": "mine\n", "shop.py": SHOP}, vimrc="set hidden")
    editor.type("Aty")
    agent.call("show", targets=["shop.py#Till.total"])
    editor.type("ping<Esc>")
    assert editor.lines("a.txt") == ["minetyping"]
    editor.command("only | terminal" + " ++curwin" * (editor.program == "vim"))
    agent.call("show", targets=["shop.py:40"])
    assert editor.eval("[&buftype, winnr('$'), getcurpos(bufwinid('shop.py'))[1]]") == ["terminal", 2, 40]
    assert "cursor: shop.py:40:1" in agent.call("context")


def test_show_does_not_ask_about_a_swap_file(launch, agent):
    launch({"shop.py": SHOP}, vimrc="set swapfile directory=.", attach=False)
    editor = launch({"a.txt": "mine\n"}, vimrc="set swapfile directory=.")
    agent.call("show", targets=["shop.py:2"])
    assert editor.eval("[expand('%:t'), line('.')]") == ["shop.py", 2]


def test_show_with_no_editor(agent, shared_desk):
    shared_desk.write({"a.txt": "x\n"})
    assert "no editor is attached" in agent.refusal("show", targets=["a.txt"])


@pytest.mark.parametrize("source", ["own list", "coc.nvim"])
def test_the_editors_diagnostics_are_labelled_and_not_repeated(launch, agent, shared_desk, source):
    editor = launch({"a.py": "x = 1\nprint(missing)\n", "b.py": ""})
    ours = agent.call("diagnostics", paths=["a.py"])
    assert ours.startswith("1 error, 0 warnings")
    echo = ours.partition("error: ")[2].partition(" [")[0]
    items = [(1, "W", "too short a name", "lint"), (1, "W", "Too short a name.", "twin"), (2, "E", echo, "other")]
    items.append((1, "E", "an outdated complaint", "ty"))
    if source == "coc.nvim":
        path, levels = str(shared_desk.root / "a.py"), {"W": "Warning", "E": "Error"}
        listed = [
            {"file": path, "lnum": n, "col": 1, "severity": levels[s], "message": m, "source": by}
            for n, s, m, by in items
        ]
        (script := shared_desk.base / "coc.vim").write_text(
            f"let g:coc_service_initialized = 1\nfunction CocAction(name)\nreturn {json.dumps(listed)}\nendfunction\n"
        )
        editor.command(f"source {script}")
    elif editor.program == "vim":  # ALE's
        listed = [{"bufnr": 1, "lnum": n, "col": 1, "type": s, "text": m, "linter_name": by} for n, s, m, by in items]
        editor.command(f"let g:ale_buffer_info = {json.dumps({'1': {'loclist': listed}})}")
    else:
        listed = [
            {"lnum": n - 1, "col": 0, "severity": 1 + (s == "W"), "message": m, "source": by} for n, s, m, by in items
        ]
        lua = "vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0, _A)"
        editor.eval(f"luaeval({quote(lua)}, {json.dumps(listed)})")
    for paths in ([], ["a.py"]):
        answer = agent.call("diagnostics", paths=paths)
        assert answer.startswith("1 error, 1 warning")
        assert f"too short a name [lint (in {editor.name})]" in answer
    assert agent.call("diagnostics", paths=["b.py"]).startswith("0 errors, 0 warnings")
    shared_desk.write({"a.py": "longer = 1\n"})  # they were about other text
    assert agent.call("diagnostics").startswith("0 errors, 0 warnings")
