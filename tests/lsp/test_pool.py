"""Which servers are used, where they are found, and how long they live."""

import os
import shutil
import signal

import pytest

from tests.lsp.projects import BY_NAME, equip, running, server_program, tally
from tests.support.agent import RpcError
from tests.support.desk import SCRIPTS, eventually, gone

PYTHON, GO = BY_NAME["ty"], BY_NAME["gopls"]


def test_a_missing_server_gives_its_install_command_and_is_then_found_in_masons_folder(desk):
    desk.write(GO.files | {"init.lua": "local quota = 1\n"})
    equip(desk, "gopls", "go")
    (desk.base / "bin").mkdir()
    agent = desk.agent("--allow", "edit", env={"PATH": os.pathsep.join([SCRIPTS, str(desk.base / "bin")])})
    target = f"{GO.home}#quota"
    assert "`go install golang.org/x/tools/gopls@latest`" in agent.call("usages", target=target)
    assert "lua-language-server" in agent.call("inspect", target="init.lua#quota")
    assert "func quota" in agent.call("read", targets=[GO.home])
    assert GO.caller in agent.call("search", pattern="quota")
    answer = agent.call("edit", edits=[{"target": GO.caller, "old": "(2)", "new": "(3)"}])
    assert "saved" in answer
    assert "go install" in answer

    mason = desk.home / ".local/share/nvim/mason/bin"
    mason.mkdir(parents=True)
    for name in ("gopls", "go"):
        (mason / name).symlink_to(shutil.which(name))
    (desk.root / "init.lua").unlink()
    assert tally(agent.call("usages", target="quota")) == (GO.places, 0)


def test_a_large_project_names_its_strays_and_a_small_one_has_none(desk):
    equip(desk, "tsc").write(PYTHON.files | {"static/site.js": "function quota() {}\nfunction blink() {}\n"})
    desk.write({"static/bad.ts": "export const n: number = '';\n", "static/serve.py": ""})
    desk.write({f"many/m{number}.py": "" for number in range(45)})
    agent = desk.agent()
    assert tally(agent.call("usages", target="quota")) == (PYTHON.places, 0)
    checkup = agent.call("diagnostics")
    assert checkup.startswith("0 errors, 0 warnings; 50 files checked\n2 files not checked (static/bad.ts, static/")
    assert "static/site.js#quota" in agent.call("search", pattern="quota", mode="symbol")
    assert [server["id"] for server in desk.status()["languageServers"]] == ["ty"]
    assert agent.call("read", targets=["blink"]).startswith("static/site.js:2-2")
    assert set(running(desk)) == {"ty"}
    assert agent.call("diagnostics", paths=["static"]).startswith("1 error, 0 warnings; 3 files checked")
    assert set(running(desk)) == {"ty", "typescript"}
    assert "site.js#quota" in agent.call("search", pattern="quota", mode="symbol", glob="*.js")

    shutil.rmtree(desk.root / "many")
    assert agent.call("diagnostics").startswith("1 error, 0 warnings; 7 files checked")
    assert "site.js#quota" in agent.call("search", pattern="quota", mode="symbol")
    assert "site.js#quota" in agent.refusal("usages", target="quota")


def test_a_file_that_appears_behind_a_link_is_hidden_from_the_server(desk):
    def secret(folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "keys.py").write_text("from typing import Final\nKEY: Final = 'hunter2'\n")

    def shown(module):
        desk.write({"nosy.py": f"from {module}.keys import KEY\nnumber: int = KEY\n"})
        return agent.call("diagnostics") + agent.call("inspect", target="nosy.py:2#KEY")

    outside = desk.base / "outside"
    outside.mkdir()
    (outside / "loop").symlink_to(outside)
    (desk.root / "far").symlink_to(outside)
    (desk.root / "dangling").symlink_to(desk.base / "later")
    agent = desk.agent()
    secret(desk.root / "near")
    assert "hunter2" in shown("near")
    for module, folder in {"far": outside, "far.a.b": outside / "a/b", "dangling": desk.base / "later"}.items():
        secret(folder)
        assert "hunter2" not in shown(module), module
    secret(desk.base / "further")
    (outside / "onward").symlink_to(desk.base / "further")
    assert "hunter2" not in shown("far.onward")


