"""Each row of the table of where reads come from and edits go, with real keys."""

import os
import time

import psutil
import pytest

from tests.support.answers import read
from tests.support.desk import eventually

TEN = "".join(f"line {number}\n" for number in range(1, 11))
# Reloading and saving must not run these, and a prompt would stop the editor from answering.
FORMATTER = "autocmd BufWritePre * %s/line/formatted/e"


def change(old, new, target="a.txt"):
    return [{"target": target, "old": old, "new": new}]


def test_an_edit_joins_unsaved_text_as_one_undo_step(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN, "b.txt": "other\n"}, vimrc=FORMATTER)
    editor.type("jA typed<Esc>5G$")
    edits = change("line 9", "nine\nand more") + change("line 1\n", "") + change("line 3", "three\n3\nIII")
    assert "unsaved" in agent.call("edit", edits=edits)
    expected = ["line 2 typed", "three", "3", "III", *TEN.splitlines()[3:8], "nine", "and more", "line 10"]
    assert editor.lines() == expected
    assert editor.eval("[getline('.'), col('.')]") == ["line 5", 6]
    header, lines = read(agent, "a.txt")
    assert ("[unsaved]" in header, lines) == (True, expected)

    agent.call("edit", edits=change("other", "else", "b.txt"))
    assert (shared_desk.root / "b.txt").read_text() == "else\n"
    assert (shared_desk.root / "a.txt").read_text() == TEN
    editor.type("u")
    assert editor.lines() == TEN.replace("line 2", "line 2 typed").splitlines()
    editor.type("u")
    assert "[unsaved]" not in read(agent, "a.txt")[0]


def test_an_edit_in_the_middle_of_typing_keeps_the_steps_apart(launch, agent):
    editor = launch({"a.txt": TEN})
    editor.type("jA one")
    agent.call("edit", edits=change("line 1\n", "first\nsecond\n"))
    editor.type(" two<Esc>")
    assert editor.lines()[:3] == ["first", "second", "line 2 one two"]
    editor.type("u")
    assert editor.lines()[:3] == ["first", "second", "line 2 one"]
    editor.type("u")
    assert editor.lines()[:2] == ["line 1", "line 2 one"]


def test_edits_land_wherever_the_user_has_left_the_editor(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN, "b.txt": TEN}, vimrc="set hidden")
    editor.type(":edit b.txt<CR>:edit a.txt<CR>A typed<Esc>")
    places = {"v": "<Esc>", ":half a command": "<Esc>", "q:": ":quit<CR>", ":tabnew<CR>": "gt"}
    places[":terminal" + (" ++curwin<CR>" if editor.program == "vim" else "<CR>i")] = ""
    for number, (enter, leave) in enumerate(places.items(), 2):
        editor.type(enter)
        where = "[mode(1), bufnr(), winnr('$'), tabpagenr(), getcmdline(), &buftype == '' ? getpos('.') : 0]"
        before = editor.eval(where)
        agent.call("edit", edits=change(f"line {number}", "done") + change(f"line {number}", "done", "b.txt"))
        assert (editor.lines("a.txt")[number - 1], editor.eval(where)) == ("done", before), enter
        editor.press(leave)
        eventually(lambda number=number: editor.lines("b.txt")[number - 1] == "done")
    agent.call("edit", edits=change("line 9", "nine"), save=True)
    assert (shared_desk.root / "a.txt").read_text().splitlines() == editor.lines("a.txt")


def test_a_new_file_from_a_template_is_no_conflict(launch, agent):
    editor = launch({"a.txt": TEN}, vimrc="autocmd BufNewFile *.txt call setline(1, 'template')")
    editor.type(":edit new.txt<CR>A!<Esc>")
    agent.call("edit", edits=change("template", "text", "new.txt"))
    assert editor.lines() == ["text!"]


def test_a_new_file_is_saved_with_its_folder(launch, agent, shared_desk):
    launch({"new/a.txt": None}).type("ioak<Esc>")
    agent.call("edit", edits=change("oak", "elm", "new/a.txt"), save=True)
    assert (shared_desk.root / "new/a.txt").read_text() == "elm\n"


