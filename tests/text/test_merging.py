import random

import pytest

from deskmate.text.merging import without_change


def changed(lines, random, label):
    start = random.randrange(len(lines) + 1)
    gone, come = random.choice([(0, 1), (1, 0), (1, 1), (2, 1), (1, 3)])
    return [*lines[:start], *(f"{label} {n}\n" for n in range(come)), *lines[start + gone :]]


@pytest.mark.parametrize("seed", range(5))
def test_a_change_comes_out_and_later_typing_stays(seed):
    dice = random.Random(seed)
    for _ in range(200):
        top, bottom = ([f"{half} {n}\n" for n in range(4)] for half in ("top", "bottom"))
        edited, typed = changed(top, dice, "agent"), changed(bottom, dice, "user")
        before, after, wanted, both = (
            "".join([*a, "middle\n", *b]) for a, b in [(top, bottom), (edited, bottom), (top, typed), (edited, typed)]
        )
        if before != after:
            assert without_change(both, before, after) == wanted
            assert without_change(wanted, before, after) == wanted


@pytest.mark.parametrize(
    ("text", "before", "after", "wanted"),
    [
        ("a\na\na\n", "a\na\na\n", "a\na\n", "a\na\na\n"),
        ("a\na\n", "a\na\na\n", "a\na\n", "a\na\na\n"),
        ("x!\r\nnew\r\n", "x\r\nold\r\n", "x\nnew\n", "x!\nold\n"),
        ("x\nnewer\n", "x\nold\n", "x\nnew\n", None),
        ("x\nadded!\n", "x\n", "x\nadded\n", None),
    ],
)
def test_repeated_and_retyped_lines(text, before, after, wanted):
    assert without_change(text, before, after) == wanted
