"""Limit how often the clients of a server may call it."""

import time
from collections import OrderedDict

_SECONDS_PER_MINUTE = 60
_MAX_CALLERS = 10_000


class RateLimiter:
    """A token bucket for each caller, which holds a minute's worth of calls."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str = "") -> float:
        """Take a token and return 0, or else return the seconds until there is one."""
        now, capacity = time.monotonic(), self.per_minute
        tokens, updated = self._buckets.pop(caller, (capacity, now))
        tokens = min(capacity, tokens + (now - updated) * capacity / _SECONDS_PER_MINUTE)
        self._buckets[caller] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > _MAX_CALLERS:
            self._buckets.popitem(last=False)
        return max(0, (1 - tokens) * _SECONDS_PER_MINUTE / capacity)