@pytest.mark.parametrize("program", ["vim"])
def test_vim_in_the_c_locale(launch, agent, shared_desk):
    files = {"é.txt": "café 🦉 oak\n", "latin.txt": b"cr\xe8me\n"}
    editor = launch(files, vimrc="set hidden encoding=latin1 fileencodings=ucs-bom")
    editor.type("A!<Esc>")
    header, lines = read(agent, "é.txt")
    assert ("[unsaved]" in header, lines) == (True, ["café 🦉 oak!"])
    assert "cursor: é.txt:1:11" in agent.call("context")
    editor.type(":edit latin.txt<CR>A!<Esc>")
    agent.call("edit", edits=change("oak", "漢字", "é.txt") + change("crème", "brûlée", "latin.txt"), save=True)
    assert (shared_desk.root / "é.txt").read_text() == "café 🦉 漢字!\n"
    assert (shared_desk.root / "latin.txt").read_bytes() == b"br\xfbl\xe9e!\n"


def test_text_that_the_buffer_could_not_save_is_refused(launch, agent):
    editor = launch({"a.txt": b"cr\xe8me\n"})
    editor.type("A!<Esc>")
    assert "cannot hold" in agent.refusal("edit", edits=change("!", "🦉"))
    assert editor.lines() == ["crème!"]


def test_a_hidden_buffer_takes_edits_undo_and_save(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN, "b.txt": "other\n"}, vimrc=f"set hidden\n{FORMATTER}")
    editor.type("A typed<Esc>:edit b.txt<CR>")
    agent.call("edit", edits=change("line 9", "nine"))
    agent.call("undo")
    assert editor.lines("a.txt") == TEN.replace("line 1\n", "line 1 typed\n").splitlines()
    agent.call("edit", edits=change("line 8", "eight"), save=True)
    assert (shared_desk.root / "a.txt").read_text() == TEN.replace("line 1\n", "line 1 typed\n").replace(
        "line 8", "eight"
    )
    assert editor.eval("[bufname(), winnr('$'), getbufinfo('a.txt')[0].changed]") == ["b.txt", 1, 0]
    editor.type(":buffer a.txt<CR>u")
    assert editor.lines() == TEN.replace("line 1\n", "line 1 typed\n").splitlines()


def test_saving_over_a_touched_file_asks_the_user_nothing(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN})
    editor.type("A typed<Esc>")
    path = shared_desk.root / "a.txt"
    os.utime(path, ns=(0, path.stat().st_mtime_ns + 1000))
    answer = agent.call("edit", edits=change("line 8", "eight"), save=True)
    assert editor.lines()[7] == "eight"
    saved = "eight" in path.read_text()
    assert (saved, "only the user can" in answer) == (editor.program == "nvim", editor.program == "vim")


def test_a_clean_buffer_is_reloaded_undoably(launch, agent, shared_desk):
    long = TEN + "filler\n" * 10_000  # more than 'undoreload'
    editor = launch({"a.txt": long, "b.txt": "other\n", "gone.txt": "x\n"}, vimrc=f"set hidden\n{FORMATTER}")
    editor.type(":edit b.txt<CR>:edit gone.txt<CR>:edit new.txt<CR>:edit a.txt<CR>4G$")
    edits = change("line 9", "line N") + change("other", "else", "b.txt")
    agent.call("edit", edits=[*edits, {"target": "new.txt", "new": "born\n"}, {"target": "gone.txt", "delete": True}])
    assert (shared_desk.root / "a.txt").read_text() == long.replace("line 9", "line N")
    assert editor.eval("[getline(9), &modified ? 1 : 0, line('.'), col('.')]") == ["line N", 0, 4, 6]
    assert (editor.lines("b.txt"), editor.lines("new.txt")) == (["else"], ["born"])
    editor.type(":checktime<CR>u")
    assert editor.lines() == long.splitlines()
    assert "[unsaved]" in read(agent, "a.txt")[0]


