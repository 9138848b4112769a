"""Tables as people save them give the clean file's result, or a remark that names the cause."""

import datetime as dt
import itertools
import random
from decimal import Decimal

import openpyxl
import pytest

from deskmate.sources.sql.files import engine, loading
from deskmate.sources.sql.files.tables import DataFile
from deskmate.sources.sql.rows import SqlStatement

CLEAN = "name,day,amount\nZoë Müller,2024-01-05,1234.5\nBob,2024-02-17,-19.99\nCy,2024-03-01,7\n"
ROWS = ["'Zoë Müller' '2024-01-05' 1234.50", "'Bob' '2024-02-17' -19.99", "'Cy' '2024-03-01' 7.00"]
GERMAN = "name;day;amount\r\nZoë Müller;05.01.2024;1.234,5\r\nBob;17.02.2024;-19,99\r\nCy;1.3.2024;7\r\n"
VERSIONS = itertools.count()


@pytest.fixture
def ask(tmp_path):
    """Gives the rows, and all that the answer and the schema would say."""

    def ask(content, query="SELECT * FROM t"):
        path = tmp_path / ("t.xlsx" if isinstance(content, openpyxl.Workbook) else "t.csv")
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        [table] = loading.load(
            [DataFile(str(path), path.name, path.name, str(next(VERSIONS)), None)], str(tmp_path), ""
        )
        rows = engine.query([table], SqlStatement(query, 0, 30)).rows if table.stored else []
        return [" ".join(row) for row in rows], "\n".join([*table.remarks_for(query), *table.definition()])

    return ask


def workbook(*rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    return book


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (CLEAN.encode("utf-8-sig"), "the header is row 1"),
        (CLEAN.replace(",", "\t").encode("utf-16"), ""),
        (GERMAN.encode("cp1252"), ""),
        ("sep=;\n" + GERMAN.replace("1.234", "1\u00a0234"), ""),
        ("Orders, by day\n\n" + CLEAN.replace("\nBob", "\n,,\n \nBob"), "the header is row 3"),
        ("Exported:,2024-05-01\nSource,Shop\n" + CLEAN, "row 1 ('Exported: 2024-05-01'), row 2"),
        ("Who,,Figures\n" + CLEAN.replace("amount\n", "amount\n,,EUR\n"), "row 3 ('EUR')"),
        (CLEAN.replace("\nCy", "\nname,day,amount\nCy"), "repeat of the header: row 4"),
        (CLEAN + "Total,,1221.51\n\nSource: the shop\n", "left out as a totals row: row 5"),
        (CLEAN + ",,1221.51\n", "left out as a totals row: row 5"),
        (CLEAN.replace("\nCy", "\nSubtotal,,1214.51\nCy") + "Grand total,,1221.51", "totals row: rows 4, 6"),
        (CLEAN.replace("\nCy", "\n,,1214.51\nCy") + ",,1221.51", "left out as a totals row: rows 4, 6"),
        (CLEAN.replace("1234.5", '"$1,234.50"').replace("-19.99", "($19.99)"), "amount is in $"),
        (CLEAN.replace("-19.99", "19.99-").replace("Zoë", " Zoe\u0308").replace(",", ", "), ""),
        (CLEAN.replace("1234.5", "1.2345e3"), ""),
        (CLEAN.replace("2024-01-05", "1/5/24").replace("2024-02-17", "2/17/24"), "1969 to 2068"),
        (CLEAN.replace("2024-01-05", "5 Jan 2024").replace("2024-02-17", '"February 17, 2024"'), ""),
    ],
)
def test_a_way_of_saving_gives_the_clean_rows(ask, content, said):
    rows, remarks = ask(content, "SELECT name, day, amount FROM t")
    assert rows == ROWS and said in remarks


