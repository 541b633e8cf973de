from types import SimpleNamespace

import anyio

from mcp_adapter import calls
from pulpie_cli.commands import rate_limit


def test_calls_past_the_rate_wait(monkeypatch):
    clock = [0.0]

    async def sleep(seconds):
        clock[0] += seconds

    async def times():
        queue, began = calls.CallQueue(1, rate_limit.RateLimiter(per_minute=2)), []
        for _ in range(4):
            async with queue.slot():
                began.append(clock[0])
        return began

    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(calls.anyio, "sleep", sleep)
    assert anyio.run(times) == [0, 0, 30, 60]
