"""Inputs that break other git tools, each in a plain repository, a linked worktree and one with a submodule."""

import os
import shutil
import subprocess

import pytest

from tests.support.programs import need

ODD_NAMES = ["señal.txt", "in -> out.txt", "tab\tstop.txt", "*.txt", ":(top)x", "[a].py", 'say "hi"', "-n"]


@pytest.fixture
def repo(any_repo):
    return any_repo


def test_a_revision_that_starts_with_a_dash_is_refused(repo):
    option = f"--output={repo.base / 'written'}"
    for op in ("diff", "log", "show", "blame"):
        for revision in (option, f"main..{option}", f" {option}"):
            assert "dash" in repo.client.refusal("git", op=op, revision=revision, paths=["a.py"])
    assert "dash" in repo.client.refusal("changes", base=option)
    assert "dash" in repo.declined("branch", name="-D")
    assert "dash" in repo.declined("switch", name="--detach")
    assert not (repo.base / "written").exists()


def test_odd_names_are_exact_and_match_only_themselves(repo):
    repo.write({name: f"text {number}\n" for number, name in enumerate(ODD_NAMES)} | {"a.py": "a = 2\n"})
    status = repo.ask("status").split("\n")
    assert status[1:3] == ["unstaged (1):", "  modified: a.py"]
    for number, name in enumerate(ODD_NAMES):
        assert f"  new: {name}" in status
        repo.change("add", paths=[name])
        assert repo.staged() == [name]
        assert f"+text {number}" in repo.ask("diff", staged=True, paths=[name])
        repo.change("unstage", paths=[name])
        assert repo.staged() == []


def test_a_staged_rename_names_both_sides(repo):
    repo.git("mv", "notes.txt", "in -> out.txt")
    assert "  renamed: in -> out.txt\n    from: notes.txt" in repo.ask("status")
    assert "Open the shop" in repo.ask("blame", paths=["in -> out.txt"])
    assert "Open the shop" in repo.ask("log", paths=["in -> out.txt"])


def test_no_commits_yet(repo):
    repo.git("checkout", "-q", "--orphan", "fresh")
    assert repo.ask("status").startswith("branch fresh, no commits yet\nstaged")
    assert repo.ask("log") == "no commits yet"
    assert "+a = 1" in repo.ask("diff", staged=True)
    assert "+a = 1" in repo.client.call("changes")
    assert "not committed" in repo.ask("blame", target="a.py")
    assert "no commits yet" in repo.client.refusal("git", op="show")
    assert "on fresh, which has no commits yet" in repo.ask("branches")
    repo.change("unstage", paths=["a.py"])
    assert "committed" in repo.change("commit", message="First")
    assert repo.git("ls-files", "a.py", "shop.py") == "shop.py\n"


def test_a_detached_head(repo):
    repo.git("switch", "-q", "--detach")
    repo.write({"a.py": "a = 2\n"})
    repo.commit("Loose")
    assert repo.ask("status").startswith(f"detached HEAD at {repo.head()[:9]}")
    assert "branch: detached HEAD" in repo.client.call("context")
    assert "Loose" in repo.client.call("changes")


def test_a_merge_conflict(repo):
    repo.conflict("notes.txt", "ours\n", "theirs\n")
    assert "merge in progress\nconflicts (1):\n  both modified: notes.txt" in repo.ask("status")
    for answer in (repo.ask("diff"), repo.client.call("changes")):
        assert "conflict: notes.txt" in answer and "+<<<<<<< HEAD" in answer
    assert "conflicts first: notes.txt" in repo.declined("commit", message="Merge")
    repo.write({"notes.txt": "ours\n"})
    repo.change("add", paths=["notes.txt"])
    repo.change("commit", message="Merge")
    assert "merge of" in repo.ask("show")


def test_staging_everything_gives_the_index_that_git_gives(repo):
    (repo.root / "notes.txt").unlink()
    (repo.root / "a.py").unlink()
    repo.write({"build/out.o": "x", "new/deep/b.py": "b = 1\n", "a.py/inner": "now a folder\n"})
    (repo.root / "shop.py").chmod(0o755)
    (repo.root / "link").symlink_to("/nowhere")
    repo.change("add", paths=["."])
    ours = repo.git("ls-files", "--stage")
    repo.git("reset", "-q")
    repo.git("add", ".")
    assert ours == repo.git("ls-files", "--stage") and "new/deep/b.py" in ours
    assert "ignored" in repo.declined("add", paths=["build/out.o"])
    assert "no such file" in repo.declined("add", paths=["shop.pyy"])


def test_commits_that_must_fail(repo):
    assert "nothing is staged" in repo.declined("commit", message="Empty")
    repo.write({"a.py": "a = 2\n"})
    repo.change("add", paths=["a.py"])
    assert "message" in repo.declined("commit")
    repo.hook("pre-commit", "read answer; echo 'lint: line too long'; echo 'and more' >&2; exit 1")
    refusal = repo.declined("commit", message="Hooked")
    assert "no commit was made" in refusal and "lint: line too long\nand more" in refusal
    repo.hook("pre-commit", "exit 0")
    (repo.home / ".gitconfig").write_text("")
    assert "user.email" in repo.declined("commit", message="Nameless")
    assert repo.head() == repo.start


