"""Agents in git worktrees: those that the client reports, those that a path leads into, and roots that go."""

import json
import re
import shutil

import pytest

from tests.support.agent import PATIENCE, RpcError, text_of
from tests.support.desk import Desk, eventually
from tests.support.editors import Editor
from tests.support.gateway import Served
from tests.vcs.test_prompts import prompt

SHOP = "def total(prices):\n    return sum(prices)\n"
NESTED = ".worktrees/tax"
MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {"roots": {}},
}


@pytest.fixture(scope="module")
def forest():
    """A checkout, a worktree beside it and one inside it."""
    with Desk() as desk:
        desk.write(
            {"shop.py": SHOP, "till.py": "from shop import total\n\ntotal([1])\n", ".gitignore": ".worktrees/\n"}
        )
        desk.commit()
        desk.beside, desk.nested = desk.base / "beside it", desk.root / NESTED
        desk.git("worktree", "add", "-q", str(desk.beside), "-b", "beside")
        desk.git("worktree", "add", "-q", str(desk.nested), "-b", "tax")
        yield desk


@pytest.fixture
def trees(forest):
    yield forest
    for folder in (forest.root, forest.beside, forest.nested):
        forest.git("checkout", "-q", ".", cwd=folder)
        forest.git("clean", "-qfd", cwd=folder)


def with_roots(desk, *flags, revision="2025-11-25", capability=None):
    agent = desk.bridge("--allow", "edit", *flags)
    capabilities = {"roots": {"listChanged": True} if capability is None else capability}
    agent.request(
        "initialize", protocolVersion=revision, capabilities=capabilities, clientInfo={"name": "a", "version": "1"}
    )
    agent.notify("notifications/initialized")
    return agent


def listing(*folders):
    return {"roots": [{"uri": folder.as_uri()} for folder in folders]}


def tell(agent, *folders):
    """Answer the next `roots/list`."""
    while (question := agent.others.get(timeout=10)).get("method") != "roots/list":
        pass
    agent.write(json.dumps({"jsonrpc": "2.0", "id": question["id"], "result": listing(*folders)}).encode() + b"\n")


def edit_of(target="shop.py", new="max(prices)"):
    return {"name": "edit", "arguments": {"edits": [{"target": target, "old": "sum(prices)", "new": new}]}}


def edited(desk):
    return [folder for folder in (desk.root, desk.beside, desk.nested) if (folder / "shop.py").read_text() != SHOP]


