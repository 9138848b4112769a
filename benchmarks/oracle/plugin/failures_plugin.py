"""A pytest plugin that writes to ORACLE_FAILURES the test files that ran, and the tests and files that failed.

With ORACLE_SKIP it leaves out the tests which that file lists, and the rest of a file after its first failure.
"""

import json
import os
from pathlib import Path

import pytest

skip = os.environ.get("ORACLE_SKIP")
skipped = set(json.loads(Path(skip).read_text())) if skip else set()
tests, failed, failed_files = set(), set(), set()


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if item.nodeid.partition("[")[0] not in skipped]
    tests.update(item.nodeid.partition("[")[0] for item in items)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if skip and item.nodeid.partition("::")[0] in failed_files:
        pytest.skip()


def pytest_runtest_logreport(report):
    if report.failed and report.nodeid not in skipped:
        failed.add(report.nodeid.partition("[")[0])
        failed_files.add(report.nodeid.partition("::")[0])


pytest_collectreport = pytest_runtest_logreport


def pytest_sessionfinish():
    Path(os.environ["ORACLE_FAILURES"]).write_text(json.dumps({"tests": sorted(tests), "failed": sorted(failed)}))