@pytest.mark.parametrize(
    ("cells", "values", "said"),
    [
        ("02134|10001", "'02134' '10001'", "VARCHAR"),
        ("1234567890123456789012|1", "'1234567890123456789012' '1'", "VARCHAR"),
        ("9007199254740993|1", "9007199254740993 1", "BIGINT"),
        ("+4915112345678|+12025550100", "'+4915112345678' '+12025550100'", "VARCHAR"),
        ("1.234|2.500", "'1.234' '2.500'", "could be decimal signs or mark thousands, in 2 cells (B2 '1.234'"),
        ("1.234|0.125", "1.234 0.125", ""),
        ("1,234|12,5", "1.234 12.500", ""),
        ("1.5|2,5", "'1.5' '2,5'", "used in two ways"),
        ("1.234,5|about 3|2", "'1234.5' 'about 3' '2.0'", "no number in 1 cell (B3 'about 3')"),
        ("4.1|4.10|6.06 LTS|7", "'4.1' '4.10' '6.06 LTS' '7'", "no number in 1 cell"),
        ("10.100.200.150|192.168.100.200", "'10.100.200.150' '192.168.100.200'", "IP addresses"),
        ("1|n/a|2", "1 NULL 2", "is NULL in 1 cell (B3 'n/a')"),
        ("1|#N/A|#REF!", "'1' '#N/A' '#REF!'", "no number in 2 cells"),
        ("$5|€6", "'$5' '€6'", "units differ"),
        ("12.5%|3%", "12.5 3.0", "is in %"),
        ("01/02/2024|03/04/2024", "'01/02/2024' '03/04/2024'", "could be day first or month first, in 2 cells"),
        ("01/02/2024|13/04/2024", "'2024-02-01' '2024-04-13'", "DATE"),
        ("13/01/2024|01/13/2024", "'13/01/2024' '01/13/2024'", "could be day first or month first"),
        ("2024-02-30|2024-02-01", "'2024-02-30' '2024-02-01'", "no date in 1 cell (B2 '2024-02-30')"),
        ("1/13/2024 2:05 PM|2024-01-05", "'2024-01-13 14:05:00' '2024-01-05 00:00:00'", "TIMESTAMP"),
        ("2024-01-05T12:00:00+02:00", "'2024-01-05 10:00:00+00'", "TIME ZONE"),
        ("|", "NULL NULL", "x has no values"),
        ("TRUE|false", "true false", "BOOLEAN"),
    ],
)
def test_a_column_is_read_in_one_way_or_stays_text(ask, cells, values, said):
    rows, remarks = ask("k;x\n" + "".join(f"row;{cell}\n" for cell in cells.split("|")), "SELECT x FROM t")
    assert " ".join(rows) == values and said in remarks


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("a,A,,a\nx,1,2,3\n", "a A_2 C a_3"),
        ("Region,2023,2024\nNorth,5,6.5\n", "Region 2023 2024"),
        ("Ann,2024,5\nBob,2023,6\n", "A B C"),
        (",Q1,,Q2,\nName,Units,Sum,Units,Sum\nAnn,1,2,3,4\n", "Name Q1 Units Q1 Sum Q2 Units Q2 Sum"),
        ("name,city\nAnn,Rome\n\nBob,Oslo\n", "name city"),
        ("Report,Sales\n\nname,sum\nAnn,1\n", "name sum"),
        ("amount\n12,5\n3,25\n", "amount"),
        ('line,n0,"x"" FROM y"\n7,8,9\n', 'line n0 x" FROM y'),
        ("only,header\n", "only header"),
    ],
)
def test_the_names_of_the_columns(ask, content, names):
    rows, _ = ask(content, "SELECT column_name FROM (DESCRIBE t)")
    assert " ".join(rows).replace("'", "") == names


def test_a_row_that_only_looks_like_a_total_stays(ask):
    rows, remarks = ask("firm,litres\nShell,3\nBP,4\nTotal,9\nEsso,1\n", "SELECT sum(litres) FROM t")
    assert rows == ["17"] and "may be a totals row" in remarks and "row 4" in remarks
    assert ask("id,amount\n1,10\n2,20\n3,30\n", "SELECT count(*) FROM t")[0] == ["3"]


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("name,x\nAnn,5\nBob,6\nCy,7\nAll customers,18\n", 5),
        ("w,x\n1,5\n2,6\n4,7\n7,18\n", 5),
        ("name,x\nAnn,5\nBob,6\n,11\nCy,14\n", 4),
    ],
)
def test_a_row_that_adds_up_those_above_is_named_whatever_its_label(ask, content, row):
    rows, remarks = ask(content, "SELECT sum(x) FROM t")
    assert rows == ["36"] and f"may be a totals row, but could be data and so is included: row {row}" in remarks


