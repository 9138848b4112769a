"""Any text as a target gives an answer or a reason."""

import contextlib

from deskmate.analysis.target_syntax import is_name, name_parts, spellings
from deskmate.base.errors import BadInput
from tests.fuzz.mutations import rounds, spliced, survives

SHOP = "class Till:\n    def total(self):\n        return 1\n\n\nTill().total()\n"
TARGETS = ["Till.total", "shop.Till", "shop.py", "shop.py#Till.total", "shop.py::Till", "shop.py:2", "shop.py:1-3"]
TARGETS += [
    "shop.py:2:9",
    "shop.py:6#total",
    "shop.py#L1-L2",
    "shop.py:1-6 rev=0123abcd [unsaved]",
    "empty.py:1",
    "sub",
]
PIECES = [*":#-./\\ \t\n\0%*?[]()$~", "::", "%00", "%zz", "0", "9" * 12, "9" * 30, "²", "٣", "é", "🦉", "x" * 300]
PIECES += ["file://", "file://[", "L", "total", "()", "\u2028"]


def test_a_spelling_takes_its_parts_from_the_target():
    for chance in rounds(5000):
        target = spliced(chance, chance.choice(TARGETS), PIECES)
        assert not is_name(target) or all(name_parts(target)), chance
        with contextlib.suppress(BadInput):
            first, *others = spellings(target)
            assert first.path == target, chance
            assert all(other.path in target and (other.name or "") in target for other in others), chance


def test_no_target_crashes_a_tool(shared_desk):
    shared_desk.write({"shop.py": SHOP, "empty.py": "", "sub/a.txt": "oak\n"})
    shared_desk.commit()
    agent, answered = shared_desk.agent("--allow", "edit"), 0
    for chance in rounds(600):
        target = chance.choice([*TARGETS, f"{shared_desk.root.as_uri()}/shop.py:2"])
        target = spliced(chance, target, PIECES)
        tool, arguments = chance.choice(
            [
                ("read", {"targets": [target], "outline": chance.random() < 0.3}),
                ("inspect", {"target": target}),
                ("usages", {"target": target}),
                ("context", {"target": target}),
                ("git", {"op": "blame", "target": target}),
                ("edit", {"edits": [{"target": target, "old": "1", "new": "2"}], "dry_run": True}),
            ]
        )
        answered += survives(agent, tool, **arguments)
    assert answered > 20
    assert shared_desk.git("status", "--porcelain") == ""
