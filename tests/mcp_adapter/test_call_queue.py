"""The rate limit on tool calls."""

from types import SimpleNamespace

import anyio

from mcp_adapter import jobs
from pulpie_cli.commands import rate_limit


def test_calls_over_the_rate_limit_wait(monkeypatch):
    clock = [0.0]

    async def sleep(seconds):
        clock[0] += seconds

    async def start_times():
        queue, started = jobs.CallQueue(1, rate_limit.RateLimiter(per_minute=2)), []
        for _ in range(4):
            async with queue.slot():
                started.append(clock[0])
        return started

    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    monkeypatch.setattr(jobs.anyio, "sleep", sleep)
    assert anyio.run(start_times) == [0, 0, 30, 60]
