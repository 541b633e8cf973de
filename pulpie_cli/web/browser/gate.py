"""Chromium's only way out: a proxy that refuses all but the WebSockets of its pages."""

import asyncio
import socket
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress

from pulpie_cli.core.errors import PulpieError
from pulpie_cli.web.browser.network import in_background
from pulpie_cli.web.urls import Target, parse_url

_CHUNK_BYTES = 64 * 1024
_FAULTS = (OSError, EOFError, ValueError, asyncio.LimitOverrunError, PulpieError)


class Gate:
    """`connect` opens a guarded connection. None carries more than `most_bytes` each way."""

    def __init__(self, connect: Callable[[Target], socket.socket], most_bytes: float) -> None:
        self._connect = connect
        self._most_bytes = most_bytes
        self._announced: Counter[tuple[str, int]] = Counter()

    async def open(self) -> asyncio.Server:
        return await asyncio.start_server(self._serve, "127.0.0.1", 0)

    def announce(self, target: Target) -> None:
        """Let one connection through."""
        self._announced[target.host, target.port] += 1

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio would log a cancelled connection as an error.
        with closing(writer), suppress(*_FAULTS, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            method, address, _ = head.decode("latin-1").split(" ", 2)
            if method != "CONNECT" or not self._admits(target := parse_url(f"http://{address}")):
                writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
                return
            connected = await in_background(self._connect, target)
            far_reader, far_writer = await asyncio.open_connection(sock=connected)
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))

    def _admits(self, target: Target) -> bool:
        place = target.host, target.port
        if not self._announced[place]:
            return False
        self._announced[place] -= 1
        return True

    async def _copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        copied = 0
        with closing(writer), suppress(OSError):
            while copied <= self._most_bytes and (chunk := await reader.read(_CHUNK_BYTES)):
                copied += len(chunk)
                writer.write(chunk)
                await writer.drain()
