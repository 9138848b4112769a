import shutil
import tomllib
from pathlib import Path

import pytest

from tests.compat.client import Coc, heard
from tests.support.agent import RpcError
from tests.support.desk import Desk

CHECKOUT = Path(__file__).parents[2]
EXAMPLE = CHECKOUT / "examples/todos"
HEAD = "import sys\nfrom deskmate.extension import *\n"
PROBE = """
class Given(Arguments, frozen=True):
    path: str = ""

@reads("probe/read")
async def read(arguments: Given, workspace: Reader) -> str:
    problems = await workspace.diagnostics(arguments.path)
    return f"{await workspace.files('*.py')} {[problem.line for problem in problems]}"

@reads("probe/exit")
async def leave(arguments: Given, workspace: Reader) -> str:
    print("to stdout")
    sys.exit(3)

@writes("probe/spread")
async def spread(arguments: Given, workspace: Writer) -> str:
    workspace.replace("shop.py", "price = 1\\n", "price = 2\\n")
    workspace.write("draft.txt", "draft")
    workspace.delete("draft.txt")
    workspace.move("till.js", arguments.path)
    return workspace.read("shop.py").lines[-1]

TOOLS = [read, leave, spread]
"""
BROKEN = {
    "raises": ("raise RuntimeError('no luck')", "no luck"),
    "exits": ("sys.exit(1)", "SystemExit"),
    "misspelt": ("def (", "SyntaxError"),
    "empty": ("", "TOOLS"),
    "wrong": ("TOOLS = [print]", "must be a tool"),
    "blocking": ("@reads('x')\ndef TOOLS(arguments: Arguments, workspace): ...", "async def"),
    "usurper": ("@reads('read')\nasync def TOOLS(arguments: Arguments, workspace): ...", "already a tool named read"),
}


def install(desk, name, entry_points):
    """What pip leaves behind, for a module that is in place."""
    info = desk.base / "site" / f"{name}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[deskmate.tools]\n" + "".join(f"{k} = {v}\n" for k, v in entry_points.items())
    )


def install_module(desk, name, text):
    (desk.base / "site" / f"ext_{name}.py").write_text(HEAD + text)
    install(desk, name, {name: f"ext_{name}:TOOLS"})


@pytest.fixture(scope="module")
def served():
    with Desk() as desk:
        (desk.base / "site").mkdir()
        desk.env["PYTHONPATH"], desk.expects_traceback = str(desk.base / "site"), True
        shutil.copy(EXAMPLE / "deskmate_todos.py", desk.base / "site")
        project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
        install(desk, "deskmate_todos", project["entry-points"]["deskmate.tools"])
        for name, (text, _) in BROKEN.items():
            install_module(desk, name, text)
        yield desk


@pytest.fixture
def desk(served):
    served.write(
        {"shop.py": "# TODO: tax\r\nprice = 1\r\n", "till.js": "  // TODO round\n", ".env": "# TODO hunter2\n"}
    )
    return served


def test_an_extension_is_off_until_the_allow_list_names_it(desk):
    desk.configure()
    agent = desk.agent("--allow", "edit")
    with pytest.raises(RpcError) as caught:
        agent.call("todos/list")
    assert caught.value.code == -32602
    desk.configure({"mcp.allowedTools": ["todos/list"]})
    heard(agent, "notifications/tools/list_changed")
    assert agent.tools() == ["todos/list"]


def test_the_example(desk):
    desk.configure({"mcp.allowedTools": ["todos/list", "todos/done", "undo"]})
    coc = Coc(desk.agent())
    todos = [{"path": "shop.py", "line": 1, "text": "tax"}, {"path": "till.js", "line": 1, "text": "round"}]
    assert coc("todos/list") == {"total": 2, "todos": todos}
    assert coc.described["todos/done"]["annotations"]["destructiveHint"]
    assert "not a TODO comment" in coc.refusal("todos/done", path="shop.py", line=2)
    assert "bad arguments" in coc.refusal("todos/done", path="shop.py", line=0)
    assert "denied" in coc.refusal("todos/done", path=".env", line=1)
    assert coc.agent.call("todos/done", path="shop.py", line=1).startswith("done: tax\nedit e")
    assert (desk.root / "shop.py").read_bytes() == b"price = 1\r\n"
    coc.agent.call("undo")
    assert coc("todos/list", glob="*.py")["todos"] == todos[:1]


def test_the_docs_show_the_example():
    shown = (CHECKOUT / "docs/reference/extensions.md").read_text().partition("```python\n")[2].partition("```")[0]
    assert shown and shown in (EXAMPLE / "deskmate_todos.py").read_text()


def test_broken_extensions_are_reported_and_cost_only_their_own_tools(desk):
    desk.configure({"mcp.allowedTools": ["read", "todos/list"]})
    agent = desk.agent()
    assert "price = 1" in agent.call("read", targets=["shop.py"])
    assert agent.tools() == ["read", "todos/list"]
    problems = desk.status()["problems"]
    for name, (_, reason) in BROKEN.items():
        assert reason in next(problem for problem in problems if f"extension {name} " in problem)


def test_one_installed_while_the_server_runs(desk):
    agent = desk.agent()
    install_module(desk, "probe", PROBE)
    desk.configure({"mcp.allowedTools": ["probe/read", "probe/exit", "probe/spread"]})
    desk.write({"bad.py": "\ncount: int = ''\n"})
    assert agent.call("probe/read", path="bad.py") == "['bad.py', 'shop.py'] [2]"
    assert "denied" in agent.refusal("probe/read", path=".env")
    assert "probe/exit failed: SystemExit" in agent.refusal("probe/exit")
    assert "outside the workspace" in agent.refusal("probe/spread", path="../till.js")
    assert "price = 1" in (desk.root / "shop.py").read_text()
    assert agent.call("probe/spread", path="moved.js").startswith("price = 2\nedit e")
    assert sorted(path.name for path in desk.root.glob("[a-z]*")) == ["bad.py", "moved.js", "shop.py"]
