import itertools
import os
import re
import shutil

import pytest

COMPOST = """---
aliases: [Heap, "Black gold, ripe"]
tags:
  - garden/waste
---
# Compost

Greens and browns rot down. See [[Soil]] and [[Nowhere]].

## Heat

A pile gets warm in days. ^warm

### Measuring

Use a long thermometer.

## Turning

Weekly.
"""
DIARY = """Dug the bed #soil, see [[#soil]] and #2024.

| What | Where |
|---|---|
| warm | [[Compost#Heat\\|pile]] |

```
[[Compost]] #fenced
```

`[[Compost]] #inline` and https://example.org/#anchor

- a list
    - with the [[heap]], [a link](../Compost.md#heat) and ![[photo.png]]
"""
NUMBERS = itertools.count()


class Vault:
    def __init__(self, desk, agent, files):
        self.folder, self.agent = desk.base / f"vault{next(NUMBERS)}", agent
        self.write(files)
        self.settings = {"notes.vaults": {"garden": str(self.folder)}}
        desk.configure(self.settings)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)

    def __call__(self, op, **arguments):
        return self.agent.call("notes", op=op, **arguments)

    def found(self, query):
        return re.findall(r"^(\S.*?\.md)", self("search", query=query), re.MULTILINE)


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


@pytest.fixture
def make(shared_desk, agent):
    return lambda files: Vault(shared_desk, agent, files)


@pytest.fixture
def vault(make):
    return make({"Compost.md": COMPOST, "days/May 1.md": DIARY, "Soil.md": "Clay likes compost. Crème brûlée.\n"})


def test_search_ranks_names_first_and_gives_links_that_can_be_read(vault):
    assert vault.found("compost")[0] == "Compost.md"
    assert vault("search", query="thermometers") == (
        "1 note, best first\nCompost.md#Measuring\n  16: Use a long thermometer."
    )
    assert "16\tUse a long thermometer." in vault("read", note="Compost.md#Measuring")
    assert vault.found("CREME") == vault.found("brû*") == vault.found('"likes compost"') == ["Soil.md"]
    assert vault.found("warm #garden") == vault.found("tag:garden/waste") == ["Compost.md"]
    assert vault("search", query='"compost likes"') == "no note matches (3 notes searched)"
    assert vault("search", query="clay granite").startswith("no note has all of the query; 1 with some")


@pytest.mark.parametrize("query", ['clay"', "clay AND (", "text:clay", "-clay", "NEAR(clay", "^clay", "clay\0 *"])
def test_a_query_is_never_the_index_s_own_syntax(vault, query):
    assert re.match(r"\d+ note|no note", vault("search", query=query))


def test_chinese_and_japanese(make):
    vault = make(
        {
            "zh.md": "第一行\n我们用厨余做堆肥，效果很好。",
            "ja.md": "ｺﾝﾎﾟｽﾄはPython製の温度計で測る。",
            "no.md": "一堆。肥料",
        }
    )
    assert vault("search", query="堆肥").endswith("\nzh.md\n  2: 我们用厨余做堆肥，效果很好。")
    assert vault.found("厨") == vault.found("厨余 效果") == ["zh.md"]
    assert vault.found("コンポスト") == vault.found("温度計") == vault.found("python") == ["ja.md"]
    assert vault.found("怎么做堆肥") == ["zh.md"]


def test_tags_and_links_are_parsed_and_code_is_not(vault):
    assert vault("tags") == "2 tags\n#garden/waste (1 note)\n#soil (1 note)"
    assert vault("tags", query="#Garden") == "1 note with #Garden\nCompost.md"
    assert vault("tags", note="may 1") == "1 tag in days/May 1.md\n#soil"
    assert re.findall(r"^  (\d+):", vault("backlinks", note="Compost"), re.MULTILINE) == ["5", "14"]
    assert vault("backlinks", note="Soil").startswith("1 backlink to Soil.md, in 1 note\nCompost.md\n  8: Greens")
    assert "which has no note" in vault("backlinks", note="Nowhere")
    assert vault("backlinks", note="May 1") == "0 backlinks to days/May 1.md"


