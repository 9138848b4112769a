"""Writes that must not lose work which git does not hold."""

import shutil

import pytest

from tests.support.desk import eventually
from tests.support.programs import need

UNSTAGED = "one\ntwo\nthree\nnot staged yet\n"


def slow_pre_commit(repo, script):
    """The real `pre-commit` tool, which takes unstaged work out of the tree while a hook runs."""
    started = repo.base / "started"
    started.unlink(missing_ok=True)
    program = repo.program("slow", script.format(started=started))
    hook = f"{{id: slow, name: slow, language: system, entry: {program}, always_run: true}}"
    repo.write({".pre-commit-config.yaml": f"repos: [{{repo: local, hooks: [{hook}]}}]\n"})
    repo.commit()
    arguments = "hook-impl --config=.pre-commit-config.yaml --hook-type=pre-commit --hook-dir=.git/hooks --"
    repo.hook("pre-commit", f"exec {need('pre-commit')} {arguments}")
    repo.write({"a.py": "a = 2\n", "notes.txt": UNSTAGED})
    repo.git("add", "a.py")
    return started


@pytest.mark.parametrize("script", ["touch {started}; sleep 500", "trap '' INT TERM; touch {started}; sleep 500"])
def test_a_cancelled_commit_brings_unstaged_work_back(repo, script):
    started, head = slow_pre_commit(repo, script), repo.head()
    call = repo.client.begin("tools/call", name="git_write", arguments={"op": "commit", "message": "Slow"})
    eventually(started.exists)
    assert (repo.root / "notes.txt").read_text() != UNSTAGED
    repo.client.notify("notifications/cancelled", requestId=call.id)
    assert "modified: notes.txt" in repo.change("branch", name="next")
    assert (repo.root / "notes.txt").read_text() == UNSTAGED and repo.head() == head


def test_a_commit_that_times_out_brings_unstaged_work_back(repo):
    started = slow_pre_commit(repo, "touch {started}; sleep 500")
    for limit in (2000, 8000, 30_000):  # until the tool has had the time to start its hook
        repo.configure({"git.hookTimeout": limit})
        assert "git.hookTimeout" in repo.declined("commit", message="Slow")
        if started.exists():
            break
    assert (repo.root / "notes.txt").read_text() == UNSTAGED and not list(repo.git_dir.glob("*.lock"))


@pytest.mark.parametrize("mark", ["assume-unchanged", "skip-worktree"])
def test_stash_leaves_files_that_git_was_told_not_to_see(repo, mark):
    marked = ["notes.txt", "local.pem", "shop.py"]
    repo.write({"local.pem": "template\n"})
    repo.commit()
    repo.write({"shop.py": "staged = 1\n"})
    repo.git("add", "shop.py")
    repo.git("update-index", f"--{mark}", *marked)
    try:
        repo.write({"a.py": "a = 2\n"} | dict.fromkeys(marked, "mine\n"))
        for op, text in (("stash", "a = 1\n"), ("unstash", "a = 2\n")):
            repo.change(op)
            assert [(repo.root / name).read_text() for name in ("a.py", *marked)] == [text, *["mine\n"] * 3]
        repo.git("update-index", f"--no-{mark}", "shop.py")
        repo.git("checkout", "HEAD", "shop.py")
        repo.git("mv", ".gitignore", "ignore")
        repo.change("stash")
        assert repo.git("status", "--porcelain") == "" and (repo.root / "notes.txt").read_text() == "mine\n"
    finally:
        repo.git("update-index", f"--no-{mark}", *marked)


def test_unstash_leaves_another_worktrees_stash(repo):
    other = repo.base / "other"
    repo.git("worktree", "add", "-qb", "other", str(other))
    try:
        repo.write({"a.py": "a = 2\n"})
        repo.change("stash")
        (other / "notes.txt").write_text("theirs\n")
        repo.git("stash", cwd=other)
        assert "dropped stash@{1}" in repo.change("unstash")
        assert "stash@{0}: WIP on other" in repo.declined("unstash")
        assert repo.git("status", "--porcelain") == " M a.py\n"
        repo.change("unstash", name="0")
    finally:
        repo.git("worktree", "remove", "--force", str(other))


def test_stash_spares_an_untracked_folder_that_has_taken_a_file_s_name(repo):
    (repo.root / "notes.txt").unlink()
    repo.write({"notes.txt/monday.txt": "mine\n"})
    assert "notes.txt/monday.txt for good" in repo.declined("stash")
    assert (repo.root / "notes.txt/monday.txt").read_text() == "mine\n"


def test_stash_spares_an_untracked_file_that_has_taken_a_folder_s_name(repo):
    repo.write({"docs/a.txt": "a\n"})
    repo.commit()
    shutil.rmtree(repo.root / "docs")
    repo.write({"docs": "mine\n"})
    assert "docs for good" in repo.declined("stash")
    assert (repo.root / "docs").read_text() == "mine\n"


def test_unstash_spares_an_ignored_file(repo):
    repo.write({".gitignore": "local.txt\n"})
    repo.commit()
    repo.write({"local.txt": "stashed\n"})
    repo.git("add", "-f", "local.txt")
    repo.change("stash")
    repo.write({"local.txt": "mine\n"})
    assert "local.txt for good" in repo.declined("unstash")
    (repo.root / "local.txt").rename(repo.root / "aside.txt")
    repo.change("unstash")
    assert [(repo.root / name).read_text() for name in ("local.txt", "aside.txt")] == ["stashed\n", "mine\n"]


def test_what_a_filter_takes_out_of_a_file_is_not_lost(repo):
    repo.git("config", "filter.strip.clean", "sed /TOKEN/d")
    for side in ("clean", "smudge"):
        repo.git("config", f"filter.turn.{side}", "tr a-z n-za-m")
    repo.write({".gitattributes": "*.cfg filter=strip\n*.enc filter=turn\n", "app.cfg": "port=1\n", "a.enc": "one\n"})
    repo.commit()
    repo.git("branch", "earlier")
    repo.write({"app.cfg": "port=2\nTOKEN=abc\n"})
    repo.commit()
    assert "filter strip" in repo.declined("switch", name="earlier")
    repo.write({"app.cfg": "port=3\nTOKEN=abc\n", "a.enc": "two\n"})
    assert "filter strip" in repo.declined("stash")
    repo.change("stash", paths=["a.enc"])
    assert [(repo.root / name).read_text() for name in ("app.cfg", "a.enc")] == ["port=3\nTOKEN=abc\n", "one\n"]
