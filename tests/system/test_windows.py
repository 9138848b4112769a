"""What only Windows has: drives, other spellings of a name, and files that cannot be replaced while they are open."""

import ctypes
import json
import os
import subprocess
import sys
import threading

import psutil
import pytest

from tests.editor_link.test_plain_lsp import PlainClient
from tests.edits.conftest import Yard
from tests.edits.test_faults import EDITS, Faulty
from tests.index.test_upkeep import settle, stored
from tests.support.agent import PATIENCE, Agent, text_of
from tests.support.desk import Desk, eventually, gone
from tests.support.systems import WINDOWS, WINE

pytestmark = pytest.mark.skipif(not WINDOWS, reason="needs Windows; scripts/test-windows runs it under Wine")
SECRET = "open sesame\n"
SHOP = {"lib/shop.py": "def total(): ...\n", "main.py": "from lib.shop import total\n\ntotal()\n"}


@pytest.fixture(scope="module")
def _one_yard():
    with Desk() as desk:
        settings = {"mcp.deniedPaths": ["Private Papers\\**"], "shell.sandbox": False, "server.index": "always"}
        desk.configure(settings | {"server.hookTimeout": 100_000})
        yield Yard(desk, desk.agent("--allow", "edit,shell"))


@pytest.fixture
def yard(_one_yard):
    _one_yard.clear()
    return _one_yard


def short(path):
    name = ctypes.create_unicode_buffer(1000)
    ctypes.windll.kernel32.GetShortPathNameW(str(path), name, len(name))
    if "~" not in name.value[len(str(path.anchor)) :].rpartition("\\")[2]:
        pytest.skip("this disk has no short names")
    return name.value


def as_vs_code(path):
    return f"file:///{path.drive[0].lower()}%3A{path.as_uri()[len('file:///C:') :]}"


def spellings(root, name):
    path = root / name
    whole = str(path)
    relative = [
        name,
        name.upper(),
        name.replace("/", "\\"),
        f".\\lib\\..\\{name}",
        os.path.relpath(short(path), short(root / ".git") + "\\.."),
    ]
    return [
        *relative,
        whole,
        whole.lower(),
        path.as_posix(),
        whole[2:],
        f"\\\\?\\{whole}",
        short(path),
        as_vs_code(path),
    ]


def test_every_spelling_of_a_file_gives_the_one_name(yard):
    yard.write({"lib/Long Name.py": "def total(): ...\n"})
    for spelling in spellings(yard.root, "lib/Long Name.py"):
        for part in ("", ":1", "#total"):
            assert yard.agent.call("read", targets=[spelling + part]).startswith("lib/Long Name.py"), spelling + part
    assert yard.agent.call("search", pattern="lib\\*.py", mode="files") == "1 file\nlib/Long Name.py"
    assert "lib/Long Name.py" in yard.agent.call("search", pattern="total", glob="lib\\**")


def test_a_name_of_one_letter_is_no_drive(yard):
    yard.write({"a": "one\ntwo\n"})
    assert "two" in yard.agent.call("read", targets=["a:2"])


@pytest.mark.parametrize("name", [".env", "Private Papers/my diary.txt"])
def test_no_spelling_reaches_a_denied_file(yard, name):
    yard.write({name: SECRET})
    whole = str(yard.root / name)
    others = [name + ending for ending in (".", " ", ". .", "::$DATA", ":x", "\\", "\\.")]
    others += [name.replace("/", between) for between in ("./", " /", "::$INDEX_ALLOCATION/") if "/" in name]
    others += [f"\\\\.\\{whole}", f"\\\\?\\{whole}.", f"\\??\\{whole}", f"{whole[:2]}{name}", name[:-1] + "<"]
    for spelling in [*spellings(yard.root, name), *others]:
        assert SECRET.strip() not in yard.agent.refusal("read", targets=[spelling]), spelling
        yard.refused_edit({"target": spelling, "old": "open", "new": "shut"})
        yard.refused("refactor", target=spelling, move_to="loot.txt")
    with open(short(yard.root / name), "a") as file:  # of which the watcher may be told by that name
        file.write(SECRET)
    assert SECRET.strip() not in yard.agent.call("search", pattern="sesame")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *((name, "device") for name in ("NUL", "lib/con.txt", "Aux .py", "COM1/a.txt", "CONIN$", "\\\\.\\NUL")),
        *((name, "dot or space") for name in (".deskmate.json.", "lib./a.txt", "lib /a.txt")),
        (".deskmate.json::$DATA", "stream"),
        ("what?.txt", "allows none of"),
    ],
)
def test_a_name_that_windows_would_misread_is_not_created(yard, name, cause):
    yard.write({"a.txt": "a"})
    assert cause in yard.refused("refactor", target="a.txt", move_to=name)
    yard.refused_edit({"target": name, "new": "{}"})


