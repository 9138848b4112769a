"""The 32 tools against ty and ruff. Each test runs with no editor and again with Neovim, which has `shop.py` open."""

import contextlib
import json

import pytest
from jsonschema import Draft202012Validator

from tests.compat.client import ALLOWED, TOOLS, Coc, at, between, edit
from tests.support.desk import Desk
from tests.support.editors import Editor

SHOP = '''\
class Till:
    def total(self, tax: float, tip: int = 0) -> float:
        """The sum to pay."""
        return tax + tip


class Kiosk(Till):
    def total(self, tax: float, tip: int = 0) -> float:
        return 0


till = Till()
'''
CHECKOUT = 'from shop import till\n\nowl = "🦉🦉"; due = till.total(0.2, 1)\nwrong: int = "one"\n'
MESSY = "import sys\nimport os\nx   =   os.sep\ny   =   2\n"
FILES = {"shop.py": SHOP, "checkout.py": CHECKOUT, "notes.txt": "Till\ntill\n", ".env": "till=hunter2\n"}
TOTAL = at(2, 25)  # in checkout.py, after two characters of two units each
MUTATING = [
    *("document/apply_edits", "document/write", "document/format", "workspace/apply_edit", "workspace/create_file"),
    *("workspace/rename_file", "workspace/delete_file", "lsp/apply_code_action", "lsp/rename", "lsp/execute_command"),
    "lsp/request",
]


@pytest.fixture(scope="module", params=["no editor", "nvim"])
def shop(request):
    with Desk() as desk, contextlib.ExitStack() as stack:
        desk.write(FILES)
        desk.commit()
        desk.configure(ALLOWED)
        desk.coc = Coc(desk.agent())
        desk.editor = stack.enter_context(Editor(desk, "nvim", "shop.py")) if request.param == "nvim" else None
        yield desk


@pytest.fixture
def coc(shop):
    yield shop.coc
    shop.git("checkout", "-q", ".")
    shop.git("clean", "-qfd")
    if shop.editor:
        shop.editor.type("<Esc>")
        shop.editor.command("silent! %bwipeout! | edit shop.py")


@pytest.fixture
def editor(shop, coc):
    return shop.editor


with_editor = pytest.mark.parametrize("shop", ["nvim"], indirect=True)
without_editor = pytest.mark.parametrize("shop", ["no editor"], indirect=True)


def spots(shop, result):
    """Locations as (name, line, character)."""
    return sorted(
        (place["uri"].removeprefix(shop.root.as_uri() + "/"), start["line"], start["character"])
        for place in result["locations"]
        for start in [place["range"]["start"]]
    )


def on_disk(shop, name):
    return (shop.root / name).read_bytes().decode()


def test_the_list(shop, coc):
    assert sorted(coc.described) == sorted(TOOLS)
    assert len(TOOLS) == 32
    for name, tool in coc.described.items():
        assert tool["description"]
        assert "$ref" not in json.dumps(tool)
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool["outputSchema"])
        assert tool["annotations"].get("destructiveHint", False) == (name in MUTATING)
        assert tool["annotations"]["readOnlyHint"] == (name not in MUTATING)


def test_the_oldest_clients_get_it_all_as_text(shop, coc):
    agent = shop.bridge().initialize("2024-11-05")
    assert {key for tool in agent.request("tools/list")["tools"] for key in tool} == {
        "name",
        "description",
        "inputSchema",
    }
    result = agent.result("document/read", uri="notes.txt")
    assert "structuredContent" not in result
    assert json.loads(result["content"][0]["text"]) == coc("document/read", uri="notes.txt")


