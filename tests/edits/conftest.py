import os
import shutil
import stat
from functools import partial

import pytest

from tests.support.desk import Desk, eventually
from tests.support.systems import WINDOWS


def _is_done(change, *paths):
    """Windows refuses while the server, or its language server, is reading one of the files."""
    try:
        change(*paths)
    except PermissionError:
        if WINDOWS:
            return False
        raise
    return True


class Yard:
    """An emptied repository, and an agent that may edit it."""

    def __init__(self, desk, agent):
        self.desk, self.agent, self.root, self.write = desk, agent, desk.root, desk.write

    def __getitem__(self, name):
        return (self.root / name).read_bytes()

    def text(self, name):
        return self[name].decode()

    def snapshot(self):
        """Every entry, with its mode and content."""
        entries = {}
        for path in self.root.rglob("*"):
            if ".git" not in path.parts:
                mode = path.lstat().st_mode
                content = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
                entries[path.relative_to(self.root).as_posix()] = (mode, content)
        return entries

    def edit(self, *edits, **options):
        return self.agent.call("edit", edits=list(edits), **options)

    def refused_edit(self, *edits, **options):
        return self.refused("edit", edits=list(edits), **options)

    def refactor(self, target, **arguments):
        return self.agent.call("refactor", target=target, **arguments)

    def refused(self, tool, **arguments):
        """The text of a call that must fail and change nothing."""
        before = self.snapshot()
        answer = self.agent.refusal(tool, **arguments)
        assert self.snapshot() == before
        return answer

    def rev(self, target):
        return self.agent.call("read", targets=[target]).partition("rev=")[2][:8]

    def rename(self, old, new):
        eventually(partial(_is_done, os.rename, self.root / old, self.root / new))

    def clear(self):
        for path in self.root.iterdir():
            if path.name == ".git":
                continue
            if WINDOWS:
                path.chmod(0o666)  # or a read-only file would stay
            remove = shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink
            eventually(partial(_is_done, remove, path))


@pytest.fixture(scope="package")
def _one_yard():
    with Desk() as desk:
        desk.configure({"mcp.deniedPaths": ["private/**"]})
        yield Yard(desk, desk.agent("--allow", "edit"))


@pytest.fixture
def yard(_one_yard):
    _one_yard.clear()
    return _one_yard


@pytest.fixture
def own_yard(desk):
    """For a test that changes the settings or stops the server."""
    return Yard(desk, desk.agent("--allow", "edit"))
