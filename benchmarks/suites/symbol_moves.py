"""Moves of a symbol in Django, with deskmate's check, against rope's with none.

deskmate's index is built. Each side has a copy of its own and makes one untimed move first.
No move is made twice, as none would be in use.
"""

import time

from benchmarks.measuring import Figure, django, ms
from benchmarks.oracle.rope_process import RopeProcess

DESTINATION = "django/utils/moved.py"
FIRST = ("django/utils/http.py", "def escape_leading_slashes")
GROUPS = {
    "Three moves, of 6 to 8 files each": (
        ("django/utils/text.py", "def get_text_list"),
        ("django/db/models/utils.py", "def make_model_tuple"),
        ("django/utils/datastructures.py", "class OrderedSet"),
    ),
    "A move of `cached_property`, 86 files": (("django/utils/functional.py", "class cached_property"),),
}


def measure():
    with django() as desk, django() as other:
        agent, rope = desk.agent("--allow", "edit"), RopeProcess(other)
        agent.call("search", pattern="anything")
        desk.wait_for_index(300)

        def both(path, header):
            ours = _ours(agent, f"{path}#{header.split()[1]}", DESTINATION)
            return ours, _ropes(rope, other, path, header, DESTINATION)

        both(*FIRST)
        for name, moves in GROUPS.items():
            ours, theirs = map(sum, zip(*(both(*move) for move in moves), strict=True))
            result = f"{theirs / ours:.1f}× as fast"
            yield Figure(f"{name} / rope", ms(ours), ms(theirs), result, "≥ 2× as fast", ours * 2 <= theirs)


def _ours(agent, target, destination):
    started = time.perf_counter()
    answer = agent.call("refactor", target=target, move_to=destination)
    seconds = time.perf_counter() - started
    assert "\nno new errors" in answer, answer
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
