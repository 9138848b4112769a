"""A language server that proposes whatever the JSON file named on its command line says, and can be made slow."""

import json
import sys
import time
from pathlib import Path

CAPABILITIES = {
    "renameProvider": True,
    "codeActionProvider": True,
    "diagnosticProvider": {"interFileDependencies": False, "workspaceDiagnostics": False},
    "executeCommandProvider": {"commands": ["tidy"]},
}


def receive():
    headers = dict(line.lower().split(b":") for line in iter(sys.stdin.buffer.readline, b"\r\n"))
    return json.loads(sys.stdin.buffer.read(int(headers[b"content-length"])))


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    sys.stdout.buffer.flush()


def ask_for(edit):
    send(id="ours", method="workspace/applyEdit", params={"edit": edit})
    while (message := receive()).get("id") != "ours":
        pass
    return message["result"]


while True:
    request = receive()
    if "id" not in request:
        continue
    script, method = json.loads(Path(sys.argv[1]).read_text()), request["method"]
    if method in script.get("ignores", ()):
        continue
    while method in script.get("spins_on", ()):
        pass
    time.sleep(script.get("delays", {}).get(method, 0))
    if method in script.get("asks_during", ()):
        ask_for(script["edit"])
    answers = {
        "initialize": {"capabilities": CAPABILITIES},
        "textDocument/rename": script.get("edit"),
        "textDocument/codeAction": [{"title": "Tidy", "command": "tidy"}],
        "textDocument/diagnostic": {"kind": "full", "items": []},
    }
    send(id=request["id"], result=answers.get(method))
