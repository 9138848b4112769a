import random

import pytest

from deskmate.text.diffs import fitted, hunks
from deskmate.text.edits import TextEdit, apply_edits
from deskmate.text.positions import Span, Text, with_line_ends


@pytest.mark.parametrize("seed", range(40))
def test_a_whole_new_text_changes_few_lines_even_among_repeated_ones(seed):
    chance = random.Random(seed)
    old = [f"{chance.randrange(chance.choice([3, 50]))}\n" for _ in range(chance.choice([0, 5, 300, 3000]))]
    new = list(old)
    for _ in range(5):
        at = chance.randrange(len(new) + 1)
        new[at : at + chance.randrange(3)] = ["added\n"] * chance.randrange(3)
    assert sum(len(hunk.old) + len(hunk.new) for hunk in hunks(old, new)) <= 40
    text = Text("".join(with_line_ends(line, chance.choice(["\n", "\r\n"])) for line in old))
    result = apply_edits(text.text, fitted(text, TextEdit(Span(0, len(text.text)), "".join(new))))
    assert with_line_ends(result, "\n") == "".join(new)
    assert abs(result.count("\r") - text.text.count("\r")) <= 20
