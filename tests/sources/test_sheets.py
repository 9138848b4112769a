import datetime as dt
import re
import struct
import zipfile

import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from deskmate.sources.formats.cells import in_full, shown
from tests.sources.workbooks import WRITERS, rewrite, save, save_ods

MOMENT = dt.datetime(2024, 2, 1, 14, 5, 9)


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
    save(shared_desk, "cut.xlsx", {"S": [["near"]]})
    rewrite(shared_desk.root / "cut.xlsx", lambda name, text: (name, text.partition("</sheetData>")[0]))
    locked = b"\xd0\xcf\x11\xe0" + bytes(600) + "EncryptedPackage".encode("utf-16-le")
    shared_desk.write({"text.xlsx": "a,b", "page.xls": "<html><table>", "locked.xlsx": locked, "none.ods": ""})
    reasons = {"text.xlsx": "it is text", "page.xls": "HTML", "locked.xlsx": "password", "none.ods": "empty"}
    WRITERS["xls"](old := shared_desk.root / "locked.xls", "S", [[1]])
    old.write_bytes(old.read_bytes().replace(b"\xe1\0\2\0", b"\x2f\0\2\0", 1))  # its second record becomes FILEPASS
    for target, reason in (reasons | {"cut.xlsx": "damaged", "locked.xls": "password"}).items():
        assert reason in agent.refusal("read", targets=[target])


@pytest.mark.parametrize("extension", WRITERS)
def test_the_other_formats(shared_desk, agent, extension):
    name = f"other.{extension}"
    WRITERS[extension](shared_desk.root / name, "Käufe", [["Who", "Day", "Sum"], ["Zoë", MOMENT.date(), 19.99]])
    answer = agent.call("read", targets=[f"{name}#käufe:2"])
    assert answer == f"{name}#Käufe:2-2 (of 2 rows)\n\tA\tB\tC\n2\tZoë\t2024-02-01\t19.99"


@pytest.mark.parametrize(
    ("results", "is_signed", "shown"),
    [
        ([0, 0], False, "=… (not calculated)\t=… (not calculated)"),
        ([0, 2], False, "0\t2"),
        ([0, 0], True, "0\t0"),
    ],
)
def test_a_zero_in_xls_is_a_result_if_anything_was_calculated(shared_desk, agent, results, is_signed, shown):
    book = xlwt.Workbook()
    book.add_sheet("First").write(0, 0, "none")
    sheet = book.add_sheet("S")
    for column in range(2):
        sheet.write(0, column, xlwt.Formula("1-1"))
    book.save(path := shared_desk.root / "zero.xls")
    data = path.read_bytes()
    for result in results:
        data = data.replace(b"\3\0\0\0\0\0\xff\xff", struct.pack("<d", result), 1)
    # The record that names the calculating engine, in place of the longer one that names the user.
    signature = struct.pack("<HHII", 0x1C1, 112, 0x1C1, 150_000)
    path.write_bytes(re.sub(rb"(?s)\x5c\0\x70\0.{8}", lambda _: signature, data, count=1) if is_signed else data)
    assert agent.call("read", targets=["zero.xls#S"]).endswith(f"\n1\t{shown}")
    assert agent.call("read", targets=["zero.xls#First"]).endswith("\n1\tnone")


def test_a_workbook_of_excel_4_is_refused_by_name(shared_desk, agent):
    shared_desk.write({"four.xls": struct.pack("<5H", 0x409, 6, 0, 16, 0)})
    assert "Excel 4 or older; save it as xlsx" in agent.refusal("read", targets=["four.xls"])


def test_errors_merges_and_bare_formulas_in_ods(shared_desk, agent):
    error = 'office:value-type="string" office:string-value="" calcext:value-type="error"><text:p>#DIV/0!</text:p>'
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="1"/>'
    second = ["<table:covered-table-cell/>", '<table:table-cell table:formula="of:=1+1"/>']
    save_ods(shared_desk.root / "odd.ods", "S", [[merged, f"<table:table-cell {error}</table:table-cell>"], second])
    assert agent.call("read", targets=["odd.ods"]).endswith(
        "1\t1\t#DIV/0!\n2\t\t=1+1 (not calculated)\n(merged: A1:A2)"
    )


