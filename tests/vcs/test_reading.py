import os
import subprocess

import pytest

from tests.vcs.conftest import SHOP


def test_status_gives_the_upstream_and_stashes(repo):
    repo.git("switch", "-qc", "work", "--track", "main")
    repo.git("commit", "-qm", "Ahead", "--allow-empty")
    repo.write({"a.py": "a = 2\n"})
    repo.git("stash")
    assert repo.ask("status").endswith("upstream main: ahead 1, behind 0\n1 stash\nclean: no changes")
    branches = repo.ask("branches")
    assert "* work" in branches and "[main: ahead 1]" in branches and "stash@{0}: WIP on work" in branches


def test_what_would_be_ignored_or_misread_is_refused(repo):
    for arguments, cause in [
        ({"op": "diff", "paths": ["shop.pyy"]}, "no such file"),
        ({"op": "status", "paths": ["*.py"]}, "not globs"),
        ({"op": "diff", "revision": "mian"}, "Did you mean main?"),
        ({"op": "diff", "revision": "main..HEAD", "staged": True}, "no range"),
        ({"op": "status", "revision": "main"}, "takes no revision"),
        ({"op": "show", "revision": "main..HEAD"}, "one commit"),
        ({"op": "show", "revision": "HEAD:gone.py"}, "is not in commit"),
        ({"op": "show", "revision": "HEAD@{0}~9"}, "names no commit"),
        ({"op": "blame"}, "needs a target"),
        ({"op": "blame", "target": "a.py:99"}, "no line 99"),
        ({"op": "log", "revision": "HEAD\nmain"}, "one line"),
        ({"op": "log", "paths": ["../elsewhere"]}, "outside the workspace"),
    ]:
        assert cause in repo.client.refusal("git", **arguments)


def test_an_empty_diff_points_to_the_other_changes(repo):
    repo.write({"a.py": "a = 2\n", "b.py": ""})
    repo.git("add", "a.py")
    assert repo.ask("diff") == "unstaged: no differences\nstaged: a.py\nuntracked: b.py"


def test_a_file_that_was_only_touched_is_no_change(repo):
    repo.write({"logo.bin": b"\0\1\2", "other.bin": b"\0\1"})
    repo.commit()
    for name in ("logo.bin", "a.py"):
        os.utime(repo.root / name, (1, 1))
    repo.write({"other.bin": b"\0\2"})
    (repo.root / "shop.py").chmod(0o755)
    expected = "2 files, +0 -0\n  modified: other.bin  [binary]\n  modified: shop.py  [mode 644 to 755]"
    assert repo.ask("diff").endswith(expected) and repo.ask("diff", revision="HEAD").endswith(expected)


def test_a_name_that_cannot_stand_on_a_line_is_quoted_and_can_be_passed_back(repo):
    repo.write({"two\nlines": "a\n", os.fsdecode(b"cr\xe8me"): "b\n"})
    for quoted, line in (('"two\\nlines"', "+a"), ('"cr\\350me"', "+b")):
        assert f"  new: {quoted}" in repo.ask("status")
        repo.change("add", paths=[quoted])
        assert repo.ask("diff", staged=True, paths=[quoted]).endswith(line)


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("shift_jis", "\n"), ("utf-8", "\r")],
)
def test_text_as_people_save_it(repo, encoding, ending):
    lines = ["上の行はそのままです。", "これは古い文章です。", "下の行もそのままです。", ""]
    repo.write({"memo.txt": ending.join(lines).encode(encoding)})
    repo.commit("First")
    lines[1] = "これは新しい文章です。"
    repo.write({"memo.txt": ending.join(lines).encode(encoding)})
    diff = "memo.txt  +1 -1\n--- a/memo.txt\n+++ b/memo.txt\n"
    hunk = " 上の行はそのままです。\n-これは古い文章です。\n+これは新しい文章です。\n 下の行もそのままです。"
    assert diff in repo.ask("diff") and hunk in repo.ask("diff")
    repo.git("restore", "memo.txt")
    repo.change("apply", patch=f"--- a/memo.txt\n+++ b/memo.txt\n@@ -1,3 +1,3 @@\n{hunk}")
    assert (repo.root / "memo.txt").read_bytes() == ending.join(lines).encode(encoding)
    assert "First\n1\t上の行はそのままです。\nnot committed\n2\t" in repo.ask("blame", target="memo.txt")
    repo.commit("Second")
    assert hunk in repo.ask("show")
    assert "2\tこれは古い文章です。" in repo.ask("show", revision="HEAD~:memo.txt")
    assert "Second\n2\t" in repo.ask("blame", target="memo.txt:2")