def test_an_edit_to_a_suspended_editors_clean_file_raises_no_prompt(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN}, vimrc="set hidden")
    editor.type(":edit hidden.txt<CR>:edit shown.txt<CR>:split a.txt<CR>")
    editor.press("<C-z>")
    eventually(lambda: psutil.Process(editor.terminal_pid).status() == psutil.STATUS_STOPPED)
    created = [{"target": name, "new": "born\n"} for name in ("hidden.txt", "shown.txt")]
    agent.call("edit", edits=change("line 9", "nine") + created)
    editor.press("fg<CR>")
    eventually(lambda: "nine" in editor.screen() or "[O]K" in editor.screen())
    assert editor.lines()[8] == "nine"
    assert editor.lines("hidden.txt") == editor.lines("shown.txt") == ["born"]
    shared_desk.write({"a.txt": "from the shell\n"})
    editor.press(":checktime<CR>")
    eventually(lambda: "from the shell" in editor.screen() or "[O]K" in editor.screen())
    assert (editor.lines(), editor.eval("&undoreload")) == (["from the shell"], 10_000)

    editor.type("A!<Esc>")  # the user's own work is at stake, so this question stays
    shared_desk.write({"a.txt": "again\n"})
    editor.press(":checktime<CR>")
    eventually(lambda: "W12" in editor.screen())


def test_a_clean_buffer_that_is_behind_the_disk_counts_for_nothing(launch, agent, shared_desk):
    editor = launch({"a.txt": "old\n"})
    shared_desk.write({"a.txt": "new\n"})
    header, lines = read(agent, "a.txt")
    assert ("[" in header, lines) == (False, ["new"])
    assert editor.eval("mode(1)") == "n"
    assert "lines may differ" in agent.call("context")

    editor.type("A!<Esc>")  # typing on the old text must not pass for a change to the new
    header, lines = read(agent, "a.txt")
    assert ("[conflict]" in header, lines) == (True, ["old!"])
    editor.type(":edit!<CR>A?<Esc>")
    header, lines = read(agent, "a.txt")
    assert ("[unsaved]" in header, lines) == (True, ["new?"])


def test_a_buffer_whose_file_changed_since_is_a_conflict(launch, agent, shared_desk):
    editor = launch({"a.txt": TEN})
    editor.type("A saved<Esc>:write<CR>A typed<Esc>")
    assert "[unsaved]" in read(agent, "a.txt")[0]
    shared_desk.write({"a.txt": TEN + "from the shell\n"})
    for _ in ("before", "after a restart of the link"):
        header, lines = read(agent, "a.txt")
        assert ("[conflict]" in header, lines[0]) == (True, "line 1 saved typed")
        assert "changed on disk" in agent.refusal("edit", edits=change("line 9", "nine"))
        editor.command("Deskmate restart")
        editor.await_attached()
    assert editor.lines()[8] == "line 9"


def test_two_editors(launch, agent):
    first, second = launch({"a.txt": TEN}), launch({"a.txt": None})
    first.type("A one<Esc>")
    assert "[unsaved]" in read(agent, "a.txt")[0]
    second.type("A two<Esc>")
    header, lines = read(agent, "a.txt")
    assert ("[conflict]" in header, lines[0]) == (True, "line 1 two")
    assert "modified differently" in agent.refusal("edit", edits=change("line 9", "nine"))
    second.close()
    eventually(lambda: read(agent, "a.txt")[1][0] == "line 1 one")
    first.type(":Deskmate stop<CR>")
    eventually(lambda: read(agent, "a.txt")[1][0] == "line 1")


