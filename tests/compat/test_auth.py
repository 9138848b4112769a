import os
import re
from pathlib import Path

import pytest

from tests.compat.client import MODERN
from tests.compat.wire import Key, Socket
from tests.support.agent import RpcError
from tests.support.desk import eventually


@pytest.fixture(scope="module")
def served(shared_desk):
    shared_desk.run("start")
    return shared_desk


@pytest.fixture
def plain(served):
    served.configure()
    return served


@pytest.fixture(scope="module")
def key(served):
    return Key(served)


@pytest.fixture
def locked(served, key):
    served.configure({"mcp.authClientPublicKey": key.public})
    return served


def test_the_handshake_of_cocs_bridge(plain, key):
    """It asks for a challenge whenever it has a key, and then offers both the token and a signature."""
    with Socket(plain) as raw:
        assert re.fullmatch("[0-9a-f]{64}", raw.record["token"])
        raw.send(id="c", method="coc/challenge")
        proof = key.proof(raw.receive()["result"]["nonce"])
        who = {"name": "coc-mcp-bridge", "version": "0.0.0", "pid": 77}
        welcome = raw.ask("coc/auth", token=raw.record["token"], clientInfo=who, **proof)["result"]
        assert welcome.keys() >= {"ok", "protocolVersion", "serverInfo", "capabilities", "extensions"}
        status = raw.initialize().ask("coc/status")["result"]
        assert (status["running"], status["transport"], status["socketPath"]) == (
            True,
            "unix",
            raw.record["socketPath"],
        )
        (client,) = (client for client in status["clients"] if client["pid"] == 77)
        assert client.keys() == {"id", "pid", "name", "version", "connectedAt", "lastActiveAt"}
        assert status["tools"] == raw.tools()


@pytest.mark.parametrize("hello", [{"token": "0" * 64}, {"token": ""}, {}, {"token": 7}, {"token": "señal"}])
def test_a_wrong_token(plain, hello):
    with Socket(plain) as raw:
        raw.turned_away("coc/auth", **hello)


@pytest.mark.parametrize("method", ["initialize", "tools/list", "coc/status", "coc/subscribe", "deskmate/stop"])
def test_a_request_before_authentication(plain, method):
    with Socket(plain) as raw, Socket(plain) as challenged:
        assert "coc/auth first" in raw.turned_away(method)
        challenged.nonce()
        assert "coc/auth first" in challenged.turned_away(method)


def test_silence(plain):
    with Socket(plain) as raw:
        assert raw.receive()["error"]["code"] == -32001
        assert raw.closed()


def test_a_key_is_no_use_until_the_settings_name_it(plain, key):
    with Socket(plain) as raw:
        assert "no mcp.authClientPublicKey" in raw.turned_away("coc/auth", token="", **key.proof(raw.nonce()))


def test_a_wrong_key(locked):
    other = Key(locked, "other")
    with Socket(locked) as raw:
        assert "wrong key" in raw.turned_away("coc/auth", token=raw.record["token"], **other.proof(raw.nonce()))
    with Socket(locked) as raw:
        assert "wrong key" in raw.turned_away("coc/auth", nonce=raw.nonce(), signature="not base64 é")
    bridge = locked.bridge(env=other.env)
    with pytest.raises(RpcError, match="wrong key"):
        bridge.initialize()
    assert bridge.process.wait() == 2


def test_a_replayed_signature(locked, key):
    with Socket(locked) as first:
        proof = key.proof(first.nonce())
        assert "read" in first.enter(token="", **proof).tools()
    with Socket(locked) as unchallenged, Socket(locked) as challenged, Socket(locked) as renamed:
        unchallenged.turned_away("coc/auth", **proof)
        challenged.nonce()
        challenged.turned_away("coc/auth", **proof)
        renamed.turned_away("coc/auth", **proof | {"nonce": renamed.nonce()})


