"""Reviewing agents' edits in Neovim and Vim."""

import pytest

from tests.editor_link.reviewing import FILES, TEN, change, edit_three_files, outcome, propose
from tests.review.agents import named_agent
from tests.support.answers import read
from tests.support.desk import eventually
from tests.support.editors import Editor

VIMRC = """\
set hidden laststatus=2 shortmess+=F statusline=%t\\ [%{get(g:,'deskmate_status','')}]
nmap ]a <Plug>(deskmate-next)
nmap [a <Plug>(deskmate-previous)
nmap ga <Plug>(deskmate-accept)
xmap ga <Plug>(deskmate-accept)
nmap gx <Plug>(deskmate-reject)
let g:counts = []
autocmd User DeskmateReview call add(g:counts, g:deskmate_review.hunks)
"""
ODD = "a b#c%d|e %{1+1} 'é'.txt"
WHERE = "[expand('%:t'), line('.')]"


def shows(editor, text):
    eventually(lambda: text in editor.screen())


def test_the_removed_text_follows_typing_in_its_hunk(desk, program):
    desk.write({"a.txt": "first old last\n"})
    with Editor(desk, program, "a.txt", vimrc=VIMRC) as editor:
        named_agent(desk, "ash").call("edit", edits=[{"target": "a.txt", "old": "old", "new": "new"}])
        eventually(lambda: editor.signs() == {1: "~"})
        editor.type("A typed<Esc>:Deskmate removed<CR>")
        shows(editor, "first old last typed")
        editor.type("A again<Esc>")
        shows(editor, "first old last typed again")


def test_two_agents_three_files_and_a_restart(desk, program):
    desk.write(FILES)
    desk.commit()
    with Editor(desk, program, "a.txt", vimrc=VIMRC) as editor:
        ash, elm = named_agent(desk, "ash"), named_agent(desk, "elm")
        edit_three_files(ash, elm)
        eventually(lambda: editor.signs() == {2: "~", 3: "~", 7: "~", 10: "-"})
        shows(editor, "[5 to review]")
        assert editor.eval("g:deskmate_review") == {"hunks": 5, "files": 3, "proposals": 0}
        shows(editor, "six  elm +1 -1")
        assert "line 6" not in editor.screen()
        editor.type(":Deskmate removed<CR>")
        shows(editor, "line 6")
        editor.type(":Deskmate removed<CR>5Gomine<Esc>")
        assert editor.signs() == {2: "~", 3: "~", 8: "~", 11: "-"}

        visited = [editor.eval(WHERE, after=keys) for keys in ["gg]a", "]a", "]a", "]a", "]a", "]a", "[a"]]
        assert [f"{name}:{line}" for name, line in visited] == [
            *("a.txt:2", "a.txt:8", "a.txt:11", "b.txt:5", "c.txt:4", "a.txt:2", "c.txt:4")
        ]
        editor.type(":Deskmate review<CR>")
        assert [(name, line, text.split(":")[0]) for name, line, text in editor.quickfix()] == [
            *(("a.txt", 2, "ash"), ("a.txt", 8, "elm"), ("a.txt", 11, "elm"), ("b.txt", 5, "ash"), ("c.txt", 4, "elm"))
        ]
        assert editor.quickfix()[0][2] == "ash: +2 -1  two"

        editor.type("]a]agx")
        expected = TEN.replace("line 2\n", "two\nmore\n").replace("line 4\n", "line 4\nmine\n").replace("line 9\n", "")
        assert editor.lines() == expected.splitlines()
        assert "The user rejected your change to a.txt:8" in elm.call("read", targets=["a.txt"])
        assert "rejected" not in ash.call("read", targets=["a.txt"])
        assert editor.eval(WHERE, after=":silent cnext<CR>") == ["a.txt", 11]

        desk.run("stop")
        eventually(lambda: not editor.signs())
        shows(editor, "a.txt []")
        assert read(ash, "a.txt")[1] == expected.splitlines()  # which starts a new server
        eventually(lambda: editor.signs() == {2: "~", 3: "~", 11: "-"})
        editor.type("ggVjjga")
        eventually(lambda: editor.signs() == {11: "-"})
        editor.type(":Deskmate accept!<CR>:silent write<CR>")
        eventually(lambda: not editor.signs() and not editor.signs("b.txt") and editor.eval("g:counts")[-1] == 0)
        assert {name: (desk.root / name).read_text() for name in FILES} == {
            "a.txt": expected,
            "b.txt": TEN.replace("line 5", "five"),
            "c.txt": TEN.replace("line 3\n", "line 3\nadded\n"),
        }
        assert "rejected" not in ash.call("context") + elm.call("context")
        assert "E1" not in editor.eval("execute('messages')")


