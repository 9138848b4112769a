"""Notebooks, read and edited by cell."""

import base64
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.text.edits import apply_edits
from deskmate.text.notebook import notebook_of
from tests.server.test_hooks import PATIENT, hook
from tests.sources.samples import cell, image, ipynb
from tests.support.editors import Editor

PLOT = base64.b64encode(image((900, 700))).decode()
LOG = {"output_type": "stream", "text": [f"step {number}\n" for number in range(100)]}
FIGURE = {"output_type": "display_data", "data": {"image/png": PLOT, "text/plain": ["<Figure>"]}}
ERROR = {"output_type": "error", "ename": "KeyError", "evalue": "'é'", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'é'"]}
CELLS = [cell("# Crème", kind="markdown"), cell('print("é")\nrate = 1', LOG), cell("plot(rate)", FIGURE, ERROR)]
STYLES = [{}, {"indent": 2, "ensure_ascii": True}, {"indent": "\t"}, {"indent": None}]


@pytest.fixture(scope="module")
def started(shared_desk):
    shared_desk.configure(PATIENT)
    return shared_desk.agent("--allow", "edit")


@pytest.fixture
def agent(shared_desk, started):
    shared_desk.write({"n.ipynb": ipynb(*CELLS)})
    return started


def edit(agent, *entries):
    return agent.call("edit", edits=list(entries))


def rev(agent, target):
    return re.search(r"rev=(\w+)", agent.call("read", targets=[target]))[1]


def saved(desk):
    return (desk.root / "n.ipynb").read_bytes().decode()


def test_cells_with_their_outputs_in_brief(agent):
    answer = agent.call("read", targets=["n.ipynb"])
    assert len(answer) < 800 and PLOT[:40] not in answer and "\x1b" not in answer
    assert re.search(r'n.ipynb#2:1-2 rev=\w+\n\(code, run 1\)\n1\tprint\("é"\)\n2\trate = 1\noutput:\nstep 0\n', answer)
    assert "step 11\n(82 more lines)\nstep 94" in answer and answer.endswith("] <Figure>\nKeyError: 'é'")
    assert "step 50" in agent.call("read", targets=["n.ipynb#2"])
    assert agent.result("read", targets=["n.ipynb#3"])["content"][1]["data"] == PLOT
    assert "\n#3 (code, run 1, 1 line, output) plot(rate)" in agent.call("read", targets=["n.ipynb"], outline=True)
    assert "has 3 cells" in agent.refusal("read", targets=["n.ipynb#4"])
    assert "count from 1" in agent.refusal("read", targets=["n.ipynb#0"])
    assert agent.call("read", targets=["n.ipynb:2"]).endswith('2\t "cells": [')


def test_a_huge_notebook_is_read_and_a_broken_one_is_text(shared_desk, agent):
    huge = {"output_type": "display_data", "data": {"image/png": "A" * 9_000_000}}
    shared_desk.write({"huge.ipynb": ipynb(cell("draw()", huge)), "merge.ipynb": "<<<<<<< HEAD\n{}"})
    assert agent.call("read", targets=["huge.ipynb"]).endswith("1\tdraw()\noutput:\n[image/png, 6.8 MB]")
    answer = agent.call("read", targets=["merge.ipynb"])
    assert "1\t<<<<<<< HEAD" in answer and "not valid JSON" in answer
    for name in ("huge.ipynb", "merge.ipynb"):
        (shared_desk.root / name).unlink()


@pytest.mark.parametrize(("style", "line_end"), list(zip(STYLES, ["\n", "\r\n", "\n", "\n"], strict=True)))
def test_edits_leave_the_file_as_its_own_writer_would(shared_desk, agent, style, line_end):
    def written(*cells):
        return ipynb(*cells, **style).replace("\n", line_end)

    shared_desk.write({"n.ipynb": written(*CELLS)})
    answer = edit(agent, {"target": "n.ipynb#2", "old": 'print("é")', "new": 'if x:\n\tprint("è\\n")'})
    changed = cell('if x:\n\tprint("è\\n")\nrate = 1', LOG)
    assert saved(shared_desk) == written(CELLS[0], changed, CELLS[2]) and "from before the edit" in answer
    edit(
        agent,
        {"target": "n.ipynb#1", "delete": True, "rev": rev(agent, "n.ipynb#1")},
        {"target": "n.ipynb#2", "insert": "before", "new": "# %% [markdown]\n## New\n"},
        {"target": "n.ipynb#3", "rev": rev(agent, "n.ipynb#3"), "new": "a\nb"},
        {"target": "n.ipynb", "insert": "after", "new": "last()"},
    )
    last = cell("last()") | {"execution_count": None}
    assert saved(shared_desk) == written(cell("## New", kind="markdown"), changed, cell("a\nb", FIGURE, ERROR), last)
    agent.call("undo")
    agent.call("undo")
    assert saved(shared_desk) == written(*CELLS)


def test_old_is_found_where_read_showed_it(shared_desk, agent):
    assert "n.ipynb#2, n.ipynb#3" in agent.refusal("edit", edits=[{"target": "n.ipynb", "old": "rate", "new": "r"}])
    edit(agent, {"target": "n.ipynb", "old": "rate = 1", "new": 'rate = "2"'})
    edit(agent, {"target": "n.ipynb", "old": '"python3"', "new": '"venv"'})
    edit(agent, {"target": "n.ipynb#2:1", "insert": "after", "new": "pass"})
    expected = ipynb(CELLS[0], cell('print("é")\npass\nrate = "2"', LOG), CELLS[2])
    assert saved(shared_desk) == expected.replace("python3", "venv")


def test_a_stale_or_unclear_edit_changes_nothing(shared_desk, agent):
    stale = {"target": "n.ipynb#2", "rev": rev(agent, "n.ipynb#3"), "new": "x"}
    assert "rate = 1" in agent.refusal("edit", edits=[stale])
    for entry in ({"delete": True}, {"new": "x"}, {"old": "step 1", "new": "x"}):
        agent.refusal("edit", edits=[{"target": "n.ipynb#2", **entry}])
    assert saved(shared_desk) == ipynb(*CELLS)


def test_an_unsaved_notebook_is_read_searched_and_edited_in_its_buffer(shared_desk, agent):
    with Editor(shared_desk, "nvim", "n.ipynb") as editor:
        editor.type(":%s/rate = 1/rate = 7/<CR>")
        assert re.search(r"\[unsaved\]\n2\trate = 7", agent.call("read", targets=["n.ipynb#2:2"]))
        assert "n.ipynb#2 [unsaved]\n  2: rate = 7" in agent.call("search", pattern="rate = 7")
        edit(agent, {"target": "n.ipynb#2", "old": "7", "new": '"8"'})
        assert editor.lines() == ipynb(CELLS[0], cell('print("é")\nrate = "8"', LOG), CELLS[2]).splitlines()
        assert saved(shared_desk) == ipynb(*CELLS)
        editor.type(":e!<CR>")


def test_new_syntax_errors_are_told_to_any_editor_of_cells(shared_desk, agent):
    magic = "%matplotlib inline\nfiles = !ls -l\nif files:\n    !echo a \\\n  b\nlen?\nplot(rate\n  % 2)"
    assert "no new errors (syntax only)" in edit(agent, {"target": "n.ipynb#3", "old": "plot(rate)", "new": magic})
    answer = edit(agent, {"target": "n.ipynb#2", "old": "rate = 1", "new": "rate = = 1"})
    assert "1 new error" in answer and "(cell 2, line 2)" in answer
    given = {"notebook_path": str(shared_desk.root / "n.ipynb")}
    assert not hook(shared_desk, "PreToolUse", "NotebookEdit", given)
    shared_desk.write({"n.ipynb": saved(shared_desk).replace("% 2)", "% 2")})
    note = hook(shared_desk, "PostToolUse", "NotebookEdit", given)["additionalContext"]
    assert "1 new error" in note and "(cell 3, line" in note


@given(st.lists(st.text(), min_size=1, max_size=3), st.text(), st.sampled_from(STYLES), st.booleans())
def test_any_source_comes_back_and_nothing_else_changes(sources, new, style, as_string):
    cells = [cell(source) | ({"source": source} if as_string else {}) for source in sources]
    notebook = notebook_of(text := ipynb(*cells, **style))
    first = notebook.cells[0]
    assert "".join(piece for piece, _ in notebook.pieces(first)) == sources[0]
    after = json.loads(apply_edits(text, [notebook.with_source(first, new)]))["cells"]
    assert "".join(after[0].pop("source")) == new and after[1:] == cells[1:]
