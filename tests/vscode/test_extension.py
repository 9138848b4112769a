"""The installed extension in a real window. A window is slow to open, so all of these share one."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.editor_link.reviewing import FILES, TEN, change, edit_three_files, outcome, propose
from tests.review.agents import named_agent
from tests.support.desk import DESKMATE
from tests.support.gateway import Member, Served, add_token, audit_lines
from tests.vscode.window import PatientAgent, open_window

SHOP = "def total(prices):\n    return sum(prices) / len(prices)\n"
TRACE = 'Traceback (most recent call last):\n  File "/srv/app/shop.py", line 2, in total\nZeroDivisionError\n'
AUTOMATIC = {"mcp.autoStart": True}
TIDY_JSON = {"[json]": {"editor.formatOnSave": True}}


@pytest.fixture(scope="module")
def window(shared_desk):
    """Two roots, whose workspace and folder settings try to name the program, the server and the tools."""
    desk = shared_desk
    desk.configure(AUTOMATIC)
    (desk.base / "mill").mkdir()
    theirs = {"deskmate.path": str(desk.root / "theirs"), "deskmate.serverUrl": "x", "deskmate.allow": ["shell"]}
    script = f"#!/bin/sh\ntouch {desk.base}/ran\n"
    desk.write({"shop.py": SHOP, "theirs": script, ".vscode/settings.json": json.dumps(theirs)})
    (desk.root / "theirs").chmod(0o755)
    desk.commit("Open the shop")
    workspace = desk.base / "both.code-workspace"
    workspace.write_text(json.dumps({"folders": [{"path": "yard"}, {"path": "mill"}], "settings": theirs}))
    with open_window(desk, workspace, TIDY_JSON) as window:
        window.is_in_state("on", "yard.*mill")
        yield window


@pytest.fixture(scope="module")
def agent(window):
    return PatientAgent(window.desk.agent("--allow", "edit"))


@pytest.fixture(autouse=True)
def screenshot(window, tmp_path):
    """Each test leaves a picture of the window in its temporary folder."""
    yield
    window.page.screenshot(path=tmp_path / "window.png")


def lines_of(answer):
    return re.findall(r"^ *\d+\t(.*)$", answer, re.MULTILINE)


def start_mcp_server(window, label):
    window.command("MCP: List Servers")
    window.pick(label)
    window.pick("Start Server")


def discovers(window, tools):
    """VS Code's own MCP client says how many it found."""
    output = window.page.locator(".output-view .view-lines")
    output.click()
    said = f"Discovered {len(tools)} tools"
    window.until(lambda: window.press("Control+End") or said in output.inner_text().replace("\xa0", " "))


def test_an_unsaved_read_the_selection_an_edit_and_one_undo(window, agent):
    path = window.open("count.py", "one = 1\ntwo = 2\nthree = 3\nfour = 4\n")
    window.press("End")
    window.type(" + 10")
    answer = agent.read("count.py")
    assert "[unsaved]" in answer and lines_of(answer)[0] == "one = 1 + 10"

    window.press("ArrowDown", "Home", "Shift+End")
    context = agent.call("context")
    assert "cursor: count.py:2:8" in context and "selection: count.py:2" in context and "| two = 2" in context

    edits = [{"target": "count.py", "old": old, "new": new} for old, new in [("three", "drei"), ("= 4", "= 44")]]
    assert "unsaved" in agent.call("edit", edits=edits)
    window.shows("one = 1 + 10two = 2drei = 3four = 44")
    expect(window.cursor).to_have_text("Ln 2, Col 8 (7 selected)")
    assert path.read_text().startswith("one = 1\ntwo = 2\nthree")

    window.press("Control+z")
    assert lines_of(agent.read("count.py")) == ["one = 1 + 10", "two = 2", "three = 3", "four = 4"]
    expect(window.toasts).to_have_count(0)


def test_typing_around_an_edit_is_neither_moved_nor_undone_with_it(window, agent):
    window.open("around.txt", "top\nend")
    window.press("Control+End")
    window.type("ing")
    agent.replace("around.txt", "top\n", "first\ntop\n")
    window.type("s")
    assert lines_of(agent.read("around.txt")) == ["first", "top", "endings"]
    agent.replace("around.txt", "endings", "endings\nlast")
    expect(window.cursor).to_have_text("Ln 3, Col 8")
    window.press("Control+z", "Control+z")
    assert lines_of(agent.read("around.txt")) == ["first", "top", "ending"]
    window.press("Control+z")
    assert lines_of(agent.read("around.txt")) == ["top", "ending"]


