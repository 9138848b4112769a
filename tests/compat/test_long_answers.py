import json
import subprocess

import psutil
import pytest

from tests.support.desk import DESKMATE

TEXT = ("x" * 99 + "\n") * 60_000


@pytest.fixture(scope="module", autouse=True)
def long_file(shared_desk):
    shared_desk.configure({"mcp.allowedTools": ["document/read"]})
    shared_desk.write({"long.txt": TEXT})


def test_a_long_answer_arrives_whole_and_does_not_swell_the_bridge(shared_desk):
    agent = shared_desk.agent()
    bridge = psutil.Process(agent.process.pid)
    agent.call("document/read", uri="long.txt", endLine=1)
    before = bridge.memory_info().rss
    for _ in range(2):
        assert agent.result("document/read", uri="long.txt")["structuredContent"]["text"] == TEXT
    assert bridge.memory_info().rss - before < 1_500_000


def test_a_call_fails_if_the_server_dies_in_the_middle_of_its_answer(shared_desk):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([DESKMATE, "mcp"], cwd=shared_desk.root, env=shared_desk.env, **pipes) as bridge:

        def send(**message):
            bridge.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            bridge.stdin.flush()

        send(id=1, method="initialize", params=hello)
        bridge.stdout.readline()
        send(method="notifications/initialized")
        send(id=2, method="tools/call", params={"name": "document/read", "arguments": {"uri": "long.txt"}})
        assert b'"result"' in bridge.stdout.read(100)
        psutil.Process(shared_desk.records()[0]["pid"]).kill()
        assert len(bridge.stdout.readline()) < len(TEXT)
        failure = json.loads(bridge.stdout.readline())
    assert (failure["id"], failure["error"]["code"]) == (2, -32000)
