"""One suite, for each real language server."""

import os
import random
import signal

import pytest

from benchmarks.bare_lsp import BareServer
from deskmate.lsp.spec import Spec
from tests.lsp.projects import PROJECTS, compile_in, desk_for, running, tally
from tests.support.desk import DESKMATE, eventually, gone


@pytest.fixture(scope="module", params=PROJECTS, ids=lambda project: project.name)
def project(request):
    return request.param


@pytest.fixture(scope="module")
def bench(project):
    """The desk, its agent, and the very first answer."""
    with desk_for(project) as desk:
        agent = desk.agent("--allow", "edit")
        yield desk, agent, agent.call("usages", target="quota")


@pytest.fixture
def desk(project, bench):
    yield bench[0]
    (bench[0].root / project.new_file[0]).unlink(missing_ok=True)
    bench[0].git("checkout", "-q", ".")


@pytest.fixture
def agent(bench):
    return bench[1]


def uses(agent, name="quota"):
    return tally(agent.call("usages", target=name))


def test_the_first_answer_after_a_cold_start_is_complete(project, bench, desk):
    first = bench[2]
    assert tally(first) == (project.places, 0), first
    assert "2 that resolve to something else, 1 in comments and strings" in first
    (server,) = running(desk).values()
    assert project.name in server["id"] + server["command"]
    assert server["state"] == "running"
    assert server["memoryBytes"] > 1e6


def test_an_outside_change_shows_at_once_in_50_rounds_of_50(project, desk, agent):
    chance = random.Random(7)
    late, head = project.new_file
    in_old = in_new = 0
    for turn in range(50):
        if turn % 5 < 3:
            in_old = (in_old + chance.randint(1, 3)) % 4
            calls = "".join(project.call.format(n=n) for n in range(in_old))
            desk.write({project.caller: project.files[project.caller] + "\n" * chance.randrange(3) + calls})
        else:
            in_new = int(turn % 10 != 4 and not in_new)
            if in_new:
                desk.write({late: head + project.call.format(n=99)})
            else:
                (desk.root / late).unlink(missing_ok=True)
            if project.new_file_hook:
                name, line = project.new_file_hook
                desk.write({name: project.files[name] + line * in_new})
        assert uses(agent) == (project.places + in_old + in_new, 0), turn


def test_diagnostics_follow_outside_changes_to_another_file(project, desk, agent):
    for _ in range(3):
        desk.write({project.home: project.files[project.home].replace(*project.breakage)})
        assert agent.call("diagnostics", paths=[project.caller]).startswith("1 error, ")
        desk.write({project.home: project.files[project.home]})
        assert agent.call("diagnostics", paths=[project.caller]).startswith("0 errors, ")
    assert agent.call("diagnostics").startswith("0 errors, ")


def test_an_unsaved_buffer_is_seen_from_other_files_also_after_a_crash(project, desk, agent):
    def type_into(name, text):
        item = {"uri": (desk.root / name).as_uri(), "version": 1}
        opened = item | {"languageId": "", "text": project.files[name]}
        editor.notify("textDocument/didOpen", {"textDocument": opened})
        change = {"textDocument": item | {"version": 2}, "contentChanges": [{"text": text}]}
        editor.notify("textDocument/didChange", change)
        eventually(lambda: "[unsaved]" in agent.call("read", targets=[name]))

    with BareServer(desk, Spec("editor", DESKMATE, ("lsp",), ())) as editor:
        type_into(project.caller, project.files[project.caller] + project.call.format(n=1))
        assert uses(agent) == (project.places + 1, 0)
        type_into(project.home, project.files[project.home].replace(*project.breakage))
        assert agent.call("diagnostics", paths=[project.caller]).startswith("2 errors, ")

        (server,) = running(desk).values()
        os.kill(server["pid"], signal.SIGKILL)
        assert agent.call("diagnostics", paths=[project.caller]).startswith("2 errors, ")
        eventually(lambda: desk.status()["languageServers"][0]["lastError"])
        assert agent.call("diagnostics", paths=[project.caller]).startswith("2 errors, ")
        (restarted,) = running(desk).values()
        assert restarted["pid"] != server["pid"]
        assert gone(server["pid"])
        assert "exited with status -9" in restarted["lastError"]
    eventually(lambda: "[unsaved]" not in agent.call("read", targets=[project.home]))
    assert uses(agent) == (project.places, 0)


def test_a_caller_counts_however_it_was_saved(project, desk, agent):
    text = project.files[project.caller]
    accented = project.comment.format("crème brûlée") + text
    ends = (text.replace("\n", end) for end in ("\r\n", "\r"))
    for data in (text.encode("utf-8-sig"), text.encode("utf-16"), accented.encode("latin-1"), *ends):
        desk.write({project.caller: data})
        assert uses(agent) == (project.places, 0), data


def test_a_rename_leaves_a_project_that_compiles(project, desk, agent):
    agent.call("refactor", target="quota", rename="ration")
    assert uses(agent, "ration") == (project.places, 0)
    assert desk.git("diff").count("\n+") - desk.git("diff").count("\n+++") == project.places
    compile_in(desk, *project.compiler)
    agent.call("refactor", target="ration", rename="quota")
    assert desk.git("diff") == ""


@pytest.mark.parametrize("dry_run", [True, False])
def test_an_edit_that_breaks_an_unopened_file_is_reported(project, desk, agent, dry_run):
    old, new = project.breakage
    answer = agent.call("edit", edits=[{"target": project.home, "old": old, "new": new}], dry_run=dry_run)
    assert "new errors" in answer
    assert f"{project.caller}:" in answer
    assert agent.call("diagnostics", paths=[project.caller]).startswith("0 errors" if dry_run else "1 error")


def test_nothing_is_stored_in_the_workspace(desk, agent):
    agent.call("diagnostics")
    assert desk.git("status", "--porcelain", "--ignored") == ""