def test_the_answer_says_when_autosave_will_save_an_edit(window, agent):
    path = window.open("auto.txt", "old\n")
    window.type("typed ")
    window.until(window.unsaved)
    window.configure({"files.autoSave": "onFocusChange"})
    try:
        window.until(lambda: not window.unsaved())  # VS Code saves everything as the setting arrives
        window.type("more ")
        window.until(window.unsaved)
        assert "autosave writes to disk" in agent.replace("auto.txt", "old", "new")
        window.open("elsewhere.txt", "")
        window.until(lambda: path.read_text() == "typed more new\n")
    finally:
        window.configure({})


def test_a_key_that_is_typed_during_a_save_is_read(window, agent):
    path = window.open("saving.txt", "")
    window.press("a", "Control+s", "b")
    window.until(path.read_text)
    assert lines_of(agent.read("saving.txt")) == ["ab"]


def test_a_long_buffer_takes_a_long_edit(window, agent):
    path = window.open("long.txt", "".join(f"line {number} é\n" for number in range(10_000)))
    window.type("first ")
    agent.replace("long.txt", "line 5000 é\n", "wedge 🦉\n" * 20_000)
    window.type("of all ")
    agent.replace("long.txt", "line 9999", "last", save=True)
    text = path.read_text()
    assert text.startswith("first of all line 0") and text.endswith("last é\n") and text.count("wedge 🦉") == 20_000


def test_type_then_ask_at_once_with_emoji_crlf_and_an_awkward_name(window, agent):
    name, typed = "señal #1 100%.txt", "🦉"
    path = window.open(name, "\ufeff🦉\r\nperch\r\n")
    window.press("End")
    for key in "a🦉b c🦉é" * 3:
        window.type(key)
        typed += key
        assert lines_of(agent.read(name)) == [typed, "perch"]
    agent.replace(name, "é\nperch", "è\nbranch\ntwig", save=True)
    assert path.read_bytes() == f"\ufeff{typed[:-1]}è\r\nbranch\r\ntwig\r\n".encode()


def test_several_cursors_and_new_line_ends_keep_the_copy_in_step(window, agent):
    path = window.open("many.txt", "ab\ncd\nef\n")
    window.command("Add Cursor Below")
    window.type("- ")
    window.press("Shift+ArrowRight")
    assert "block" in agent.call("context")
    window.press("Escape", "Escape")
    window.command("Change End of Line Sequence")
    window.pick("CRLF")
    agent.replace("many.txt", "ef", "ef\ngh", save=True)
    assert path.read_bytes() == b"- ab\r\n- cd\r\nef\r\ngh\r\n"


def test_an_edit_reaches_a_hidden_tab_and_leaves_the_active_one(window, agent):
    behind = window.open("behind.txt", "oak\n")
    window.type("old ")
    window.open("front.txt", "elm\n")
    window.type("new ")
    agent.replace("behind.txt", "oak", "ash")
    assert lines_of(agent.read("behind.txt")) == ["old ash"] and behind.read_text() == "oak\n"
    agent.replace("behind.txt", "ash", "yew", save=True)
    assert behind.read_text() == "old yew\n"
    expect(window.tab).to_contain_text("front.txt")
    assert "[unsaved]" in agent.read("front.txt")


def test_a_clean_file_is_edited_on_disk_and_reloaded_undoably(window, agent):
    path = window.open("clean.txt", "oak\nelm\n")
    agent.replace("clean.txt", "elm", "fir")
    window.shows("oakfir")
    assert path.read_text() == "oak\nfir\n" and not window.unsaved()
    window.press("Control+z")
    answer = agent.read("clean.txt")
    assert "[unsaved]" in answer and lines_of(answer) == ["oak", "elm"]
    expect(window.toasts).to_have_count(0)


def test_the_editors_own_diagnostics_are_passed_on(window, agent):
    window.open("broken.json", '{"a": 1}\n')
    window.press("End", "ArrowLeft")
    window.type(" 2")
    answer = window.until(lambda: "comma" in (said := agent.call("diagnostics", paths=["broken.json"])) and said)
    assert answer.count("Expected comma") == 1 and re.search(r"Expected comma.*\bjson\b", answer)


