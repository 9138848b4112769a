"""A denied file's content leaves by no route."""

import pytest

from tests.support.agent import text_of

SECRET = "TOKEN=hunter2\n" + "".join(f"KEY_{number}=hunter2-{number}\n" for number in range(12))


def assert_hidden(agent, revisions=("HEAD",), names=()):
    calls = [("changes", {}), ("changes", {"base": "HEAD~1"})]
    calls += [("git", {"op": "diff", "staged": staged}) for staged in (True, False)]
    for revision in revisions:
        calls += [("git", {"op": op, "revision": revision}) for op in ("show", "diff", "log")]
        calls.append(("git", {"op": "diff", "revision": f"{revision}~1..{revision}"}))
        for name in names:
            calls += [("git", {"op": op, "revision": revision, "paths": [name]}) for op in ("show", "diff", "blame")]
            calls += [("git", {"op": "show", "revision": f"{start}:{name}"}) for start in (revision, "")]
            calls += [("git", {"op": op, "revision": revision, "target": f"{name}:1"}) for op in ("log", "show")]
    for tool, arguments in calls:
        answer = text_of(agent.result(tool, **arguments))
        assert "hunter2" not in answer and "deskmate failed" not in answer, (tool, arguments)


def test_a_tracked_secret(repo):
    repo.git("switch", "-qc", "work")
    repo.write({".env": SECRET, ".env.example": "TOKEN=\n"})
    repo.commit()
    repo.write({".env": SECRET + "MORE=hunter2\n"})
    (repo.root / "alias").symlink_to(".env")
    assert_hidden(repo.client, names=[".env", "./.env", "alias", "x/../.env"])
    shown = repo.ask("show")
    assert "added: .env  [denied]" in shown and "+TOKEN=" in shown
    for revision in ("HEAD:.env", "HEAD^{tree}"):
        object_id = repo.git("rev-parse", revision).strip()
        for spelling in (object_id, f"{object_id}:.env", f"{repo.start}..{object_id}"):
            assert_hidden(repo.client, [spelling])
    repo.git("tag", "pointer", repo.git("rev-parse", "HEAD:.env").strip())
    assert "names no commit" in repo.client.refusal("git", op="show", revision="pointer")


@pytest.mark.parametrize("extra", ["", "# moved\n"])
@pytest.mark.parametrize("how", ["rename", "copy"])
def test_content_that_came_from_a_denied_path(repo, how, extra):
    repo.write({".env": SECRET})
    repo.commit()
    repo.write({"plain.txt": SECRET + extra})
    if how == "rename":
        (repo.root / ".env").unlink()
    repo.git("add", "-A")
    assert_hidden(repo.client)
    assert "hunter2" not in repo.ask("diff", staged=True, paths=["plain.txt"])
    repo.commit()
    assert_hidden(repo.client)
    assert "hunter2" not in repo.ask("show", paths=["plain.txt"]) + repo.ask("log", target="plain.txt:1")


def test_content_that_later_moved_to_a_denied_path(repo):
    for files in ({"first.txt": SECRET}, {"first.txt": SECRET + "A=1\n"}):
        repo.write(files)
        repo.commit()
    for old, new in (("first.txt", "second.txt"), ("second.txt", ".env")):
        repo.git("mv", old, new)
        repo.commit()
    repo.write({".env": SECRET + "B=2\n"})
    repo.commit()
    assert_hidden(repo.client, [f"HEAD~{back}" for back in range(5)], ["first.txt", "second.txt"])


def test_stashes_and_merges(repo):
    repo.write({".env": "A=1\n"})
    repo.commit()
    repo.write({".env": SECRET, "id_rsa": SECRET.lower()})
    repo.git("stash", "-u")
    assert_hidden(repo.client, ["stash@{0}", "stash^2", "stash^3"], [".env", "id_rsa"])
    assert "no tool may write" in repo.declined("unstash")
    repo.conflict(".env", SECRET, SECRET.lower())
    assert_hidden(repo.client, ["MERGE_HEAD"], [".env", "2:.env"])
    repo.commit("Merge")
    assert_hidden(repo.client)


def test_a_submodules_secret(parent):
    parent.git("config", "diff.submodule", "diff")
    parent.write({"lib/.env": SECRET})
    parent.git("add", ".env", cwd=parent.root / "lib")
    assert_hidden(parent.client, names=["lib/.env"])
    parent.git("commit", "-qm", "Secret", cwd=parent.root / "lib")
    parent.commit()
    assert_hidden(parent.client, names=["lib", "lib/.env"])


