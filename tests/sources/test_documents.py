import datetime as dt
import re
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from deskmate.sources.formats.cells import shown
from tests.sources.samples import pdf

MOMENT = dt.datetime(2024, 2, 1, 14, 5, 9)


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


def save(desk, name, sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(desk.root / name)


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


def test_a_workbook_by_sheet_and_row(shared_desk, agent):
    def dress(book):
        book.epoch = CALENDAR_MAC_1904
        book["Q1 #2"]["C4"].number_format, book["Q1 #2"]["D4"].number_format = "0.0%", "00000"
        book["Q1 #2"]["F9"].number_format = "0.00"
        book["Old"].sheet_state = "hidden"

    rows = [["Sales"], [], [None, "Day", "Share", "Zip"], ["a\nb", MOMENT.date(), 0.125, 2134, 0.1 + 0.2, "=C4*2"]]
    save(shared_desk, "book.xlsx", {"Q1 #2": rows, "Old": [[True, 42.0]], "Blank": []}, dress)
    row = "4\ta\\nb\t2024-02-01\t12.5%\t02134\t0.3\t=C4*2 (not calculated)"
    assert agent.call("read", targets=["book.xlsx"]) == (
        f"book.xlsx#Q1 #2:1-4 (of 4 rows)\n\tA\tB\tC\tD\tE\tF\n1\tSales\n3\t\tDay\tShare\tZip\n{row}\n\n"
        "book.xlsx#Old:1-1 (of 1 row, hidden)\n\tA\tB\n1\tTRUE\t42\n\nbook.xlsx#Blank is empty"
    )
    for target in ("book.xlsx#q1 #2:4", "book.xlsx:4-99", "book.xlsx#Q1 #2:4-4 (of 4 rows)"):
        assert agent.call("read", targets=[target]).endswith(f"F\n{row}")
    assert "Q1 #2, Old, Blank" in agent.refusal("read", targets=["book.xlsx#Q2"])
    assert "book.xlsx#SHEET:3-5 for rows" in agent.refusal("read", targets=["book.xlsx#Old!A1:B2"])
    assert "has 4 rows" in agent.refusal("read", targets=["book.xlsx:5"])


def test_a_long_sheet_goes_on_by_row(shared_desk, agent):
    def pad(book):
        book["S"]["A9000"].number_format = "0.00"

    save(shared_desk, "long.xlsx", {"S": [[f"mark{n}", "some words in a cell"] for n in range(2000)]}, pad)
    answers = follow(agent, "long.xlsx")
    assert len(answers) > 1 and re.findall(r"mark(\d+)", "".join(answers)) == [str(n) for n in range(2000)]
    assert all("(of 2000 rows)" in answer for answer in answers)
    assert "has 2000 rows" in agent.refusal("read", targets=["long.xlsx:5000"])


def test_hostile_and_damaged_files_harm_nobody(shared_desk, agent):
    def corner(book):
        book["S"]["XFD1048576"] = "far"

    save(shared_desk, "sparse.xlsx", {"S": [["near"]]}, corner)
    assert agent.call("read", targets=["sparse.xlsx:1"]) == "sparse.xlsx#S:1-1 (of 1048576 rows)\n\tA\n1\tnear"
    bomb = zipfile.ZipFile(shared_desk.root / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with bomb, bomb.open("xl/sharedStrings.xml", "w") as member:
        for _ in range(51):
            member.write(bytes(10_000_000))
    assert "over the limit" in agent.refusal("read", targets=["bomb.xlsx"])
    shared_desk.write({"text.xlsx": "a,b", "cut.pdf": pdf("x")[:90], "secret/a.pdf": pdf("hush")})
    shared_desk.configure({"mcp.deniedPaths": ["secret"]})
    for target, reason in (("text.xlsx", "not an xlsx"), ("cut.pdf", "damaged"), ("secret/a.pdf:1", "denied")):
        assert reason in agent.refusal("read", targets=[target])


def test_a_symbol_may_be_named_like_a_document(shared_desk, agent):
    shared_desk.write({"report.py": "class Report:\n    def pdf(self): ...\n"})
    for target in ("Report.pdf", "report.py#Report.pdf"):
        assert "def pdf" in agent.call("read", targets=[target])


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (-3, "0;[Red]0", "-3"),
        (-0.001, "0.00", "0.00"),
        (9.5, "#,##0.00\\ [$€-407]", "9.50 €"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (12345, "0.00E+00", "1.23E+04"),
        (1500000, '0.0,,"M"', "1.5M"),
        (5551234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(555) 123-4567"),
        (1.25, "# ?/?", "1 1/4"),
        (7, 'General" kg"', "7 kg"),
        (7, ";;;", "7"),
        (123456789012345, "General", "123456789012345"),
        (MOMENT, "mm-dd-yy", "2024-02-01"),
        (MOMENT, "dd/mm/yyyy", "01/02/2024 (2024-02-01)"),
        (MOMENT, "[$-409]d\\ mmm\\ yy\\ h:mm\\ AM/PM;@", "1 Feb 24 2:05 PM"),
        (MOMENT, 'yyyy"年"m"月"d"日"', "2024年2月1日"),
        (MOMENT.time(), "mm:ss", "05:09"),
        (dt.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_cells_are_shown_as_their_format_says(value, pattern, text):
    assert shown(value, pattern) == text


@given(st.floats() | st.integers() | st.datetimes(), st.text('0#?,.%;"\\[]$<=E+-/ @_*ymdhs1', max_size=14))
def test_any_format_gives_some_text(value, pattern):
    assert isinstance(shown(value, pattern), str)
