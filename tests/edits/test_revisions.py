"""A `rev` names a place as well as its text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.documents.document import Document
from deskmate.text.encoding import Decoded

FIRST, SECOND, THIRD = (f"def {name}():\n    return None\n\n" for name in ("first", "second", "third"))
LONG = "def {}(\n    x,\n):\n    return None\n"


@pytest.mark.parametrize(
    ("read", "line", "later"),
    [
        ("\n" + FIRST + SECOND, 6, "\n\n\n\n" + FIRST + SECOND),
        (FIRST, 2, SECOND + FIRST),
        (FIRST + SECOND + THIRD, 5, SECOND + THIRD + FIRST),
        (FIRST, 2, SECOND),
        (LONG.format("first"), 4, LONG.format("second") + LONG.format("first")),
        ("a()\nstop()\nb()\nstop()\n", 4, "\n\na()\nstop()\nb()\nstop()\n"),
        ("a\n\nb\n\nc\n", 4, "x\ny\na\n\nb\n\nc\n"),
    ],
    ids=["shifted", "pushed down", "reordered", "replaced", "long header", "margin", "blank"],
)
def test_equal_text_in_another_place_is_refused(yard, read, line, later):
    assert read.split("\n")[line - 1] == later.split("\n")[line - 1]
    yard.write({"a.txt": read})
    rev = yard.rev(f"a.txt:{line}")
    yard.write({"a.txt": later})
    refusal = yard.refused_edit({"target": f"a.txt:{line}", "rev": rev, "new": "changed"})
    yard.edit({"target": f"a.txt:{line}", "rev": refusal.rpartition("rev=")[2][:8], "new": "changed"})


def test_a_change_elsewhere_leaves_a_rev_valid(yard):
    body = "    def close(self):\n        return None\n"
    yard.write({"a.py": f"class A:\n{body}\nclass B:\n{body}"})
    method, line = yard.rev("a.py#B.close"), yard.rev("a.py:3")
    yard.edit({"target": "a.py#B", "new": "LIMIT = 1\n", "insert": "before"})
    yard.edit({"target": "a.py#B.close", "rev": method, "new": "def close(self):\n    return 2"})
    yard.edit({"target": "a.py:3", "rev": line, "new": "        return 1"})
    assert yard.text("a.py").split("return")[1:] == [
        " 1\n\nLIMIT = 1\nclass B:\n    def close(self):\n        ",
        " 2\n",
    ]


@given(st.lists(st.sampled_from(["a", "b", " a", " b", "  a", "\ta", ""]), max_size=30), st.integers(1, 3))
def test_no_two_places_in_a_file_share_a_rev_and_line_ends_do_not_count(lines, length):
    def revs(ending):
        document = Document("/a", "a", Decoded("".join(line + ending for line in lines), "utf-8", b""))
        return [document.revision(document.span_of(range(n, n + length))) for n in range(len(lines) - length + 1)]

    assert len(set(revs("\n"))) == len(revs("\n"))
    assert revs("\n") == revs("\r\n")
