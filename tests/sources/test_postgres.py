import pytest

from tests.sources.postgres import ADMIN_PASSWORD, postgres
from tests.support.desk import eventually

PASSWORD = "p@ss/w%rd?#71"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1::bigint UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture(scope="module")
def server():
    """The role `app` may write, so that it is the transaction that refuses."""
    with postgres() as server:
        server.run(f"""
            CREATE ROLE app LOGIN PASSWORD '{PASSWORD}'; CREATE TYPE mood AS ENUM ('hot', 'cold');
            CREATE TABLE item (id serial PRIMARY KEY, name varchar(20) NOT NULL, price numeric(30, 10));
            CREATE INDEX ON item (name); INSERT INTO item (name) VALUES ('rake'), ('hoe');
            CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM item RETURNING id';
            GRANT ALL ON item, item_id_seq TO app; GRANT CREATE ON SCHEMA public TO app""")
        yield server


@pytest.fixture(scope="module")
def agent(shared_desk):
    shared_desk.agent().tools()
    return shared_desk.agent(env={"SHOP_PW": PASSWORD})


@pytest.fixture(autouse=True)
def configured(shared_desk, server):
    shared_desk.configure({"sql.databases": {"shop": server.url("app", "${SHOP_PW}")}})


def busy(server):
    return server.run("SELECT count(*) FROM pg_stat_activity WHERE usename = 'app' AND query LIKE 'WITH RECURSIVE n%'")[
        0
    ][0]


def test_the_schema(agent):
    assert agent.call("sql") == (
        "schema of shop\nTABLE item (id integer NOT NULL, name character varying(20) NOT NULL, price numeric(30,10), "
        "PRIMARY KEY (id), INDEX USING btree (name));\nTYPE mood AS ENUM ('hot', 'cold');"
    )


def test_values_are_exact_and_told_apart(agent):
    cells = {
        "9007199254740993": "9007199254740993",
        "12345678901234567890.1234567890": "12345678901234567890.1234567890",
        r"'\x00ff10'::bytea": "x'00ff10'",
        "timestamp '2024-03-31 02:30:00.000001'": "'2024-03-31 02:30:00.000001'",
        "date 'infinity'": "'infinity'",
        "0.1::float8 + 0.2": "0.30000000000000004",
        "NULL": "NULL",
        "'NULL'": "'NULL'",
        "''": "''",
        "true": "true",
        "'delete; 100% 堆'": "'delete; 100% 堆'",
        """'{"a": 1.10}'::jsonb""": """'{"a": 1.10}'""",
    }
    assert agent.call("sql", query=f"SELECT {', '.join(cells)};").split("\n")[1] == " | ".join(cells.values())
    assert "Seq Scan" in agent.call("sql", query="EXPLAIN SELECT * FROM item")
    assert agent.call("sql", query="SELECT id FROM item WHERE false") == "id\n(0 rows)"
    assert 'column "nam" does not exist' in agent.refusal("sql", query="SELECT nam FROM item")


@pytest.mark.parametrize(
    "query",
    [
        "WITH gone AS (DELETE FROM item RETURNING id) SELECT * FROM gone",
        "SELECT 1; COMMIT; UPDATE item SET name = 'x'",
        "SELECT wipe()",
        "SELECT nextval('item_id_seq')",
        "SELECT * INTO copy FROM item",
        "EXPLAIN ANALYZE DELETE FROM item",
        "DO 'BEGIN COMMIT; DELETE FROM item; END'",
        "SELECT set_config('transaction_read_only', 'off', true), wipe()",
        "COPY item TO 'copy.txt'",
        "SELECT pg_read_file('PG_VERSION')",
        "SELECT lo_import('PG_VERSION')",
    ],
)
def test_the_engine_refuses_writes_and_files(server, agent, query):
    assert agent.refusal("sql", query=query).startswith("PostgreSQL")
    assert server.run("SELECT string_agg(name, ' '), max(last_value) FROM item, item_id_seq") == [("rake hoe", 2)]


@pytest.mark.parametrize(
    ("role", "grant", "reason"),
    [
        ("boss", "ALTER ROLE boss SUPERUSER", "superuser"),
        ("heir", "ALTER ROLE heir NOINHERIT; GRANT admin TO heir", "superuser"),
        ("filer", "GRANT pg_read_server_files TO filer", "pg_read_server_files"),
        ("lister", "GRANT EXECUTE ON FUNCTION pg_ls_dir(text) TO lister", "pg_ls_dir"),
    ],
)
def test_a_role_that_could_reach_files_is_refused(shared_desk, server, agent, role, grant, reason):
    server.run(f"CREATE ROLE {role} LOGIN PASSWORD 'pw-5820'; {grant}")
    shared_desk.configure({"sql.databases": {"shop": server.url(role, "pw-5820")}})
    answer = agent.refusal("sql", query="SELECT 1")
    assert reason in answer and "pw-5820" not in answer


def test_passwords_are_never_shown(shared_desk, server, agent):
    for password in ("wrong-5820", "wr%ng-5820", "wrong@5820", "wrong/5820", ADMIN_PASSWORD):
        shared_desk.configure({"sql.databases": {"shop": server.url("app", password)}})
        assert "5820" not in agent.refusal("sql", query="SELECT 1")


def test_the_password_is_the_callers(shared_desk, server, agent):
    assert "${SHOP_PW} is not set" in shared_desk.agent().refusal("sql")
    shared_desk.configure({"sql.databases": {"shop": f"postgresql://app@127.0.0.1:{server.port}/postgres"}})
    assert "TABLE item" in shared_desk.agent(env={"PGPASSWORD": PASSWORD}).call("sql")
    assert "password" in agent.refusal("sql")


def test_only_a_row_past_the_cap_is_cut_short(server, agent):
    assert agent.call("sql", query="SELECT generate_series(1, 200)").endswith("\n200\n(200 rows)")
    assert "\n200\n(cut short" in agent.call("sql", query="SELECT generate_series(1, 201)")
    assert "\n200\n(cut short" in agent.call("sql", query=ENDLESS + "SELECT i FROM n")
    eventually(lambda: not busy(server), 15)


def test_the_database_stops_at_the_deadline_and_when_the_call_is_cancelled(shared_desk, server, agent):
    query = ENDLESS + "SELECT count(*) FROM n"
    call = agent.begin("tools/call", name="sql", arguments={"query": query})
    eventually(lambda: busy(server))
    agent.notify("notifications/cancelled", requestId=call.id)
    eventually(lambda: not busy(server), 15)
    shared_desk.configure({"sql.databases": {"shop": server.url("app", "${SHOP_PW}")}, "sql.timeout": 0.5})
    assert "sql.timeout" in agent.refusal("sql", query=query)
    eventually(lambda: not busy(server), 15)
