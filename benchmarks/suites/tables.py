"""`sql` over a long sheet, beside loading it with openpyxl."""

import datetime as dt
import random
import statistics
import subprocess
import sys
import threading
import zipfile
from contextlib import suppress
from decimal import Decimal

import psutil
import xlsxwriter

from benchmarks.measuring import Figure, at_most, medians, ms, seconds
from deskmate.sources.formats.spreadsheet import UNPACKED_LIMIT
from deskmate.sources.sql.files.loading import FILE_LIMIT
from tests.support.desk import Desk

ROWS = 200_000
ROUNDS = 5
CUSTOMERS = 5000
QUERY = "SELECT count(*), sum(amount) FROM orders"
# The faster of openpyxl's two ways, and without the start of Python or the import.
OPENPYXL = """
import sys, time, openpyxl
start = time.perf_counter()
rows = list(openpyxl.load_workbook(sys.argv[1], read_only=True, data_only=True).active.values)
print(time.perf_counter() - start)
"""


def measure():
    with Desk() as desk:
        expected = _write_orders(path := desk.root / "orders.xlsx", ROWS, 1)
        rounds = []
        for _ in range(ROUNDS):
            desk.run("stop")
            path.touch()  # so that nothing stored of it is used
            load = float(subprocess.check_output([sys.executable, "-c", OPENPYXL, path]))
            rounds.append((load, *_first_query(desk, agent := desk.agent(), expected)))
        load, first, memory = map(statistics.median, zip(*rounds, strict=True))
        yield _faster(f"First query on {ROWS:,} rows of 5 columns / openpyxl's read-only load", first, load, 3)
        [repeat] = medians(lambda: agent.call("sql", database="orders.xlsx", query=QUERY))
        yield _faster("A later query / the same load", repeat, load, 50)
        for name, refusal in _refusals(desk, agent):
            yield at_most(f"Refusal of {name} / the first query", refusal, first, 0.5)
    with Desk() as desk:  # a sheet holds no 2,000,000 rows, so this one is also wider
        expected = _write_orders(desk.root / "orders.xlsx", 5 * ROWS, 2)
        large_first, large_memory = _first_query(desk, desk.agent(), expected)
        yield at_most("Peak memory at ten times the cells / at that size", large_memory, memory, 10, _megabytes)
        yield at_most("First query at ten times the cells / at that size", large_first, first, 12)


def _faster(name, ours, baseline, times):
    speed = baseline / ours
    return Figure(name, ms(ours), ms(baseline), f"{speed:.1f}× as fast", f"≥ {times}×", speed >= times)


def _megabytes(used):
    return f"{used / 1e6:.0f} MB"


def _first_query(desk, agent, expected):
    """Its time, with the start of the worker, and that worker's peak RSS."""
    agent.call("read", targets=["."])
    server, samples, done = psutil.Process(desk.records()[0]["pid"]), [], threading.Event()

    def watch():
        while not done.wait(0.05):
            with suppress(psutil.Error):
                samples.extend(child.memory_info().rss for child in server.children())

    def ask():
        assert expected in agent.call("sql", database="orders.xlsx", query=QUERY)

    (watcher := threading.Thread(target=watch)).start()
    try:
        return seconds(ask), max(samples)
    finally:
        done.set()
        watcher.join()


def _refusals(desk, agent):
    with open(desk.root / "over.csv", "wb") as file:
        file.truncate(FILE_LIMIT + 1)
    with _archive(desk.root / "over.xlsx") as archive, archive.open("xl/worksheets/sheet1.xml", "w") as part:
        for _ in range(UNPACKED_LIMIT // 1_000_000 + 1):
            part.write(bytes(1_000_000))
    for file, name in {"over.csv": "a CSV file over the limit", "over.xlsx": "a workbook over the limit"}.items():

        def ask(file=file):
            assert "over the limit" in agent.refusal("sql", database=file, query=QUERY)

        yield name, seconds(ask)


def _archive(path):
    return zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)


def _write_orders(path, rows, copies):
    """XlsxWriter makes all but the rows, for which it would take minutes. Returns the answer to the query."""
    names = [f"{name}{copy or ''}" for copy in range(copies) for name in ("id", "customer", "day", "units", "amount")]
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("orders")
        sheet.write_row(0, 0, names)
        sheet.write_column(1, 0, [f"Customer {number}" for number in range(CUSTOMERS)])
        sheet.write_datetime(1, 1, dt.date(2024, 1, 1), book.add_format({"num_format": "yyyy-mm-dd"}))
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    xml, dice, cents = parts.pop("xl/worksheets/sheet1.xml"), random.Random(1), 0
    head = xml[: xml.index("</row>")].replace(f'{CUSTOMERS + 1}"', f'{rows + 1}"')
    with _archive(path) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
        with archive.open("xl/worksheets/sheet1.xml", "w") as part:
            part.write(f"{head}</row>".encode())
            for row in range(2, rows + 2):
                amount, customer = dice.randrange(500_000), len(names) + dice.randrange(CUSTOMERS)
                values = (row, customer, 45_000 + row % 700, 1 + row % 9, amount / 100) * copies
                cells = zip("ABCDEFGHIJ", ("", ' t="s"', ' s="1"', "", "") * copies, values, strict=False)
                text = "".join([f'<c r="{letter}{row}"{kind}><v>{value}</v></c>' for letter, kind, value in cells])
                part.write(f'<row r="{row}">{text}</row>'.encode())
                cents += amount
            part.write(xml[xml.index("</sheetData>") :].encode())
    return f"\n{rows} | {Decimal(cents).scaleb(-2)}\n"
