"""One scenario for every grammar, with no language server."""

import tomllib
from pathlib import Path

import pytest

from deskmate.syntax.table import all_languages, language_by_name
from tests.support.answers import read

FILES = tomllib.loads(Path(__file__).with_name("grammars.toml").read_text("utf-8"))


def test_every_grammar_has_a_file():
    grammars = {entry.grammar for entry in all_languages().values()} - {""}
    assert {all_languages()[language_by_name(name)].grammar for name in FILES} == grammars


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", FILES)
def test_outline_search_read_and_edit(yard, name, ending):
    case, agent = FILES[name], yard.agent
    target, lines = f"{name}#{case['target']}", case["text"].splitlines()
    first, last = map(int, case["lines"].split("-"))
    yard.write({name: case["text"].replace("\n", ending)})
    original = yard[name]

    assert agent.call("read", targets=[name], outline=True).partition("\n")[2] + "\n" == case["outline"]
    assert f"\n{target}  " in agent.call("search", pattern=case["target"][-3:], mode="symbol")
    header, shown = read(agent, target)
    assert header.startswith(f"{name}:{first}-{last} ") and shown == lines[first - 1 : last]

    yard.edit({"target": target, "rev": yard.rev(target), "new": "\n".join(shown)})
    assert yard[name] == original

    if "breaks" in case:
        old, new = case["breaks"]
        line = next(number for number, text in enumerate(lines, 1) if old in text)
        answer = yard.edit({"target": target, "old": old, "new": new})
        assert f"1 new error\n{name}:{line} syntax error: " in answer
        assert "no new errors" in yard.edit({"target": name, "old": new, "new": old})

    assert "no new errors" in yard.edit({"target": target, "delete": True})
    left = [line for line in yard.text(name).splitlines() if line]
    assert left == [line for line in lines[: first - 1] + lines[last:] if line]
