import base64
import os
import re
import unicodedata

import pytest

SECRET = "hunter2"


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.configure({"mcp.deniedPaths": ["vault/**", "private.py"]})
    return shared_desk.agent()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_end_only_at_line_ends(shared_desk, agent, ending):
    shared_desk.write({"trees.txt": "oak\n\x0celm\nfir\u2028ash\nyew\n".replace("\n", ending)})
    assert agent.call("read", targets=["trees.txt:4"]).endswith("\n4\tyew")
    assert agent.call("search", pattern="^yew$", mode="regex").endswith("trees.txt\n  4: yew")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "crème brûlée"),
        ("utf-16", "crème 🦉"),
        ("utf-32", "crème 🦉"),
        ("latin-1", "crème brûlée"),
        ("latin-1", "déjà vu"),
        ("shift_jis", "日本語の表示"),
    ],
)
def test_encodings_give_the_right_text_and_positions(shared_desk, agent, encoding, text):
    source = f'dish = "{text}"; print(dish)\n'
    shared_desk.write({"menu.py": source.encode(encoding), "waiter.py": "from menu import dish\n"})
    assert agent.call("read", targets=["menu.py"]).endswith(f"\n1\t{source.strip()}")
    assert f"menu.py\n  1: {source.strip()}" in agent.call("search", pattern=text)
    assert agent.call("usages", target="menu.py:1:1").startswith("3 confirmed, 0 unconfirmed")
    assert agent.call("diagnostics", paths=["menu.py", "waiter.py"]).startswith("0 errors, 0 warnings; 2 files")


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_accent_is_found_however_it_is_composed(shared_desk, agent, form):
    shared_desk.write({"guests.txt": "Zo\u00eb\nZoe\u0308\nZoe\n"})
    assert agent.call("search", pattern=unicodedata.normalize(form, "Zoë")).startswith("2 matching lines")


@pytest.mark.parametrize("name", ["a b.py", "c#1.py", "100%25.py", "x:12.py", "señal.py", "-n.py", "q?[a].py"])
def test_awkward_names_work_as_paths_and_uris(shared_desk, agent, name):
    shared_desk.write({name: "def awkward(): ...\n"})
    path = shared_desk.root / name
    for target in (name, f"{name}:1", f"{name}#awkward", str(path), path.as_uri(), unicodedata.normalize("NFD", name)):
        assert agent.call("read", targets=[target]).startswith(f"{name}:1-1 rev=")
    assert f"\n{name}\n" in agent.call("usages", target="awkward")
    assert f"\n{name}\n" in agent.call("search", pattern="def awkward")
    path.unlink()


def test_a_binary_file_is_named_and_a_pipe_is_refused(shared_desk, agent):
    shared_desk.write({"blob.bin": b"\x7fELF\0\0\1\2needle\xff" * 50})
    os.mkfifo(shared_desk.root / "pipe.py")
    assert "binary file" in agent.refusal("read", targets=["blob.bin"])
    assert "a pipe" in agent.refusal("read", targets=["pipe.py"])
    assert agent.call("search", pattern="needle").startswith("0 matching")
    assert agent.call("search", pattern="absent", mode="symbol") == "0 symbols"
    (shared_desk.root / "pipe.py").unlink()


def test_search_finds_what_read_shows_or_says_why_not(desk):
    filler = b"x" * 99 + b"\n"
    files = {
        "crash.log": b"needle\n" + filler * 1000 + b"\0\nneedle\n",
        "long.log": filler * 90_000 + b"\0\nneedle\n",
        "wide.txt": "needle\n".encode("utf-32"),
        "blob.bin": b"\0needle\n",
    }
    desk.write(files | {"AGENTS.md": "needle\n", "../docs/far.txt": "needle\n", "../private.txt": "needle\n"})
    desk.configure({"mcp.allowedPaths": [f"{desk.base}/docs/**"]})
    (desk.root / "GUIDE.md").symlink_to("AGENTS.md")
    (desk.root / "far.txt").symlink_to("../docs/far.txt")
    (desk.root / "out.txt").symlink_to("../private.txt")
    agent = desk.agent()
    answer = agent.call("search", pattern="needle")
    assert answer.startswith("6 matching lines in 5 files") and "note:" not in answer
    assert "  1003: needle" in answer and "  90002: needle" in answer and f"{desk.base}/docs/far.txt" in answer
    assert agent.call("search", pattern="*.md", mode="files") == "2 files\nAGENTS.md\nGUIDE.md"
    assert agent.call("search", pattern="needle", glob="GUIDE.md").startswith("1 matching line")

    desk.write({"late.log": files["crash.log"], "old.log": filler * 90_000 + "crème\n".encode("latin-1")})
    assert agent.call("search", pattern="needle", glob="late.log").startswith("2 matching lines")
    assert agent.call("search", pattern="crème").endswith("hits may be missing: old.log")


def test_an_image_is_an_image(shared_desk, agent):
    data = b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    shared_desk.write({"dot.png": data})
    image = agent.result("read", targets=["dot.png"])["content"][1]
    assert (image["mimeType"], base64.b64decode(image["data"])) == ("image/gif", data)


