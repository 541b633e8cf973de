"""How often a server's callers may call."""

import time
from collections import OrderedDict

_MINUTE = 60
_MOST_CALLERS = 10_000


class Rate:
    """Each caller may spend a minute's allowance at once, and regains it evenly."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._left: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str = "") -> float:
        """0 if the call may go ahead; else the seconds until one may."""
        now, most = time.monotonic(), self.per_minute
        left, then = self._left.pop(caller, (most, now))
        left = min(most, left + (now - then) * most / _MINUTE)
        self._left[caller] = (left - 1 if left >= 1 else left, now)
        if len(self._left) > _MOST_CALLERS:
            self._left.popitem(last=False)
        return max(0, (1 - left) * _MINUTE / most)