@pytest.mark.skipif(WINE, reason="Wine has no junctions")
def test_a_junction_is_a_link(yard):
    import _winapi

    outside = yard.desk.base / "outside"
    yard.write({outside / "diary.txt": SECRET})
    _winapi.CreateJunction(str(outside), str(yard.root / "way"))
    assert "outside the workspace" in yard.agent.refusal("read", targets=["way/diary.txt"])
    assert SECRET.strip() not in yard.agent.call("search", pattern="sesame")
    yard.edit({"target": "way", "delete": True})
    assert (os.listdir(yard.root), os.listdir(outside)) == ([".git"], ["diary.txt"])


def test_a_buffer_is_found_however_the_editor_and_the_agent_spell_it(yard):
    yard.write(SHOP)
    client = PlainClient(yard.desk, rootUri=as_vs_code(yard.root))
    try:
        document = {"uri": as_vs_code(yard.root / "MAIN.py"), "version": 1}
        client.send(method="textDocument/didOpen", params={"textDocument": document | {"text": SHOP["main.py"]}})
        changes = [{"text": SHOP["main.py"] + "total()\n"}]
        client.send(method="textDocument/didChange", params={"textDocument": document, "contentChanges": changes})
        eventually(lambda: "[unsaved]" in yard.agent.call("read", targets=["Main.PY"]))
        assert yard.agent.call("usages", target="LIB\\shop.py#total").startswith("4 confirmed, 0 unconfirmed")
        assert "unsaved changes" in yard.refused_edit({"target": "Main.PY", "delete": True})
    finally:
        client.process.kill()
        eventually(lambda: "none attached" in yard.agent.call("context"))


def test_a_rename_and_a_move_by_other_spellings_are_whole_and_can_be_undone(yard):
    yard.write(SHOP)
    before = yard.snapshot()
    yard.refactor("lib\\shop.py#total", rename="amount")
    assert "no new errors" in yard.refactor("LIB\\SHOP.PY", move_to="Lib\\deep\\till.py")
    assert yard.text("main.py") == "from lib.deep.till import amount\n\namount()\n"
    yard.agent.call("undo")
    yard.agent.call("undo")
    assert yard.snapshot() == before


def test_a_file_that_a_program_holds_open_stops_the_whole_edit(yard):
    yard.write({"a.txt": "old\n", "held.txt": "old\n"})
    edits = [{"target": name, "old": "old", "new": "new"} for name in ("a.txt", "held.txt")]
    with open(yard.root / "held.txt"):
        assert "held.txt could not be written: another program has it open" in yard.refused_edit(*edits)
        assert "another program has it open" in yard.refused_edit(edits[0], {"target": "held.txt", "delete": True})
    yard.edit(*edits)


def test_a_reader_never_sees_half_a_file(yard):
    texts = [f"{word}\n" + "filler\n" * 50_000 for word in ("old", "new")]
    yard.write({"big.txt": texts[0]})
    seen, stop = set(), threading.Event()

    def read():
        while not stop.wait(0.01):
            try:
                seen.add(yard.text("big.txt"))
            except PermissionError:  # for the instant of the rename
                continue

    reader = threading.Thread(target=read)
    reader.start()
    try:
        for old, new in [("old", "new"), ("new", "old")] * 5:
            yard.edit({"target": "big.txt", "old": old, "new": new})
        eventually(lambda: texts[0] in seen)
    finally:
        stop.set()
        reader.join()
    assert seen <= set(texts)


