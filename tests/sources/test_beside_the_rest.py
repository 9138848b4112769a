"""The outside tools beside an editor, and when they are off."""

import psutil

from tests.support.editors import Editor
from tests.support.programs import need


def test_notes_see_unsaved_text_and_the_shell_says_that_it_does_not(desk):
    need("bwrap")
    desk.write({"notes/Plan.md": "apples\n"})
    desk.configure({"notes.vaults": {"here": "notes"}})
    agent = desk.agent("--allow", "shell")
    with Editor(desk, "nvim", "notes/Plan.md") as editor:
        editor.type("A and pears<Esc>")
        assert "Plan.md [unsaved]\n  1: apples and pears" in agent.call("notes", op="search", query="pears")
        assert agent.call("shell", command="cat notes/Plan.md") == (
            "exit 0\napples\nnote: the command saw the disk, not the unsaved text of notes/Plan.md"
        )
        editor.command("edit!")
        assert "no note matches" in agent.call("notes", op="search", query="pears")


def test_their_libraries_are_not_loaded_at_start(desk):
    desk.configure({"notes.vaults": {"here": "."}, "sql.databases": {"a": "sqlite:///a.db"}})
    assert {"fetch", "shell", "notes", "sql"} <= set(desk.agent("--allow", "fetch,shell").tools())
    loaded = " ".join(part.path for part in psutil.Process(desk.records()[0]["pid"]).memory_maps())
    assert "msgspec" in loaded
    assert not [name for name in ("_yaml", "psycopg", "pdfium", "selectolax") if name in loaded]
