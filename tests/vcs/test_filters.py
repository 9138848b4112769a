"""Files that git stores in another form than the disk has, and refs that are not files."""

import hashlib
import os
import subprocess

import pytest

from tests.support.programs import need


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_no_content_is_shown_of_a_file_whose_filter_was_not_run(repo):
    repo.git("config", "filter.strip.clean", "sed /TOKEN/d")
    repo.write({".gitattributes": "*.cfg filter=strip\n", "app.cfg": "port=1\nTOKEN=abc\n"})
    repo.commit()
    repo.write({"app.cfg": "port=2\nTOKEN=abc\n", "new.cfg": "TOKEN=abc\n", "a.py": "a = 2\n"})
    answers = [repo.ask("diff"), repo.ask("diff", revision="HEAD"), repo.client.call("changes")]
    assert all("+a = 2" in answer and "its filter strip was not run" in answer for answer in answers)
    assert "TOKEN" not in "".join([*answers, repo.ask("blame", paths=["app.cfg"])])
    repo.git("add", "app.cfg")
    assert "+port=2" in repo.ask("diff", staged=True)


@pytest.mark.parametrize("scope", [[], ["--local"]])
def test_lfs_files_get_true_answers_and_nothing_is_written(repo, scope):
    need("git-lfs")
    repo.git("lfs", "install", *scope)
    repo.write({".gitattributes": "*.dat filter=lfs -text\n", "a.dat": "one\n", "b.dat": "b" * 200_000, "c.dat": ""})
    repo.commit("Add the data")
    repo.write({"a.dat": "two\n"})
    os.utime(repo.root / "b.dat", (1, 1))
    before = snapshot(repo.git_dir)
    assert repo.ask("status").endswith("unstaged (1):\n  modified: a.dat")
    diff = repo.ask("diff")
    assert "+oid sha256:" + hashlib.sha256(b"two\n").hexdigest() in diff and "b.dat" not in diff
    for answer in (repo.ask("blame", paths=["b.dat"]), repo.ask("log", target="b.dat:1")):
        assert "Add the data" in answer and "not committed" not in answer and "filter lfs" in answer
    assert snapshot(repo.git_dir) == before
    assert diff.endswith(repo.git("diff").partition("\n@@")[2].rstrip())


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_an_operation_in_a_reftable_repository(shared_desk, operation):
    desk, root = shared_desk, shared_desk.base / operation
    desk.env["PATH"] = os.path.dirname(os.path.realpath(need("recent-git"))) + os.pathsep + desk.env["PATH"]
    desk.git("init", "-q", "--ref-format=reftable", str(root))
    for text in "abc":
        (root / "a.txt").write_text(text)
        desk.git("add", ".", cwd=root)
        desk.git("commit", "-qm", text, cwd=root)
    agent = desk.agent(cwd=root)
    assert "in progress" not in agent.call("git", op="status")
    with pytest.raises(subprocess.CalledProcessError):
        desk.git(operation, "HEAD~1", cwd=root)
    assert f"\n{operation} in progress" in agent.call("git", op="status")
