"""A plugin that draws nothing: it speaks the link's protocol, and keeps its buffers as plain texts."""

import json
import queue
import subprocess
import threading
from concurrent.futures import Future
from itertools import count

from tests.support.agent import PATIENCE, RpcError
from tests.support.desk import eventually


class BarePlugin:
    def __init__(self, desk, *folders):
        self.desk, self.hunks, self.count = desk, {}, None
        self.proposals, self.endings = queue.Queue(), queue.Queue()
        self._buffers, self._pending, self._ids, self._lock = {}, {}, count(1), threading.RLock()
        self._roots = []
        self.process = subprocess.Popen(
            [desk.command, "lsp"], cwd=desk.base, env=desk.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        threading.Thread(target=self._read, daemon=True).start()
        self.ask(
            "initialize",
            workspaceFolders=[{"uri": folder.as_uri()} for folder in folders or [desk.root]],
            clientInfo={"name": "Bare"},
            initializationOptions={"deskmate": {"protocol": 1, "review": True}},
        )
        eventually(lambda: self._roots and all(root["connected"] for root in self._roots), PATIENCE)
        self.listed()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def uri(self, name):
        return (self.desk.root / name).as_uri()

    def ask(self, method, /, **params):
        self._pending[ident := next(self._ids)] = answer = Future()
        self._send(id=ident, method=method, params=params)
        return answer.result(PATIENCE)

    def listed(self):
        """Each hunk as `name kind start-end`."""
        hunks = self.ask("deskmate/review")["hunks"]
        return [f"{h['uri'].removeprefix(self.uri('') + '/')} {h['kind']} {h['start']}-{h['end']}" for h in hunks]

    def decide(self, verb, name=None, line=None):
        """All hunks, those of a file, or those of one of its lines."""
        choice = {"uri": self.uri(name)} if name else {"all": True}
        return self.ask(f"deskmate/{verb}", **choice, **({} if line is None else {"start": line, "end": line + 1}))[
            "text"
        ]

    def text(self, name):
        return self._buffers[self.uri(name)][0]

    def type(self, name, text):
        self._set(self.uri(name), text, True)

    def open(self, name):
        self._set(self.uri(name), (self.desk.root / name).read_bytes().decode(), False)

    def reload_all(self):
        self._reload(list(self._buffers))

    def save(self, name):
        with self._lock:
            self.desk.write({name: self.text(name)})
            self.open(name)

    def _reload(self, uris):
        for name in (uri.removeprefix(self.uri("") + "/") for uri in uris):
            if (self.desk.root / name).exists():
                self.open(name)

    def _set(self, uri, text, modified):
        with self._lock:
            self._buffers[uri] = text, modified, (version := next(self._ids))
            item = {"uri": uri, "version": version, "text": text}
            self._send(method="textDocument/didOpen", params={"textDocument": item, "modified": modified})

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with self._lock:
            self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            self.process.stdin.flush()

    def _read(self):
        while header := self.process.stdout.readline():
            message = json.loads(self.process.stdout.read(int(header.split()[1]) + 2))
            if "method" in message:
                with self._lock:
                    result = self._handle(message["method"].removeprefix("deskmate/"), message["params"])
                if "id" in message:
                    self._send(id=message["id"], result=result or {})
            elif "error" in message:
                self._pending.pop(message["id"]).set_exception(RpcError(message["error"]))
            else:
                self._pending.pop(message["id"]).set_result(message["result"])

    def _handle(self, method, params):
        match method:
            case "status":
                self._roots = params["roots"]
            case "hunks":
                self.hunks[params["uri"]] = params.get("hunks", self.hunks.get(params["uri"]))
            case "reviewCount":
                self.count = params["hunks"]
            case "proposal":
                self.proposals.put(params)
            case "proposalEnded":
                self.endings.put(params)
            case "resend":
                for uri, (text, modified, _) in list(self._buffers.items()):
                    self._set(uri, text, modified)
            case "reload":
                self._reload(params["uris"])
            case "edit":
                text = self._buffers[params["uri"]][0]
                lines = text.splitlines(keepends=True)
                for edit in reversed(params["edits"]):
                    ends = edit["range"]["start"], edit["range"]["end"]
                    start, end = (len("".join(lines[: at["line"]])) + at["character"] for at in ends)
                    text = text[:start] + edit["newText"] + text[end:]
                self._set(params["uri"], text, True)
                return {"done": True}
        return None
