"""The MCP Inspector's strict check of whether every client can take our schemas."""

import json
import re
import subprocess

import pytest

from deskmate.compat.coc import catalogue as coc
from deskmate.tools import catalogue
from deskmate.wire.groups import GROUPS
from tests.support.agent import PATIENCE
from tests.support.desk import DESKMATE
from tests.support.programs import need


@pytest.mark.parametrize("tools", [catalogue.TOOLS, coc.TOOLS], ids=["every group", "coc"])
def test_the_strict_schema_check_passes(shared_desk, tools):
    desk, names = shared_desk, [tool.name for tool in tools]
    desk.configure({"mcp.allowedTools": names} if tools is coc.TOOLS else {})
    assert desk.run("start").returncode == 0
    config = desk.base / "inspector.json"
    server = {"command": DESKMATE, "args": ["mcp", "--root", str(desk.root), "--allow", ",".join(GROUPS)]}
    config.write_text(json.dumps({"mcpServers": {"deskmate": server}}))
    argv = [need("node22"), need("mcp-inspector"), "--cli", "--config", config, "--server", "deskmate"]
    done = subprocess.run(
        [*argv, "--method", "tools/list", "--strict"],
        cwd=desk.base,
        env=desk.env | {"MCP_INSPECTOR_SECRET_STORE": "memory"},  # and not the keychain
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stderr
    # These three pass any JSON value through, which no schema can narrow.
    warned = set(re.findall(r'Warning: tool "(.*)"', done.stderr))
    assert warned <= {"workspace/configuration", "lsp/request", "lsp/execute_command"}, done.stderr
    assert [tool["name"] for tool in json.loads(done.stdout)["tools"]] == names
