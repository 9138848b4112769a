"""The socket and the bridge: whatever a line holds, it is answered if it can be, and the connection goes on."""

import contextlib
import json
import subprocess

import pytest

from tests.compat.wire import Socket
from tests.fuzz.mutations import chunks, damaged, rounds
from tests.support.desk import DESKMATE

HELLO = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "fuzz", "version": "1"}}
REQUESTS = [
    ("ping", {}),
    ("tools/list", {"cursor": "a"}),
    ("tools/call", {"name": "read", "arguments": {"targets": ["a.txt"]}, "_meta": {"progressToken": 1}}),
    ("resources/read", {"uri": "coc://workspace"}),
    ("resources/subscribe", {"uri": "coc://workspace"}),
    ("prompts/get", {"name": "none", "arguments": {"a": "b"}}),
    ("coc/subscribe", {"events": ["coc/document_saved"], "missedMs": 1}),
    ("coc/unsubscribe", {"events": ["coc/document_saved"]}),
    ("initialize", HELLO),
]


@pytest.fixture(scope="module")
def desk(shared_desk):
    shared_desk.write({"a.txt": "oak\n"})
    shared_desk.run("start")
    return shared_desk


def request(ident, method, params):
    return {"jsonrpc": "2.0", "id": ident, "method": method, "params": params}


def line(message):
    return json.dumps(message).encode() + b"\n"


def damaged_line(chance, ident):
    message = request(ident, *chance.choice(REQUESTS))
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "none"}}
    return damaged(chance, chance.choice([message] * 6 + [cancel, [message, cancel]])) + b"\n"


def is_request(data, ident):
    """Whether a client that sent this would wait for an answer."""
    with contextlib.suppress(ValueError, RecursionError):
        message = json.loads(data)
        return (
            b"\n" not in data[:-1] and isinstance(message, dict) and "method" in message and message.get("id") == ident
        )
    return False


def answered(data):
    """The ids that a line of the server's answers."""
    parsed = json.loads(data)
    messages = parsed if isinstance(parsed, list) else [parsed]
    assert all(m["jsonrpc"] == "2.0" and len(m.keys() & {"method", "result", "error"}) == 1 for m in messages), data
    return [message["id"] for message in messages if "method" not in message]


def test_the_socket_answers_each_request_once(desk):
    seen = []
    with Socket(desk).enter() as client:
        for number, chance in enumerate(rounds(500)):
            data, ident, ping = damaged_line(chance, f"r{number}"), f"r{number}", f"p{number}"
            for chunk in chunks(chance, data + line(request(ping, "ping", {}))):
                client.socket.sendall(chunk)
            awaited = {ping, *[ident] * is_request(data, ident)}
            while awaited:
                try:
                    seen += (ids := answered(client.lines.readline()))
                except TimeoutError:
                    pytest.fail(f"{chance}: no answer to {data!r}")
                awaited.difference_update(ids)
    ours = [ident for ident in seen if str(ident).startswith("p")]
    assert len(ours) == len(set(ours))


def test_half_an_emoji_gets_an_error_under_the_requests_id(desk):
    with Socket(desk).enter() as client:
        client.socket.sendall(line({"method": "ping", "params": {"a": "\ud83e"}, "id": "cut", "jsonrpc": "2.0"}))
        answer = client.receive()
    assert (answer["id"], answer["error"]["code"]) == ("cut", -32700)


def test_a_damaged_opening_is_answered(desk):
    for chance in rounds(150):
        with Socket(desk) as client:
            hello = {"token": client.record["token"], "clientInfo": {"name": "fuzz", "pid": 1}, "allow": ["read"]}
            client.socket.sendall(damaged(chance, request(1, "coc/auth", hello)) + b"\n{}\n")
            assert answered(client.lines.readline()), chance


def test_the_bridge_answers_each_request_and_owes_nothing_at_the_end(desk):
    lines = {f"r{number}": damaged_line(chance, f"r{number}") for number, chance in enumerate(rounds(500))}
    data = line(request("first", "initialize", HELLO)) + b"".join(lines.values()) + line(request("last", "ping", {}))
    # A bridge that believes an answer to be due waits a minute for it.
    done = subprocess.run([DESKMATE, "mcp"], cwd=desk.root, env=desk.env, input=data, capture_output=True, timeout=55)
    assert (done.returncode, done.stderr) == (0, b"")
    ids = {ident for answer in done.stdout.splitlines() for ident in answered(answer)}
    assert {"first", "last"} <= ids
    assert [data for ident, data in lines.items() if is_request(data, ident) and ident not in ids] == []
