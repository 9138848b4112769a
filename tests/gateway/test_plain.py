"""The plain JSON form."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.sources.hosts import Host, Reply
from tests.support.programs import need


@pytest.fixture(scope="module")
def script(served):
    desk = served.desk
    desk.write({"a.txt": "one\n", "docs/señal #1.txt": "crème\n".encode("latin-1"), ".gitignore": ".env\n*.db\nlib/\n"})
    desk.commit("Plant the beds")
    desk.write({"a.txt": "two\r\n", "staged.txt": "x\n", "new file.txt": "y\n", ".env": "KEY=turnip\n"})
    desk.git("add", "staged.txt")
    return served.member("script", "--allow", "read,fetch,shell,notes,sql")


def data(member, **fields):
    response = member.plain(**fields)
    answer = response.json()
    assert (response.status_code, answer["status"], answer["error"]) == (200, "success", None), answer
    assert answer["type"] == fields["type"]
    return answer["data"]


def error(member, status, **fields):
    response = member.plain(**fields)
    assert (response.status_code, response.json()["status"]) == (status, "error"), response.text
    return response.json()["error"]


def test_git(served, script):
    desk = served.desk
    for uri in (".", str(desk.root), f"{desk.root}/", desk.root.as_uri(), "file://.", f"git://{desk.root}"):
        assert data(script, type="git", uri=uri) == {"files": ["a.txt", "new file.txt", "staged.txt"]}
    assert data(script, type="git", uri="docs", method="status", id=7) == {"files": []}
    assert data(script, type="git", uri=".", method="diff") == {"files": ["a.txt"]}
    assert data(script, type="git", uri=".", method="branch") == {"current_branch": "main"}
    latest = desk.git("log", "-1", "--format=%h %s (%an) %as").strip()
    assert data(script, type="git", uri=".", method="log") == {"latest_commit": latest}
    for uri in ("missing", "https://forge.test/shop.git"):
        assert error(script, 200, type="git", uri=uri).startswith(f"{uri} is not a folder")
    assert "outside" in error(script, 403, type="git", uri="git://..")


def test_git_in_an_inner_repository_with_no_commit(served, script):
    served.desk.git("init", "-q", "-b", "trunk", "lib")
    assert data(script, type="git", uri="lib", method="branch") == {"current_branch": "trunk"}
    assert data(script, type="git", uri="lib", method="log") == {"latest_commit": None}
    assert "nothing has been committed" in script.plain(type="git", uri="lib", method="log").json()["notes"][0]


def test_a_detached_head_is_named(served, script):
    served.desk.git("switch", "-q", "--detach")
    answer = script.plain(type="git", uri=".", method="branch").json()
    served.desk.git("switch", "-q", "main")
    assert (answer["data"], answer["notes"]) == ({"current_branch": None}, ["HEAD is detached"])


def test_filesystem(served, script):
    for uri in ("a.txt", "file://a.txt", "file://./a.txt", f"file://localhost{served.desk.root}/a.txt"):
        assert data(script, type="filesystem", uri=uri) == {"content": "two\r\n"}
    for uri in ("docs/señal #1.txt", (served.desk.root / "docs/señal #1.txt").as_uri()):
        assert data(script, type="filesystem", uri=uri, method="read") == {"content": "crème\n"}
    with_mark = '{"type": "filesystem", "uri": "a.txt"}'.encode("utf-8-sig")
    assert script.http.post(script.url, content=with_mark).json()["data"] == {"content": "two\r\n"}
    listing = data(script, type="filesystem", uri=served.desk.root.as_uri())
    assert {"a.txt", "docs"} <= set(listing["entries"]) and "docs" in listing["folders"]
    assert listing["denied"] == [".env"] and ".git" not in listing["entries"]
    assert "secret" in error(script, 403, type="filesystem", uri=".env")
    assert "missing.txt" in error(script, 200, type="filesystem", uri="missing.txt")
    (served.desk.root / "docs/\udcff").touch()
    assert "?" in data(script, type="filesystem", uri="docs", method="list")["entries"]
    (served.desk.root / "docs/\udcff").unlink()


def test_fetch(gateway, script):
    with Host() as host:
        api = host.serve(
            Reply('[{"rule": "a<b>c", "id": 9007199254740993, "owner": null}]', "application/json"), "/api"
        )
        assert "private" in error(script, 403, type="fetch", uri=api)
        gateway.desk.configure({"fetch.hosts": {host.name: {"private": True, "methods": ["GET", "POST"]}}})
        answer = data(script, type="fetch", uri=api, method="post", headers={"X-Team": "a"}, body={"query": "{ me }"})
        assert answer == [{"rule": "a<b>c", "id": 9007199254740993, "owner": None}]
        (sent,) = host.received
        assert (sent.method, sent.headers["x-team"], sent.headers["content-type"]) == ("POST", "a", "application/json")
        assert json.loads(sent.body) == {"query": "{ me }"}
        assert data(script, type="fetch", uri=host.serve(Reply("42")))["content"] == "42"
        assert error(script, 200, type="fetch", uri=host.url + "/missing").startswith("404")
        assert "DELETE" in error(script, 403, type="fetch", uri=api, method="DELETE")


def test_shell(script):
    need("bwrap")
    assert data(script, type="shell", command="ls", uri="docs") == {"output": "señal #1.txt\n", "exit_code": 0}
    answer = script.plain(type="shell", command="cat .env; echo no >&2; exit 3").json()
    assert (answer["status"], answer["error"], answer["data"]["exit_code"]) == ("error", "exit 3", 3)
    assert "turnip" not in answer["data"]["output"]
    assert "timed out" in error(script, 200, type="shell", command="sleep 50", timeout=0.2)


def test_knowledge_and_database(gateway, script):
    vault, file = gateway.desk.base / "vault", gateway.desk.root / "farm.db"
    vault.mkdir()
    (vault / "Compost.md").write_text("# Compost\n\nTurn the pile weekly.\n")
    with closing(sqlite3.connect(file)) as database:
        database.executescript("create table beds(crop, rows); insert into beds values ('kale', 3), ('NULL', null);")
    gateway.desk.configure({"notes.vaults": {"wiki": str(vault)}, "sql.databases": {"farm": f"sqlite:///{file}"}})
    hit = {"vault": "wiki", "note": "Compost.md", "heading": "Compost", "line": 3, "text": "Turn the pile weekly."}
    for place in ({}, {"uri": "wiki"}, {"uri": vault.as_uri()}, {"uri": "."}, {"uri": "knowledge://wiki"}):
        assert data(script, type="knowledge", query="pile", **place) == {"results": [hit], "total": 1}
    assert "no vault" in error(script, 200, type="knowledge", query="pile", uri="diary")
    for uri in (None, ".", "farm", "farm.db", "sqlite:///farm.db", f"sqlite://{file}", f"sqlite:///{file}"):
        answer = data(script, type="database", query="select * from beds", uri=uri)
        assert (answer["columns"], answer["rows"]) == (["crop", "rows"], [["kale", 3], ["NULL", None]])
    away = shutil.copy(file, gateway.desk.base / "away.db")
    for uri in (f"sqlite:///{away}", "sqlite:///../away.db"):
        assert "outside" in error(script, 403, type="database", query="select * from beds", uri=uri)
    odd = data(script, type="database", query="select 9007199254740993, 0.1, x'00ff', 1e999")
    assert odd["rows"] == [[9007199254740993, 0.1, "x'00ff'", "inf"]]
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select i from n"
    answer = script.plain(type="database", query=endless, offset=10).json()
    assert answer["data"]["truncated"] and answer["data"]["rows"][0] == [11] and "offset=210" in answer["notes"][0]
    assert script.plain(type="database", query="delete from beds").json()["status"] == "error"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "`type` is missing"),
        ({"type": "ftp", "uri": "."}, "`type` is unknown"),
        ({"type": ["git"]}, "`type` is unknown"),
        ({"type": "git"}, "`uri`"),
        ({"type": "git", "uri": ""}, "`uri`"),
        ({"type": "git", "uri": 5}, "`uri`"),
        ({"type": "git", "uri": ".", "method": "push"}, "status, diff, branch, log"),
        ({"type": "filesystem", "uri": ".", "method": "write"}, "`method`"),
        ({"type": "fetch", "uri": "http://127.0.0.1:1/", "method": "STEAL"}, "`method`"),
        ({"type": "shell", "uri": "."}, "`command`"),
        ({"type": "knowledge"}, "`query`"),
        ({"type": "database", "query": None}, "`query`"),
    ],
)
def test_a_missing_field_or_an_unknown_type_or_method_is_a_400(script, fields, cause):
    assert cause in error(script, 400, **fields)


def test_broken_settings_are_told(gateway, script):
    (gateway.desk.state / "settings.json").write_text('{"mcp.deniedPath": ["a.txt"]}')
    assert "deniedPath" in script.plain(type="filesystem", uri="a.txt").json()["notes"][0]


def test_it_has_the_rights_of_the_tools(gateway, script):
    reader = gateway.member("reader")
    assert "--allow shell" in error(reader, 403, type="shell", command="touch made")
    assert "--allow sql" in error(reader, 403, type="database", query="select 1")
    assert "--allow notes" in error(reader, 403, type="knowledge", query="pile")
    gateway.desk.configure({"mcp.allowedTools": ["git"]})
    assert data(reader, type="git", uri=".", method="branch")
    assert "mcp.allowedTools" in error(reader, 403, type="filesystem", uri="a.txt")
