"""The six events, resources, and subscriptions in both eras."""

import asyncio
import json
from urllib.parse import quote

import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.compat.client import MODERN, TOOLS, all_heard, at, heard
from tests.compat.wire import Socket
from tests.support.agent import RpcError
from tests.support.desk import DESKMATE, Desk, eventually
from tests.support.editors import Editor

EVENTS = [
    *("coc/diagnostics_changed", "coc/document_changed", "coc/document_saved"),
    *("coc/workspace_folders_changed", "coc/editor_state_changed", "coc/service_state_changed"),
]
SETTINGS = {"mcp.allowedTools": [*TOOLS, "edit"], "mcp.deniedPaths": ["**/vault*"]}
BROKEN = 'price: int = "hunter2"\n'
STREAM = "io.modelcontextprotocol/subscriptionId"


@pytest.fixture(scope="module")
def served():
    with Desk() as desk:
        desk.write({"shop.py": "price = 1\n", "vault.py": BROKEN, ".env": "hunter2\n"})
        yield desk


@pytest.fixture
def desk(served):
    """A client that subscribes to nothing is there throughout, and must hear nothing."""
    served.configure(SETTINGS)
    bystander = served.agent()
    yield served
    assert {message["method"] for message in all_heard(bystander)} <= {"notifications/tools/list_changed"}
    while served.agents:
        served.agents.pop().close()
    for path in served.root.glob("new*"):
        path.unlink()


def subscriber(desk, *events):
    agent = desk.agent()
    assert agent.request("coc/subscribe", events=[*events, "other/thing", 7]) == {"subscribed": list(events)}
    return agent


def about(desk, name):
    return lambda params: params["uri"] == (desk.root / name).as_uri()


def resource(desk, name):
    return "coc://documents/" + quote((desk.root / name).as_uri(), safe="")


def contents(agent, uri, **more):
    (content,) = agent.request("resources/read", uri=uri, **more)["contents"]
    assert content["uri"] == uri
    return content["text"]


def code_of(agent, method, **params):
    with pytest.raises(RpcError) as caught:
        agent.request(method, **params)
    assert "hunter2" not in str(caught.value)
    return caught.value.code


def until(agent, method, wanted):
    """All that is heard up to such a notification."""
    messages = [agent.next_message()]
    while not (messages[-1]["method"] == method and wanted(messages[-1]["params"])):
        messages.append(agent.next_message())
    return messages


def test_an_outside_write_needs_no_call_to_be_told(desk):
    agent = subscriber(desk, "coc/document_changed", "coc/document_saved")
    desk.write({"new.py": "a = 1\n"})
    changed = heard(agent, "coc/document_changed", lambda params: params["changes"] == [{"text": "a = 1\n"}])
    saved = heard(agent, "coc/document_saved")
    assert saved == {"uri": (desk.root / "new.py").as_uri(), "version": changed["version"], "languageId": "python"}
    assert agent.result("document/read", uri="new.py")["structuredContent"]["version"] == changed["version"]

    assert agent.request("coc/unsubscribe", events=["coc/document_changed"]) == {
        "unsubscribed": ["coc/document_changed"]
    }
    desk.write({"new2.py": "a = 2\n"})
    assert {m["method"] for m in until(agent, "coc/document_saved", about(desk, "new2.py"))} == {"coc/document_saved"}


def test_diagnostics_come_and_go(desk):
    agent = subscriber(desk, "coc/diagnostics_changed")
    desk.write({"new.py": 'count: int = "🦉"\n'})
    told = heard(agent, "coc/diagnostics_changed", lambda params: params["diagnostics"])
    assert (told["uri"], told["bufnr"]) == ((desk.root / "new.py").as_uri(), -1)
    assert told["diagnostics"][0]["range"]["end"] == {"line": 0, "character": 17}
    (item,) = json.loads(contents(agent, "coc://diagnostics"))
    assert item | {"message": ""} == {
        "file": str(desk.root / "new.py"),
        "lnum": 1,
        "end_lnum": 1,
        "col": 14,
        "end_col": 18,
        "message": "",
        "code": "invalid-assignment",
        "source": "ty",
        "severity": "Error",
        "level": 1,
        "location": {"uri": told["uri"], "range": told["diagnostics"][0]["range"]},
    }
    desk.write({"new.py": "count: int = 1\n"})
    assert (
        heard(agent, "coc/diagnostics_changed", lambda params: not params["diagnostics"])["version"] > told["version"]
    )


