"""`search` in documents. Each hit is a target."""

import re

import pytest

from tests.sources.samples import cell, docx, image, ipynb, paragraph, pdf, run, workbook
from tests.sources.workbooks import save_xls
from tests.support.desk import eventually


@pytest.fixture(scope="module")
def started(shared_desk):
    return shared_desk.agent()


@pytest.fixture
def agent(shared_desk, started):
    shared_desk.configure()
    shared_desk.git("clean", "-fdq")
    return started


def settled(agent, **arguments):
    eventually(lambda: "still being read" not in agent.call("search", **arguments))
    return agent.call("search", **arguments)


def targets_in(answer):
    files = re.findall(r"^(\S.*)\n((?:  .*\n)+)", answer + "\n", re.MULTILINE)
    return [f"{name}:{number}" for name, rows in files for number in re.findall(r"^  (\d+):", rows, re.MULTILINE)]


@pytest.mark.parametrize("stream", ["Book", "WORKBOOK"])
def test_an_xls_is_searched_whatever_its_stream_is_called(shared_desk, agent, stream):
    save_xls(path := shared_desk.root / "a.xls", "S", [["otter"], ["WordDocument 堆"]])
    name = (stream + "\0").encode("utf-16-le")
    before, _, after = path.read_bytes().rpartition("Workbook".encode("utf-16-le"))
    path.write_bytes(before + name.ljust(64, b"\0") + bytes([len(name)]) + after[49:])
    assert targets_in(settled(agent, pattern="otter", mode="text")) == ["a.xls#S:1"]


def test_hits_in_every_kind_of_document_read_back(shared_desk, agent):
    printed = {"output_type": "stream", "text": 'x\nan "otter"'}
    files = {
        "a.txt": 'an "otter"',
        "b.pdf": pdf("none", 'an "otter"'),
        "c.docx": docx(paragraph("none") + paragraph(run('an "ot') + run('ter"', "<w:b/>"))),
        "d.xlsx": workbook("none", "none", 'an "otter"'),
        "e.ipynb": ipynb(cell("none"), cell('# an "otter"', printed)),
    }
    shared_desk.write(files)
    expected = ["a.txt:1", "e.ipynb#2:1", "e.ipynb#2:3", "b.pdf:2", "c.docx:2", "d.xlsx#Q 1:3"]
    for arguments in ({"pattern": 'an "otter"'}, {"pattern": '(?i)AN "ot+er"$', "mode": "regex"}):
        answer = settled(agent, **arguments)
        assert answer.startswith("6 matching lines in 5 files") and "note" not in answer
        assert targets_in(answer) == expected
    for target in expected:
        assert 'an "otter"' in (text := agent.call("read", targets=[target])) and "none" not in text
    assert re.search(r"none\n +> an", agent.call("search", pattern="otter", glob="*.docx", context=1))
    assert "1 if case is ignored" in agent.call("search", pattern="OTTER", glob="*.docx")
    assert "e.ipynb" in agent.call("search", pattern="kernelspec")
    assert "3 files not covered" in agent.call("search", pattern="otter", mode="ranked")


def test_a_changed_document_is_read_again(shared_desk, agent):
    for word in ("stoat", "ibexx"):
        shared_desk.write({"a.pdf": pdf(word)})
        assert settled(agent, pattern="stoat|ibexx", mode="regex").endswith(f"a.pdf\n  1: {word}")


def test_what_was_left_out_is_counted(shared_desk, agent):
    files = {"scan.pdf": image((99, 99), "PDF"), "old.doc": b"\xd0\xcf\0", "cut.docx": b"PK\3\4", "a.txt": "lynx"}
    shared_desk.write(files | {"good.pdf": pdf("lynx"), "secret/a.pdf": pdf("lynx")})
    shared_desk.configure({"mcp.deniedPaths": ["secret"]})
    first = agent.call("search", pattern="lynx")
    assert first.startswith("1 matching line") and "3 files not covered" in first
    answer = settled(agent, pattern="lynx")
    assert targets_in(answer) == ["a.txt:1", "good.pdf:1"] and "secret" not in first + answer
    for name, why in (("scan.pdf", "1 page of 1 scanned"), ("old.doc", "this format"), ("cut.docx", "it cannot be")):
        assert f"1 file not covered ({name}): {why}" in answer


def test_many_documents_are_read_only_when_asked(shared_desk, agent):
    shared_desk.write({f"d{number:03}.docx": docx(paragraph("word " * number + "mink")) for number in range(203)})
    answer = settled(agent, pattern="mink")
    assert answer.startswith("200 matching") and "3 files not covered" in answer
    assert settled(agent, pattern="mink", glob="*.docx").startswith("203 matching")


def test_pages_of_hits_run_from_text_into_documents(shared_desk, agent):
    shared_desk.write({"a.txt": "vole\n" * 2500, "b.docx": docx(paragraph("vole") * 2500)})
    assert settled(agent, pattern="vole").startswith("5000 matching lines in 2 files")
    found, offset = [], 0
    while offset is not None:
        answer = agent.call("search", pattern="vole", offset=offset)
        for name, numbers in re.findall(r"^(\S+): ([\d ]+)$", answer, re.MULTILINE):
            found += [f"{name}:{number}" for number in numbers.split()]
        found += targets_in(answer)
        offset = (more := re.search(r"offset=(\d+)", answer)) and int(more[1])
    assert found == [f"{name}:{number}" for name in ("a.txt", "b.docx") for number in range(1, 2501)]
