"""Each tool that works on the project, on Home Assistant and on viem, through MCP, the command line and the gateway.

A row gives the first call, and then the median of each way in. A file changes before each call.
"""

import json
import re
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from benchmarks.measuring import Figure, changer, ms, processor_seconds
from tests.support.corpus import CACHE, unpack_home_assistant
from tests.support.desk import Desk
from tests.support.gateway import Served

VIEM = "viem@2.38.0"
GROUPS = "edit,commit,shell"
ROUNDS, SLOW_SECONDS = 3, 1.0  # a slower call is made only once each way


class Subjects(NamedTuple):
    """What is asked about in one project."""

    changed: str
    file: str
    function: str  # in that file, with a few uses
    text: str  # once in that file
    base: str  # a class with many uses and subclasses
    leaf: str  # a file that few others import
    structure: str
    question: str


HOME_ASSISTANT = Subjects(
    "homeassistant/components/sun/entity.py",
    "homeassistant/util/dt.py",
    "parse_time_expression",
    "res = list(range(min_value, max_value + 1))",
    "DataUpdateCoordinator",
    "homeassistant/util/ulid.py",
    "dt_util.parse_duration($X)",
    "where is the next sunrise worked out",
)
TYPESCRIPT = Subjects(
    "src/chains/definitions/zora.ts",
    "src/utils/unit/parseGwei.ts",
    "parseGwei",
    "return parseUnits(ether, gweiUnits[unit])",
    "BaseError",
    "src/utils/unit/formatGwei.ts",
    "hexToBigInt($X)",
    "where are fees per gas estimated",
)


def calls(of):
    """Each one's title, tool and arguments."""
    function, folder = f"{of.file}#{of.function}", of.file.rpartition("/")[0]
    elsewhere = re.sub(r"(?=\.\w+$)", "_moved", of.leaf)
    yield "", "context", {}
    yield "of a file", "context", {"target": of.file}
    yield "of a file", "read", {"targets": [of.file]}
    yield "of a symbol, by name", "read", {"targets": [of.function]}
    yield "of the root", "read", {"targets": ["."]}
    yield "for text", "search", {"pattern": of.function}
    yield "for a regex", "search", {"pattern": rf"\w+\({of.base}\b", "mode": "regex"}
    yield "for files", "search", {"pattern": "config", "mode": "files"}
    yield "for a symbol", "search", {"pattern": of.function[:7], "mode": "symbol"}
    yield "for a structure", "search", {"pattern": of.structure, "mode": "structure"}
    yield "for a question", "search", {"pattern": of.question, "mode": "ranked"}
    yield "", "inspect", {"target": function}
    yield "of a function", "usages", {"target": function}
    yield "of a common class", "usages", {"target": of.base}
    yield "kind=subtypes", "usages", {"target": of.base, "kind": "subtypes"}
    yield "kind=callers, 3 deep", "usages", {"target": function, "kind": "callers", "depth": 3}
    yield "kind=tests", "usages", {"target": function, "kind": "tests"}
    yield "kind=unused, of a file", "usages", {"target": of.file, "kind": "unused"}
    yield "of a file", "diagnostics", {"paths": [of.file]}
    yield "of a folder", "diagnostics", {"paths": [folder]}
    for op in ("status", "diff", "log"):
        yield op, "git", {"op": op}
    yield "blame", "git", {"op": "blame", "target": function}
    yield "", "changes", {}
    yield "add", "git_write", {"op": "add", "paths": [of.changed]}
    yield "", "shell", {"command": "true"}
    yield "of one line", "edit", {"edits": [{"target": of.file, "old": of.text, "new": f"{of.text} or missing"}]}
    yield "rename", "refactor", {"target": function, "rename": "renamed", "unconfirmed": "skip"}
    yield "move of a file", "refactor", {"target": of.leaf, "move_to": elsewhere, "unconfirmed": "skip"}


def by_command(desk, tool, /, **arguments):
    done = desk.run("call", tool, json.dumps(arguments), "--allow", GROUPS)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Trial:
    def __init__(self, desk, served, name, subjects):
        agent, member = desk.agent("--allow", GROUPS), served.member(name.split()[0], "--allow", GROUPS)
        self._ways = {"MCP": agent.call, "command": partial(by_command, desk), "gateway": member.call}
        self._name, self._change = name, changer(desk.root / subjects.changed)
        agent.call("read", targets=[f"{subjects.changed}:1"])
        desk.wait_for_index(600)
        self._pid = desk.records()[0]["pid"]

    def figures(self, title, tool, arguments):
        """An edit is undone each time, which gives a second row."""
        samples = defaultdict(list)
        self._ask("MCP", tool, arguments, first := defaultdict(list))
        for _ in range(ROUNDS):
            for way in self._ways:
                self._ask(way, tool, arguments, samples)
            if samples[tool, "MCP"][0][0] > SLOW_SECONDS:
                break
        for called, _ in first:
            name = f"{self._name}: `{tool}` {title}".strip() if called == tool else "`undo` of that"
            medians = [list(map(statistics.median, zip(*samples[called, way], strict=True))) for way in self._ways]
            times = ", ".join(f"{way} {ms(taken)}" for way, (taken, _) in zip(self._ways, medians, strict=True))
            result = f"first {ms(first[called, 'MCP'][0][0])}; {ms(medians[0][1])} computing"
            yield Figure(name, times, "", result, "", True)

    def _ask(self, way, tool, arguments, samples):
        self._change()
        started, computed = time.perf_counter(), processor_seconds(self._pid)
        answer = self._ways[way](tool, **arguments)
        samples[tool, way].append((time.perf_counter() - started, processor_seconds(self._pid) - computed))
        if tool in ("edit", "refactor"):
            self._ask(way, "undo", {"id": re.search(r"^edit (e\d+)", answer, re.MULTILINE)[1]}, samples)


def unpack_viem(root):
    """Its sources as the project, and its dependencies installed."""
    cache = CACHE / VIEM
    if not (cache / "package-lock.json").exists():
        install = ["npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run([*install, "--prefix", cache, VIEM], check=True)
    shutil.copytree(cache / "node_modules", root / "node_modules", ignore=shutil.ignore_patterns("viem"))
    shutil.copytree(cache / "node_modules/viem", root / "src", ignore=shutil.ignore_patterns("_*", "package.json"))
    options = {"strict": True, "noEmit": True, "skipLibCheck": True, "module": "nodenext", "target": "es2022"}
    (root / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": ["src"]}))
    (root / "package.json").write_text('{"type": "module"}\n')
    (root / ".gitignore").write_text("node_modules\n")


def measure():
    projects = ("viem", unpack_viem, TYPESCRIPT), ("Home Assistant", unpack_home_assistant, HOME_ASSISTANT)
    for name, unpack, subjects in projects:
        with Desk() as desk, Served(desk) as served:
            unpack(desk.root)
            desk.commit(name)
            trial = Trial(desk, served, name, subjects)
            for call in calls(subjects):
                yield from trial.figures(*call)
