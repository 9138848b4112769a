"""One token cannot reach another's root. The outer root holds the inner, and the settings allow all of them."""

import contextlib
import json
import os
import re
import sqlite3
from urllib.parse import quote

import pytest

from tests.support.agent import RpcError
from tests.support.gateway import Served, audit_lines
from tests.support.programs import need

EVERYTHING = ("--allow", "read,edit,commit,shell,notes,sql")
COC_TOOLS = ("document/read", "workspace/search", "workspace/files", "workspace/delete_file", "lsp/hover")


class Plot:
    """A root, its token, and a word that is in its files and nowhere else."""

    def __init__(self, served, name, root, word):
        self.name, self.root, self.word = name, root, word
        self.code, self.database = root / f"{name}_code.py", root / f"{name}.db"
        root.mkdir(exist_ok=True)
        self.code.write_text(f'def grow():\n    """{word}"""\n    return "{word}"\n')
        (root / f"{name}.md").write_text(f"# Sowing\n\nsow {word}\n")
        with contextlib.closing(sqlite3.connect(self.database)) as database:
            database.executescript(f"create table beds(crop); insert into beds values ('{word}');")
        self.member = served.member(name, *EVERYTHING, root=root)


@pytest.fixture(scope="module")
def plots(served):
    desk = served.desk
    outer = Plot(served, "outer", desk.root, "parsnip")
    inner = Plot(served, "inner", desk.root / "plot", "turnip")
    beside = Plot(served, "beside", desk.base / "yard2", "radish")
    desk.git("init", "-q", cwd=beside.root)
    desk.write({"uses.py": "from plot.inner_code import grow\n\ngrow()\n"})
    desk.commit("Sow")
    for plot in (outer, inner, beside):
        plot.code.write_text(plot.code.read_text() + f"# more {plot.word}\n")
    return {plot.name: plot for plot in (outer, inner, beside)}


def heard(member, method, **params):
    try:
        return json.dumps(member.request(method, **params))
    except RpcError as error:
        assert error.code not in (-32601, -32603) and not re.search("not allowed|Unknown tool", str(error)), error
        return str(error)


def test_each_token_reads_its_own_root_from_its_own_server(gateway, plots):
    for plot in plots.values():
        assert plot.word in plot.member.call("read", targets=[plot.code.name])
        assert f"root: {plot.root}\n" in plot.member.call("context")
    assert len(gateway.desk.records()) == 3


