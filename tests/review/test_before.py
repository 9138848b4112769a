"""Edits that wait for the user."""

import json

import pytest

from tests.review.agents import begin_replace, named_agent, replace
from tests.support.agent import PATIENCE, text_of

TREES = "oak\n-\nelm\n-\nfir\n"


@pytest.fixture
def desk(shared_desk):
    shared_desk.configure({"review.mode": "before"})
    shared_desk.write({"a.txt": TREES})
    return shared_desk


def shown(plugin):
    return plugin.proposals.get(timeout=PATIENCE)


def answer(call):
    return text_of(call.result(PATIENCE))


def test_the_wait_has_progress_no_deadline_and_holds_nobody_up(desk, plugin, ann, bob):
    ann.call("edit", edits=[{"target": "a.txt", "old": "oak", "new": "ash"}], dry_run=True)  # loads the tool
    desk.configure({"review.mode": "before", "mcp.readTimeout": 5000, "mcp.timeout": 5000})
    call = begin_replace(ann, "a.txt", "oak", "ash", _meta={"progressToken": 1})
    first = shown(plugin)
    assert first["title"] == "ann proposes +1 -1 in a.txt"
    assert [(file["before"][0], file["after"][0], file["editable"]) for file in first["files"]] == [
        ("oak", "ash", True)
    ]
    while (progress := ann.next_message("notifications/progress")["params"])["progress"] < 6:
        pass
    assert progress["message"] == "waiting for the user to review the edit"
    desk.configure({"review.mode": "before"})
    other = begin_replace(bob, "a.txt", "fir", "yew")
    plugin.ask("deskmate/decide", id=shown(plugin)["id"], accept=True)
    assert "+yew" in answer(other)
    plugin.ask("deskmate/decide", id=first["id"], accept=True)  # the file has moved on, and it is not asked again
    assert "+ash" in answer(call)
    assert ((desk.root / "a.txt").read_text(), plugin.listed()) == ("ash\n-\nelm\n-\nyew\n", [])


@pytest.mark.parametrize("is_unsaved", [False, True])
def test_the_user_changes_one_file_and_drops_another(desk, plugin, ann, is_unsaved):
    desk.write({"crlf.txt": b"one\r\ntwo\r\n"})
    if is_unsaved:
        plugin.type("crlf.txt", "one\r\ntwo\r\n")
    edits = [{"target": "a.txt", "old": "oak", "new": "ash"}, {"target": "crlf.txt", "old": "two", "new": "2"}]
    call = ann.begin("tools/call", name="edit", arguments={"edits": edits})
    proposal = shown(plugin)
    one, other = proposal["files"]
    files = [{"uri": one["uri"], "after": one["before"]}, {"uri": other["uri"], "after": ["one", "II", "III"]}]
    plugin.ask("deskmate/decide", id=proposal["id"], accept=True, files=files)
    assert ": 1 file, +2 -1\n" in (text := answer(call))
    assert "From your text to theirs:\na.txt:1\n-ash\n+oak\ncrlf.txt:2\n-2\n+II\n+III" in text
    now = plugin.text("crlf.txt") if is_unsaved else (desk.root / "crlf.txt").read_bytes().decode()
    assert ((desk.root / "a.txt").read_text(), now) == (TREES, "one\r\nII\r\nIII\r\n")


@pytest.mark.parametrize(
    ("meanwhile", "told", "left"),
    [
        (TREES + "new\n", "changed the edit before accepting it.", "ash\n-\nmine\n-\nfir\nnew\n"),
        (TREES.replace("elm", "box"), "Nothing was changed", TREES.replace("elm", "box")),
    ],
)
def test_the_users_changes_outlast_a_change_to_the_file(desk, plugin, ann, meanwhile, told, left):
    call = begin_replace(ann, "a.txt", "oak", "ash")
    (file,) = (proposal := shown(plugin))["files"]
    desk.write({"a.txt": meanwhile})
    theirs = [{"uri": file["uri"], "after": [line.replace("elm", "mine") for line in file["after"]]}]
    plugin.ask("deskmate/decide", id=proposal["id"], accept=True, files=theirs)
    assert told in answer(call)
    assert "-elm\n+mine" in answer(call)
    assert (desk.root / "a.txt").read_text() == left


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("edit", {"edits": [{"target": "a.txt", "delete": True}]}),
        ("refactor", {"target": "a.txt", "move_to": "b.txt"}),
        ("git_write", {"op": "apply", "patch": "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n-oak\n+ash\n -\n"}),
        ("workspace/delete_file", {"filepath": "a.txt"}),
        ("undo", {}),
    ],
)
def test_every_route_waits_and_a_project_cannot_waive_that(desk, plugin, ann, tool, arguments):
    desk.configure()
    replace(ann, "a.txt", "fir", "yew")
    desk.configure({"review.mode": "before", "mcp.allowedTools": ["context", tool]})
    desk.write({".deskmate.json": '{"review.mode": "off", "review": {"mode": "after"}}'})
    call = ann.begin("tools/call", name=tool, arguments=arguments)
    plugin.ask("deskmate/decide", id=shown(plugin)["id"], accept=False, reason="keep it")
    assert answer(call).startswith('The user rejected this edit. Nothing was changed. They said: "keep it"')
    assert (desk.root / "a.txt").read_text() == TREES.replace("fir", "yew")


