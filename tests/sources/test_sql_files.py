"""SQL over data files: what the tool gives, and what it guards."""

import datetime as dt
import json
import sqlite3

import duckdb
import psutil
import pytest
import xlsxwriter
import xlwt

from deskmate.sources.sql.files import engine, loading
from deskmate.sources.sql.files.tables import DataFile
from tests.sources.hosts import Host, Reply
from tests.sources.workbooks import WRITERS, save
from tests.support.agent import RpcError
from tests.support.desk import eventually
from tests.support.editors import Editor

ORDERS = [
    ["Customer", "Day", "Amount"],
    ["Ann", dt.date(2023, 12, 30), 5.0],
    ["Ann", dt.date(2024, 1, 5), 0.1],
    ["Bob", dt.date(2024, 2, 17), 19.99],
    ["Ann", dt.date(2024, 3, 1), 0.2],
]
LAST_YEAR = "SELECT sum(amount) AS spent, max(day) AS last FROM orders WHERE customer = 'Ann' AND year(day) = 2024"
ANSWER = "spent | last\n0.30 | '2024-03-01'\n(1 row)"
TOKEN = "AKIA" + "Q3EGRT7ZK5WXN2PB"


@pytest.fixture(scope="module")
def agent(shared_desk):
    save(shared_desk, "orders.xlsx", {"Orders": ORDERS})
    return shared_desk.agent()


@pytest.fixture(autouse=True)
def default_settings(shared_desk):
    shared_desk.configure()


def parquet(path, query):
    duckdb.sql(query).write_parquet(str(path))


def test_a_rounded_number_in_json_is_named(shared_desk, agent):
    shared_desk.write({"big.json": '[{"x": 9007199254740993}, {"x": 1.5}]'})
    assert "x has numbers that are rounded" in agent.call("sql", database="big.json", query="FROM big")


def test_a_formula_that_xlwt_wrote_is_not_summed(shared_desk, agent):
    WRITERS["xls"](shared_desk.root / "sum.xls", "S", [["k", "x"], ["a", 1], ["b", xlwt.Formula("B2*41")]])
    refusal = agent.refusal("sql", database="sum.xls", query="SELECT sum(x) FROM s")
    assert "B3 '=… (not calculated)'" in refusal


@pytest.mark.parametrize("source", ["two.xlsx#Two", "two.csv"])
def test_each_of_two_tables_in_a_sheet_can_be_asked_for(shared_desk, agent, source):
    rows = [["who", "paid"], ["Ann", 5], ["Bob", 6], [], ["Refunds"], ["who", "back"], ["Ann", 1], ["Bob", 2]]
    save(shared_desk, "two.xlsx", {"Orders": ORDERS, "Two": rows})
    shared_desk.write({"two.csv": "".join(",".join(map(str, row)) + "\n" for row in rows)})
    refusal = agent.refusal("sql", database=source, query="SELECT sum(paid) FROM two")
    assert f"row 5 ('Refunds'). For one alone, give as `database` {source}:1-4, {source}:5-8" in refusal
    assert agent.call("sql", database=f"{source}:1-4", query="SELECT sum(paid) FROM two") == "sum(paid)\n11\n(1 row)"
    assert agent.call("sql", database=f"{source}:5-8", query="SELECT sum(back) FROM two").startswith("sum(back)\n3\n")
    assert f"({source}:5-8; 2 rows; the header is row 6)" in agent.call("sql", database=f"{source}:5-8")
    assert "rows count from 1" in agent.refusal("sql", database=f"{source}:0-3")
    assert "has no sheet Six" in agent.refusal("sql", database="two.xlsx#Six:1-4")


def test_a_workbook_answers_with_default_settings_and_a_database_does_not(shared_desk, agent):
    assert "sql" in agent.tools()
    assert agent.call("sql", database="orders.xlsx", query=LAST_YEAR) == ANSWER
    assert agent.call("sql", database="orders.xlsx#Orders").splitlines()[1:] == [
        '"Orders" (orders.xlsx#Orders; 4 rows; the header is row 1)',
        '  "Customer" VARCHAR',
        '  "Day" DATE',
        '  "Amount" DECIMAL(18,2)',
    ]
    sqlite3.connect(shared_desk.root / "app.db").close()
    assert "--allow sql" in agent.refusal("sql", database="app.db", query="SELECT 1")
    shared_desk.configure({"mcp.allowedTools": ["read"]})
    assert agent.tools() == ["read"]
    with pytest.raises(RpcError, match="allowedTools"):
        agent.result("sql", database="orders.xlsx")


