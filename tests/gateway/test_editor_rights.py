"""Only a token made with `--editor` sees an attached editor."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agent import PATIENCE, RpcError, text_of
from tests.support.desk import eventually
from tests.support.editors import Editor
from tests.support.gateway import audit_lines


@pytest.fixture(scope="module")
def people(served):
    groups = ("--allow", "read,edit,shell")
    return served.member("trusted", "--editor", *groups), served.member("other", *groups)


@pytest.fixture
def editor(gateway):
    gateway.desk.write({"shop.py": "till = 1\n", "other.py": "x = 1\n"})
    with Editor(gateway.desk, "nvim", "shop.py") as editor:
        yield editor
    eventually(lambda: not gateway.desk.status()["editors"])


def test_other_tokens_are_refused_while_there_is_unsaved_text(gateway, people, editor):
    trusted, other = people
    for number in range(10):
        editor.type(f"oparsnip{number} = 2<Esc>")
        assert "without --editor" in other.refusal("search", pattern="parsnip")
        assert f"parsnip{number}" in trusted.call("read", targets=["shop.py"])
        editor.command("write")
        assert f"parsnip{number}" in other.call("read", targets=["shop.py"])

    editor.type("oturnip = 2<Esc>")
    assert "unsaved text" in other.refusal("edit", edits=[{"target": "other.py", "old": "1", "new": "2"}])
    assert (gateway.desk.root / "other.py").read_text() == "x = 1\n"
    assert (audit_lines(gateway.desk)[-1]["who"], audit_lines(gateway.desk)[-1]["outcome"]) == ("other", "refused")
    assert other.plain(type="filesystem", uri="shop.py").status_code == 403
    assert trusted.plain(type="filesystem", uri="shop.py").json()["data"]["state"] == "unsaved"
    completion = {"ref": {"type": "ref/prompt", "name": "describe_pr"}, "argument": {"name": "base", "value": ""}}
    for method, params in (
        ("resources/read", {"uri": "coc://documents/shop.py"}),
        ("resources/read", {"uri": "coc://diagnostics"}),
        ("prompts/get", {"name": "review_changes"}),
        ("completion/complete", completion),
    ):
        with pytest.raises(RpcError, match="unsaved text"):
            other.request(method, **params)
    assert other.tools() and other.request("ping") == {}


def test_text_that_is_typed_during_a_call_withholds_its_answer(gateway, people, editor):
    desk, (trusted, other) = gateway.desk, people
    desk.configure({"shell.sandbox": False})
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(other.refusal, "shell", command="touch begun; until [ -e go ]; do sleep 0.05; done")
        eventually((desk.root / "begun").exists)
        editor.type("oturnip = 2<Esc>")
        assert "turnip" in trusted.call("read", targets=["shop.py"])
        editor.command("edit!")
        assert "turnip" not in trusted.call("read", targets=["shop.py"])
        (desk.root / "go").touch()
        assert "withheld" in answer.result()


def test_no_answer_holds_text_that_comes_and_goes_while_others_ask(gateway, people, editor):
    other, over, answers = people[1], threading.Event(), []
    calls = {
        "read": {"targets": ["shop.py"]},
        "usages": {"target": "till"},
        "diagnostics": {},
        "edit": {"edits": [{"target": "shop.py", "old": "= 1", "new": "= 2"}], "dry_run": True},
    }

    def ask(tool):
        while not over.is_set():
            answers.append(text_of(other.result(tool, **calls[tool])))

    def until(refused):
        since = len(answers)
        eventually(lambda: any(("without --editor" in answer) == refused for answer in answers[since:]), PATIENCE)

    with ThreadPoolExecutor(len(calls)) as pool:
        askers = [pool.submit(ask, tool) for tool in calls]
        try:
            for _ in range(10):
                until(refused=False)
                editor.type("oturnip(till)<Esc>")
                until(refused=True)
                editor.type("u")
        finally:
            over.set()
    for asker in askers:
        asker.result()
    assert [answer for answer in answers if "turnip" in answer] == []


def test_other_tokens_get_no_cursor_selection_or_open_file(gateway, people, editor):
    desk, (trusted, other) = gateway.desk, people
    diary = desk.base / "diary.txt"
    diary.write_text("fennel\n")
    editor.command(f"edit {diary}")
    editor.type("viw<Esc>")
    assert "fennel" in trusted.call("read", targets=[str(diary)]) and "fennel" in trusted.call("context")
    assert "show" in trusted.tools() and "show" not in other.tools()
    assert "outside the workspace" in other.refusal("read", targets=[str(diary)])
    seen = other.call("context") + str(other.request("resources/list"))
    assert "diary" not in seen and "fennel" not in seen and "shop.py" not in seen

    desk.configure({"mcp.allowedTools": ["document/read", "workspace/info", "editor/state"]})
    assert "fennel" in trusted.call("document/read")
    assert "fennel" not in other.refusal("document/read")
    assert "diary" not in other.call("workspace/info") and "editor/state" not in other.tools()


@pytest.mark.parametrize(
    ("unsaved", "typed"),
    [("other.py", "A  # parsnip<Esc>"), ("shop.py", "ggccdef ring(parsnip): ...<Esc>")],
    ids=["in the diff", "in another file's error"],
)
def test_a_rejection_tells_other_tokens_its_place_but_no_unsaved_text(gateway, people, editor, unsaved, typed):
    editor.command("Deskmate accept!")
    gateway.desk.write({"shop.py": "def ring(): ...\n", "other.py": "from shop import ring\n\nring()\n"})
    for person, old, new in zip(people, ("ring()", "ring(1)"), ("ring(1)", "ring(2)"), strict=True):
        person.call("edit", edits=[{"target": "other.py", "old": old, "new": new}])
    editor.command(f"edit {unsaved}")
    editor.type(f"G{typed}")
    editor.command("Deskmate reject!")
    editor.command("edit!")
    trusted, other = (person.call("context") for person in people)
    assert "rejected your change to other.py:3" in trusted and "parsnip" in trusted
    assert "rejected your change to other.py:3" in other and "parsnip" not in other


def test_an_edit_by_another_token_still_reloads_a_clean_buffer(people, editor):
    people[1].call("edit", edits=[{"target": "shop.py", "old": "1", "new": "7"}])
    eventually(lambda: editor.lines() == ["till = 7"])
