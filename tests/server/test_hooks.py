"""Events fed to `deskmate hook`, with a real server, language server and editor. The test plays the client."""

import copy
import json
import shutil

import psutil
import pytest

from tests.support.desk import eventually
from tests.support.editors import Editor

SHOP = "def total(prices):\n    return sum(prices)\n"
TILL = "from shop import total\n\nprint(total([1]))\nold_fault\n"
BROKEN = SHOP.replace("prices)", "prices, tax)", 1)
FILES = {"shop.py": SHOP, "till.py": TILL, "notes.py": "a = 1\n"}
PATIENT = {"server.hookTimeout": 100_000}
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


def hook(desk, name, tool=None, given=None, **more):
    event = {"hook_event_name": name, "session_id": "one", "cwd": str(desk.root), **more}
    if tool:
        event |= {"tool_name": tool, "tool_input": given or {}}
    done = desk.run("hook", stdin=json.dumps(event), env={"DESKMATE_HOOK_DEBUG": "1"})
    assert (done.returncode, done.stderr) == (0, "")
    assert '"allow"' not in done.stdout
    answer = json.loads(done.stdout or "{}")
    return answer.get("hookSpecificOutput", answer)


def native_write(desk, name, content, **more):
    given = {"file_path": str(desk.root / name)}
    assert not hook(desk, "PreToolUse", "Write", given, **more)
    desk.write({name: content})
    return hook(desk, "PostToolUse", "Write", given, **more).get("additionalContext", "")


def command(desk, work, text="make"):
    assert not hook(desk, "PreToolUse", "Bash", {"command": text})
    work()
    return hook(desk, "PostToolUse", "Bash", {"command": text}).get("additionalContext", "")


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.write(FILES)
    shared_desk.commit()
    return shared_desk.agent("--allow", "edit")


@pytest.fixture
def desk(shared_desk, agent):
    shared_desk.configure(PATIENT)
    for path in shared_desk.root.iterdir():
        if path.name not in (".git", *FILES):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    shared_desk.write(FILES)
    agent.call("diagnostics")
    return shared_desk


@pytest.fixture
def editor(desk):
    with Editor(desk, "nvim", "notes.py") as editor:
        yield editor


def test_an_edit_is_told_its_new_errors_and_its_agent_can_undo_it(desk, agent):
    note = native_write(desk, "shop.py", BROKEN)
    assert "1 new error" in note and "till.py:3" in note and "old_fault" not in note
    assert native_write(desk, "shop.py", BROKEN + "# more\n") == ""
    assert "claude-code" in desk.run("call", "undo", "--allow", "edit").stdout  # another caller gets only the list
    agent.call("undo")
    agent.call("undo")
    assert (desk.root / "shop.py").read_text() == SHOP


def test_undo_restores_the_bytes_and_removes_what_was_made(desk, agent):
    old = "# café\r\nb = 1\r\n".encode("latin-1")
    desk.write({"legacy.py": old})
    native_write(desk, "legacy.py", "b = 2\n", tool_response={"originalFile": "# caf\ufffd\nb = 1\n"})
    assert "deep/er/new.py:1" in native_write(desk, "deep/er/new.py", "missing\n")
    agent.call("undo")
    agent.call("undo")
    assert (desk.root / "legacy.py").read_bytes() == old and not (desk.root / "deep").exists()


def test_undo_keeps_what_the_user_saved_while_the_client_asked_for_permission(desk, agent):
    given = {"file_path": "notes.py"}
    hook(desk, "BeforeTool", "replace", given)
    desk.write({"notes.py": "a = 2\nsaved = 1\n"})
    hook(
        desk, "AfterTool", "replace", given, tool_response={"returnDisplay": {"originalContent": "a = 1\nsaved = 1\n"}}
    )
    agent.call("undo")
    assert (desk.root / "notes.py").read_text() == "a = 1\nsaved = 1\n"


def test_a_denied_file_enters_neither_the_journal_nor_a_note(desk):
    desk.configure(PATIENT | {"mcp.deniedPaths": ["private.py"]})
    desk.write({"private.py": "hush_hush = 1\n"})
    assert native_write(desk, "private.py", "hush_hush = (\n") == ""
    assert command(desk, lambda: desk.write({"private.py": "hush_hush = [\n"})) == ""
    assert not any(b"hush_hush" in path.read_bytes() for path in desk.state.glob("roots/*/journal/*"))


