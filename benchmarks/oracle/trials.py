"""Making the changes in one project, and judging each."""

import os
import shutil
from enum import Enum
from random import Random
from typing import NamedTuple

from benchmarks.oracle.changes import KINDS, Change, Subjects
from benchmarks.oracle.peers import PEERS
from tests.support.desk import Desk


class Outcome(Enum):
    """How a change ended."""

    SILENT = "broke in silence"
    WARNED = "broke after a `left:` line or a reported error"
    DONE = "succeeded on the first call"
    NEEDED = "asked, and `skip` then broke it"
    ASKED = "asked otherwise"
    RIGHTLY_REFUSED = "refused rightly"
    REFUSED = "refused otherwise"


class Trial(NamedTuple):
    """`unrestored` has the paths that an undo, or a refusal, did not leave as they were."""

    project: str
    number: int
    change: Change
    outcome: Outcome
    answer: str
    warned: bool
    test_output: str
    unrestored: list[str]


def draw(subjects, seed, kinds):
    """The same series for the same project, seed and kinds, with no change twice."""
    random, seen = Random(f"{subjects.project.name} {seed}"), []
    kinds = [kind for kind in kinds if subjects.modules or kind not in ("move", "delete-module")]
    shares = [kind for kind in kinds for _ in range(KINDS[kind][1])]
    for _ in range(10_000):
        change = KINDS[random.choice(shares)][0](subjects, random, len(seen) % 2 == 1)
        if change not in seen:
            seen.append(change)
            yield change


def trials(project, peer_name, seed, kinds, numbers):
    """The changes of the series that have these numbers, counted from 1."""
    with Desk() as desk:
        project.unpack(desk)
        baseline = project.test(desk)
        assert baseline.passed, f"{project.name}'s tests fail before any change:\n{baseline.output}"
        series = zip(range(1, max(numbers) + 1), draw(Subjects(project, desk), seed, kinds), strict=False)
        wanted = [(n, change) for n, change in series if n in numbers and PEERS[peer_name].tries(project, change)]
        peer = PEERS[peer_name](desk) if wanted else None
        original = snapshot(desk.root)
        for number, change in wanted:
            yield _trial(project, desk, peer, number, change, original, baseline)


def _trial(project, desk, peer, number, change, original, baseline):
    reply = peer.make(change)
    changed = differences(original, snapshot(desk.root))
    answer, output, unrestored = reply.text, "", []
    if reply.failed or not changed:
        refusal = Outcome.RIGHTLY_REFUSED if change.refusable else Outcome.REFUSED
        outcome, unrestored = Outcome.ASKED if reply.asks else refusal, changed
        if reply.asks and not changed and _skipping_breaks(project, desk, peer, change, original, baseline):
            outcome = Outcome.NEEDED
    else:
        project.forget(desk, changed)
        made = snapshot(desk.root)
        run = project.test(desk)
        restore(desk.root, made)  # some tests leave files behind
        if run.passed and run.tally == baseline.tally:
            outcome = Outcome.DONE
        else:
            outcome = Outcome.WARNED if reply.warns else Outcome.SILENT
            output = f"{run.output}\nBefore the change: {baseline.tally}"
        undone = peer.undo(reply)
        if undone is not None and (unrestored := differences(original, snapshot(desk.root))):
            answer += f"\n\nundo: {undone}"
    restore(desk.root, original)
    project.forget(desk, changed)
    if outcome is Outcome.SILENT:
        again = project.test(desk)
        restore(desk.root, original)
        assert again.passed, f"{project.name}'s tests are unsteady: they fail with no change:\n{again.output}"
    return Trial(project.name, number, change, outcome, answer, reply.warns, output, unrestored)


def _skipping_breaks(project, desk, peer, change, original, baseline):
    """Whether a question was needed, as far as the tests can tell."""
    peer.make(change._replace(arguments=change.arguments | {"unconfirmed": "skip"}))
    changed = differences(original, snapshot(desk.root))
    project.forget(desk, changed)
    run = project.test(desk)
    restore(desk.root, original)
    project.forget(desk, changed)
    return not run.passed or run.tally != baseline.tally


def snapshot(root):
    """Each file's mode and bytes, and None for each folder."""
    entries = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".venv", "node_modules")]
        entries[os.path.relpath(folder, root)] = None
        for path in (root / folder / name for name in names):
            entries[os.path.relpath(path, root)] = path.stat().st_mode, path.read_bytes()
    return entries


def differences(one, other):
    return sorted(path for path in one.keys() | other.keys() if one.get(path, "absent") != other.get(path, "absent"))


def restore(root, original):
    for name in differences(original, snapshot(root)):
        path = root / name
        if path.is_dir():
            shutil.rmtree(path)
        if name not in original:
            path.unlink(missing_ok=True)
        elif original[name] is None:
            path.mkdir()
        else:
            path.write_bytes(original[name][1])
            path.chmod(original[name][0])


def run(projects, peer_name, seed, kinds, count):
    """About `count` changes, shared among the projects by their weights."""
    total = sum(project.weight for project in projects)
    for project in projects:
        share = max(1, round(count * project.weight / total))
        yield from trials(project, peer_name, seed, kinds, range(1, share + 1))
