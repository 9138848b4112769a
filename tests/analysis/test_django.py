import os
import re
import signal

import pytest

CACHED_PROPERTY = "django.utils.functional.cached_property"


@pytest.fixture(scope="module")
def agent(django):
    return django.agent()


def test_the_very_first_call_gives_every_place_within_budget(agent):
    answer = agent.call("usages", target=CACHED_PROPERTY)
    assert answer.startswith("356 confirmed, 0 unconfirmed")
    assert len(answer) <= 8000
    assert sum(len(numbers.split()) for numbers in re.findall(r"(?m)^django/\S+: (.*)$", answer)) == 356


def test_calls_that_the_server_cannot_resolve_are_unconfirmed(agent):
    answer = agent.call("usages", target="QuerySet.filter")
    assert 85 <= int(re.match(r"\d+ confirmed, (\d+) unconfirmed", answer)[1]) <= 105
    assert "return queryset.filter(q_object)" in answer.partition("\nunconfirmed")[2]
    assert "@register.filter" not in answer


def test_a_call_through_an_alias_is_found(agent):
    assert "273: in slugify: return _slugify(value)" in agent.call("usages", target="django.utils.text.slugify")


def test_subtypes_include_indirect_ones(agent):
    answer = agent.call("usages", target="django.db.models.base.Model", kind="subtypes")
    assert {"LogEntry", "AbstractUser", "User", "Session"} <= set(re.findall(r"class (\w+)\(", answer))


def test_overrides_count_from_either_end(agent):
    for target in ("Field.get_prep_value", "CharField.get_prep_value"):
        assert agent.call("usages", target=target).startswith("48 confirmed")


def test_pages_of_a_search_add_up_to_the_total(agent):
    seen, offset = [], 0
    while offset is not None:
        answer = agent.call("search", pattern="import ", glob="*.py", offset=offset)
        assert len(answer) <= 8000
        seen += [
            (path, n) for path, numbers in re.findall(r"(?m)^(django/\S+): (.*)$", answer) for n in numbers.split()
        ]
        seen += re.findall(r"(?m)^  (\d+): (.*)", answer)
        offset = int(more[1]) if (more := re.search(r"offset=(\d+)", answer)) else None
    assert len(seen) == int(answer.split()[0]) > 3000


def test_a_killed_language_server_never_gives_an_empty_answer(django, agent):
    for _ in range(2):
        agent.call("inspect", target=CACHED_PROPERTY)
        os.kill(next(s["pid"] for s in django.status()["languageServers"] if s["id"] == "ty"), signal.SIGKILL)
        assert agent.call("usages", target=CACHED_PROPERTY).startswith("356 confirmed")