@pytest.mark.parametrize("extension", [*WRITERS, "csv", "TSV", "json", "jsonl", "parquet"])
def test_every_format_gives_the_same_exact_sum(shared_desk, agent, extension):
    path, names = shared_desk.root / f"orders.{extension}", ORDERS[0]
    records = [json.dumps(dict(zip(names, row, strict=True)), default=str) for row in ORDERS[1:]]
    if extension in WRITERS:
        WRITERS[extension](path, "Sheet1", ORDERS)
    elif extension == "parquet":
        rows = ", ".join(f"('{who}', DATE '{day}', {amount:.2f})" for who, day, amount in ORDERS[1:])
        parquet(path, f"FROM (VALUES {rows}) t(customer, day, amount)")
    elif extension.startswith("json"):
        path.write_text("\n".join(records) if extension == "jsonl" else f'{{"n": 4, "items": [{",".join(records)}]}}')
    else:
        path.write_text("\n".join(("," if extension == "csv" else "\t").join(map(str, row)) for row in ORDERS))
    assert agent.call("sql", database=path.name, query=LAST_YEAR) == ANSWER


def test_a_folder_joins_its_files_but_not_the_denied_or_damaged_ones(shared_desk, agent):
    files = {"it's [1].csv": "name;city\nAnn;Köln\n", "2023/a.csv": "x\n1\n", "2024/a.csv": "x\n2\n", "bad.json": "{,"}
    shared_desk.write({f"shop/{name}": text for name, text in (files | {"pay.csv": "x\nhush\n"}).items()})
    (shared_desk.base / "outside.csv").write_text("x\nhush\n")
    (shared_desk.root / "shop/link.csv").symlink_to(shared_desk.base / "outside.csv")
    save(shared_desk, "shop/book.xlsx", {"Orders": ORDERS, "Blank": []})
    assert "hush" in agent.call("sql", database="shop", query="FROM pay")
    shared_desk.configure({"mcp.deniedPaths": ["shop/pay.csv"]})
    join = """SELECT city, sum(amount) FROM orders JOIN "it's [1]" ON name = customer GROUP BY 1"""
    assert "'Köln' | 5.30" in agent.call("sql", database="shop", query=join)
    assert "\n1\n2\n" in agent.call("sql", database="shop", query='FROM "2023/a" UNION FROM "2024/a" ORDER BY 1')
    schema = agent.call("sql", database="shop")
    assert "shop/bad.json cannot be read" in schema and "#Blank is empty" in schema and "2 denied files" in schema
    assert "pay" not in schema and "link" not in schema
    assert "does not exist" in agent.refusal("sql", database="shop", query="FROM pay")
    assert "Malformed JSON" in agent.refusal("sql", database="shop", query="FROM bad")
    assert "denied" in agent.refusal("sql", database="shop/pay.csv", query="FROM pay")


def test_each_change_is_seen_and_unsaved_text_too(shared_desk, agent):
    def total():
        return agent.call("sql", database="live.csv", query="SELECT sum(x) FROM live")

    for digit in "123":
        shared_desk.write({"live.csv": f"x\n{digit}\n"})
        assert total() == total() == f"sum(x)\n{digit}\n(1 row)"
    with Editor(shared_desk, "nvim", "live.csv") as editor:
        editor.command("call append('$', '40')")
        assert "\n43\n" in total() and "unsaved" in total()
    eventually(lambda: "\n3\n" in total())