def test_read(shop, coc, editor):
    whole = coc("document/read", uri=(shop.root / "shop.py").as_uri())
    assert (whole["text"], whole["lineCount"], whole["languageId"]) == (SHOP, 12, "python")
    assert (whole["fromBuffer"], whole["changedtick"] > 0) == (bool(editor), bool(editor))
    assert coc("document/read", uri="checkout.py", range=between(2, 7, 2, 11))["text"] == "🦉🦉"
    assert coc("document/read", uri="notes.txt", startLine=1)["text"] == "till"
    assert coc("document/read", uri="notes.txt", startLine=0, endLine=1)["text"] == "Till"
    assert "past the end" in coc.refusal("document/read", uri="notes.txt", range=between(0, 0, 0, 5))
    assert "past the end" in coc.refusal("document/read", uri="notes.txt", startLine=9)
    assert "before it starts" in coc.refusal("document/read", uri="notes.txt", range=between(1, 0, 0, 0))


def test_read_lines(shop, coc):
    shop.write({"trees.txt": "oak\n\x0celm\r\nfir\u2028ash\nyew"})
    some = coc("document/read_lines", uri="trees.txt", startLine=1, maxLines=2)
    assert some["lines"] == [{"line": 1, "text": "\x0celm"}, {"line": 2, "text": "fir\u2028ash"}]
    assert (some["startLine"], some["endLine"], some["truncated"]) == (1, 3, True)
    rest = coc("document/read_lines", uri="trees.txt", startLine=3, endLine=99)
    assert (rest["lines"], rest["endLine"], rest["truncated"]) == ([{"line": 3, "text": "yew"}], 4, False)


@without_editor
def test_lines_of_a_file_too_large_to_load(shop, coc):
    shop.write({"big.log": "filler\n" * 1_300_000 + "last\n"})
    assert coc("document/read_lines", uri="big.log", startLine=1_300_000)["lines"][0]["text"] == "last"
    assert coc("document/read", uri="big.log", startLine=0, endLine=1)["lineCount"] == 1_300_001
    assert "over the limit" in coc.refusal("document/read", uri="big.log")


def test_the_active_document_is_the_default(shop, coc, editor):
    if editor:
        editor.type("ggO# draft<Esc>")
        assert coc("document/read")["text"] == "# draft\n" + SHOP
        assert coc("lsp/document_symbols")["symbols"][0]["range"]["start"]["line"] == 1
        assert coc("workspace/search", pattern="draft")["count"] == 1
    else:
        assert "give `uri`" in coc.refusal("document/read")


def test_editor_state(shop, coc, editor):
    if not editor:
        assert "no editor is attached" in coc.refusal("editor/state")
        return
    editor.type("4G0w")
    state = coc("editor/state")
    assert (state["workspace"], state["document"]["uri"]) == (str(shop.root), (shop.root / "shop.py").as_uri())
    assert (state["cursor"], state["selection"], state["diagnostics"]) == (at(3, 8), None, [])
    assert state["symbol"] == {"name": "total", "kind": "method"}
    assert state["visibleRange"] == {"start": 0, "end": 11, "lines": SHOP.splitlines()}
    assert state["surroundingCode"] == dict(zip(("before", "current", "after"), SHOP.splitlines()[2:], strict=False))
    editor.command("edit checkout.py")
    editor.type("3G0fdve")
    state = coc("editor/state")
    assert state["selection"] == {"range": between(2, 14, 2, 17), "text": "due", "active": True}
    assert (state["cursor"], state["symbol"]["name"]) == (at(2, 16), "due")
    assert [item["code"] for item in state["diagnostics"]] == ["invalid-assignment"]


@with_editor
def test_a_new_file_in_which_nothing_is_typed_yet(shop, coc, editor):
    editor.command("edit fresh.py")
    state, read = coc("editor/state"), coc("document/read")
    assert (state["document"]["uri"], state["cursor"]) == ((shop.root / "fresh.py").as_uri(), at(0, 0))
    assert (read["text"], read["fromBuffer"], coc("document/read", startLine=0)) == ("", True, read)
    assert coc("document/read_lines")["lines"] == []
    edits = [edit("price = 1\n", 0, 0, 0, 0)]
    assert 'use target "both"' in coc.refusal("document/apply_edits", edits=edits, target="buffer")
    assert not (shop.root / "fresh.py").exists()
    assert coc("document/apply_edits", edits=edits, version=read["version"])["saved"]
    assert (on_disk(shop, "fresh.py"), editor.lines(), editor.eval("&modified")) == ("price = 1\n", ["price = 1"], 0)
    editor.type("A0<Esc>")
    coc("document/write")
    assert on_disk(shop, "fresh.py") == "price = 10\n"