def test_what_a_program_that_cannot_calculate_has_written(shared_desk, agent):
    with xlsxwriter.Workbook(shared_desk.root / "written.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.write_row("A1", ["=SUM(40,2)", 0])
        sheet.write_formula("C1", "=6*7", None, 42)
        sheet.write_formula("D1", "=1/0", None, "#DIV/0!")
        sheet.write_array_formula("A2:B2", "{=C1:D1}")
        sheet.write_number("A3", 0.4, book.add_format({"num_format": "0"}))
        sheet.write_number("B3", 45323, book.add_format({"num_format": 31}))
        sheet.write_string("C3", "one\r\ntwo")
        sheet.merge_range("A4:A5", "both")
        sheet.write_column("B4", ["x", "y", "z"])
    assert agent.call("read", targets=["written.xlsx"]).splitlines()[2:] == [
        "1\t=SUM(40,2) (not calculated)\t0\t42\t#DIV/0!",
        "2\t=C1:D1 (not calculated)\t=C1:D1 (not calculated)",
        "3\t0 (0.4)\t2024-02-01\tone\\ntwo",
        "4\tboth\tx",
        "5\t\ty",
        "6\t\tz",
        "(merged: A4:A5)",
    ]
    # Once Excel has saved it, a result of 0 is a result.
    rewrite(shared_desk.root / "written.xlsx", lambda name, text: (name, text.replace(' fullCalcOnLoad="1"', "")))
    assert agent.call("read", targets=["written.xlsx:1"]).endswith("1\t0\t0\t42\t#DIV/0!")


def strict(name, text):
    old, new = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    for space in ("spreadsheetml/2006/main", "officeDocument/2006/relationships"):
        text = text.replace(old + space, new + space.replace("2006/", ""))
    return name, text


def capital_part(name, text):
    return name.replace("sharedStrings", "SharedStrings"), text


def no_positions(name, text):
    return name, re.sub(r' r="\w+"', "", text)


@pytest.mark.parametrize("change", [strict, capital_part, no_positions])
def test_other_ways_to_write_xlsx(shared_desk, agent, change):
    with xlsxwriter.Workbook(shared_desk.root / "way.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.write_column("A1", ["one", "two"])
        sheet.write_number("B2", 0.5, book.add_format({"num_format": "0%"}))
    rewrite(shared_desk.root / "way.xlsx", change)
    assert agent.call("read", targets=["way.xlsx:2"]) == "way.xlsx#S:2-2 (of 2 rows)\n\tA\tB\n2\ttwo\t50%"


def test_a_million_rows_that_state_no_size(shared_desk, agent):
    def lengthen(name, text):
        if "<sheetData>" in text:
            rows = "".join([f"<row><c><v>{number}</v></c></row>" for number in range(1, 1_000_001)])
            text = re.sub("<dimension.*?>|<row.*</row>", "", text).replace("<sheetData>", f"<sheetData>{rows}")
        return name, text

    save(shared_desk, "million.xlsx", {"S": [[1]]})
    rewrite(shared_desk.root / "million.xlsx", lengthen)
    answer = agent.call("read", targets=["million.xlsx:700000"], outline=True)
    assert answer == "million.xlsx#S:700000-700000 (of 1000000 rows)\n\tA\n700000\t700000"


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (0.12534, "0.0%", "12.5% (0.12534)"),
        (0.125, "0.0%", "12.5%"),
        (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        (0.1 + 0.2, "0.00", "0.30"),
        (1500000.0, '0.0,,"M"', "1.5M (1500000)"),
        (5551234567.0, "(###) ###-####", "(555) 123-4567"),
        (0.3, "# ?/4", "1/4 (0.3)"),
        (1.25, "# ?/?", "1 1/4"),
        (5.0, '"yes"', "yes (5)"),
        (MOMENT, "dd/mm/yyyy", "01/02/2024 (2024-02-01 14:05:09)"),
        (MOMENT.date(), "d-mmm", "1-Feb (2024-02-01)"),
        (MOMENT.date(), "mmm-yy", "Feb-24"),
        (MOMENT, "", "2024-02-01 14:05:09"),
    ],
)
def test_what_a_format_hides_is_shown_too(value, pattern, text):
    assert in_full(value, pattern) == text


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
    assert isinstance(in_full(value, pattern), str)
