"""Whether an edit's check, which covers its reach, reports what a check of the whole project does."""

import re

from benchmarks.measuring import Figure, django
from tests.edits.seeded_edits import KINDS, trials

SEED, EDITS = 2, 204


def measure():
    with django() as desk:
        made = list(trials(desk, SEED, EDITS))
    for kind in KINDS:
        ours = [trial for trial in made if trial.edit.kind == kind]
        wrong = [trial for trial in ours if trial.reported != trial.expected]
        narrow = [trial for trial in ours if not re.search(r"\d{4} old ones not", trial.answer)]
        for trial in wrong:
            print(f"expected {trial.expected} new and fixed errors, and got:\n{trial.answer}")
        yield Figure(
            f"Edits of {kind.replace('_', ' ')}",
            f"{len(ours) - len(wrong)} agree",
            f"{len(ours)}, of which {sum(trial.elsewhere for trial in ours)} bear on another file",
            f"{len(narrow)} checked in their reach alone",
            "all agree",
            not wrong,
        )