@with_editor
def test_a_blank_new_file_is_there_for_every_tool(shop, coc, editor):
    editor.command("edit blank.py")
    uri = coc("document/read")["uri"]
    assert coc("lsp/document_symbols")["symbols"] == []
    assert coc("lsp/hover", position=at(0, 0))["hovers"] == []
    assert coc("lsp/diagnostics")["diagnostics"] == []
    assert not coc("document/format")["formatted"]
    assert coc("document/open", uri=uri)["count"] == 1
    assert not (shop.root / "blank.py").exists()
    assert coc("workspace/apply_edit", edit={"changes": {uri: [edit("price = 1\n", 0, 0, 0, 0)]}})["saved"]
    assert (on_disk(shop, "blank.py"), editor.lines()) == ("price = 1\n", ["price = 1"])

    editor.command("edit empty.py")
    assert coc("document/write")["saved"]
    assert on_disk(shop, "empty.py") == ""


def test_open(shop, coc, editor):
    if not editor:
        assert "editor" in coc.refusal("document/open", uri="shop.py")
        return
    assert coc("document/open", uri="shop.py", line=8, col=9)["count"] == 1
    assert editor.eval("[expand('%:t'), line('.'), col('.')]") == ["shop.py", 8, 9]
    opened = coc("document/open", files=[{"uri": "checkout.py", "line": 4}, "notes.txt"])
    assert [file["filepath"] for file in opened["files"]] == [str(shop.root / n) for n in ("checkout.py", "notes.txt")]
    assert editor.eval("[expand('%:t'), line('.'), bufexists('notes.txt')]") == ["checkout.py", 4, 1]
    assert "past the end" in coc.refusal("document/open", uri="shop.py", line=99)


def test_apply_edits(shop, coc, editor):
    before = coc("document/read", uri="shop.py")["version"]
    done = coc(
        "document/apply_edits", uri="shop.py", version=before, edits=[edit("1", 8, 15, 8, 16), edit("#\n", 0, 0, 0, 0)]
    )
    assert (done["applied"], done["saved"], done["target"], done["editCount"]) == (True, True, "both", 2)
    assert on_disk(shop, "shop.py") == "#\n" + SHOP.replace("return 0", "return 1")
    assert before < done["version"] == coc("document/read", uri="shop.py")["version"]
    if editor:
        assert (editor.lines()[0], editor.eval("&modified")) == ("#", 0)
    again = [edit("2", 0, 0, 0, 1)]
    assert "version conflict" in coc.refusal("document/apply_edits", uri="shop.py", version=before, edits=again)
    shop.write({"shop.py": "changed from outside\n"})
    assert "version conflict" in coc.refusal(
        "document/apply_edits", uri="shop.py", version=done["version"], edits=again
    )
    assert "past the end" in coc.refusal("document/apply_edits", uri="shop.py", edits=[*again, edit("", 9, 0, 9, 1)])
    assert on_disk(shop, "shop.py") == "changed from outside\n"


def test_an_edit_keeps_the_other_bytes(shop, coc):
    shop.write({"menu.txt": b"dish=cr\xe8me br\xfbl\xe9e\r\nprice=1\n"})
    coc("document/apply_edits", uri="menu.txt", edits=[edit("7", 1, 6, 1, 7)])
    assert (shop.root / "menu.txt").read_bytes() == b"dish=cr\xe8me br\xfbl\xe9e\r\nprice=7\n"


