import json
import os
import signal

from tests.support.desk import DESKMATE, eventually, gone
from tests.support.programs import need


def examine(desk, **options):
    done = desk.run("doctor", "--json", **options)
    findings = json.loads(done.stdout)
    assert done.returncode == any(finding["level"] == "fail" for finding in findings), done.stderr
    return [f"{f['section']} {f['level']}: {f['text']} => {f['fix']}" for f in findings]


def has(findings, *parts):
    assert any(all(part in finding for part in parts) for finding in findings), "\n".join(findings)


def test_a_sound_workspace_passes_and_is_left_with_no_server(desk):
    need("bwrap")
    desk.write({"shop.py": "price = 1\n"})
    desk.run("setup", "codex", "--allow", "shell")
    done = desk.run("doctor")
    assert done.returncode == 0, done.stdout
    for expected in ("python (1 file): ty", "bubblewrap works", "--allow shell", "0 faults, 0 warnings"):
        assert expected in done.stdout
    assert (done.stderr, "\x1b" in done.stdout, desk.records()) == ("", False, [])


def test_each_fault_comes_with_its_remedy(desk):
    desk.expects_traceback = True
    site, tools = desk.base / "site", desk.base / "bin"
    (site / "cracked-1.dist-info").mkdir(parents=True)
    (site / "cracked-1.dist-info/METADATA").write_text("Name: cracked\nVersion: 1\n")
    (site / "cracked-1.dist-info/entry_points.txt").write_text("[deskmate.tools]\npots = absent_module:tool\n")
    tools.mkdir()
    (tools / "git").symlink_to(need("git"))
    desk.write(
        {"go.mod": "module yard\n", "main.go": "package main\n", "a.rb": "", "a.lua": "", "lua-ls": "#!/bin/sh\n"}
    )
    (desk.root / "lua-ls").chmod(0o755)
    servers = {
        "ruby": {"command": "/bin/sh", "args": ["-c", "exit 9"], "filetypes": ["ruby"], "trace.server": "off"},
        "lua": {"command": "./lua-ls", "filetypes": ["lua"]},
    }
    desk.configure({"languageserver": servers, "shell.netwrok": True, "git.addGBlameToVirtualText": True, "list.x": 1})
    desk.run("setup", "codex", "--allow", "shell")
    config = desk.home / ".codex/config.toml"
    config.write_text(config.read_text().replace(DESKMATE, "/moved/deskmate"))

    findings = examine(desk, env={"PATH": str(tools), "PYTHONPATH": str(site)})
    has(findings, "settings warn", "shell.netwrok", "did you mean shell.network")
    has(findings, "settings warn", "git.addGBlameToVirtualText", "languageserver.ruby.trace.server")
    assert not any("list.x" in finding for finding in findings)
    has(findings, "server fail", "the extension pots", "pip uninstall cracked")
    has(findings, "languages fail: go", "=> go install")
    has(findings, "languages fail: ruby", "languageserver.ruby.command")
    has(findings, "languages fail: lua", "=> deskmate trust")
    has(findings, "agents fail", "/moved/deskmate", "=> deskmate setup codex --allow shell")
    has(findings, "sandbox fail", "bubblewrap")


def test_broken_settings_are_named_and_the_rest_is_still_checked(desk):
    desk.write({"shop.py": "price = 1\n"})
    desk.configure({"mcp.deniedPath": []})
    findings = examine(desk)
    has(findings, "settings fail", "did you mean mcp.deniedPaths", "settings.json")
    has(findings, "languages note: not checked")
    has(findings, "git ok")
    assert desk.records() == []

    desk.configure()
    desk.run("start")
    (desk.root / ".deskmate.json").write_text("{")
    findings = examine(desk)
    has(findings, "settings fail", ".deskmate.json")
    has(findings, "languages ok: python")
    assert len(desk.records()) == 1


def test_outside_a_project_and_without_git(desk):
    findings = examine(desk, cwd=desk.home, env={"PATH": os.devnull})
    has(findings, "workspace warn", "start in a project")
    has(findings, "git fail", "install git")
    has(findings, "agents warn", "deskmate setup")


def test_a_server_that_hangs_is_told_from_one_that_is_gone(desk):
    desk.run("start")
    [record] = desk.records()
    os.kill(record["pid"], signal.SIGSTOP)
    has(examine(desk), "server fail", f"pid {record['pid']}", "=> deskmate restart")
    os.kill(record["pid"], signal.SIGKILL)
    eventually(lambda: gone(record["pid"]))
    assert desk.run("status").returncode == 1


def test_an_entry_with_a_group_that_does_not_exist_is_a_fault(desk):
    entry = {"command": DESKMATE, "args": ["mcp", "--allow=edit", "--allow", "shell, all"]}
    (desk.home / ".claude.json").write_text(json.dumps({"mcpServers": {"deskmate": entry}}))
    has(examine(desk), "agents fail", "no group 'all'", "=> deskmate setup claude --allow edit,shell")