def test_several_languages_and_several_servers_for_one(desk):
    equip(desk, "gopls", "go", "pyright-langserver").write(PYTHON.files | GO.files | {"messy.py": "import os\n"})
    servers = {
        "golang": {"command": "gopls", "rootPatterns": ["go.mod"], "filetypes": ["go"]},
        "lint": {"command": "ruff", "args": ["server"], "filetypes": ["python"]},
    }
    desk.configure({"languageserver": servers})
    agent = desk.agent()
    assert all(name in agent.refusal("usages", target="quota") for name in (PYTHON.home, GO.home))
    assert tally(agent.call("usages", target=f"{GO.home}#quota")) == (GO.places, 0)
    assert "F401" in agent.call("diagnostics")
    before = running(desk)
    assert set(before) == {"ty", "languageserver.golang", "languageserver.lint"}

    desk.configure(
        {
            "languageserver": servers
            | {"ty": {}, "pyright": {}, "absent": {"command": "no-such-ls", "filetypes": ["python"]}}
        }
    )
    answer = agent.call("usages", target=f"{PYTHON.home}#quota")
    assert tally(answer) == (PYTHON.places, 0)
    assert "no-such-ls was not found" in answer
    assert running(desk)["languageserver.golang"]["pid"] == before["languageserver.golang"]["pid"]

    desk.configure({"mcp.languageServiceMap": {"python": "pyright"}})
    assert tally(agent.call("usages", target=f"{PYTHON.home}#quota")) == (PYTHON.places, 0)
    assert set(running(desk)) == {"pyright"}


def test_an_unknown_server_gets_its_projects_and_its_pushed_diagnostics_settle(desk):
    """pyright under another name has none of its adapter, and pushes its diagnostics."""
    (desk.base / "other-ls").symlink_to(server_program("pyright-langserver"))
    entry = {
        "command": str(desk.base / "other-ls"),
        "args": ["--stdio"],
        "filetypes": ["py"],
        "rootPatterns": ["*.mark"],
    }
    desk.configure({"languageserver.other": entry})
    files = {"one/a.mark": "", "one/lib/limits.py": "def quota(a): ...\n", "two/b.mark": "", "two/b.py": ""}
    desk.write(files | {"one/app/shop.py": "from lib.limits import quota\nquota(1)\n"})
    agent = desk.agent()
    assert agent.call("diagnostics") == "0 errors, 0 warnings; 3 files checked"
    for text, errors in (("a, b", "1 error"), ("a", "0 errors")):
        desk.write({"one/lib/limits.py": f"def quota({text}): ...\n"})
        assert agent.call("diagnostics", paths=["one/app/shop.py"]).startswith(errors)


def test_an_idle_server_stops_and_a_frozen_one_is_replaced(desk):
    equip(desk, "gopls", "go").write(GO.files)
    agent = desk.agent()
    agent.call("usages", target="quota")
    pid = running(desk)["gopls"]["pid"]
    assert f"running, pid {pid}, " in desk.run("status").stdout

    os.kill(pid, signal.SIGSTOP)
    desk.configure({"mcp.readTimeout": 500})
    with pytest.raises(RpcError, match="gopls, which has not answered"):
        agent.call("usages", target="quota")
    desk.configure()
    assert tally(agent.call("usages", target="quota")) == (GO.places, 0)
    server = running(desk)["gopls"]
    assert gone(pid)
    assert server["lastError"] == "gopls stopped answering"

    desk.configure({"server.languageIdleMinutes": 0.001})
    agent.call("read", targets=[GO.home])
    eventually(lambda: gone(server["pid"]))
    assert desk.status()["languageServers"][0]["state"] == "stopped"
    assert tally(agent.call("usages", target="quota")) == (GO.places, 0)