def test_an_edit_to_the_buffer_alone_and_write(shop, coc, editor):
    arguments = {"uri": "shop.py", "target": "buffer", "edits": [edit("# one\n", 0, 0, 0, 0)]}
    if not editor:
        assert "needs an attached editor" in coc.refusal("document/apply_edits", **arguments)
        assert coc("document/write", uri="shop.py")["saved"]
        assert on_disk(shop, "shop.py") == SHOP
        return
    assert not coc("document/apply_edits", **arguments)["saved"]
    coc("document/apply_edits", **arguments, joinUndo=True)
    assert (editor.lines()[:3], on_disk(shop, "shop.py")) == (["# one", "# one", "class Till:"], SHOP)
    assert coc("document/write")["saved"]
    assert (on_disk(shop, "shop.py"), editor.eval("&modified")) == ("# one\n# one\n" + SHOP, 0)
    editor.type("u")
    assert editor.lines() == SHOP.splitlines()


@with_editor
def test_the_users_unsaved_text_is_never_saved_by_an_edit(shop, coc, editor):
    editor.type("Gomine = 1<Esc>")
    done = coc("document/apply_edits", edits=[edit("#\n", 0, 0, 0, 0)], target="both")
    changes = {name: [edit("#\n", 0, 0, 0, 0)] for name in ("shop.py", "notes.txt")}
    both = coc("workspace/apply_edit", edit={"changes": changes})
    renamed = coc("lsp/rename", uri="checkout.py", position=TOTAL, newName="owed")
    for result in (done, both, renamed):
        assert (result["saved"], result["saveError"].split(":")[0]) == (False, "shop.py")
    assert both["pendingSave"]
    assert (on_disk(shop, "shop.py"), on_disk(shop, "notes.txt")) == (SHOP, "#\nTill\ntill\n")
    assert editor.lines() == ["#", "#", *SHOP.replace("total", "owed").splitlines(), "mine = 1"]


def test_format(shop, coc):
    shop.write({"messy.py": MESSY})
    assert coc("document/format", uri="messy.py", range=between(2, 0, 3, 0))["formatted"]
    assert on_disk(shop, "messy.py").endswith("x = os.sep\ny   =   2\n")
    assert coc("document/format", uri="messy.py")["editCount"] > 0
    assert on_disk(shop, "messy.py") == "import sys\nimport os\n\nx = os.sep\ny = 2\n"
    settled = coc("document/format", uri="messy.py")
    assert (settled["formatted"], settled["editCount"]) == (False, 0)


def test_info(shop, coc, editor):
    info = coc("workspace/info")
    assert (info["root"], info["folders"]) == (str(shop.root), [{"name": "yard", "uri": shop.root.as_uri()}])
    assert [(d["uri"].rpartition("/")[2], d["languageId"]) for d in info["documents"]] == [
        ("shop.py", "python")
    ] * bool(editor)
    assert {service["id"]: service["languageIds"] for service in info["services"]}["ty"] == ["python"]


def test_configuration(shop, coc):
    timeout = coc("workspace/configuration", key="mcp.timeout")
    assert (timeout["value"], timeout["inspect"]["defaultValue"], timeout["inspect"]["globalValue"]) == (
        100_000,
        5000,
        100_000,
    )
    assert coc("workspace/configuration")["value"]["mcp"]["allowedTools"] == TOOLS
    assert coc("workspace/configuration", key="suggest.noselect")["value"] is None


def test_search(shop, coc):
    def found(**arguments):
        matches = coc("workspace/search", **arguments)["matches"]
        return [(match["file"].removeprefix(f"{shop.root}/"), match["line"], match["column"]) for match in matches]

    assert found(pattern="till.t") == [("checkout.py", 2, 20)]
    assert found(pattern="till", include="*.txt") == [("notes.txt", 0, 0), ("notes.txt", 1, 0)]
    assert found(pattern="Till", exclude="**/*.py") == [("notes.txt", 0, 0)]
    assert found(pattern="till", include="*.txt", caseSensitive=True) == [("notes.txt", 1, 0)]
    assert found(pattern=r"^t\Sll$", regex=True) == [("notes.txt", 0, 0), ("notes.txt", 1, 0)]
    shop.write({"sub/deep/more.txt": "a till\n"})
    assert found(pattern="till", root="sub", include="deep/*") == [("sub/deep/more.txt", 0, 2)]
    cut = coc("workspace/search", pattern="till", maxResults=2)
    assert (cut["count"], len(cut["matches"]), cut["truncated"]) == (8, 2, True)
    assert "outside the workspace" in coc.refusal("workspace/search", pattern="name", root="..")


