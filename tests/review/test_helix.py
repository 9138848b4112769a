"""The review in an editor with standard LSP alone."""

import tomllib

from tests.review.agents import begin_replace, named_agent, replace
from tests.review.helix import Helix
from tests.support.agent import PATIENCE, text_of
from tests.support.answers import read
from tests.support.desk import eventually
from tests.support.programs import need

SHOP = "def total(prices):\n    return sum(prices)\n\n\ndef tax():\n    return 20\n"
TILL = "from shop import total\n\nprint(total([1]))\n"


def test_two_agents_edit_three_files_and_the_user_reviews_over_a_restart(desk):
    desk.write({"shop.py": SHOP, "till.py": TILL, "notes.txt": "old\n"})
    desk.commit()
    ann, bob = named_agent(desk, "ann"), named_agent(desk, "bob")
    with Helix(desk, "shop.py") as helix:
        eventually(lambda: "shop.py" in ann.call("context").partition("editor: helix")[2], PATIENCE)
        ann.call("refactor", target="shop.py#total", rename="amount")
        replace(bob, "shop.py", "20", "21")
        replace(bob, "notes.txt", "old", "new")
        helix.sees("def amount(prices):", "ann: +1 -1", "return 21", "bob: +1 -1")

        helix.type("3Go# mine")
        eventually(lambda: "# mine" in read(ann, "shop.py")[1])
        assert "[unsaved]" in read(ann, "shop.py")[0]  # and no conflict
        assert desk.run("restart").returncode == 0
        assert "shop.py:6  +1 -1  by bob" not in (listed := desk.run("review").stdout)
        assert "shop.py:7  +1 -1  by bob" in listed
        helix.sees("ann: +1 -1", "bob: +1 -1")

        helix.keys("gg")
        helix.act("Reject this hunk")
        helix.sees("def total(prices):", "which caused 1 new error; 4 left", without=["ann: +1 -1"])
        helix.act("Accept all 4 hunks in 3 files")
        helix.sees("none left", without=["bob: +1 -1"])
        helix.keys(":write!\r")
        expected = SHOP.replace("20", "21").replace("\n\n\n", "\n\n# mine\n\n")
        eventually(lambda: (desk.root / "shop.py").read_text() == expected)

    assert [(desk.root / name).read_text() for name in ("till.py", "notes.txt")] == [
        TILL.replace("total", "amount"),
        "new\n",
    ]
    answer = ann.call("context")
    assert "The user rejected your change to shop.py:1" in answer
    assert "It caused 1 new error:\ntill.py:1" in answer
    assert "rejected" not in bob.call("context")


def test_before_with_accept_change_reject_and_cancel(desk):
    desk.write({"shop.py": SHOP})
    desk.configure({"review.mode": "before"})
    ann = named_agent(desk, "ann")

    def propose(old, new):
        call = begin_replace(ann, "shop.py", old, new)
        helix.sees("ann proposes +1 -1", f"+    return {new}")
        return call

    with Helix(desk, "shop.py") as helix:
        eventually(lambda: "shop.py" in ann.call("context").partition("editor: helix")[2], PATIENCE)
        call = propose("20", "21")
        helix.act("Accept the edit")
        assert "+    return 21" in text_of(call.result(PATIENCE))
        helix.sees(without=["ann proposes", "return 20"])

        call = propose("21", "22")
        helix.act("Reject the edit")
        assert "The user rejected this edit" in text_of(call.result(PATIENCE))

        ann.notify("notifications/cancelled", requestId=propose("21", "23").id)
        helix.sees("the agent cancelled it", without=["ann proposes"])

        call = propose("21", "24")
        helix.act("Change the text")
        helix.sees("proposed-", "change this copy")
        helix.type("6GA + 1")
        helix.act("Accept the edit")
        assert "-    return 24\n+    return 24 + 1" in text_of(call.result(PATIENCE))
        assert (desk.root / "shop.py").read_text() == SHOP.replace("20", "24 + 1")
        assert "proposed-" not in ann.call("context")

        helix.open("shop.py")
        call = begin_replace(ann, "shop.py", "24 + 1", "25")
        helix.sees("ann proposes")
        helix.keys(":quit-all!\r")
        assert "editor left" in text_of(call.result(PATIENCE))


def test_both_sides_are_told_of_a_file_that_has_moved(desk):
    desk.write({"a.md": "oak\n"})
    ann = named_agent(desk, "ann")
    with Helix(desk, "a.md") as helix:
        eventually(lambda: "a.md" in ann.call("context").partition("editor: helix")[2], PATIENCE)
        assert "helix still shows a.md as it was" in ann.call("refactor", target="a.md", move_to="far/b.md")
        helix.sees("a.md has moved to far/b.md; close it")
        helix.act("Reject the hunk in far/b.md")
        helix.sees("none left")
    assert [path.name for path in desk.root.glob("[!.]*")] == ["a.md"]


def test_the_printed_lists_keep_the_users_language_servers_and_helixs_own(desk):
    need("hx")
    own = (
        '[[language]]\nname = "python"\nlanguage-servers = [{ name = "ruff", only-features = ["format"] }, "pyright"]\n'
    )
    (folder := desk.home / ".config" / "helix").mkdir(parents=True)
    (folder / "languages.toml").write_text(own + '[[language]]\nname = "zig"\nauto-format = true\n')
    lists = {
        each["name"]: each["language-servers"] for each in tomllib.loads(desk.run("setup", "helix").stdout)["language"]
    }
    assert lists["python"] == [{"name": "ruff", "only-features": ["format"]}, "pyright", "deskmate"]
    assert (lists["zig"], lists["rust"]) == (["zls", "deskmate"], ["rust-analyzer", "deskmate"])
