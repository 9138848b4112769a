"""One soak, from an empty desk to its report."""

import contextlib
import random
import threading
import time
import traceback

from tests.soak.calls import Caller
from tests.soak.changes import Changes
from tests.soak.findings import ERROR, HANG, LOST, PATIENCE, Findings
from tests.soak.processes import Killer, expect_gone, working_in
from tests.soak.project import Project
from tests.soak.questions import Questions
from tests.soak.races import Race
from tests.soak.user import Shell, Typist
from tests.soak.vitals import Vitals
from tests.support.desk import Desk

CLIENTS = 8
# Kills stop part of the way through, or each would wipe out what a leak had gathered.
_SERVER_KILLS_UNTIL, _LANGUAGE_KILLS_UNTIL = 0.4, 0.7
_MUST_HAPPEN = {
    *("read", "search", "usages", "diagnostics", "git status", "edit", "rename", "undo"),
    *("own undo", "raced edit", "racing append", "cancelled change"),
    *("typing", "save", "outside write", "branch switch", "server kill", "language server kill"),
}


def soak(seed, seconds):
    """Returns the findings, and the table of memory and descriptors."""
    with Desk() as desk:
        desk.expects_traceback = True  # it is a finding here
        run = _Run(desk, seed, seconds)
        with run.typist.editor:
            run.disturb()
            run.wind_up()
        expect_gone(working_in(desk), run.findings, "the run")
        for log in desk.state.glob("roots/*/server.log"):
            if "Traceback" in (text := log.read_text()):
                run.findings.fault(ERROR, f"the server's log has:\n{text[:4000]}")
    return run.findings, run.vitals.report(run.findings.began)


class _Run:
    def __init__(self, desk, seed, seconds):
        self._desk, self._seed, self._seconds = desk, seed, seconds
        self._project = Project(desk, CLIENTS)
        self._agents = [desk.agent("--allow", "edit") for _ in range(CLIENTS)]
        self.findings = Findings()
        self.typist = Typist(self._project, self.findings, self._chance("typist"))
        self.vitals = Vitals(desk, self._agents, self.typist.editor)
        self._killer = Killer(desk, self.findings)
        self._race = Race(self._project, self.findings, self._chance("race"))
        self._over = threading.Event()

    def disturb(self):
        self.typist.begin()
        self.findings.began = time.monotonic()
        shell = Shell(self._project, self.findings, self._chance("shell"))
        kill_pause = min(self._seconds / 8, 15)
        threads = [
            *(self._repeat(f"client {n}", self._client(n, shell), 0.3) for n in range(CLIENTS)),
            self._repeat("typing", self.typist.act, 0.3),
            self._repeat("writes", shell.write, 0.5),
            self._repeat("appends", self._race.append, 0.05),
            self._repeat("moves", shell.move_declaration, 1),
            self._repeat("switches", shell.switch, 3),
            self._repeat("server kills", self._until(_SERVER_KILLS_UNTIL, self._killer.kill_server), kill_pause),
            self._repeat("ty kills", self._until(_LANGUAGE_KILLS_UNTIL, self._killer.kill_language_server), 9, 7),
            self._repeat("vitals", self.vitals.sample, 1, 1),
        ]
        with contextlib.suppress(KeyboardInterrupt):
            self._over.wait(self._seconds)
            self._await_everything()
        self._over.set()
        for thread in threads:
            thread.join()

    def wind_up(self):
        """Everyone leaves as they normally would, and the disk must be just what the model says."""
        self.vitals.judge(self.findings)
        self._guarded("the last save", self.typist.finish)
        for agent in self._agents:
            agent.process.stdin.close()
        self._desk.run("stop")
        self._race.finish()
        root, texts = self._desk.root, self._project.texts()
        for file, expected in texts.items():
            if (text := (root / file).read_text() if (root / file).exists() else None) != expected:
                self.findings.fault(LOST, f"{file} ends as:\n{text}\nand not:\n{expected}")
        if strays := set(self._desk.git("ls-files", "--others").split()) - texts.keys():
            self.findings.fault(ERROR, f"files were left in the workspace: {strays}")

    def _client(self, number, shell):
        chance, caller = self._chance(f"calls {number}"), Caller(self._agents[number], self._killer, self.findings)
        ask = Questions(caller, self._project, self.findings, chance)
        change = Changes(number, caller, self._project, self.findings, chance)

        def write_and_ask():
            """At once, before another client's call can do the catching up."""
            shell.write()
            chance.choice([ask.search, ask.usages, ask.diagnostics, ask.diagnostics])()

        actions = [
            *(ask.read, ask.search, ask.usages, ask.diagnostics, write_and_ask) * 2,
            *(ask.read_names, ask.usages_of_name, ask.diagnostics_of_file, ask.git_status),
            *(change.edit_own, change.edit_shared, change.edit_draft, change.edit_two, change.rename),
            lambda: self._race.edit(caller, change.patience()),
        ]
        return lambda: chance.choice(actions)()

    def _until(self, share, kill):
        """For this share of the run, and after it only until one kill has found its process."""
        kills = []

        def act():
            if not any(kills) or time.monotonic() - self.findings.began < self._seconds * share:
                kills.append(kill())

        return act

    def _await_everything(self):
        """A slow machine gets more time, so that no run passes for having done too little."""
        deadline = time.monotonic() + PATIENCE * 2
        while (missing := _MUST_HAPPEN - set(self.findings.done)) and not self._over.wait(0.2):
            if time.monotonic() > deadline:
                return self.findings.fault(HANG, f"never succeeded: {', '.join(sorted(missing))}")
        return None

    def _repeat(self, name, act, mean, least=0):
        """On a thread, with pauses of `mean` seconds on average."""
        chance = self._chance(name)

        def repeat():
            while not self._over.wait(chance.uniform(least, 2 * mean - least)):
                self._guarded(name, act)

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        return thread

    def _guarded(self, name, act):
        try:
            act()
        except Exception:
            self.findings.fault(ERROR, f"{name} could not go on: {traceback.format_exc()}")
            self._over.set()

    def _chance(self, name):
        return random.Random(f"{self._seed} {name}")