def test_a_new_denial_applies_to_what_was_already_shown(repo):
    repo.write({"vault/plan.txt": SECRET})
    repo.commit()
    assert "hunter2" in repo.ask("show")
    repo.configure({"mcp.deniedPaths": ["vault"]})
    assert_hidden(repo.client, names=["vault", "vault/plan.txt"])


def test_a_file_that_became_a_folder_does_not_bring_its_contents_along(repo):
    (repo.root / "notes.txt").unlink()
    repo.write({"notes.txt/.env": SECRET})
    repo.commit()
    assert "-three" in repo.ask("show")
    assert_hidden(repo.client, names=["notes.txt"])


def test_writes_leave_denied_files_alone(repo):
    repo.write({"keys/old.pem": "old\n"})
    repo.commit()
    repo.write({".env": SECRET, "keys/old.pem": SECRET, "keys/readme": "r\n", "a.py": "a = 2\n"})
    assert "denied" in repo.declined("add", paths=[".env"])
    assert "not staged: keys/old.pem, .env" in repo.change("add", paths=["."])
    assert repo.staged() == ["a.py", "keys/readme"]
    repo.change("commit", message="Keys", paths=["keys"])
    assert repo.git("show", "--name-only", "--format=") == "keys/readme\n"
    assert "left as they are" in repo.change("stash", paths=["."])
    assert [(repo.root / name).read_text() for name in (".env", "keys/old.pem", "a.py")] == [SECRET, SECRET, "a = 1\n"]
    repo.change("unstash")
    assert (repo.root / "a.py").read_text() == "a = 2\n"
    for kind in ("copy", "rename"):
        for old, new in ((".env", "loot.txt"), ("a.py", ".env.local")):
            assert "denied" in repo.declined(
                "apply", patch=f"diff --git a/{old} b/{new}\n{kind} from {old}\n{kind} to {new}\n"
            )
    for old, new in ((".env", ".env"), (".env", "loot.txt")):
        refusal = repo.declined("apply", patch=f"--- a/{old}\n+++ b/{new}\n@@ -1 +1 @@\n-guess\n+x\n")
        assert "denied" in refusal and "hunter2" not in refusal


def test_switching_cannot_rewrite_the_project_file_or_an_ignored_one(repo):
    repo.git("switch", "-qc", "guarded")
    repo.write({".deskmate.json": "{}"})
    repo.commit()
    assert ".deskmate.json" in repo.declined("switch", name="main")
    repo.write({"build/local.txt": "theirs\n"})
    repo.git("switch", "-qc", "other")
    repo.git("add", "-f", "build")
    repo.commit()
    repo.git("switch", "-q", "guarded")
    repo.write({"build/local.txt": "mine\n"})
    assert "would be overwritten" in repo.declined("switch", name="other")


def test_a_root_that_is_a_subfolder_sees_nothing_above_it(desk):
    desk.write({"app/main.py": "m = 1\n", "private.txt": SECRET, "moved.txt": SECRET.lower()})
    desk.commit("Start")
    desk.git("switch", "-qc", "work")
    desk.write({"app/main.py": "m = 2\n", "private.txt": SECRET * 2})
    desk.git("mv", "moved.txt", "app/arrived.txt")
    desk.commit("Both")
    desk.write({"private.txt": "hunter2\n", "app/main.py": "m = 3\n", "loose.txt": "hunter2\n"})
    agent = desk.agent("--root", str(desk.root / "app"), "--allow", "commit")
    assert_hidden(agent, ["HEAD", "main"], ["../private.txt", "private.txt", ".."])
    for answer in (agent.call("git", op="status"), agent.call("git", op="show"), agent.call("changes")):
        assert "modified: main.py" in answer and "outside the workspace" in answer
        assert not any(name in answer for name in ("private", "loose", "moved.txt"))
    assert agent.call("git", op="show", revision="main:main.py").endswith("m = 1")
    agent.call("git_write", op="stash")
    assert (desk.root / "private.txt").read_text() == "hunter2\n"
    assert "outside the workspace" in agent.refusal("git_write", op="switch", name="main")
    agent.call("git_write", op="unstash")
    agent.call("git_write", op="add", paths=["."])
    assert desk.git("diff", "--cached", "--name-only") == "app/main.py\n"
    desk.git("add", "private.txt")
    assert "outside the workspace" in agent.refusal("git_write", op="commit", message="All")
    agent.call("git_write", op="commit", message="Mine", paths=["."])
    assert desk.git("show", "--name-only", "--format=") == "app/main.py\n"
