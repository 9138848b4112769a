"""Edits that have landed, through the link's protocol."""

import json
import random

import psutil
import pytest

from tests.review.agents import replace
from tests.review.link import BarePlugin
from tests.support.agent import RpcError
from tests.support.desk import eventually, gone

TREES = "oak\n-\nelm\n-\nfir\n-\nyew\n"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@pytest.fixture
def desk(shared_desk):
    return shared_desk


def contents(desk, folder):
    paths = sorted((desk.root / folder).rglob("*"))
    return {path: (path.is_file() and path.read_bytes(), path.stat().st_mode) for path in paths}


def test_hunks_follow_typing_and_edits_to_one_place_are_one(desk, plugin, ann, bob):
    desk.write({"a.txt": TREES})
    plugin.open("a.txt")
    replace(ann, "a.txt", "elm", "ash")
    replace(bob, "a.txt", "ash", "box\nbay")
    replace(ann, "a.txt", "yew\n", "")
    plugin.type("a.txt", "mine\n" + plugin.text("a.txt"))
    eventually(lambda: [(h["start"], h["end"]) for h in plugin.hunks.get(plugin.uri("a.txt"), ())] == [(3, 5), (8, 8)])
    first = plugin.hunks[plugin.uri("a.txt")][0]
    assert (first["removed"], first["authors"]) == (["elm"], ["ann", "bob"])
    eventually(lambda: plugin.count == 2)
    assert plugin.decide("reject", "a.txt", 0) == "No hunk here"
    assert plugin.decide("reject", "a.txt", 4) == "Rejected 1 hunk in a.txt; 1 left"
    assert plugin.text("a.txt") == "mine\noak\n-\nelm\n-\nfir\n-\n"
    assert (desk.root / "a.txt").read_text() == "oak\n-\nbox\nbay\n-\nfir\n-\n"
    for agent in (ann, bob):
        assert "The user rejected your change to a.txt:4." in (answer := agent.call("context"))
        assert "-box\n-bay\n+elm" in answer
        assert "rejected" not in agent.call("context")
    assert plugin.decide("accept", "a.txt", 6) == "Accepted 1 hunk in a.txt; none left"
    eventually(lambda: (plugin.count, plugin.hunks[plugin.uri("a.txt")]) == (0, []))


def test_the_agent_learns_the_errors_that_a_rejection_caused(desk, plugin, ann):
    desk.write({"shop.py": "def total():\n    return 1\n", "till.py": "from shop import total\n\ntotal()\n"})
    ann.call("refactor", target="shop.py#total", rename="amount")
    assert "which caused 1 new error; 2 left" in plugin.decide("reject", "shop.py")
    assert "It caused 1 new error:\ntill.py:1 " in ann.call("read", targets=["till.py"])


def test_created_moved_and_deleted_files_come_back_byte_for_byte(desk, plugin, ann):
    desk.write({"f/legacy.txt": "café\r\nthé\r\n".encode("utf-16"), "f/gone/b.bin": b"\0\1", "f/dir/c.txt": TREES})
    desk.write({"f/old.txt": TREES, "f/run.txt": TREES})
    (desk.root / "f/run.txt").chmod(0o755)
    before = contents(desk, "f")
    replace(ann, "f/legacy.txt", "thé", "tea")
    replace(ann, "f/run.txt", "oak", "ash")
    ann.call("edit", edits=[{"target": "f/new/n.txt", "new": "one\n"}, {"target": "f/gone", "delete": True}])
    ann.call("edit", edits=[{"target": "f/run.txt", "delete": True}])
    replace(ann, "f/old.txt", "elm", "ash")
    for old, new in [("old.txt", "mid.txt"), ("mid.txt", "far/last.txt"), ("dir", "box"), ("box/c.txt", "c.txt")]:
        ann.call("refactor", target=f"f/{old}", move_to=f"f/{new}")
    assert plugin.listed() == [
        "f/box moved 0-0",
        "f/c.txt moved 0-0",
        "f/far/last.txt moved 0-0",
        "f/far/last.txt change 2-3",
        "f/gone/b.bin deleted 0-0",
        "f/legacy.txt change 1-2",
        "f/new/n.txt created 0-1",
        "f/run.txt deleted 0-0",
    ]
    assert plugin.decide("reject").endswith("; 1 left")  # the deleted file is back, with the hunk that it had
    assert plugin.decide("reject").endswith("; none left")
    assert contents(desk, "f") == before
    assert "f/new/n.txt (created)" in ann.call("context")


