"""The `mcp.*` settings, each by its effect, on one server that is never restarted."""

import json
import socket
import sys
from pathlib import Path

import pytest

from tests.compat.client import ALLOWED, Coc, all_heard, at, between, edit
from tests.compat.wire import Socket
from tests.support.agent import RpcError, text_of
from tests.support.desk import Desk, eventually
from tests.support.programs import need

HERE = {"uri": "a.fake", "position": at(0, 0)}


@pytest.fixture(scope="module")
def served():
    with Desk() as desk:
        desk.write({"a.fake": "🦉é perch\n", "shop.py": "price = 1\n", ".env": "hunter2\n"})
        desk.run("start")
        yield desk


@pytest.fixture
def desk(served):
    served.configure(ALLOWED)
    (served.base / "go").touch()
    yield served
    served.configure()
    while served.agents:
        served.agents.pop().close()
    eventually(lambda: not served.status()["clients"])


def unruly(desk, *names, **settings):
    script = str(Path(__file__).with_name("unruly_server.py"))
    servers = {
        f"languageserver.{name}": {
            "command": sys.executable,
            "args": [script, name, str(desk.base)],
            "filetypes": ["fake"],
        }
        for name in names
    }
    desk.configure(ALLOWED | servers | {f"mcp.{key}": value for key, value in settings.items()})
    return Coc(desk.agent())


def hold_answers(desk):
    """Returns a function that counts the questions that have reached the server."""
    (desk.base / "go").unlink()
    (desk.base / "asked").write_text("")
    return lambda: len((desk.base / "asked").read_text())


def test_a_coc_settings_file_works_as_it_is(desk):
    (desk.state / "settings.json").write_text(
        """// coc-settings.json
        {
          "suggest.noselect": true,
          "python.pythonPath": "python3",
          "[python]": {"coc.preferences.formatOnSave": true},
          "mcp.autoStart": true, "mcp.transport": "auto", "mcp.host": "127.0.0.1", "mcp.port": 0,
          "mcp.authRequired": true, "mcp.authClientPublicKey": "", "mcp.allowedPaths": [], "mcp.deniedPaths": [],
          "mcp.timeout": 5000, "mcp.readTimeout": 60000, "mcp.maxRequestsPerSecond": 60, "mcp.maxClients": 4,
          "mcp.frameMaxBytes": 16777216, "mcp.idleTimeout": 0, "mcp.maxConcurrentRequests": 4,
          "mcp.allowedTools": ["lsp/hover", "lsp/hoover",],
          "mcp.languageServiceMap": {"python": "languageserver.snake"},
          "languageserver": {"snake": {"command": "ty", "args": ["server"], "filetypes": ["python"],
            "trace.server": "off"}},
        }"""
    )
    agent = desk.agent()
    assert agent.tools() == ["lsp/hover"]
    assert "Literal[1]" in agent.call("lsp/hover", uri="shop.py", position=at(0, 0))
    assert desk.status()["problems"] == ["mcp.allowedTools: there is no tool named lsp/hoover"]
    with pytest.raises(RpcError, match=r"name it in mcp.allowedTools") as caught:
        agent.call("document/read", uri="shop.py")
    assert caught.value.code == -32602


def test_no_flag_turns_the_coc_tools_on(desk):
    desk.configure()
    assert [name for name in desk.agent("--allow", "edit,commit,fetch,shell").tools() if "/" in name] == []


def test_the_transport_follows_the_settings(desk):
    agent = desk.agent()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        desk.configure({"mcp.transport": "tcp", "mcp.port": port})
        assert "still listening at the old address" in eventually(lambda: desk.status()["problems"])[0]
    desk.configure({"mcp.transport": "tcp", "mcp.host": "localhost", "mcp.port": port})
    eventually(lambda: desk.records()[0].get("port") == port)
    with Socket(desk) as raw:
        status = raw.enter().ask("coc/status")["result"]
    assert (status["transport"], status["host"], status["port"], status["socketPath"]) == (
        "tcp",
        "127.0.0.1",
        port,
        None,
    )
    desk.configure({"mcp.transport": "tcp", "mcp.host": "0.0.0.0"})
    assert "loopback" in eventually(lambda: desk.status()["problems"])[0]
    desk.configure({"mcp.transport": "unix"})
    eventually(lambda: desk.records()[0]["transport"] == "unix")
    assert agent.tools() == desk.agent().tools()


def test_max_clients(desk):
    desk.configure({"mcp.maxClients": 1})
    first = desk.agent()
    with pytest.raises(RpcError, match=r"mcp.maxClients is 1"):
        desk.agent()
    assert len(desk.status()["clients"]) == 1
    first.close()
    eventually(lambda: not desk.status()["clients"])
    assert desk.agent().tools()


