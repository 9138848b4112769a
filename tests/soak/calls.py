"""One client's calls: when each began and ended, and whether an error had a cause."""

import json
import re
from concurrent.futures import wait
from dataclasses import dataclass
from time import monotonic, sleep

from tests.soak.findings import ERROR, HANG, PATIENCE
from tests.support.agent import RpcError, text_of

_SERVER_DIED = re.compile(r"The workspace server went away")
_LANGUAGE_SERVER_DIED = re.compile(r"ty (exited|closed its output|failed to start)")
_CONFLICT = re.compile(r"ask again when the files are still|meanwhile; read it again|the buffer has changed")
_UNKNOWN = re.compile(r"outcome unknown|^hung$|^cancelled$")
_SLOW_EDITOR = re.compile(r"is not answering|did not edit \S+ in time|came too late|Neovim did not confirm")


@dataclass
class Call:
    label: str
    start: float
    end: float
    text: str
    failed: bool
    connected: float  # when the last call before it that reached a server began

    @property
    def outcome_unknown(self):
        return self.failed and bool(_SERVER_DIED.search(self.text) or _UNKNOWN.search(self.text))

    @property
    def editor_was_slow(self):
        """On a busy machine an editor can miss its deadline. An answer that says so may have its earlier text."""
        return bool(_SLOW_EDITOR.search(self.text))

    def __str__(self):
        return f"{self.label}, which took {self.end - self.start:.2f} s, gave:\n{self.text}"


class Caller:
    def __init__(self, agent, killer, findings):
        self.agent, self._killer, self._findings = agent, killer, findings
        self._connected = monotonic()

    def call(self, tool, cancel_after=None, **arguments):
        """It is cancelled if it has no answer after that many seconds."""
        start, connected = monotonic(), self._connected
        label = f"{tool} {json.dumps(arguments)}"
        try:
            answer = self.agent.begin("tools/call", name=tool, arguments=arguments)
            if cancel_after is not None and not wait([answer], cancel_after).done:
                self.agent.notify("notifications/cancelled", requestId=answer.id)
                return Call(label, start, monotonic(), "cancelled", True, connected)
            result = answer.result(PATIENCE)
            text, failed = text_of(result), bool(result.get("isError"))
            self._connected = start
        except RpcError as error:
            text, failed = str(error), True
        except TimeoutError:
            text, failed = "hung", True
            self._findings.fault(HANG, f"{label} had no answer in {PATIENCE} s")
        end = monotonic()
        self._findings.slowest = max(self._findings.slowest, end - start)
        return Call(label, start, end, text, failed, connected)

    def read_when_able(self, files, call):
        """To learn the outcome of a call, as an agent is told to before it repeats one."""
        deadline = monotonic() + PATIENCE
        while (read := self.call("read", targets=files)).failed or read.editor_was_slow:
            if monotonic() > deadline:
                return self._findings.fault(HANG, f"no way to learn the outcome of {call}")
            sleep(0.1)
        return read

    def explain(self, call, rivals=()):
        """A failed call is a fault, unless it names a kill that took place or a conflict with one of these cells."""
        killer = self._killer
        if call.text == "cancelled":
            self._findings.count("cancelled change")
        elif _SERVER_DIED.search(call.text) and killer.server.written(call.connected, call.end):
            self._findings.excuse("server killed")
        elif _LANGUAGE_SERVER_DIED.search(call.text) and killer.language_server.written(call.start, call.end):
            self._findings.excuse("language server killed")
        elif _CONFLICT.search(call.text) and any(cell.written(call.start, call.end) for cell in rivals):
            self._findings.excuse("conflict")
        elif call.editor_was_slow:
            self._findings.excuse("editor too slow")
        elif call.text != "hung":
            self._findings.fault(ERROR, call)
