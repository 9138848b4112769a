"""Homes, locales, files and settings that are not the usual ones."""

import json
import os
import re
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.setup.formats.jsonc import Jsonc
from deskmate.setup.formats.syntax import merge
from deskmate.setup.formats.toml import Toml
from tests.support.desk import DESKMATE

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
words = st.lists(st.sampled_from(["mcp", "--allow", "edit", "--root", "a, # ] //"]), max_size=5)


@pytest.mark.parametrize(("syntax", "sign", "frame"), [(Jsonc(), "//", '{"args": %s}'), (Toml(), "#", "args = %s\n")])
@given(old=words, new=words, data=st.data())
def test_comments_among_the_arguments_stay(syntax, sign, frame, old, new, data):
    gaps = st.sampled_from(["", " ", "\n  ", f' {sign} why, "x" ]\n  ', f"\r\n  {sign} why\r\n"])
    items = ",".join(data.draw(gaps) + json.dumps(word) + data.draw(gaps) for word in old)
    comma = data.draw(st.sampled_from(["", ","] if old else [""]))
    text = frame % f"[{items}{comma}{data.draw(gaps)}]"
    changed = merge(syntax, text, ("args",), new)
    assert syntax.read(changed) == {"args": new}
    assert re.findall("why.*", changed) == re.findall("why.*", text)


def test_a_toml_inline_table_may_span_lines(desk):
    path = desk.home / ".codex/config.toml"
    path.parent.mkdir()
    text = 'mcp_servers = {\n  other = {\n    command = "x", # mine\n  },\n}\n'
    path.write_text(text)
    assert desk.run("setup", "codex").returncode == 0
    assert desk.run("setup", "codex", "--allow", "edit").returncode == 0
    servers = Toml().read(path.read_text())["mcp_servers"]
    assert (servers["other"], servers["deskmate"]["args"][-1]) == ({"command": "x"}, "edit")
    desk.run("setup", "codex", "--remove")
    assert path.read_text() == text


def test_nothing_names_a_tool_that_the_allow_list_leaves_out(desk):
    desk.configure({"mcp.allowedTools": ["lsp/references", "document/read"]})
    said = desk.run("setup", "claude", "--allow", "edit").stdout
    assert "lsp/references, document/read" in said and "--allow edit has no effect" in said
    assert "the groups" not in said
    assert re.search(r"warn Claude Code: --allow edit has no effect", desk.run("doctor").stdout)
    agent = desk.agent("--allow", "edit")
    named = re.findall("`(.+?)`", agent.welcome["instructions"])
    assert named and set(named) <= set(agent.tools())


def test_doctor_fails_an_entry_whose_root_is_gone(desk):
    entry = {"command": DESKMATE, "args": ["mcp", "--root", str(desk.base / "gone")]}
    (desk.home / ".claude.json").write_text(json.dumps({"mcpServers": {"deskmate": entry}}))
    done = desk.run("doctor")
    assert done.returncode == 1 and f"its --root {desk.base}/gone does not exist" in done.stdout


def test_a_home_that_is_not_utf_8_works_with_a_project_inside_it(desk):
    home = desk.base / os.fsdecode(b"h\xe9")
    project = home / "shop"
    project.mkdir(parents=True)
    desk.git("init", "-q", cwd=project)
    (project / "shop.py").write_text("def total(): ...\n")
    (home / ".bashrc").write_bytes(b"# caf\xe9\n")
    env = {"HOME": str(home), "DESKMATE_HOME": str(desk.state)}

    def run(*arguments):
        done = desk.run(*arguments, cwd=project, env=env)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("setup", "claude")
    run("setup", "claude", "--remove")
    assert not (home / ".claude.json").exists()
    edits = {"edits": [{"target": "shop.py", "old": "...", "new": "pass"}]}
    run("call", "edit", json.dumps(edits), "--allow", "edit")
    assert "pass" in run("call", "search", "pattern=total")
    run("call", "undo", "--allow", "edit")
    assert "shop" in run("status")
    install = f"{DESKMATE} --install-completion; exit $?"
    done = subprocess.run(["bash", "-c", install], env=desk.env | env, capture_output=True, text=True)
    assert "--show-completion" in done.stderr and "Traceback" not in done.stderr
    assert (home / ".bashrc").read_bytes() == b"# caf\xe9\n"


def test_an_argument_need_not_be_ascii_in_the_c_locale(desk):
    desk.write({"café.txt": "crème\n"})
    assert "café.txt" in desk.run("call", "search", "pattern=crème", env=ASCII_LOCALE).stdout
    assert "crème" in desk.run("call", "read", "targets=café.txt", env=ASCII_LOCALE).stdout
    assert "not text" in desk.run("call", "search", os.fsdecode(b"pattern=cr\xe8me")).stderr