@pytest.mark.parametrize("halt", ["prompt", "suspended"])
def test_an_editor_that_does_not_answer(launch, agent, halt):
    editor = launch({"a.txt": TEN})
    editor.press("A typed<Esc>" + (':echo "one\\ntwo"<CR>' if halt == "prompt" else "<C-z>"))
    if halt == "prompt":
        eventually(lambda: "Press ENTER" in editor.screen())
    else:
        eventually(lambda: psutil.Process(editor.terminal_pid).status() == psutil.STATUS_STOPPED)
    answer = agent.call("read", targets=["a.txt"])
    assert "line 1 typed" in answer
    # Vim answers at a prompt, and Ctrl-Z stops only Neovim's screen process, so the text may well be confirmed.
    if (editor.program, halt) in (("nvim", "prompt"), ("vim", "suspended")):
        assert f"note: {editor.name} is not answering" in answer
    refused = agent.result("edit", edits=change("line 9", "nine")).get("isError")
    assert refused or (editor.program, halt) == ("nvim", "suspended")
    editor.press("<CR>" if halt == "prompt" else "fg<CR>")
    eventually(lambda: "Press ENTER" not in editor.screen() and "Stopped" not in editor.screen())
    eventually(lambda: "note:" not in agent.call("read", targets=["a.txt"]))
    assert editor.lines()[8] == ("line 9" if refused else "nine")


def test_an_edit_that_arrives_late_does_not_land(launch, agent, shared_desk, program):
    """The editor answers each flush, and is then held up just as the edit comes."""
    editor = launch({"a.txt": TEN}, vimrc=f"let g:deskmate_command = ['python', '{os.path.dirname(__file__)}/late.py']")
    editor.type("A typed<Esc>")
    assert "did not edit" in agent.refusal("edit", edits=change("line 9", "nine"))
    (shared_desk.home / "release").touch()
    eventually(lambda: not (shared_desk.home / "release").exists())
    assert read(agent, "a.txt")[1][8] == editor.lines()[8] == "line 9"


def test_typing_during_a_rename_never_gives_a_mix(launch, agent, shared_desk):
    editor = launch({"use.py": "from lib import perch\n\nperch()\n", "lib.py": "def perch():\n    pass\n"})
    editor.type("Go# ")
    name = "perch"
    for number in range(4):
        rename = agent.begin(
            "tools/call", name="refactor", arguments={"target": f"lib.py#{name}", "rename": f"roost{number}"}
        )
        typed = 0
        while not rename.done() and typed < 3 * number:
            editor.press("x")
            typed += 1
            time.sleep(0.01 * number)
        name = name if rename.result(60).get("isError") else f"roost{number}"
        assert editor.lines()[:3] == [f"from lib import {name}", "", f"{name}()"]
        assert (shared_desk.root / "lib.py").read_text() == f"def {name}():\n    pass\n"
    assert name != "perch"


FILES = {
    "crlf": b"oak\r\nelm\r\nyew\r\n",
    "mixed": b"oak\r\nel\rm\nyew\n",
    "bom": b"\xef\xbb\xbfoak\nelm\nyew\n",
    "utf16": "\ufeffoak\nélm\nyew\n".encode("utf-16-le"),
    "latin1": b"oak\ncr\xe8me\nyew\n",
    "sjis": "oak\n日本語のテキストです\nyew\n".encode("shift_jis"),
    "unended": b"oak\nelm\nyew",
    "separators": "oak\n\x0celm\u2028🦉\nyew\n".encode(),
}


def test_files_as_people_save_them(launch, agent, shared_desk):
    editor = launch({f"{name}.txt": data for name, data in FILES.items()}, vimrc="set nofixeol")
    for name, data in FILES.items():
        editor.type(f":edit {name}.txt<CR>ggix<Esc>")
        header, lines = read(agent, f"{name}.txt")
        assert ("[unsaved]" in header, lines[0], lines[-1]) == (True, "xoak", "yew"), name
        agent.call("edit", edits=change("yew", "fir", f"{name}.txt"), save=True)
        codec = "utf-16-le" if name == "utf16" else "ascii"
        expected = data.replace("oak".encode(codec), "xoak".encode(codec)).replace(
            "yew".encode(codec), "fir".encode(codec)
        )
        assert (shared_desk.root / f"{name}.txt").read_bytes() == expected, name
        assert "[" not in read(agent, f"{name}.txt")[0]


def test_unsaved_text_reaches_every_tool(launch, agent):
    editor = launch({"lib.py": "def perch():\n    pass\n", "use.py": "from lib import perch\n\nperch()\n"})
    editor.type("wcwroost<Esc>:split fresh.py<CR>ifrom lib import roost<Esc>")
    assert "lib.py" in agent.call("search", pattern="def roost")
    assert "fresh.py" in agent.call("usages", target="lib.py#roost")
    assert "use.py" in agent.call("diagnostics")


