"""The hooks and approvals that a set-up adds, and what `doctor` says of them."""

import json
import shlex
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.setup.formats.jsonc import Jsonc
from deskmate.system.shells import path_word
from tests.setup.test_agents import everything, setup

OWN = """\
{
  "permissions": {
    "allow": [
      "Bash(make)", // mine
      "mcp__deskmate__edit",
      "mcp__deskmate__read"
    ],
    "deny": []
  },
  "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}], "SessionStart": []}
}
"""
FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "codex": ".codex/hooks.json",
    "opencode": ".config/opencode/opencode.jsonc",
}


def put(desk, name, text):
    path = desk.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def files(desk):
    return {path: data for path, data in everything(desk.home).items() if ".deskmate" not in path.parts}


@pytest.mark.parametrize("name", FILES)
def test_hooks_come_and_go_beside_the_users_own(desk, name):
    put(desk, FILES[name], OWN)
    before = files(desk)
    setup(desk, name, "--no-hooks")
    without_hooks = files(desk)
    assert b'deskmate hook"' not in b"".join(filter(None, without_hooks.values()))
    setup(desk, name)
    assert files(desk) != without_hooks and "already" in setup(desk, name)
    setup(desk, name, "--no-hooks")
    assert files(desk) == without_hooks
    setup(desk, name, "--remove")
    assert files(desk) == before


def test_exactly_the_read_only_tools_are_approved(desk):
    tools = desk.agent("--allow", "edit,shell").request("tools/list")["tools"]
    wanted = [tool["name"] for tool in tools if tool["annotations"]["readOnlyHint"]]
    for name in ("claude", "gemini", "opencode"):
        setup(desk, name, "--allow", "edit,shell")
    claude = json.loads((desk.home / FILES["claude"]).read_text())
    assert claude["permissions"]["allow"] == [f"mcp__deskmate__{name}" for name in wanted]
    rules = tomllib.loads((desk.home / ".gemini/policies/deskmate.toml").read_text())["rule"]
    assert [rule["toolName"] for rule in rules] == wanted
    opencode = json.loads((desk.home / ".config/opencode/opencode.json").read_text())
    assert opencode["permission"] == {f"deskmate_{name}": "allow" for name in wanted}


@pytest.mark.parametrize(
    ("rules", "is_approved"), [({"deskmate_*": "ask"}, False), ({"*": "deny"}, False), ({"*": "ask"}, True)]
)
def test_an_approval_does_not_overrule_the_users_pattern_in_opencode(desk, rules, is_approved):
    path = put(desk, FILES["opencode"], json.dumps({"permission": rules}))
    setup(desk, "opencode")
    assert ("deskmate_read" in json.loads(path.read_text())["permission"]) == is_approved


def test_a_hooks_command_survives_the_shell_and_later_edits_survive_its_removal(desk):
    moved = {"DESKMATE_HOME": str(desk.base / "it's $here")}
    setup(desk, "claude", env=moved)
    path = desk.home / FILES["claude"]
    settings = json.loads(path.read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert shlex.split(command)[1:] == ["hook", f"DESKMATE_HOME={Path(moved['DESKMATE_HOME']).as_posix()}"]
    settings["permissions"]["allow"].append("Bash(make)")
    path.write_text(json.dumps(settings, indent=2))
    setup(desk, "claude", "--remove", env=moved)
    assert json.loads(path.read_text()) == {"permissions": {"allow": ["Bash(make)"]}}


def test_doctor_says_what_keeps_a_client_from_using_us(desk):
    for name in ("claude", "gemini", "codex"):
        setup(desk, name)
    setup(desk, "opencode", "--no-hooks")
    desk.write({".claude/settings.local.json": '{"disableAllHooks": true}'})

    def findings():
        report = json.loads(desk.run("doctor", "--json").stdout)
        return "\n".join(f"{row['level']} {row['text']}" for row in report if row["section"] == "agents")

    said = findings()
    assert "warn Gemini CLI: it does not trust this folder" in said and "disableAllHooks" in said
    assert "note opencode: it has no hooks" in said and "Codex: it skips our hooks" in said
    put(
        desk,
        ".gemini/trustedFolders.json",
        json.dumps({str(desk.root / "x"): "TRUST_PARENT", str(desk.base): "TRUST_FOLDER"}),
    )
    path = desk.home / FILES["claude"]
    path.write_text(path.read_text().replace(path_word(desk.command), "/gone/deskmate"))
    said = findings()
    assert "does not trust" not in said and "fail Claude Code: its hooks' command /gone/deskmate" in said


@given(
    st.lists(st.sampled_from(['"a"', "1", '{"b": [1, "],"]}', "[]"]), min_size=1, max_size=3),
    st.sampled_from([" ", "\n  ", "\r\n\t", " // c\n  ", " /* ], */ "]),
    st.sampled_from(["", ","]),
)
def test_our_items_join_and_leave_any_list(items, gap, trailing):
    syntax, ours = Jsonc(), ["ours", {"ours": 1}]
    text = '{"k": [' + gap + f",{gap}".join(items) + trailing + gap + "]}"
    joined = syntax.put_items(text, ("k",), ours, ours.__contains__)
    assert syntax.read(joined)["k"] == syntax.read(text)["k"] + ours
    left = syntax.put_items(joined, ("k",), [], ours.__contains__)
    assert left.split() == text.split()