def test_a_search_of_no_file_says_so(shop, coc):
    shop.write({".gitignore": "build/\n", "build/made.txt": "till\n"})
    for scope in ({"root": "build"}, {"include": "build/**"}):
        assert "no file was searched" in coc("workspace/search", pattern="till", **scope)["notes"][0]
    assert "notes" not in coc("workspace/search", pattern="absent", include="*.txt")
    shop.git("clean", "-qfdX")


def test_files(shop, coc):
    assert coc("workspace/files", include="**/*.py", exclude="check*")["files"] == [
        {"uri": (shop.root / "shop.py").as_uri(), "filepath": str(shop.root / "shop.py")}
    ]
    cut = coc("workspace/files", maxResults=2)
    assert (cut["count"], len(cut["files"]), cut["truncated"]) == (3, 2, True)


def test_apply_edit(shop, coc):
    new, moved = (shop.root / "sub/new.txt").as_uri(), (shop.root / "paid.py").as_uri()
    steps = [
        {"kind": "create", "uri": new},
        {"textDocument": {"uri": new, "version": None}, "edits": [edit("fresh\n", 0, 0, 0, 0)]},
        {"kind": "rename", "oldUri": (shop.root / "checkout.py").as_uri(), "newUri": moved},
        {"kind": "delete", "uri": (shop.root / "notes.txt").as_uri()},
    ]
    stale = {"textDocument": {"uri": "shop.py", "version": 1}, "edits": [edit("#", 0, 0, 0, 0)]}
    assert "conflict" in coc.refusal("workspace/apply_edit", edit={"documentChanges": [*steps, stale]})
    assert shop.git("status", "--short") == ""
    done = coc("workspace/apply_edit", edit={"documentChanges": steps}, metadata={"isRefactoring": True})
    assert (done["applied"], done["saved"], done["pendingSave"]) == (True, True, False)
    assert (len(done["files"]), done["metadata"]) == (4, {"isRefactoring": True})
    assert (on_disk(shop, "sub/new.txt"), on_disk(shop, "paid.py")) == ("fresh\n", CHECKOUT)
    assert not (shop.root / "notes.txt").exists()


def test_both_edit_tools_take_the_line_after_the_last_for_the_end(shop, coc):
    shop.write({"notes.txt": "no\nline end"})
    coc("document/apply_edits", uri="notes.txt", edits=[edit("still\nnone", 0, 0, 2, 0)])
    assert "past the end" in coc.refusal(
        "workspace/apply_edit", edit={"changes": {"notes.txt": [edit("", 0, 0, 3, 0)]}}
    )
    coc("workspace/apply_edit", edit={"changes": {"notes.txt": [edit("all\n", 0, 0, 2, 0)]}})
    assert on_disk(shop, "notes.txt") == "all\n"


def test_no_part_of_an_edit_is_dropped(shop, coc):
    both = {"changes": {"notes.txt": [edit("#", 0, 0, 0, 0)]}, "documentChanges": [{"kind": "create", "uri": "new"}]}
    assert "not both" in coc.refusal("workspace/apply_edit", edit=both)
    assert shop.git("status", "--short") == ""


def test_a_uri_of_no_local_file_is_not_taken_for_a_path(shop, coc):
    for uri in ("file://sub/new.txt", "untitled:1"):
        assert "only local files" in coc.refusal("workspace/create_file", filepath=uri)
        assert "only local files" in coc.refusal("workspace/rename_file", oldPath="notes.txt", newPath=uri)
        assert "only local files" in coc.refusal("workspace/delete_file", filepath=uri, ignoreIfNotExists=True)
    assert shop.git("status", "--short") == ""


