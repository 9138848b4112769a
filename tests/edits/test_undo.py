import os
import re
import sys

from deskmate.documents import journal
from tests.support.systems import HAS_SYMLINKS


def change(yard, name, old, new):
    return re.match(r"edit (e\d+)", yard.edit({"target": name, "old": old, "new": new}))[1]


def test_undo_walks_back_and_an_undo_can_be_undone(yard):
    yard.write({"f.txt": "1"})
    first, second = change(yard, "f.txt", "1", "2"), change(yard, "f.txt", "2", "3")
    assert "changed since" in yard.refused("undo", id=first)
    assert yard.agent.call("undo").startswith(f"undid {second} ")
    undo = re.match(rf"undid {first} \(as (e\d+)\)", yard.agent.call("undo"))[1]
    assert yard.text("f.txt") == "1"
    assert "already been undone" in yard.refused("undo", id=first)
    yard.agent.call("undo", id=undo)
    assert yard.text("f.txt") == "2"
    assert "no edit e99999" in yard.refused("undo", id="e99999")


def test_undo_refuses_whole_rather_than_overwrite_later_work(yard):
    yard.write({"a.txt": "a", "gone.txt": "old"})
    yard.edit(
        {"target": "a.txt", "old": "a", "new": "b"},
        {"target": "gone.txt", "delete": True},
        {"target": "made/new.txt", "new": "new"},
    )
    yard.write({"gone.txt": "later"})
    assert "gone.txt has changed since" in yard.refused("undo")
    (yard.root / "gone.txt").unlink()
    yard.write({"made/new.txt": "later"})
    assert "new.txt has changed since" in yard.refused("undo")
    yard.write({"made/new.txt": "new", "made/theirs.txt": "theirs"})
    yard.agent.call("undo")
    assert set(yard.snapshot()) == {"a.txt", "gone.txt", "made", "made/theirs.txt"}


def test_a_deleted_folder_comes_back_after_a_restart(own_yard):
    yard = own_yard
    yard.write({"d/run.sh": "true", "d/deep/image.bin": bytes(range(256))})
    if sys.platform == "linux":  # elsewhere names are Unicode
        yard.write({os.fsdecode(b"d/caf\xe9"): "x"})
    (yard.root / "d/empty").mkdir(0o700)
    if HAS_SYMLINKS:
        (yard.root / "d/out").symlink_to("../../elsewhere")
    (yard.root / "d/run.sh").chmod(0o755)
    before = yard.snapshot()
    yard.edit({"target": "d", "delete": True})
    assert yard.snapshot() == {}
    yard.desk.run("stop")
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_the_journal_is_bounded(own_yard):
    yard = own_yard
    yard.write({"f.txt": "0"})
    first = change(yard, "f.txt", "0", "1")
    (record,) = yard.desk.state.glob("roots/*/journal/*")
    yard.desk.run("stop")
    for number in range(2, journal.COUNT_LIMIT + 1):
        os.link(record, record.with_name(f"{number}.0.done"))
    change(yard, "f.txt", "1", "2")
    assert len(list(record.parent.iterdir())) == journal.COUNT_LIMIT
    assert "no edit" in yard.refused("undo", id=first)
    with open(yard.root / "huge.bin", "wb") as file:
        file.truncate(65 << 20)
    assert "64 MiB" in yard.agent.refusal("edit", edits=[{"target": "huge.bin", "delete": True}])


def test_what_was_accepted_can_be_undone(yard):
    names = [f"big{number}.txt" for number in range(7)]
    yard.write(dict.fromkeys(names, "old\n" + ("x" * 4999 + "\n") * 1000))
    before = yard.snapshot()
    yard.edit(*({"target": f"{name}:1", "old": "old", "new": "new"} for name in names))
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_what_an_edit_adds_counts_against_its_limit(yard):
    names = [f"small{number}.txt" for number in range(10)]
    yard.write(dict.fromkeys(names, "x\n" * 100))
    edits = ({"target": name, "old": "x", "new": "y" * 70_000, "all": True} for name in names)
    assert "64 MiB" in yard.refused_edit(*edits)


def test_undo_passes_over_files_that_are_already_as_they_were(yard):
    yard.write({"a.txt": "a", "b.txt": "b", "gone.txt": "old"})
    before = yard.snapshot()
    yard.edit(
        {"target": "a.txt", "old": "a", "new": "A"},
        {"target": "b.txt", "old": "b", "new": "B"},
        {"target": "gone.txt", "delete": True},
        {"target": "new.txt", "new": "new"},
    )
    yard.write({"a.txt": "a", "gone.txt": "old"})
    (yard.root / "new.txt").unlink()
    answer = yard.agent.call("undo")
    assert yard.snapshot() == before
    assert "1 file" in answer and "left alone: gone.txt, new.txt, a.txt" in answer
