"""`gather` over more work than should be under way at once."""

import asyncio

import pytest

from deskmate.base.tasks import gather


def test_thousands_of_steps_run_some_hundreds_at_a_time_and_a_failure_ends_them():
    running, most = set(), 0

    async def step(number, failing=None):
        nonlocal most
        running.add(number)
        most = max(most, len(running))
        try:
            await asyncio.sleep(0.01)
            return 1 / 0 if number == failing else number
        finally:
            running.remove(number)

    assert asyncio.run(gather(map(step, range(3000)))) == list(range(3000))
    assert most <= 400
    with pytest.raises(ZeroDivisionError):
        asyncio.run(gather(step(number, 5) for number in range(3000)))
    assert not running
