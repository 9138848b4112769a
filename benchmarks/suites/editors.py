"""What the link costs an editor, and what a buffer costs a read, with 10,000 lines."""

import statistics

import psutil

from benchmarks.measuring import Figure, changer, medians, ms
from tests.support.desk import Desk, eventually
from tests.support.editors import Editor

TEXT = "".join(f"value_{number} = compute({number}, 'some text of the usual length')\n" for number in range(10_000))
WORD = "x" * 97 + "END"
LINE = "x" * 20 + "\r" + "x" * 16 + "END"  # a line break moves half of the marks
HUNKS = 200
# Slower than the plugins' timer, so that every key is sent on its own, as a person's keys are.
KEY_MS = 25
# Slower than the server's pause too, after which it brings the marks up to date.
REVIEW_KEY_MS = 200
TYPIST = """
function Type(keys, pause)
  call timer_start(a:pause, {-> feedkeys(nr2char(remove(a:keys, 0)), 't')}, {'repeat': len(a:keys)})
endfunction
"""


def measure():
    for program in ("nvim", "vim"):
        with Desk() as desk:
            desk.write({"big.txt": TEXT, "saved.txt": TEXT})
            agent = desk.agent("--allow", "edit")
            yield _keystroke(desk, program, WORD, KEY_MS)
            yield from _reads(desk, agent, program)
            lines = range(49, 10_000, 10_000 // HUNKS)  # the user types in one of them
            agent.call("edit", edits=[{"target": "big.txt", "old": f"({n},", "new": f"(-{n},"} for n in lines])
            yield _keystroke(desk, program, LINE, REVIEW_KEY_MS, HUNKS)


def _keystroke(desk, program, keys, pause, hunks=0):
    with (
        Editor(desk, program, "big.txt", vimrc=TYPIST) as linked,
        Editor(desk, program, "saved.txt", vimrc=TYPIST, plugin=desk.base, attach=False) as bare,
    ):
        eventually(lambda: len(linked.signs()) == hunks)
        costs = [[_processor_time_per_key(editor, keys, pause) for editor in (linked, bare)] for _ in range(3)]
    ours, baseline = map(statistics.median, zip(*costs, strict=True))
    extra = ours - baseline
    label = f"A keystroke in {linked.name}" + (f", with {hunks} marked hunks" if hunks else "")
    return Figure(label, ms(ours), ms(baseline), f"+{ms(extra)}", "< +1 ms", extra < 0.001)


def _processor_time_per_key(editor, keys, pause):
    def used():
        if psutil.LINUX:  # in ns, where `cpu_times` counts in ticks of 10 ms
            with open(f"/proc/{editor.pid}/schedstat") as statistics_file:
                return int(statistics_file.read().split()[0]) / 1e9
        return sum(psutil.Process(editor.pid).cpu_times()[:2])

    editor.type("5000GA")
    before = used()
    editor.eval(f"Type({list(keys.encode())}, {pause})")
    eventually(lambda: "END" in editor.screen())
    cost = (used() - before) / len(keys)
    editor.type("<Esc>u")
    eventually(lambda: "END" not in editor.screen())
    return cost


def _reads(desk, agent, program):
    """With an editor attached, every read makes one round trip to it. The disk's baseline has none."""

    def read(name):
        return lambda: agent.call("read", targets=[f"{name}:5000-5050"])

    eventually(lambda: "none attached" in agent.call("context"))
    (disk,) = medians(read("saved.txt"), rounds=100)
    (written,) = medians(read("saved.txt"), rounds=100, before=changer(desk.root / "saved.txt"))
    with Editor(desk, program, "big.txt") as editor:
        editor.type("5000GAx")
        assert "[unsaved]" in read("big.txt")()
        unsaved, beside = medians(read("big.txt"), read("saved.txt"), rounds=100)
        (typed,) = medians(read("big.txt"), rounds=100, before=lambda: editor.type("x"))
    trip = max(beside - disk, 0)
    for name, ours, baseline in (("unchanged", unsaved, disk), ("just changed", typed, written)):
        parts, limit = f"{ms(baseline)} from disk, {ms(trip)} round trip", 2 * baseline + trip
        label = f"`read` of an unsaved {editor.name} buffer, {name}"
        yield Figure(
            label, ms(ours), parts, f"{ours / limit:.2f} of the limit", "≤ 2× disk + round trip", ours <= limit
        )
