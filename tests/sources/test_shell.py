import os
import re
import socket
import sys

import psutil
import pytest

from tests.sources.hosts import Host, Reply
from tests.support.agent import PATIENCE, text_of
from tests.support.desk import SCRIPTS, eventually
from tests.support.programs import need

SECRET = "hush-hush-4711"
OPEN = {"shell.sandbox": False}


@pytest.fixture(scope="module")
def agent(shared_desk):
    need("bwrap")
    shared_desk.write({"a.txt": "hello\n", "sub/b.txt": "b\n", ".gitignore": "node_modules\n.env\n"})
    shared_desk.commit()
    shared_desk.agent(env={"OF_THE_STARTER": "1"}).tools()
    return shared_desk.agent("--allow", "shell", env={"OF_THE_CALLER": "mine"})


@pytest.fixture
def yard(shared_desk, agent):
    shared_desk.configure()
    return shared_desk


def output(agent, command, **arguments):
    """Whether it failed or not."""
    return text_of(agent.result("shell", command=command, **arguments))


def sleepers(desk, seconds):
    """Of the server's descendants."""
    family = psutil.Process(desk.records()[0]["pid"]).children(recursive=True)
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", seconds] and p in family]


def wait_until_gone(processes):
    assert processes
    eventually(lambda: all(p.info["status"] == "zombie" for p in psutil.process_iter(["status"]) if p in processes))


def test_status_output_and_folder(yard, agent):
    assert agent.call("shell", command="cat a.txt; cat") == "exit 0\nhello"
    assert agent.refusal("shell", command="echo 1; echo 2 >&2; echo 3; exit 4") == "exit 4\n1\n2\n3"
    assert agent.call("shell", command="pwd", cwd="sub") == f"exit 0\n{yard.root}/sub"
    assert "outside the workspace" in agent.refusal("shell", command="pwd", cwd="..")
    assert "not a folder" in agent.refusal("shell", command="pwd", cwd="a.txt")
    agent.call("shell", command="echo made > made.txt")
    assert "made" in agent.call("read", targets=["made.txt"])


@pytest.mark.parametrize("settings", [{}, OPEN])
def test_the_environment_is_the_callers_less_credentials(yard, agent, settings):
    yard.configure(settings | {"fetch.hosts": {"wiki.example": {"headers": {"X-Key": "${WIKI}"}}}})
    names = ["GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD", "OPENAI_API_KEY", "SSH_AUTH_SOCK", "WIKI", "COPY"]
    harmless = {"GIT_AUTHOR_NAME": "Test", "TOKENIZERS_PARALLELISM": "0", "KEYBOARD": "us", "CACHE_URL": "redis://db/1"}
    env = dict.fromkeys(names, SECRET) | {"DATABASE_URL": "postgresql://app:hush@db/app"} | harmless
    env["DEPLOY"] = "GOCSPX-" + "Qw3rty0P" * 3 + "Zx9k"
    answer = yard.agent("--allow", "shell", env=env).call("shell", command="env")
    assert "hush" not in answer and "OF_THE" not in answer and "DEPLOY" not in answer
    assert all(f"\n{name}={value}" in answer for name, value in harmless.items())
    assert agent.call("shell", command="echo $OF_THE_CALLER") == "exit 0\nmine"


def test_long_output_keeps_its_head_and_tail(yard, agent):
    answer = agent.call("shell", command="seq 2000000")
    head, left_out, tail = re.split(r"\n\(cut short: (\d+) lines.*\n", answer.removeprefix("exit 0\n"))
    assert len(answer) < 30_000 and head.startswith("1\n2\n") and tail.endswith("\n2000000")
    assert len(head.split()) + int(left_out) + len(tail.split()) == 2_000_000
    assert set(agent.call("shell", command="yes 堆 | head -50000 | tr -d '\\n'").split("\n")[3]) == {"堆"}


@pytest.mark.parametrize("settings", [{}, OPEN])
@pytest.mark.parametrize("ending", ["timeout", "cancel"])
def test_the_whole_tree_ends_and_blocks_nobody_meanwhile(yard, agent, settings, ending):
    yard.configure(settings)
    command = "trap '' TERM; echo begun; setsid sleep 500 & sleep 500 & sleep 500"
    arguments = {"command": command, "timeout": 3 if ending == "timeout" else 400}
    call = agent.begin("tools/call", name="shell", arguments=arguments, _meta={"progressToken": "p"})
    eventually(lambda: len(sleepers(yard, "500")) == 3)
    running = sleepers(yard, "500")
    assert "hello" in agent.call("read", targets=["a.txt"])
    if ending == "cancel":
        assert "hello" in agent.call("shell", command="cat a.txt") and not call.done()
        while "the command" not in agent.next_message("notifications/progress")["params"]["message"]:
            pass
        agent.notify("notifications/cancelled", requestId=call.id)
    else:
        assert re.match("timed out after 3 s.*\nbegun", text_of(call.result(PATIENCE)))
    wait_until_gone(running)
    eventually(lambda: not (yard.root / ".deskmate.json").exists())


