"""Without an index, only the files with a line that may declare a common name are parsed."""

import random

PADDING = "# small files are parsed without that search\n" * 100
TARGETS = ("RED", "a.b", "a[0]", "été")


def declarations(chance):
    """One statement that binds `zork`, broken into lines at random."""
    names = [*chance.sample(TARGETS, chance.randrange(4)), chance.choice(["zork", "*zork"])]
    chance.shuffle(names)
    opener, closer = chance.choice(["()", "[]"])
    breaks = (" ", " ", "\n    ", "  # a = b\n    ")
    listed = "".join(f"{name}{chance.choice(['', ' '])},{chance.choice(breaks)}" for name in names)
    return f"{chance.choice(['', 'x = 1; '])}{opener}{chance.choice(breaks)}{listed}{closer} = range(9)\n"


def test_no_layout_of_a_declaration_is_missed(desk):
    chance = random.Random(5)
    texts = ["def \\\n  zork(): ...\n", "zork \\\n  = 1\n", *(declarations(chance) for _ in range(120))]
    desk.configure({"server.index": "off"})
    desk.write({f"m{number}.py": text + PADDING for number, text in enumerate(texts)})
    answer = desk.agent().call("search", pattern="zork", mode="symbol")
    assert [text for number, text in enumerate(texts) if f"\nm{number}.py#zork" not in answer] == []
