import contextlib
import subprocess
from pathlib import Path

import pytest

from tests.support.desk import Desk

SHOP = """\
class Till:
    def total(self, prices):
        amount = sum(prices)
        return amount

    def open(self):
        return True


def receipt(till):
    return str(till.total([1]))
"""
FILES = {"shop.py": SHOP, "a.py": "a = 1\n", "notes.txt": "one\ntwo\nthree\n", ".gitignore": "build/\n"}


class Repo(Desk):
    """A desk with one commit on `main`, which `restore` brings it back to, so that tests can share its server."""

    def __init__(self, layout):
        super().__init__()
        self.write(FILES)
        if layout == "submodule":
            library = self.base / "library"
            self.git("init", "-q", "-b", "main", str(library))
            (library / "lib.py").write_text("x = 1\n")
            self.git("add", "-A", cwd=library)
            self.git("commit", "-qm", "Start the library", cwd=library)
            self.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "lib")
        self.commit("Open the shop")
        if layout == "worktree":
            self.git("switch", "-q", "--detach")
            self.git("worktree", "add", "-q", str(self.base / "linked"), "main")
            self.root = self.base / "linked"
        self.start = self.head()
        self.common = Path(self.git("rev-parse", "--path-format=absolute", "--git-common-dir").strip())
        self.git_dir = Path(self.git("rev-parse", "--absolute-git-dir").strip())
        configs = [self.home / ".gitconfig", self.common / "config", *self.common.glob("modules/*/config")]
        self._configs = {path: path.read_text() for path in configs}
        self.client = self.agent("--allow", "commit,edit")

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def ask(self, op, **arguments):
        return self.client.call("git", op=op, **arguments)

    def change(self, op, **arguments):
        return self.client.call("git_write", op=op, **arguments)

    def declined(self, op, **arguments):
        return self.client.refusal("git_write", op=op, **arguments)

    def staged(self):
        return self.git("diff", "--cached", "--name-only", "--no-renames", "-z").split("\0")[:-1]

    def program(self, name, script, folder=None):
        path = (folder or self.base) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    def hook(self, name, script):
        self.program(name, script, self.common / "hooks")

    def conflict(self, name, ours, theirs):
        self.git("switch", "-qc", "theirs")
        self.write({name: theirs})
        self.commit("Theirs")
        self.git("switch", "-q", "main")
        self.write({name: ours})
        self.commit("Ours")
        with pytest.raises(subprocess.CalledProcessError):
            self.git("merge", "theirs")

    def restore(self):
        for path, text in self._configs.items():
            if path.read_text() != text:
                path.write_text(text)
        for hook in (self.common / "hooks").iterdir():
            hook.unlink()
        self.configure()
        self.git("checkout", "-qf", "--recurse-submodules", "-B", "main", self.start)
        self.git("clean", "-qffdx")
        if (self.root / "lib").exists():
            self.git("clean", "-qffdx", cwd=self.root / "lib")
        for ref in set(self.git("for-each-ref", "--format=%(refname)").split()) - {"refs/heads/main"}:
            self.git("update-ref", "--no-deref", "-d", ref)


@pytest.fixture(scope="session")
def fresh_repo():
    with contextlib.ExitStack() as stack:
        made = {}

        def get(layout):
            if layout in made:
                made[layout].restore()
            else:
                made[layout] = stack.enter_context(Repo(layout))
            return made[layout]

        yield get


@pytest.fixture
def repo(fresh_repo):
    return fresh_repo("plain")


@pytest.fixture
def parent(fresh_repo):
    """With a submodule at `lib`."""
    return fresh_repo("submodule")


@pytest.fixture(params=["plain", "worktree", "submodule"])
def any_repo(request, fresh_repo):
    return fresh_repo(request.param)
