"""Other programs write to the files of an edit while it is being made."""

import itertools
import os
import threading
from contextlib import contextmanager

import pytest

from deskmate.system import LINUX
from tests.edits.test_faults import Faulty
from tests.support.agent import text_of
from tests.support.desk import Desk, eventually
from tests.support.systems import WINDOWS, not_on_windows

TEXT = "one\ntwo\nthree\n"


@pytest.fixture(scope="module")
def _one_faulty():
    with Desk() as desk:
        yield Faulty(desk)


@pytest.fixture
def faulty(_one_faulty):
    _one_faulty.clear()
    _one_faulty.control.unlink(missing_ok=True)
    return _one_faulty


def insertions(names, insert="before"):
    return [{"target": f"{name}:1" if insert == "before" else name, "new": "ours", "insert": insert} for name in names]


def disturbed(faulty, kind, step, victims, edits):
    """The result of an edit, and whether it got as far as the step at which the victims are written to."""
    faulty.control.write_text(" ".join([kind, str(step), *(str(faulty.root / name) for name in victims)]))
    result = faulty.agent.result("edit", edits=edits)
    return result, not faulty.control.exists()


@contextmanager
def appending(path, *, keep_open, pause):
    """Yields the lines that have been appended so far."""
    lines, stop = [], threading.Event()

    def append():
        flags = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
        held = os.open(path, flags) if keep_open else None
        while not stop.wait(pause):
            descriptor = held or os.open(path, flags)
            lines.append(f"line {len(lines)}")
            os.write(descriptor, f"{lines[-1]}\n".encode())
            if not held:
                os.close(descriptor)
        if held:
            os.close(held)

    thread = threading.Thread(target=append)
    thread.start()
    try:
        yield lines
    finally:
        stop.set()
        thread.join()


def test_an_edit_that_is_cancelled_and_then_overtaken_is_not_tried_again(faulty):
    names = ["a.txt", "b.txt"]
    faulty.write(dict.fromkeys(names, TEXT))
    faulty.control.write_text(f"stall 1 {faulty.root / 'b.txt'}")
    call = faulty.agent.begin("tools/call", name="edit", arguments={"edits": insertions(names)})
    eventually(lambda: not faulty.control.exists())
    faulty.agent.notify("notifications/cancelled", requestId=call.id)
    for _ in range(3):
        faulty.agent.request("ping")
    faulty.control.write_text("fail 0")
    faulty.edit(*insertions(names), dry_run=True)  # changes take turns, so the first has ended
    assert [faulty.text(name) for name in names] == [TEXT, f"{TEXT}theirs\n"]


def test_a_wide_edit_that_is_overtaken_half_way_is_made_once(faulty):
    names = [f"f{number:03}.txt" for number in range(300)]
    faulty.write(dict.fromkeys(names, TEXT))
    result, struck = disturbed(faulty, "append", 450, [names[0], names[-1]], insertions(names))
    assert struck and not result.get("isError"), text_of(result)
    assert [faulty.text(name) for name in (names[0], names[-1])] == [f"ours\n{TEXT}theirs\n"] * 2
    assert {faulty.text(name) for name in names[1:-1]} == {f"ours\n{TEXT}"}
    assert len(faulty.snapshot()) == 300


@pytest.mark.parametrize("insert", ["before", "after"])
@pytest.mark.parametrize("victims", [["a"], ["a", "z"], ["linked", "z"]], ids="+".join)
def test_an_append_at_any_step_is_kept_and_the_edit_is_made_once(faulty, victims, insert):
    names = ["a", "linked", "z"]
    for step in itertools.count(1):
        faulty.clear()
        faulty.write(dict.fromkeys(names, TEXT))
        os.link(faulty.root / "linked", faulty.root / "hard")
        result, struck = disturbed(faulty, "append", step, victims, insertions(names, insert))
        if not struck:
            break
        assert not result.get("isError"), text_of(result)
        for name in names:
            expected = [*TEXT.split(), "ours", *(["theirs"] if name in victims else [])]
            assert sorted(faulty.text(name).split()) == sorted(expected), f"{name} at step {step}"
        assert set(faulty.snapshot()) == {*names, "hard"}
    assert step > 6


