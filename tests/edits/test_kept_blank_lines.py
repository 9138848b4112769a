"""After YAML's `|+`, blank lines are part of the value."""

import pytest
import yaml

TEXT = "a: |+\n  one\n\nb: 1\n\nc: 2\n\nd:\n  e: >+\n    two\n\n\nf: 3\n"


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent("--allow", "edit")


@pytest.mark.parametrize("keys", ["a", "b", "bc", "d", "f", "bcd", "df"])
def test_deleting_keys_leaves_the_other_values(shared_desk, agent, keys):
    shared_desk.write({"data.yaml": TEXT})
    agent.call("edit", edits=[{"target": f"data.yaml#{key}", "delete": True} for key in keys])
    wanted = {key: value for key, value in yaml.safe_load(TEXT).items() if key not in keys}
    assert yaml.safe_load((shared_desk.root / "data.yaml").read_text()) == wanted


@pytest.mark.parametrize(("key", "side"), [("a", "after"), ("b", "before"), ("d", "after")])
def test_inserting_a_key_leaves_the_other_values(shared_desk, agent, key, side):
    shared_desk.write({"data.yaml": TEXT})
    agent.call("edit", edits=[{"target": f"data.yaml#{key}", "new": "z: 9", "insert": side}])
    assert yaml.safe_load((shared_desk.root / "data.yaml").read_text()) == yaml.safe_load(TEXT) | {"z": 9}
