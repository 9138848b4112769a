import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.support")

from tests.support.corpus import unpack_django  # noqa: E402
from tests.support.desk import Desk  # noqa: E402
from tests.support.systems import skip_at_missing_calls  # noqa: E402

skip_at_missing_calls()
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the answers in scenario files")


@pytest.fixture
def desk():
    """A new, empty repository. Its server costs a second or two, so prefer `shared_desk` where that will do."""
    with Desk() as desk:
        yield desk


@pytest.fixture(scope="module")
def shared_desk():
    """One repository, and so one server, for all the tests of a module."""
    with Desk() as desk:
        yield desk


@pytest.fixture(scope="module")
def django():
    with Desk() as desk:
        unpack_django(desk.root)
        desk.commit("Django 5.2.7")
        yield desk