def test_a_new_file_keeps_the_users_lines(desk, plugin, ann):
    ann.call("edit", edits=[{"target": "n.txt", "new": "one\ntwo\n"}])
    desk.write({"n.txt": "one\nmine\ntwo\n"})
    assert plugin.listed() == ["n.txt created 0-3"]
    plugin.decide("reject", "n.txt", 1)
    assert ((desk.root / "n.txt").read_text(), plugin.listed()) == ("mine\n", [])


def test_a_rejection_that_cannot_be_made_says_why_and_stays(desk, plugin, ann):
    desk.write({"was.txt": TREES})
    ann.call("refactor", target="was.txt", move_to="is.txt")
    desk.write({"was.txt": "another\n"})
    with pytest.raises(RpcError, match=r"was\.txt already exists"):
        plugin.decide("reject")
    assert (plugin.listed(), "rejected" in ann.call("context")) == (["is.txt moved 0-0"], False)


def test_undo_and_commits_end_hunks(desk, plugin, ann):
    desk.write({"u.txt": TREES, "v.txt": TREES, "w.txt": TREES})
    desk.commit()
    replace(ann, "u.txt", "oak", "ash")
    ann.call("undo")
    assert plugin.listed() == []
    replace(ann, "u.txt", "oak", "ash")
    ann.call("edit", edits=[{"target": "made.txt", "new": "x\n"}, {"target": "w.txt", "delete": True}])
    ann.call("refactor", target="v.txt", move_to="v2.txt")
    desk.git("add", "-A")
    replace(ann, "u.txt", "yew", "box")
    eventually(lambda: plugin.count == 5)
    desk.git("commit", "-qm", "some")
    eventually(lambda: plugin.count == 1)
    assert plugin.listed() == ["u.txt change 6-7"]


def test_an_edit_that_wipes_out_uncommitted_work_is_no_commit(desk, plugin, ann):
    desk.write({"k.txt": TREES})
    desk.commit()
    desk.write({"k.txt": TREES + "mine\n"})
    replace(ann, "k.txt", "mine\n", "")
    desk.git("commit", "--allow-empty", "-qm", "other")
    plugin.decide("reject")
    assert (desk.root / "k.txt").read_text() == TREES + "mine\n"


def test_a_commit_ends_only_the_hunks_that_it_changed(desk, plugin, ann):
    desk.write({"p.txt": TREES})
    desk.commit()
    desk.write({"p.txt": TREES.replace("yew", "staged")})
    desk.git("add", "p.txt")
    desk.write({"p.txt": (mine := TREES.replace("yew", "staged").replace("oak", "mine"))})
    replace(ann, "p.txt", "mine", "ash")
    desk.git("commit", "-qm", "another line")
    plugin.decide("reject", "p.txt")
    assert (desk.root / "p.txt").read_text() == mine


def test_hunks_come_back_from_a_stash_but_not_from_another_branchs_commit(desk, ann):
    desk.write({"g.txt": TREES})
    desk.commit()
    replace(ann, "g.txt", "oak", "ash")

    def after(*commands):
        for command in commands:
            desk.git(*command.split())
        return desk.run("review").stdout.splitlines()[-1]

    assert after("stash") == "nothing to review"
    assert after("stash pop") == "1 hunk in 1 file to review"
    assert after("switch -c side", "commit -am ash", "switch main") == "nothing to review"
    assert after("switch side") == "nothing to review"


