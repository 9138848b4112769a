"""A search takes the same memory wherever its page lies, and however long the lines are."""

import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

GROWTH = 80 << 20


@pytest.fixture
def agent(desk):
    if sys.platform != "linux":
        pytest.skip("the peak is read from /proc")
    desk.write({"small.txt": "needle\n"})
    agent = desk.agent()
    agent.call("search", pattern="needle")
    (desk.root / "small.txt").unlink()
    before = peak(desk)
    yield agent
    assert peak(desk) - before < GROWTH


def peak(desk):
    status = Path(f"/proc/{desk.records()[0]['pid']}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) << 10


def test_a_late_page_of_a_large_log(desk, agent):
    desk.write({"a.log": (b"needle" + b"." * 43 + b"\n") * 600_000 + b"the last needle\n", "b.log": "needle\n"})
    answer = agent.call("search", pattern="needle", offset=599_999)
    assert answer.startswith("600002 matching lines in 2 files")
    assert "\n  600001: the last needle\nb.log\n  1: needle\n" in answer


@pytest.mark.parametrize("ending", [b"\n", b"\r.\r"])
def test_many_files_of_one_long_line(desk, agent, ending):
    line = b"a " * 1_250_000 + b"the needle here " + b"b " * 1_250_000
    desk.write({f"bundle{number}.txt": line + ending for number in range(16)})
    answer = agent.call("search", pattern="needle")
    assert answer.startswith("16 matching lines in 16 files") and answer.count("a the needle here b") == 16


@given(
    st.lists(st.tuples(st.integers(0, 1500), st.sampled_from("aé語🦉")), max_size=5),
    st.integers(0, 5),
    st.integers(7, 5000),
)
def test_lines_come_out_the_same_however_the_output_is_cut(lines, skip, step):
    from deskmate.index.matches import MatchReader

    rows = [f"{n + 1}:{len((pad * size).encode()) + 1}:{pad * size}needle\n" for n, (size, pad) in enumerate(lines)]
    output, reader = "".join(rows).encode(), MatchReader(skip, 9, named=False)
    for start in range(0, len(output), step):
        reader.feed(output[start : start + step])
    found = [
        (m.line, m.text[m.column :], m.cut + len(m.text[: m.column].encode("utf-16-le")) // 2) for m in reader.matches
    ]
    assert found == [(n, "needle", size * (1 + (pad == "🦉"))) for n, (size, pad) in enumerate(lines)][skip:]
