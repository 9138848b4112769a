"""Ranked search and the map, from the index and without it."""

import random
import re

import pytest

from deskmate.index.ranking.question import Question
from deskmate.index.ranking.traces import cited_files
from deskmate.languages.purposes import Purpose, purpose_of
from deskmate.syntax.table import language_for
from deskmate.syntax.titles import underlined_titles
from deskmate.text.positions import Text
from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS

WORDS = ["price", "basket", "invoice", "refund", "coupon", "parcel", "ledger", "größe", "支払い"]
TOKEN = "ghp_" + "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"


def module(chance, number):
    names = ["_".join(chance.sample(WORDS[:7], 2)) for _ in range(3)]
    body = "".join(f"def {name}():\n    return '{' '.join(chance.sample(WORDS, 3))}'\n\n\n" for name in names)
    return f"from shop.part{number // 2} import {names[0]} as base\n\n\n{body}"


def settle(desk, agent):
    agent.call("search", pattern="anything")
    desk.wait_for_index()


def test_answers_are_the_same_with_and_without_the_index():
    chance = random.Random(1)
    with Desk() as indexed, Desk() as plain:
        indexed.configure(NO_SERVERS | {"server.index": "always"})
        plain.configure(NO_SERVERS | {"server.index": "off"})
        agents = indexed.agent(), plain.agent()
        for _ in range(3):
            files = {f"shop/part{n}.py": module(chance, n) for n in chance.sample(range(20), 8)}
            for desk in indexed, plain:
                desk.write(files | {".env": "PASSWORD=marzipan\n", "keys.py": f"key = '{TOKEN}'\n"})
            settle(indexed, agents[0])
            for tool, arguments in [
                *(("search", {"pattern": " ".join(chance.sample(WORDS, 2)), "mode": "ranked"}) for _ in range(4)),
                ("search", {"pattern": "größe"}),
                ("read", {"targets": ["."], "outline": True}),
            ]:
                first, second = (agent.call(tool, **arguments) for agent in agents)
                assert first == second and "shop/part" in first
        for agent in agents:
            for secret in "marzipan", TOKEN[4:]:
                assert agent.call("search", pattern=secret, mode="ranked").startswith("0 ranked hits")


def test_names_in_the_body_of_a_report_decide_between_like_files(desk):
    desk.configure(NO_SERVERS)
    source = "def {}(parcel):\n    return parcel.{}, {}\n"
    desk.write(
        {
            "north.py": source.format("weigh_box", "retry_limit", "seal_box"),
            "south.py": source.format("seal_box", "retryLimit", "weigh_box"),
        }
    )
    agent = desk.agent()
    for name, file in ("retry_limit", "north"), ("retryLimit", "south"), ("seal_box", "south"):
        answer = agent.call("search", pattern=f"The parcel\nIt has to do with {name}.", mode="ranked")
        assert answer.splitlines()[1].startswith(f"{file}.py#"), answer


def files_in(agent, question):
    answer = agent.call("search", pattern=question, mode="ranked")
    return list(dict.fromkeys(re.findall(r"^(\S+)#", answer, re.MULTILINE)))


def first_file(agent, question):
    return files_in(agent, question)[0]


def test_the_start_of_a_report_counts_for_more_than_its_end(desk):
    desk.configure(NO_SERVERS)
    desk.write({"north.py": "def run(): return coupon\n", "south.py": "def run(): return parcel\n"})
    agent = desk.agent()
    report = "Wrong total\nIt is the {} that is off.\nI have a laptop with two screens, and a {} on the way."
    assert first_file(agent, report.format("coupon", "parcel")) == "north.py"
    assert first_file(agent, report.format("parcel", "coupon")) == "south.py"


def in_both_orders(desk, question, better, worse):
    """So that the order of the files' names does not decide."""
    desk.configure(NO_SERVERS)
    agent = desk.agent()
    for first, second in ("north.py", "south.py"), ("south.py", "north.py"):
        desk.write({first: f"def run():\n    return {better}\n", second: f"def run():\n    return {worse}\n"})
        assert first_file(agent, question) == first


@pytest.mark.parametrize("question", ["refund limit", "the limit of a refund", "Wrong total\nSee the refund\nlimit."])
def test_words_side_by_side_count_for_more_than_words_apart(desk, question):
    in_both_orders(desk, question, "refund.limit, coupon.parcel", "refund.coupon, parcel.limit")