def test_a_note_or_one_heading(vault, agent):
    assert vault("read", note="black gold, ripe").startswith(
        "Compost.md (lines 1-20)\naliases: Heap, Black gold, ripe\ntags: #garden/waste\n"
        "links: Soil.md, Nowhere (no note)\n1\t---"
    )
    for name in ("Compost#heat", "[[Compost#Heat\\|pile]]", "Compost.md#Heat (lines 10-17)", "Heap#Compost#Heat"):
        assert "(lines 10-17)" in vault("read", note=name)
    assert "(lines 12-12)" in vault("read", note="Compost#^warm")
    assert "Heat, Measuring" in agent.refusal("notes", op="read", note="Compost#Cold")
    assert "Did you mean Compost.md" in agent.refusal("notes", op="read", note="Compst")


def test_a_path_from_the_workspace_names_a_note(shared_desk, agent):
    shared_desk.write({"docs/Plan.md": "# Aim\nouter", "docs/Log.md": "outer", "docs/docs/Log.md": "inner"})
    shared_desk.configure({"notes.vaults": {"here": "docs"}})
    assert agent.call("notes", op="read", note="docs/Plan.md#Aim").endswith("outer")
    assert agent.call("notes", op="read", note="docs/Log.md").endswith("inner")


def test_an_argument_that_narrows_nothing_is_named(vault):
    assert "note: `note` was not used" in vault("search", query="clay", note="Compost")


def test_names_that_several_notes_or_headings_share(make, agent):
    plan = "# One\n## Notes\nfirst\n# Two\n## Notes\nsecond\n"
    vault = make({"a/Plan.md": plan, "b/Plan.md": "b", "b/Log.md": "[[plan]]", "C#.md": "[[a/Plan]]"})
    assert "a/Plan.md, b/Plan.md" in agent.refusal("notes", op="read", note="Plan")
    assert vault("backlinks", note="a/Plan").split("\n")[1::2] == ["C#.md"]
    assert vault("backlinks", note="b/Plan").split("\n")[1::2] == ["b/Log.md"]
    assert "One#Notes, Two#Notes" in agent.refusal("notes", op="read", note="a/Plan#Notes")
    assert "a/Plan.md#Two#Notes" in vault("search", query="second")
    assert vault("read", note="a/Plan.md#Two#Notes").endswith("5\t## Notes\n6\tsecond")
    assert "[[a/Plan]]" in vault("read", note="C#")


def test_logseq(make):
    vault = make(
        {
            "logseq/bak/pages/old.md": "- worms",
            "pages/garden___worms.md": "alias:: Wrigglers, [[red ones]]\ntags:: soil, [[small life]]\n\n- worms eat",
            "journals/2024_05_01.md": "## Day\n\t- fed [[Garden/Worms]]\n- saw #wrigglers #[[wet weather]]\n"
            "- ```\n  [[red ones]]\n  ```",
            "pages/plan.md": "- since [[May 1st, 2024]]",
        }
    )
    assert vault.found("worms") == ["pages/garden___worms.md", "journals/2024_05_01.md"]
    assert re.findall(r"^  (\d+):", vault("backlinks", note="red ones"), re.MULTILINE) == ["2", "3"]
    assert re.findall("#(.*) \\(", vault("tags")) == ["small life", "soil", "wet weather", "wrigglers"]
    assert "pages/plan.md" in vault("backlinks", note="2024_05_01")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(make, save):
    text = COMPOST + "La crème brûlée est très appréciée.\n"
    clean = make({"Compost.md": text})("read", note="Heap")
    assert make({"Compost.md": save(text)})("read", note="Heap") == clean


def test_every_change_shows_at_once(vault):
    for number in range(20):
        vault.write({"new/deep/Note.md": f"word{number:02}"})
        os.utime(vault.folder / "new/deep/Note.md", (0, 0))
        assert vault.found(f"word{number:02}") == ["new/deep/Note.md"]
    (vault.folder / "new").rename(vault.folder / "old")
    assert vault.found("word19") == ["old/deep/Note.md"]
    shutil.rmtree(vault.folder)
    assert "is missing" in vault.agent.refusal("notes", op="tags")
    vault.write({"Again.md": "word19"})
    assert vault.found("word19") == ["Again.md"]
    vault.write({"Again.md": "word20"})
    assert vault.found("word20") == ["Again.md"]


