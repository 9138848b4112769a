import contextlib
import shutil
import sqlite3

import psutil
import pytest

from tests.support.desk import eventually

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def create(path, script):
    path.parent.mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def agent(shared_desk):
    create(
        shared_desk.root / "data/shop #1?.db",
        """CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT); CREATE INDEX by_name ON item (name);
        INSERT INTO item VALUES (1, 'rake'), (2, 'hoe');
        CREATE VIRTUAL TABLE words USING fts5(text); INSERT INTO words VALUES ('hot heap');""",
    )
    create(shared_desk.base / "other.db", "CREATE TABLE secret (x); INSERT INTO secret VALUES ('hush')")
    return shared_desk.agent("--allow", "sql")


@pytest.fixture(autouse=True)
def configured(shared_desk):
    shared_desk.configure({"sql.databases": {"shop": "sqlite:///data/shop #1?.db"}})


def test_a_configured_database_turns_the_tool_on_and_gives_its_schema(shared_desk, agent):
    schema = shared_desk.agent().call("sql")
    assert "CREATE TABLE item (id INTEGER PRIMARY KEY, name TEXT);\nCREATE INDEX by_name" in schema


def test_an_interrupted_write_gives_the_last_commit(shared_desk, agent):
    live, crashed = shared_desk.base / "live", shared_desk.root / "crashed"
    rows = f"INSERT INTO t {ENDLESS} SELECT 'committed', zeroblob(900) FROM n LIMIT 500"
    create(live / "a.db", f"CREATE TABLE t (state, padding); {rows}")
    with contextlib.closing(sqlite3.connect(live / "a.db", isolation_level=None)) as writer:
        writer.executescript("PRAGMA cache_size = 1; BEGIN; UPDATE t SET state = 'half-made'")
        shutil.copytree(live, crashed)
    before = contents(crashed)
    assert b"half-made" in before["a.db"] and "a.db-journal" in before
    answer = agent.call("sql", database="crashed/a.db", query="SELECT state, count(*) FROM t GROUP BY 1")
    assert "'committed'" in answer and "500" in answer and "half-made" not in answer
    assert contents(crashed) == before


def test_ways_to_name_a_database(shared_desk, agent):
    other = shared_desk.base / "other.db"
    shared_desk.configure({"sql.databases": {"three": f"sqlite://{other}", "four": f"sqlite:///{other}"}})
    for database in ("three", "four"):
        assert "'hush'" in agent.call("sql", database=database, query="SELECT * FROM secret")
    assert "'rake'" in agent.call("sql", database="data/shop #1?.db", query="SELECT * FROM item;")
    assert "three, four" in agent.call("sql")
    assert "three, four" in agent.refusal("sql", query="SELECT 1")
    assert "three, four" in agent.refusal("sql", database="missing.db")
    assert not (shared_desk.root / "missing.db").exists()


def test_the_path_policy_holds(shared_desk, agent):
    shared_desk.configure({"mcp.deniedPaths": ["data"], "sql.databases": {"shop": "sqlite:///data/shop #1?.db"}})
    (shared_desk.root / "out.db").symlink_to(shared_desk.base / "other.db")
    shared_desk.write({"text.db": "only text"})
    for database, reason in (("shop", "denied"), ("data/shop #1?.db", "denied"), ("out.db", "outside")):
        assert reason in agent.refusal("sql", database=database)
    assert "not an SQLite" in agent.refusal("sql", database="text.db")


def test_values_are_exact_and_told_apart(agent):
    values = (
        "9007199254740993, x'00ff10', 0.1 + 0.2, 1.0, '1', NULL, 'NULL', '', 'it''s | \\', 'a' || char(10), 'delete;'"
    )
    row = agent.call("sql", query=f"SELECT {values}, CAST(x'e8' AS TEXT)").split("\n")[1]
    assert row == (
        "9007199254740993 | x'00ff10' | 0.30000000000000004 | 1.0 | '1' | NULL | 'NULL' | '' | 'it''s | \\' | E'a\\n' "
        "| 'delete;' | CAST(x'e8' AS TEXT)"
    )
    assert agent.call("sql", query="SELECT 1 a, 2 a WHERE 0") == "a | a\n(0 rows)"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM words('heap')",
        "PRAGMA table_info(item)",
        "SELECT * FROM pragma_index_list('item')",
        "EXPLAIN QUERY PLAN SELECT * FROM item",
        "SELECT value FROM json_each('[1]') -- ; DROP TABLE item",
    ],
)
def test_reads_of_other_kinds_work(agent, query):
    assert "(0 rows)" not in agent.call("sql", query=query)