@pytest.mark.parametrize("ending", ["the agent cancelled it", "it timed out"])
def test_an_edit_that_has_ended_never_lands(desk, plugin, ann, ending):
    desk.configure({"review.mode": "before", "review.timeoutSeconds": 0.2 if "timed" in ending else 600})
    call = begin_replace(ann, "a.txt", "oak", "ash")
    proposal = shown(plugin)
    if "timed" in ending:
        assert "will not be applied later" in answer(call)
    else:
        ann.notify("notifications/cancelled", requestId=call.id)
    assert plugin.endings.get(timeout=PATIENCE)["reason"] == f"The edit by ann was not made: {ending}"
    with pytest.raises(Exception, match="that proposal has ended"):
        plugin.ask("deskmate/decide", id=proposal["id"], accept=True)
    assert "oak" in ann.call("read", targets=["a.txt"])


def test_the_wait_ends_when_the_agent_or_the_editor_leaves(desk, plugin, ann):
    leaver = named_agent(desk, "cal")
    begin_replace(leaver, "a.txt", "oak", "ash")
    shown(plugin)
    leaver.close()
    assert "cancelled" in plugin.endings.get(timeout=PATIENCE)["reason"]
    call = begin_replace(ann, "a.txt", "oak", "ash")
    shown(plugin)
    plugin.process.kill()
    plugin.process.wait()
    assert answer(call).startswith("The user's editor left before they reviewed this edit. Nothing was changed")


def test_with_no_editor_the_client_asks_or_the_edit_is_refused(desk, ann):
    assert "no editor is attached" in answer(begin_replace(ann, "a.txt", "oak", "ash"))
    assert "dry run" in ann.call("edit", edits=[{"target": "a.txt", "old": "oak", "new": "ash"}], dry_run=True)
    asker = named_agent(desk, "dee", {"elicitation": {}})
    for action, told, first in [
        ("decline", "The user rejected", "oak"),
        ("cancel", "dismissed", "oak"),
        ("accept", "+ash", "ash"),
    ]:
        call = begin_replace(asker, "a.txt", "oak", "ash")
        question = asker.next_message("elicitation/create")
        assert question["params"]["message"] == "dee proposes +1 -1 in a.txt. Apply it?\n\na.txt:1\n-oak\n+ash"
        asker.write(json.dumps({"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}}).encode() + b"\n")
        assert told in answer(call)
        assert (desk.root / "a.txt").read_text().startswith(first)


def test_a_client_without_a_handshake_answers_by_calling_again(desk):
    agent, prefix = desk.bridge("--allow", "edit"), "io.modelcontextprotocol/"
    meta = {f"{prefix}protocolVersion": "2026-07-28", f"{prefix}clientCapabilities": {"elicitation": {"form": {}}}}
    asked = begin_replace(agent, "a.txt", "oak", "ash", _meta=meta).result(PATIENCE)
    assert "+ash" in asked["inputRequests"]["review"]["params"]["message"]
    yes = {"_meta": meta, "inputResponses": {"review": {"action": "accept"}}, "requestState": asked["requestState"]}
    assert begin_replace(agent, "a.txt", "oak", "box", **yes).result(PATIENCE)["resultType"] == "input_required"
    assert "+ash" in answer(begin_replace(agent, "a.txt", "oak", "ash", **yes))
