"""Timing, and the figures that come of it."""

import contextlib
import itertools
import statistics
import time
from typing import NamedTuple

import psutil

from tests.support.corpus import unpack_django
from tests.support.desk import SCRIPTS, Desk


class Bars(NamedTuple):
    """A figure's place in a chart."""

    peer: str
    label: str
    ours: float
    theirs: float


class Figure(NamedTuple):
    name: str
    ours: str
    baseline: str
    result: str
    target: str
    met: bool
    bars: Bars | None = None

    def row(self):
        verdict = "" if not self.target else "yes" if self.met else "NO"
        return f"| {' | '.join([*self[:5], verdict])} |"


def ms(seconds):
    return f"{seconds * 1000:.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"


def at_most(name, ours, baseline, times, unit=ms):
    return Figure(name, unit(ours), unit(baseline), f"{ours / baseline:.2f}×", f"≤ {times}×", ours <= baseline * times)


def at_least(name, ours, baseline, times, unit):
    return Figure(name, unit(ours), unit(baseline), f"{ours / baseline:.2f}×", f"≥ {times}×", ours >= baseline * times)


def megabytes(name, used, limit):
    return Figure(name, f"{used / 1e6:.1f} MB", "", "", f"< {limit} MB", used < limit * 1e6)


def rss(pid):
    return psutil.Process(pid).memory_info().rss


def processor_seconds(pid):
    if psutil.LINUX:  # the process's own clock, as `clock_getcpuclockid` numbers it, since /proc counts in 10 ms
        return time.clock_gettime(~pid << 3 | 2)
    return sum(psutil.Process(pid).cpu_times()[:2])


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(*actions, rounds=30, before=lambda: None):
    """Each action's median time. They take turns, so that a busy spell slows all alike."""
    times = [[] for _ in actions]
    for _ in range(rounds + 1):
        for action, samples in zip(actions, times, strict=True):
            before()
            samples.append(seconds(action))
    return [statistics.median(samples[1:]) for samples in times]


def changer(path):
    """A function that changes a source file. Called before each timed call, it keeps any cached answer out."""
    original, numbers = path.read_text(), itertools.count()
    comment = "#" if path.suffix == ".py" else "//"
    return lambda: path.write_text(f"{original}{comment} {next(numbers)}\n")


@contextlib.contextmanager
def django(copies=1, scripts=SCRIPTS):
    """A desk whose repository is Django. Further copies go in folders of their own."""
    with Desk(scripts=scripts) as desk:
        for copy in range(copies):
            unpack_django(desk.root / f"copy{copy}" if copy else desk.root)
        desk.commit("Django 5.2.7")
        yield desk
