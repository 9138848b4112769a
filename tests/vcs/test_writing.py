import difflib

from hypothesis import given
from hypothesis import strategies as st

from deskmate.text.edits import apply_edits
from deskmate.text.positions import Text
from deskmate.vcs.patches import edits_for, parse_patch
from tests.support.agent import PATIENCE
from tests.support.desk import eventually, gone
from tests.vcs.conftest import SHOP


def test_it_needs_the_commit_group(repo):
    assert "git_write" not in repo.agent("--allow", "edit").tools()
    assert "no `name`" in repo.declined("commit", message="x", name="elsewhere")
    assert "needs `paths`" in repo.declined("add")


def test_branch_and_switch(repo):
    assert "created branch fix/a" in repo.change("branch", name="fix/a")
    assert "already exists" in repo.declined("branch", name="fix/a")
    assert "branch's name" in repo.declined("branch", name="two words")
    assert "fix/a" in repo.declined("switch", name="fix/b")
    repo.change("switch", name="fix/a")
    repo.write({"a.py": "a = 2\n"})
    repo.change("commit", message="Two", paths=["a.py"])
    repo.write({"a.py": "a = 3\n"})
    assert "would be overwritten" in repo.declined("switch", name="main")
    repo.git("restore", "a.py")
    repo.change("switch", name="main")
    assert repo.client.call("read", targets=["a.py"]).endswith("a = 1")


def test_a_stash_comes_back_as_it_was(repo):
    repo.git("mv", "notes.txt", "renamed.txt")
    repo.write({"a.py": "a = 2\n", "new.py": "n = 1\n"})
    before = repo.git("status", "--porcelain")
    repo.change("stash", message="--all of it")
    assert repo.git("status", "--porcelain") == "?? new.py\n"
    assert "nothing to stash" in repo.declined("stash")
    repo.change("stash", paths=["new.py"])
    assert "stash@{1}" in repo.declined("unstash", name="7")
    repo.change("unstash", name="--all of it")
    repo.change("unstash")
    assert repo.git("status", "--porcelain") == before
    assert "there is no stash" in repo.declined("unstash")


def test_an_unstash_that_conflicts_keeps_the_stash(repo):
    repo.write({"a.py": "a = 2\n"})
    repo.change("stash")
    repo.write({"a.py": "a = 3\n"})
    repo.commit()
    assert "conflicts to resolve: a.py" in repo.declined("unstash")
    assert "1 stash" in repo.ask("status")


def test_hooks_get_the_clients_environment_and_cannot_be_redirected(repo):
    repo.hook("commit-msg", 'echo "Ticket: $TICKET" >> "$1"')
    agent = repo.agent("--allow", "commit", env={"TICKET": "T-7", "GIT_DIR": "/nowhere", "GIT_AUTHOR_NAME": "Other"})
    repo.write({"a.py": "a = 2\n"})
    agent.call("git_write", op="commit", message="Two", paths=["a.py"])
    assert repo.git("log", "-1", "--format=%an %B") == "Other Two\nTicket: T-7\n\n"
    assert "clean" in agent.call("git", op="status")


def test_a_hook_that_hangs_is_stopped_and_leaves_no_lock(repo):
    repo.configure({"git.hookTimeout": 1500})
    repo.hook("pre-commit", f"echo checking; sleep 500 & echo $! > {repo.base}/pid; wait")
    repo.write({"a.py": "a = 2\n", "notes.txt": "x\n"})
    repo.git("add", "notes.txt")
    refusal = repo.declined("commit", message="Slow", paths=["a.py"])
    assert "git.hookTimeout" in refusal and "checking" in refusal and "no commit was made" in refusal
    eventually(lambda: gone(int((repo.base / "pid").read_text())))
    assert not list(repo.git_dir.glob("*.lock"))


def test_reads_go_on_beside_a_slow_hook(repo):
    repo.git("branch", "other")
    for hook, arguments in [
        ("post-checkout", {"op": "switch", "name": "other"}),
        ("pre-commit", {"op": "commit", "message": "Slow", "paths": ["a.py"]}),
    ]:
        repo.hook(hook, f"touch {repo.base}/{hook}; while [ ! -e {repo.base}/{hook}.go ]; do sleep 0.05; done")
        repo.write({"a.py": "a = 2\n"})
        writing = repo.client.begin("tools/call", name="git_write", arguments=arguments)
        eventually((repo.base / hook).exists)
        assert "a.py" in repo.ask("status") and not writing.done()
        (repo.base / f"{hook}.go").touch()
        assert not writing.result(PATIENCE).get("isError")


