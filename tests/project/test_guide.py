"""The `console` blocks of the guide and the README, run as written in a copy of the example project."""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.agent import PATIENCE

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/guide/*.md"))]


def exchanges(page):
    """Each command of a page, with the output that is shown for it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", page.read_text())
    return [step.split("\n", 1) for block in blocks for step in re.split(r"(?m)^\$ ", block)[1:]]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_print_what_the_page_shows(desk, page):
    shutil.copytree(
        CHECKOUT / "examples/shop", desk.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__")
    )
    desk.commit("Start")
    assert exchanges(page)
    for command, shown in exchanges(page):
        done = subprocess.run(
            ["bash", "-c", command],
            cwd=desk.root,
            env=desk.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        )
        assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), f"$ {command}\n{done.stdout}"
