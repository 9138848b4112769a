import asyncio
from types import SimpleNamespace

import pytest

from deskmate.base.errors import TimedOut
from deskmate.settings.model import Mcp
from deskmate.sync.gate import Gate


@pytest.mark.parametrize("changes", [False, True])
def test_a_call_behind_one_that_never_leaves_times_out_and_the_gate_goes_on(changes):
    gate = Gate(SimpleNamespace(current=SimpleNamespace(mcp=Mcp(timeout=5, read_timeout=5))))

    async def enter():
        async with gate.changing() if changes else gate.asking(can_restart=True):
            return True

    async def scene():
        async with gate.changing(), gate.writing():
            with pytest.raises(TimedOut, match="another call"):
                await enter()
        async with gate.changing(), gate.writing():
            pass
        return await enter()

    assert asyncio.run(scene())
