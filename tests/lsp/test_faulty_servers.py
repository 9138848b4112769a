import os
import signal
import sys
from pathlib import Path

import pytest

from tests.support import desk as desks
from tests.support.agent import RpcError, text_of
from tests.support.desk import eventually, gone

SCRIPT = str(Path(desks.__file__).with_name("faulty_server.py"))
WHOLE = "3 confirmed, 0 unconfirmed"


def use(desk, fault, **settings):
    for flag in ("faulty", "indexed", "pids"):
        (desk.base / flag).unlink(missing_ok=True)
    entry = {"command": sys.executable, "args": [SCRIPT, fault, str(desk.base)], "filetypes": ["fake"]}
    desk.configure({"languageserver": {"fake": entry}} | settings)
    desk.write({"a.fake": "def perch\n", "b.fake": 'tag = "🦉🦉é"; perch = 1\nperch\n'})
    return desk.agent()


def usages(agent):
    return agent.call("usages", target="a.fake#perch")


def timed_out(desk, agent, fault):
    """With a short deadline, which applies at once."""
    entry = {"command": sys.executable, "args": [SCRIPT, fault, str(desk.base)], "filetypes": ["fake"]}
    desk.configure({"languageserver": {"fake": entry}, "mcp.readTimeout": 1500})
    with pytest.raises(RpcError) as failure:
        usages(agent)
    desk.configure({"languageserver": {"fake": entry}})
    assert failure.value.code == -32003
    return str(failure.value)


def test_a_server_that_is_indexing_gives_no_partial_answer(shared_desk):
    agent = use(shared_desk, "indexes")
    arguments = {"target": "a.fake#perch"}
    answer = agent.begin("tools/call", name="usages", arguments=arguments, _meta={"progressToken": "t"})
    while "still indexing" not in agent.next_message("notifications/progress")["params"]["message"]:
        pass
    assert "still indexing" in timed_out(shared_desk, agent, "indexes")
    (shared_desk.base / "indexed").touch()
    assert text_of(answer.result(60)).startswith(WHOLE)


def test_a_server_that_exits_is_an_error_and_restarts_within_bounds(shared_desk):
    agent = use(shared_desk, "exits")
    (shared_desk.base / "faulty").touch()
    assert "exited with status 3" in agent.refusal("usages", target="a.fake#perch")
    (shared_desk.base / "faulty").unlink()
    assert usages(agent).startswith(WHOLE)

    (shared_desk.base / "faulty").touch()
    refusals = [agent.refusal("usages", target="a.fake#perch") for _ in range(4)]
    assert "keeps failing" in refusals[-1]


def test_a_server_that_hangs_times_out_blocks_nobody_and_is_replaced(shared_desk):
    agent = use(shared_desk, "hangs")
    assert usages(agent).startswith(WHOLE)
    (shared_desk.base / "faulty").touch()
    stuck = agent.begin("tools/call", name="usages", arguments={"target": "a.fake#perch"})
    assert "def perch" in agent.call("read", targets=["a.fake"])
    agent.notify("notifications/cancelled", requestId=stuck.id)
    assert "has not answered" in timed_out(shared_desk, agent, "hangs")
    assert not stuck.done()

    (shared_desk.base / "faulty").unlink()
    assert usages(agent).startswith(WHOLE)


def test_a_file_type_with_no_server_says_so(shared_desk):
    shared_desk.write({"poem.verse": "perch\n"})
    agent = shared_desk.agent()
    assert "no language server handles poem.verse" in agent.refusal("usages", target="poem.verse#perch")
    assert "no language server" in agent.refusal("diagnostics", paths=["poem.verse"])


@pytest.mark.parametrize("fault", ["blocks", "utf-8", "utf-16", "utf-32"])
def test_requests_from_the_server_are_answered_and_its_units_are_used(shared_desk, fault):
    agent = use(shared_desk, fault)
    assert usages(agent).startswith(WHOLE)
    assert agent.call("usages", target="b.fake:1#perch").startswith(WHOLE)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_server(desk, how):
    assert usages(use(desk, "forks")).startswith(WHOLE)
    pids = [desk.records()[0]["pid"], *map(int, (desk.base / "pids").read_text().split())]
    os.kill(pids[0], how)
    assert eventually(lambda: all(map(gone, pids)))
