import itertools
import os
from pathlib import Path

import psutil
import pytest

from tests.edits.conftest import Yard
from tests.support.agent import RpcError, text_of
from tests.support.desk import eventually, gone
from tests.support.editors import Editor
from tests.support.systems import HAS_SYMLINKS

LONG, SHORT = "a long old line\n" * 3, "new\n" * 3
REWRITES = [{"target": name, "old": "a long old line", "new": "new", "all": True} for name in ("a", "linked", "z")]
EDITS = [*REWRITES, {"target": "d", "delete": True}, {"target": "fresh/new", "new": "made"}]


class Faulty(Yard):
    def __init__(self, desk, **env):
        self.control = desk.base / "fault"
        self.env = {"PYTHONPATH": str(Path(__file__).with_name("faults")), "FAULT": str(self.control), **env}
        super().__init__(desk, desk.agent("--allow", "edit", env=self.env))

    def reset(self):
        self.clear()
        self.write({"a": LONG, "linked": LONG, "z": LONG, "d/kept": "precious", "m/file": "moves"})
        os.link(self.root / "linked", self.root / "hard")
        if HAS_SYMLINKS:
            (self.root / "to-m").symlink_to("m")
        return self.snapshot()

    def killed_at(self, step, tool, **arguments):
        """Whether the call got as far as that step."""
        pid = self.desk.records()[0]["pid"]
        self.control.write_text(f"kill {step}")
        try:
            self.agent.call(tool, **arguments)
        except RpcError:
            eventually(lambda: gone(pid))
            return True
        self.control.unlink()
        return False

    def restart(self):
        return self.agent.call("read", targets=["."])


@pytest.fixture
def faulty(desk):
    return Faulty(desk)


def states(faulty, tool, arguments):
    old = faulty.reset()
    faulty.agent.call(tool, **arguments)
    return old, faulty.snapshot()


CALLS = [("edit", {"edits": EDITS}), ("refactor", {"target": "m", "move_to": "n/m"})]


@pytest.mark.parametrize(("tool", "arguments"), CALLS, ids=["edit", "move"])
def test_a_kill_at_any_step_leaves_all_old_or_all_new(faulty, tool, arguments):
    old, new = states(faulty, tool, arguments)
    outcomes = []
    for step in itertools.count(1):
        faulty.reset()
        if not faulty.killed_at(step, tool, **arguments):
            break
        faulty.restart()
        outcomes.append("old" if faulty.snapshot() == old else "new")
        assert faulty.snapshot() in (old, new), f"step {step}"
        if outcomes[-1] == "new":
            faulty.agent.call("undo")
            assert faulty.snapshot() == old
    assert len(outcomes) > 10 and outcomes[0] == "old" and outcomes[-1] == "new"


@pytest.mark.parametrize("kind", ["fail", "full"])
def test_a_failed_write_at_any_step_changes_nothing(faulty, kind):
    for tool, arguments in CALLS:
        old, new = states(faulty, tool, arguments)
        for step in itertools.count(1):
            faulty.reset()
            faulty.control.write_text(f"{kind} {step}")
            result = faulty.agent.result(tool, **arguments)
            if faulty.control.exists():
                faulty.control.unlink()
                assert step > 10 and faulty.snapshot() == new
                break
            assert result["isError"] and faulty.snapshot() == old, f"step {step}: {text_of(result)}"
            assert "othing was changed" in text_of(result)


def test_a_write_that_the_system_cuts_short_changes_nothing(own_yard):
    yard = own_yard
    yard.write({"a": "old", "big": "old\n" + "x" * 100_000})
    process = psutil.Process(yard.desk.records()[0]["pid"])
    if not hasattr(process, "rlimit"):
        pytest.skip("needs Linux")
    process.rlimit(psutil.RLIMIT_FSIZE, (50_000, -1))
    edits = [{"target": name, "old": "old", "new": "new"} for name in ("a", "big")]
    assert "too large" in yard.refused_edit(*edits)
    process.rlimit(psutil.RLIMIT_FSIZE, (-1, -1))
    yard.edit(*edits)


def test_recovery_mends_a_torn_file_and_leaves_what_someone_changed(faulty):
    faulty.reset()
    assert faulty.killed_at(8, "edit", edits=REWRITES)
    assert (faulty.text("a"), faulty.text("z")) == (SHORT, LONG)
    with open(faulty.root / "linked", "r+") as file:
        file.write(LONG)
        file.seek(0)
        file.write(SHORT[:6])
    faulty.write({"a": "theirs"})
    assert "taken back, but for a, which changed since" in faulty.restart()
    assert [faulty.text(name) for name in ("a", "linked", "hard", "z")] == ["theirs", LONG, LONG, LONG]


MIXED = [{"target": name, "old": "old", "new": "new"} for name in ("saved", "typed")]


def type_in(faulty, program):
    faulty.write({"saved": "old\n", "typed": "first\nold\n"})
    editor = Editor(faulty.desk, program, "typed")
    editor.type("A!<Esc>")
    return editor


@pytest.mark.parametrize("program", ["nvim", "vim"])
def test_a_kill_at_any_step_takes_the_edit_out_of_the_buffer_too(faulty, program):
    with type_in(faulty, program) as editor:
        reached = []
        for step in itertools.count(1):
            if not faulty.killed_at(step, "edit", edits=MIXED):
                break
            reached.append(editor.lines()[1] == "new")
            editor.type("ggA!<Esc>")
            answer = faulty.agent.call("read", targets=["saved", "typed"])
            assert "\tnew" not in answer and "may still" not in answer, f"step {step}"
            assert (faulty.text("saved"), editor.lines()) == ("old\n", ["first!" + "!" * step, "old"])
            assert "no edit to undo" in faulty.agent.refusal("undo")
        assert (reached[0], reached[-1]) == (False, True)


@pytest.mark.parametrize(("keys", "line"), [("2GAer<Esc>", "newer"), (":w<CR>", "new")], ids=["retyped", "saved"])
def test_recovery_leaves_what_the_user_made_of_an_edit_in_a_buffer(faulty, keys, line):
    with type_in(faulty, "nvim") as editor:
        assert faulty.killed_at(3, "edit", edits=MIXED[1:])
        editor.type(keys)
        assert "typed may still have a part of the edit" in faulty.restart()
        assert editor.lines() == ["first!", line]
        assert "cut off" not in faulty.restart()