@pytest.mark.parametrize("settings", [{}, OPEN])
def test_a_background_process_does_not_hold_the_answer(yard, agent, settings):
    yard.configure(settings)
    assert agent.call("shell", command="sleep 500 & echo done") == "exit 0\ndone"


def test_a_killed_server_leaves_no_command(desk):
    need("bwrap")
    desk.agent("--allow", "shell").begin("tools/call", name="shell", arguments={"command": "sleep 500"})
    running = eventually(lambda: sleepers(desk, "500"))
    psutil.Process(desk.records()[0]["pid"]).kill()
    wait_until_gone(running)
    eventually(lambda: os.listdir(desk.root) == [".git"])


def test_the_project_files_name_is_held_until_the_last_command_ends(yard, agent):
    status = yard.git("status", "--short")
    command = "until test -e go; do sleep 0.05; done; rm go; echo {} > .deskmate.json"
    waiter = agent.begin("tools/call", name="shell", arguments={"command": command})
    eventually((yard.root / ".deskmate.json").exists)
    assert yard.git("status", "--short") == status
    assert "note: .deskmate.json is not in the project" in agent.call("shell", command="ls -A")
    yard.write({"go": ""})
    assert text_of(waiter.result(PATIENCE)).startswith("exit 1")
    assert not (yard.root / ".deskmate.json").exists()


def test_it_sees_only_the_workspace_and_writes_only_there(yard, agent):
    (yard.home / "diary.txt").write_text(SECRET)
    (yard.base / "beside.txt").write_text(SECRET)
    (yard.root / "out").symlink_to(yard.base / "beside.txt")
    answer = output(agent, "cat ~/diary.txt ../beside.txt out; ls -A ~ ~/.deskmate")
    assert SECRET not in answer and "settings.json" not in answer
    for path in ("~/new", "../new", ".git/hooks/pre-commit", ".git/config", ".deskmate.json"):
        agent.refusal("shell", command=f"echo x >> {path}")
    agent.refusal("shell", command="mv .git moved")
    assert agent.call("shell", command="ls /proc/self/fd").split()[2:] == ["0", "1", "2", "3"]
    agent.refusal("shell", command="rmdir .deskmate.json")
    assert not (yard.root / ".deskmate.json").exists()
    assert agent.call("shell", command="test -w /usr || test -w /etc || mktemp").startswith("exit 0\n/tmp/tmp.")


def test_an_existing_project_file_is_read_only(yard, agent):
    yard.write({".deskmate.json": "{}"})
    assert "{}" in agent.refusal("shell", command="cat .deskmate.json; echo x > .deskmate.json || rm .deskmate.json")
    assert (yard.root / ".deskmate.json").read_text() == "{}"
    (yard.root / ".deskmate.json").unlink()


def test_denied_files_are_masked_wherever_they_appear(yard, agent):
    yard.configure({"mcp.deniedPaths": ["conf/prod/keys.txt", "vault"]})
    yard.write({"node_modules/pkg/index.js": "", ".env.example": "template\n"})
    agent.call("shell", command="true")
    denied = [".env", "node_modules/pkg/.env", "conf/prod/keys.txt", "vault/a/b.txt", "sub/my key.PEM"]
    yard.write(dict.fromkeys(denied, SECRET))
    (yard.root / "innocent").symlink_to(".env")
    answer = output(agent, "cat .env.example innocent .env; grep -R hush .; ln .env hard; cp .env copy; cat hard copy")
    assert SECRET not in answer and "template" in answer
    output(
        agent,
        "mv conf moved; mv conf/prod conf/moved; mv vault open; mv sub bus; echo x > .env; rm -f .env; umount .env",
    )
    assert SECRET not in output(agent, "grep -R hush .")
    assert all((yard.root / name).read_text() == SECRET for name in denied)


def test_allowed_paths_are_read_only_and_masked(yard, agent):
    shelf = yard.base / "shelf"
    (shelf / "some").mkdir(parents=True)
    (shelf / "all").mkdir()
    for name in ("all/a.md", "all/.env", "some/b.md", "some/c.txt"):
        (shelf / name).write_text(f"text of {name}\n")
    yard.configure({"mcp.allowedPaths": [f"{shelf}/all/**", f"{shelf}/some/*.md"]})
    answer = agent.refusal("shell", command=f"grep -rh text {shelf}; touch {shelf}/all/new")
    assert sorted(re.findall("text of (.*)", answer)) == ["all/a.md", "some/b.md"]