def test_a_rejection_that_is_dropped_with_its_buffer_is_a_hunk_again(desk, plugin, ann):
    desk.write({"q.txt": TREES})
    replace(ann, "q.txt", "elm", "ash")
    plugin.type("q.txt", "mine\n" + TREES.replace("elm", "ash"))
    assert plugin.decide("reject", "q.txt").endswith("none left")
    plugin.open("q.txt")
    assert plugin.listed() == ["q.txt change 2-3"]
    assert "rejection was undone, so your change to q.txt:3 is back" in ann.call("context")


def test_a_rejection_on_disk_can_be_undone_but_new_typing_there_is_the_users(desk, plugin, ann):
    desk.write({"b.txt": TREES})
    replace(ann, "b.txt", "elm\n-\nfir\n-\n", "")
    edited, (hunk,) = (desk.root / "b.txt").read_text(), plugin.listed()
    plugin.decide("reject", "b.txt")
    plugin.type("b.txt", edited)
    assert plugin.listed() == [hunk]
    plugin.save("b.txt")
    plugin.decide("reject", "b.txt")
    plugin.type("b.txt", edited.replace("yew", "mine\nyew"))
    assert plugin.listed() == []
    plugin.save("b.txt")
    assert plugin.listed() == []


def test_created_moved_and_deleted_files_come_back_from_a_stash(desk, plugin, ann):
    desk.write({"t/old.txt": TREES, "t/gone.txt": TREES})
    desk.commit()
    before = contents(desk, "t")
    made = [{"target": "t/new/n.txt", "new": "one\n"}, {"target": "t/new/empty.txt", "new": ""}]
    ann.call("edit", edits=[*made, {"target": "t/gone.txt", "delete": True}])
    replace(ann, "t/old.txt", "elm", "ash")
    ann.call("refactor", target="t/old.txt", move_to="t/moved.txt")
    assert len(listed := plugin.listed()) == 5
    desk.git("stash", "-u")
    assert plugin.listed() == []
    desk.write({"t/new/n.txt": "one\nmine\n"})
    assert plugin.listed() == []
    (desk.root / "t/new/n.txt").unlink()
    desk.git("stash", "pop")
    assert plugin.listed() == listed
    plugin.decide("reject")
    assert contents(desk, "t") == before


def test_an_agent_with_no_handshake_is_known_by_its_name(desk, plugin):
    about = {"protocolVersion": "2026-07-28", "clientCapabilities": {}, "clientInfo": {"name": "cy", "version": "1"}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in about.items()}
    arguments = {"edits": [{"target": "cy.txt", "new": "x\n"}]}
    desk.bridge("--allow", "edit").request("tools/call", name="edit", arguments=arguments, _meta=meta)
    assert [hunk["authors"] for hunk in plugin.ask("deskmate/review")["hunks"]] == [["cy"]]


def test_what_happened_with_no_editor_is_replayed_in_order(desk, ann):
    desk.write({"r.txt": TREES})
    desk.commit()
    replace(ann, "r.txt", "oak", "ash")
    replace(ann, "r.txt", "yew", "box")
    desk.commit()
    desk.write({"r.txt": "mine\n" + (desk.root / "r.txt").read_text()})
    replace(ann, "r.txt", "ash", "bay\x1b[2K")
    printed = desk.run("review").stdout
    assert printed == "r.txt:2  +1 -1  by ann\n-ash\n+bay\\x1b[2K\n\n1 hunk in 1 file to review\n"
    desk.commit()
    assert desk.run("review").stdout == "nothing to review\n"


def test_the_terminal_and_the_agent_see_no_secret_and_no_denied_file(desk, plugin, ann):
    desk.write({"s.txt": f"key {TOKEN}\n", "d.txt": TREES})
    replace(ann, "s.txt", "key", "token")
    replace(ann, "d.txt", "oak", "ash")
    desk.configure({"mcp.deniedPaths": ["d.txt"]})
    (hunk,) = json.loads(desk.run("review", "--json").stdout)["hunks"]
    assert (hunk["path"], TOKEN in str(hunk)) == ("s.txt", False)
    plugin.decide("reject")
    assert (desk.root / "s.txt").read_text() == f"key {TOKEN}\n"
    assert "rejected" in (answer := ann.call("context"))
    assert TOKEN not in answer
    desk.configure({"review.mode": "off"})
    assert (desk.run("review").stdout, plugin.listed()) == ('review.mode is "off"\n', [])