def test_a_file_that_cannot_be_restored_is_named_and_the_edit_is_not_tried_again(faulty):
    edits = [{"target": name, "old": "two", "new": "ours"} for name in "amz"]
    named = 0
    for step in itertools.count(1):
        faulty.write(dict.fromkeys("amz", TEXT))
        result, struck = disturbed(faulty, "overwrite", step, "az", edits)
        if not struck:
            break
        assert (faulty.text("a"), faulty.text("z")) == ("theirs\n", "theirs\n")
        assert ("ours" in faulty.text("m")) == (not result.get("isError"))
        if "a may still have the edit" in text_of(result):
            named += 1
            assert "othing was changed" not in text_of(result)
    assert named


@pytest.mark.parametrize("linked", [False, True], ids=["replaced", "in place"])
@pytest.mark.parametrize("keep_open", [False, True], ids=["reopened", "held open"])
def test_no_append_is_lost_while_a_file_is_edited(faulty, keep_open, linked):
    faulty.write({"log.txt": "top\n"})
    if linked and not (keep_open or LINUX or WINDOWS):
        pytest.skip("this system cannot make other writers wait")
    if linked:
        os.link(faulty.root / "log.txt", faulty.root / "hard")
    with appending(faulty.root / "log.txt", keep_open=keep_open, pause=0.01) as lines:
        results = [faulty.agent.result("edit", edits=insertions(["log.txt"])) for _ in range(5 if keep_open else 80)]
    found = faulty.text("log.txt").splitlines()
    assert [line for line in found if line.startswith("line")] == lines
    assert found.count("ours") == sum(not result.get("isError") for result in results)


@not_on_windows("a reader stops an edit too")
def test_a_file_that_another_program_holds_open_for_writing_is_refused(faulty):
    faulty.write({"a": TEXT, "log": TEXT})
    with open(faulty.root / "log", "a"):
        assert "another program has it open for writing" in faulty.refused_edit(*insertions(["a", "log"]))
    with open(faulty.root / "log") as reader:
        faulty.edit(*insertions(["a", "log"]))
        assert reader.read() == TEXT


@pytest.mark.skipif(bool(os.environ.get("DESKMATE_PORTABLE")), reason="it needs a rename that refuses to replace")
def test_a_file_that_another_program_creates_at_any_step_is_not_overwritten(faulty):
    for step in itertools.count(1):
        faulty.clear()
        result, struck = disturbed(faulty, "append", step, ["new"], [{"target": "./new", "new": "ours\n"}])
        if not struck:
            break
        assert faulty.text("new") == ("theirs\n" if result.get("isError") else "ours\ntheirs\n"), f"step {step}"
        assert set(faulty.snapshot()) == {"new"}


PROJECT = {"lib.py": "rate = 1\n", "user.py": "from lib import rate\n", "ours.py": "one = 1\n", "spare.py": ""}


@pytest.mark.parametrize(
    ("kind", "step", "victim"),
    [("append", 1, "lib.py"), ("overwrite", 1, "lib.py"), ("append", 7, "ours.py")],
    ids=["in another file", "through an import", "in the same file"],
)
@pytest.mark.parametrize("new", ["2", "missing"])
def test_an_error_that_another_program_adds_during_the_check_is_not_the_edits(faulty, kind, step, victim, new):
    faulty.write(PROJECT)
    result, struck = disturbed(faulty, kind, step, [victim], [{"target": "ours.py", "old": "1", "new": new}])
    answer = text_of(result)
    assert struck and "theirs" not in answer and "user.py" not in answer and "not checked" not in answer
    assert ("no new errors" if new == "2" else "1 new error") in answer and "old one" in answer
    assert new == "2" or "ours.py:1 Name `missing`" in answer


def test_another_programs_write_does_not_hide_what_a_change_of_settings_breaks(faulty):
    faulty.write(PROJECT | {"ours.py": "missing\n", "ty.toml": "[rules]\nunresolved-reference = 'ignore'\n"})
    edits = [{"target": "lib.py", "old": "1", "new": "2"}, {"target": "ty.toml", "old": "ignore", "new": "error"}]
    result, struck = disturbed(faulty, "append", 1, ["spare.py"], edits)
    assert struck and "1 new error" in text_of(result) and "ours.py:1 Name `missing`" in text_of(result)


def test_a_deletion_is_still_blamed_for_its_own_errors_beside_another_programs(faulty):
    faulty.write(PROJECT)
    result, _ = disturbed(faulty, "append", 1, ["spare.py"], [{"target": "lib.py", "delete": True}])
    assert "1 new error" in text_of(result) and "user.py:1" in text_of(result)