def test_deskmates_own_folder_and_sockets_stay_hidden_inside_an_allowed_path(yard, agent):
    yard.configure({"mcp.allowedPaths": ["~"]})
    assert agent.call("shell", command="ls -A ~/.deskmate") == "exit 0\n(no output)"
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(yard.root / "app.sock"))
        agent.refusal("shell", command="test -S app.sock")
    (yard.root / "app.sock").unlink()


def test_toolchains_work_without_exposing_what_is_around_them(yard):
    files = {"bin/mine": "echo mine", ".local/share/tools/x/bin/linked": "echo linked", "kit/lib/data": "echo data"}
    files |= {"kit/bin/kit": '. "$(dirname "$0")/../lib/data"'}
    secrets = ["diary.txt", "lib/diary.txt", ".local/share/keyring", "kit/plans.txt", "kit/bin/.env"]
    secrets += ["bin/a/b/c/.env", "kit/lib/a/b/id_rsa"]
    files |= {
        "js/node_modules/x/cli": '. "$(dirname "$(readlink -f "$0")")/../y/data"',
        "js/node_modules/y/data": "echo js",
    }
    for name, text in (files | dict.fromkeys(secrets, SECRET)).items():
        (path := yard.home / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
    (yard.home / ".local/bin").mkdir()
    (yard.home / ".local/bin/linked").symlink_to(yard.home / ".local/share/tools/x/bin/linked")
    (yard.home / ".local/bin/js").symlink_to(yard.home / "js/node_modules/x/cli")
    (yard.home / "current").symlink_to("kit")
    (yard.root / "bent").symlink_to(yard.home / "kit")
    folders = [yard.home / "bin", yard.home / ".local/bin", yard.home / "current/bin", yard.home, yard.base, "."]
    path = os.pathsep.join(map(str, [*folders, yard.root / "bent", yard.env["PATH"]]))
    agent = yard.agent("--allow", "shell", env={"PATH": path})
    assert agent.call("shell", command="mine && linked && kit && js") == "exit 0\nmine\nlinked\ndata\njs"
    assert SECRET not in output(agent, "grep -r hush ~")
    assert sys.prefix in agent.call("shell", command="python -c 'import sys, ssl, msgspec; print(sys.prefix)'")


def test_there_is_no_network_unless_allowed(yard, agent):
    with Host() as host:
        host.serve(Reply("reached"))
        command = f"exec 3<>/dev/tcp/127.0.0.1/{host.port} && printf 'GET /page HTTP/1.0\\r\\n\\r\\n' >&3 && cat <&3"
        agent.refusal("shell", command=command)
        assert not host.received
        yard.configure({"shell.network": True})
        assert "reached" in agent.call("shell", command=command)


def test_without_bubblewrap_it_refuses_and_never_takes_one_from_the_workspace(yard):
    yard.write({"tools/bwrap": f"#!/bin/sh\ntouch {yard.base}/ran\n"})
    (yard.root / "tools/bwrap").chmod(0o755)
    agent = yard.agent("--allow", "shell", env={"PATH": f"{yard.root}/tools:tools:{SCRIPTS}"})
    assert "shell.sandbox" in agent.refusal("shell", command="echo hi")
    assert not (yard.base / "ran").exists()
    yard.configure(OPEN)
    assert agent.call("shell", command="echo hi") == "exit 0\nhi"


@pytest.mark.parametrize(
    "command",
    [
        *(f"echo a{joint}touch ran" for joint in (";", " && ", " | ", " & ", "\n", " || echo b; ", " # c\n", " \\\\;")),
        *("echo $(touch ran)", "echo `touch ran`", 'echo "$(touch ran)"', "echo <(touch ran)", "(touch ran)"),
        *("echo a > ran", "PATH=. echo", "./echo", "$OF_THE_CALLER", "echo ${x:=$(touch ran)}", "echo $[1]"),
        *("echo $'\\''; touch ran #'", "echo() { touch ran; }; echo", "echo 'open", "echo a >/dev/null/../../ran"),
        "test -v 'a[$(touch ran)]'",
    ],
)
def test_allowed_commands_hold(yard, agent, command):
    yard.configure(OPEN | {"shell.allowedCommands": ["echo", "test"]})
    answer = agent.refusal("shell", command=command)
    assert "shell.allowedCommands" in answer or command.startswith("test")
    assert not (yard.root / "ran").exists()


def test_allowed_commands_take_quotes_globs_and_pipes(yard, agent):
    yard.configure({"shell.allowedCommands": ["echo", "grep"]})
    command = """echo 'a; $(b)' "$OF_THE_CALLER|" a.* 2>&1 | grep "t$" && echo c\\;d >/dev/null"""
    assert agent.call("shell", command=command) == "exit 0\na; $(b) mine| a.txt"