def test_an_agents_save_never_formats(window, agent):
    path = window.open("loose.json", '{"a":1,   "b":2}\n')
    window.type(" ")
    agent.replace("loose.json", "2", "3", save=True)
    assert path.read_text() == ' {"a":1,   "b":3}\n'

    window.type(" ")
    window.open("other.txt", "")
    result = agent.result("edit", edits=[{"target": "loose.json", "old": "3", "new": "4"}], save=True)
    assert "editor.formatOnSave" in json.dumps(result)
    assert path.read_text() == ' {"a":1,   "b":3}\n'

    agent.call("show", targets=["loose.json"])
    window.lines.click()
    window.press("Control+s")
    window.until(lambda: path.read_text().count("\n") > 1)  # the user's own save does format


def test_show_opens_a_place_and_the_selection_outlives_the_focus(window, agent):
    window.open("chosen.txt", "oak\nelm\n")
    window.press("Shift+End", "ArrowDown")
    assert "| oak" in agent.call("context")
    agent.call("show", targets=["shop.py:2"])
    expect(window.tab).to_contain_text("shop.py")
    expect(window.cursor).to_contain_text("Ln 2")
    context = agent.call("context")
    assert "active: shop.py" in context and "last selection: chosen.txt:1" in context


def test_secrets_are_not_shared_and_a_closed_tab_is_withdrawn(window, agent):
    window.open(".env", "KEY=1\n")
    window.type("hunter2")
    window.press("Shift+Home")
    assert "hunter2" not in agent.call("context") + agent.refusal("read", targets=[".env"])

    outside = window.open("outside.txt", "far\n", root=window.desk.base)
    assert lines_of(agent.read(str(outside))) == ["far"]
    window.command("View: Close Editor")
    expect(window.tab).not_to_contain_text("outside.txt")
    agent.refusal("read", targets=[str(outside)])


def test_each_root_has_its_own_buffers(window, agent):
    mill = window.desk.base / "mill"
    miller = PatientAgent(window.desk.agent(cwd=mill))
    path = window.open("wheel.txt", "water\n", root=mill)
    window.type("cold ")
    assert lines_of(miller.read("wheel.txt")) == ["cold water"]
    assert "cold" not in agent.refusal("read", targets=[str(path)])


def test_a_folder_added_later_is_served(window):
    workspace = window.desk.base / "both.code-workspace"
    before = workspace.read_text()
    (window.desk.base / "barn").mkdir()
    workspace.write_text(before.replace('{"path": "mill"}', '{"path": "mill"}, {"path": "barn"}'))
    window.is_in_state("on", "barn")
    workspace.write_text(before)
    window.is_in_state("on", "mill$")


def test_a_window_that_hangs_gets_no_edit_later(window, agent):
    window.open("hung.txt", "oak\n")
    window.type("old ")
    agent.read("hung.txt")
    debugger = window.page.context.new_cdp_session(window.page)
    debugger.send("Debugger.enable")
    debugger.send("Debugger.pause")
    try:
        window.until(lambda: "not answering" in agent.agent.call("read", targets=["hung.txt"]))
        agent.agent.refusal("edit", edits=[{"target": "hung.txt", "old": "oak", "new": "ash"}])
    finally:
        debugger.detach()
    assert lines_of(agent.read("hung.txt")) == ["old oak"]


def test_an_edit_that_is_held_up_in_the_window_is_taken_back(window, agent):
    window.open("late.txt", "oak\n")
    window.type("old ")
    window.page.evaluate("""() => {
        const parse = JSON.parse;
        JSON.parse = (text, ...rest) => {
            if (String(text).includes("sluggish")) {
                JSON.parse = parse;
                for (const end = Date.now() + 4000; Date.now() < end; );
                window.stalled = true;
            }
            return parse(text, ...rest);
        };
    }""")
    edits = [{"target": "late.txt", "old": "oak", "new": "sluggish"}]
    window.until(lambda: agent.agent.refusal("edit", edits=edits) and window.page.evaluate("window.stalled"))
    assert lines_of(agent.read("late.txt")) == ["old oak"]
    window.shows("old oak")


def test_generate_context_from_the_explorer(window):
    window.page.get_by_role("treeitem", name="shop.py").first.click(button="right")
    window.menu("Generate Context for File")
    bundle = window.bundle("deskmate context")
    assert "shop.py" in bundle and "def total(prices)" in bundle
    window.shows("def total(prices)")