def test_a_native_edit_is_reviewed_and_its_hook_is_told(desk, plugin):
    def hook(name):
        event = {"hook_event_name": name, "session_id": "s", "cwd": str(desk.root), "tool_name": "Write"}
        return desk.run(
            "hook", stdin=json.dumps(event | {"tool_input": {"file_path": str(desk.root / "h.txt")}})
        ).stdout

    desk.write({"h.txt": TREES})
    hook("PreToolUse")
    desk.write({"h.txt": TREES.replace("elm", "ash")})
    hook("PostToolUse")
    plugin.decide("reject", "h.txt", 2)
    assert (desk.root / "h.txt").read_text() == TREES
    assert "The user rejected your change to h.txt:3" in hook("PostToolUse")
    desk.configure({"review.mode": "before"})
    assert "Use deskmate's `edit`" in hook("PreToolUse")


def test_a_killed_server_keeps_hunks_verdicts_and_notes(desk, plugin, ann):
    desk.write({"z.txt": TREES})
    plugin.type("z.txt", TREES + "mine\n")
    for tree in ("oak", "elm", "fir"):
        replace(ann, "z.txt", tree, tree.upper())
    plugin.decide("accept", "z.txt", 0)
    plugin.decide("reject", "z.txt", 2)
    psutil.Process(pid := desk.status()["pid"]).kill()
    eventually(lambda: gone(pid) and plugin.count == 0 and plugin.hunks[plugin.uri("z.txt")] == [])
    plugin.type("z.txt", "first\n" + plugin.text("z.txt"))
    assert desk.run("start").returncode == 0
    eventually(lambda: plugin.count == 1)
    assert plugin.listed() == ["z.txt change 5-6"]
    assert "The user rejected your change to z.txt:3" in ann.call("context")


def test_random_sessions_end_with_just_the_users_typing(desk, plugin, ann, bob):
    chance = random.Random(20)
    for round_, verb in enumerate(["reject", "accept", "reject"]):
        name = f"random{round_}.txt"
        shown = [f"line {number};\n" for number in range(8)]
        accepted = list(shown)
        desk.write({name: "-\n".join(shown)})
        plugin.open(name)
        for step in range(14):
            place, move = chance.randrange(8), chance.choice("eeettars")
            if move == "e":
                old, shown[place] = shown[place], f"agent {step};\n"
                replace(chance.choice([ann, bob]), name, old, shown[place])
            elif move == "t" and shown[place] == accepted[place]:
                shown[place] = accepted[place] = f"user {step};\n"
                plugin.type(name, "-\n".join(shown))
            elif move == "a":
                plugin.decide("accept", name, 2 * place)
                accepted[place] = shown[place]
            elif move == "r":
                plugin.decide("reject", name, 2 * place)
                shown[place] = accepted[place]
            elif move == "s":
                plugin.save(name)
            assert plugin.listed() == [
                f"{name} change {2 * n}-{2 * n + 1}" for n in range(8) if shown[n] != accepted[n]
            ]
        plugin.decide(verb)
        assert plugin.text(name) == "-\n".join(accepted if verb == "reject" else shown)


def test_two_roots_are_one_review(desk, ann):
    other = desk.base / "other"
    other.mkdir()
    desk.git("init", "-q", cwd=other)
    with BarePlugin(desk, desk.root, other) as plugin:
        desk.run("call", "--allow", "edit", "edit", '{"edits": [{"target": "o.txt", "new": "x"}]}', cwd=other)
        ann.call("edit", edits=[{"target": "here.txt", "new": "x\n"}])
        eventually(lambda: plugin.count == 2)
        assert plugin.ask("deskmate/reject", all=True)["count"] == 2
    assert not (other / "o.txt").exists()
    assert not (desk.root / "here.txt").exists()
    desk.run("stop", cwd=other)
