import re

import pytest

from tests.sources.samples import pdf


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


def follow(agent, target):
    """Every answer, going on as each one says."""
    answers = []
    while target:
        answers.append(agent.call("read", targets=[target]))
        assert len(answers[-1]) <= 30_000
        target = (more := re.search(r"go on with (.*)\)$", answers[-1])) and more[1]
    return answers


def test_a_pdf_by_page(shared_desk, agent):
    shared_desk.write({"my spec.PDF": pdf("One\nCrème", "", "Three")})
    whole = agent.call("read", targets=["my spec.PDF"])
    assert whole.startswith("my spec.PDF:1 (page 1 of 3)\nOne\nCrème\n\nmy spec.PDF:2 (page 2 of 3)\n(no text on this")
    for target in ("my spec.PDF:3", "my spec.PDF:3-9", "my spec.PDF#page=3", "my spec.PDF:3 (page 3 of 3)"):
        assert agent.call("read", targets=[target]) == "my spec.PDF:3 (page 3 of 3)\nThree"
    assert "has 3 pages" in agent.refusal("read", targets=["my spec.PDF:4"])
    assert "count from 1" in agent.refusal("read", targets=["my spec.PDF:0"])


def test_a_long_pdf_goes_on_by_page(shared_desk, agent):
    shared_desk.write({"long.pdf": pdf(*(f"mark{n}\n" + "some words on a line\n" * 50 for n in range(80)))})
    answers = follow(agent, "long.pdf")
    assert len(answers) > 1 and re.findall(r"mark(\d+)", "".join(answers)) == [str(n) for n in range(80)]


def test_hostile_and_damaged_files_harm_nobody(shared_desk, agent):
    shared_desk.write({"cut.pdf": pdf("x")[:90], "secret/a.pdf": pdf("hush")})
    shared_desk.configure({"mcp.deniedPaths": ["secret"]})
    for target, reason in (("cut.pdf", "damaged"), ("secret/a.pdf:1", "denied")):
        assert reason in agent.refusal("read", targets=[target])


def test_a_symbol_may_be_named_like_a_document(shared_desk, agent):
    shared_desk.write({"report.py": "class Report:\n    def pdf(self): ...\n"})
    for target in ("Report.pdf", "report.py#Report.pdf"):
        assert "def pdf" in agent.call("read", targets=[target])
