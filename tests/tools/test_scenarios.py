import shutil
from pathlib import Path

import pytest

from tests.support.scenario import play


@pytest.fixture
def emptied_desk(shared_desk):
    """All scenarios share one server, so a new one costs only its calls."""
    for path in shared_desk.root.iterdir():
        if path.is_file():
            path.unlink()
        elif path.name != ".git":
            shutil.rmtree(path)
    return shared_desk


@pytest.fixture(scope="module")
def agent(shared_desk):
    return shared_desk.agent()


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("scenarios").glob("*.txt")), ids=lambda path: path.stem
)
def test_scenario(emptied_desk, agent, path, request):
    play(path, emptied_desk, agent, update=request.config.getoption("--update"))
