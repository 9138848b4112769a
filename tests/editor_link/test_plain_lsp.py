"""An editor with nothing but standard LSP."""

import json
import queue
import subprocess
import threading

import psutil
import pytest

from tests.support.agent import PATIENCE
from tests.support.answers import read
from tests.support.desk import DESKMATE, eventually
from tests.support.editors import Editor


class PlainClient:
    def __init__(self, desk, **initialize):
        self.desk, self.inbox = desk, queue.Queue()
        self.process = subprocess.Popen(
            [DESKMATE, "lsp"], cwd=desk.base, env=desk.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        threading.Thread(target=self._read, daemon=True).start()
        params = {"rootUri": desk.root.as_uri(), "capabilities": {}, "clientInfo": {"name": "Bare"}} | initialize
        self.send(id=1, method="initialize", params=params)
        self.capabilities = self.receive()["result"]["capabilities"]
        self.send(method="initialized", params={})

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        message = self.inbox.get(timeout=PATIENCE)
        assert not message.get("method", "").startswith("deskmate/")
        return message

    def tell(self, event, name, *changes, **item):
        params = {"textDocument": {"uri": (self.desk.root / name).as_uri(), **item}}
        self.send(method=f"textDocument/{event}", params=params | ({"contentChanges": changes} if changes else {}))

    def modify(self, name, saved, unsaved):
        self.desk.write({name: saved})
        self.tell("didOpen", name, text=saved, version=1, languageId="text")
        self.tell("didChange", name, {"text": unsaved}, version=2)

    def _read(self):
        while header := self.process.stdout.readline():
            self.inbox.put(json.loads(self.process.stdout.read(int(header.split()[1]) + 2)))


def at(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


@pytest.fixture
def client(shared_desk, agent):
    agent.call("context")
    client = PlainClient(shared_desk)
    eventually(lambda: "editor: Bare" in agent.call("context"))
    yield client
    client.process.kill()
    eventually(lambda: "none attached" in agent.call("context"))


def begin_edit(agent):
    return agent.begin(
        "tools/call", name="edit", arguments={"edits": [{"target": "a.txt", "old": "elm", "new": "fir"}]}
    )


@pytest.mark.parametrize("echoes", [True, False])
def test_it_shares_a_buffer_and_takes_an_edit(client, agent, shared_desk, echoes):
    assert set(client.capabilities) == {
        "positionEncoding",
        "textDocumentSync",
        "workspace",
        "codeActionProvider",
        "executeCommandProvider",
    }
    client.modify("a.txt", "oak\r\nelm\r\n", "oak\r\n🦉 elm\r\n")
    header, lines = read(agent, "a.txt")
    assert ("[unsaved]" in header, lines) == (True, ["oak", "🦉 elm"])

    call, request = begin_edit(agent), client.receive()
    assert request["method"] == "workspace/applyEdit"
    (change,) = request["params"]["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": (shared_desk.root / "a.txt").as_uri(), "version": 2}
    assert request["params"]["edit"]["changes"] == {change["textDocument"]["uri"]: change["edits"]}
    client.send(id=request["id"], result={"applied": True})
    if echoes:
        client.tell(
            "didChange", "a.txt", *({"range": e["range"], "text": e["newText"]} for e in change["edits"]), version=3
        )
    assert not call.result(PATIENCE).get("isError")
    assert read(agent, "a.txt")[1] == ["oak", "🦉 fir"]
    assert (shared_desk.root / "a.txt").read_bytes() == b"oak\r\nelm\r\n"


def test_modified_means_changed_since_opened_or_saved(client, agent, shared_desk):
    client.modify("a.txt", "oak\n", "🦉 oak\n")
    for version in range(3, 53):
        client.tell("didChange", "a.txt", {"range": at(0, 2, 2), "text": "x"}, version=version)
        assert read(agent, "a.txt")[1] == ["🦉" + "x" * (version - 2) + " oak"]
    shared_desk.write({"a.txt": "as a formatter left it\n"})
    assert "[conflict]" in read(agent, "a.txt")[0]
    client.tell("didSave", "a.txt")
    assert read(agent, "a.txt")[1] == ["as a formatter left it"]
    client.tell("didChange", "a.txt", {"text": "as a formatter left it\n"}, version=53)  # a reload
    assert "[" not in read(agent, "a.txt")[0]
    client.tell("didChange", "a.txt", {"text": "more\n"}, version=54)
    assert "[unsaved]" in read(agent, "a.txt")[0]
    client.tell("didClose", "a.txt")
    assert "[" not in read(agent, "a.txt")[0]


def test_a_refusal_and_a_silence_are_told_apart(client, agent):
    client.modify("a.txt", "oak\n", "elm\n")
    call = begin_edit(agent)
    client.send(id=client.receive()["id"], result={"applied": False, "failureReason": "it is locked"})
    assert "it is locked" in str(call.result(PATIENCE))
    assert "outcome unknown" in str(begin_edit(agent).result(PATIENCE))


def test_a_client_that_declares_versioned_edits_gets_only_those(shared_desk, agent):
    agent.call("context")
    capabilities = {"workspace": {"workspaceEdit": {"documentChanges": True}}}
    client = PlainClient(shared_desk, rootUri=None, rootPath=str(shared_desk.root), capabilities=capabilities)
    client.modify("a.txt", "oak\n", "elm\n")
    eventually(lambda: read(agent, "a.txt")[1] == ["elm"])
    call, request = begin_edit(agent), client.receive()
    client.process.kill()
    call.result(PATIENCE)
    eventually(lambda: "none attached" in agent.call("context"))
    assert list(request["params"]["edit"]) == ["documentChanges"]


def test_an_edit_that_was_dropped_as_outdated_is_no_success(client, agent):
    client.modify("a.txt", "oak\n", "elm\n")
    call, request = begin_edit(agent), client.receive()
    client.send(id=request["id"], result={"applied": True})
    client.tell("didChange", "a.txt", {"text": "elm typed\n"}, version=3)
    assert "outcome unknown" in str(call.result(PATIENCE))
    assert read(agent, "a.txt")[1] == ["elm typed"]


def test_neovims_own_client(shared_desk, agent):
    shared_desk.write({"n.txt": "oak\r\n🦉 elm\r\nash\r\nyew\r\n"})
    with Editor(shared_desk, "nvim", "n.txt", attach=False, plugin=shared_desk.home) as editor:
        editor.command("lua vim.lsp.start({cmd = {'deskmate', 'lsp'}})")
        eventually(lambda: "open: n.txt" in agent.call("context"))
        for number in range(1, 9):
            editor.type("Ax<Esc>Ay<Esc>")
            assert read(agent, "n.txt")[1][0] == "oak" + "xy" * number
        edits = [{"target": "n.txt", "old": old, "new": new} for old, new in (("elm", "fir"), ("yew", "box"))]
        agent.call("edit", edits=edits)
        assert editor.lines()[1:] == read(agent, "n.txt")[1][1:] == ["🦉 fir", "ash", "box"]
        editor.type("u")
        assert read(agent, "n.txt")[1] == ["oak" + "xy" * 8, "🦉 elm", "ash", "yew"]
    eventually(lambda: "none attached" in agent.call("context"))


def test_an_encoding_is_known_by_vs_codes_name_for_it(client, agent, shared_desk):
    shared_desk.write({"a.txt": b"\xe0\n"})  # too short for any guess to be right
    item = {"uri": (shared_desk.root / "a.txt").as_uri(), "version": 1, "text": ""}
    client.send(method="textDocument/didOpen", params={"textDocument": item, "encoding": "windows1251"})
    client.tell("didChange", "a.txt", {"text": b"\xe0\n".decode("cp1251")}, version=2)
    assert "unsaved: none" in agent.call("context")


def test_show(client, agent, shared_desk):
    shared_desk.write({"a.txt": "oak\n🦉 elm\n"})
    call, request = agent.begin("tools/call", name="show", arguments={"targets": ["a.txt:2:3"]}), client.receive()
    assert (request["method"], request["params"]["selection"]) == ("window/showDocument", at(1, 3, 6))
    client.send(id=request["id"], error={"code": -32601, "message": "not supported"})
    assert "not supported" in str(call.result(PATIENCE))


def test_nonsense_harms_nothing(client, agent):
    client.modify("a.txt", "oak\n", "elm\n")
    for body in (b"{", b"[" * 10_000):
        client.write(body)
        assert client.receive()["error"]["code"] == -32700
    client.send(method="textDocument/didChange", params={"textDocument": 7})
    client.send(method="textDocument/didOpen", params={"textDocument": {"uri": "untitled:1", "text": "x"}})
    client.send(method="textDocument/didOpen", params={"textDocument": {"uri": "file:///a%00b", "text": "x"}})
    client.send(method="deskmate/state", params={"uri": []})
    client.send(id=2, method="textDocument/hover", params={})
    assert client.receive()["error"]["code"] == -32601
    assert read(agent, "a.txt")[1] == ["elm"]
    client.send(id=3, method="shutdown")
    assert client.receive() == {"jsonrpc": "2.0", "id": 3, "result": None}
    client.send(method="exit")
    assert client.process.wait(PATIENCE) == 0


def test_a_stopped_server_does_not_block_the_editor(client, agent, shared_desk):
    server = psutil.Process(shared_desk.records()[0]["pid"])
    client.modify("a.txt", "oak\n", "elm\n")
    server.suspend()
    try:
        for version in range(3, 23):
            client.tell("didChange", "a.txt", {"text": f"{version}\n" + "x" * 200_000}, version=version)
        client.send(id=2, method="textDocument/hover", params={})
        assert client.receive()["id"] == 2
    finally:
        server.resume()
    assert read(agent, "a.txt:1")[1] == ["22"]


def test_buffers_are_sent_again_after_a_restart(client, agent, shared_desk):
    client.modify("a.txt", "oak\n", "elm\n")
    client.tell("didChange", "a.txt", {"range": at(0, 0, 0), "text": "an "}, version=3)
    client.modify("b.txt", "ash\n", "yew\n")
    read(agent, "b.txt")
    shared_desk.write({"b.txt": "fir\n"})
    shared_desk.run("restart")
    header, lines = read(agent, "a.txt")
    assert ("[unsaved]" in header, lines) == (True, ["an elm"])
    assert "[conflict]" in read(agent, "b.txt")[0]


def test_a_folder_added_later_gets_its_own_server(client, agent, shared_desk):
    other = shared_desk.base / "mill"
    other.mkdir()
    event = {"added": [{"uri": other.as_uri(), "name": "mill"}], "removed": []}
    client.send(method="workspace/didChangeWorkspaceFolders", params={"event": event})
    client.modify(other / "b.txt", "ash\n", "yew\n")
    eventually(lambda: len(shared_desk.records()) == 2)
    assert read(shared_desk.agent(cwd=other), "b.txt")[1] == ["yew"]
    assert "unsaved: none" in agent.call("context")
