from pathlib import Path

import pytest

from tests.support.scenario import play


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("scenarios").glob("*.txt")), ids=lambda path: path.stem
)
def test_scenario(desk, path, request):
    play(path, desk, desk.agent(), update=request.config.getoption("--update"))