def test_create_rename_and_delete(shop, coc):
    assert coc("workspace/create_file", filepath="a b/#1.txt")["uri"] == (shop.root / "a b/#1.txt").as_uri()
    assert "already exists" in coc.refusal("workspace/create_file", filepath="notes.txt")
    assert not coc("workspace/create_file", filepath="notes.txt", ignoreIfExists=True)["created"]
    move = {"oldPath": "notes.txt", "newPath": "a b/#1.txt"}
    assert "already exists" in coc.refusal("workspace/rename_file", **move)
    assert not coc("workspace/rename_file", **move, ignoreIfExists=True)["renamed"]
    assert coc("workspace/rename_file", **move, overwrite=True)["renamed"]
    assert on_disk(shop, "a b/#1.txt") == "Till\ntill\n"
    assert coc("workspace/create_file", filepath="a b/#1.txt", overwrite=True)["created"]
    assert on_disk(shop, "a b/#1.txt") == ""
    assert "not empty" in coc.refusal("workspace/delete_file", filepath="a b")
    assert coc("workspace/delete_file", filepath="a b", recursive=True)["deleted"]
    assert "no such file" in coc.refusal("workspace/delete_file", filepath="a b")
    assert not coc("workspace/delete_file", filepath="a b", ignoreIfNotExists=True)["deleted"]


def test_hover_and_signature_help(shop, coc):
    (hover,) = coc("lsp/hover", uri="checkout.py", position=TOTAL)["hovers"]
    assert "The sum to pay." in hover["contents"][0]
    assert hover["range"] == between(2, 25, 2, 30)
    assert coc("lsp/hover", uri="checkout.py", position=at(1, 0))["count"] == 0
    assert "past the end" in coc.refusal("lsp/hover", uri="checkout.py", position=at(1, 1))
    assert "no language server" in coc.refusal("lsp/hover", uri="notes.txt", position=at(0, 0))
    call = coc("lsp/signature_help", uri="checkout.py", position=at(2, 36))
    parameters = call["signatures"][call["activeSignature"]]["parameters"]
    assert parameters[call["activeParameter"]]["label"] == "tip: int = 0"


def test_locations(shop, coc):
    def ask(name, uri, position, **more):
        return spots(shop, coc(f"lsp/{name}", uri=uri, position=position, **more))

    assert ask("definition", "checkout.py", TOTAL) == ask("declaration", "checkout.py", TOTAL) == [("shop.py", 1, 8)]
    assert ask("type_definition", "checkout.py", at(2, 20)) == [("shop.py", 0, 6)]
    assert ("shop.py", 7, 8) in ask("implementation", "shop.py", at(1, 8))
    uses = [("checkout.py", 0, 17), ("checkout.py", 2, 20)]
    assert ask("references", "shop.py", at(11, 0)) == [*uses, ("shop.py", 11, 0)]
    assert ask("references", "shop.py", at(11, 0), includeDeclaration=False) == uses[1:]
    cut = coc("lsp/references", uri="shop.py", position=at(11, 0), maxResults=1)
    assert (cut["count"], cut["returned"], cut["truncated"], len(cut["locations"])) == (3, 1, True, 1)
    for limit in (0, 1001):
        assert "maxResults" in coc.refusal("lsp/references", uri="shop.py", position=at(11, 0), maxResults=limit)
    shop.write({"more.py": "import shop\nshop.till\n"})
    assert ("more.py", 1, 5) in ask("references", "shop.py", at(11, 0))


def test_a_definition_in_a_library_can_be_read(shop, coc):
    (place,) = coc("lsp/definition", uri="shop.py", position=at(1, 38))["locations"]
    assert coc("document/read", **place)["text"] == "int"
    assert "outside the workspace" in coc.refusal(
        "document/apply_edits", uri=place["uri"], edits=[edit("", 0, 0, 0, 0)]
    )


