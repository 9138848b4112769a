"""The worst call at each stated limit: how long it keeps another client waiting, and how much it grows the server.

Each case has a new server, so that none can use memory that an earlier one left free.
"""

import re
import secrets
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.measuring import Figure, ms
from benchmarks.watching import Watcher
from tests.support.agent import RpcError, text_of
from tests.support.desk import Desk

STALL_SECONDS, GROWTH_BYTES = 0.1, 200e6
RETRIES = 100  # of a call whose time limit is set low
FILE_LIMIT, PARSE_LIMIT = 8 << 20, 1_199_000


class Case(NamedTuple):
    name: str
    files: Callable[[], dict]  # committed before the call
    tool: str
    arguments: Callable[[], dict]
    expected: str  # a regular expression that the answer matches, so that a refusal cannot pass for a fast answer
    changes: Callable[[], dict] = dict  # files written after that commit
    first: tuple = ()  # a tool and its arguments, called before the measuring begins
    settings: dict | None = None


def filled(template, size=FILE_LIMIT - 100):
    """Numbered copies of a piece of text."""
    return "".join(template.format(n=f"{n:06}") for n in range(size // len(template.format(n="000000"))))


def prose(word="alpha", size=FILE_LIMIT - 100):
    return filled(f"line {{n}} of the {word} ledger, which goes on for a while\n", size)


def code():
    return filled("def total_{n}(prices, rate):\n    return sum(prices) * rate\n\n\n")


def big(**files):
    return lambda: {name.replace("_", "."): make() for name, make in files.items()}


def given(**arguments):
    return lambda: arguments


def edit_of(target, **fields):
    return given(edits=[{"target": target, **fields}])


def many(count, text):
    return lambda: {f"part{n}.txt": text() for n in range(count)}


def one_line():
    return "word, " * (FILE_LIMIT // 6 - 10) + "needle"


def token():
    return "ghp_" + secrets.token_hex(18)


def users():
    return {"shop.py": "def total(): ...\n"} | {
        f"use{n}.py": "from shop import total\n\n\ndef f(x):\n" + "    total(), x.total()\n" * 20 for n in range(200)
    }


SEVEN = [{"target": f"part{n}.txt", "old": "line 000007", "new": "line seven"} for n in range(7)]
CASES = (
    Case("`search offset=3900000` in a 200 MB log", big(a_log=lambda: ("x" * 44 + " hit \n") * 4_000_000), "search",
         given(pattern="hit", offset=3_900_000), "4,?000,?000 matching"),
    Case("`search` in a 200 MB log that holds a token", big(a_log=lambda: ("x" * 49 + "\n") * 4_000_000 + token()),
         "search", given(pattern="masked"), "1 matching"),
    Case("`search` in sixty one-line files of 5 MB", many(60, lambda: "hit " * 1_250_000), "search",
         given(pattern="hit"), "60 matching"),
    Case("A pattern of 4,000 characters", big(a_txt=prose), "search",
         given(pattern="|".join(f"line {n:06}" for n in range(333)), mode="regex"), "333 matching"),
    Case("A target of 1,500 dotted parts", users, "read", given(targets=[".".join(["a"] * 1500)]), "parts"),
    Case("`diagnostics` beside a sum of 30,000 terms", lambda: users() | {"sum.py": "x = " + "1+" * 30_000 + "1\n"},
         "diagnostics", dict, r"sum\.py"),
    Case("`usages` with 4,000 mentions to look up", users, "usages", given(target="shop.py#total"), "confirmed"),
    Case("`read` of 8 MiB", big(a_txt=prose), "read", given(targets=["a.txt"]), "line 000001"),
    Case("`read` of 8 MiB in Latin-1", big(a_txt=lambda: prose("café", FILE_LIMIT - 100).encode("latin-1")), "read",
         given(targets=["a.txt"]), "café"),
    Case("`read` of 8 million empty lines", big(a_txt=lambda: "\n" * (FILE_LIMIT - 9) + "end\n"), "read",
         given(targets=[f"a.txt:{FILE_LIMIT - 8}"]), "end"),
    Case("`read` of a line of 8 MiB", big(a_txt=one_line), "read", given(targets=["a.txt"]), "word"),
    Case("`read` of the end of a 200 MB log", big(a_log=lambda: ("x" * 44 + " hit \n") * 4_000_000), "read",
         given(targets=["a.log:3999990-4000000"]), "hit"),
    Case("`read` of 100 files of 2 MB", many(100, lambda: prose(size=2_000_000)), "read",
         given(targets=[f"part{n}.txt" for n in range(100)]), "part0"),
    Case("Outline of 8 MiB of Python", big(a_py=code), "read", given(targets=["a.py"], outline=True),
         "too large"),
    Case("Outline of 1.2 MB of Python", big(a_py=lambda: code()[:PARSE_LIMIT]), "read",
         given(targets=["a.py"], outline=True), "total_"),
    Case("Outline of 1.2 MB of JSON", big(a_json=lambda: "{" + filled('"key{n}": [1, 2],\n', PARSE_LIMIT) + '"z": 0}'),
         "read", given(targets=["a.json"], outline=True), "key0"),
    Case("`edit` in 8 MiB", big(a_txt=prose), "edit", edit_of("a.txt", old="line 000007", new="seven"), "^edit e"),
    Case("`edit` in 8 MiB of Python", big(a_py=code), "edit", edit_of("a.py", old="total_000007", new="x"), "^edit e"),
    Case("`edit` in a line of 8 MiB", big(a_txt=one_line), "edit", edit_of("a.txt", old="needle", new="x"), "^edit e"),
    Case("`edit` of 20,000 matches", big(a_txt=lambda: prose(size=1_100_000)), "edit",
         edit_of("a.txt", old="alpha", new="beta", all=True), "^edit e"),
    Case("`edit` with 1,000 entries in one file", big(a_txt=lambda: prose(size=1_000_000)), "edit",
         given(edits=[{"target": "a.txt", "old": f"line {n * 9:06}", "new": "x"} for n in range(1000)]), "^edit e"),
    Case("`edit` of 1,000 files", many(1000, lambda: "old\n"), "edit",
         given(edits=[{"target": f"part{n}.txt", "old": "old", "new": "new"} for n in range(1000)]), "^edit e"),
    Case("`edit` that creates 15 MB", dict, "edit",
         lambda: {"edits": [{"target": f"{n}.txt", "new": prose(size=7_500_000)} for n in "ab"]}, "^edit e"),
    Case("`edit` of seven files of 8 MiB", many(7, prose), "edit", given(edits=SEVEN), "^edit e|64 MiB"),
    Case("`undo` of seven files of 4 MB", many(7, lambda: prose(size=4_000_000)), "undo", dict, "^undid",
         first=("edit", {"edits": SEVEN})),
    Case("Deleting a folder of 10,000 entries", lambda: {f"d/{n}.txt": "x\n" for n in range(9999)}, "edit",
         edit_of("d", delete=True), "^edit e"),
    Case("`git diff` of 8 MiB, all changed", big(a_txt=prose), "git", given(op="diff"), r"a\.txt",
         changes=big(a_txt=lambda: prose("gamma"))),
    Case("`git diff` of 8 MiB with new line ends, far down", big(a_txt=lambda: prose(size=8_000_000)), "git",
         given(op="diff", offset=15_000_000), "continued",
         changes=big(a_txt=lambda: prose(size=8_000_000).replace("\n", "\r\n"))),
    Case("`git show` of a file of 8 MiB", big(a_txt=prose), "git", given(op="show", revision="HEAD:a.txt"), "000001"),
    Case("The first token in a new home", big(a_txt=token), "read", given(targets=["a.txt"]), "masked"),
    Case("A call that times out, and is repeated", big(a_txt=lambda: prose(size=1_000_000)), "edit",
         given(edits=[{"target": "a.txt", "old": f"line {n * 9:06}", "new": "x"} for n in range(1000)]), "^edit e",
         settings={"mcp.timeout": 100}),
    Case("`git blame` of 8 MiB", big(a_txt=prose), "git", given(op="blame", target="a.txt"), "line 000001|MiB"),
)  # fmt: skip


def measure(cases=CASES):
    for case in cases:
        with Desk() as desk:
            desk.write({"README.md": "# Limits\n"} | case.files())
            if sum(path.stat().st_size for path in desk.root.iterdir()) < 100e6:  # git would take longer than the case
                desk.commit()
            desk.write(case.changes())
            desk.configure(case.settings)
            agent = desk.agent("--allow", "edit")
            agent.call("read", targets=["README.md"])
            if case.first:
                agent.call(case.first[0], **case.first[1])
            arguments = case.arguments()
            with Watcher(desk) as watcher:
                answer = _answer(agent, case.tool, arguments)
                for _ in range(RETRIES if case.settings else 0):
                    if not re.search(case.expected, answer):
                        answer = _answer(agent, case.tool, arguments)
        right = re.search(case.expected, answer)
        met = bool(right) and watcher.stall < STALL_SECONDS and watcher.growth < GROWTH_BYTES
        result = f"{ms(watcher.computing)} computing" if right else f"wrong answer: {' '.join(answer.split())[:80]}"
        used = f"{ms(watcher.stall)}, +{watcher.growth / 1e6:.0f} MB"
        yield Figure(case.name, used, "", result, "< 100 ms, < 200 MB", met)


def _answer(agent, tool, arguments):
    try:
        return text_of(agent.result(tool, **arguments))
    except RpcError as error:
        return str(error)