def test_a_commit_is_signed_when_the_user_signs(repo):
    key = repo.base / "signing"
    if not key.exists():
        subprocess.run([need("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in {"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingkey": str(key)}.items():
        repo.git("config", name, value)
    repo.write({"a.py": "a = 2\n"})
    repo.change("commit", message="-m $(touch x) # señal\n\nWhy.", paths=["a.py"])
    commit = repo.git("cat-file", "commit", "HEAD")
    assert "BEGIN SSH SIGNATURE" in commit and commit.endswith("\n-m $(touch x) # señal\n\nWhy.\n")


def test_a_generated_file_does_not_bury_a_small_fix(repo):
    repo.git("switch", "-qc", "work")
    generated = "".join(f"row {number}\n" for number in range(40_000))
    repo.write(
        {"0.gen": generated, "notes.txt": "uno\ndos\ntres\n", "menu.txt": "crème brûlée à côté\n".encode("latin-1")}
    )
    repo.commit("Both")
    for answer in (repo.ask("show"), repo.ask("diff", revision="main...HEAD"), repo.client.call("changes")):
        assert len(answer) < 3000
        assert "added: 0.gen  +40000 -0" in answer and "left out to fit: 0.gen" in answer
        assert "-one\n-two\n-three\n+uno\n+dos\n+tres" in answer and "+crème brûlée à côté" in answer
    first = repo.ask("show", paths=["0.gen"])
    assert len(first) <= 30_000 and "+row 0\n" in first
    last_row = int(first.rsplit("+row ", 1)[1].split()[0])
    second = repo.ask("show", paths=["0.gen"], offset=int(first.rsplit("offset=", 1)[1][:-1]))
    assert second.startswith(f"+++ b/0.gen (continued)\n+row {last_row + 1}\n")


def test_changes_leaves_out_what_the_base_gained(repo):
    repo.git("switch", "-qc", "work")
    repo.write({"a.py": "a = 'mine'\n"})
    repo.commit("My work")
    repo.git("switch", "-q", "main")
    repo.write({"theirs.py": "b = 'theirs'\n"})
    repo.commit("Their work")
    repo.git("switch", "-q", "work")
    for answer in (repo.client.call("changes"), repo.client.call("changes", base="main")):
        assert "My work" in answer and "+a = 'mine'" in answer and "1 newer commit" in answer
        assert "Their" not in answer and "theirs" not in answer


def test_reading_runs_no_program_of_the_repository_and_leaves_the_index_alone(repo):
    ran = repo.base / "ran"
    program = str(repo.program("tattle", f'echo "$0 $*" >> {ran}; cat'))
    repo.git("switch", "-qc", "work")
    repo.write({".gitattributes": "* diff=odd filter=o=d.d\n", "a.py": "a = 2\n"})
    repo.commit("Attributes")
    repo.ask("status")
    keys = ["diff.external", "diff.odd.textconv", "diff.odd.command", "core.fsmonitor", "core.pager", "gpg.program"]
    keys += [f"filter.o=d.d.{name}" for name in ("clean", "smudge", "process")]
    for key in keys:
        repo.git("config", key, program)
    repo.git("config", "log.showSignature", "true")
    repo.hook("post-index-change", f"touch {ran}")
    repo.write({"a.py": "a = 3\n"})
    os.utime(repo.root / "shop.py", (1, 1))
    if (repo.root / "lib").exists():
        repo.git("config", "filter.inner.clean", program, cwd=repo.root / "lib")
        repo.write({"lib/.gitattributes": "* filter=inner\n", "lib/lib.py": "x = 2\n"})
    before = (repo.git_dir / "index").stat().st_ctime_ns, repo.git_dir.stat().st_mtime_ns
    for op in ("status", "diff", "log", "show", "branches"):
        assert "shop.py" not in repo.ask(op)
    assert "a.py  [not shown: its filter o=d.d was not run]" in repo.ask("diff", revision="main")
    assert "were not run" in repo.client.call("changes")
    for op in ("log", "blame", "show"):
        repo.ask(op, target="shop.py:2-3")
    repo.client.call("context", target="a.py")
    assert not ran.exists()
    assert ((repo.git_dir / "index").stat().st_ctime_ns, repo.git_dir.stat().st_mtime_ns) == before


def test_not_a_repository(desk):
    shutil.rmtree(desk.root / ".git")
    desk.write({"a.txt": "a\n"})
    agent = desk.agent("--allow", "commit")
    for tool, arguments in [("git", {"op": "status"}), ("changes", {}), ("git_write", {"op": "add", "paths": ["."]})]:
        assert "not a git repository" in agent.refusal(tool, **arguments)
    assert "branch: none (not a git repository)" in agent.call("context", target="a.txt")
    desk.git("init", "-q", "-b", "main")
    assert "new: a.txt" in agent.call("git", op="status")
    assert "git is not installed" in desk.agent(env={"PATH": str(desk.home)}).refusal("git", op="status")