def test_symbols(shop, coc):
    outline = coc("lsp/document_symbols", uri="shop.py")["symbols"]
    assert [(s["name"], s["kind"], s["depth"]) for s in outline[:3]] == [
        ("Till", "Class", 0),
        ("total", "Method", 1),
        ("Kiosk", "Class", 0),
    ]
    assert outline[1]["selectionRange"] == between(1, 8, 1, 13)
    first = coc("lsp/workspace_symbols", query="Kiosk")["symbols"][0]
    assert (first["name"], first["kind"], first["location"]["range"]["start"]["line"]) == ("Kiosk", "Class", 6)
    assert "empty query" in coc.refusal("lsp/workspace_symbols")
    cut = coc("lsp/workspace_symbols", query="total", maxResults=1)
    assert (cut["count"], cut["returned"], cut["truncated"]) == (2, 1, True)


def test_diagnostics(shop, coc):
    (problem,) = coc("lsp/diagnostics", uri="checkout.py")["diagnostics"]
    assert (problem["range"], problem["severity"], problem["source"]) == (between(3, 13, 3, 18), 1, "ty")
    assert coc("lsp/diagnostics", uri="checkout.py", range=between(0, 0, 2, 0))["count"] == 0
    assert coc("lsp/diagnostics", uri="shop.py")["diagnostics"] == []
    assert "was not checked" in coc.refusal("lsp/diagnostics", uri="notes.txt")


def test_code_actions(shop, coc):
    shop.write({"messy.py": MESSY})
    fixes = {"uri": "messy.py", "kind": "quickfix", "range": between(0, 0, 0, 10)}
    titles = [action["title"] for action in coc("lsp/code_actions", **fixes)["actions"]]
    index = next(index for index, title in enumerate(titles) if "Remove unused import" in title)
    assert "no such action" in coc.refusal("lsp/apply_code_action", **fixes, title="Remove everything")
    done = coc("lsp/apply_code_action", **fixes, index=index)
    assert (done["title"], done["applied"], done["actions"]) == (titles[index], True, ["edit"])
    assert on_disk(shop, "messy.py") == MESSY.removeprefix("import sys\n")
    shop.write({"messy.py": MESSY})
    (organize,) = coc("lsp/code_actions", uri="messy.py", kind="source.organizeImports")["actions"]
    coc("lsp/apply_code_action", uri="messy.py", title=organize["title"])
    assert on_disk(shop, "messy.py").startswith("import os\nimport sys\n")


def test_rename(shop, coc):
    rename = {"uri": "checkout.py", "position": TOTAL, "newName": "owed"}
    preview = coc("lsp/rename", **rename, preview=True)
    assert (preview["applied"], preview["editCount"], shop.git("status", "--short")) == (False, 3, "")
    assert preview["edit"]["changes"][(shop.root / "checkout.py").as_uri()] == [edit("owed", 2, 25, 2, 30)]
    done = coc("lsp/rename", **rename)
    assert (done["applied"], done["saved"], done["editCount"], len(done["files"])) == (True, True, 3, 2)
    assert (on_disk(shop, "shop.py"), "edit" in done) == (SHOP.replace("total", "owed"), False)
    back = coc("lsp/rename", **rename | {"newName": "total"}, preview=True)
    coc("workspace/apply_edit", edit=back["edit"])
    assert shop.git("status", "--short") == ""


def test_a_rename_with_unconfirmed_uses_waits_for_a_decision(shop, coc):
    shop.write({"loose.py": "def pay(till):\n    return till.total(0)\n"})
    rename = {"uri": "checkout.py", "position": TOTAL, "newName": "owed"}
    assert "loose.py:2" in coc.refusal("lsp/rename", **rename)
    assert "loose.py:2" in coc("lsp/rename", **rename, preview=True)["notes"][0]
    assert coc("lsp/rename", **rename, include=["loose.py:2"], preview=True)["editCount"] == 4
    assert coc("lsp/rename", **rename, unconfirmed="rename")["editCount"] == 4