def test_a_language_server_starts_and_dies(desk):
    agent = subscriber(desk, "coc/service_state_changed")
    agent.request("resources/subscribe", uri="coc://services")
    agent.call("lsp/diagnostics", uri="shop.py")
    (pid,) = (server["pid"] for server in desk.status()["languageServers"] if server["id"] == "ty")
    psutil.Process(pid).kill()
    assert heard(agent, "coc/service_state_changed", lambda params: params["state"] == "failed")["id"] == "ty"
    assert heard(agent, "notifications/resources/updated") == {"uri": "coc://services"}
    agent.call("lsp/diagnostics", uri="shop.py")
    states = [heard(agent, "coc/service_state_changed") for _ in range(2)]
    assert states == [{"id": "ty", "state": state, "languageIds": ["python"]} for state in ("starting", "running")]
    ty = next(service for service in json.loads(contents(agent, "coc://services")) if service["id"] == "ty")
    assert (ty["state"], bool(ty["capabilities"]["hoverProvider"])) == ("running", True)


def test_what_the_user_does_in_neovim(desk):
    desk.write({"new.py": "owl = '🦉'\n"})
    (desk.root / "annex").mkdir()
    agent, uri = subscriber(desk, *EVENTS), (desk.root / "new.py").as_uri()
    with Editor(desk, "nvim", "shop.py") as editor:
        editor.command("edit new.py")
        bufnr = editor.eval("bufnr()")
        state = heard(agent, "coc/editor_state_changed", about(desk, "new.py"))
        assert state == {"uri": uri, "bufnr": bufnr, "languageId": "python"}
        assert resource(desk, "new.py") in [item["uri"] for item in agent.request("resources/list")["resources"]]

        editor.command("normal! A+1")
        end = {"line": 0, "character": 10}
        changes = heard(agent, "coc/document_changed", about(desk, "new.py"))["changes"]
        assert changes == [{"range": {"start": end, "end": end}, "text": "+1"}]
        told = heard(agent, "coc/diagnostics_changed", lambda params: params["diagnostics"])
        assert (told["uri"], told["bufnr"]) == (uri, bufnr)
        assert contents(agent, resource(desk, "new.py")) == "owl = '🦉'+1\n"

        editor.command("write")
        assert heard(agent, "coc/document_saved")["uri"] == uri

        annex = [{"name": "annex", "uri": (desk.root / "annex").as_uri()}]
        editor.command("cd annex")
        assert heard(agent, "coc/workspace_folders_changed") == {"added": annex, "removed": []}
        assert json.loads(contents(agent, "coc://workspace"))["folders"] == [str(desk.root), str(desk.root / "annex")]
        editor.command("cd ..")
        assert heard(agent, "coc/workspace_folders_changed") == {"added": [], "removed": annex}


def test_a_save_has_the_language_that_the_editor_gives_the_file(desk):
    agent = subscriber(desk, "coc/document_saved")
    with Editor(desk, "nvim", "new.txt") as editor:
        editor.type("iplain<Esc>")
        language = agent.result("document/read")["structuredContent"]["languageId"]
        editor.command("write")
        assert heard(agent, "coc/document_saved", about(desk, "new.txt"))["languageId"] == language == "text"


def test_no_event_tells_of_a_denied_file(desk):
    agent = subscriber(desk, *EVENTS)
    (desk.root / "vaults").mkdir()
    (desk.root / "newlink.py").symlink_to("vault.py")
    with Editor(desk, "nvim", "shop.py") as editor:
        editor.command("cd vaults")
        editor.command("cd ..")
        for name in ("vault.py", ".env"):
            editor.command(f"edit {name}")
            editor.type("Ahunter2<Esc>")
            listed = json.dumps(agent.request("resources/list"))
            editor.command("write")
        desk.write({"vault.py": BROKEN * 2, "new.py": "last: int = ''\n"})
        messages = until(agent, "coc/diagnostics_changed", about(desk, "new.py")) + all_heard(agent)
    said = json.dumps(messages) + listed + contents(agent, "coc://diagnostics")
    assert [word for word in ("hunter2", "vault", ".env", "newlink") if word in said] == []