@pytest.mark.parametrize(("mine", "theirs"), [("outer", "inner"), ("inner", "outer"), ("outer", "beside")])
def test_no_tool_or_form_reaches_another_root(gateway, plots, mine, theirs):
    need("bwrap")
    desk, own, other = gateway.desk, plots[mine], plots[theirs]
    member, before = own.member, other.code.read_text()
    settings = {"mcp.allowedPaths": [f"{desk.base}/**"], "notes.vaults": {"all": str(desk.base)}}
    desk.configure(settings)
    link = own.root / f"to_{theirs}.py"
    link.symlink_to(other.code)
    relative = os.path.relpath(other.code, own.root)
    spellings = [str(other.code), other.code.as_uri(), relative, link.name]
    answers = []

    def call(tool, /, **arguments):
        answers.append((tool, arguments, heard(member, "tools/call", name=tool, arguments=arguments)))

    for path in spellings:
        call("read", targets=[path])
        call("inspect", target=f"{path}#grow")
        call("context", target=path)
        call("diagnostics", paths=[path])
        call("git", op="diff", paths=[path])
        call("git", op="blame", target=path)
        call("git", op="show", revision=f"HEAD:{path}")
        call("git_write", op="add", paths=[path])
        call("edit", edits=[{"target": path, "old": "grow", "new": "wilt"}])
        answers.append(heard(member, "resources/read", uri="coc://documents/" + quote(path, safe="")))
        answers.append(member.plain(type="filesystem", uri=path).text)
    call("search", pattern="return")
    call("search", pattern="more", glob="../**")
    call("usages", target="grow")
    call("inspect", target="uses.py:3#grow")
    call("read", targets=["uses.py:3#grow", "inner_code.grow"])
    call("git", op="diff")
    call("git", op="show", revision="HEAD")
    call("changes")
    call("refactor", target=own.code.name, move_to=str(other.root / "moved.py"))
    call("edit", edits=[{"target": str(other.root), "delete": True}])
    call("sql", query="select * from beds", database=str(other.database))
    call("notes", op="search", query="sow")
    call("notes", op="read", note=theirs)
    call("shell", command=f"cat {other.code} {link}; echo x >> {other.code}; git log -p; grep -r return {desk.base}")
    call("shell", command=f"cat {other.code.name}", cwd=str(other.root))
    trace = f'Traceback (most recent call last):\n  File "{other.code}", line 3, in grow\nValueError: x'
    answers.append(heard(member, "prompts/get", name="diagnose", arguments={"trace": trace}))
    answers.append(heard(member, "prompts/get", name="review_changes"))
    for uri in (other.database.as_uri(), f"sqlite://{other.database}", f"sqlite:///{other.database}"):
        answers.append(member.plain(type="database", uri=uri, query="select * from beds").text)
    for kind, fields in (("git", {"method": "log"}), ("filesystem", {}), ("shell", {"command": "ls"})):
        for uri in (other.root.as_uri(), f"{kind}://{other.root}"):
            assert member.plain(type=kind, uri=uri, **fields).status_code == 403

    call("git_write", op="stash", paths=[own.code.name, str(other.code)])

    desk.configure(settings | {"mcp.allowedTools": COC_TOOLS})
    call("document/read", uri=other.code.as_uri())
    call("workspace/search", pattern="return", root=str(other.root))
    call("lsp/hover", uri=other.code.as_uri(), position={"line": 0, "character": 5})
    call("workspace/delete_file", filepath=str(other.code))
    link.unlink()
    desk.configure(settings)
    call("git_write", op="stash")

    assert [answer for answer in answers if other.word in str(answer)] == []
    assert any(own.word in str(answer) for answer in answers)
    assert other.code.read_text() == before and not (other.root / "moved.py").exists()


def test_a_root_that_has_become_a_link_to_another_is_refused(gateway, plots):
    root = gateway.desk.base / "shed"
    root.mkdir()
    member = gateway.member("mover", root=root)
    root.rmdir()
    root.symlink_to(plots["beside"].root)
    with pytest.raises(RpcError, match="now leads to another folder"):
        member.call("read", targets=["beside_code.py"])


def test_a_new_token_closes_its_root_to_a_running_server(gateway, plots):
    gateway.desk.write({"late/seed.txt": "fennel\n"})
    outer = plots["outer"].member
    assert "late/seed.txt" in outer.call("search", pattern="fennel")
    gateway.member("late", root=gateway.desk.root / "late")
    assert "late/seed.txt" not in outer.call("search", pattern="fennel")
    assert "another team token" in outer.refusal("read", targets=["late/seed.txt"])


def test_a_nested_worktree_is_served_with_the_token_s_rights_unless_it_has_its_own(desk):
    desk.write({"shop.py": "price = 1\n"})
    desk.commit()
    for name in ("mine", "hers"):
        desk.git("worktree", "add", "-q", f"trees/{name}")
    with Served(desk) as gateway:
        writer, reader = gateway.member("writer", "--allow", "edit"), gateway.member("reader")
        gateway.member("her", root=desk.root / "trees/hers")
        edits = [{"target": "trees/mine/shop.py", "old": "1", "new": "nonesuch"}]
        with pytest.raises(RpcError, match="not allowed"):
            reader.call("edit", edits=edits)
        assert "1 new error\ntrees/mine/shop.py:1" in writer.call("edit", edits=edits)
        assert "another team token" in writer.refusal("read", targets=["trees/hers/shop.py"])
    served_there = [line for line in audit_lines(desk) if line["root"].endswith("mine") and line.get("tool") == "edit"]
    assert [(line["who"], line["paths"]) for line in served_there] == [("writer", ["shop.py"])]