def test_log_and_blame_follow_a_symbol_past_uncommitted_lines_and_a_rename(repo):
    repo.write({"shop.py": SHOP.replace("sum(prices)", "round(sum(prices))")})
    repo.commit("Round the total")
    repo.write({"shop.py": SHOP.replace("sum(prices)", "round(sum(prices))").replace("True", "False")})
    repo.commit("Close the till")
    repo.git("mv", "shop.py", "store.py")
    repo.commit("Rename")
    repo.write({"store.py": "import os\n" * 4 + (repo.root / "store.py").read_text() + "def fresh(): ...\n"})
    log = repo.ask("log", target="Till.total")
    assert log.startswith("2 commits") and "Round the total" in log and "Close" not in log
    assert repo.ask("log", target="store.py#fresh").startswith("0 commits")
    assert repo.ask("log", paths=["store.py"]).startswith("4 commits")
    blame = repo.ask("blame", target="Till.total")
    assert blame.startswith("store.py:6-8\n") and "Round the total\n7\t        amount = round(" in blame
    assert repo.ask("show", target="Till.open").endswith("6\t    def open(self):\n7\t        return False")
    assert "3\t        amount = sum(prices)" in repo.ask("blame", revision=repo.start, paths=["shop.py"])


def test_show_gives_a_file_at_a_revision_or_in_the_index(repo):
    repo.write({"a.py": "a = 2\n", "sub/b:c.py": "b = 1\n"})
    repo.commit()
    repo.write({"a.py": "a = 3\n"})
    repo.git("add", "a.py")
    assert repo.ask("show", revision="HEAD~1:a.py").endswith("1\ta = 1")
    repo.git("tag", "-am", "One", "v1", "HEAD~1")
    assert repo.ask("show", revision="v1:a.py").endswith("1\ta = 1")
    assert repo.ask("show", revision=":a.py").endswith("1\ta = 3")
    assert repo.ask("show", revision="HEAD:sub/b:c.py").endswith("1\tb = 1")
    assert repo.ask("show", revision="HEAD:sub") == "sub/ at HEAD (1 entry)\nsub/b:c.py"
    assert repo.ask("show", revision="HEAD", paths=["notes.txt"]).endswith("3\tthree")


def test_a_long_log_is_paged_with_its_true_total(repo):
    commit = "commit refs/heads/main\ncommitter T <t@example.com> {0} +0000\ndata <<END\nStep {0}\nEND\n"
    stream = commit.format(1) + f"from {repo.start}\n" + "".join(map(commit.format, range(2, 2101)))
    subprocess.run(["git", "fast-import", "--quiet"], input=stream.encode(), cwd=repo.root, env=repo.env, check=True)
    first = repo.ask("log")
    assert first.startswith("2101 commits in HEAD\n") and len(first) < 8200 and "of 2101; go on with offset=" in first
    assert repo.ask("log", offset=2099).endswith("Open the shop\n(2100-2101 of 2101; that is all)")
    assert repo.ask("log", revision="HEAD~2..HEAD").startswith("2 commits")