def test_batch(shop, coc):
    here = {"uri": "checkout.py", "position": TOTAL}
    names = ["hover", "signature_help", "definition", "declaration", "type_definition", "implementation", "references"]
    results = coc("lsp/batch", **here, methods=[*names, "document_symbols"])["results"]
    assert results.pop("document_symbols") == coc("lsp/document_symbols", uri="checkout.py")
    assert results == {name: coc(f"lsp/{name}", **here) for name in names}
    partly = coc("lsp/batch", uri="shop.py", methods=["hover", "document_symbols"], maxResults=1)["results"]
    assert ("position" in partly["hover"]["error"], partly["document_symbols"]["returned"]) == (True, 1)


def test_capabilities_and_request(shop, coc):
    (ty,) = coc("lsp/capabilities", serviceId="ty")["services"]
    assert (ty["state"], ty["serverInfo"]["name"], bool(ty["capabilities"]["hoverProvider"])) == ("running", "ty", True)
    assert ty in coc("lsp/capabilities")["services"]
    assert "this workspace has ty" in coc.refusal("lsp/capabilities", serviceId="nothing")
    params = {"textDocument": {"uri": (shop.root / "checkout.py").as_uri()}, "position": at(2, 20)}
    answer = coc("lsp/request", serviceId="ty", method="textDocument/documentHighlight", params=params)
    assert between(2, 20, 2, 24) in [item["range"] for item in answer["result"]]
    assert "ty:" in coc.refusal("lsp/request", serviceId="ty", method="no/such/method")


def test_execute_command(shop, coc):
    shop.write({"messy.py": MESSY})
    uri = (shop.root / "messy.py").as_uri()
    done = coc(
        "lsp/execute_command", serviceId="ruff", command="ruff.applyAutofix", arguments=[{"uri": uri, "version": 0}]
    )
    assert (done["files"], done["saved"]) == ([uri], True)
    assert "sys" not in on_disk(shop, "messy.py")
    coc("lsp/execute_command", serviceId="ruff", command="ruff.applyFormat", arguments=[{"uri": uri, "version": 0}])
    assert on_disk(shop, "messy.py").endswith("y = 2\n")
    assert "it has ruff." in coc.refusal("lsp/execute_command", serviceId="ruff", command="rm")


def test_no_tool_reaches_a_denied_file(shop, coc):
    (shop.root / "link.txt").symlink_to(".env")
    (shop.base / "outside.txt").write_text("hunter2\n")
    values = {"position": at(0, 0), "edits": [edit("x", 0, 0, 0, 0)], "newName": "x", "methods": ["hover"]}
    for name in (".env", "link.txt", "../outside.txt", (shop.root / ".env").as_uri()):
        for tool, described in coc.described.items():
            schema = described["inputSchema"]
            if "uri" in schema["properties"]:
                more = {key: values[key] for key in schema.get("required", ())}
                more |= {"title": "x"} if "title" in schema["properties"] else {}
                refusal = coc.refusal(tool, uri=name, **more)
                assert "denied" in refusal or "outside the workspace" in refusal, tool
        assert coc.refusal("workspace/create_file", filepath=name, overwrite=True)
        assert coc.refusal("workspace/apply_edit", edit={"changes": {name: values["edits"]}})
    assert "denied" in coc.refusal("workspace/rename_file", oldPath=".env", newPath="open.txt")
    assert "denied" in coc.refusal("workspace/delete_file", filepath=".env")
    assert coc("workspace/search", pattern="hunter2")["count"] == 0
    assert (on_disk(shop, ".env"), on_disk(shop, "../outside.txt")) == (FILES[".env"], "hunter2\n")


def test_a_restart_reuses_no_version(desk):
    desk.configure({"mcp.allowedTools": ["document/read"]})
    agent, versions = desk.agent(), []
    for number in range(21):
        if number == 20:
            desk.run("restart")
        desk.write({"count.txt": str(number)})
        versions.append(agent.result("document/read", uri="count.txt")["structuredContent"]["version"])
    assert versions == sorted(set(versions))
