"""Calls at and past the limits, which must not cost other calls their answers."""

import re
import time

import pytest

from tests.support.agent import RpcError
from tests.support.corpus import unpack_django

SHOP = {"shop.py": "def total(): ...\n", "till.py": "from shop import total\n\ntotal()\n"}
SUM = "from shop import total\n\nx = total() + " + "1 + " * 30_000 + "1\n"


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.write(SHOP)
    return shared_desk.agent("--allow", "edit")


def test_a_client_s_own_argument_is_passed_over_and_a_misspelt_one_is_not(agent):
    assert "total" in agent.call("read", targets=["shop.py"], wait_for_previous=True)
    assert "unknown field `outlin`" in agent.refusal("read", targets=["shop.py"], outlin=True, wait_for_previous=False)


def test_a_target_of_very_many_parts_is_refused_without_a_search(agent):
    assert "parts" in agent.refusal("usages", target=".".join(["a"] * 1500))[:200]


def test_a_file_that_crashes_ty_is_named_and_set_aside_until_it_changes(desk):
    desk.write(SHOP | {"sum.py": SUM})
    agent = desk.agent()
    assert "sum.py" in agent.call("diagnostics")
    answer = agent.call("usages", target="shop.py#total")
    assert "till.py" in answer and "sum.py: its code is nested" in answer
    assert "not checked" in agent.refusal("diagnostics", paths=["sum.py"])
    desk.write({"sum.py": "nonesuch\n"})
    answer = agent.call("diagnostics")
    assert "nonesuch" in answer and "set aside" not in answer


def until_answered(agent, tool, **arguments):
    """The answer, and the timeouts before it."""
    timeouts, deadline = [], time.monotonic() + 30
    while time.monotonic() < deadline:
        try:
            return agent.call(tool, **arguments), timeouts
        except RpcError as error:
            timeouts.append(str(error))
    pytest.fail(f"no retry ever finished: {timeouts[-1]}")


def test_a_call_that_times_out_in_our_own_work_says_so_and_a_retry_goes_on(desk):
    uses = {f"use{n}.py": "from shop import total\n" + "total()\n" * 30 for n in range(300)}
    desk.write(SHOP | uses)
    agent = desk.agent("--allow", "edit")
    whole = agent.call("search", pattern="total")

    desk.configure({"mcp.readTimeout": 3})
    answer, timeouts = until_answered(agent, "search", pattern="total")
    assert answer == whole
    assert any("own work" in message and "goes on from the work done" in message for message in timeouts)

    desk.configure({"mcp.timeout": 1})
    edits = [{"target": name, "old": "import total", "new": "import total as total"} for name in uses]
    with pytest.raises(RpcError, match=r"own work\. Nothing was changed"):
        agent.call("edit", edits=edits)
    assert "as total" not in agent.call("read", targets=["use0.py:1"])  # it neither waits for that work nor sees it
    answer, timeouts = until_answered(agent, "edit", edits=edits)
    assert answer.startswith("edit e1: 300 files") and timeouts


def test_a_file_past_the_limit_for_parsing_says_so_and_is_still_read_and_edited(agent, shared_desk):
    shared_desk.write({"rows.json": "[\n" + "[1, 2, 3],\n" * 200_000 + '"last"]\n'})
    assert "too large" in agent.refusal("read", targets=["rows.json"], outline=True)
    (rest,) = re.findall(r"then read (\S+)\)", agent.call("read", targets=["rows.json"]))
    assert rest == "rows.json:20001-200002"
    answer = agent.call("edit", edits=[{"target": "rows.json", "old": '"last"', "new": "last"}])
    assert "not checked" in answer and "no new errors" not in answer


def test_diagnostics_that_need_longer_than_one_call_give_what_they_have_and_go_on(desk):
    unpack_django(desk.root)
    agent = desk.agent()
    agent.call("diagnostics", paths=["django/shortcuts.py"])
    desk.configure({"mcp.readTimeout": 200})
    answers = [until_answered(agent, "diagnostics")[0]]
    while answers[-1].startswith("unfinished"):
        answers.append(until_answered(agent, "diagnostics")[0])
    checked = [int(re.match(r"unfinished: (\d+) of 883 files checked", answer)[1]) for answer in answers[:-1]]
    assert checked and checked == sorted(checked) and "so far" in answers[0]
    assert any(re.search(r"^django/.*\.py", answer, re.MULTILINE) for answer in answers[:-1])
    errors = [int(re.search(r"(\d+) errors?, ", answer)[1]) for answer in answers]
    assert "883 files checked" in answers[-1] and errors == sorted(errors) and errors[-1] > 1800