def test_the_rate_limit_is_for_each_connection(desk):
    desk.configure({"mcp.maxRequestsPerSecond": 3})
    with Socket(desk) as hasty, Socket(desk) as calm:
        hasty.enter()
        hasty.socket.sendall(b"".join(b'{"jsonrpc":"2.0","id":%d,"method":"ping"}\n' % n for n in range(10, 60)))
        answers = [hasty.receive() for _ in range(50)]
        assert sum("maxRequestsPerSecond" in str(answer.get("error")) for answer in answers) >= 30
        assert calm.enter().tools()
        eventually(lambda: "result" in hasty.ask("ping"))


def test_the_frame_limit(desk):
    desk.configure(ALLOWED | {"mcp.frameMaxBytes": 2000})
    agent = desk.agent()
    with Socket(desk) as raw:
        assert "frameMaxBytes" in raw.enter().ask("ping", filler="x" * 2000)["error"]["message"]
        assert "result" in raw.ask("ping", filler="x" * 1000)
    with pytest.raises(RpcError, match=r"frameMaxBytes"):
        agent.call("workspace/search", pattern="x" * 2000)
    assert agent.tools()


def test_the_idle_timeout_spares_those_who_wait(desk):
    coc, asked = unruly(desk, "one"), hold_answers(desk)
    slow = coc.agent.begin("tools/call", name="lsp/hover", arguments=HERE)
    listener, sleeper = desk.agent(), desk.agent()
    listener.request("coc/subscribe", events=["coc/document_saved"])
    eventually(asked)
    with Socket(desk) as raw:
        raw.enter()
        settings = json.loads((desk.state / "settings.json").read_text())
        desk.configure(settings | {"mcp.idleTimeout": 1000})
        assert raw.closed()
    awake = {coc.agent.process.pid, listener.process.pid}
    eventually(lambda: {client["pid"] for client in listener.request("coc/status")["clients"]} == awake)
    (desk.base / "go").touch()
    assert "one" in text_of(slow.result())
    assert all_heard(listener) == []
    assert sleeper.tools()


def test_the_read_timeout(desk):
    coc = unruly(desk, "one")
    coc("lsp/hover", **HERE)
    coc, _ = unruly(desk, "one", readTimeout=200), hold_answers(desk)
    with pytest.raises(RpcError, match=r"mcp.readTimeout") as caught:
        coc("lsp/hover", **HERE)
    assert caught.value.code == -32003


def test_an_edit_that_times_out_has_changed_nothing(desk):
    desk.write({f"many/{number}.txt": "old\n" * 500 for number in range(150)})
    coc = unruly(desk, timeout=1)
    changes = {f"many/{number}.txt": [edit("new", 0, 0, 0, 3)] for number in range(150)}
    with pytest.raises(RpcError, match=r"mcp.timeout") as caught:
        coc("workspace/apply_edit", edit={"changes": changes})
    assert caught.value.code == -32003
    assert not any("new" in path.read_text() for path in desk.root.glob("many/*"))


def test_questions_queue_for_each_language_server(desk):
    coc, asked = unruly(desk, "one", maxConcurrentRequests=2), hold_answers(desk)
    calls = [coc.agent.begin("tools/call", name="lsp/hover", arguments=HERE) for _ in range(5)]
    eventually(lambda: asked() >= 2)
    assert coc("lsp/hover", uri="shop.py", position=at(0, 0))["count"] == 1
    assert asked() == 2
    (desk.base / "go").touch()
    assert ["one" in text_of(call.result()) for call in calls] == [True] * 5


def test_calls_fail_fast_once_sixteen_are_stuck(desk):
    coc, asked = unruly(desk, "stuck", maxConcurrentRequests=0), hold_answers(desk)
    calls = [coc.agent.begin("tools/call", name="lsp/hover", arguments=HERE) for _ in range(16)]
    eventually(lambda: asked() == 16)
    for call in calls:
        coc.agent.notify("notifications/cancelled", requestId=call.id)
    coc("workspace/info")
    assert "is not answering" in coc.refusal("lsp/hover", **HERE)


def test_answers_merge_unless_the_map_chooses(desk):
    def answerers(coc):
        return [hover["contents"][0] for hover in coc("lsp/hover", **HERE)["hovers"]]

    assert answerers(unruly(desk, "one", "two")) == ["one", "two"]
    assert answerers(unruly(desk, "one", "two", languageServiceMap={"fake": "languageserver.two"})) == ["two"]
    coc = unruly(desk, "one", languageServiceMap={"fake": "three"})
    assert "names three" in coc.refusal("lsp/hover", **HERE)
    assert coc("lsp/workspace_symbols", query="price")["count"] == 1
    (content,) = coc.agent.request("resources/read", uri="coc://diagnostics")["contents"]
    assert "names three" in content["_meta"]["deskmate/notes"][0]
    assert desk.status()["running"]


