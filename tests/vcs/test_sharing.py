"""Through a `git` on PATH that logs each run, and can hold one back after it has read the repository."""

import shutil

import pytest

from tests.support.agent import PATIENCE, text_of
from tests.support.desk import eventually


class Spy:
    def __init__(self, repo, folder):
        self.log, self.hold = folder / "log", folder / "hold"
        self.log.touch()
        script = f"""{shutil.which("git")} "$@"; status=$?
echo "$1" >> {self.log}
case "$1" in status | log) while [ -e {self.hold} ]; do sleep 0.02; done ;; esac
exit $status"""
        repo.program("git", script, folder)
        self.agent = repo.agent(env={"PATH": f"{folder}:{repo.env['PATH']}"})

    def begin(self, op, **arguments):
        return self.agent.begin("tools/call", name="git", arguments={"op": op, **arguments})

    def runs(self, command):
        return self.log.read_text().split().count(command)


@pytest.fixture
def spy(repo, tmp_path):
    return Spy(repo, tmp_path)


def test_requests_share_a_process_but_never_one_that_began_before_them(repo, spy):
    spy.agent.call("git", op="branches")
    spy.hold.touch()
    first = spy.begin("status")
    eventually(lambda: spy.runs("status") == 1)
    repo.write({"a.py": "a = 2\n"})
    repo.git("add", "a.py")
    later = [spy.begin("status") for _ in range(40)]
    spy.agent.call("read", targets=["notes.txt"])
    spy.hold.unlink()
    assert text_of(first.result(PATIENCE)).endswith("clean: no changes")
    assert all(text_of(call.result(PATIENCE)).endswith("staged (1):\n  modified: a.py") for call in later)
    assert spy.runs("status") <= 3


def test_a_client_that_gives_up_does_not_fail_the_others(spy):
    spy.hold.touch()
    first = spy.begin("status")
    eventually(lambda: spy.runs("status") == 1)
    leaving, staying = spy.begin("status"), spy.begin("status")
    spy.agent.call("read", targets=["notes.txt"])
    for call in (first, leaving):
        spy.agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: spy.runs("status") == 2)
    spy.hold.unlink()
    assert "clean" in text_of(staying.result(PATIENCE))


def test_processes_are_bounded(repo, spy):
    repo.write({f"file{number}": "" for number in range(12)})
    spy.hold.touch()
    calls = [spy.begin("log", paths=[f"file{number}"]) for number in range(12)]
    eventually(lambda: spy.runs("log") == 4)
    spy.agent.call("read", targets=["notes.txt"])
    assert spy.runs("log") == 4
    spy.hold.unlink()
    assert all("0 commits" in text_of(call.result(PATIENCE)) for call in calls)


def test_the_diff_of_a_commit_is_kept_and_a_moved_branch_is_not(repo, spy):
    first, runs = spy.agent.call("git", op="show"), spy.runs("diff-tree")
    assert spy.agent.call("git", op="show") == first and spy.runs("diff-tree") == runs
    repo.write({"a.py": "a = 2\n"})
    repo.commit()
    assert "+a = 2" in spy.agent.call("git", op="show")


def test_status_is_fresh_where_nothing_is_watched(repo):
    repo.write({"build/kept.txt": "1\n", "node_modules/x.js": "1\n"})
    repo.git("add", "-f", ".")
    assert "staged (2)" in repo.ask("status")
    repo.git("commit", "-qm", "Vendor")
    assert "clean" in repo.ask("status")
    repo.write({"build/kept.txt": "2\n", "node_modules/x.js": "2\n"})
    assert "unstaged (2)" in repo.ask("status")
