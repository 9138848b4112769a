"""What can be checked here about the systems that the tests are not running on."""

import subprocess
from pathlib import Path

import yaml

from tests.support.programs import need

CHECKOUT = Path(__file__).parents[2]
WORKFLOW = CHECKOUT / ".github" / "workflows" / "test.yml"


def test_the_workflow_is_valid_and_covers_the_three_systems():
    done = subprocess.run([need("actionlint"), WORKFLOW], cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    jobs = yaml.safe_load(WORKFLOW.read_bytes())["jobs"]
    systems = [jobs["linux"]["runs-on"], *jobs["others"]["strategy"]["matrix"]["system"]]
    assert [system.partition("-")[0] for system in systems] == ["ubuntu", "macos", "windows"]