def test_a_word_as_it_is_spelled_counts_for_more_than_its_stem(desk):
    in_both_orders(desk, "what is refunded", "refunded", "refunding")


def test_words_that_any_report_has_count_for_less(desk):
    in_both_orders(desk, "incorrect, or is it the coupon", "coupon", "incorrect")


@pytest.mark.parametrize(
    "reference",
    ["https://example.com/parcel/issues/7", "/home/parcel/lib/site-packages/other", "0xfaded00", "#404"],
)
def test_links_and_the_reporters_folders_are_not_the_subject(desk, reference):
    in_both_orders(desk, f"Wrong total\n{reference}\nIt is the coupon.", "coupon", "parcel, faded, 404")


def test_a_file_gains_nothing_by_repeating_its_name(desk):
    desk.configure(NO_SERVERS)
    desk.write(
        {
            "north/parcel.py": "def parcel():\n    return parcel, parcel\n\n\ndef run():\n    return a, b, refund\n",
            "south/parcel.py": "def run():\n    return parcel\n\n\ndef refund():\n    return a, b, refund\n",
        }
    )
    assert first_file(desk.agent(), "the parcel has no way to a refund") == "south/parcel.py"


def test_a_function_comes_before_a_class_that_only_tells_of_it(desk):
    desk.configure(NO_SERVERS)
    body = '    """Refunds a parcel, as Till does."""\n'
    desk.write({"north.py": f"class Till:\n{body}", "south.py": f"def book():\n{body}"})
    agent = desk.agent()
    assert first_file(agent, "refunding parcels") == "south.py"
    assert first_file(agent, "Till") == "north.py"


def test_a_file_with_branches_is_not_crowded_out_by_lists_of_its_words(desk):
    desk.configure(NO_SERVERS)
    branches = "".join(f"    if parcel > {n}: return refund\n" for n in range(9))
    desk.write({f"part{n}.py": "names = 'refund', 'parcel'\n" for n in range(60)} | {"z.py": f"def run():\n{branches}"})
    assert first_file(desk.agent(), "refund parcel") == "z.py"


def test_a_word_in_a_sentence_is_no_branch(desk):
    branches, sentences = "\n    if a: b" * 6, "\n    # a if b" * 6
    in_both_orders(desk, "refund", "refund" + branches, "refund" + sentences)


def test_a_file_that_is_mostly_comments_counts_for_less(desk):
    in_both_orders(desk, "refund", "refund  # one two six", "refund  # the one the")


@pytest.mark.parametrize(
    ("extension", "caller", "callee"),
    [
        ("py", "def refund():\n    return {}(refund, parcel)\n", "def {}():\n    return refund, a, parcel\n"),
        ("go", "package a\n\nfunc refund() {{ {}(parcel) }}\n", "package a\n\nfunc {}() {{ parcel(b, refund) }}\n"),
    ],
)
def test_what_the_best_file_calls_comes_before_its_like(desk, extension, caller, callee):
    desk.configure(NO_SERVERS)
    desk.write({f"north.{extension}": callee.format("weigh"), f"south.{extension}": callee.format("seal")})
    agent = desk.agent()
    for called, file in ("weigh", "north"), ("seal", "south"):
        desk.write({f"till.{extension}": caller.format(called)})
        assert files_in(agent, "refund parcel")[:2] == [f"till.{extension}", f"{file}.{extension}"]


def test_what_the_best_file_imports_comes_before_its_like(desk):
    desk.configure(NO_SERVERS)
    desk.write(dict.fromkeys(["north.ts", "south.ts"], "export function run() { return refund }\n"))
    agent = desk.agent()
    for file in "north", "south":
        desk.write({"till.ts": f"import './{file}'\n\nfunction refundParcel() {{ return refund }}\n"})
        assert files_in(agent, "refund parcel")[:2] == ["till.ts", f"{file}.ts"]


def first_symbol(desk, question, **bodies):
    """In both orders, so that the place in the file does not decide."""
    desk.configure(NO_SERVERS)
    agent, found = desk.agent(), set()
    functions = [f"def {name}():\n    {body}\n" for name, body in bodies.items()]
    for order in functions, functions[::-1]:
        desk.write({"till.py": "\n\n".join(order)})
        found.add(re.search(r"#(\w+)", agent.call("search", pattern=question, mode="ranked"))[1])
    [symbol] = found
    return symbol