@pytest.mark.parametrize(
    "query",
    [
        "WITH x AS (SELECT 1) DELETE FROM item RETURNING id",
        "SELECT 1; COMMIT; UPDATE item SET name = 'x'",
        "CREATE TEMP TABLE t (x)",
        "ATTACH '{base}/other.db' AS other",
        "ATTACH '{base}/new.db' AS new",
        "VACUUM INTO '{base}/new.db'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA query_only = OFF",
        "SELECT load_extension('{base}/new')",
        "INSERT INTO words(words) VALUES ('rebuild')",
    ],
)
def test_the_engine_refuses_writes_and_other_files(shared_desk, agent, query):
    before = contents(shared_desk.root / "data")
    assert agent.refusal("sql", query=query.format(base=shared_desk.base)).startswith("SQLite")
    assert contents(shared_desk.root / "data") == before and not (shared_desk.base / "new.db").exists()


def test_only_a_row_past_the_cap_is_cut_short(agent):
    assert agent.call("sql", query=ENDLESS + "SELECT i FROM n LIMIT 200").endswith("\n200\n(200 rows)")
    assert "\n200\n(cut short" in agent.call("sql", query=ENDLESS + "SELECT i FROM n LIMIT 201")
    assert agent.call("sql", query=ENDLESS + "SELECT i FROM n LIMIT 201", offset=200).startswith(
        "i\n201\n(rows 201-201"
    )
    assert "offset=200" in agent.call("sql", query=ENDLESS + "SELECT i FROM n")


def test_large_values_are_cut_and_say_so(agent):
    answer = agent.call("sql", query=ENDLESS + "SELECT zeroblob(20000000), hex(zeroblob(100000)) FROM n")
    assert len(answer) < 30_000 and "20000000 bytes)" in answer and "200000 characters)" in answer
    assert "offset=1" in answer


def test_an_endless_statement_stops_at_the_deadline_or_when_cancelled(shared_desk, agent):
    query = ENDLESS + "SELECT count(*) FROM n"
    server = psutil.Process(shared_desk.records()[0]["pid"])
    call = agent.begin("tools/call", name="sql", arguments={"query": query})
    eventually(server.children)
    assert "'hoe'" in agent.call("sql", query="SELECT * FROM item")
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: not server.children(), 15)
    shared_desk.configure({"sql.timeout": 0.3})
    assert "sql.timeout" in agent.refusal("sql", database="data/shop #1?.db", query=query)


def test_nothing_is_written_beside_a_database_in_wal_mode(shared_desk, agent):
    folder = shared_desk.root / "wal"
    create(folder / "a.db", "PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (1)")

    def total(name):
        def state():  # without opening the files, which would drop this process's locks
            return {path.name: path.stat().st_mtime_ns for path in (folder, *folder.iterdir())}

        before = state()
        answer = agent.call("sql", database=f"wal/{name}", query="SELECT sum(x) FROM t")
        assert state() == before
        return answer.split("\n")[1]

    assert total("a.db") == "1"
    with contextlib.closing(sqlite3.connect(folder / "a.db", isolation_level=None)) as writer:
        writer.execute("INSERT INTO t VALUES (10)")
        writer.execute("BEGIN")
        writer.execute("INSERT INTO t VALUES (100)")
        assert total("a.db") == "11"
        for name, endings in (("backup", ("", "-wal")), ("crashed", ("", "-wal", "-shm"))):
            for ending in endings:
                shutil.copy(folder / f"a.db{ending}", folder / f"{name}.db{ending}")
    assert total("backup.db") == total("crashed.db") == "11"