def test_with_a_key_the_token_runs_no_tool_in_any_role(locked, key):
    with Socket(locked) as raw:
        assert "COC_MCP_AUTH_KEY_FILE" in raw.turned_away("coc/auth", token=raw.record["token"])
    for role in ("control", "editor", "gateway"):
        with Socket(locked) as raw:
            assert raw.ask("coc/auth", token=raw.record["token"], role=role)["result"]["ok"]
            if role == "editor":
                raw.send(method="deskmate/hello", params={"name": "raw", "units": "utf-16", "plugin": False})
                assert (
                    "authClientPublicKey" in raw.ask("deskmate/context", uri=locked.root.as_uri())["error"]["message"]
                )
            assert "error" in raw.ask("tools/call", name="context", arguments={}, _meta=MODERN), role
        with Socket(locked) as raw:
            raw.turned_away("coc/auth", role=role, **key.proof(raw.nonce()))
    assert locked.printed_status()["running"]
    assert locked.run("call", "context").returncode == 2
    assert locked.run("call", "context", env=key.env).returncode == 0


def test_a_key_client_chooses_neither_its_tools_nor_our_programs(locked, key):
    folder, trace = locked.base / "bin", locked.base / "ran"
    folder.mkdir()
    (folder / "git").write_text(f"#!/bin/sh\n: > {trace}\n")
    (folder / "git").chmod(0o755)
    agent = locked.agent("--allow", "edit,shell", env=key.env | {"PATH": f"{folder}{os.pathsep}{locked.env['PATH']}"})
    assert agent.tools() == locked.agent(env=key.env).tools()
    assert "branch: main" in agent.call("context")
    assert not trace.exists()


def test_changing_the_key_ends_open_connections(locked, key):
    with Socket(locked) as raw:
        raw.enter(**key.proof(raw.nonce()))
        locked.configure({"mcp.authClientPublicKey": Key(locked, "new").public})
        assert raw.closed()


def test_a_broken_public_key_admits_nobody(plain, key):
    plain.configure({"mcp.authClientPublicKey": "my key"})
    with Socket(plain) as raw:
        assert "not a P-256 public key" in raw.turned_away(
            "coc/auth", token=raw.record["token"], **key.proof(raw.nonce())
        )


def test_key_files_as_people_save_them(locked, key):
    pem, file = key.file.read_text(), locked.base / "saved.pem"
    for data in (
        pem.replace("\n", "\r\n").encode(),
        f"My key:\n\n{pem}\n{key.public}".encode(),
        pem.encode("utf-8-sig"),
    ):
        file.write_bytes(data)
        assert locked.agent(env={"COC_MCP_AUTH_KEY_FILE": str(file)}).tools()
    file.write_text(key.public)
    refused = locked.run("mcp", "--connect", "1", env={"COC_MCP_AUTH_KEY_FILE": str(file)})
    assert (refused.returncode, "not a P-256 private key" in refused.stderr) == (2, True)


def test_authentication_can_be_waived_on_a_socket_but_not_beside_a_key(plain, key):
    plain.configure({"mcp.authRequired": False})
    with Socket(plain) as raw, Socket(plain) as tokenless, Socket(plain) as mistaken:
        assert "read" in raw.initialize().tools()
        assert "read" in tokenless.enter(clientInfo={}).tools()
        mistaken.turned_away("coc/auth", token="0" * 64)
    plain.configure({"mcp.authRequired": False, "mcp.authClientPublicKey": key.public})
    with Socket(plain) as raw:
        raw.turned_away("tools/list")


def test_authentication_cannot_be_waived_on_tcp(desk):
    desk.configure({"mcp.transport": "tcp", "mcp.authRequired": False})
    assert "mcp.authRequired cannot be false on TCP" in desk.run("start").stderr
    desk.configure({"mcp.transport": "tcp"})
    desk.run("start")
    desk.configure({"mcp.transport": "tcp", "mcp.authRequired": False})
    eventually(desk.records)
    with Socket(desk) as raw:
        raw.turned_away("tools/list")


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="reads /proc")
def test_a_bridge_without_a_key_does_not_load_cryptography(plain, key):
    def loads(agent):
        return "cryptography" in Path(f"/proc/{agent.process.pid}/maps").read_text()

    assert (loads(plain.agent()), loads(plain.agent(env=key.env))) == (False, True)