BRANCHES = "\n    if a: b" * 9


def test_a_term_that_most_symbols_of_a_file_have_does_not_choose_among_them(desk):
    others = {f"step{n}": "return parcel" for n in range(6)}
    assert (
        first_symbol(desk, "parcel or coupon", weigh="return parcel, parcel", seal="return coupon", **others) == "seal"
    )


def test_the_symbol_with_branches_comes_before_one_that_hands_on(desk):
    assert first_symbol(desk, "a refund", weigh="return refund", seal="refund" + BRANCHES) == "seal"


def test_branches_do_not_outweigh_a_name_that_is_asked_for(desk):
    assert (
        first_symbol(desk, "refund_parcel", refund_parcel="pass", seal="refund_parcel()" + BRANCHES * 9)
        == "refund_parcel"
    )


def test_a_symbol_whose_whole_name_is_in_the_question_comes_first(desk):
    assert first_symbol(desk, "a late refund", refund="return a, b, c", refund_log="return refund") == "refund"


def test_the_symbol_that_has_a_message_comes_before_one_that_has_its_words(desk):
    bodies = {"seal": "fail('the parcel is too heavy to ship')", "ship": "heavy, parcel" + BRANCHES}
    assert first_symbol(desk, "Error: the parcel is too heavy to ship", **bodies) == "seal"


def test_a_report_prefers_code_where_a_question_gets_the_docs(desk):
    desk.configure(NO_SERVERS)
    guide = "# Money\n\nA refund for a parcel takes a coupon.\n"
    desk.write({"guide.md": guide, "till.py": "def book():\n    return refund, parcel\n"})
    agent = desk.agent()
    assert files_in(agent, "refund of a parcel with a coupon") == ["guide.md", "till.py"]
    assert files_in(agent, "refund of a parcel with a coupon\nIt does not work.\nThanks!") == ["till.py", "guide.md"]


@pytest.mark.parametrize(
    "frame",
    [
        '  File "/app/shop/{}.py", line 1, in run',
        "shop/{}.py:1: in run",  # pytest
        "File ~/app/shop/{}.py:1, in Job.run(self)",  # IPython
        "~/app/shop/{}.py in run(self)",
    ],
)
def test_the_last_frame_of_a_python_trace_comes_first(desk, frame):
    desk.configure(NO_SERVERS)
    desk.write({"shop/north.py": "def run(): ...\n", "shop/south.py": "def run(): ...\n"})
    agent = desk.agent()
    for outer, inner in ("north", "south"), ("south", "north"):
        assert first_file(agent, f"It fails\n{frame.format(outer)}\n{frame.format(inner)}") == f"shop/{inner}.py"


def test_a_place_in_a_sentence_is_no_frame():
    assert not any(file.is_frame for file in cited_files("See cart.py in the shop, and mail.py:7 in particular."))


def test_an_answer_that_misses_files_says_so(desk):
    desk.configure(NO_SERVERS | {"server.index": "off"})
    desk.write({f"part{n}.py": "price = 1\n" for n in range(200)} | {"z.py": "def refund_price(): ...\n"})
    answer = desk.agent().call("search", pattern="refund price", mode="ranked").splitlines()
    assert answer[1].startswith("incomplete: 51 files") and answer[2].startswith("z.py#refund_price")
    assert answer[1].endswith("server.index is off")  # so waiting would not help


def test_the_map_of_a_large_folder_is_in_the_budget_and_the_overview_is_fresh(desk):
    desk.configure(NO_SERVERS)
    user = "from shop.zero import base\n" + "".join(f"def function_number_{n}(): ...\n" for n in range(8))
    desk.write({f"shop/part{n}.py": user for n in range(140)} | {"shop/zero.py": "other = 1\nbase = 2\n"})
    agent = desk.agent()
    answer = agent.call("read", targets=["shop"], outline=True)
    assert len(answer) <= 8000 and "cut short" in answer
    assert answer.splitlines()[1] == "shop/zero.py (2 lines): base, other"
    assert "python 141\nsource files: shop/ 141\ntests: none found" in agent.call("context")
    desk.write({"package.json": '{"scripts": {"test": "jest"}}', "yarn.lock": "", "a.test.js": ""})
    assert "tests: 1 file; `yarn test` (by package.json)" in agent.call("context")


