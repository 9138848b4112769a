import json
import sys
from pathlib import Path

import pytest

from tests.edits.conftest import Yard
from tests.support.agent import RpcError
from tests.support.desk import eventually

WORD = {"range": {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 5}}, "newText": "roost"}
RENAME = {"target": "a.fake:1#perch", "rename": "roost"}


class Wayward(Yard):
    def script(self, settings=None, **script):
        path = self.desk.base / "script.json"
        path.write_text(json.dumps(script))
        program = str(Path(__file__).with_name("wayward_server.py"))
        entry = {"command": sys.executable, "args": [program, str(path)], "filetypes": ["fake"]}
        self.desk.configure({"languageserver": {"fake": entry}} | (settings or {}))

    def edit_of(self, *names):
        return {"changes": {(self.root / name).resolve().as_uri(): [WORD] for name in names}}


@pytest.fixture
def wayward(shared_desk):
    yard = Wayward(shared_desk, shared_desk.agent("--allow", "edit"))
    yard.clear()
    yard.write(dict.fromkeys(("a.fake", "b.fake", ".env", "../outside.fake"), "perch\n"))
    return yard


@pytest.mark.parametrize("name", ["../outside.fake", ".env"])
def test_the_policy_holds_for_what_a_server_proposes(wayward, name):
    wayward.script(edit=wayward.edit_of("a.fake", name), asks_during=["workspace/executeCommand"])
    for arguments in (RENAME, {"target": "a.fake", "action": "Tidy"}):
        assert any(map(wayward.refused("refactor", **arguments).count, ("denied", "outside the workspace")))
    moved = {"kind": "rename", "oldUri": (wayward.root / name).as_uri(), "newUri": (wayward.root / "open").as_uri()}
    wayward.script(edit={"documentChanges": [moved]})
    wayward.refused("refactor", **RENAME)
    assert wayward.text(name) == "perch\n"


def test_edits_proposed_for_a_file_and_for_a_link_to_it_are_made_once(wayward):
    (wayward.root / "link.fake").symlink_to("a.fake")
    longer = [WORD | {"newText": "roosting"}]
    wayward.script(edit={"changes": {(wayward.root / name).as_uri(): longer for name in ("a.fake", "link.fake")}})
    wayward.refactor(**RENAME)
    assert wayward.text("a.fake") == "roosting\n"


def test_a_rename_with_no_edits_is_an_error(wayward):
    for edit in (None, {"changes": {}}):
        wayward.script(edit=edit)
        wayward.refused("refactor", **RENAME)


def test_a_server_may_edit_only_during_a_command_that_we_ran(wayward):
    wayward.script(edit=wayward.edit_of("a.fake", "b.fake"), asks_during=["textDocument/codeAction"])
    wayward.refactor("a.fake", action="list")
    assert wayward.text("a.fake") == "perch\n"
    wayward.script(edit=wayward.edit_of("a.fake", "b.fake"), asks_during=["workspace/executeCommand"])
    assert "no dry run" in wayward.refused("refactor", target="a.fake", action="Tidy", dry_run=True)
    assert "2 files" in wayward.refactor("a.fake", action="Tidy")
    assert wayward.text("a.fake") == wayward.text("b.fake") == "roost\n"
    wayward.agent.call("undo")
    assert wayward.text("b.fake") == "perch\n"


def test_a_wait_for_the_server_counts_against_the_read_timeout(wayward):
    wayward.script({"mcp.timeout": 1000}, edit=wayward.edit_of("a.fake"), delays={"textDocument/rename": 1.5})
    wayward.refactor(**RENAME)
    wayward.script({"mcp.readTimeout": 500}, ignores=["textDocument/rename"])
    with pytest.raises(RpcError, match=r"mcp.readTimeout.*Nothing was changed") as failure:
        wayward.refactor("b.fake:1#perch", rename="roost")
    assert failure.value.code == -32003 and wayward.text("b.fake") == "perch\n"


def test_an_edit_succeeds_when_its_check_cannot_finish(wayward):
    wayward.script({"mcp.readTimeout": 2000}, ignores=["textDocument/diagnostic"])
    answer = wayward.edit({"target": "a.fake", "old": "perch", "new": "roost"})
    assert "not checked: fake files" in answer and "did not finish in time" in answer and "new error" not in answer
    assert wayward.text("a.fake") == "roost\n"


def test_a_server_that_spins_on_a_cancelled_request_is_replaced(wayward):
    wayward.script({"mcp.readTimeout": 1500}, spins_on=["textDocument/rename"])
    with pytest.raises(RpcError, match="has not answered"):
        wayward.refactor(**RENAME)
    eventually(lambda: "fake stopped answering" in wayward.desk.run("status").stdout, 60)
