"""What the model is sent when real clients use their own tools, after `deskmate setup` and beside real Neovim."""

import json
import subprocess

import pytest

from tests.clients.model import GeminiModel, MessagesModel, RefusingProxy, ScriptedModel
from tests.clients.test_codex import SHOP, TILL, set_up
from tests.support.editors import Editor
from tests.support.programs import need

PATIENCE = 240
TYPED = "tip = 2 if 3 > 1 else 0"
WIDEN = ("total(prices)", "total(prices, tax)")
FAILING_COMMAND = "echo unheard_of >> shop.py && false"


@pytest.fixture
def editor(desk):
    """`till.py` has an unsaved line, and its first line is selected."""
    desk.write({"shop.py": SHOP, "till.py": TILL})
    desk.commit()
    desk.configure({"server.hookTimeout": 50_000})
    assert desk.run("call", "diagnostics").returncode == 0
    with Editor(desk, "nvim", "till.py") as editor:
        editor.type(f"Go{TYPED}<Esc>ggV")
        yield editor


def configure(desk, name, settings):
    path = desk.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings))


def converse(desk, model, argv, env):
    """What the model was sent at first, and what was added after each of its calls."""
    offline = {"METADATA_SERVER_DETECTION": "none", "AWS_EC2_METADATA_DISABLED": "true", "TMPDIR": str(desk.base)}
    with RefusingProxy() as proxy:
        done = subprocess.run(
            argv,
            cwd=desk.root,
            env=desk.env | proxy.env | offline | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
    assert done.returncode == 0 and model.requests, done.stdout + done.stderr
    key = next(key for key in ("messages", "contents", "input") if key in model.requests[0])
    turns = list({len(request[key]): request[key] for request in model.requests}.values())
    assert len(turns) == len(model.calls) + 1, done.stdout + done.stderr
    return [json.dumps(turn[len(before) :]) for before, turn in zip([[], *turns], turns, strict=False)]


def script(desk, read, edit, shell, prefix):
    shop, till = str(desk.root / "shop.py"), str(desk.root / "till.py")
    ours = [(f"{prefix}usages", {"target": "total"}), (f"{prefix}undo", {})]
    return read(till), edit(till, "print(", "repr("), read(shop), edit(shop, *WIDEN), *ours, shell


def check(desk, sent):
    prompt, read, blocked, _, edited, usages, undone, command = sent
    assert "selection: till.py:1" in prompt and "unsaved: till.py" in prompt
    assert TYPED in read and "unsaved" in read
    assert "Not edited" in blocked and "`edit`" in blocked
    assert "1 new error" in edited and "till.py:3" in edited
    assert "3 confirmed" in usages
    assert "undid e1" in undone
    assert "1 new error" in command and "shop.py:3" in command
    assert (desk.root / "till.py").read_text() == TILL
    assert (desk.root / "shop.py").read_text() == SHOP + "unheard_of\n"


def test_claude_code(desk, editor):
    calls = script(
        desk,
        lambda path: ("Read", {"file_path": path}),
        lambda path, old, new: ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
        ("Bash", {"command": FAILING_COMMAND}),
        "mcp__deskmate__",
    )
    argv = [need("claude"), "-p", "go", "--allowedTools", "Edit,Bash,mcp__deskmate__undo"]
    assert desk.run("setup", "claude", "--allow", "edit").returncode == 0
    with MessagesModel(*calls) as model:
        off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        env = {"ANTHROPIC_BASE_URL": model.origin, "ANTHROPIC_API_KEY": "none", "ENABLE_TOOL_SEARCH": "true"}
        waits = {"MCP_TIMEOUT": "100000", "MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "100000"}
        check(desk, converse(desk, model, argv, env | waits | dict.fromkeys(off, "1")))
    loaded = {tool["name"] for tool in model.requests[-1]["tools"] if not tool.get("defer_loading")}
    assert "mcp__deskmate__usages" in loaded and "mcp__deskmate__git" not in loaded


def test_gemini_cli(desk, editor):
    calls = script(
        desk,
        lambda path: ("read_file", {"file_path": path}),
        lambda path, old, new: (
            "replace",
            {"file_path": path, "old_string": old, "new_string": new, "instruction": "do"},
        ),
        ("run_shell_command", {"command": FAILING_COMMAND}),
        "mcp_deskmate_",
    )
    allowed = "replace,run_shell_command,mcp_deskmate_undo"
    argv = [need("gemini"), "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit", "--allowed-tools", allowed]
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "ide": {"enabled": False},
        "tools": {"useRipgrep": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    configure(desk, ".gemini/settings.json", settings)
    configure(desk, ".gemini/trustedFolders.json", {str(desk.root): "TRUST_FOLDER"})
    assert desk.run("setup", "gemini", "--allow", "edit").returncode == 0
    with GeminiModel(*calls) as model:
        env = {"GOOGLE_GEMINI_BASE_URL": model.origin, "GEMINI_API_KEY": "none", "GEMINI_CLI_NO_RELAUNCH": "true"}
        check(desk, converse(desk, model, [*argv, "-p", "go"], env))


def test_opencode(desk, editor):
    calls = script(
        desk,
        lambda path: ("read", {"filePath": path}),
        lambda path, old, new: ("edit", {"filePath": path, "oldString": old, "newString": new}),
        ("bash", {"command": FAILING_COMMAND, "description": "append"}),
        "deskmate_",
    )
    argv = [need("opencode"), "run", "--title", "test", "go"]
    with MessagesModel(*calls) as model:
        provider = {"npm": "@ai-sdk/anthropic", "options": {"baseURL": model.url, "apiKey": "none"}}
        settings = {
            "provider": {"scripted": provider | {"models": {"scripted": {}}}},
            "enabled_providers": ["scripted"],
            "model": "scripted/scripted",
            "share": "disabled",
            "mcp": {"deskmate": {"timeout": 100_000}},
            **dict.fromkeys(("autoupdate", "lsp", "formatter", "snapshot"), False),
        }
        configure(desk, ".config/opencode/opencode.json", settings)
        assert desk.run("setup", "opencode", "--allow", "edit").returncode == 0
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {"npm_config_offline": "true"}
        check(desk, converse(desk, model, argv, env))


def test_codex(desk, editor):
    def patch(name, old, new):
        return "apply_patch", f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n"

    calls = (
        ("exec_command", {"cmd": "cat till.py", "yield_time_ms": 30_000}),
        patch("till.py", "print(total([1]))", "pass"),
        patch("shop.py", *(f"def {signature}:" for signature in WIDEN)),
        ("undo", {}),
    )
    argv = [need("codex"), "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
    choices = ["-m", "gpt-5.5", "-c", 'mcp_servers.deskmate.tools.undo.approval_mode="approve"']
    with ScriptedModel(*calls) as model:
        set_up(desk, model)
        prompt, read, blocked, edited, undone = converse(desk, model, [*argv, *choices, "go"], {})
    assert "selection: till.py:1" in prompt
    assert "unsaved changes in till.py" in read
    assert "Not edited" in blocked and (desk.root / "till.py").read_text() == TILL
    assert "1 new error" in edited and "till.py:3" in edited
    assert "undid e1" in undone and (desk.root / "shop.py").read_text() == SHOP
