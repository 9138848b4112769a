import shutil

import psutil
import pytest

from tests.support.agent import PATIENCE, RpcError, text_of


def begin(agent, *edits):
    return agent.begin("tools/call", name="edit", arguments={"edits": list(edits)})


def test_a_hundred_edits_at_once_all_land_under_the_default_settings(desk):
    (desk.state / "settings.json").write_text("{}")
    desk.write({"slots.py": "".join(f"slot_{number} = None\n" for number in range(100))})
    agents = [desk.agent("--allow", "edit") for _ in range(4)]
    calls = [
        begin(agents[number % 4], {"target": "slots.py", "old": f"slot_{number} = None", "new": f"slot_{number} = 1"})
        for number in range(100)
    ]
    assert all("no new errors" in text_of(call.result(PATIENCE)) for call in calls)
    assert (desk.root / "slots.py").read_text() == "".join(f"slot_{number} = 1\n" for number in range(100))


def test_an_edit_that_is_cancelled_is_whole_or_absent(yard):
    names = [f"f{number}.txt" for number in range(60)]
    for _ in range(5):
        yard.write(dict.fromkeys(names, "old"))
        call = begin(yard.agent, *({"target": name, "old": "old", "new": "new"} for name in names))
        while not call.done() and yard.text(names[0]) == "old" and not any(yard.root.glob(".deskmate-*")):
            pass
        yard.agent.notify("notifications/cancelled", requestId=call.id)
        assert "60 " in yard.agent.call("search", pattern="new")
        assert {content for _, content in yard.snapshot().values()} == {b"new"}


def test_a_git_that_hangs_does_not_hold_other_calls_for_good(desk):
    desk.write({"a.txt": "one\n"})
    desk.commit()
    desk.git("branch", "other")
    stuck = desk.base / "bin" / "git"
    stuck.parent.mkdir()
    stuck.write_text(f'#!/bin/sh\ncase "$*" in diff*) exec sleep 600;; esac\nexec {shutil.which("git")} "$@"\n')
    stuck.chmod(0o755)
    agent = desk.agent("--allow", "commit", env={"PATH": f"{stuck.parent}:{desk.env['PATH']}"})
    desk.configure({"mcp.readTimeout": 500})
    with pytest.raises(RpcError, match=r"git .* timed out"):
        agent.call("git_write", op="switch", name="other")
    desk.configure()
    assert "one" in agent.call("read", targets=["a.txt"])


def test_a_call_that_needs_no_language_server_goes_past_those_that_wait_for_one(own_yard):
    yard, agent = own_yard, own_yard.agent
    yard.write({"a.py": "rate = 1\n", "b.py": "from a import rate\n", "c.txt": "old\n"})
    agent.call("usages", target="a.py#rate")
    ty = psutil.Process(next(server["pid"] for server in yard.desk.status()["languageServers"] if server["id"] == "ty"))
    ty.suspend()
    try:
        asking = agent.begin("tools/call", name="diagnostics", arguments={"paths": ["b.py"]})
        agent.call("read", targets=["c.txt"])
        writing = begin(agent, {"target": "c.txt", "old": "old", "new": "new"})
        checking = begin(agent, {"target": "a.py", "old": "rate", "new": "fee"})
        for _ in range(5):
            assert "rate = 1" in agent.call("read", targets=["a.py#rate"])
            assert "2 " in agent.call("search", pattern="rate")
        late = agent.begin("tools/call", name="diagnostics", arguments={"paths": ["a.py"]})
        assert "a.py" in agent.call("git", op="status")
        assert not asking.done() and not checking.done()
    finally:
        ty.resume()
    assert "0 errors" in text_of(asking.result(PATIENCE)) and "0 errors" in text_of(late.result(PATIENCE))
    assert "c.txt:1 saved" in text_of(writing.result(PATIENCE))
    assert "1 new error" in text_of(checking.result(PATIENCE))
