"""Two servers on one folder, one with an index and one without, answer alike whatever happens to the files."""

import random
import subprocess
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskmate.base.processes import shipped_program
from deskmate.index.clues import clues_of
from tests.editor_link.test_plain_lsp import PlainClient
from tests.support.desk import Desk, eventually
from tests.support.servers import NO_SERVERS

WORDS = [
    *("total", "Total_price", "subtotal2", "TAX", "tax_rate", "x", "of", "_", "naïve", "cafe\u0301", "café", "größe"),
    *("\N{KELVIN SIGN}elvin", "kelvin", "ſum", "sum", "価格", "Цена", "ab" * 90 + "needle" + "cd" * 70),
]
TOKEN = "AKIA" + "Q7ZP4M2XW9LK3RTB"
GAPS = [" ", " ", ".", "(", ") ", "-", "", "\t", " = ", "\n", "\r\n", "\r"]
NAMES = [f"{folder}{stem}" for folder in ("", "src/", "gen/") for stem in ("a.py", "b.ts", "c.md", "d.json", "run")]
ENCODINGS = ["utf-8"] * 6 + ["utf-8-sig", "utf-16", "utf-32", "cp1252", "shift_jis"]
IGNORES = ["", "gen/\n", "*.md\n", "a.py\n", "src/*\n!src/b.ts\n", "*.json\nrun\n"]
REGEXES = ["{0}|{1}", "(?i){0}", r"\b(?:{0}|{1})\b", "{0}.*{1}", "{0}?x", "(?:{0})*{1}", r"{0}\W+\w", "[a-t]+{0}"]


class Pair:
    def __init__(self, stack, seed):
        self.random = random.Random(seed)
        self.desk = stack.enter_context(Desk())
        self.desks = [self.desk, stack.enter_context(Desk(self.desk.root))]
        self.configure()
        self.desk.write({name: self.content(name) for name in NAMES[::2]})
        self.desk.commit()
        self.agents = [desk.agent() for desk in self.desks]
        self.ask("context")
        self.editors = [PlainClient(desk) for desk in self.desks]
        for editor in self.editors:
            stack.callback(editor.process.kill)
        eventually(lambda: all("editor: Bare" in answer for answer in self.ask("context")))
        self.open = set()

    def configure(self, denied=()):
        for desk, mode in zip(self.desks, ("always", "off"), strict=True):
            desk.configure(NO_SERVERS | {"server.index": mode, "mcp.deniedPaths": list(denied)})

    def ask(self, tool, **arguments):
        return [agent.result(tool, **arguments)["content"][0]["text"] for agent in self.agents]

    def text(self, name):
        pick = self.random.choice
        declaration = {"py": "def {}(): pass\n", "ts": "function {}() {{}}\n", "md": "# {}\n"}.get(name[-2:], "{}\n")
        words = "".join(pick([*WORDS, TOKEN]) + pick(GAPS) for _ in range(self.random.randrange(20)))
        return pick(["", "", "# coding: latin-1\n"]) + declaration.format(pick(WORDS)) + words

    def content(self, name):
        data = self.text(name).encode(self.random.choice(ENCODINGS), "ignore")
        return self.random.choice([data] * 8 + [b"\0" + data, data + b" " * 9000 + b"\0 total"])

    def change(self):
        name, other = self.random.sample(NAMES, 2)
        path, kind = self.desk.root / name, self.random.randrange(12)
        if name in self.open:
            self.open.remove(name)
            self.tell(name, "didClose")
            eventually(lambda: not any("[unsaved]" in a or "[conflict]" in a for a in self.ask("read", targets=[name])))
        elif kind < 5 or not path.exists():
            self.desk.write({name: self.content(name)})
        elif kind == 5:
            path.unlink()
        elif kind == 6 and other not in self.open:
            path.replace(self.desk.root / other)
        elif kind == 7:
            self.desk.write({self.random.choice([".gitignore", "src/.ignore"]): self.random.choice(IGNORES)})
        elif kind == 8:
            self.desk.git(*self.random.choice([("add", "-f"), ("rm", "-qf", "--cached", "--ignore-unmatch")]), name)
        elif kind == 9:
            self.configure(self.random.sample(["gen", "**/a.py", "src/b.ts"], self.random.randrange(2)))
        else:
            self.type_in(name)

    def type_in(self, name):
        self.configure()
        self.desk.write({name: "saved\n"})
        self.open.add(name)
        self.tell(name, "didOpen", text="saved\n", version=1, languageId="text")
        self.tell(name, "didChange", {"text": self.text(name)}, version=2)
        eventually(lambda: all("[unsaved]" in answer for answer in self.ask("read", targets=[name])))

    def tell(self, name, event, *changes, **item):
        for editor in self.editors:
            editor.tell(event, name, *changes, **item)

    def question(self):
        pick = self.random.choice
        words = self.random.sample(WORDS, 2)
        text = pick([words[0], words[0][1:], words[0][150:200], pick(GAPS[:9]).join(words), TOKEN, TOKEN[:10]])
        glob = pick(["", "", "", "*.py", "src/**"])
        return pick(
            [
                ("search", {"pattern": text or "tal", "glob": glob}),
                ("search", {"pattern": words[0].upper()}),
                ("search", {"pattern": pick(REGEXES).format(*words), "mode": "regex"}),
                ("search", {"pattern": words[0][:4], "mode": "symbol"}),
                ("search", {"pattern": " ".join(words), "mode": "ranked", "glob": glob}),
                ("read", {"targets": [words[0]]}),
            ]
        )


@pytest.mark.parametrize("seed", [1])
def test_answers_with_the_index_equal_those_without(seed):
    with ExitStack() as stack:
        pair, with_hits, while_current = Pair(stack, seed), 0, 0
        for _ in range(60):
            pair.change()
            for _ in range(3):
                while_current += pair.desk.status()["index"].endswith(" files")
                tool, arguments = pair.question()
                indexed, plain = pair.ask(tool, **arguments)
                assert indexed == plain, arguments
                with_hits += tool == "search" and not plain.startswith("0 ")
        assert with_hits > 40
        assert while_current > 90


PIECES = [
    *"abab_ .|()?*+^$",
    "(?:",
    "(?i)",
    "(?x)",
    "{0,2}",
    "{2}",
    "[ab]",
    "[]a]",
    r"\b",
    r"\.",
    r"\x61",
    r"\pL",
    "ab",
]
LINES = "\n".join("".join(random.Random(n).choices("aab_ .]A", k=n % 7)) for n in range(400))


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_a_line_that_matches_has_one_of_the_clues(pattern):
    argv = [shipped_program("rg"), "--no-config", "-e", pattern, "-"]
    for line in subprocess.run(argv, input=LINES, capture_output=True, text=True).stdout.splitlines():
        assert any(all(text.lower() in line.lower() for text in clue) for clue in clues_of(pattern))


def test_clues_come_from_groups_too():
    assert clues_of(r"\b(?:add|sum)\(x\w+ys?") == [["add", "(x", "y"], ["sum", "(x", "y"]]
