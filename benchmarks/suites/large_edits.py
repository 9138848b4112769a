"""Edits on Home Assistant under the default settings, beside `ty check` on the same tree."""

import itertools
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait

from benchmarks.measuring import Figure, changer, megabytes, ms, rss, seconds
from deskmate.base.processes import shipped_program
from tests.support.agent import text_of
from tests.support.corpus import unpack_home_assistant
from tests.support.desk import Desk, eventually

CHANGED = "homeassistant/components/sun/entity.py"
WIDE_SECONDS = 400
# A file, a text in it, and one that is an error there or in a file that uses it.
FUNCTION = ("homeassistant/util/dt.py", "return dt.datetime.now(time_zone or DEFAULT_TIME_ZONE)", "return missing")
LEAF = ("homeassistant/components/hue/diagnostics.py", "hass: HomeAssistant, entry", "hass: Missing, entry")
INTEGRATIONS = ("moon", "season", "uptime", "worldclock", "version", "sun")
SENSORS = [f"homeassistant/components/{name}/sensor.py" for name in INTEGRATIONS]


class Editor:
    """An agent that breaks a file and mends it again, in turn."""

    def __init__(self, desk, name, right, wrong):
        self._agent, self._name = desk.agent("--allow", "edit"), name
        self._turns = itertools.cycle([(right, wrong, "1 new error"), (wrong, right, "1 error fixed")])
        self.wrong_answers = []

    def edit(self):
        old, new, expected = next(self._turns)
        answer = self._agent.call("edit", edits=[{"target": self._name, "old": old, "new": new}])
        gaps = [line for line in answer.splitlines() if "not checked" in line]
        if expected not in answer or any(CHANGED not in gap for gap in gaps):  # it may say that the file changed
            self.wrong_answers.append(answer)


def faults(*editors):
    """Their wrong answers since the last look, for a figure."""
    answers = [answer for editor in editors for answer in editor.wrong_answers]
    for editor in editors:
        editor.wrong_answers.clear()
    return f"{len(answers)} wrong, such as {answers[0][-120:]!r}" if answers else ""


def faster(name, ours, check, times, wrong=""):
    met = check >= ours * times and not wrong
    return Figure(name, ms(ours), ms(check), wrong or f"{check / ours:.0f}×", f"≥ {times}×", met)


def median_edit(editor, change):
    samples = []
    for _ in range(10):
        change()
        samples.append(seconds(editor.edit))
    return statistics.median(samples)


def reads_beside_edits(desk, change):
    """The time of each read while six agents make six edits each, and those agents' faults."""
    reader, samples = desk.agent(), []
    editors = [Editor(desk, name, "import annotations\n", "import annotations\nSPARE = missing\n") for name in SENSORS]
    with ThreadPoolExecutor(len(editors)) as pool:
        work = [pool.submit(lambda editor=editor: [editor.edit() for _ in range(6)]) for editor in editors]
        while not all(each.done() for each in work):
            change()
            samples.append(seconds(lambda: reader.call("read", targets=["homeassistant/core.py:100-140"])))
            time.sleep(0.05)
    for each in work:
        each.result()
    return samples, faults(*editors)


def first_call(desk, agent, title, expected, tool, **arguments):
    """One that takes long. It has to succeed at once, and send progress meanwhile. Then the memory that it took."""
    began, heard = time.perf_counter(), agent.others.qsize()
    call = agent.begin("tools/call", name=tool, arguments=arguments, _meta={"progressToken": title})
    pid, peak = desk.records()[0]["pid"], 0
    while not wait([call], timeout=0.1).done and time.perf_counter() - began < WIDE_SECONDS:
        peak = max(peak, rss(pid))
    answer, taken = text_of(call.result(0)), time.perf_counter() - began
    told = sum(message.get("method") == "notifications/progress" for message in list(agent.others.queue)[heard:])
    right = re.search(expected, answer)
    result = f"{right[0]}; {told} progress notifications" if right else f"wrong answer: {answer[:200]!r}"
    result += "; not checked" if "not checked" in answer else ""
    yield Figure(title, f"{taken:.1f} s", "", result, "succeeds", bool(right) and (told > 0 or taken < 2))
    yield megabytes("The server meanwhile (peak RSS)", max(peak, rss(pid)), 300)


def narrow_edits(desk, function, check):
    change, leaf = changer(desk.root / CHANGED), Editor(desk, *LEAF)
    taken = median_edit(function, change)
    yield faster("An edit inside a function that thousands of files use", taken, check, 50, faults(function))
    taken = median_edit(leaf, change)
    yield faster("An edit of a signature in a leaf file", taken, check, 50, faults(leaf))
    reads, wrong = reads_beside_edits(desk, change)
    yield faster("A `read` while six agents edit", statistics.median(reads), check, 100, wrong)
    yield faster("The slowest of those", max(reads), check, 100)
    desk.git("checkout", "-q", ".")


def wide_edits(desk, agent):
    rename = {"target": "homeassistant/core.py#HomeAssistant", "rename": "HomeHub", "unconfirmed": "skip"}
    yield from first_call(desk, agent, "Rename `HomeAssistant`", r"5\d{3} files", "refactor", **rename)
    yield from first_call(desk, agent, "`undo` of that", r"5\d{3} files", "undo")
    assert desk.git("status", "--porcelain") == ""


def measure():
    with Desk() as desk:
        (desk.state / "settings.json").write_text("{}")
        unpack_home_assistant(desk.root)
        desk.commit("Home Assistant 2026.2.3")
        argv = [shipped_program("ty"), "check", "--output-format", "concise"]
        check = seconds(lambda: subprocess.run(argv, cwd=desk.root, env=desk.env, capture_output=True, check=False))
        function, agent = Editor(desk, *FUNCTION), desk.agent("--allow", "edit")
        taken, wrong = seconds(function.edit), faults(function)
        yield Figure("The first edit, with its check", ms(taken), ms(check), wrong, "is checked", not wrong)
        usages = {"target": "homeassistant/helpers/entity.py#Entity.hass"}  # while the index is being built
        yield from first_call(desk, agent, "`usages Entity.hass`", r"\d{4,} confirmed", "usages", **usages)
        eventually(lambda: time.sleep(0.25) or not desk.status()["index"].endswith(("built", "to do")), 600)
        yield from narrow_edits(desk, function, check)
        yield from wide_edits(desk, agent)