def test_writes_at_once_all_land(repo):
    names = [f"file{number}" for number in range(12)]
    repo.write(dict.fromkeys(names, "x\n"))
    calls = [repo.client.begin("tools/call", name="git_write", arguments={"op": "add", "paths": [n]}) for n in names]
    assert not any(call.result(PATIENCE).get("isError") for call in calls)
    assert repo.staged() == sorted(names)


def test_apply_takes_what_git_writes_and_can_be_undone(repo):
    repo.write({"shop.py": SHOP.replace("True", "False")[:-1], "señal b.txt": "-- new\n", "empty": "", "run.sh": "x\n"})
    repo.git("mv", "notes.txt", "tab\there.txt")
    repo.git("rm", "-q", "a.py")
    (repo.root / "run.sh").chmod(0o755)
    repo.commit("Everything")
    patch, goal = repo.git("format-patch", "--stdout", "-1"), repo.git("rev-parse", "HEAD^{tree}")
    repo.git("reset", "-q", "--hard", repo.start)
    assert repo.change("apply", patch=patch).startswith("edit e")
    repo.git("add", "-A")
    assert repo.git("write-tree") == goal
    repo.git("reset", "-q")
    repo.client.call("undo")
    assert repo.git("status", "--porcelain") == ""


def test_apply_takes_our_own_diff_and_keeps_other_bytes(repo):
    repo.write({"menu.txt": b"cr\xe8me br\xfbl\xe9e\r\nprice=1\r\nend"})
    repo.commit()
    repo.write({"menu.txt": b"cr\xe8me br\xfbl\xe9e\r\nprice=2\r\nend"})
    patch = repo.ask("diff")
    repo.git("restore", ".")
    repo.change("apply", patch=patch)
    assert (repo.root / "menu.txt").read_bytes() == b"cr\xe8me br\xfbl\xe9e\r\nprice=2\r\nend"


def test_apply_forgives_wrong_numbers_but_never_guesses(repo):
    hunk = "     def open(self):\n-        return True\n+        return 1"
    repo.change(
        "apply",
        patch="--- shop.py\n+++ shop.py\n@@ -40,9 +40,9 @@\n\n" + hunk,
    )
    assert (repo.root / "shop.py").read_text() == SHOP.replace("True", "1")
    repo.write({"twice.txt": "a\nx\nb\nx\n"})
    good = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"
    for patch, cause in [
        ("--- a/twice.txt\n+++ b/twice.txt\n@@ -3 +3 @@\n-x\n+y\n", "fits at lines 2, 4"),
        ("--- a/notes.txt\n+++ b/notes.txt\n@@ -2 +2 @@\n-tw\n+2\n", "expects line 2 to be 'tw', and it is 'two'"),
        ("--- a/notes.txt\n+++ b/notes.txt\n@@ -1,3 +1,3 @@\n-one\n+1\ntwo\n-three\n+3\n", "outside any hunk"),
        ("--- a/notes.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-one\n", "does not delete"),
        ("--- /dev/null\n+++ b/notes.txt\n@@ -0,0 +1 @@\n+x\n", "already exists"),
        ("--- /dev/null\n+++ b/../out.txt\n@@ -0,0 +1 @@\n+x\n", "outside the workspace"),
        ("--- /dev/null\n+++ b/.git/hooks/pre-commit\n@@ -0,0 +1 @@\n+x\n", "denied"),
        ("diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+/etc\n", "plain files"),
    ]:
        assert cause in repo.declined("apply", patch=good + patch)
    assert "unified diff" in repo.declined("apply", patch="please fix it")
    assert (repo.root / "a.py").read_text() == "a = 1\n"


LINES = st.lists(
    st.sampled_from(["a\n", "b\n", "\n", "-- x\n", "++ y\n", "- \n", "@@ z\n", "\\ w\n", " \n"]), max_size=14
)


@given(LINES, LINES, st.integers(0, 3))
def test_any_diff_leads_from_the_old_text_to_the_new(old, new, context):
    if patch := "".join(difflib.unified_diff(old, new, "a/f", "b/f", n=context)):
        (file,) = parse_patch(patch)
        assert apply_edits("".join(old), edits_for(Text("".join(old)), file.hunks, "f")) == "".join(new)
