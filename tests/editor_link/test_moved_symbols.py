"""A symbol that is moved while its file has unsaved changes."""


def test_a_symbol_leaves_an_unsaved_buffer_as_it_was_typed(launch, agent, shared_desk):
    saved = "def f():\n    return 1\n\n\ndef g():\n    return 2\n"
    editor = launch({"a.py": saved, "u.py": "from a import f\n"})
    editor.type("jA0<Esc>")
    assert "unsaved" in agent.call("refactor", target="a.py#f", move_to="b.py")
    assert editor.lines() == ["def g():", "    return 2"]
    assert (shared_desk.root / "a.py").read_text() == saved
    assert (shared_desk.root / "b.py").read_text() == "def f():\n    return 10\n"
    assert (shared_desk.root / "u.py").read_text() == "from b import f\n"
