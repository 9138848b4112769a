import pytest

from tests.sources.mariadb import ADMIN_PASSWORD, MYSQLD, mariadb
from tests.support.desk import eventually

PASSWORD = "p@ss/w%rd?#71é"
PAIRS = "FROM digit a, digit b, digit c"
ENDLESS = "FROM " + ", ".join(f"digit {name}" for name in "abcdefghijklm")


@pytest.fixture(scope="module")
def server():
    """The account `app` may do anything in `shop`, so that it is the transaction that refuses."""
    with mariadb() as server:
        server.run(
            f"CREATE USER app IDENTIFIED BY '{PASSWORD}'",
            "GRANT ALL ON shop.* TO app",
            "CREATE TABLE digit (n char(1) PRIMARY KEY)",
            f"INSERT INTO digit VALUES {', '.join(f'({n})' for n in range(10))}",
            "CREATE TABLE item (name varchar(20) NOT NULL, `unit price` decimal(30, 10), n char(1), INDEX (name), "
            "FOREIGN KEY (n) REFERENCES digit (n)) COMMENT 'for sale'",
            "INSERT INTO item (name) VALUES ('rake'), ('hoe')",
            "CREATE TABLE old (name text) ENGINE MyISAM",  # which no rollback restores
            "INSERT INTO old VALUES ('kept')",
            "CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM old; RETURN 1; END",
            "CREATE PROCEDURE escape_() BEGIN SET SESSION TRANSACTION READ WRITE; COMMIT; DELETE FROM old; END",
        )
        yield server


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.agent().tools()
    return shared_desk.agent(env={"SHOP_PW": PASSWORD})


@pytest.fixture(autouse=True)
def configured(shared_desk, server):
    shared_desk.configure({"sql.databases": {"shop": server.url("app", "${SHOP_PW}")}})


def busy(server):
    return server.run("SELECT id FROM information_schema.processlist WHERE user = 'app' AND info LIKE '%digit m%'")


def test_the_schema(shared_desk, server, agent):
    assert agent.call("sql").split("\n")[:3] == [
        "schema of shop",
        "TABLE digit (n char(1) NOT NULL, PRIMARY KEY (n));",
        "TABLE item (name varchar(20) NOT NULL, `unit price` decimal(30,10), n char(1), INDEX (n), INDEX (name), "
        "FOREIGN KEY (n) REFERENCES digit (n)); -- for sale",
    ]
    everything = server.url("app", "${SHOP_PW}", "?charset=latin1").replace("mysql:", "mariadb+pymysql:")
    shared_desk.configure({"sql.databases": {"shop": everything}})
    assert "\nTABLE shop.old (name text);" in agent.call("sql")


def test_values_are_exact_and_can_be_passed_back(agent):
    cells = [
        "18446744073709551615",
        "12345678901234567890.1234567890",
        "x'00ff10'",
        "NULL",
        "'NULL'",
        "''",
        "'it''s 100% 堆 🌱'",
        r"'C:\\bin\n\ttwo'",
    ]
    named = ", ".join(f"{cell} AS c{number}" for number, cell in enumerate(cells))
    assert agent.call("sql", query=f"SELECT {named};").split("\n")[1] == " | ".join(cells)
    query = "SELECT 0.1e0 + 0.2e0, TIMESTAMP '2024-03-31 02:30:00.000001', TIME '-838:00:00'"
    assert "\n0.30000000000000004 | '2024-03-31 02:30:00.000001' | '-838:00:00'\n" in agent.call("sql", query=query)
    assert "\n3000\n" in agent.call("sql", query=f"SELECT LENGTH(GROUP_CONCAT(a.n SEPARATOR '--')) + 2 {PAIRS}")
    assert agent.call("sql", query="/* none */ -- at all\n(select n FROM digit WHERE false)") == "n\n(0 rows)"
    assert "unit price" in agent.call("sql", query="DESCRIBE item")
    assert "Unknown column 'nam'" in agent.refusal("sql", query="SELECT nam FROM item")


