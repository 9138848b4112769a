"""An edit of more text than is kept in memory."""

FILLER = "a line of the café's ledger, which goes on for a while\n" * 30_000


def test_a_wide_edit_keeps_each_encoding_and_is_undone_to_the_byte(desk):
    encodings = {"a.txt": "utf-8", "b.txt": "utf-16", "c.txt": "utf-8-sig", "d.txt": "utf-8", "gone.txt": "utf-8"}
    before = {name: f"old é\r\n{FILLER}".encode(encoding) for name, encoding in encodings.items()}
    desk.write(before | {"e.json": '{"old": 1}\n'})
    agent = desk.agent("--allow", "edit")
    edits = [{"target": name, "old": "old", "new": "new"} for name in list(encodings)[:-1]]
    edits += [{"target": "e.json", "old": "1}", "new": "1"}, {"target": "gone.txt", "delete": True}]

    answer = agent.call("edit", edits=edits)

    assert answer.count("-old é\n+new é\n") == 4 and "e.json:1 syntax error" in answer
    for name, encoding in list(encodings.items())[:-1]:
        assert (desk.root / name).read_bytes() == f"new é\r\n{FILLER}".encode(encoding)
    assert agent.call("undo").count("-new é\n+old é\n") == 4
    assert {name: (desk.root / name).read_bytes() for name in before} == before
