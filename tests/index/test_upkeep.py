"""The stored index, through restarts, branches, worktrees, damage and denials."""

import contextlib
import os
import sqlite3

import pytest

from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS

SETTINGS = NO_SERVERS | {"server.index": "always"}
FILES = {f"shop/part{n}.py": f"def price_{n}_each():\n    return {n}\n" for n in range(230)}


def settle(desk, agent):
    agent.call("search", pattern="anything")
    desk.wait_for_index()


def stored(desk):
    """Each index's ids, by the names of the files. An id changes when a file's words are taken again."""
    found = []
    for file in sorted(desk.state.glob("roots/*/index.db"), key=lambda file: file.parent.stat().st_ino):
        with contextlib.closing(sqlite3.connect(file)) as database:
            found.append({name.decode(): number for name, number in database.execute("SELECT name, id FROM files")})
    return found


def differing(before, after):
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


def all_bytes(desk):
    return b"".join(file.read_bytes() for file in desk.state.glob("roots/*/index.db*")).lower()


@pytest.fixture(scope="module")
def shop():
    with Desk() as desk:
        desk.configure(SETTINGS)
        desk.write(FILES)
        desk.commit()
        agent = desk.agent()
        settle(desk, agent)
        yield desk, agent


def test_a_small_project_gets_no_index(desk):
    desk.write(FILES)
    assert desk.agent().call("search", pattern="price_7_").startswith("1 matching line")
    assert desk.status()["index"] == "off"
    assert not stored(desk)


def test_a_branch_switch_costs_the_files_that_differ(shop):
    desk, agent = shop
    [before] = stored(desk)
    desk.git("checkout", "-qb", "other")
    desk.write(FILES | {"shop/part3.py": "def rebate():\n    pass\n"})
    desk.commit()
    assert "shop/part3.py" in agent.call("search", pattern="rebate")
    settle(desk, agent)
    desk.git("checkout", "-q", "main")
    assert agent.call("search", pattern="rebate").startswith("0 ")
    settle(desk, agent)
    assert differing(before, stored(desk)[0]) == {"shop/part3.py"}


def test_a_restart_finds_what_changed_meanwhile_and_keeps_the_rest(shop):
    desk, agent = shop
    [before] = stored(desk)
    desk.run("stop")
    path = desk.root / "shop/part5.py"
    status = path.stat()
    path.write_text(path.read_text().replace("price", "fares"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (desk.root / "shop/part6.py").unlink()
    settle(desk, agent)
    assert differing(before, stored(desk)[0]) == {"shop/part5.py", "shop/part6.py"}
    assert "shop/part5.py#fares_5_each" in agent.call("search", pattern="fares", mode="symbol")
    desk.git("checkout", "-q", ".")


def test_a_damaged_index_is_rebuilt(shop):
    desk, agent = shop
    desk.run("stop")
    [file] = desk.state.glob("roots/*/index.db")
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    data = file.read_bytes()
    file.write_bytes(data[:8192] + b"\x55" * (len(data) // 2) + data[8192 + len(data) // 2 :])
    settle(desk, agent)
    assert agent.call("search", pattern="ice_17_e").startswith("1 matching line")
    assert len(stored(desk)[0]) == len(FILES)

    for part in desk.state.glob("roots/*/index.db*"):  # and under a running server
        part.unlink()
    desk.write({"shop/part8.py": "def surcharge():\n    pass\n"})
    settle(desk, agent)
    assert agent.call("search", pattern="surcharge").startswith("1 matching line")
    assert len(stored(desk)[0]) == len(FILES)
    desk.git("checkout", "-q", ".")


def test_secrets_and_denied_files_stay_out(shop):
    desk, agent = shop
    desk.write({".env": "zebrapassword\n", "keys.py": "yak = 'AKIA" + "Q7ZP4M2XW9LK3RTB'\n", "hr/pay.txt": "okapi\n"})
    settle(desk, agent)
    held = all_bytes(desk)
    assert [word in held for word in (b"yak", b"okapi", b"zebra", b"q7zp4m")] == [True, True, False, False]

    desk.configure(SETTINGS | {"mcp.deniedPaths": ["hr"]})
    settle(desk, agent)
    assert b"okapi" not in all_bytes(desk)
    desk.configure(SETTINGS)
    settle(desk, agent)
    assert "hr/pay.txt" in agent.call("search", pattern="okapi")
    desk.git("clean", "-fdq")


def test_a_new_worktree_starts_from_the_index_of_another(shop):
    desk, agent = shop
    desk.write({"shop/part0.py": "\n"})  # so that its id is not the one that a new index would give it
    settle(desk, agent)
    desk.git("checkout", "-q", ".")
    settle(desk, agent)
    [first] = stored(desk)
    desk.run("stop")
    desk.git("worktree", "add", "-q", str(desk.base / "second"), "other")
    second = desk.agent(cwd=desk.base / "second")
    settle(desk, second)
    assert sorted(sorted(differing(first, ids)) for ids in stored(desk)) == [[], ["shop/part3.py"]]
    assert "shop/part3.py" in second.call("search", pattern="rebate")
