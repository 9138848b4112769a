import asyncio
import json
import socket

import pytest
from mcp import Client, StdioServerParameters

from tests.support.agent import RpcError
from tests.support.desk import DESKMATE

CALLS = {
    "context": ({"target": "shop.py"}, "def total()"),
    "read": ({"targets": ["total"]}, "1\tdef total(): ..."),
    "search": ({"pattern": "total"}, "2 matching lines"),
    "inspect": ({"target": "total"}, "defined at shop.py:1-1"),
    "usages": ({"target": "total"}, "2 confirmed, 0 unconfirmed"),
    "diagnostics": ({}, "1 error"),
}


@pytest.fixture(scope="module")
def desk(shared_desk):
    shared_desk.write({"shop.py": "def total(): ...\ntotal(1)\n"})
    return shared_desk


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_sdk_client_calls_every_exploring_tool(desk, mode, revision):
    async def session():
        launch = StdioServerParameters(command=DESKMATE, args=["mcp"], cwd=desk.root, env=desk.env)
        async with Client(launch, mode=mode) as client:
            assert client.protocol_version == revision
            assert "instead of grep" in client.instructions[:250]
            assert CALLS.keys() <= {tool.name for tool in (await client.list_tools()).tools}
            for name, (arguments, expected) in CALLS.items():
                result = await client.call_tool(name, arguments)
                assert not result.is_error and result.structured_content is None
                assert expected in result.content[0].text

    asyncio.run(session())


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_each_handshake_revision_gets_its_own_fields(desk, revision):
    agent = desk.bridge().initialize(revision)
    assert agent.welcome["protocolVersion"] == revision
    tools = agent.request("tools/list")["tools"]
    assert {"annotations" in tool for tool in tools} == {revision != "2024-11-05"}
    assert not any(word in json.dumps(tools) for word in ("$ref", "anyOf", '"null"', "outputSchema"))
    assert "def total" in agent.call("read", targets=["shop.py"])


def test_a_batch_is_answered_as_a_batch(desk):
    agent = desk.bridge().initialize("2025-03-26")
    batch = [{"jsonrpc": "2.0", "id": f"b{n}", "method": method} for n, method in enumerate(["ping", "nothing"])]
    agent.write(json.dumps([*batch, {"jsonrpc": "2.0", "method": "notifications/initialized"}]).encode() + b"\n")
    assert {answer["id"]: "result" in answer for answer in agent.next_message()} == {"b0": True, "b1": False}


BAD_LINES = {
    "malformed": (b"{oops", -32700, None),
    "not UTF-8": (b'"\xff"', -32700, None),
    "not a message": (b"42", -32600, None),
    "no version": (b'{"id":"x","method":"ping"}', -32600, "x"),
    "deep": (b'{"id":"x","params":' + b"[" * 10_000 + b"]" * 10_000 + b"}", -32700, "x"),
    "long": (b'{"method":"ping","params":{"a":"' + b"a" * 20_000_000 + b'"},"id":"x"}', -32600, "x"),
}


@pytest.mark.parametrize("case", BAD_LINES)
def test_a_bad_line_gets_an_error_and_the_connection_goes_on(desk, case):
    line, code, ident = BAD_LINES[case]
    agent = desk.agent()
    agent.write(line + b"\n")
    answer = agent.next_message()
    assert (answer["error"]["code"], answer["id"]) == (code, ident)
    assert agent.request("ping") == {}

    (record,) = desk.records()
    with socket.socket(socket.AF_UNIX) as direct, direct.makefile("rb") as lines:
        direct.connect(record["socketPath"])
        hello = {"jsonrpc": "2.0", "id": 0, "method": "coc/auth", "params": {"token": record["token"]}}
        direct.sendall(json.dumps(hello).encode() + b"\n" + line + b'\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
        answers = [json.loads(lines.readline()) for _ in range(3)]
    assert (answers[1]["error"]["code"], answers[1]["id"], answers[2]["result"]) == (code, ident, {})


def test_wrong_arguments_are_named(desk):
    agent = desk.agent()
    assert "got `int` - at `target`" in agent.refusal("usages", target=5)
    assert "unknown field `symbol`. The arguments are: target, kind?" in agent.refusal("usages", symbol="total")
    assert "`offset`" in agent.refusal("read", targets=["shop.py"], offset=-1)
    assert "NUL" in agent.refusal("read", targets=["a\0b"])
    assert agent.call("read", targets='["shop.py"]', outline=None) == agent.call("read", targets="shop.py")
    with pytest.raises(RpcError) as failure:
        agent.call("teleport")
    assert failure.value.code == -32602


def test_a_flood_is_refused_on_its_own_connection_only(desk):
    flooder, bystander = desk.agent(), desk.agent()
    desk.configure({"mcp.maxRequestsPerSecond": 5})
    bystander.tools()
    answers = [flooder.begin("ping") for _ in range(200)]
    assert sum("maxRequestsPerSecond" in str(answer.exception(60)) for answer in answers) > 100
    assert bystander.request("ping") == {}
    desk.configure()


def test_answers_still_come_after_the_client_closes_its_end(desk):
    start = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "pipe", "version": "1"}}
    steps = [("initialize", start), ("tools/call", {"name": "usages", "arguments": {"target": "total"}})]
    lines = [json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": p}) for n, (m, p) in enumerate(steps)]
    done = desk.run("mcp", stdin="\n".join(lines))
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == [0, 1]
    assert done.returncode == 0
