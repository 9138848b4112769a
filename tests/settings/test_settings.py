import pytest

from tests.support.agent import RpcError


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"mcp.deniedPath": []}', "mcp.deniedPath is not a setting here; did you mean mcp.deniedPaths?"),
        ('{"mcp": {"timeout": "soon"}}', "mcp.timeout: Expected `int`, got `str`"),
        ('{"mcp": ', "is not valid JSON"),
    ],
)
def test_a_broken_file_stops_a_start(desk, text, complaint):
    (desk.state / "settings.json").write_text(text)
    done = desk.run("start")
    assert done.returncode == 2 and complaint in done.stderr


def test_changes_apply_at_once_and_a_broken_file_never_widens(desk):
    desk.write({"plan.txt": "plan\n", "../shelf/book.txt": "book\n"})
    settings, agent = desk.state / "settings.json", desk.agent()
    assert "plan" in agent.call("read", targets=["plan.txt"])

    settings.write_text(
        """// as coc.nvim has it
        {"suggest.noselect": true, "notes.other": 1, "languageserver": {"x": {"module": "y", "trace.server": "off"}},
         "languageserver.x.disableDiagnostics": true, "languageserver.x.initializationOptions.deep": true,
         "mcp.deniedPaths": ["plan.txt"], "mcp": {"allowedPaths": ["../shelf"], "allowedTools": ["read",],},}""",
        encoding="utf-8-sig",
    )
    assert "denied" in agent.refusal("read", targets=["plan.txt"])
    assert "book" in agent.call("read", targets=["../shelf/book.txt"])
    agent.next_message("notifications/tools/list_changed")
    assert agent.tools() == ["read"]
    with pytest.raises(RpcError, match="allowedTools"):
        agent.call("search", pattern="plan")

    for broken, complaint in [
        ("{", "it ends too soon"),
        ("", "is empty"),
        ('{\n"a": 1\n"b": 2}', "line 3: Expected comma or '}', found '\"'"),
        ('{"languageserver": {"x": {"args": [1]}}}', "languageserver.x.args[0]: Expected `str`"),
        ('{"fetch.hosts": {"a.test": {"privat": true}}}', "did you mean fetch.hosts.a.test.private?"),
        ('{"mcp.deniedPaths": ["{1..5000}"]}', "mcp.deniedPaths: '{1..5000}' is a bad glob"),
        ('{"mcp.secretPaths": ["\\u0000"]}', "it holds a NUL"),
    ]:
        settings.write_text(broken)
        refusal = agent.refusal("read", targets=["plan.txt"])
        assert "denied" in refusal and "last good settings" in refusal and complaint in refusal

    desk.configure({"mcp.deniedPaths": [f"note{number}.txt" for number in range(1100)]})
    assert "plan" in agent.call("read", targets=["plan.txt"])
    assert "denied" in agent.refusal("read", targets=["note1099.txt"])


def test_a_repository_can_only_narrow(desk):
    desk.configure({"mcp.deniedPaths": ["mine.txt"]})
    desk.write(
        {"mine.txt": "", "ours.txt": "", "../out.txt": "", ".deskmate.json": '{"mcp.deniedPaths": ["ours.txt"]}'}
    )
    agent = desk.agent()
    assert "denied" in agent.refusal("read", targets=["ours.txt"])
    for attempt in ('{"mcp.allowedPaths": [".."]}', '{"mcp.deniedPaths": ["!mine.txt"]}', '{"mcp.secretPaths": []}'):
        desk.write({".deskmate.json": attempt})
        assert "did you mean" not in agent.refusal("read", targets=["mine.txt", "ours.txt", "../out.txt"])
