"""Who makes the changes. A peer is a class in `PEERS` that says which changes it can try."""

import re
from typing import NamedTuple

from benchmarks import other_servers
from benchmarks.oracle.rope_process import RopeProcess
from tests.support.agent import text_of


class Reply(NamedTuple):
    """What a peer answered, and how an agent would read that."""

    text: str
    failed: bool
    asks: bool = False  # it stopped for a decision about unconfirmed hits
    warns: bool = False  # it went ahead, and named what may be left or broken


class Deskmate:
    """The real server, through MCP."""

    def __init__(self, desk):
        self._agent = desk.agent("--allow", "edit")

    @staticmethod
    def tries(project, change):
        return change.kind != "move-symbol" or project.language != "go"

    def make(self, change):
        result = self._agent.result(change.tool, **change.arguments)
        text = text_of(result)
        if result.get("isError"):
            return Reply(text, True, asks=change.tool == "refactor" and "unconfirmed" in text)
        return Reply(text, False, warns=bool(re.search(r"^(left: |\d+ new errors?)", text, re.MULTILINE)))

    def undo(self, reply):
        """Its answer, or None for a peer that has no undo."""
        edit = re.search(r"^edit (e\d+)", reply.text, re.MULTILINE)
        return text_of(self._agent.result("undo", id=edit[1])) if edit else "the answer names no edit"


class Serena:
    """On Python only: for other languages it downloads servers of its own."""

    def __init__(self, desk):
        self._agent = other_servers.serena(desk)

    @staticmethod
    def tries(project, change):
        return project.language == "python" and change.kind == "rename"

    def make(self, change):
        found = change.declaration
        arguments = {"name_path": "/" + "/".join(found.names), "relative_path": found.path}
        result = self._agent.result("rename_symbol", **arguments, new_name=change.arguments["rename"])
        text = text_of(result)
        return Reply(text, bool(result.get("isError")) or text.startswith("Error"))

    def undo(self, reply):
        return None


class Rope:
    """The Python refactoring library. It checks nothing, so it never warns."""

    kinds = ("move-symbol", "signature")

    def __init__(self, desk):
        self._process = RopeProcess(desk)

    @classmethod
    def tries(cls, project, change):
        return project.language == "python" and change.kind in cls.kinds and "keyword-only" not in change.what

    def make(self, change):
        found = change.declaration
        error, _ = self._process.make(change.kind, found.path, found.line, found.column, change.arguments)
        return Reply(error, bool(error))

    def undo(self, reply):
        return None


PEERS = {"deskmate": Deskmate, "serena": Serena, "rope": Rope}