def test_a_command_is_compared_with_the_files_just_before_it(desk):
    assert command(desk, lambda: None) == ""
    assert "till.py:3" in command(desk, lambda: desk.write({"shop.py": BROKEN}))  # from git's copy
    desk.write({"notes.py": "by_the_user\n"})
    note = command(desk, lambda: desk.write({"notes.py": "by_the_user\nby_the_command\n", "shop.py": BROKEN + "\n"}))
    assert "1 new error" in note and "by_the_command" in note
    desk.write({"shop.py": SHOP})
    assert "till.py:1" in command(desk, (desk.root / "shop.py").unlink)


def test_a_moved_file_keeps_its_old_errors(desk):
    assert command(desk, lambda: (desk.root / "till.py").rename(desk.root / "moved.py")) == ""


def test_a_command_is_not_blamed_for_the_user_or_another_agent(desk, editor):
    def meanwhile():
        editor.type("oby_the_user<Esc>")
        editor.command("write")
        edits = json.dumps({"edits": [{"target": "theirs.py", "new": "by_another\n"}]})
        assert desk.run("call", "edit", edits, "--allow", "edit").returncode == 0
        desk.write({"shop.py": BROKEN})

    note = command(desk, meanwhile)
    assert "1 new error" in note and "till.py:3" in note


def test_a_subagents_overlapping_command_is_named_as_a_possible_cause(desk):
    theirs = {"agent_id": "a subagent", "tool_use_id": "1"}
    hook(desk, "PreToolUse", "Bash", {"command": "sed"}, **theirs)
    hook(desk, "UserPromptSubmit")
    assert "or another agent's" in command(desk, lambda: desk.write({"shop.py": BROKEN}), "ls")
    assert "till.py:3" in hook(desk, "PostToolUse", "Bash", {"command": "sed"}, **theirs)["additionalContext"]


def test_unsaved_text_is_guarded_read_and_masked(desk, editor):
    editor.type(f"oif a > 0: key = '{TOKEN}'<Esc>")
    given = {"file_path": str(desk.root / "notes.py")}
    refused = hook(desk, "PreToolUse", "Edit", given)
    assert refused["permissionDecision"] == "deny" and "`edit`" in refused["permissionDecisionReason"]
    patch = {"command": "*** Begin Patch\n*** Add File: x.py\n+x\n*** Update File: notes.py\n*** End Patch"}
    assert hook(desk, "PreToolUse", "apply_patch", patch, turn_id="1")["permissionDecision"] == "deny"

    read = hook(desk, "PostToolUse", "Read", given | {"offset": 2, "limit": 5})
    file = read["updatedToolOutput"]["file"]
    assert (file["startLine"], file["numLines"], file["totalLines"]) == (2, 1, 2)
    assert file["content"].startswith("if a > 0") and TOKEN not in str(read) and "unsaved" in read["additionalContext"]
    assert not hook(desk, "PostToolUse", "Read", {"file_path": str(desk.root / "shop.py")})
    assert "older text" in command(desk, lambda: None, "cat ./notes.py")
    failure = hook(desk, "PostToolUseFailure", "Bash", {"command": "pytest"})
    assert "without the unsaved changes in notes.py" in failure["additionalContext"]
    note = command(desk, lambda: desk.write({"notes.py": "a = 3\n"}))
    assert "under the user's unsaved changes" in note and "error" not in note

    desk.configure(PATIENT | {"mcp.allowedTools": ["usages"]})
    assert "ask the user to save" in hook(desk, "BeforeTool", "write_file", {"file_path": "notes.py"})["reason"]
    assert "2: if a > 0" in hook(desk, "AfterTool", "read_file", {"file_path": "notes.py"})["reason"]


def test_unsaved_text_is_guarded_wherever_the_agents_shell_has_gone(desk, editor):
    editor.type("A + 1<Esc>")
    given, inner = {"file_path": str(desk.root / "notes.py")}, desk.root / "vendor"
    desk.git("init", "-q", str(inner))
    try:
        for folder in (inner, desk.home):
            assert "`edit`" in hook(desk, "PreToolUse", "Edit", given, cwd=str(folder))["permissionDecisionReason"]
        note = hook(desk, "PostToolUse", "Bash", {"command": "cat ../notes.py"}, cwd=str(inner))
        assert "older text" in note["additionalContext"]
        assert not hook(desk, "UserPromptSubmit", cwd=str(desk.home))
    finally:
        shutil.rmtree(inner)


def test_a_file_of_another_project_is_guarded_by_that_ones_server(desk):
    other = desk.base / "library"
    desk.git("init", "-q", str(other))
    (other / "a.py").write_text("a = 1\n")
    neighbour = copy.copy(desk)
    neighbour.root = other
    assert neighbour.run("call", "context").returncode == 0
    with Editor(neighbour, "nvim", "a.py") as editor:
        editor.type("A + 1<Esc>")
        refused = hook(desk, "PreToolUse", "Edit", {"file_path": "../library/a.py"})
        assert "ask the user to save" in refused["permissionDecisionReason"]  # its own `edit` cannot reach there