def test_allowed_and_denied_paths(desk):
    (desk.base / "docs").mkdir()
    for name in ("open.txt", "shut.txt"):
        (desk.base / "docs" / name).write_text(name)
    coc = unruly(desk, allowedPaths=[f"{desk.base}/docs/**"], deniedPaths=["**/shut.txt", "shop.py"])
    assert coc("document/read", uri="../docs/open.txt")["text"] == "open.txt"
    assert "denied" in coc.refusal("document/read", uri="../docs/shut.txt")
    assert coc("workspace/files", include="*.py")["count"] == 0


def test_credentials_are_redacted(desk):
    server = {
        "command": "lsp",
        "enable": False,
        "args": ["--stdio", "--api-key", "hunter2", "--token=hunter2", "https://me:hunter2@example.com"],
        "env": {"ANY": "hunter2"},
        "initializationOptions": {"licenceKey": "hunter2", "auth": {"user": ["hunter2"]}, "mode": "strict"},
    }
    databases = {"a": "postgresql://me:hunter2@db/shop", "b": "postgresql://db/shop?password=hunter2&sslmode=require"}
    hosts = {"api.example.com": {"headers": {"X-Thing": "hunter2"}}}
    more = {"languageserver.x": server, "sql.databases": databases, "fetch.hosts": hosts, "other.password": "hunter2"}
    desk.configure(ALLOWED | more | {"gateway.redis": "redis://:hunter2@cache"})
    coc = Coc(desk.agent())
    assert "hunter2" not in json.dumps(coc("workspace/configuration"))
    assert coc("workspace/configuration", key="fetch.hosts.api.example.com.headers.X-Thing")["value"] == "[redacted]"
    assert coc("workspace/configuration", key="languageserver.x.initializationOptions.mode")["value"] == "strict"


def test_positions_are_utf16_and_places_pass_the_policy_whatever_the_server_does(desk):
    coc, uri = unruly(desk, "one"), (desk.root / "a.fake").as_uri()
    only = [{"uri": uri, "range": between(0, 4, 0, 4)}]
    assert coc("lsp/references", uri=uri, position=at(0, 4))["locations"] == only
    params = {"textDocument": {"uri": uri}, "position": at(0, 4)}
    assert coc("lsp/request", serviceId="languageserver.one", method="fake/bytes", params=params)["result"] == 7
    raw = coc("lsp/request", serviceId="one", method="textDocument/references", params=params)
    assert (raw["result"], "left out" in raw["notes"][0]) == (only, True)


def test_a_raw_request_cannot_read_edit_or_disturb(desk):
    coc = unruly(desk, "one")

    def refused(method, **params):
        return coc.refusal("lsp/request", serviceId="one", method=method, params=params)

    for method in (
        "shutdown",
        "exit",
        "initialize",
        "textDocument/didOpen",
        "workspace/didChangeConfiguration",
        "$/cancelRequest",
    ):
        assert "not a question" in refused(method)
    assert "lsp/execute_command" in refused("workspace/executeCommand", command="edit")
    assert "denied" in refused("textDocument/hover", textDocument={"uri": (desk.root / ".env").as_uri()})
    assert "denied" in refused("any", items=[{"file": ".env"}])
    assert "outside the workspace" in refused("any", path=str(desk.home / ".gitconfig"))
    assert "only local files" in refused("any", uri="untitled:1")
    unasked = coc("lsp/request", serviceId="one", method="fake/edit", params={"arguments": ["shop.py"[::-1]]})
    assert (unasked["result"]["applied"], (desk.root / "shop.py").read_text()) == (False, "price = 1\n")


def test_a_commands_edits_pass_the_commit_path(desk):
    desk.write({"plain.txt": "text\n"})
    coc, command = unruly(desk, "one"), {"serviceId": "one", "command": "edit"}
    assert coc("lsp/execute_command", **command, arguments=["plain.txt"[::-1]])["editId"]
    assert (desk.root / "plain.txt").read_text() == "edited text\n"
    for argument in (".env"[::-1], ".env"):
        assert "denied" in coc.refusal("lsp/execute_command", **command, arguments=[argument])
    assert (desk.root / ".env").read_text() == "hunter2\n"


def test_gopls_runs_the_projects_programs_only_with_trust(desk):
    need("gopls")
    desk.write(
        {"go/go.mod": "module yard\n", "go/main.go": "package main\n\n//go:generate touch ran\nfunc main() {}\n"}
    )
    coc, main = Coc(desk.agent()), (desk.root / "go/main.go").as_uri()
    generate = {"command": "gopls.generate", "arguments": [{"Dir": (desk.root / "go").as_uri()}]}
    assert "deskmate trust" in coc.refusal("lsp/execute_command", serviceId="gopls", **generate)
    add = {"command": "gopls.add_import", "arguments": [{"URI": main, "ImportPath": "os"}]}
    assert coc("lsp/execute_command", serviceId="gopls", **add)["files"] == [main]
    assert ('"os"' in (desk.root / "go/main.go").read_text(), (desk.root / "go/ran").exists()) == (True, False)
