"""LSP frames, from an editor and from a language server."""

import asyncio
import contextlib
import json
import os
import subprocess

import pytest

from deskmate.base.errors import Rejected, ServerFailed
from deskmate.base.processes import Child
from deskmate.lsp.connection import Connection
from tests.editor_link.test_plain_lsp import PlainClient, at
from tests.fuzz.mutations import chunks, damaged, rounds, spliced
from tests.support.agent import PATIENCE
from tests.support.answers import read
from tests.support.desk import DESKMATE, eventually

HEADERS = [
    b"Content-Length: %d\r\n\r\n",
    b"content-length:%d\r\n\r\n",
    b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n",
    b"Content-Length: %d\r\nContent-Type: application/vscode-jsonrpc\r\n\r\n",
]
HEADER_PIECES = [b"\r\n", b"\n", b"-", b"0", b"9" * 11, b"9" * 5000, b":", b" ", b"\xff", b"Content-Length: "]


def frame(chance, body):
    return chance.choice(HEADERS) % len(body) + body


def editor_messages(uri):
    item, folder = {"uri": uri, "version": 2}, {"uri": uri.rpartition("/")[0] + "/sub", "name": "sub"}
    return [
        {"method": "textDocument/didOpen", "params": {"textDocument": item | {"text": "oak\n", "languageId": "text"}}},
        {
            "method": "textDocument/didChange",
            "params": {"textDocument": item, "contentChanges": [{"text": "é\n"}, {"range": at(0, 0, 1), "text": "x"}]},
        },
        {"method": "textDocument/didSave", "params": {"textDocument": item}},
        {"method": "textDocument/didClose", "params": {"textDocument": item}},
        {"method": "workspace/didChangeWorkspaceFolders", "params": {"event": {"added": [], "removed": [folder]}}},
        {"method": "deskmate/state", "params": {"uri": uri, "cursor": at(0, 0, 1)["end"]}},
        {"method": "deskmate/context", "id": "c", "params": {"uri": uri}},
        {"id": 1_000_000, "result": {"applied": True}},
    ]


def test_the_editor_link_goes_on_after_any_message(shared_desk):
    shared_desk.write({"a.txt": "oak\n"})
    agent, client = shared_desk.agent(), PlainClient(shared_desk)
    messages = editor_messages((shared_desk.root / "a.txt").as_uri())
    try:
        for number, chance in enumerate(rounds(600)):
            bodies = [json.dumps(chance.choice(messages)).encode(), damaged(chance, chance.choice(messages))]
            bodies.append(json.dumps({"id": f"p{number}", "method": "unknown"}).encode())
            for chunk in chunks(chance, b"".join(frame(chance, body) for body in bodies)):
                client.process.stdin.write(chunk)
                client.process.stdin.flush()
            while client.inbox.get(timeout=PATIENCE).get("id") != f"p{number}":
                pass
        client.modify("b.txt", "saved\n", "unsaved\n")
        eventually(lambda: read(agent, "b.txt")[1] == ["unsaved"])
    finally:
        client.process.kill()


def test_the_editor_link_ends_cleanly_on_a_broken_header(shared_desk):
    for chance in rounds(12):
        data = spliced(chance, chance.choice(HEADERS) % 2, HEADER_PIECES) + b"{}" + frame(chance, b"{}")
        done = subprocess.run([DESKMATE, "lsp"], env=shared_desk.env, input=data, capture_output=True, timeout=PATIENCE)
        assert b"Traceback" not in done.stderr, chance
        assert done.returncode == 0 or b"Content-Length" in done.stderr, chance


async def answer_from(output, folder, *, then):
    """What a request gets from a server that writes this."""
    (folder / "output").write_bytes(output)
    child = await Child.start(["sh", "-c", f"read _; cat output; {then}"], cwd=str(folder), env=os.environ)
    connection = Connection("fuzz", child)
    try:
        return await asyncio.wait_for(connection.request("question", {}), PATIENCE)
    finally:
        connection.close("the round is over")
        await child.process.wait()


def test_a_language_servers_answer_arrives_whatever_its_headers(tmp_path):
    async def run():
        for chance in rounds(40):
            result = "é🦉\r\n\r\n" * chance.choice([0, 1, 20_000])
            messages = [{"method": "noise", "params": [result]}, {"id": 7, "result": 0}, {"id": 1, "result": result}]
            output = b"".join(frame(chance, json.dumps(m, ensure_ascii=False).encode()) for m in messages)
            assert await answer_from(output, tmp_path, then="cat >/dev/null") == result, chance

    asyncio.run(run())


def test_an_error_that_is_only_a_string_ends_the_wait(tmp_path):
    output = b'Content-Length: 21\r\n\r\n{"id":1,"error":"no"}'
    with pytest.raises(Rejected, match="fuzz: no"):
        asyncio.run(answer_from(output, tmp_path, then="cat >/dev/null"))


def test_damaged_output_of_a_language_server_ends_the_wait(tmp_path):
    async def run():
        for chance in rounds(100):
            message = chance.choice([{"id": 1, "result": {"a": 1}}, {"id": 1, "error": {"code": 1, "message": "no"}}])
            output = frame(chance, damaged(chance, message))
            if chance.random() < 0.3:
                await ends(spliced(chance, output, HEADER_PIECES), then="exit")
            else:  # the server stays, and has answered one way or another
                await ends(output + frame(chance, json.dumps(message).encode()), then="cat >/dev/null")

    async def ends(output, then):
        with contextlib.suppress(ServerFailed, Rejected):
            await answer_from(output, tmp_path, then=then)

    asyncio.run(run())
