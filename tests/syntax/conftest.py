import pytest

from tests.edits.conftest import Yard
from tests.support.desk import Desk
from tests.support.servers import NO_SERVERS


@pytest.fixture(scope="package")
def _one_yard():
    with Desk() as desk:
        desk.configure(NO_SERVERS)
        yield Yard(desk, desk.agent("--allow", "edit"))


@pytest.fixture
def yard(_one_yard):
    """An empty repository in which every language server is turned off."""
    _one_yard.clear()
    return _one_yard
