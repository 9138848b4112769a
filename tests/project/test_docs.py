"""The docs agree with the code, and with each other."""

import json
import re
import runpy
from pathlib import Path

import jsonschema
import pyjson5
import pytest

CHECKOUT = Path(__file__).parents[2]
GENERATED = runpy.run_path(str(CHECKOUT / "scripts/generate.py"))["OUTPUTS"]
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("path", GENERATED)
def test_a_generated_file_is_current(path):
    assert (CHECKOUT / path).read_text() == GENERATED[path](), "run scripts/generate.py"


def test_the_schema_takes_the_example_and_refuses_a_wrong_type():
    schema = json.loads((CHECKOUT / "src/deskmate/settings/settings.schema.json").read_text())
    example = re.search(r"(?s)```jsonc?\n(.*?)```", (CHECKOUT / "docs/reference/settings.md").read_text())[1]
    jsonschema.validate(pyjson5.loads(example), schema)
    for wrong in ({"mcp.timeout": "soon"}, {"mcp": {"timeout": "soon"}}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)


def test_links_lead_somewhere_and_the_readme_names_every_page():
    broken = []
    for page in PAGES:
        text = re.sub(r"`[^`\n]*`", "", prose(page))
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
    readme = (CHECKOUT / "README.md").read_text()
    names = [page.relative_to(CHECKOUT).as_posix() for page in CHECKOUT.glob("docs/**/*.md")]
    assert [name for name in names if f"({name})" not in readme] == []


def test_the_code_names_only_pages_that_exist():
    sources = [*CHECKOUT.glob("src/**/*.py"), *CHECKOUT.glob("editors/*/src/*.ts"), *CHECKOUT.glob("editors/*/*.md")]
    named = {name for source in sources for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text())}
    assert [name for name in named if not (CHECKOUT / name).exists()] == []


def test_the_manual_stays_short():
    assert sum(page.stat().st_size for page in [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md")]) <= 145_000