def test_a_first_row_without_values_is_no_row_of_units(ask):
    assert ask("x,y\nNA,NA\n1,2\n")[0] == ["NULL NULL", "1 2"]


@pytest.mark.parametrize(
    "below",
    ["Refunds\nname,back\n", "Refunds\nname,amount\n", "name,back\n", "name,2023\n", "Summary\n", "\nBack\n\nname,x\n"],
)
def test_a_table_below_the_first_is_named(ask, below):
    content = f"name,amount\nAnn,5\nBob,6\n\n{below}Ann,1\nBob,2\n"
    remarks = ask(content)[1]
    assert "the header is row 1" in remarks and "may hold several tables" in remarks
    assert f"-{len(content.splitlines())}\n" in remarks


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\nBob", "\n\nBob"),
        CLEAN.replace("\nBob", "\n\nname,day,amount\nBob"),
        CLEAN.replace("\nBob", "\nDi\nBob").replace("\n", "\n\n"),
        CLEAN + "\nSource: the shop\nChecked: no\n",
    ],
)
def test_a_gap_alone_starts_no_table(ask, content):
    assert "several tables" not in ask(content)[1]


def test_the_remedy_for_thousands_works(ask):
    content = 'state,students\nAL,"19,582"\nAK,705\n'
    remedy = ask(content)[1].partition("for thousands, use ")[2].partition("\n")[0]
    assert ask(content, f"SELECT sum({remedy}) FROM t")[0] == ["20287"]


def test_a_wide_table_has_few_remarks_but_for_the_columns_that_are_named(ask):
    said = ask(",".join(f"c{n}" for n in range(30)) + "\n1\n", "SELECT *, c29 FROM t")[1]
    assert said.count("t.csv: ") == 7 and "c29 has no values" in said and "23 more columns" in said


def test_a_single_column_may_repeat_its_first_row(ask):
    assert ask("Ann\nBob\nAnn\n")[0] == ["'Bob'", "'Ann'"]


def test_broken_rows_are_named(ask):
    assert "no row below the header" in ask("a,b\n")[1]
    assert "quotation mark in row 3" in ask('a,b\n1,2\n3,"open\n5,6\n')[1]
    assert "longer than the header" in ask("name,amount\nAnn,5\nBob,1,234.50\nCy,6\n")[1]


def test_a_sheet_with_a_title_merged_labels_text_numbers_and_a_total(ask):
    day = dt.date(2024, 1, 5)
    book = workbook(
        ["Orders"],
        [],
        [None, "who", "day", "amount", "code"],
        [None, "Ann", day, 1.234, 7],
        [None, None, "17.02.2024", "2,5", "A7"],
        [None, "Bob", dt.datetime(2024, 3, 1, 9, 30), 0, "B"],
        [None, "Total", None, "=SUM(D4:D6)"],
        merged=["B4:B5"],
    )
    rows, remarks = ask(book)
    assert rows == [
        "'Ann' '2024-01-05 00:00:00' 1.234 '7'",
        "'Ann' '2024-02-17 00:00:00' 2.500 'A7'",
        "'Bob' '2024-03-01 09:30:00' 0.000 'B'",
    ]
    assert "the header is row 3" in remarks and "totals row: row 7" in remarks and "B4:B5" in remarks


@pytest.mark.parametrize("marks", [",.", ".,", " ,", "'."])
def test_any_amounts_add_up_to_the_cent(ask, marks):
    dice = random.Random(marks)
    amounts = [Decimal(dice.randint(-(10 ** dice.randint(1, 13)), 10 ** dice.randint(1, 13))) / 100 for _ in range(500)]
    written = [f"{amount:,.2f}".translate(str.maketrans(",.", marks)) for amount in amounts]
    for content in ("k;x\n" + "".join(f"a;{text}\n" for text in written), workbook(["x"], *zip(map(float, amounts)))):
        assert ask(content, "SELECT sum(x) FROM t")[0] == [f"{sum(amounts):.2f}"]