def test_a_command_is_told_only_of_the_unsaved_file_that_it_names(desk, editor):
    desk.write({"docs/my notes.txt": "a\n"})
    editor.command("edit docs/my\\ notes.txt")
    editor.type("Ab<Esc>")

    def told(text):
        return bool(hook(desk, "PostToolUse", "Bash", {"command": text}))

    assert told("cd docs && cat my\\ notes.txt|head") and told(f"cat '{desk.root}/docs/my notes.txt'")
    assert not told("cat 'other/my notes.txt'")
    read = hook(desk, "PostToolUse", "Read", {"file_path": "docs/my notes.txt", "offset": 9})
    assert "only 1 line" in read["additionalContext"]


def test_a_repeated_read_does_not_keep_discarded_text_alive(desk, editor):
    given, repeated = {"file_path": "notes.py"}, {"tool_response": {"type": "file_unchanged"}, "session_id": "two"}
    assert not hook(desk, "PostToolUse", "Read", given, **repeated)
    editor.type("A + 1<Esc>")
    assert hook(desk, "PostToolUse", "Read", given, **repeated)["updatedToolOutput"]["file"]["content"] == "a = 1 + 1"
    editor.command("edit!")
    assert hook(desk, "PostToolUse", "Read", given, **repeated)["updatedToolOutput"]["file"]["content"] == "a = 1"


def test_a_prompt_gets_the_editors_state_when_that_has_changed(desk, editor):
    assert "active: notes.py" in hook(desk, "UserPromptSubmit")["additionalContext"]
    editor.type("$")
    assert not hook(desk, "UserPromptSubmit")
    editor.type("A + 1<Esc>V")
    told = hook(desk, "UserPromptSubmit")["additionalContext"]
    assert "selection: notes.py:1" in told and "a = 1 + 1" in told and "unsaved: notes.py" in told
    assert not hook(desk, "SessionStart", source="compact")
    assert hook(desk, "UserPromptSubmit")["additionalContext"] == told


def test_a_slow_checks_errors_come_with_the_next_answer(desk, agent):
    given = {"file_path": "shop.py"}
    agent.call("diagnostics")  # ty is running from here on
    hook(desk, "PreToolUse", "Edit", given)
    desk.configure({"server.hookTimeout": 50})
    servers = [child for child in psutil.Process(desk.records()[0]["pid"]).children(True) if child.name() == "ty"]
    assert servers
    for server in servers:
        server.suspend()
    try:
        desk.write({"shop.py": BROKEN})
        assert not hook(desk, "PostToolUse", "Edit", given)
    finally:
        for server in servers:
            server.resume()
    eventually(lambda: "till.py:3" in agent.call("read", targets=["notes.py"]), 100)
    assert "till.py" not in agent.call("read", targets=["notes.py"])


def test_the_tools_follow_the_hooks_into_a_worktree_and_back(desk, agent):
    other = desk.base / "other"
    desk.git("worktree", "add", "-q", str(other))
    hook(desk, "PostToolUse", "EnterWorktree", cwd=str(other), agent_id="a subagent")
    assert f"root: {desk.root}\n" in agent.call("context")
    hook(desk, "PostToolUse", "EnterWorktree", cwd=str(other))
    assert f"root: {other}\n" in agent.call("context")
    hook(desk, "PreToolUse", "Edit", {"file_path": "shop.py"}, cwd=str(other))
    (other / "shop.py").write_text(BROKEN)
    assert (
        "till.py:3" in hook(desk, "PostToolUse", "Edit", {"file_path": "shop.py"}, cwd=str(other))["additionalContext"]
    )
    agent.call("undo")
    assert (other / "shop.py").read_text() == SHOP
    hook(desk, "PostToolUse", "ExitWorktree")
    assert f"root: {desk.root}\n" in agent.call("context")


def test_a_hook_with_nothing_to_go_on_is_silent(desk):
    edit = {
        "hook_event_name": "PreToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "a"},
        "cwd": str(desk.root),
    }
    events = [[], edit | {"hook_event_name": "Other"}, edit | {"tool_input": 7}, edit | {"cwd": str(desk.home)}]
    before = len(desk.records())
    for stdin in ["", "{", *map(json.dumps, events)]:
        done = desk.run("hook", stdin=stdin)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    (desk.state / "settings.json").write_text("{")
    done = desk.run("hook", stdin=json.dumps(edit))
    assert (done.returncode, done.stdout, done.stderr, len(desk.records())) == (0, "", "", before)