def test_a_formula_without_a_result_and_an_error_are_never_summed(shared_desk, agent):
    with xlsxwriter.Workbook(shared_desk.root / "sums.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.write_column("A1", ["amount", 1.5, "=SUM(40,2)", 2])
        sheet.write_formula("A5", "=1/0", None, "#DIV/0!")
    refusal = agent.refusal("sql", database="sums.xlsx", query="SELECT sum(amount) FROM s")
    assert "A3 '=SUM(40,2) (not calculated)', A5 '#DIV/0!'" in refusal
    remedy = refusal[refusal.index("TRY_CAST") :].partition(" skips")[0]
    answer = agent.call("sql", database="sums.xlsx", query=f"SELECT sum({remedy}) FROM s")
    assert "\n3.5\n" in answer and "not calculated" in answer


@pytest.mark.skipif(psutil.MACOS, reason="macOS does not list a process's libraries")
def test_the_server_loads_neither_the_engine_nor_the_reader(shared_desk, agent):
    assert agent.call("sql", database="orders.xlsx", query=LAST_YEAR) == ANSWER
    loaded = " ".join(part.path for part in psutil.Process(shared_desk.records()[0]["pid"]).memory_maps())
    assert "msgspec" in loaded and "duckdb" not in loaded and "calamine" not in loaded


def test_values_pages_and_other_kinds_of_query(agent):
    def ask(query, **more):
        return agent.call("sql", database="orders.xlsx", query=query, **more)

    values = "SELECT NULL, 'NULL', 9007199254740993, 'a'::BLOB, true, [1], TIMESTAMPTZ '2024-01-01 12:00+02';"
    assert "\nNULL | 'NULL' | 9007199254740993 | x'61' | true | '[1]' | '2024-01-01 10:00:00+00'\n" in ask(values)
    assert "go on with offset=200" in ask("FROM range(1000000000000)")
    assert ask("FROM range(202) ORDER BY 1 DESC", offset=200) == "range\n1\n0\n(rows 201-202 of 202; that is all)"
    assert "Ann | Bob\n5.30 | 19.99" in ask("PIVOT (SELECT customer, amount FROM orders) ON customer USING sum(amount)")
    assert "'Amount'" in ask("DESCRIBE orders") and "Scan" in ask("EXPLAIN FROM orders").title()
    assert 'Tables: "Orders"' in agent.refusal("sql", database="orders.xlsx", query="FROM nothing")
    assert "read-only" in agent.refusal("sql", database="orders.xlsx", query="DELETE FROM orders")
    assert "one statement" in agent.refusal("sql", database="orders.xlsx", query="SELECT 1; SELECT 2")


def test_the_engine_itself_opens_nothing_else_and_writes_nothing(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    [table] = loading.load([DataFile(str(tmp_path / "a.csv"), "a.csv", "a.csv", "v", None)], str(tmp_path), "")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with Host() as host, engine.locked([table]) as connection:
        for statement in (
            f"FROM '{tmp_path}/a.csv'",
            f"FROM read_blob('{table.stored}')",
            f"FROM glob('{tmp_path}/*')",
            f"FROM read_csv('{host.serve(Reply(b'x'))}')",
            f"COPY a TO '{tmp_path}/out.csv'",
            f"EXPLAIN ANALYZE COPY a TO '{table.stored}'",
            f"ATTACH '{tmp_path}/new.db'",
            f"EXPORT DATABASE '{tmp_path}/export'",
            f"INSTALL httpfs FROM '{host.serve(Reply(b'x'))}'",
            "LOAD httpfs",
            f"FROM enable_logging(storage = 'file', storage_path = '{tmp_path}/log')",
            "DELETE FROM cached_0.data",
            "SET enable_external_access = true",
        ):
            with pytest.raises(duckdb.Error, match=r"Permission|read-only|locked|extension"):
                connection.execute(statement)
        assert connection.execute("FROM a").fetchall() == [(1,)]
        assert not host.received
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_no_function_can_take_a_secret_apart(shared_desk, agent):
    record = {"k": TOKEN, "nested": {"list": [TOKEN]}}
    shared_desk.write({"keys/c.csv": f"k,n\n{TOKEN},1\n", "keys/j.json": json.dumps([record])})
    save(shared_desk, "keys/w.xlsx", {"w": [["k", TOKEN], [TOKEN, 1]]})
    parquet(shared_desk.root / "keys/p.parquet", f"SELECT '{TOKEN}' k, {{'a': ['{TOKEN}']}} s, '{TOKEN}'::BLOB b")
    for table in "cjwp":
        answer = agent.call("sql", database="keys", query=f"SELECT reverse(to_json({table})::VARCHAR) FROM {table}")
        assert "deksam" in answer and TOKEN[:3:-1] not in answer


def test_an_endless_statement_stops_at_the_deadline_or_when_cancelled(shared_desk, agent):
    arguments = {"database": "orders.xlsx", "query": "SELECT sum(hash(range)) FROM range(1000000000000000)"}
    assert agent.call("sql", database="orders.xlsx", query=LAST_YEAR) == ANSWER
    server = psutil.Process(shared_desk.records()[0]["pid"])
    [worker] = [child for child in server.children() if "deskmate.base.kept_workers" in child.cmdline()]
    used = worker.cpu_times().user
    call = agent.begin("tools/call", name="sql", arguments=arguments)
    eventually(lambda: worker.cpu_times().user > used + 0.1)
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: not worker.is_running())
    shared_desk.configure({"sql.timeout": 0.3})
    assert "sql.timeout" in agent.refusal("sql", **arguments)


def test_past_a_limit_a_file_is_refused(shared_desk, agent):
    with open(shared_desk.root / "huge.csv", "wb") as file:
        file.truncate(loading.FILE_LIMIT + 1)
    assert "over the limit of 250.0 MB" in agent.refusal("sql", database="huge.csv")
    (shared_desk.root / "huge.csv").unlink()
    shared_desk.write({"none.csv": ""})
    assert "none.csv is empty" in agent.refusal("sql", database="none.csv", query="FROM none")


def test_read_of_a_long_table_points_to_sql(shared_desk, agent):
    rows = [[f"some words in row {number}", number] for number in range(2000)]
    save(shared_desk, "long.xlsx", {"S": rows})
    assert "sql database=long.xlsx" in agent.call("read", targets=["long.xlsx"])
    shared_desk.write({"long.csv": "".join(f"{words},{number}\n" for words, number in rows), "short.csv": "a,b\n"})
    assert "sql database=long.csv" in agent.call("read", targets=["long.csv"])
    assert "sql database" not in agent.call("read", targets=["orders.xlsx", "short.csv"])