def test_marks_come_back_after_changes_that_displace_them(launch, agent):
    editor = launch({"marked.txt": TEN})
    agent.call("edit", edits=[change("marked.txt", "line 5", "five")])
    for keys in ("", "5GddP", ":silent %!cat<CR>", "ggA!<Esc>", ":silent edit!<CR>", ":bwipeout|edit marked.txt<CR>"):
        editor.type(keys)
        eventually(lambda: editor.signs() == {5: "~"} and "test agent +1 -1" in editor.screen().split("\n")[4])
    editor.type(":Deskmate stop<CR>")
    assert not editor.signs() and "test agent" not in editor.screen()
    editor.type(":Deskmate reject!<CR>")  # starts sharing again, and waits for that
    assert editor.lines() == TEN.splitlines()


def test_created_moved_and_deleted_files_from_the_quickfix_list(launch, agent, shared_desk):
    editor = launch({"old.txt": "oak\n", "gone.txt": "elm\n"}, vimrc=VIMRC)
    editor.type(":Deskmate accept!<CR>")
    agent.call("edit", edits=[{"target": ODD, "new": "%{1+1}|:q!\n"}, {"target": "gone.txt", "delete": True}])
    agent.call("refactor", target="old.txt", move_to="new.txt")
    shows(editor, "test agent moved this file from old.txt")
    editor.type(":Deskmate review<CR>")
    assert [name for name, _, _ in editor.quickfix()] == [ODD, "gone.txt", "new.txt"]
    editor.type("gx")
    assert editor.eval("expand('%:t')") == "old.txt"
    editor.type(":silent cc 1<CR>")
    shows(editor, "test agent created this file")
    editor.type(":copen<CR>2Ggx")
    assert [text.startswith("(done)") for _, _, text in editor.quickfix()] == [False, True, True]
    editor.type("1Ggx")
    assert sorted(path.name for path in shared_desk.root.glob("*.txt")) == ["gone.txt", "old.txt"]


@pytest.fixture
def approver(launch, shared_desk):
    editor = launch({"a.txt": TEN, ODD: TEN}, vimrc=VIMRC)
    shared_desk.configure({"review.mode": "before"})
    return editor


def in_diff(editor):
    return editor.eval("&diff ? 1 : 0")


def test_before_accept_change_and_reject(approver, agent, shared_desk):
    editor, path = approver, shared_desk.root / "a.txt"
    call = propose(agent, change("a.txt", "line 2", "two"))
    eventually(lambda: in_diff(editor))
    shows(editor, "test agent proposes")
    assert (editor.eval("getline('.')"), path.read_text()) == ("two", TEN)
    editor.type("ga")
    assert editor.eval("[tabpagenr('$'), winnr('$'), expand('%:t')]") == [1, 1, "a.txt"] and not in_diff(editor)
    assert "The user" not in outcome(call) and path.read_text() == TEN.replace("line 2", "two")

    call = propose(agent, change("a.txt", "line 3", "three"), change(ODD, "line 4", "four"))
    eventually(lambda: in_diff(editor))
    shows(editor, f"{ODD} (file 1 of 2")
    editor.type("A!<Esc>]aA?<Esc>:Deskmate accept<CR>")
    assert "The user changed the edit" in outcome(call) and editor.eval("bufnr('/yours/')") == -1
    assert "three?\n" in path.read_text() and (shared_desk.root / ODD).read_text() == TEN.replace("line 4", "four!")

    for keys, said in ((":Deskmate reject too short<CR>", 'They said: "too short"'), (":quit<CR>", "Nothing")):
        call = propose(agent, change("a.txt", "line 5", "five"))
        eventually(lambda: in_diff(editor))
        editor.type(keys)
        assert "The user rejected this edit" in outcome(call) and said in outcome(call)
        assert editor.eval("tabpagenr('$')") == 1 and "five" not in path.read_text()


def test_before_takes_no_keys_from_a_typist_and_closes_when_the_call_ends(approver, agent, shared_desk):
    editor = approver
    editor.type("Aty")
    call = propose(agent, change(ODD, "line 2", "two"))
    eventually(lambda: editor.eval("get(g:, 'deskmate_status', '')") == "1 to approve")
    editor.command("call timer_start(1000, {-> execute('let g:paused = 1')})")  # longer than the plugin's pause
    eventually(lambda: editor.eval("exists('g:paused')"))
    editor.type("ping<Esc>")
    eventually(lambda: in_diff(editor))
    assert editor.lines("a.txt")[0] == "line 1typing"

    editor.type("Ahalf")
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: editor.eval("g:deskmate_review.proposals") == 0)
    editor.type(" a word<Esc>")
    eventually(lambda: editor.eval("tabpagenr('$')") == 1)
    assert editor.lines()[:2] == ["line 1typing", "line 2"]
    assert editor.lines("/yours/")[1] == "twohalf a word"

    shared_desk.configure({"review.mode": "before", "review.timeoutSeconds": 1})
    assert "did not review" in outcome(propose(agent, change(ODD, "line 2", "two")))
    eventually(lambda: editor.eval("[tabpagenr('$'), g:deskmate_review.proposals]") == [1, 0])
    assert (shared_desk.root / ODD).read_text() == TEN