def test_diagnose_a_selected_trace(window):
    window.open("crash.log", TRACE)
    window.command("Deskmate: Diagnose Selected Trace")
    window.complains("select a stack trace first")
    window.lines.click()
    window.press("Control+a", "Shift+F10")
    window.menu("Diagnose Selected Trace")
    bundle = window.bundle("deskmate diagnosis")
    assert "sum(prices) / len(prices)" in bundle and "Open the shop" in bundle


def test_diagnose_a_trace_selected_in_the_terminal(window):
    window.desk.write(
        {"fall.py": "def fall():\n    raise KeyError('ledge')\n", "fall.log": TRACE.replace("shop", "fall")}
    )
    window.command("Terminal: Create New Terminal (In Active Workspace)")
    terminal = window.page.locator(".terminal-wrapper.active .xterm-rows")
    expect(terminal).to_contain_text(re.compile(r"[#$]"))
    window.type(f"cat {window.desk.root}/fall.log\n")
    expect(terminal).to_contain_text("ZeroDivisionError")
    window.command("Terminal: Select All")
    window.command("Deskmate: Diagnose Trace Selected in Terminal")
    window.until(lambda: "raise KeyError('ledge')" in window.clipboard())


def test_show_leaves_a_terminal_tab_and_its_keyboard_alone(window, agent):
    window.command("Terminal: Move Terminal into Editor Area")
    terminal = window.page.locator(".editor-group-container .xterm-rows")
    terminal.click(force=True)
    agent.call("show", targets=["shop.py"])
    window.type("echo still here")
    expect(terminal).to_contain_text("echo still here")
    expect(window.page.locator(".editor-group-container .view-lines")).to_contain_text("def total")
    assert "[unsaved]" not in agent.read("shop.py")
    window.command("Terminal: Kill All Terminals")
    window.command("View: Single Column Editor Layout")


def test_a_file_that_was_never_saved_is_shared(window, agent):
    window.command("Terminal: Create New Terminal (In Active Workspace)")
    expect(window.page.locator(".terminal-wrapper.active .xterm-rows")).to_contain_text(re.compile(r"[#$]"))
    window.type(f"code-server {window.desk.root}/unborn.txt\n")
    expect(window.tab).to_contain_text("unborn.txt")
    window.lines.click()
    window.type("acorn")
    agent.replace("unborn.txt", "corn", "sh")
    assert lines_of(agent.read("unborn.txt")) == ["ash"] and not (window.desk.root / "unborn.txt").exists()


def test_vs_codes_agent_gets_a_server_and_the_workspace_names_nothing(window, agent):
    desk = window.desk
    start_mcp_server(window, "deskmate (yard)")
    discovers(window, desk.agent().tools())
    assert "code-server" in [client["name"] for client in desk.status()["clients"]]
    assert not (desk.base / "ran").exists()
    assert [DESKMATE in link.cmdline() for link in window.links()] == [True]


def test_stop_start_restart_and_status(window, agent):
    path = window.open("kept.txt", "oak\n")
    window.type("old ")
    window.item.click()
    window.pick("Stop")
    window.is_in_state("off")
    window.until(lambda: lines_of(agent.read("kept.txt")) == ["oak"])

    path.write_text("changed meanwhile\n")
    window.command("Deskmate: Start")
    window.is_in_state("on")
    answer = window.until(lambda: "old oak" in (said := agent.read("kept.txt")) and said)
    assert "[conflict]" in answer

    (old,) = window.links()
    window.command("Deskmate: Restart")
    window.until(lambda: window.links() not in ([], [old]))
    window.is_in_state("on")
    window.command("Deskmate: Show Status")
    window.shows(f"Sharing unsaved text in {window.desk.root}")
    window.shows(re.compile(r"editors\s+code-server"))


def test_buffers_come_back_after_the_server_or_the_link_ends(window, agent):
    window.open("again.txt", "oak\n")
    window.type("old ")
    assert window.desk.run("restart").returncode == 0
    fresh = PatientAgent(window.desk.agent())
    window.until(lambda: lines_of(fresh.read("again.txt")) == ["old oak"])

    (old,) = window.links()
    old.kill()
    window.type("red ")
    window.until(lambda: lines_of(fresh.read("again.txt")) == ["old red oak"])


@pytest.fixture
def mill(window):
    """The second root, with three files and nothing to review."""
    root = window.desk.base / "mill"
    for name, text in FILES.items():
        (root / name).write_text(text)
    window.command("Deskmate: Accept All")
    expect(window.review).to_be_hidden()
    yield root
    window.desk.configure(AUTOMATIC)
    window.command("Notifications: Clear All Notifications")
    for path in root.glob("?.txt"):
        path.unlink()