def test_the_path_policy_holds(shared_desk, vault):
    (shared_desk.base / "outside.md").write_text("hush")
    vault.write({"private/Diary.md": "hush #hush [[Soil]]", ".trash/Old.md": "hush"})
    (vault.folder / "out.md").symlink_to(shared_desk.base / "outside.md")
    (vault.folder / "in.md").symlink_to(vault.folder / "private/Diary.md")
    os.mkfifo(vault.folder / "pipe.md")
    assert sorted(vault.found("hush")) == ["in.md", "private/Diary.md"]
    shared_desk.configure(vault.settings | {"mcp.deniedPaths": ["**/private"]})
    assert not vault.found("hush")
    assert "hush" not in vault("tags") + vault("backlinks", note="Soil")
    for name in ("Diary", "../outside.md", str(shared_desk.base / "outside.md"), "out"):
        assert "no note is named" in vault.agent.refusal("notes", op="read", note=name)


def test_what_git_ignores_is_still_a_note(make):
    notes = dict.fromkeys(["diary/Day.md", "tmp/Idea.md", "node_modules/x/README.md"], "zebra")
    vault = make(notes | {f"diary/{n}.png": "" for n in range(2001)} | {".gitignore": "diary/\ntmp/\n"})
    assert sorted(vault.found("zebra")) == ["diary/Day.md", "tmp/Idea.md"]


def test_several_vaults(shared_desk, make, agent):
    work, home = make({"Plan.md": "ship it"}), make({"Plan.md": "ship nothing"})
    shared_desk.configure({"notes.vaults": {"work": str(work.folder), "home": str(home.folder), "gone": "nowhere"}})
    assert sorted(work.found("ship")) == ["home:Plan.md", "work:Plan.md"]
    assert "note: left out: the vault gone is missing" in work("search", query="ship")
    assert work("search", query="ship", vault="home") == "1 note, best first\nhome:Plan.md\n  1: ship nothing"
    assert "ship it" in work("read", note="work:Plan.md")
    assert "work, home" in agent.refusal("notes", op="tags", vault="play")


def test_paging_and_notes_that_cannot_be_indexed(make):
    hostile = {"nested.md": "> " * 20_000 + "[" * 50_000 + "](" * 50_000, "yaml.md": f"---\na: {'[' * 9000}\n---\n"}
    vault = make({f"{n}.md": "same" for n in range(20)} | hostile | {"huge.md": "same " * 300_000})
    first, second = vault("search", query="same"), vault("search", query="same", offset=15)
    assert "1-15 of 20; go on with offset=15" in first and "huge.md (it is over the limit of 1 MB)" in first
    assert len(set(re.findall(r"^\d+\.md", first + second, re.MULTILINE))) == 20


def test_the_index_can_always_be_rebuilt(desk):
    desk.write({"notes/A.md": "apple"})
    desk.configure({"notes.vaults": {"here": "notes"}})
    assert "A.md" in desk.agent().call("notes", op="search", query="apple")
    [index] = desk.state.glob("roots/*/notes.db")
    for damage in (lambda data: data, lambda data: data[:4096] + b"junk" * 50_000):
        desk.agents.pop().close()
        desk.run("stop")
        index.write_bytes(damage(index.read_bytes()))
        (desk.root / "notes/A.md").write_text(word := f"pear{index.stat().st_size}")
        assert "A.md" in desk.agent().call("notes", op="search", query=word)
    assert os.listdir(desk.root / "notes") == ["A.md"]


def test_a_sign_belongs_to_its_name_and_a_comment_holds_no_tags(make):
    hidden = "Written in C. <!-- #draft\n[[Plus]] #later --> #kept"
    vault = make({"Plain.md": hidden, "Plus.md": "First C\n\nthen C++ templates, count++", "Sharp.md": "In C#."})
    assert vault.found("C++") == vault.found('"c++ templates"') == vault.found("count") == ["Plus.md"]
    assert vault.found("C#") == ["Sharp.md"] and "then C++" in vault("search", query="C++")
    assert (vault.found("#draft"), vault.found("#later"), vault.found("#kept")) == ([], [], ["Plain.md"])