def test_what_the_server_only_warns_of_is_said(agent):
    answer = agent.call("sql", query="SELECT SUM(name) FROM item")
    assert "the server warns: Truncated incorrect DOUBLE value: 'rake'" in answer
    assert "rounds FLOAT" in agent.call("sql", query="SELECT CAST(16777216 AS FLOAT)")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT wipe()",
        "SELECT 1; DELETE FROM old",
        "WITH one AS (SELECT 1) DELETE FROM old",
        "DROP TABLE old",
        "CALL escape_()",
        "SET STATEMENT tx_read_only = 0 FOR DROP TABLE old",
        "BEGIN NOT ATOMIC COMMIT; SET tx_read_only = 0; DELETE FROM old; END",
        "/*! CREATE OR REPLACE TABLE old AS */ SELECT 1",
        "/*M! SET STATEMENT tx_read_only = 0 FOR CREATE OR REPLACE TABLE old AS */ SELECT 1",
        "/* a */ DELETE FROM old WHERE 1 IN ( /* b */ SELECT 1)",
        "SELECT * FROM item INTO OUTFILE 'copy.txt'",
    ],
)
def test_writes_and_files_are_refused(server, agent, query):
    answer = agent.refusal("sql", query=query)
    assert answer.startswith(("MariaDB: ", "MySQL: ") if query.startswith(("SELECT", "WITH")) else "only a statement")
    assert server.run("SELECT * FROM old") == [("kept",)]


@pytest.mark.parametrize(
    ("user", "grants", "reason"),
    [
        ("boss", ["GRANT ALL ON *.* TO boss"], "on *.*"),
        ("filer", ["GRANT SELECT, FILE ON *.* TO filer"], "FILE"),
        (
            "heir",
            [
                "CREATE ROLE files",
                "GRANT FILE ON *.* TO files",
                "GRANT files TO heir",
                f"SET DEFAULT ROLE files {'TO' if MYSQLD else 'FOR'} heir",
            ],
            "FILE",
        ),
    ],
)
def test_an_account_that_could_reach_files_is_refused(shared_desk, server, agent, user, grants, reason):
    server.run(f"CREATE USER {user} IDENTIFIED BY 'pw-5820'", f"GRANT SELECT ON shop.* TO {user}", *grants)
    shared_desk.configure({"sql.databases": {"shop": server.url(user, "pw-5820")}})
    answer = agent.refusal("sql", query="SELECT 1")
    assert reason in answer and "pw-5820" not in answer


def test_passwords_are_never_shown(shared_desk, server, agent):
    assert "PASSWORD '*" not in agent.call("sql", query="SHOW GRANTS").replace("''", "'")
    for password in ("wrong-5820", "wr%ng-5820", "wrong@5820", "wrong/5820", "wr[ng-5820", ADMIN_PASSWORD):
        shared_desk.configure({"sql.databases": {"shop": server.url("app", password)}})
        assert "5820" not in agent.refusal("sql", query="SELECT 1")


def test_the_password_is_the_callers(shared_desk, server, agent):
    shared_desk.configure({"sql.databases": {"shop": f"mysql://app@127.0.0.1:{server.port}/shop"}})
    assert "TABLE item" in shared_desk.agent(env={"MYSQL_PWD": PASSWORD}).call("sql")
    assert "Access denied" in agent.refusal("sql")


def test_a_demand_for_encryption_is_never_passed_over(shared_desk, server, agent):
    reasons = {"ssl-mode=VERIFY_IDENTITY": "cannot connect", "useSSL=true": "takes no usessl"}
    for parameter, reason in (reasons | {"ssl-ca=/no/ca.pem": "ssl-ca names no file"}).items():
        shared_desk.configure({"sql.databases": {"shop": server.url("app", "${SHOP_PW}", f"shop?{parameter}")}})
        assert reason in agent.refusal("sql", query="SELECT 1")


def test_only_a_row_past_the_cap_is_cut_short(server, agent):
    assert agent.call("sql", query=f"SELECT a.n {PAIRS} LIMIT 200").endswith("\n(200 rows)")
    assert "\n(cut short" in agent.call("sql", query=f"SELECT a.n {PAIRS} LIMIT 201")
    assert "\n(cut short" in agent.call("sql", query=f"SELECT /*+ NO_BNL() */ a.n {ENDLESS}")
    eventually(lambda: not busy(server), 30)


def test_the_database_stops_at_the_deadline_and_when_the_call_is_cancelled(shared_desk, server, agent):
    url, query = server.url("app", "${SHOP_PW}"), f"SELECT SUM(a.n + m.n) {ENDLESS}"
    shared_desk.configure({"sql.databases": {"shop": url}, "sql.timeout": 200})
    call = agent.begin("tools/call", name="sql", arguments={"query": query})
    eventually(lambda: busy(server))
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: not busy(server), 60)
    shared_desk.configure({"sql.databases": {"shop": url}, "sql.timeout": 0.5})
    for slow in (query, "SELECT SLEEP(100)", query.replace("SELECT", "SELECT /*+ MAX_EXECUTION_TIME(99000) */")):
        assert "sql.timeout" in agent.refusal("sql", query=slow)
        eventually(lambda: not busy(server), 30)