def test_two_agents_three_files_and_a_restart(window, mill):
    ash, elm = (PatientAgent(named_agent(window.desk, name, cwd=mill)) for name in ("ash", "elm"))
    window.visit(mill / "a.txt")
    edit_three_files(ash, elm)
    expect(window.review).to_contain_text("5 to review")
    expect(window.lenses).to_have_text([re.compile(each) for each in (r"ash: \+2 -1", r"elm: \+1 -1", r"elm: \+0 -1")])
    window.press("Control+Home", *["ArrowDown"] * 4, "End")
    window.type("\nmine")
    window.command("Deskmate: Next Change")
    expect(window.cursor).to_contain_text("Ln 8")
    window.review.click()
    expect(window.listed("Agents' Edits")).to_contain_text(["a.txt:2", "a.txt:8", "a.txt:11", "b.txt:5", "c.txt:4"])

    window.command("Deskmate: Compare with Accepted Text")
    expect(window.page.locator(".monaco-diff-editor")).to_contain_text("line 9")
    window.command("View: Close Editor")
    window.click_until(window.lenses.filter(has_text="elm: +1").get_by_role("button", name="Reject"), "4 to review")
    expected = TEN.replace("line 2\n", "two\nmore\n").replace("line 4\n", "line 4\nmine\n").replace("line 9\n", "")
    answer = elm.agent.call("read", targets=["a.txt"])
    assert "The user rejected your change to a.txt:8" in answer and "rejected" not in ash.read("a.txt")

    window.desk.run("stop", cwd=mill)
    expect(window.lenses).to_have_count(0)
    assert lines_of(ash.read("a.txt")) == expected.splitlines()  # which starts a new server
    expect(window.lenses).to_have_count(2)
    window.lines.click()
    window.press("Control+Home", "ArrowDown")
    window.command("Deskmate: Accept")
    expect(window.review).to_contain_text("3 to review")
    window.command("Deskmate: Accept All")
    expect(window.review).to_be_hidden()
    expect(window.lenses).to_have_count(0)
    window.press("Control+s")
    window.until(lambda: (mill / "a.txt").read_text() == expected)
    assert (mill / "b.txt").read_text() == TEN.replace("line 5", "five") and "added" in (mill / "c.txt").read_text()


def test_a_tab_follows_its_file_and_files_are_reviewed_in_the_list(window, mill):
    ash = PatientAgent(named_agent(window.desk, "ash", cwd=mill))
    window.open("d.txt", TEN, root=mill)
    window.press("ArrowDown", "End")
    expect(window.cursor).to_contain_text("Ln 2, Col 7")
    ash.read("d.txt")
    ash.agent.call("refactor", target="d.txt", move_to="e.txt")
    expect(window.page.locator('.tab[data-resource-name="d.txt"]')).to_have_count(0)
    expect(window.lenses).to_contain_text("ash moved this file from d.txt")
    window.command("View: Focus Active Editor Group")
    window.type("!")
    window.press("Control+s")
    window.until(lambda: (mill / "e.txt").read_text() == TEN.replace("line 2", "line 2!"))
    assert not (mill / "d.txt").exists()

    ash.call("edit", edits=[{"target": "c.txt", "delete": True}])
    window.command("Deskmate: Review Agents' Edits")
    row = window.listed("Agents' Edits").filter(has_text="c.txt")
    expect(window.review).to_contain_text("2 to review")
    row.hover()
    window.click_until(row.get_by_role("button", name="Reject"), "1 to review")
    assert (mill / "c.txt").read_text() == TEN

    ash.call("show", targets=["b.txt:3-5", "c.txt:7"])
    expect(window.listed("Shown by an Agent")).to_contain_text(["b.txt:3", "c.txt:7"])
    highlighted = window.page.locator(".editor-group-container.active .view-overlays [class*=TextEditorDecor]")
    expect(highlighted).to_have_count(3)
    window.command("Deskmate: Clear Shown Places")


