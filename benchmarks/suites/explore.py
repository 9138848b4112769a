"""Questions about Django, beside bare ty, bare ripgrep and a bare import of the SDK. Warm calls have the index."""

import statistics
import subprocess
import sys

from benchmarks.bare_lsp import BareServer
from benchmarks.measuring import Figure, at_most, changer, django, medians, megabytes, ms, rss, seconds
from tests.support.desk import eventually

SYMBOLS = (
    ("escape_leading_slashes", "django/utils/http.py", "def escape_leading_slashes", 5, 1.5),
    ("cached_property", "django/utils/functional.py", "class cached_property", 356, 2),
)
MODERN = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
OPENINGS = {
    "initialize": lambda bridge: bridge.initialize().tools(),
    "server/discover": lambda bridge: [bridge.request(m, _meta=MODERN) for m in ("server/discover", "tools/list")],
}


def import_sdk(desk):
    subprocess.run([sys.executable, "-c", "import mcp.server.lowlevel"], env=desk.env, check=True)


def measure():
    with django() as desk:
        yield from _start_up(desk)
        agent = desk.agent()
        agent.call("search", pattern="anything")
        desk.wait_for_index(300)
        with BareServer(desk) as bare:
            yield from _warm(desk, agent, bare)
        yield from _barrier(agent)
        agent.call("diagnostics")
        agent.call("search", pattern="import")
        yield megabytes("Server, without language servers (RSS)", rss(desk.records()[0]["pid"]), 130)
        yield megabytes("Bridge (RSS)", rss(agent.process.pid), 15)
        desk.run("stop")
        (starter := desk.agent()).call("read", targets=["QuerySet.filter"])
        yield megabytes("Bridge that started the server (RSS)", rss(starter.process.pid), 15)


def _start_up(desk):
    def first_answer():
        answer = desk.agent().call("usages", target="django.utils.functional.cached_property")
        assert answer.startswith("356 confirmed"), answer

    cold, imports = [], []
    for _ in range(7):
        desk.run("stop")
        imports.append(seconds(lambda: import_sdk(desk)))
        cold.append(seconds(first_answer))
        desk.agents.pop().close()
    yield at_most(
        "Cold start to the first right answer / SDK import", *map(statistics.median, (cold[1:], imports)), 1.25
    )
    for name, opening in OPENINGS.items():
        played = []
        for _ in range(6):
            desk.run("stop")
            played.append(seconds(lambda opening=opening: opening(desk.bridge())))
            eventually(desk.records)
            desk.agents.pop().close()
        title = f"No server running, `{name}` and `tools/list` / SDK import"
        yield at_most(title, statistics.median(played[1:]), statistics.median(imports), 0.3)
    attach, sdk = medians(lambda: desk.agent().tools(), lambda: import_sdk(desk), rounds=9)
    yield at_most("Attach, through `tools/list` / SDK import", attach, sdk, 0.15)

    def command():
        assert desk.run("call", "read", "targets=django/__init__.py:1").returncode == 0

    def bare_python():
        subprocess.run([sys.executable, "-c", "import json, socket"], env=desk.env, check=True, capture_output=True)

    yield at_most('Warm `deskmate call` / `python -c "import json, socket"`', *medians(command, bare_python), 3)


def _warm(desk, agent, bare):
    unrelated = desk.root / "django/shortcuts.py"
    change = changer(unrelated)
    for name, file, start, places, target in SYMBOLS:
        position = bare.position(file, start, name)

        def ours(name=name, places=places):
            assert agent.call("usages", target=name).startswith(f"{places} confirmed")

        def baseline(name=name, position=position, places=places):
            bare.changed(unrelated)
            assert len(bare.references(position)) == places
            subprocess.run(["rg", "-w", name, "."], cwd=desk.root, env=desk.env, capture_output=True, check=True)

        yield at_most(
            f"Warm `usages {name}` / ty's references + `rg -w`", *medians(ours, baseline, before=change), target
        )

    def symbols():
        bare.changed(unrelated)
        bare.request("textDocument/documentSymbol", bare.document("django/db/models/query.py"))

    read, bare_time = medians(lambda: agent.call("read", targets=["QuerySet.filter"]), symbols, before=change)
    extra = read - bare_time
    name = "Warm `read QuerySet.filter` / ty's `documentSymbol`"
    yield Figure(name, ms(read), ms(bare_time), f"+{ms(extra)}", "≤ +10 ms", extra <= 0.010)


def _barrier(agent):
    """The cheapest call there is, a read of one line, is the barrier and little else."""

    def line_reader(reader):
        return lambda: reader.call("read", targets=["django/__init__.py:1"])

    with django(copies=10) as large:
        other = large.agent()
        other.call("read", targets=["django/db/models/query.py#QuerySet.filter"])
        ten, one = medians(line_reader(other), line_reader(agent), rounds=300)
    yield at_most("A call with nothing changed, on ten copies / on one", ten, one, 2)
