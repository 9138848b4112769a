"""What release 0.1.0 stored still opens.

The archive holds a home and a workspace as that release left them, under `/srv`. It made five edits, was killed
half-way through a sixth, indexed two notes, and ran `trust`, `token add reader`, `setup claude` and `setup cursor`.
"""

import hashlib
import json
import re
import tarfile
from pathlib import Path

import msgspec
import pytest

from tests.edits.conftest import Yard
from tests.support.desk import Desk
from tests.support.gateway import Member, Served, audit_lines

WRITTEN_UNDER = "/srv/"


def relocated(value, base):
    if isinstance(value, dict):
        return {key: relocated(item, base) for key, item in value.items()}
    if isinstance(value, list):
        return [relocated(item, base) for item in value]
    return value.replace(WRITTEN_UNDER, f"{base}/") if isinstance(value, str) else value


@pytest.fixture(scope="module")
def desk():
    """Only the paths are changed, and the name of the folder that follows from the root's."""
    with Desk() as desk:
        with tarfile.open(Path(__file__).with_name("0.1.0.tar.gz")) as archive:
            archive.extractall(desk.base, filter="data")
        (stored,) = desk.state.glob("roots/*")
        stored.rename(stored.with_name(hashlib.blake2b(bytes(desk.root), digest_size=16).hexdigest()[:16]))
        for path in desk.state.rglob("*.json"):
            path.write_text(path.read_text().replace(WRITTEN_UNDER, f"{desk.base}/"))
        for path in desk.state.glob("roots/*/journal/*"):
            path.write_bytes(msgspec.msgpack.encode(relocated(msgspec.msgpack.decode(path.read_bytes()), desk.base)))
        desk.configure(json.loads((desk.state / "settings.json").read_text()))
        desk.old_audit_lines = audit_lines(desk)
        yield desk


@pytest.fixture(scope="module")
def yard(desk):
    return Yard(desk, desk.agent("--allow", "edit"))


def test_an_edit_that_was_cut_off_is_taken_back(yard):
    yard.agent.call("read", targets=["first.txt"])
    assert (yard.text("first.txt"), yard.text("second.txt")) == ("old\n", "old\n")
    assert not list(yard.root.glob(".deskmate-*"))


def test_the_journal_has_no_authors_and_is_undone_by_id(yard):
    listed = re.findall(r"(?m)^(e\d) by unknown at [\d :-]+: (.*)$", yard.refused("undo"))
    assert listed == [
        ("e3", "plans"),
        ("e2", "new/façade.txt, old/deep/list.txt, old/run.sh, 1 more file"),
        ("e1", "prices.txt, hours.txt"),
    ]
    assert "already been undone" in yard.refused("undo", id="e4")
    yard.edit({"target": "notes/Returns.md", "old": "receipt", "new": "box"})
    for number in ("e5", "e3", "e2", "e1"):
        yard.agent.call("undo", id=number)
    yard.agent.call("undo")
    found = yard.snapshot()
    assert "receipt" in yard.text("notes/Returns.md")
    assert [yard[name] for name in ("prices.txt", "hours.txt")] == [b"price = 1\n", b"caf\xe9 ouvert\r\n"]
    assert [yard.text(name) for name in ("stock.txt", "drafts/plan.txt")] == ["stock = 2\n", "plan\n"]
    assert (found["old/run.sh"], found["old/link"][1]) == ((0o100755, b"echo hi\n"), "deep/list.txt")
    assert not {"new", "plans"} & found.keys()


def test_the_notes_index(yard):
    assert "Refunds" in yard.agent.call("notes", op="search", query="five days #billing")
    assert "Refunds" in yard.agent.call("notes", op="backlinks", note="Returns")


def test_the_audit_log_is_carried_on(yard):
    yard.agent.call("read", targets=["prices.txt"])
    old, lines = yard.desk.old_audit_lines, audit_lines(yard.desk)
    assert len(old) > 10 and lines[: len(old)] == old
    old_edit = next(line for line in old if line.get("tool") == "edit")
    assert lines[-1]["v"] == old_edit["v"] and lines[-1].keys() >= old_edit.keys()


def test_a_token(desk):
    with Served(desk) as gateway:
        reader = Member(gateway.url, (desk.base / "token.txt").read_text().strip())
        assert "price" in reader.call("read", targets=["prices.txt"])
        assert "edit" not in reader.tools()


def test_trust(desk):
    assert "no longer trusted" in desk.run("trust", "--remove").stdout


def test_a_set_up_is_removed(desk):
    for client in ("claude", "cursor"):
        assert desk.run("setup", client, "--remove").returncode == 0
    assert (desk.home / ".claude.json").read_text() == '{\n    "theme":   "dark"\n}'
    assert not (desk.home / ".cursor").exists()