def test_underlined_sections_are_hits_and_the_map_has_mixins(desk):
    desk.configure(NO_SERVERS)
    guide = "=====\nGuide\n=====\n\nHello.\n\nRefunds\n-------\n\nA parcel goes back.\n\nCoupons\n-------\n\nNone.\n"
    mixin = "module Shop\n  module Taxed\n    attr_reader :rate\n    def tax; end\n  end\nend\n"
    desk.write({"guide.rst": guide, "lib/taxed.rb": mixin, "lib/all.py": "__all__ = ['a']\na = 1\n"})
    agent = desk.agent()
    assert agent.call("search", pattern="parcel", mode="ranked").splitlines()[1:] == [
        "guide.rst:7-11  Refunds",
        "  10: A parcel goes back.",
    ]
    rows = agent.call("read", targets=["lib"], outline=True).splitlines()
    assert rows[1:] == ["lib/taxed.rb (6 lines): Shop.Taxed", "lib/all.py (2 lines): a"]


def test_only_titles_are_taken_for_titles():
    text = (
        "====\n Top\n====\n\nA long title\n~~~~\ntext\nmore text\n---------\n\n----\n\n  code\n------\n\nExample\n::\n"
    )
    assert list(underlined_titles(Text(text))) == [("Top", 0, 1), ("A long title", 4, 4)]


@pytest.mark.parametrize(
    ("name", "purpose"),
    [
        ("packages/core/test/helper.js", Purpose.TEST),
        ("packages/@shop/core/test/helper.js", Purpose.TEST),
        ("protection/spec/support/app.js", Purpose.TEST),
        ("shop/test/client.js", Purpose.SOURCE),
        ("shop/spec/schema.js", Purpose.SOURCE),
    ],
)
def test_the_tests_of_a_part_of_a_repository_are_tests(name, purpose):
    assert purpose_of(name, language_for("javascript")) is purpose


FORM = """<!--
Thanks! Please read the contributing guide.
-->
### Checklist
- [x] I searched the tracker
**Describe the bug**
**Observed:** {}
### Versions
```
lxml   : 4.9.3 (wheel)
parsel==1.8.1
Twisted     22.10.0
```
"""


@pytest.mark.parametrize("title", ["Refunds are rounded down\n", "## Refunds are rounded down\n", ""])
def test_an_issue_form_adds_nothing_to_a_report(title):
    body = "a cent is lost in `round_price`"
    plain, in_form = Question(title + body), Question(title + FORM.format(body))
    assert (in_form.title, in_form.terms, in_form.phrases) == (plain.title, plain.terms, plain.phrases)


def test_code_in_a_report_is_not_taken_for_a_form():
    assert {"coupon", "timeout"} <= Question("Slow\n```\n## coupon\ntimeout = 1.5\n```").terms.keys()
    assert "coupon" in Question("<!-- coupon -->").terms


@pytest.mark.parametrize(
    "frame",
    [
        '  File "/app/shop/cart.py", line 7, in total',
        "    at Cart.total (/app/shop/cart.ts:7:3)",
        "\tat com.shop.Cart.total(cart.java:7)",
        "main.(*Cart).total(0xc000, 0x2)\n\t/app/shop/cart.go:7 +0x1d",
        "   3: shop::cart::total\n             at ./src/cart.rs:7:9",
        "\tfrom /app/shop/cart.rb:7:in 'Cart#total'",
        "   at Shop.Cart.total(Int32 n) in /app/cart.cs:line 7",
    ],
)
def test_frames_of_stack_traces(frame):
    first = cited_files(f"It fails:\n{frame}\n")[0]
    assert (first.parts[-1].partition(".")[0], first.line, first.function) == ("cart", 7, "total")


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a/", "`", '"', "a(", "error", " ", "a.py:1 ", "a.py in ", "<!--\n", "**", "\n", "\0"]
)
def test_any_long_text_is_a_question(piece):
    assert len(Question(piece * (20_000 // len(piece))).terms) <= 200


@pytest.mark.parametrize("piece", ["a", "a1", "/", "http://", "site-", "#", "("])
def test_any_long_line_may_follow_a_title(piece):
    assert "refund" in Question("Refund\n" + piece * (20_000 // len(piece))).terms
