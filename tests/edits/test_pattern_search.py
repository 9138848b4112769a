"""`search mode=structure`, which shares its matches with a rewrite."""

import re

import pytest


def search(yard, pattern, **arguments):
    return yard.agent.call("search", mode="structure", pattern=pattern, **arguments)


def test_search_lists_matches_in_each_language_with_their_symbols(yard):
    yard.write(
        {
            "a.py": "def go():\n    retry(fetch,\n          times=3)\n    retry(fetch)  # retry(f, times=3)\n",
            "b.ts": "retry(fetch, times=4)\n",
            "README.md": "retry(fetch, times=3)\n",
            "private/c.py": "retry(fetch, times=5)\n",
        }
    )
    answer = search(yard, "retry($F, times=$N)")
    assert answer.startswith("2 matches in 2 files")
    assert re.search(r"2\b.*\bgo\b.*retry\(fetch, times=3\)", answer)
    assert search(yard, "retry($F, times=$N)", glob="*.ts").startswith("1 match in 1 file")
    assert search(yard, "never($F)").startswith("0 matches")
    assert "not searched" in search(yard, "def $F(): $$$")


@pytest.mark.parametrize("pattern", ["retry($F", "$A +", "def (", "$A", "a()\nb()"])
def test_a_pattern_that_does_not_parse_is_an_error(yard, pattern):
    yard.write({"a.py": "retry(1)\n", "run.sh": "ls\n", "README.md": "Text\n", "ci.yml": "a: 1\n"})
    assert "pattern" in yard.refused("search", mode="structure", pattern=pattern)
    assert "pattern" in yard.refused("refactor", target=".", pattern=pattern, rewrite="x")


def test_a_masked_secret_matches_no_guess(yard):
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0hJ5lRx"
    yard.write({"a.py": f'login("{token}", "{token}")\n'})
    assert search(yard, f'login("{token}", $B)').startswith("0 matches")
    assert search(yard, "login($A, $A)").startswith("0 matches")
    assert token not in search(yard, "login($A, $B)")
    assert token not in yard.refactor("a.py", pattern="login($A, $B)", rewrite="enter($A, $B)")
    assert yard.text("a.py") == f'enter("{token}", "{token}")\n'
