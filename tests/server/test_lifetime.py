import json
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.agent import Agent, RpcError
from tests.support.desk import eventually, gone


def test_ten_bridges_at_once_share_one_private_server(desk):
    desk.write({"src/deep/a.py": "", "asyncio.py": "raise SystemExit('imported from the repository')"})
    bridges = [desk.bridge(cwd=desk.root / "src/deep" if n % 2 else None) for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        assert all(
            f"root: {desk.root}\n" in text for text in pool.map(lambda b: b.initialize().call("context"), bridges)
        )
    (record,) = desk.records()
    assert len(desk.status()["clients"]) == 10
    paths = (desk.state, desk.state / f"run/coc-{record['pid']}.json", record["socketPath"])
    assert [stat.S_IMODE(os.stat(path).st_mode) for path in paths] == [0o700, 0o600, 0o600]
    assert desk.git("status", "--porcelain", "--ignored") == "?? asyncio.py\n?? src/\n"


def test_a_home_too_long_for_a_socket_still_works(desk):
    env = {"DESKMATE_HOME": str(desk.base / ("long" * 40))}
    try:
        assert "root:" in desk.agent(env=env).call("context")
    finally:
        assert "stopped" in desk.run("stop", env=env).stdout


def test_the_commands_start_call_restart_and_stop(desk):
    desk.write({"shop.py": "def total(): ...\n"})
    assert desk.run("status").returncode == 1
    assert desk.run("start").returncode == 0
    agent, first = desk.agent(), desk.printed_status()["pid"]
    assert "def total" in desk.run("call", "read", "targets=total", "targets=shop.py", "outline=true").stdout
    assert desk.run("call", "usages", '{"target": "total"}').stdout.startswith("1 confirmed")
    assert desk.run("call", "read", "targets=absent.py").returncode == 1
    assert "test agent" in desk.run("status").stdout

    assert desk.run("restart", "--port", "0").returncode == 0
    agent.next_message("notifications/tools/list_changed")
    assert gone(first) and desk.printed_status()["transport"] == "tcp"
    assert "def total" in agent.call("read", targets=["shop.py"])

    desk.run("stop")
    assert list(desk.state.glob("run/*")) == []


def test_a_killed_server_fails_the_call_in_flight_and_the_next_call_works(desk):
    agent = desk.agent()
    pid = desk.records()[0]["pid"]
    psutil.Process(pid).suspend()
    in_flight = agent.begin("tools/call", name="context", arguments={})
    agent.write(b"x" * 17_000_000 + b"\n")  # the bridge answers this itself, so the call above has gone out
    agent.next_message()
    psutil.Process(pid).kill()
    assert in_flight.exception(60).code == -32000
    assert "root:" in agent.call("context")


def test_an_idle_server_exits_unless_it_was_started_by_hand(desk):
    other = desk.base / "other"
    other.mkdir()
    desk.run("start", cwd=other)
    desk.run("call", "context")
    desk.configure({"server.idleMinutes": 0.001})
    eventually(lambda: len(desk.records()) == 1)
    assert f"root: {other}\n" in desk.agent("--match-first").call("context")


def test_with_no_server_in_time_the_opening_request_fails(desk):
    bridge = desk.bridge("--match-first", env={"COC_MCP_STARTUP_TIMEOUT_MS": "100"})
    with pytest.raises(RpcError) as failure:
        bridge.initialize()
    assert (failure.value.code, bridge.process.wait(30)) == (-32000, 2)


def test_the_home_folder_is_refused_unless_named(desk):
    assert "refusing to serve" in desk.run("call", "context", cwd=desk.home).stderr
    assert desk.records() == []


def test_a_server_of_another_version_is_replaced_only_when_idle(desk):
    agent = desk.agent()
    (record,) = desk.records()
    record["serverInfo"]["version"] = "0.0.1"
    (desk.state / f"run/coc-{record['pid']}.json").write_text(json.dumps(record))
    assert "deskmate restart" in desk.run("call", "context").stderr
    assert "deskmate restart" in desk.run("review").stderr
    assert "version 0.0.1" in desk.printed_status()["problems"][0]
    agent.close()
    eventually(lambda: not desk.status()["clients"])
    assert desk.run("call", "context").returncode == 0
    assert eventually(lambda: gone(record["pid"]))


def test_a_front_end_from_before_an_upgrade_leaves_the_new_server_running(desk):
    assert desk.run("start").returncode == 0
    (record,) = desk.records()
    program = "import deskmate, runpy; deskmate.__version__ = '0.0.1'; runpy.run_module('deskmate')"
    desk.agents.append(old := Agent([sys.executable, "-c", program, "mcp"], cwd=desk.root, env=desk.env))
    with pytest.raises(RpcError, match=r"still 0\.0\.1: restart this agent or editor"):
        old.initialize().call("context")
    assert desk.records() == [record]


def test_a_language_server_that_is_not_needed_yet_is_not_called_stopped(desk):
    desk.write({"a.py": "x = 1\n"})
    assert "ty (python): starts when needed" in desk.agent().call("context")
    assert "ty (python): starts when needed" in desk.run("status").stdout
    assert desk.status()["languageServers"][0]["state"] == "stopped"