def test_a_submodule_is_part_of_the_workspace(parent):
    parent.write({"lib/lib.py": "x = 2\n"})
    assert "  modified: lib/lib.py  [in submodule lib]" in parent.ask("status")
    assert "+x = 2" in parent.ask("diff") and "+x = 2" in parent.client.call("changes")
    assert "Start the library" in parent.ask("log", paths=["lib/lib.py"])
    assert "different repositories" in parent.client.refusal("git", op="diff", paths=["a.py", "lib/lib.py"])
    parent.change("commit", message="Bump", paths=["lib/lib.py"])
    assert "Bump\n1\tx = 2" in parent.ask("blame", target="lib/lib.py")
    assert "modified: lib  +1 -1  [submodule]" in parent.ask("diff")
    parent.change("add", paths=["lib"])
    assert parent.staged() == ["lib"]


def test_a_nested_worktree_is_left_out(repo):
    repo.git("worktree", "add", "-q", "-b", "fix", ".trees/fix")
    assert repo.ask("status").endswith("clean: no changes")
    repo.change("add", paths=["."])
    assert repo.staged() == []
    assert repo.ask("log", paths=[".trees/fix/a.py"]).startswith("1 commit in HEAD that changed .trees/fix/a.py")
    repo.git("worktree", "remove", ".trees/fix")


def test_a_partial_clone_is_not_filled_in(repo):
    repo.write({"a.py": "a = 2\n"})
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.base / "partial"
    repo.git("clone", "-q", "--filter=blob:none", repo.root.as_uri(), str(clone))
    repo.git("config", "remote.origin.uploadpack", str(repo.program("pack", f"touch {clone}/ran")), cwd=clone)
    assert "partial clone" in repo.agent(cwd=clone).refusal("git", op="show")
    assert not (clone / "ran").exists()


def test_an_ascii_locale_loses_no_text(desk):
    desk.write({"a.txt": ""})
    desk.commit("Señal")
    assert "Señal" in desk.run("call", "git", "op=log", env={"LC_ALL": "C", "PYTHONUTF8": "0"}).stdout
    assert "Señal" in desk.agent().call("git", op="log")


def test_a_symbol_is_found_in_a_revision_from_before_its_file_was_renamed(repo):
    repo.git("switch", "-qc", "work")
    repo.git("mv", "shop.py", "store.py")
    repo.commit("Rename")
    assert "Open the shop" in repo.ask("log", target="Till.total", revision="main")
    assert repo.ask("blame", target="Till.total", revision="main").startswith("shop.py:2-4 at main")
    assert repo.ask("show", target="Till.total", revision="main").startswith("shop.py at main, lines 2-4")
    repo.write({"store.py": SHOP + "def fresh(): ...\n"})
    assert "does not have these lines" in repo.ask("log", target="fresh")


def test_a_misspelt_path_has_no_empty_history(repo):
    assert "no such file" in repo.client.refusal("git", op="log", paths=["shop.pyy"])
    repo.git("rm", "-q", "a.py")
    repo.commit("Drop a")
    assert repo.ask("log", paths=["a.py"], revision="HEAD..HEAD").startswith("0 commits")


def test_history_that_is_not_the_workspaces_whole_says_so(parent):
    assert "lib is a repository of its own" in parent.ask("diff", revision="main...HEAD", paths=["lib/lib.py"])
    (parent.common / "shallow").write_text(parent.head() + "\n")
    try:
        assert "shallow clone" in parent.ask("blame", target="a.py") and "shallow clone" in parent.ask("show")
    finally:
        (parent.common / "shallow").unlink()


def test_an_intent_to_add_is_not_staged(repo):
    repo.write({"b.txt": "b\n"})
    repo.git("add", "-N", "b.txt")
    assert repo.ask("diff", staged=True) == "staged: no differences\nunstaged: b.txt"


def test_a_change_of_line_ends_is_named(repo):
    repo.write({"notes.txt": "one\r\ntwo\r\nthree\r\n"})
    assert repo.ask("diff").endswith("+three\n(line ends change from LF to CRLF)")


def test_refusals_during_a_conflict_name_it(repo):
    repo.conflict("notes.txt", "ours\n", "theirs\n")
    assert "during a conflict" in repo.declined("stash")
    assert "MERGE_HEAD:path" in repo.client.refusal("git", op="show", revision=":3:notes.txt")
    assert repo.ask("show", revision="MERGE_HEAD:notes.txt").endswith("1\ttheirs")