def test_what_is_not_shared(launch, agent, shared_desk):
    outside = shared_desk.base / "notes.txt"
    outside.write_text("outside\n")
    editor = launch({".env": "KEY=1\n", "a.txt": "plain\n", "huge.txt": "x" * 99 + "\n"}, vimrc="set hidden")
    editor.type("Asecret<Esc>V<Esc>")
    answer = agent.call("context")
    assert "not shared" in answer
    assert "secret" not in answer and ".env" not in answer
    editor.type(":edit huge.txt<CR>yy90000p:new scratch.txt<CR>:setlocal buftype=nofile<CR>ihidden<Esc>:help<CR>")
    assert "unsaved: none" in agent.call("context")
    editor.type(":only<CR>:edit huge.txt<CR>2GdGAsmall again<Esc>")
    assert "small again" in agent.call("read", targets=["huge.txt"])

    agent.refusal("read", targets=[str(outside)])
    editor.type(f":edit {outside}<CR>A!<Esc>:edit a.txt<CR>A!<Esc>")
    assert read(agent, str(outside))[1] == ["outside!"]
    shared_desk.configure({"mcp.deniedPaths": ["a.txt"]})
    assert "a.txt" not in agent.call("context")
    shared_desk.configure()
    assert read(agent, "a.txt")[1] == ["plain!"]


TWENTY = "".join(f"line {number}\n" for number in range(1, 21))
ABOVE = [{"target": "a.txt:2", "new": "x\ny\nz", "insert": "before"}]


def test_a_selection_stays_on_its_text(launch, agent):
    editor = launch({"a.txt": TWENTY})
    for unsaved in ("", "ggA!<Esc>"):
        for keys, gone in [("13GVj", "line 13\nline 14\n"), ("14GVk", "line 13\nline 14\n"), ("13G0vl", "li")]:
            editor.type(unsaved + keys)
            agent.call("edit", edits=ABOVE)
            editor.type("d")
            assert editor.eval('@"') == gone
            assert editor.lines()[15] == ("ne 13" if gone == "li" else "line 15")
            editor.type("uu" if not unsaved else "uuu")
            editor.type(":write!<CR>")
            assert editor.lines() == TWENTY.splitlines()


def test_a_selection_whose_lines_an_edit_removes_is_ended(launch, agent):
    editor = launch({"a.txt": TWENTY})
    editor.type("13GVj")
    agent.call("edit", edits=change("line 13\nline 14\n", ""))
    assert editor.eval("mode()") == "n"


def test_the_cursor_and_marks_follow_their_text_through_a_reload(launch, agent):
    editor = launch({"a.txt": TWENTY})
    editor.type("5GVj<Esc>9Gma13G$")
    agent.call("edit", edits=ABOVE)
    places = editor.eval("""[getline('.'), col('.'), getline("'a"), getline("'<"), getline("'>")]""")
    assert places == ["line 13", 7, "line 9", "line 5", "line 6"]


@pytest.mark.parametrize(("taken_back", "other"), [("a.txt", "b.txt"), ("b.txt", "a.txt")])
def test_undo_reverts_the_rest_of_what_the_user_took_back_in_one_file(launch, agent, taken_back, other):
    editor = launch({"a.txt": TEN, "b.txt": TEN}, vimrc="set hidden")
    editor.type("A typed<Esc>:edit b.txt<CR>")
    agent.call("edit", edits=change("line 9", "nine") + change("line 9", "nine", "b.txt"))
    editor.type(f":buffer {taken_back}<CR>u")
    answer = agent.call("undo")
    assert f"left alone: {taken_back} [unsaved]" in answer and f"\n{other}:9 " in answer
    assert read(agent, "a.txt")[1] == TEN.replace("line 1\n", "line 1 typed\n").splitlines()
    assert read(agent, "b.txt")[1] == TEN.splitlines()