def test_no_event_tells_of_a_dry_run(desk):
    agent, other = subscriber(desk, *EVENTS), desk.agent()
    for number in range(15):
        desk.write({"new.py": f"step = {number}\n"})
        tried = other.call("edit", dry_run=True, edits=[{"target": "shop.py", "old": "1", "new": "pretended"}])
        assert "1 new error" in tried
    desk.write({"new.py": "last: int = ''\n"})
    assert "pretended" not in json.dumps(until(agent, "coc/diagnostics_changed", lambda params: params["diagnostics"]))


def test_resources(desk):
    desk.write({"new é #1.txt": "señal\r\n".encode("utf-16")})
    agent = desk.agent()
    assert agent.welcome["capabilities"]["resources"]["subscribe"]
    listed = [item["uri"] for item in agent.request("resources/list")["resources"]]
    assert listed == ["coc://diagnostics", "coc://services", "coc://workspace"]
    (template,) = agent.request("resources/templates/list")["resourceTemplates"]
    assert template["uriTemplate"] == "coc://documents/{uri}"
    assert contents(agent, resource(desk, "new é #1.txt")) == "señal\r\n"
    assert json.loads(contents(agent, "coc://workspace")).keys() == {"version", "cwd", "root", "folders"}
    modern = desk.bridge()
    assert contents(modern, resource(desk, "shop.py"), _meta=MODERN) == "price = 1\n"
    for uri in (
        "coc://nothing",
        "file:///",
        *(resource(desk, name) for name in ("gone.py", ".env", "../home/.gitconfig")),
    ):
        assert code_of(agent, "resources/read", uri=uri) == -32002
        assert code_of(modern, "resources/read", uri=uri, _meta=MODERN) == -32602
    assert code_of(agent, "resources/subscribe", uri=resource(desk, ".env")) == -32002


def test_subscriptions_in_the_handshake_era(desk):
    agent, document = desk.agent(), resource(desk, "new.py")
    for uri in (document, "coc://diagnostics"):
        agent.request("resources/subscribe", uri=uri)
    desk.write({"new.py": "count: int = ''\n"})
    updated = set()
    while updated != {document, "coc://diagnostics"}:
        updated.add(heard(agent, "notifications/resources/updated")["uri"])
    agent.request("resources/unsubscribe", uri="coc://diagnostics")
    agent.request("resources/subscribe", uri=document)
    all_heard(agent)
    (desk.root / "new.py").unlink()
    assert heard(agent, "notifications/resources/updated") == {"uri": document}
    desk.configure({"mcp.allowedTools": ["lsp/hover"]})
    assert agent.next_message()["method"] == "notifications/tools/list_changed"
    assert agent.tools() == ["lsp/hover"]


def test_subscriptions_in_the_later_era(desk):
    agent, document = desk.bridge(), resource(desk, "new.py")
    wanted = {"toolsListChanged": True, "resourceSubscriptions": [document, resource(desk, ".env")]}
    stream = agent.begin("subscriptions/listen", notifications=wanted, _meta=MODERN)
    acknowledged = heard(agent, "notifications/subscriptions/acknowledged")
    assert acknowledged["notifications"] == {"toolsListChanged": True, "resourceSubscriptions": [document]}
    desk.write({"new.py": "a = 1\n"})
    assert heard(agent, "notifications/resources/updated") == {"uri": document, "_meta": {STREAM: stream.id}}
    desk.configure({"mcp.allowedTools": ["lsp/hover"]})
    assert heard(agent, "notifications/tools/list_changed") == {"_meta": {STREAM: stream.id}}
    agent.notify("notifications/cancelled", requestId=stream.id)
    agent.request("coc/subscribe", events=["coc/document_saved"])
    all_heard(agent)
    desk.write({"new.py": "a = 2\n"})
    assert len(until(agent, "coc/document_saved", about(desk, "new.py"))) == 1


