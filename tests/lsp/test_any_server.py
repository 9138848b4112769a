"""A server that has no adapter, and does only what LSP obliges it to."""

import sys
from pathlib import Path

import pytest

from benchmarks.bare_lsp import BareServer
from deskmate.lsp.spec import Spec
from tests.lsp.projects import running, tally
from tests.support.desk import DESKMATE, eventually

FILES = {"a.toy": "def perch\n", "b.toy": "tag; perch = 1\n!perch\n"}


def entry(*ways, filetypes=("toy",)):
    script = str(Path(__file__).with_name("plain_server.py"))
    return {"command": sys.executable, "args": [script, *ways], "filetypes": filetypes}


def use(desk, way):
    desk.configure({"languageserver.toy": entry(way)})
    desk.write(FILES)
    return desk.agent("--allow", "edit")


@pytest.mark.parametrize("way", ["late", "prints"])
def test_the_first_answer_is_whole(shared_desk, way):
    assert tally(use(shared_desk, way).call("usages", target="a.toy#perch")) == (3, 0)


@pytest.mark.parametrize("way", ["no-outline", "no-definition"])
def test_usages_and_rename_need_only_references(shared_desk, way):
    agent = use(shared_desk, way)
    for target in ("perch", "a.toy#perch", "b.toy:1:7"):
        assert tally(agent.call("usages", target=target)) == (3, 0)
    agent.call("refactor", target="b.toy:1#perch", rename="roost")
    assert (shared_desk.root / "b.toy").read_text() == "tag; roost = 1\n!roost\n"


def test_a_missing_outline_is_not_an_empty_one(shared_desk):
    agent = use(shared_desk, "no-outline")
    assert "does not support documentSymbol" in agent.refusal("read", targets=["a.toy"], outline=True)
    about = agent.call("context", target="a.toy")
    assert "does not support documentSymbol\ndiagnostics: none" in about


def test_a_server_that_checks_on_save_is_made_to_check_again(shared_desk):
    agent = use(shared_desk, "on-save")
    assert agent.call("diagnostics") == "0 errors, 0 warnings; 2 files checked"
    shared_desk.write({"a.toy": "def roost\n"})
    assert agent.call("diagnostics").startswith("1 error, 0 warnings; 2 files checked")


def test_an_editors_server_yields_to_ours_and_to_the_settings_and_leaves_with_the_editor(desk):
    desk.write(FILES | {"a.py": "def roost(): ...\n"})
    agent = desk.agent()
    assert "no language server" in agent.refusal("usages", target="a.toy#perch")

    def listed():
        return {server["id"]: server["languageIds"] for server in desk.status()["languageServers"]}

    with BareServer(desk, Spec("editor", DESKMATE, ("lsp",), ())) as editor:
        eventually(lambda: desk.status()["editors"])
        editor.notify("deskmate/languageServers", {"servers": {"mine": entry(filetypes=["toy", "python"]), "odd": 1}})
        assert eventually(lambda: listed().get("editor.mine")) == ["toy"]
        assert tally(agent.call("usages", target="perch")) == (3, 0)
        assert "editor.mine" in running(desk)
        desk.configure({"languageserver.toy": entry()})
        assert tally(agent.call("usages", target="perch")) == (3, 0)
        assert set(listed()) == {"ty", "languageserver.toy"}
        desk.configure()
        assert tally(agent.call("usages", target="perch")) == (3, 0)
    eventually(lambda: set(listed()) == {"ty"})
    assert "no language server" in agent.refusal("usages", target="a.toy#perch")
