"""With a real editor that holds unsaved text."""

import pytest

from tests.support.editors import Editor
from tests.vcs.conftest import SHOP


@pytest.fixture
def editor(repo):
    """On a branch that changed shop.py, with a line typed in `Till.open`."""
    repo.git("switch", "-qc", "work")
    repo.write({"shop.py": SHOP.replace("sum(prices)", "max(prices)")})
    repo.commit("Take the dearest")
    with Editor(repo, "nvim", "shop.py") as editor:
        editor.type("7G0C        return typed<Esc>")
        yield editor
    repo.ask("status")


def test_one_call_gives_all_of_the_branch_and_none_of_the_base(repo, editor):
    moved = repo.git("commit-tree", "-p", "main", "-m", "Their work", "4b825dc642cb6eb9a060e54bf8d69288fbee4904")
    repo.git("update-ref", "refs/heads/main", moved.strip())
    repo.write({"a.py": "a = 'staged'\n", "notes.txt": "one\ntwo\nunstaged\n", "new.py": "def fresh(): ...\n"})
    repo.git("add", "a.py")
    answer = repo.client.call("changes")
    assert "the base has 1 newer commit" in answer and "Their work" not in answer and ".gitignore" not in answer
    assert "1 commit:" in answer and "Take the dearest" in answer
    assert "  shop.py: Till.total (changed), Till.open (changed)\n  new.py: fresh (added)\n" in answer
    assert "shop.py:7 error:" in answer
    parts = dict(part.split(":\n", 1) for part in answer.split("\ndiff, ")[1:])
    assert {title: [line for line in diff.split("\n")[2:] if line[:1] == "+"] for title, diff in parts.items()} == {
        "committed": ["+        amount = max(prices)"],
        "staged": ["+a = 'staged'"],
        "unstaged": ["+unstaged"],
        "untracked": ["+def fresh(): ..."],
        "unsaved in the editor": ["+        return typed"],
    }
    assert repo.ask("status").endswith("unsaved in the editor (1):\n  shop.py")
    assert "+        return typed" in repo.ask("diff")
    assert "not committed\n7\t        return typed" in repo.ask("blame", target="Till.open")


def test_writes_respect_the_buffer(repo, editor):
    assert "unsaved changes" in repo.declined("switch", name="main")
    assert repo.git("branch", "--show-current") == "work\n"
    repo.write({"a.py": "a = 2\n"})
    editor.command("split a.py")
    assert "unsaved text is not included: shop.py" in repo.change("add", paths=["."])
    repo.change("stash")
    assert editor.lines("a.py") == ["a = 1"]

    saved = (repo.root / "shop.py").read_text()
    patch = "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-class Till:\n+class Till(object):\n"
    assert "unsaved" in repo.change("apply", patch=patch)
    assert editor.lines("shop.py")[0::6] == ["class Till(object):", "        return typed"]
    assert (repo.root / "shop.py").read_text() == saved
    repo.client.call("undo")
    assert editor.lines("shop.py")[0::6] == ["class Till:", "        return typed"]

    repo.write({"shop.py": saved + "# on disk\n"})
    assert "unsaved changes" in repo.declined("stash")
    repo.git("stash")
    assert "unsaved changes" in repo.declined("unstash")
