"""`undo` without an id takes back the caller's own edit."""

import os
import re

from tests.compat.wire import Socket
from tests.support.agent import text_of
from tests.support.gateway import Member, Served


def creation(name):
    return [{"target": name, "new": "text"}]


def test_each_agent_walks_back_through_its_own_edits(yard):
    other = yard.desk.agent("--allow", "edit")
    yard.write({"a.txt": "0"})
    yard.edit({"target": "a.txt", "old": "0", "new": "1"})
    other.call("edit", edits=creation("b.txt"))
    yard.edit({"target": "a.txt", "old": "1", "new": "2"})
    other.call("edit", edits=creation("c.txt"))
    yard.agent.call("undo")
    yard.agent.call("undo")
    assert (yard.text("a.txt"), set(yard.snapshot())) == ("0", {"a.txt", "b.txt", "c.txt"})
    other.call("undo")
    assert set(yard.snapshot()) == {"a.txt", "b.txt"}


def test_a_caller_with_no_edit_gets_a_list(own_yard):
    yard = own_yard
    yard.edit(*creation("a.txt"), *creation("hidden/b.txt"))
    yard.desk.configure({"mcp.deniedPaths": ["hidden/**"]})
    answer = yard.desk.run("call", "--allow", "edit", "undo")
    assert answer.returncode == 1 and (yard.root / "a.txt").exists()
    assert re.search(r"(?m)^e1 by test agent at [\d :-]+: a.txt, 1 more file$", answer.stdout)


def test_a_bridge_and_the_command_line_stay_who_they_are_across_a_restart(own_yard):
    yard = own_yard
    yard.desk.run("call", "--allow", "edit", "edit", '{"edits": [{"target": "call.txt", "new": "x"}]}')
    yard.edit(*creation("bridge.txt"))
    yard.desk.agent("--allow", "edit").call("edit", edits=creation("other.txt"))
    yard.desk.run("stop")
    yard.desk.run("call", "--allow", "edit", "undo")
    assert set(yard.snapshot()) == {"bridge.txt", "other.txt"}
    yard.agent.call("undo")
    assert set(yard.snapshot()) == {"other.txt"}


def test_a_coc_client_is_its_process_or_else_its_connection(yard):
    def call(info, tool, **arguments):
        with Socket(yard.desk) as client:
            client.enter(token=client.record["token"], allow=["edit"], clientInfo=info)
            return text_of(client.ask("tools/call", name=tool, arguments=arguments)["result"])

    named = {"name": "coc-mcp", "pid": os.getpid()}
    call(named, "edit", edits=creation("named.txt"))
    call({}, "edit", edits=creation("nameless.txt"))
    assert "you have no edit" in call({}, "undo")
    call(named, "undo")
    assert set(yard.snapshot()) == {"nameless.txt"}


def test_a_team_token_is_one_caller(yard):
    with Served(yard.desk) as gateway:
        first, second = (gateway.member(name, "--allow", "edit") for name in ("first", "second"))
        first.call("edit", edits=creation("first.txt"))
        assert re.search(r"by first at .*: first.txt", second.refusal("undo"))
        second.call("edit", edits=creation("second.txt"))
        Member(gateway.url, first.token).call("undo")
    assert set(yard.snapshot()) == {"second.txt"}