def test_outside_changes_show_at_once_beside_the_index(yard):
    # Wine never again reports changes under the name of a folder that was renamed, so no other test has `drawer`.
    files = SHOP | {"drawer/coin.py": "def mint(): ...\n"}
    yard.write(files)
    settle(yard.desk, yard.agent)
    assert set(stored(yard.desk)[0]) == set(files)
    yard.write({"LIB/SHOP.PY": "def total(tax): ...\n"})
    assert "lib/shop.py" in yard.agent.call("search", pattern="tax")
    assert yard.agent.call("diagnostics").startswith("1 error")
    yard.rename("drawer", "Store")
    yard.rename("main.py", "aside")  # Wine changes no name's case in one step
    yard.rename("aside", "Main.py")
    assert yard.agent.call("search", pattern="*.py", mode="files") == "3 files\nMain.py\nStore/coin.py\nlib/shop.py"
    assert "Store/coin.py#mint" in yard.agent.call("search", pattern="mint", mode="symbol")


def test_the_command_and_the_hook_that_a_set_up_writes_both_work(yard):
    desk = yard.desk
    yard.write(SHOP)
    assert desk.run("setup", "claude", "--allow", "edit").returncode == 0
    entry = json.loads((desk.home / ".claude.json").read_bytes())["mcpServers"]["deskmate"]
    hooks = json.loads((desk.home / ".claude/settings.json").read_bytes())["hooks"]
    agent = Agent([entry["command"], *entry["args"]], cwd=desk.root, env=desk.env)

    def hook(name):
        event = {"hook_event_name": name, "session_id": "one", "cwd": str(desk.root), "tool_name": "Write"}
        event["tool_input"] = {"file_path": str(desk.root / "lib/shop.py").lower()}
        options = {"cwd": desk.root, "env": desk.env, "encoding": "utf-8", "timeout": PATIENCE}
        command = hooks[name][0]["hooks"][0]["command"]
        return subprocess.check_output(command, shell=True, input=json.dumps(event), **options)

    try:
        assert agent.initialize().call("diagnostics").startswith("0 errors")
        assert not hook("PreToolUse")
        yard.write({"lib/shop.py": "def total(tax): ...\n"})
        assert "main.py:3" in hook("PostToolUse")
        agent.call("undo")
        assert yard.text("lib/shop.py") == SHOP["lib/shop.py"]
    finally:
        agent.close()
    assert desk.run("setup", "claude", "--remove").returncode == 0
    assert sorted(os.listdir(desk.home)) == [".deskmate", ".gitconfig"]


def test_a_write_that_follows_a_flood_shows_at_once(yard):
    yard.write({f"data/{number}.txt": "" for number in range(20)} | {"late.txt": "before\n"})
    assert yard.desk.status()["watching"] == "windows"
    assert "late.txt" in yard.agent.call("search", pattern="before")
    for number in range(3000):
        yard.write({f"data/{'long' * 40}{number % 2}.log": "x"})
    yard.write({"data/fresh.txt": "after\n"})
    assert "data/fresh.txt" in yard.agent.call("search", pattern="after")


def test_a_command_runs_without_the_sandbox_and_leaves_nothing_behind(yard):
    yard.write({"stay.py": "import os, time\nprint('pid', os.getpid(), flush=True)\ntime.sleep(600)\n"})
    python = sys.executable.replace("\\", "/")
    assert "a b" in yard.agent.call("shell", command=f'''"{python}" -c "print('a b')"''')
    answer = text_of(yard.agent.result("shell", command=f'"{python}" stay.py', timeout=10))
    assert eventually(lambda: gone(int(answer.partition("pid ")[2].split()[0])))


def family_of_the_server(desk):
    server = psutil.Process(desk.records()[0]["pid"])
    return [server, server.parent(), *server.children(recursive=True)]


def test_a_crash_and_a_stop_leave_no_process_and_no_half_of_an_edit(desk):
    faulty = Faulty(desk)
    faulty.reset()
    desk.write(SHOP)
    before = faulty.snapshot()
    assert faulty.agent.call("usages", target="total").startswith("3 confirmed")
    family = family_of_the_server(desk)
    assert "ty.exe" in [process.name() for process in family]
    assert faulty.killed_at(7, "edit", edits=EDITS)
    assert faulty.snapshot() != before
    assert eventually(lambda: all(gone(process.pid) for process in family))
    assert "taken back" in faulty.restart()
    assert faulty.snapshot() == before

    assert faulty.agent.call("usages", target="total").startswith("3 confirmed")
    family = family_of_the_server(desk)
    faulty.agent.close()
    assert desk.status()["pid"] == family[0].pid  # which has outlived the client that started it
    desk.run("stop")
    assert eventually(lambda: all(gone(process.pid) for process in family))
    assert list(desk.state.glob("run/*")) == []
