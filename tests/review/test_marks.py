"""Hunks under random edits, typing and verdicts, against a model that knows where each line came from."""

import random
import re
from dataclasses import dataclass, field
from itertools import count

import pytest

from deskmate.base.author import Author
from deskmate.review.marks import MarkedText, lines_in
from deskmate.review.pending import MarkedFile, Sighting

ANN, BOB = Author("a", "ann"), Author("b", "bob")


@dataclass
class Place:
    """Lines that stand together: those shown, and those that a rejection gives."""

    shown: list
    accepted: list
    authors: set = field(default_factory=set)


class Model:
    """Places stand apart, with a line between them that nobody changes."""

    def __init__(self, chance):
        self.chance, self._numbers = chance, count()
        self.places = [Place(list(lines), list(lines)) for lines in (self.new("old", 0, 3) for _ in range(6))]

    def new(self, word, least, most):
        return [f"{word}{next(self._numbers)}\n" for _ in range(self.chance.randint(least, most))]

    def text(self, side):
        return [line for n, place in enumerate(self.places) for line in (*getattr(place, side), f"fence{n}\n")]

    def edit(self, author):
        for place in self.chance.sample(self.places, self.chance.randint(1, 3)):
            start = self.chance.randint(0, len(place.shown))
            place.shown[start : start + self.chance.randint(0, 2)] = self.new(author.name, 0, 3)
            place.authors.add(author)

    def type(self):
        place = self.chance.choice(self.places)
        if place.shown == place.accepted:
            start = self.chance.randint(0, len(place.shown))
            place.shown[start : start + self.chance.randint(0, 2)] = self.new("user", 0, 2)
            place.accepted = list(place.shown)
        else:  # among an agent's lines, so any order will do
            (line,) = self.new("user", 1, 1)
            place.shown.insert(self.chance.randint(0, len(place.shown)), line)
            place.accepted.append(line)


@pytest.mark.parametrize("seed", range(8))
def test_rejecting_all_leaves_the_users_typing_and_accepting_changes_nothing(seed):
    chance = random.Random(seed)
    for _ in range(40):
        model = Model(chance)
        marked = MarkedText.plain(model.text("shown"))
        for _ in range(25):
            before, move = model.text("shown"), chance.choice("eettar")
            if move == "e":
                model.edit(author := chance.choice([ANN, BOB]))
                marked = marked.edited(before, model.text("shown"), author, 0)
            elif move == "t":
                model.type()
                marked = marked.typed(model.text("shown"))
            else:
                index = chance.randrange(len(model.places))
                place = model.places[index]
                start = before.index(f"fence{index}\n") - len(place.shown)
                ids = {mark.id for mark in marked.marks if start <= mark.start <= start + len(place.shown)}
                if move == "a":
                    marked, place.accepted = marked.accepting(ids), list(place.shown)
                else:
                    lines, marked = marked.rejecting(ids, before)
                    place.shown = lines[start : lines.index(f"fence{index}\n")]
                    assert sorted(place.shown) == sorted(place.accepted)
                    place.accepted = list(place.shown)
            shown = model.text("shown")
            assert marked.fits("".join(shown))
            left, rest = marked.rejecting({mark.id for mark in marked.marks}, shown)
            assert (sorted(left), rest.marks) == (sorted(model.text("accepted")), ())
            assert len({mark.id for mark in marked.marks}) == len(marked.marks)
            for mark in marked.marks:
                assert list(mark.now) == shown[mark.start : mark.end]
                assert not [line for line in mark.now if line.startswith("user") and line in left]
                writers = {author for author in (ANN, BOB) for line in mark.now if line.startswith(author.name)}
                assert writers <= set(mark.authors)
            for index, place in enumerate(model.places):  # the order is known from here on
                start = left.index(f"fence{index - 1}\n") + 1 if index else 0
                place.accepted = left[start : left.index(f"fence{index}\n")]


@pytest.mark.parametrize("seed", range(4))
def test_among_equal_lines_and_wild_typing_no_typed_word_is_lost(seed):
    chance, numbers = random.Random(seed), count()

    def changed(lines, words):
        start = chance.randint(0, len(lines))
        return [*lines[:start], *words, *lines[start + chance.randint(0, 3) :]]

    for _ in range(300):
        original = lines = chance.choices(["\n", "}\n", "x = 1\n"], k=10)
        marked = MarkedText.plain(lines)
        for _ in range(3):
            new = changed(lines, chance.choices(["\n", "}\n", "x = 2\n"], k=chance.randint(0, 3)))
            marked, lines = marked.edited(lines, new, ANN, 0), new
        assert marked.rejecting({mark.id for mark in marked.marks}, lines)[0] == original
        for _ in range(4):
            word = f"typed{next(numbers)}"
            lines = changed(lines, chance.choice([[], [f"{word}\n"], [f"x = 2 {word}\n", "\n"], ["}\n"]]))
            marked = marked.typed(lines)
            assert all(list(mark.now) == lines[mark.start : mark.end] for mark in marked.marks)
            left = marked.rejecting({mark.id for mark in marked.marks}, lines)[0]
            assert set(re.findall(r"typed\d+", "".join(lines))) <= set(re.findall(r"\w+", "".join(left)))


@pytest.mark.parametrize(
    ("old", "agents", "users", "left"),
    [
        ("x = 1\n", "x = 2\n", "x = 2  # why\n", "x = 1  # why\n"),
        ("f(a)\n", "f(a, b)\n", "g(a, b)\n", "g(a)\n"),
        ("x = 1\n", "x = 2\n", "x = 3\n", "x = 3\n"),
        ("a\nb\n", "A\nB\n", "A\nmine\n", "a\nmine\n"),
        ("a\n", "a\nnew(1)\nnew(2)\n", "a\nnew(1)\nnew(mine)\n", "a\nnew(mine)\n"),
        ("a\nb\n", "A\nB\n", "A\nmine\nB\n", "a\nmine\nb\n"),
        ("a\nb", "a\nb\nc", "a\nb\nc\nmine", "a\nb\nmine"),
        ("a\nb\nc\n", "a\nc\n", "mine\na\nc\n", "mine\na\nb\nc\n"),
        ("x = 1\n", "x = f(a,'b')\n", 'x = f(\n    a,\n    "b",\n)\n', "x = 1\n"),
        ("a\n", "a\nf(b,c)\n-\nd\n", "a\nf(b, c)\n-\nmine\n", "a\nmine\n"),
        ("x = 1\n", "x = 2\n", "    x = 2\n", "    x = 1\n"),
        ("a\n\nb\n", "a\n\nnew\n\nb\n", "a\n\nb\n", "a\n\nb\n"),
    ],
)
def test_a_rejection_keeps_what_was_typed_in_the_hunk(old, agents, users, left):
    marked = MarkedText.plain([]).edited(lines_in(old), lines_in(agents), ANN, 0).typed(lines_in(users))
    assert "".join(marked.rejecting({mark.id for mark in marked.marks}, lines_in(users))[0]) == left
    assert bool(marked.open_marks) == (left != users)


def test_an_editors_undo_ends_a_hunk_and_its_redo_brings_it_back():
    old, new = ["a\n", "b\n"], ["a\n", "B\n"]
    file = MarkedFile(Sighting(MarkedText.plain(old).edited(old, new, ANN, 0), unsaved=False))
    undone = file.seeing(old, unsaved=True)
    assert (undone.text.marks, undone.seeing(new, unsaved=False).text) == ((), file.text)
