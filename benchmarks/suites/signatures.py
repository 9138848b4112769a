"""Changes of a signature in Django, with deskmate's check, against rope's with none.

deskmate's index is built. Each side has a copy of its own and makes one untimed change first.
"""

import statistics
import time

from benchmarks.measuring import Figure, django, ms
from benchmarks.oracle.rope_process import RopeProcess

ROUNDS = 2
CHANGES = (
    ("django/utils/http.py", "def urlsafe_base64_decode(", "(strict, s)"),
    ("django/utils/module_loading.py", "def import_string(", "(dotted_path, strict)"),
    ("django/db/models/fields/__init__.py", "def get_prep_value(", "(self, value, strict)"),
)


def measure():
    with django() as desk, django() as other:
        agent, rope = desk.agent("--allow", "edit"), RopeProcess(other)
        agent.call("search", pattern="anything")
        desk.wait_for_index(300)
        for path, header, signature in CHANGES:
            lines = (desk.root / path).read_text().split("\n")
            line = next(number for number, text in enumerate(lines, 1) if header in text)
            place = path, line, lines[line - 1].index(header) + len("def ") + 1
            arguments = {"signature": signature, "values": {"strict": "True"}}
            samples = [
                (_ours(agent, place, arguments), _ropes(rope, other, place, arguments))
                for _ in range(ROUNDS + (path == CHANGES[0][0]))
            ]
            ours, theirs = (statistics.median(side) for side in zip(*samples[-ROUNDS:], strict=True))
            name, result = f"Add a parameter to `{header[4:-1]}` / rope", f"{theirs / ours:.1f}× faster"
            yield Figure(name, ms(ours), ms(theirs), result, "≥ 2× faster", ours * 2 <= theirs)


def _ours(agent, place, arguments):
    started = time.perf_counter()
    answer = agent.call("refactor", target="{}:{}:{}".format(*place), unconfirmed="rename", **arguments)
    seconds = time.perf_counter() - started
    assert "\nno new errors" in answer, answer
    agent.call("undo")
    return seconds


def _ropes(rope, desk, place, arguments):
    error, seconds = rope.make("signature", *place, arguments)
    assert not error, error
    desk.git("checkout", "--", ".")
    return seconds
