import pytest

from tests.review.agents import named_agent
from tests.review.link import BarePlugin
from tests.support.desk import eventually


@pytest.fixture(scope="module")
def ann(shared_desk):
    return named_agent(shared_desk, "ann")


@pytest.fixture(scope="module")
def bob(shared_desk):
    return named_agent(shared_desk, "bob")


@pytest.fixture
def plugin(shared_desk, ann, bob):
    """Nothing is left to review, or to tell, afterwards."""
    with BarePlugin(shared_desk) as plugin:
        yield plugin
        shared_desk.configure()
        ann.call("context")
        if plugin.process.poll() is None:
            plugin.reload_all()
            plugin.decide("accept")
    eventually(lambda: "none attached" in bob.call("context"))
