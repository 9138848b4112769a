"""`usages` of seeded symbols of Django, beside another commit's. Half are drawn from the most mentioned tenth."""

import re
import statistics
import time
from collections import Counter
from random import Random
from typing import NamedTuple

from benchmarks import other_commit
from benchmarks.measuring import at_most, changer, django
from benchmarks.oracle.declarations import python_declarations, source_of
from benchmarks.suites.scale import CHANGED

SEED, SYMBOLS = 1, 100
KINDS = ("function", "class", "method", "attribute", "constant")


class Sample(NamedTuple):
    first: float
    again: float
    length: int


def draw(root, seed):
    texts = {path.relative_to(root).as_posix(): source_of(path) for path in sorted(root.glob("django/**/*.py"))}
    mentions = Counter(word for text in texts.values() for word in re.findall(r"\w+", text))
    declared = (found for path, text in texts.items() for found in python_declarations(path, text, {}))
    ranked = sorted((found for found in declared if found.kind in KINDS), key=lambda found: -mentions[found.name])
    random = Random(seed)
    drawn = random.sample(ranked, SYMBOLS // 2) + random.sample(ranked[: len(ranked) // 10], SYMBOLS // 2)
    return [f"{found.path}:{found.line}:{found.column}" for found in random.sample(drawn, SYMBOLS)]


def asker(desk):
    agent, change = desk.agent(), changer(desk.root / CHANGED)

    def timed(target):
        change()
        started = time.perf_counter()
        answer = agent.call("usages", target=target)
        return time.perf_counter() - started, answer

    def ask(target):
        (first, answer), (again, _) = timed(target), timed(target)
        return Sample(first, again, len(answer))

    ask("escape_leading_slashes")
    return ask


def measure():
    commit, scripts = other_commit.installed()
    with django() as desk, django(scripts=scripts) as other:
        sides = asker(desk), asker(other)
        desk.wait_for_index(300)
        ours, theirs = zip(*([ask(target) for ask in sides] for target in draw(desk.root, SEED)), strict=True)
    for field, title in (("first", "A symbol's first `usages`"), ("again", "The same again")):
        for name, summary in (("median", statistics.median), ("mean", statistics.mean)):
            times = (summary(getattr(sample, field) for sample in side) for side in (ours, theirs))
            yield at_most(f"{title}, {name} / {commit}", *times, 1)
    lengths = (statistics.mean(sample.length for sample in side) for side in (ours, theirs))
    yield at_most(f"Its answer, mean / {commit}", *lengths, 1.2, lambda length: f"{length:.0f} characters")
