"""One review for every editor: two agents edit three files."""

from tests.support.agent import PATIENCE, text_of

TEN = "".join(f"line {number}\n" for number in range(1, 11))
FILES = {"a.txt": TEN, "b.txt": TEN, "c.txt": TEN}


def change(target, old, new):
    return {"target": target, "old": old, "new": new}


def edit_three_files(ash, elm):
    """Five hunks: three in a.txt, of which the last only removes, and one in each of the others."""
    ash.call("edit", edits=[change("a.txt", "line 2\n", "two\nmore\n"), change("b.txt", "line 5", "five")])
    elm.call("edit", edits=[change("a.txt", "line 6", "six"), change("a.txt", "line 9\n", "")])
    elm.call("edit", edits=[change("c.txt", "line 3\n", "line 3\nadded\n")])


def propose(agent, *edits):
    """An edit that waits for the user."""
    return agent.begin("tools/call", name="edit", arguments={"edits": list(edits)})


def outcome(call):
    return text_of(call.result(PATIENCE))
