"""`--connect`, and our bridge in front of another program's server."""

import contextlib
import getpass
import json
import os
import pwd
import socket
import subprocess
import threading

import pytest

from tests.compat.client import heard
from tests.compat.wire import Key
from tests.support.agent import RpcError
from tests.support.desk import Desk, eventually
from tests.support.programs import need


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(argv, port, env):
    with subprocess.Popen(argv, env=env, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            eventually(lambda: listens(port) or process.poll() is not None)
            assert process.poll() is None, process.stderr.read()
            yield
        finally:
            process.terminate()


@contextlib.contextmanager
def tunnel(desk, far):
    """`ssh -L` through an sshd that has keys of its own, and allows nothing but this forward. Yields the near port."""
    folder, port, near = desk.base / "ssh", free_port(), free_port()
    folder.mkdir()
    for name in ("host", "user"):
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nPidFile none\n"
        f"StrictModes no\nAuthenticationMethods publickey\nMaxSessions 0\nPermitOpen 127.0.0.1:{far}\n"
    )
    sshd = [os.path.realpath(need("sshd")), "-D", "-e", "-f", folder / "config"]
    user = getpass.getuser()
    if os.geteuid() == 0:  # as root, sshd wants a system account of its own
        sshd, user = [need("unshare"), "--map-user=65534", *sshd], pwd.getpwuid(65534).pw_name
    options = [f"UserKnownHostsFile={folder}/known", "BatchMode=yes", "IdentitiesOnly=yes", "ExitOnForwardFailure=yes"]
    ssh = [need("ssh"), "-F", os.devnull, "-N", "-i", folder / "user", "-p", str(port), *(f"-o{o}" for o in options)]
    ssh += ["-L", f"127.0.0.1:{near}:127.0.0.1:{far}", f"{user}@127.0.0.1"]
    with running(sshd, port, desk.env), running(ssh, near, desk.env):
        yield near


@pytest.fixture(scope="module")
def laptop():
    with Desk() as desk:
        desk.key = Key(desk)
        yield desk
        assert desk.records() == []


def test_through_a_real_tunnel(desk, laptop):
    desk.write({"shop.py": "price = 1\n"})
    desk.configure({"mcp.authClientPublicKey": laptop.key.public})
    desk.run("start", "--port", "0")
    with tunnel(desk, desk.records()[0]["port"]) as port:
        agent = laptop.agent("--connect", f"127.0.0.1:{port}", "--allow", "edit", env=laptop.key.env)
        assert "price = 1" in agent.call("read", targets=["shop.py"])
        assert "edit" not in agent.tools()
        for flags in (["--connect", str(port)], [f"--connect=localhost:{port}"]):
            assert laptop.agent(*flags, env=laptop.key.env).tools() == agent.tools()
        with pytest.raises(RpcError, match="wrong key"):
            laptop.agent("--connect", str(port), env=Key(laptop, "other").env)

        agent.request("coc/subscribe", events=["coc/document_saved"])
        assert desk.run("restart").returncode == 0
        heard(agent, "notifications/tools/list_changed")
        desk.write({"till.py": "total = 2\n"})
        heard(agent, "coc/document_saved", lambda params: params["uri"].endswith("till.py"))
        assert "total = 2" in agent.call("read", targets=["till.py"])


def test_over_ipv6(desk, laptop):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    desk.configure({"mcp.authClientPublicKey": laptop.key.public, "mcp.transport": "tcp", "mcp.host": "::1"})
    desk.run("start")
    assert laptop.agent("--connect", f"[::1]:{desk.records()[0]['port']}", env=laptop.key.env).tools()


def test_mistakes_exit_2(laptop):
    keyless = laptop.run("mcp", "--connect", "1")
    assert (keyless.returncode, "COC_MCP_AUTH_KEY_FILE" in keyless.stderr) == (2, True)
    for flags in (
        ["1", "--match-cwd"],
        ["1", "--match-first"],
        ["1", "--root", "."],
        ["host"],
        ["70000"],
        ["::1:80"],
        [""],
    ):
        refused = laptop.run("mcp", "--connect", *flags, env=laptop.key.env)
        assert (refused.returncode, refused.stdout, "--connect" in refused.stderr) == (2, "", True), flags


def test_with_nothing_at_the_far_end(laptop):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        env = laptop.key.env | {"COC_MCP_STARTUP_TIMEOUT_MS": "200"}
        bridge = laptop.bridge("--connect", str(reserved.getsockname()[1]), env=env)
        with pytest.raises(RpcError, match="check the tunnel") as caught:
            bridge.initialize()
    assert (caught.value.code, bridge.process.wait()) == (-32000, 2)


@pytest.mark.parametrize("how", ["discovery", "connect"])
def test_another_programs_server_gets_only_what_the_protocol_has(laptop, how):
    """Least of all our environment."""
    received, folder = [], laptop.base / how

    def serve():
        with listener.accept()[0] as connection, connection.makefile("rwb", buffering=0) as stream:
            for message in map(json.loads, stream):
                received.append(message)
                if "id" in message:
                    result = {"ok": True, "nonce": "00ff", "tools": [{"name": "lsp/hover"}]}
                    stream.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode() + b"\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        port, pid = listener.getsockname()[1], os.getpid()
        record = {"version": 1, "pid": pid, "transport": "tcp", "host": "127.0.0.1", "port": port, "token": "ab"}
        record |= {"serverInfo": {"name": "coc.nvim", "version": "0.0.82"}, "workspaceRoot": str(laptop.root)}
        folder.mkdir()
        (folder / f"coc-{pid}.json").write_text(json.dumps(record))
        flags = ["--connect", str(port)] if how == "connect" else []
        agent = laptop.agent(*flags, "--allow", "edit", env=laptop.key.env | {"COC_MCP_DIR": str(folder)})
        assert agent.tools() == ["lsp/hover"]
        agent.close()
    assert [message["method"] for message in received[:3]] == ["coc/challenge", "coc/auth", "initialize"]
    assert received[1]["params"].keys() == {"token", "clientInfo", "nonce", "signature"}