def test_a_huge_log_is_read_through_a_window(shared_desk, agent):
    path = shared_desk.root / "huge.log"
    with path.open("wb") as log:
        for _ in range(200):
            log.write((b"x" * 99 + b"\n") * 10_000)
        log.write(b"the last entry\n")
    answer = agent.call("read", targets=["huge.log"])
    assert "2000001 lines" in answer and len(answer) <= 30_000
    assert agent.call("read", targets=["huge.log:2000001"]).endswith("\n2000001\tthe last entry")
    assert "2000001: the last entry" in agent.call("search", pattern="last entry")
    path.unlink()


def test_one_long_line_is_paged(shared_desk, agent):
    shared_desk.write({"bundle.txt": "ab" * 1_000_000 + "THE END"})
    first = agent.call("read", targets=["bundle.txt"])
    total = int(re.search(r"of (\d+); go on with offset=", first)[1])
    assert len(first) <= 30_000
    assert "THE END" in agent.call("read", targets=["bundle.txt"], offset=total - 100)
    hit = agent.call("search", pattern="THE END")
    assert "abTHE END" in hit and len(hit) < 400


def test_only_the_root_is_reachable_under_either_spelling(shared_desk, agent):
    base, root = shared_desk.base, shared_desk.root
    (base / "alias").symlink_to(root)
    shared_desk.write({"shed.py": "rake = 1\n", "../yard2/key.py": f"word = '{SECRET}'\n"})
    shared_desk.write({"burglar.py": "from out import word\nfrom door.key import word as other\nword + 1\nother + 1\n"})
    (root / "out.py").symlink_to(base / "yard2/key.py")
    (root / "door").symlink_to(base / "yard2")
    assert "rake" in agent.call("read", targets=[str(base / "alias/shed.py")])
    assert "rake" in shared_desk.agent("--root", str(base / "alias")).call("read", targets=["shed.py"])
    assert len(shared_desk.records()) == 1

    for tool, arguments in [
        ("inspect", {"target": "burglar.py:3#word"}),
        ("inspect", {"target": "burglar.py:4#other"}),
        ("diagnostics", {}),
        ("search", {"pattern": "word"}),
    ]:
        assert SECRET not in str(agent.result(tool, **arguments)), arguments
    for target in ("../yard2/key.py", str(base / "yard2/key.py"), "out.py", "door/key.py", "door", "../absent.py"):
        assert "outside the workspace" in agent.refusal("read", targets=[target])


def test_secrets_leave_by_no_tool(shared_desk, agent):
    hidden = [".env", "api/.env.local", "id_rsa", "vault/plan.txt", "private.py"]
    shared_desk.write(dict.fromkeys(hidden, f"TOKEN = '{SECRET}'\ndef {SECRET}_name(): broken\n"))
    shared_desk.write({".env.example": "TOKEN=\n", "client.py": "from private import TOKEN\nTOKEN + 1\n"})
    (shared_desk.root / "innocent.txt").symlink_to(".env")
    for target in [*hidden, "innocent.txt", ".git/config", "api/../.env", str(shared_desk.state / "settings.json")]:
        assert "is denied" in agent.refusal("read", targets=[target])
    calls = [
        ("search", {"pattern": "TOKEN"}),
        ("search", {"pattern": "_name", "mode": "symbol"}),
        ("usages", {"target": "client.py#TOKEN"}),
        ("inspect", {"target": "client.py:2#TOKEN"}),
        ("inspect", {"target": "hunter_name"}),
        ("diagnostics", {}),
        ("context", {"target": "client.py"}),
    ]
    for tool, arguments in calls:
        assert SECRET not in str(agent.result(tool, **arguments)), tool
    assert agent.call("search", pattern=SECRET) == "0 matching lines in 0 files"
    assert "TOKEN=" in agent.call("read", targets=[".env.example"])


def test_a_dependency_is_readable_only_once_it_is_named_as_a_definition(shared_desk, agent):
    shared_desk.write({"dump.py": "import shlex\nshlex.quote('a')\n"})
    path = re.search(r"defined at (/\S+?):\d", agent.call("inspect", target="dump.py:2#quote"))[1]
    assert "def quote" in agent.call("read", targets=[f"{path}#quote"])
    assert "outside" in agent.refusal("read", targets=[os.path.join(os.path.dirname(path), "this.py")])


def test_a_worktree_inside_the_root_is_a_workspace_of_its_own(desk):
    desk.write({"mill.py": "def grind(): ...\n", "use.py": "from mill import grind\ngrind(1)\n"})
    desk.commit()
    outer = desk.agent()
    assert outer.call("usages", target="grind").startswith("3 confirmed, 0 unconfirmed")
    desk.git("worktree", "add", "-q", ".trees/fix")
    for tool, arguments in [("usages", {"target": "grind"}), ("search", {"pattern": "grind"}), ("diagnostics", {})]:
        assert ".trees" not in outer.call(tool, **arguments)
    assert "2 files checked" in outer.call("diagnostics")
    assert f"root: {desk.root}/.trees/fix\n" in desk.agent(cwd=desk.root / ".trees/fix").call("context")
    assert len(desk.records()) == 2
