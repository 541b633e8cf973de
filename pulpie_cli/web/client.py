"""One URL's reply: from the cache, or from the site in its turn and with retries."""

import random
import threading
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import replace
from http import HTTPStatus

from pulpie_cli.core.errors import ConnectionFailed, FetchFailed, FetchTimeout
from pulpie_cli.web.cache import Cache
from pulpie_cli.web.guard import Guard
from pulpie_cli.web.options import RETRIES, FetchOptions
from pulpie_cli.web.pacing import Host
from pulpie_cli.web.reply import PASSING_STATUSES, Relayed, Reply, Request
from pulpie_cli.web.transport import Transport
from pulpie_cli.web.urls import Target

_FIRST_BACKOFF_SECONDS = 0.3
_LONGEST_BACKOFF_SECONDS = 10.0
_HOSTS_REMEMBERED = 1000


class Client:
    """Safe to share between threads."""

    def __init__(self, options: FetchOptions, guard: Guard) -> None:
        self._options = options
        self._transport = Transport(options, guard)
        self._cache = Cache(options)
        self._hosts: dict[str, Host] = {}
        self._room_for_hosts = _HOSTS_REMEMBERED
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def host(self, target: Target) -> Host:
        name, options = target.host, self._options
        with self._lock:
            if name not in self._hosts:
                if len(self._hosts) >= self._room_for_hosts:
                    self._hosts = {n: host for n, host in self._hosts.items() if not host.is_idle}
                    self._room_for_hosts = len(self._hosts) + _HOSTS_REMEMBERED
                self._hosts[name] = Host(
                    name, connections=options.connections, max_retry_after=options.max_retry_after
                )
            return self._hosts[name]

    def get(self, target: Target, headers: Mapping[str, str], *, revalidate: bool) -> Reply:
        key = self._cache.key(target.url, headers)
        entry = self._cache.get(key)
        if entry and not revalidate and 0 <= entry.age < self._options.cache_ttl:
            return entry.reply
        reply = self.send(Request(target, {**headers, **(entry.conditions if entry else {})}))
        if entry and reply.status == HTTPStatus.NOT_MODIFIED:
            self._cache.confirm(key, entry, reply)
            return replace(entry.reply, is_no_store=reply.is_no_store)
        if reply.status not in PASSING_STATUSES:
            self._cache.put(key, reply)
        return reply

    def send(self, request: Request) -> Reply:
        """Past the cache."""
        backoff, asked = _FIRST_BACKOFF_SECONDS, self._options.retries
        for _ in range(RETRIES if asked is None else asked):
            try:
                reply = self._attempt(request, backoff)
                if reply.status not in PASSING_STATUSES:
                    return reply
            except FetchTimeout:
                # Unasked, a retry would have the user wait longer than --timeout says.
                if asked is None:
                    raise
            except ConnectionFailed:
                pass
            # At random, so that threads that failed together do not return together.
            self._closed.wait(random.uniform(backoff / 2, backoff))
            backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)
        return self._attempt(request, backoff)

    def relay(self, request: Request, *, is_paced: bool) -> Relayed:
        """A browser's request, answered with all that the site said, whatever its status."""
        self._raise_if_closed()
        with self.host(request.target).turn() if is_paced else nullcontext():
            if request.method == "GET":
                # Once only, and with no pause, as the page's time is running.
                with suppress(ConnectionFailed):
                    return self._transport.relay(request)
                self._raise_if_closed()
            return self._transport.relay(request)

    def _attempt(self, request: Request, backoff: float) -> Reply:
        host = self.host(request.target)
        self._raise_if_closed()
        with host.turn():
            reply = self._transport.send(request)
            if reply.status not in PASSING_STATUSES:
                host.speed_up()
            elif reply.retry_after is not None:
                host.slow_down(reply.retry_after, reply.status)
            elif reply.status == HTTPStatus.TOO_MANY_REQUESTS:
                host.slow_down(min(backoff, self._options.max_retry_after), reply.status)
        # Closing cuts a body short, and one with no stated length would look whole.
        self._raise_if_closed()
        return reply

    def _raise_if_closed(self) -> None:
        if self._closed.is_set():
            raise stopped()

    def close(self) -> None:
        self._closed.set()
        with self._lock:
            for host in self._hosts.values():
                host.close(stopped())
        self._transport.close()
        self._cache.close()


def stopped() -> FetchFailed:
    return FetchFailed("Fetching was stopped.", remedy="Run the command again to go on.")
