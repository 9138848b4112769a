"""Git is the judge of what is tracked and what is ignored."""

import asyncio
import random
import shutil

import pytest

from deskmate.documents.tree import Tree
from deskmate.settings.source import Config, Root

FOLDERS = ["", "a/", "a/b/", "a/build/", "build/", "build/a/", ".hid/", "c d/", "a/b/a/"]
ROOT_STAYS = "!/part/"  # a folder that the user names as the root is never taken for ignored
NAMES = ["x.py", "y.log", "b.txt", "keep", "#z", "X.PY", "[q].py"]
PATTERNS = [
    *(
        "*",
        "!*/",
        "*/",
        "/*",
        "**",
        "*.log",
        "!*.log",
        "!*.py",
        "*.py[cod]",
        "?.py",
        "[xy].*",
        "[!x].*",
        "keep",
        "!keep",
    ),
    *("a", "a/", "/a", "!a", "!a/", "a/*", "a/**", "!a/b", "!a/b/", "a/**/x.py", "**/b/", "**/a/x.py", "a/**/", "*/b"),
    *(
        "build/",
        "!build/",
        "/build/a",
        ".*",
        "!.gitignore",
        "c d",
        "c\\ d/",
        "keep  ",
        "\\#z",
        "#z",
        "\\[q\\].py",
        "/",
        "!",
    ),
]


@pytest.mark.parametrize(("watcher", "inner"), [("auto", ""), ("scan", ""), ("watchfiles", ""), ("auto", "part/")])
def test_the_project_is_what_git_says(desk, monkeypatch, watcher, inner):
    for name, value in desk.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    desk.configure({"server.watcher": watcher})
    desk.write({inner + "first": ""})
    desk.commit()
    root, dice = desk.root / inner, random.Random(watcher + inner)

    def change():
        folder = inner + dice.choice(FOLDERS)
        action = dice.choice(["write", "write", "write", "rules", "rules", "track", "untrack", "prune"])
        if action == "write":
            desk.write({folder + name: "x" for name in dice.sample(NAMES, 3)})
        elif action == "rules":
            files = [folder + ".gitignore", ".gitignore", ".git/info/exclude", "../home/.config/git/ignore"]
            desk.write({dice.choice(files): "\n".join([*dice.sample(PATTERNS, dice.randrange(4)), ROOT_STAYS])})
        elif action == "prune" and folder != inner:
            shutil.rmtree(desk.root / folder, ignore_errors=True)
        elif files := sorted(
            path for path in (desk.root / folder).glob("*") if path.is_file() and path.name != "first"
        ):
            flags = ["--add"] if action == "track" else ["--force-remove"]
            desk.git("update-index", *flags, "--", dice.choice(files))

    async def compare():
        tree = Tree(Root(str(root)), Config(Root(str(root))))
        for turn in range(60):
            for _ in range(3):
                change()
            await tree.catch_up()
            names = desk.git("ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root).split("\0")
            assert tree.project == {str(root / name) for name in names if (root / name).is_file()}, turn
        await tree.aclose()

    asyncio.run(compare())
