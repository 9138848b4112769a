"""`search` and `usages` on Home Assistant beside bare ripgrep and ty. A file changes before each call."""

import re
import subprocess
import time

from benchmarks.bare_lsp import BareServer
from benchmarks.measuring import Figure, at_least, at_most, changer, medians, megabytes, ms, rss
from deskmate.base.processes import shipped_program
from tests.support.corpus import unpack_home_assistant
from tests.support.desk import Desk

CHANGED = "homeassistant/components/sun/entity.py"
DECLARING, NAME = "homeassistant/util/dt.py", "find_next_time_expression_time"
ROUNDS = 15


def faster(name, ours, bare, times):
    return at_least(name, bare, ours, times, ms)._replace(ours=ms(ours), baseline=ms(bare))


class Trial:
    def __init__(self, desk, changed=CHANGED):
        self.desk, self.agent, self.change = desk, desk.agent(), changer(desk.root / changed)
        self._changed = changed

    def asking(self, expected, tool="search", **arguments):
        def call():
            answer = self.agent.call(tool, **arguments)
            assert re.match(expected, answer), answer[:1000]

        return call

    def beside(self, ours, *arguments, rounds=ROUNDS):
        argv = [shipped_program("rg"), "--no-config", *arguments, "."]

        def ripgrep():
            subprocess.run(argv, cwd=self.desk.root, env=self.desk.env, stdout=subprocess.PIPE, check=True)

        return medians(ours, ripgrep, rounds=rounds, before=self.change)

    def await_index(self):
        started = time.perf_counter()
        self.agent.call("read", targets=[f"{self._changed}:1"])
        self.desk.wait_for_index(600)
        return time.perf_counter() - started


def searches(trial):
    rare = trial.asking(r"\d matching lines", pattern=NAME)
    yield faster("`search` for a rare literal", *trial.beside(rare, "-nF", NAME), 8)
    part = trial.asking(r"\d matching lines", pattern="ext_time_expr")
    yield faster("`search` for part of a rare word", *trial.beside(part, "-nF", "ext_time_expr"), 8)
    common = trial.asking(r"\d{5} matching", pattern="import")
    yield at_most("`search` for a common literal", *trial.beside(common, "-nF", "import", rounds=7), 1.3)
    digits = r"\d{4}\W\d\d\W\d\d"
    regex = trial.asking(r"\d{2,} matching", pattern=digits, mode="regex")
    yield at_most("`search` for a regex with no literal", *trial.beside(regex, "-n", digits, rounds=7), 1.3)
    for pattern, expected in (
        ("coordinator", r"\d{3,} files"),
        ("**/sun/*.py", r"\d files"),
        ("*.py", r"8\d{3} files"),
    ):
        files = trial.asking(expected, pattern=pattern, mode="files")
        yield faster(f"`search mode=files` for `{pattern}`", *trial.beside(files, "--files"), 3)
    within = trial.asking(r"\d\d matching", pattern="import", glob="homeassistant/components/sun/*.py")
    ours, trivial = medians(within, trial.asking(CHANGED, "read", targets=[f"{CHANGED}:1"]), before=trial.change)
    extra = ours - trivial
    yield Figure(
        "`search` with a glob of a few files", ms(ours), ms(trivial), f"+{ms(extra)}", "< +10 ms", extra < 0.01
    )


def usages(trial):
    with BareServer(trial.desk) as bare:
        position = bare.position(DECLARING, f"def {NAME}", NAME)

        def references():
            bare.changed(trial.desk.root / CHANGED)
            return bare.references(position)

        ask = trial.asking(f"{len(references())} confirmed", "usages", target=NAME)
        ours, theirs = medians(ask, references, rounds=ROUNDS, before=trial.change)
    met = ours <= 3 * theirs + 0.005
    return Figure(
        "`usages` of a name with a few uses", ms(ours), ms(theirs), f"{ours / theirs:.2f}×", "≤ 3× + 5 ms", met
    )


def measure():
    with Desk() as desk:
        unpack_home_assistant(desk.root)
        desk.commit("Home Assistant 2026.2.3")
        trial = Trial(desk)
        yield Figure("Building the index, in the background", f"{trial.await_index():.0f} s", "", "", "", True)
        desk.run("stop")
        yield Figure("The same after a restart", f"{trial.await_index():.1f} s", "", "", "", True)
        yield from searches(trial)
        yield usages(trial)
        trial.asking(r"\d{4,} symbols", pattern="async_setup", mode="symbol")()
        yield megabytes("Server, without language servers (RSS)", rss(desk.records()[0]["pid"]), 300)