@pytest.mark.parametrize("revision", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_a_client_that_moves_is_followed(trees, revision):
    agent = with_roots(trees, revision=revision)
    tell(agent, trees.root)
    assert f"root: {trees.root}\n" in agent.call("context")
    agent.notify("notifications/roots/list_changed")
    call = agent.begin("tools/call", **edit_of())  # before the client has said where it went
    tell(agent, trees.beside)
    assert "other worktrees" not in text_of(call.result(PATIENCE))
    assert edited(trees) == [trees.beside]
    agent.notify("notifications/roots/list_changed")
    tell(agent, trees.root)
    assert "sum(prices)" in agent.call("read", targets=["shop.py"])


def test_a_client_that_never_announces_a_move_is_asked_at_each_call(trees):
    agent = with_roots(trees, capability={})
    tell(agent, trees.root)
    call = agent.begin("tools/call", **edit_of())
    tell(agent, trees.nested)
    call.result(PATIENCE)
    assert edited(trees) == [trees.nested]


def test_without_a_handshake_the_question_is_the_first_answer(trees):
    agent = trees.bridge("--allow", "edit")
    asked = agent.request("tools/call", **edit_of(), _meta=MODERN)
    assert asked["resultType"] == "input_required" and edited(trees) == []
    responses = dict.fromkeys(asked["inputRequests"], listing(trees.beside))
    assert not agent.request("tools/call", **edit_of(), inputResponses=responses, _meta=MODERN)["isError"]
    assert edited(trees) == [trees.beside]


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdk_s_own_client_is_followed(trees, mode):
    import anyio
    from mcp import Client, StdioServerParameters, types

    from tests.support.desk import DESKMATE

    async def roots(context):
        return types.ListRootsResult.model_validate(listing(trees.beside))

    async def session():
        server = StdioServerParameters(command=DESKMATE, args=["mcp", "--allow", "edit"], env=trees.env, cwd=trees.root)
        async with Client(server, list_roots_callback=roots, mode=mode) as client:
            await client.call_tool(*edit_of().values())

    anyio.run(session)
    assert edited(trees) == [trees.beside]


def test_a_call_in_flight_ends_where_it_began(trees):
    agent = with_roots(trees, "--allow", "shell")
    tell(agent, trees.root)
    waiting = "touch began; until [ -e go ]; do sleep 0.05; done; pwd"
    slow = agent.begin("tools/call", name="shell", arguments={"command": waiting})
    eventually((trees.root / "began").exists)
    agent.notify("notifications/roots/list_changed")
    tell(agent, trees.beside)
    assert f"root: {trees.beside}\n" in agent.call("context")
    (trees.root / "go").touch()
    assert f"{trees.root}\n" in text_of(slow.result(PATIENCE)) + "\n"


def test_another_repository_and_an_explicit_root_are_not_followed(trees):
    trees.git("clone", "-q", str(trees.root), str(clone := trees.base / "clone"))
    agent = with_roots(trees)
    tell(agent, clone, trees.base, trees.base / "nowhere")
    assert f"this is the checkout {trees.root};" in text_of(agent.request("tools/call", **edit_of()))
    pinned = trees.bridge("--root", str(trees.root))
    answer = pinned.request("tools/call", name="context", arguments={}, _meta=MODERN)
    assert f"root: {trees.root}\n" in text_of(answer)
    assert edited(trees) == [trees.root] and (clone / "shop.py").read_text() == SHOP


def test_an_answer_that_writes_names_its_root_when_the_client_is_silent(trees):
    agent = trees.agent("--allow", "edit")
    assert str(trees.root) in text_of(agent.request("tools/call", **edit_of()))
    assert str(trees.root) not in agent.call("read", targets=["shop.py"])


def test_a_path_into_a_nested_worktree_is_checked_there_and_its_answer_can_be_passed_back(trees):
    agent = trees.agent("--allow", "edit")
    own = text_of(agent.request("tools/call", **edit_of()))
    answer = text_of(agent.request("tools/call", **edit_of(f"{trees.nested}/shop.py", "sum(pricez)")))
    (place,) = re.findall(r"^1 new error\n(\S+) .*pricez", answer, re.MULTILINE)
    assert place == f"{NESTED}/shop.py:2"
    assert "pricez" in agent.call("read", targets=[place])
    assert f"{NESTED}/till.py" in agent.call("usages", target=f"{NESTED}/shop.py#total")
    assert f"{NESTED}/shop.py" in agent.call("search", pattern="pricez", glob=f"{NESTED}/*.py")
    assert f"{NESTED}/shop.py" in agent.call("git", op="diff", paths=[NESTED])
    assert f"{NESTED}/shop.py" in agent.call("diagnostics", paths=[NESTED])
    assert trees.agent(cwd=trees.nested).call("read", targets=["shop.py"]).startswith("shop.py")

    agent.call("undo", id=re.match(r"edit (\S+):", answer)[1])
    assert edited(trees) == [trees.root]
    agent.request("tools/call", **edit_of(f"{NESTED}/shop.py"))
    agent.call("undo")
    assert edited(trees) == [trees.root]
    agent.call("undo", id=re.match(r"edit (\S+):", own)[1])
    assert edited(trees) == []


def test_a_question_may_span_worktrees_and_a_change_may_not(trees):
    agent = trees.agent("--allow", "edit")
    (trees.nested / "shop.py").write_text("nonesuch\n")
    answer = agent.call("diagnostics", paths=["till.py", f"{NESTED}/shop.py"])
    assert "nonesuch" in answer
    edits = [{"target": name, "new": "x = 1\n"} for name in ("new.py", f"{NESTED}/new.py")]
    assert "different git worktrees" in agent.refusal("edit", edits=edits)
    assert not (trees.root / "new.py").exists()


def test_a_patch_for_a_nested_worktree_is_checked_there(trees):
    agent = trees.agent("--allow", "edit,commit")
    patch = f"--- a/{NESTED}/shop.py\n+++ b/{NESTED}/shop.py\n@@ -2 +2 @@\n-    return sum(prices)\n+    pricez\n"
    assert f"1 new error\n{NESTED}/shop.py:2" in agent.call("git_write", op="apply", patch=patch)
    agent.call("undo")
    assert edited(trees) == []


def test_prompts_show_a_nested_worktree_s_own_source_and_errors(trees):
    agent = trees.agent()
    (trees.nested / "shop.py").write_text("def total(prices):\n    return pricez\n")
    assert "`pricez`" in prompt(agent, "review_changes", path=NESTED)
    for path in (f"{NESTED}/shop.py", trees.nested / "shop.py"):
        text = prompt(agent, "diagnose", trace=f'  File "{path}", line 2, in total\nNameError: oops')
        assert f"frame {NESTED}/shop.py:2" in text
        assert "`pricez`" in text.partition("## Diagnostics")[2]


def test_a_plain_request_gets_a_nested_worktree_s_unsaved_text(trees):
    with Editor(trees, "nvim", "shop.py", cwd=trees.nested) as editor, Served(trees) as gateway:
        editor.type("Otyped = 1\x1b")
        answer = gateway.member("own", "--editor").plain(type="filesystem", uri=f"{NESTED}/shop.py").json()
        assert answer["data"] == {"content": f"typed = 1\n{SHOP}", "state": "unsaved"}
        assert gateway.member("other").plain(type="filesystem", uri=f"{NESTED}/shop.py").status_code == 403


def test_the_nested_server_gives_the_caller_no_more_rights(trees):
    denied = {"mcp": {"deniedPaths": ["**/private", f"{NESTED}/ledger.txt"]}}
    files = {f"{NESTED}/{name}": "PIN = 4711\n" for name in ("private/pin.py", "ledger.txt", "open.txt")}
    trees.write({".deskmate.json": json.dumps(denied), **files})
    agent = trees.agent()
    with pytest.raises(RpcError, match="not allowed"):
        agent.request("tools/call", **edit_of(f"{NESTED}/shop.py"))
    assert "denied" in agent.refusal("read", targets=[f"{NESTED}/private/pin.py"])
    found = agent.call("search", pattern="4711", glob=f"{NESTED}/**")
    assert found.startswith(f"1 matching line in 1 file\n{NESTED}/open.txt")


@pytest.mark.parametrize("how", ["renamed", "deleted"])
def test_a_root_that_goes_is_reported_and_neither_made_again_nor_replaced_by_the_one_around_it(trees, how):
    doomed = trees.root / ".worktrees" / how
    trees.git("worktree", "add", "-q", str(doomed))
    trees.agent().call("context")
    agent = trees.agent("--allow", "edit", cwd=doomed)
    agent.call("search", pattern="total")
    (pid,) = (record["pid"] for record in trees.records() if record["workspaceRoot"] == str(doomed))
    doomed.rename(trees.base / "moved") if how == "renamed" else shutil.rmtree(doomed)

    def complaint(tool, **arguments):
        try:
            return agent.refusal(tool, **arguments)
        except RpcError as error:
            return str(error)

    for _ in ("while its server lasts", "after it"):
        assert f"{doomed} is gone" in complaint("search", pattern="total")
        assert f"{doomed} is gone" in complaint("edit", edits=[{"target": "new.py", "new": "x = 1\n"}])
        eventually(lambda: pid not in [record["pid"] for record in trees.records()])
    assert not doomed.exists() and not (trees.root / "new.py").exists()
