"""Moves of a symbol in Django, with deskmate's check, against rope's with none.

Each side has a copy of its own and makes one untimed move first.
"""

import statistics
import time

from benchmarks.measuring import Figure, django, ms
from benchmarks.oracle.rope_process import RopeProcess

ROUNDS = 2
MOVES = (
    ("django/utils/http.py", "def escape_leading_slashes", "django/utils/slashes.py"),
    ("django/utils/functional.py", "class cached_property", "django/utils/caching.py"),
)


def measure():
    with django() as desk, django() as other:
        agent, rope = desk.agent("--allow", "edit"), RopeProcess(other)
        for path, header, destination in MOVES:
            name = header.split()[1]
            samples = [
                (_ours(agent, f"{path}#{name}", destination), _ropes(rope, other, path, header, destination))
                for _ in range(ROUNDS + (path == MOVES[0][0]))
            ]
            ours, theirs = (statistics.median(side) for side in zip(*samples[-ROUNDS:], strict=True))
            result = f"{theirs / ours:.1f}× faster"
            yield Figure(f"Move `{name}` / rope", ms(ours), ms(theirs), result, "≥ 2× faster", ours * 2 <= theirs)


def _ours(agent, target, destination):
    started = time.perf_counter()
    answer = agent.call("refactor", target=target, move_to=destination)
    seconds = time.perf_counter() - started
    assert "\nno new errors\n" in answer, answer
    agent.call("undo")
    return seconds


def _ropes(rope, desk, path, header, destination):
    lines = (desk.root / path).read_text().split("\n")
    line = next(number for number, text in enumerate(lines, 1) if text.startswith(header))
    error, seconds = rope.make("move-symbol", path, line, header.index(" ") + 2, {"move_to": destination})
    assert not error and header in (desk.root / destination).read_text(), error
    desk.git("checkout", "--", ".")
    (desk.root / destination).unlink()
    return seconds
