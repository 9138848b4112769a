"""The opening answers while the server boots. To tell who answered, the tests keep the server from starting."""

import contextlib
import json
import shutil
from pathlib import Path

import pytest
from filelock import FileLock, Timeout

import deskmate
from tests.support.agent import PATIENCE, RpcError
from tests.support.desk import Desk, eventually

MODERN = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
BRIEF = {"COC_MCP_STARTUP_TIMEOUT_MS": "1000"}


@contextlib.contextmanager
def no_server(desk):
    lock = FileLock(next(desk.state.glob("roots/*")) / "lock")

    def taken():
        if desk.records():
            desk.run("stop")
        with contextlib.suppress(Timeout):
            return lock.acquire(blocking=False)

    with eventually(taken, PATIENCE):
        yield


def opening(agent, revision="2025-11-25"):
    if revision == "2026-07-28":
        return [agent.request(method, _meta=MODERN) for method in ("server/discover", "tools/list")]
    return [agent.initialize(revision).welcome, agent.request("tools/list")]


def unanswered(desk, *flags, revision="2025-11-25", env=None):
    with pytest.raises(RpcError) as refusal:
        opening(desk.bridge(*flags, env=BRIEF | (env or {})), revision)
    return refusal.value.code == -32000


@pytest.fixture(scope="module")
def used():
    with Desk() as desk:
        desk.write({"shop.txt": "open\n"})
        desk.first = {
            revision: opening(desk.bridge(), revision) for revision in ("2024-11-05", "2025-11-25", "2026-07-28")
        }
        desk.run("stop")
        yield desk


@pytest.fixture
def desk(used):
    yield used
    while used.agents:
        used.agents.pop().close()
    used.configure()
    (used.root / ".deskmate.json").unlink(missing_ok=True)


def test_each_revision_gets_its_own_recorded_answers(desk):
    with no_server(desk):
        for revision, answers in desk.first.items():
            assert opening(desk.bridge(), revision) == answers
            desk.agents.pop().close()


def test_the_session_goes_on_once_the_server_is_up_and_survives_a_restart(desk):
    with no_server(desk):
        agent = desk.bridge().initialize()
        prompts, call = (
            agent.begin("prompts/list"),
            agent.begin("tools/call", name="read", arguments={"targets": ["shop.txt"]}),
        )
        assert agent.request("tools/list") == desk.first["2025-11-25"][1]
    assert prompts.result(PATIENCE)["prompts"] and "open" in str(call.result(PATIENCE))
    assert agent.others.empty()
    desk.run("stop")
    assert "open" in agent.call("read", targets=["shop.txt"])


def test_another_client_of_the_same_revision_is_answered_but_not_a_malformed_one(desk):
    with no_server(desk):
        about = {"protocolVersion": "2025-11-25", "capabilities": {}}
        assert desk.bridge().request("initialize", **about, clientInfo={"name": "other", "version": "9"})
        with pytest.raises(RpcError):
            desk.bridge(env=BRIEF).request("initialize", **about, clientInfo={"name": 1})


def test_nothing_is_played_when_the_answer_might_differ(desk):
    (desk.base / "site/todos-1.dist-info").mkdir(parents=True)
    shutil.copytree(Path(deskmate.__file__).parent, desk.base / "copy/deskmate")
    with no_server(desk):
        assert unanswered(desk, "--allow", "edit")
        assert unanswered(desk, revision="2025-03-26")
        assert unanswered(desk, env={"PYTHONPATH": str(desk.base / "site")})
        assert unanswered(desk, env={"PYTHONPATH": str(desk.base / "copy")})
        assert unanswered(desk, env={"COC_MCP_AUTH_KEY_FILE": str(desk.base / "key")})
        desk.configure({"mcp.allowedTools": ["read"]})
        assert unanswered(desk)


@pytest.mark.parametrize("name", ["home/.deskmate/settings.json", "yard/.deskmate.json"])
def test_broken_settings_still_fail_the_start(desk, name):
    desk.run("start")
    (desk.base / name).write_text('{"mcp": {"deniedPaths": 7}}')
    opening(desk.bridge())  # on the last good settings, which must not be recorded for the broken ones
    desk.run("stop")
    agent = desk.bridge()
    with pytest.raises(RpcError, match="deniedPaths"):
        agent.initialize()
    assert agent.process.wait(PATIENCE) == 2


def test_a_change_during_the_boot_is_announced(desk):
    with no_server(desk):
        opening(agent := desk.bridge())
        desk.configure({"mcp.allowedTools": ["read"]})
    agent.next_message("notifications/tools/list_changed")
    assert agent.tools() == ["read"]


def test_a_boot_that_fails_after_the_handshake_fails_the_next_call(desk):
    with no_server(desk):
        opening(agent := desk.bridge(env=BRIEF))
        with pytest.raises(RpcError, match="workspace server"):
            agent.call("read", targets=["shop.txt"])
        assert agent.process.wait(PATIENCE) == 2


def test_a_list_that_an_extension_can_change_is_not_recorded(desk):
    desk.configure({"mcp.allowedTools": ["read", "todos/list"]})
    opening(desk.bridge())
    with no_server(desk):
        assert unanswered(desk)


@pytest.mark.parametrize(
    ("groups", "count", "limit"), [("edit", 12, 9000), ("edit,commit,fetch,shell,notes,sql", 17, 13000)]
)
def test_the_tool_list_is_small(desk, groups, count, limit):
    for revision in ("2025-11-25", "2026-07-28"):
        listed = opening(desk.bridge("--allow", groups), revision)[1]
        assert len(listed["tools"]) == count
        size = len(json.dumps({"jsonrpc": "2.0", "id": 2, "result": listed}, separators=(",", ":")))
        assert size <= limit
