"""A Python file whose tree is not at hand is parsed in part. That must never change what a mention is taken for."""

import os
import re
from pathlib import Path
from random import Random

import pytest

from deskmate.languages.registry import rules_for
from deskmate.syntax.parsed import Parsed

STANDARD_LIBRARY = sorted(Path(os.__file__).parent.glob("[a-z]*.py"))
SAVINGS = (
    lambda text: text,
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("    ", "\t"),
    lambda text: text.replace("\n\n", "\n\f\n"),
    str.rstrip,
)
MISLEADING = {
    "a bracket at the margin": "class A:\n    def a(self):\n        return [\n1,\n]\n    total = 1\n",
    "a string at the margin": 'def a():\n    """\ndef total(): pass\n"""\ndef b():\n    return total\n',
    "a continued line": "class A:\r\n    x = \\\r\n1\r\n    total = 2\r\n",
    "a comment at the margin": "class A:\n    x = 1\n# b\n    total = 2\n",
    "a header of several lines": "class A(\n    B,\n):\n    def a(self): pass\n    total = 2\n    def b(self): pass\n",
    "a mapping that a function passes on": 'given = {"total": 1}\ndef a():\n    return b(**given)\n',
    "a list that a function looks up": 'NAMES = ["total"]\ndef a(x):\n    return [getattr(x, n) for n in NAMES]\n',
    "an open string": "def a():\n    x = 'b\n    total = 1\ndef c(): pass\n",
}


def whole(text):
    source = Parsed(text, "python")
    assert source.tree
    return source


@pytest.mark.parametrize("text", MISLEADING.values(), ids=MISLEADING)
def test_a_layout_that_misleads_gives_the_same_mentions(text):
    mentions = rules_for("python").mentions
    assert mentions(Parsed(text, "python"), "total") == mentions(whole(text), "total") != []


@pytest.mark.parametrize("seed", range(20))
def test_a_module_of_the_standard_library_gives_the_same_mentions(seed):
    random, mentions = Random(seed), rules_for("python").mentions
    text = random.choice(SAVINGS)(random.choice(STANDARD_LIBRARY).read_text("utf-8"))
    expected, abridged = whole(text), 0
    for name in random.choices(re.findall(r"\b[A-Za-z_]\w+", text), k=10):
        source = Parsed(text, "python")
        assert mentions(source, name) == mentions(expected, name), name
        abridged += not source.has_tree
    assert abridged
