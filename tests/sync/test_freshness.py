import os
import random
import re
import shutil
import subprocess
import sys

import psutil
import pytest

from deskmate.system import LINUX

SHOP = "def total(a):\n    return a\n"


def callers(agent):
    """Each caller's file, and the line of its call."""
    answer = agent.call("usages", target="shop.total")
    assert " 0 unconfirmed" in answer
    return {path: int(line) for path, line in re.findall(r"(?m)^(\S+)\n  1: from shop.*\n  (\d+): total\(", answer)}


def broken(agent):
    return set(re.findall(r"(?m)^(\S+\.py)$", agent.call("diagnostics")))


@pytest.mark.parametrize(("watcher", "rounds"), [("auto", 300), ("watchfiles", 40), ("scan", 40)])
def test_outside_changes_show_at_once(desk, watcher, rounds):
    desk.configure({"server.watcher": watcher})
    desk.write({"shop.py": SHOP})
    agent, dice, model = desk.agent(), random.Random(7), {}
    for turn in range(rounds):
        name = f"{dice.choice(['', 'a/', 'a/b/', 'c/'])}caller{dice.randrange(3)}.py"
        path, action = desk.root / name, dice.choice(["write", "write", "replace", "disguise", "delete", "prune"])
        line, wrong = dice.randrange(2, 7), dice.random() < 0.3
        text = ("from shop import total" + "\n" * (line - 1) + f"total({'' if wrong else 1})\n").ljust(60, "#")
        if action == "prune":
            shutil.rmtree(desk.root / "a", ignore_errors=True)
            model = {key: value for key, value in model.items() if not key.startswith("a/")}
        elif action == "delete":
            path.unlink(missing_ok=True)
            model.pop(name, None)
        else:
            before = path.stat() if name in model else None
            desk.write({name + ".tmp" * (action == "replace"): text})
            if action == "replace":
                os.replace(f"{path}.tmp", path)
            if action == "disguise" and before:
                os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
            model[name] = line, wrong
        if turn % 3 == 0:
            assert broken(agent) == {key for key, (_, bad) in model.items() if bad}, (turn, action)
        assert callers(agent) == {key: at for key, (at, _) in model.items()}, (turn, action)


def test_branch_switches_folder_moves_floods_and_new_clones_show_at_once(desk):
    call = "from shop import total\ntotal()\n"
    desk.write({"shop.py": SHOP, ".gitignore": "gen/\n"})
    desk.commit()
    desk.git("switch", "-qc", "topic")
    desk.write({"old/deep/user.py": call})
    desk.commit()
    agent = desk.agent()
    for branch, expected in [("topic", {"old/deep/user.py"}), ("main", set()), ("topic", {"old/deep/user.py"})]:
        desk.git("switch", "-q", branch)
        assert callers(agent).keys() == broken(agent) == expected

    (desk.root / "old").rename(desk.root / "new")
    assert callers(agent) == {"new/deep/user.py": 2}
    desk.write({"new/deep/user.py": call.replace("\n", "\n\n"), "gen/client.py": call})
    assert callers(agent) == {"new/deep/user.py": 3, "gen/client.py": 2}

    for number in range(9000):  # more events than the kernel's queue holds
        (desk.root / f"new/noise{number % 2}.log").write_text("x")
    desk.write({"new/deep/user.py": ""})
    assert callers(agent) == {"gen/client.py": 2}

    for number, discard in enumerate([shutil.rmtree, lambda root: root.rename(desk.base / "aside")]):
        clone = desk.base / "clone"
        desk.git("clone", "-q", ".", clone)
        discard(desk.root)
        clone.rename(desk.root)
        assert callers(agent) == {"old/deep/user.py": 2}
        desk.write({f"top{number}.py": call})
        assert callers(agent).keys() == broken(agent) == {"old/deep/user.py", f"top{number}.py"}


@pytest.mark.parametrize("number", [1, 120, 520])
def test_a_file_that_comes_back_with_its_old_time_is_read_again(desk, number):
    """The language server is held up meanwhile, so it never sees that the files were gone."""
    names = [f"caller{index}.py" for index in range(number)]

    def write(argument):
        desk.write(dict.fromkeys(names, f"from shop import total\ntotal({argument})\n"))
        for name in names:
            os.utime(desk.root / name, (1, 1))

    desk.write({"shop.py": SHOP})
    write("1")
    agent = desk.agent()
    assert broken(agent) == set()
    (server,) = (psutil.Process(found["pid"]) for found in desk.status()["languageServers"] if found["pid"])
    server.suspend()
    for name in names:
        (desk.root / name).unlink()
    agent.call("read", targets=["shop.py"])
    write(" ")
    server.resume()
    assert agent.call("diagnostics").startswith(f"{number} error")


def test_an_installed_package_is_seen(desk):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", desk.root / ".venv"], check=True)
    desk.write({"app.py": "import sprocket\n"})
    agent = desk.agent()
    assert broken(agent) == {"app.py"}
    package = next(desk.root.glob(".venv/**/site-packages")) / "sprocket"
    desk.write({package / "__init__.py": ""})
    assert broken(agent) == set()


def test_a_large_tree_works_with_few_descriptors(desk):
    resource = pytest.importorskip("resource")
    desk.write({"shop.py": SHOP, ".gitignore": "node_modules/\n"})
    desk.write({f"data/{number // 50}/{number}.txt": "x" for number in range(20_000)})
    desk.write({f"node_modules/{number}/index.py": "from shop import total\ntotal(1)\n" for number in range(500)})
    subprocess.run(
        ["deskmate", "start"],
        cwd=desk.root,
        env=desk.env,
        check=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
    )
    agent = desk.agent()
    assert callers(agent) == {}
    desk.write({"data/399/late.py": "from shop import total\ntotal(1)\n"})
    assert callers(agent) == {"data/399/late.py": 2}
    assert agent.call("search", pattern="*.txt", mode="files").startswith("20000 files")


@pytest.mark.skipif(not LINUX, reason="inotify is Linux's")
def test_folders_past_the_limit_of_watches_are_scanned(desk):
    """In a user namespace of its own, where the limit can be lowered without touching the machine's."""
    desk.write({"shop.py": SHOP} | {f"part{number}/empty.py": "" for number in range(6)})
    script = "echo 3 > /proc/sys/user/max_inotify_watches && deskmate start"
    if subprocess.run(["unshare", "-Ur", "sh", "-c", script], cwd=desk.root, env=desk.env).returncode:
        pytest.skip("user namespaces are not available")
    agent = desk.agent()
    assert callers(agent) == {}
    desk.write({f"part{number}/empty.py": "from shop import total\ntotal(1)\n" for number in range(6)})
    assert len(callers(agent)) == 6
    assert "4 folders scanned" in desk.status()["watching"]
