"""The main calls on Django, beside the same calls to another commit. The two take turns.

Each row also gives the processor time of the workspace server alone, which a busy machine hardly changes.
"""

import itertools
import re
import statistics
import time

from benchmarks import other_commit
from benchmarks.measuring import Figure, at_most, changer, django, ms, processor_seconds, rss, seconds
from benchmarks.suites.scale import CALLS, CHANGED, HTTP, SAME, SIGNATURES

LIMIT = 1.1
NAMES = ("escape_leading_slashes", "escape_first_slashes")
MODULES = ("django/utils/termcolors.py", "django/utils/terminal_colors.py")
USAGES = "`usages escape_leading_slashes`"
# The tool, its arguments, and the start of its answer.
QUESTIONS = {
    "`read` of a method by name": ("read", {"targets": ["QuerySet.filter"]}, "django/db"),
    "`read` of an outline": ("read", {"targets": [HTTP], "outline": True}, HTTP),
    "`search` for a common symbol": ("search", {"pattern": "get", "mode": "symbol"}, r"\d\d\d"),
}


class Side:
    """One commit's server. Each method gives the seconds that a call took, and the server's processor seconds."""

    def __init__(self, desk):
        self.desk, self._change = desk, changer(desk.root / CHANGED)
        self._turns = {pair: itertools.cycle([pair, pair[::-1]]) for pair in (SIGNATURES, NAMES, MODULES)}
        time.sleep(1)
        desk.git("status")  # so that git need not read files that are as new as the index

    def start(self):
        for earlier in self.desk.agents:  # which would connect again, and make it no cold start
            earlier.close()
        self.desk.run("stop")
        started = time.perf_counter()
        self._agent = self.desk.agent("--allow", "edit")
        tool, arguments, expected, *_ = CALLS[USAGES]
        self._call(tool, arguments, expected)
        elapsed = time.perf_counter() - started
        self.pid = self.desk.records()[0]["pid"]
        return elapsed, processor_seconds(self.pid)

    def ask(self, tool, arguments, expected):
        self._change()
        before = processor_seconds(self.pid)
        elapsed = seconds(lambda: self._call(tool, arguments, expected))
        return elapsed, processor_seconds(self.pid) - before

    def edit(self):
        old, new = next(self._turns[SIGNATURES])
        edits = [{"target": HTTP, "old": old, "new": new}]
        return self.ask("edit", {"edits": edits}, r"(?s:.*)\b2 (new errors|errors fixed)")

    def rename(self):
        old, new = next(self._turns[NAMES])
        return self.ask("refactor", {"target": f"{HTTP}#{old}", "rename": new}, r"edit \w+: 3 files")

    def move(self):
        old, new = next(self._turns[MODULES])
        return self.ask("refactor", {"target": old, "move_to": new}, r"edit \w+: \d files")

    def _call(self, tool, arguments, expected):
        answer = self._agent.call(tool, **arguments)
        assert re.search(f"^{expected}", answer, re.MULTILINE), answer[:1000]


def measure():
    commit, scripts = other_commit.installed()
    with django() as ours, django(scripts=scripts) as theirs:
        sides = Side(ours), Side(theirs)

        def compare(title, action, rounds):
            """`rounds` is odd, so that with the untimed one each change is taken back."""
            turns = [[action(side) for side in sides] for _ in range(rounds + 1)][1:]
            return _figure(f"{title} / {commit}", *(_medians(samples) for samples in zip(*turns, strict=True)))

        yield compare("Cold start to the first right `usages`", Side.start, 3)
        for title, (tool, arguments, expected, _, limit) in CALLS.items():
            question = tool, arguments, expected
            yield compare(title, lambda side, question=question: side.ask(*question), 51 if limit == SAME else 9)
        for title, question in QUESTIONS.items():
            yield compare(title, lambda side, question=question: side.ask(*question), 9)
        yield compare("One-line `edit`, with its check", Side.edit, 5)
        yield compare("Rename in 3 files", Side.rename, 5)
        yield compare("Move of a module", Side.move, 5)
        title = f"Server, without language servers (RSS) / {commit}"
        yield at_most(title, *(rss(side.pid) for side in sides), LIMIT, lambda size: f"{size / 1e6:.0f} MB")


def _medians(samples):
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def _figure(title, ours, theirs):
    cells = (f"{ms(elapsed)} ({ms(processor)})" for elapsed, processor in (ours, theirs))
    return Figure(title, *cells, f"{ours[0] / theirs[0]:.2f}×", f"≤ {LIMIT}×", ours[0] <= theirs[0] * LIMIT)
