"""A scripted server for `.toy` files that takes the liberties that LSP allows. Its arguments name them.

`def NAME` declares a name, any other word is a use, and `!NAME` is an error unless some file declares the name.
"""

import json
import re
import sys
import threading
from pathlib import Path

WAYS = set(sys.argv[1:])
opened, writing, indexed = {}, threading.Lock(), threading.Event()


def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    header = b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\nContent-Length: %d\r\n\r\n" % len(body)
    with writing:
        sys.stdout.buffer.write(b"a banner\r\n\r\nand a log line\n" * ("prints" in WAYS) + header + body)
        sys.stdout.buffer.flush()


def receive():
    length = 0
    while line := sys.stdin.buffer.readline().strip():
        length = int(line.partition(b":")[2])
    return json.loads(sys.stdin.buffer.read(length)) if length else None


def matches(pattern):
    texts = {path.as_uri(): path.read_text() for path in sorted(Path.cwd().glob("*.toy"))} | opened
    for uri, text in texts.items():
        for number, line in enumerate(text.split("\n")):
            for found in re.finditer(pattern, line):
                start, end = ({"line": number, "character": at} for at in found.span(1))
                yield found[1], {"uri": uri, "range": {"start": start, "end": end}}


def places(pattern, params):
    """Of the word at a position. Until the index is built, only those in the same file."""
    uri, at = params["textDocument"]["uri"], params["position"]
    word = re.match(r"\w+", opened[uri].split("\n")[at["line"]][at["character"] :])[0]
    return [where for _, where in matches(pattern % word) if indexed.is_set() or where["uri"] == uri]


def publish(uri):
    declared = {name for name, _ in matches(r"def (\w+)")}
    unknown = [(name, at) for name, at in matches(r"!(\w+)") if at["uri"] == uri and name not in declared]
    items = [{"range": at["range"], "message": f"{name} is unknown"} for name, at in unknown]
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": items})


def index():
    """In two stages, each of which is announced a while before it begins."""
    send(id="first", method="window/workDoneProgress/create", params={"token": "load"})
    for token in ("load", "index"):
        threading.Event().wait(0.1)
        send(method="$/progress", params={"token": token, "value": {"kind": "begin", "title": token}})
        threading.Event().wait(0.1)
        if token == "index":
            indexed.set()
        else:
            send(id="next", method="window/workDoneProgress/create", params={"token": "index"})
        send(method="$/progress", params={"token": token, "value": {"kind": "end"}})


def changed(text, change):
    if "range" not in change:
        return change["text"]
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    start, end = (starts[at["line"]] + at["character"] for at in (change["range"]["start"], change["range"]["end"]))
    return text[:start] + change["text"] + text[end:]


def answer(method, params):
    uri = params.get("textDocument", {}).get("uri")
    match method.rpartition("/")[2]:
        case "initialize":
            offers = dict.fromkeys(("referencesProvider", "renameProvider"), True)
            offers["definitionProvider"] = "no-definition" not in WAYS
            sync = {"openClose": True, "change": 2, "save": "on-save" in WAYS}
            offers |= {"documentSymbolProvider": "no-outline" not in WAYS, "textDocumentSync": sync}
            return {"capabilities": offers}
        case "initialized":
            threading.Timer(0.2, index).start() if "late" in WAYS else indexed.set()
        case "didOpen":
            opened[uri] = params["textDocument"]["text"]
            publish(uri)
        case "didChange":
            for change in params["contentChanges"]:
                opened[uri] = changed(opened[uri], change)
            if "on-save" not in WAYS:
                publish(uri)
        case "didSave":
            publish(uri)
        case "didClose":
            del opened[uri]
            send(method="textDocument/publishDiagnostics", params={"uri": uri, "diagnostics": []})
        case "documentSymbol":
            return [{"name": n, "kind": 12, "location": at} for n, at in matches(r"def (\w+)") if at["uri"] == uri]
        case "definition":
            return next(iter(places(r"def (%s)\b", params)), None)
        case "references":
            return places(r"\b(%s)\b", params)
        case "rename":
            changes = {}
            for at in places(r"\b(%s)\b", params):
                changes.setdefault(at["uri"], []).append({"range": at["range"], "newText": params["newName"]})
            return {"changes": changes}
    return None


while message := receive():
    if "method" in message:
        result = answer(message["method"], message.get("params") or {})
        if "id" in message:
            send(id=message["id"], result=result)
