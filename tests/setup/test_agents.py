import json
import stat
import tomllib

import pyjson5
import pytest

from tests.support.agent import Agent
from tests.support.desk import DESKMATE

FILES = {
    "codex": ".codex/config.toml",
    "claude": ".claude.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/mcp.json",
}
TOML = '# mine\r\nmodel = "o"  # é\r\n\r\n[mcp_servers.other]\r\ncommand = "hush-hush"'
JSON = '// mine\r\n{\r\n\t"mcpServers": { // é\r\n\t\t"other": {"command": "hush-hush"},\r\n\t},\r\n}'


def setup(desk, *arguments, **options):
    done = desk.run("setup", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def everything(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def place(desk, name, data):
    path = desk.home / FILES[name]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


def entry_in(path):
    text = path.read_text("utf-8-sig")
    return (tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else pyjson5.loads(text)["mcpServers"])[
        "deskmate"
    ]


@pytest.mark.parametrize("name", FILES)
def test_a_new_file_holds_a_command_that_works_and_goes_again(shared_desk, name):
    desk = shared_desk
    setup(desk, name, "--allow", "edit")
    path = desk.home / FILES[name]
    entry = entry_in(path)
    assert entry["command"] == DESKMATE
    assert entry.get("required") is (True if name == "codex" else None)
    assert name == "codex" or json.loads(path.read_text())
    arguments = [word.replace("${workspaceFolder}", str(desk.root)) for word in entry["args"]]
    agent = Agent([entry["command"], *arguments], cwd=desk.home if name == "cursor" else desk.root, env=desk.env)
    desk.agents.append(agent.initialize())
    agent.call("edit", edits=[{"target": f"{name}.txt", "new": "hello\n"}])
    assert (desk.root / f"{name}.txt").exists()
    setup(desk, name, "--remove")
    assert sorted(path.name for path in desk.home.iterdir()) == [".deskmate", ".gitconfig"]


@pytest.mark.parametrize(("name", "text"), [("codex", TOML), ("gemini", JSON)])
def test_a_linked_dotfile_keeps_its_bytes_and_its_mode(desk, name, text):
    original = b"\xef\xbb\xbf" + text.encode()
    link, real = place(desk, name, b""), desk.home / ("dotfile" + FILES[name][-5:])
    real.write_bytes(original)
    real.chmod(0o640)
    link.unlink()
    link.symlink_to(real)

    shown = setup(desk, name, "--no-hooks")
    assert DESKMATE in shown
    assert "hush-hush" not in shown
    once = real.read_bytes()
    added = len(once) - len(original)
    assert any(once[:at] + once[at + added :] == original for at in range(len(once)))
    assert once.count(b"\n") == once.count(b"\r\n")
    assert "already" in setup(desk, name, "--no-hooks")
    assert real.read_bytes() == once
    setup(desk, name, "--allow", "shell,edit")
    assert entry_in(real)["args"] == ["mcp", *["--project-optional"] * (name == "codex"), "--allow", "edit,shell"]
    setup(desk, name, "--remove")
    assert (real.read_bytes(), link.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (original, True, 0o640)


@pytest.mark.parametrize("text", ["", "// nothing yet", "{ }", '{"mcpServers": {}}\n', '{"cut": "\\ud83d"}'])
def test_remove_restores_a_file_with_little_in_it(desk, text):
    path = place(desk, "claude", text.encode())
    setup(desk, "claude")
    assert json.dumps(DESKMATE) in path.read_text()
    setup(desk, "claude", "--remove")
    assert path.read_text() == text


def test_what_the_user_adds_afterwards_stays(desk):
    setup(desk, "codex")
    path = desk.home / FILES["codex"]
    passed_on = entry_in(path)["env_vars"]
    assert {"SSH_AUTH_SOCK", "GNUPGHOME", "HTTPS_PROXY", "no_proxy"} <= set(passed_on)
    text = path.read_text().replace('["mcp"', '["mcp", "--root", "/yard"')
    path.write_text(f'model = "o"\n\n{text}tool_timeout_sec = 300 # slow\nenv = {{ MINE = "1" }}\n')
    setup(desk, "codex", "--allow", "edit", env={"DESKMATE_HOME": str(desk.state)})
    assert entry_in(path) == {
        "command": DESKMATE,
        "args": ["mcp", "--root", "/yard", "--project-optional", "--allow", "edit"],
        "required": True,
        "env_vars": passed_on,
        "tool_timeout_sec": 300,
        "env": {"MINE": "1", "DESKMATE_HOME": str(desk.state)},
    }
    setup(desk, "codex", "--remove")
    assert path.read_text() == 'model = "o"\n'


@pytest.mark.parametrize(
    ("name", "data", "mode", "cause"),
    [
        ("codex", b"[mcp_servers\n", 0o644, "line 1"),
        ("codex", b"[mcp_servers.deskmate]\nurl = 'https://example.com/mcp'\n", 0o644, "gateway"),
        ("codex", b"[mcp_servers.deskmate]\ncommand = 'ssh'\nargs = ['box', 'deskmate', 'mcp']", 0o644, "through ssh"),
        ("claude", b'{\n"a": 1\n"b": 2}', 0o644, "line 3"),
        ("gemini", b'{"mcpServers": []}', 0o644, "mcpServers is not a map"),
        ("cursor", b"[" * 100_000, 0o644, "recursion"),
        ("cursor", b"{}", 0o444, "read-only"),
    ],
    ids=["toml", "gateway", "ssh", "json", "shape", "deep", "read-only"],
)
def test_a_file_that_cannot_be_changed_safely_is_left_alone(desk, name, data, mode, cause):
    place(desk, name, data).chmod(mode)
    before = everything(desk.home)
    done = desk.run("setup", name)
    assert (done.returncode, everything(desk.home)) == (2, before)
    assert FILES[name] in done.stderr and cause in done.stderr


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("codex", "CODEX_HOME", "config.toml"),
        ("claude", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_a_client_s_own_variable_moves_its_file(desk, name, variable, file):
    setup(desk, name, env={variable: str(desk.base / "moved")})
    assert entry_in(desk.base / "moved" / file)["command"] == DESKMATE
    assert not (desk.home / FILES[name]).exists()


def test_printing_changes_nothing(desk):
    before = everything(desk.home)
    assert tomllib.loads(setup(desk, "codex", "--print"))["mcp_servers"]["deskmate"]["required"] is True
    assert json.loads(setup(desk, "vscode", "--print", "--allow", "edit"))["servers"]["deskmate"]["args"][-1] == "edit"
    assert tomllib.loads(setup(desk, "helix"))["language-server"]["deskmate"] == {"command": DESKMATE, "args": ["lsp"]}
    assert f'{json.dumps(DESKMATE)} "lsp"' in setup(desk, "emacs")
    assert "nothing to remove" in setup(desk, "nvim", "--remove")
    assert "codex, claude" in desk.run("setup", "kodex").stderr
    assert everything(desk.home) == before


def test_an_entry_stays_optional_outside_a_project(desk):
    path = place(desk, "claude", b'{"mcpServers": {"deskmate": {"args": ["mcp", "--project-optional"]}}}')
    setup(desk, "claude", "--allow", "edit")
    assert entry_in(path)["args"] == ["mcp", "--project-optional", "--allow", "edit"]
