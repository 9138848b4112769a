"""What a sandboxed command sees of git."""

import pytest

from tests.support.agent import text_of
from tests.support.programs import need

SECRET = "hush-hush-4711"
DUMP = "git cat-file --batch-all-objects --batch"


@pytest.fixture
def agent(desk):
    need("bwrap")
    desk.write({"a.txt": "hello\n", ".env.example": "KEY=\n", ".gitignore": ".env\n"})
    desk.commit("first")
    return desk.agent("--allow", "shell")


def output(agent, command):
    return text_of(agent.result("shell", command=command))


def test_git_reads_until_the_history_holds_a_denied_file(desk, agent):
    desk.write({".env": "KEY=\n"})
    desk.git("remote", "add", "origin", f"https://me:{SECRET}@forge.example/yard.git")
    answer = agent.call("shell", command="git status --short; git log --format=%s; git remote get-url origin")
    assert answer == "exit 0\nfirst\nhttps://forge.example/yard.git"
    assert "Read-only" in agent.refusal("shell", command="git commit --allow-empty -m second")

    desk.configure({"mcp.deniedPaths": ["a.txt"]})
    assert "history holds a denied file" in agent.refusal("shell", command="git show HEAD:a.txt")
    desk.configure()
    agent.call("shell", command="git show HEAD:a.txt")

    desk.git("switch", "-qc", "side")
    desk.write({"deploy.key": SECRET})
    desk.commit()
    desk.git("switch", "-q", "main")
    desk.git("branch", "-qD", "side")
    answer = agent.refusal("shell", command=DUMP)
    assert SECRET not in answer and "history holds a denied file" in answer


def test_a_file_that_was_only_staged_counts(desk, agent):
    desk.write({".env": SECRET})
    desk.git("add", "-f", ".env")
    assert SECRET not in agent.refusal("shell", command=DUMP)
    desk.git("reset", "-q")
    assert SECRET not in agent.refusal("shell", command=DUMP)


def test_a_linked_worktree_sees_its_repository_and_not_the_main_tree(desk):
    need("bwrap")
    desk.write({"a.txt": "hello\n"})
    desk.commit("first")
    desk.git("worktree", "add", "-q", desk.base / "fix")
    desk.write({"only-here.txt": SECRET})
    agent = desk.agent("--allow", "shell", cwd=desk.base / "fix")
    note = f"note: this is the checkout {desk.base / 'fix'}; the repository has other worktrees"
    assert agent.call("shell", command="git status --short; git log --format=%s") == f"exit 0\nfirst\n{note}"
    for command in (f"cat {desk.root}/only-here.txt", "echo x > .git", f"touch {desk.root}/.git/hooks/x"):
        agent.refusal("shell", command=command)
    desk.write({".env": SECRET})
    desk.commit()
    assert SECRET not in agent.refusal("shell", command=f"{DUMP} || git --git-dir={desk.root}/.git log -p --all")


def test_each_submodule_is_judged_by_its_own_history(desk, agent):
    for name, file in (("clean", "b.txt"), ("leaky", "id_rsa")):
        desk.git("init", "-q", origin := desk.base / name)
        (origin / file).write_text("fine" if name == "clean" else SECRET)
        desk.git("add", ".", cwd=origin)
        desk.git("commit", "-qm", name, cwd=origin)
        desk.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, f"libs/{name}")
    desk.commit("submodules")
    assert agent.call("shell", command="git -C libs/clean log --format=%s").startswith("exit 0\nclean\n")
    assert SECRET not in output(agent, "git -C libs/leaky log -p; git --git-dir=.git/modules/libs/leaky log -p")
    for command in ("echo x > libs/clean/.git", "mv libs moved", "touch .git/modules/libs/clean/hooks/x"):
        agent.refusal("shell", command=command)

    agent.call("shell", command=f"mkdir forged; echo 'gitdir: {desk.base}/clean/.git' > forged/.git")
    agent.refusal("shell", command=f"ls {desk.base}/clean/.git")


def test_a_git_file_that_a_command_wrote_opens_no_other_repository(desk):
    need("bwrap")
    (plain := desk.base / "plain").mkdir()
    agent = desk.agent("--allow", "shell", cwd=plain)
    forge = f"echo {plain}/.git > gitdir; echo {desk.root}/.git > commondir; echo 'ref: refs/heads/main' > HEAD"
    agent.call("shell", command=f"echo 'gitdir: worktrees/x' > .git; mkdir -p worktrees/x; cd worktrees/x; {forge}")
    agent.refusal("shell", command=f"ls {desk.root}/.git")