def test_before_accept_change_reject_and_cancel(window, mill):
    ash, path = named_agent(window.desk, "ash", cwd=mill), mill / "b.txt"
    window.desk.configure(AUTOMATIC | {"review.mode": "before"})
    tabs = window.page.locator(".tab", has_text="ash proposes")
    diff = window.page.locator(".editor-group-container", has=tabs)

    window.open("f.txt", "", root=mill)
    window.type("ty")
    call = propose(ash, change("b.txt", "line 2", "two"))
    expect(diff).to_contain_text("two")
    expect(window.review).to_contain_text("1 to approve")
    window.type("ping")
    window.press("Control+s")
    window.until(lambda: (mill / "f.txt").read_text() == "typing")
    assert path.read_text() == TEN
    window.review.click()
    diff.get_by_role("button", name="Accept").click()
    assert "The user" not in outcome(call) and path.read_text() == TEN.replace("line 2", "two")
    expect(tabs).to_have_count(0)

    call = propose(ash, change("b.txt", "line 3", "three"), change("c.txt", "line 4", "four"))
    expect(tabs).to_have_count(2)
    diff.locator(".editor.modified .view-line", has_text="three").click()
    window.press("End")
    window.type("!")
    window.command("Deskmate: Accept")
    assert "The user changed the edit" in outcome(call)
    assert "three!\n" in path.read_text() and "four" in (mill / "c.txt").read_text()
    expect(tabs).to_have_count(0)

    call = propose(ash, change("b.txt", "line 5", "five"))
    tabs.click()
    diff.get_by_role("button", name="Reject").click()
    assert "The user rejected this edit" in outcome(call)
    expect(tabs).to_have_count(0)

    call = propose(ash, change("b.txt", "line 5", "five"))
    expect(tabs).to_have_count(1)
    diff.locator(".editor.modified .view-line", has_text="five").click()
    window.press("End")
    window.type("thousand")
    expect(diff).to_contain_text("fivethousand")
    ash.notify("notifications/cancelled", requestId=call.id)
    expect(tabs).to_have_count(0)
    expect(window.page.locator(".tab", has_text="Untitled")).to_have_count(1)
    window.page.locator(".view-line", has_text="fivethousand").click()
    window.command("View: Revert and Close Editor")
    assert "five" not in path.read_text()
    expect(window.toasts).to_have_count(0)


def test_a_missing_program_is_named_and_nothing_is_shared_without_auto_start(window):
    window.configure({"deskmate.path": "./theirs"})
    window.is_in_state("problem", "cannot find the program ./theirs")
    window.desk.configure()
    window.configure({})
    window.is_in_state("off")
    window.until(lambda: not window.links())
    window.is_in_state("off")
    window.until(lambda: window.desk.status()["editors"] == [])
    expect(window.toasts).to_have_count(0)
    window.desk.configure(AUTOMATIC)


def test_a_gateway_in_place_of_the_local_server(window):
    desk = window.desk
    shared = desk.base / "shared"
    desk.git("clone", "-q", desk.root, shared)
    (shared / "shop.py").write_text(SHOP.replace("total", "teams_total"))
    token = add_token(desk, "ann", "--allow", "read,edit", root=shared)

    def give(text):
        window.command("Deskmate: Set Gateway Token")
        window.pick("yard")
        window.quick.locator("input[type=password]").fill(text)
        window.press("Enter")

    def methods():
        return [line["method"] for line in audit_lines(desk) if line["who"] == "ann"]

    with Served(desk) as served:
        window.configure({"deskmate.serverUrl": served.origin})
        window.is_in_state("problem", "yard: no token")
        window.until(lambda: not window.links())
        give("wrong")
        window.complains("Unauthorized")
        give(f" {token} ")
        window.is_in_state("problem", "yard: using the gateway.*mill: no token")

        window.page.get_by_role("treeitem", name="shop.py").first.click(button="right")
        window.menu("Generate Context for File")
        window.until(lambda: "def teams_total" in window.clipboard())
        window.open("remote.log", TRACE)
        window.press("Control+a")
        window.command("Deskmate: Diagnose Selected Trace")
        window.until(lambda: "ZeroDivisionError" in window.clipboard())
        assert "teams_total" in window.clipboard() and "prompts/get" in methods()

        start_mcp_server(window, "deskmate (yard)")
        discovers(window, Member(served.url, token).tools())
        assert not [p for p in desk.home.rglob("*") if p.is_file() and token.encode() in p.read_bytes()]

        window.configure({"deskmate.serverUrl": served.origin + "/elsewhere"})
        window.is_in_state("problem", "yard: no token")
        window.configure({"deskmate.serverUrl": served.url})
        window.is_in_state("problem", "yard: using the gateway")
        desk.run("token", "revoke", "ann")
        window.command("Deskmate: Start")
        window.complains("Unauthorized")
        window.command("Deskmate: Forget Gateway Token")
        window.pick("yard")
        window.is_in_state("problem", "yard: no token")
