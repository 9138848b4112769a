import contextlib
import os
import pty
import re
import subprocess

import pytest

from tests.support.agent import Agent
from tests.support.desk import DESKMATE
from tests.support.programs import need


def on_terminal(desk, *arguments, pipe=False):
    """What the terminal gets, and what a pipe on stdout gets."""
    ours, theirs = pty.openpty()
    stdout = subprocess.PIPE if pipe else theirs
    env = desk.env | {"TERM": "xterm"}
    with subprocess.Popen([DESKMATE, *arguments], cwd=desk.root, env=env, stdout=stdout, stderr=theirs) as process:
        os.close(theirs)
        screen = b""
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                screen += chunk
        return screen.decode(), pipe and process.stdout.read().decode()


def test_slow_work_shows_progress_beside_a_pipe_and_never_in_it(shared_desk):
    shared_desk.configure({"shell.sandbox": False})
    screen, piped = on_terminal(shared_desk, "call", "shell", "command=sleep 2.5", "--allow", "shell", pipe=True)
    assert "shell: waiting for the command" in screen
    assert screen.endswith("\r\x1b[K")
    assert piped.startswith("exit 0") and "\x1b" not in piped and "waiting" not in piped


def test_a_terminal_gets_the_same_text_in_colour_and_obeys_no_file(shared_desk):
    shared_desk.write({"a.txt": "plain\n", "b.txt": "\x1b]0;title\x07\n"})
    piped = shared_desk.run("call", "read", "targets=a.txt")
    assert (piped.stdout, piped.stderr) == (shared_desk.agent().call("read", targets=["a.txt"]) + "\n", "")
    screen = on_terminal(shared_desk, "call", "read", "targets=a.txt")[0].rpartition("\x1b[K")[2]
    assert "\x1b[35ma.txt" in screen
    assert re.sub(r"\x1b\[\d+m|\r", "", screen) == piped.stdout
    assert "\\x1b]0;title\\x07" in on_terminal(shared_desk, "call", "read", "targets=b.txt")[0]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("do", ["doctor"]),
        ("setup c", ["codex", "claude", "cursor"]),
        ("call us", ["usages"]),
        ("call usages t", ["target="]),
        ("call read targets = t", []),
        ("call search mode = r", ["ranked", "regex"]),
        ("call edit --allow = ed", ["edit"]),
        ("call edit --allow edit,s", ["edit,shell", "edit,sql"]),
    ],
)
def test_completion_in_bash(desk, typed, offered):
    script = f"""
        eval "$(deskmate --show-completion; :)"
        COMP_WORDS=(deskmate {typed}) COMP_CWORD={len(typed.split())}
        _deskmate_completion deskmate
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run([need("bash"), "-c", script], env=desk.env, capture_output=True, text=True)
    assert done.stdout.split() == offered, done.stderr
    assert desk.records() == []


def test_allow_may_be_repeated(shared_desk):
    desk, twice = shared_desk, ("--allow", "edit", "--allow", "fetch")
    assert '"edit,fetch"' in desk.run("setup", "codex", "--print", *twice).stdout
    assert desk.run("call", "edit", 'edits=[{"target": "new.txt", "new": "1"}]', *twice).returncode == 0
    agent = Agent([DESKMATE, "mcp", *twice], cwd=desk.root, env=desk.env)
    desk.agents.append(agent.initialize())
    agent.call("edit", edits=[{"target": "new.txt", "old": "1", "new": "2"}])
    desk.run("token", "add", "ann", "--root", str(desk.root), *twice)
    assert "edit" in desk.run("token", "list").stdout


def test_help_names_every_group(desk):
    assert "edit, commit, fetch, shell, notes, sql." in " ".join(desk.run("setup", "--help").stdout.split())


def test_a_value_with_no_key_is_answered_with_the_tool_s_own_keys(desk):
    done = desk.run("call", "search", "total")
    assert (done.returncode, "the keys of search are pattern, mode" in done.stderr) == (2, True)


def test_a_folder_that_cannot_be_used_is_named_without_a_traceback(desk):
    (desk.base / "file").touch()
    done = desk.run("trust", env={"DESKMATE_HOME": str(desk.base / "file")})
    assert (done.returncode, done.stderr) == (2, f"deskmate: cannot use {desk.base / 'file'}: File exists\n")
    script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" status'
    done = subprocess.run(["sh", "-c", script, DESKMATE], cwd=desk.base, env=desk.env, capture_output=True, text=True)
    assert (done.returncode, "folder no longer exists" in done.stderr) == (2, True)