def test_an_empty_allow_list_hides_resources_and_events(desk):
    early = subscriber(desk, *EVENTS)
    desk.configure({"mcp.allowedTools": []})
    agent = subscriber(desk, *EVENTS)
    all_heard(early)
    assert agent.request("resources/list")["resources"] == []
    assert agent.request("resources/templates/list")["resourceTemplates"] == []
    for method in ("resources/read", "resources/subscribe"):
        assert code_of(agent, method, uri="coc://workspace") == code_of(agent, method, uri=resource(desk, "shop.py"))
    desk.write({"new.py": "a = 1\n"})
    agent.request("coc/subscribe", events=EVENTS)
    assert all_heard(agent) == all_heard(early) == []
    desk.configure(SETTINGS)
    agent.tools()
    agent.request("coc/subscribe", events=EVENTS)
    desk.write({"new2.py": "a = 1\n"})
    assert about(desk, "new2.py")(heard(early, "coc/document_saved"))


def test_a_subscriber_that_stops_reading_is_cut_off_and_stalls_nobody(desk):
    agent = subscriber(desk, "coc/document_changed")
    with Socket(desk) as deaf:
        deaf.enter(token=deaf.record["token"], clientInfo={"pid": -7}).ask("coc/subscribe", events=EVENTS[1:3])
        for number in range(10):
            text = f"{number} " * 400_000
            desk.write({"new.txt": text})
            heard(agent, "coc/document_changed", lambda params, text=text: params["changes"] == [{"text": text}])
        eventually(lambda: -7 not in [client["pid"] for client in agent.request("coc/status")["clients"]])
    desk.write({"new.txt": "too long " * 200_000})
    assert heard(agent, "coc/document_changed", lambda params: params["truncated"])["changes"] == []


def test_clients_and_their_subscriptions_outlive_a_restart(desk):
    agent, modern, document = subscriber(desk, "coc/document_saved"), desk.bridge(), resource(desk, "new.py")
    agent.request("resources/subscribe", uri=document)
    stream = modern.begin("subscriptions/listen", notifications={"resourceSubscriptions": [document]}, _meta=MODERN)
    heard(modern, "notifications/subscriptions/acknowledged")
    (old,) = desk.records()

    desk.run("stop")
    desk.write({"new-meanwhile.py": "a = 1\n"})
    desk.run("start")
    assert any(
        about(desk, "new-meanwhile.py")(m["params"])
        for m in until(agent, "notifications/tools/list_changed", lambda _: True)[:-1]
    )
    assert modern.next_message()["params"] == {"uri": document, "_meta": {STREAM: stream.id}}

    assert desk.run("restart").returncode == 0
    assert desk.records()[0]["token"] != old["token"]
    heard(agent, "notifications/tools/list_changed")
    assert modern.next_message()["params"]["uri"] == document
    assert "price = 1" in agent.call("document/read", uri="shop.py")
    all_heard(agent)
    desk.write({"new.py": "a = 1\n"})
    assert heard(agent, "notifications/resources/updated") == {"uri": document}
    assert about(desk, "new.py")(heard(agent, "coc/document_saved"))
    assert modern.next_message()["params"] == {"uri": document, "_meta": {STREAM: stream.id}}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdks_client_takes_it_all(desk, mode):
    """It checks each structured result against its schema too."""

    async def use():
        server = StdioServerParameters(command=DESKMATE, args=["mcp"], cwd=desk.root, env=desk.env)
        async with Client(server, mode=mode) as client:
            assert len((await client.list_tools()).tools) == 33
            result = await client.call_tool("lsp/references", {"uri": "shop.py", "position": at(0, 0)})
            assert result.structured_content["count"] == 1
            assert (await client.read_resource(resource(desk, "shop.py"))).contents[0].text == "price = 1\n"
            if mode == "auto":
                async with client.listen(resource_subscriptions=[resource(desk, "new.py")]) as stream:
                    desk.write({"new.py": "a = 1\n"})
                    assert (await anext(stream)).uri == resource(desk, "new.py")

    asyncio.run(use())
