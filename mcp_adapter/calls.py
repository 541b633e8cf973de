"""One call of a tool: its arguments checked, its work on a thread, and any failure as one line."""

import functools
import inspect
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult, TextContent
from pydantic import ValidationError

from mcp_adapter.replies import clipped
from pulpie_cli.commands.rate_limit import RateLimiter
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.pipeline.isolation import Isolation
from pulpie_cli.text.strings import one_line, strip_controls


class ToolServer(MCPServer[Any]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tools = {tool.name: tool for tool in await self.list_tools()}
        if name not in tools:
            # The specification makes this an error of the protocol; the SDK would blame the tool.
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {clipped(name)}")
        tool = tools[name]
        taken = tool.input_schema["properties"]
        # Agents often give null for what they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        unknown = _listed(key for key in given if key not in taken)
        remedy = f"{name} takes {_listed(taken)}."
        # Some clients add arguments of their own, but a misspelt dry_run must remove nothing.
        if unknown and tool.annotations and tool.annotations.destructive_hint:
            return _failure(BadInput(f"There is no argument {unknown}.", remedy=remedy))
        try:
            result = await super().call_tool(name, given, context)
        except ToolError as error:
            return _failure(_explained(error.__cause__, remedy))
        if unknown and isinstance(result, CallToolResult):
            result.content.append(_text(f"Ignored: {unknown}. {remedy}"))
        return result


class Turns:
    """A call that is past a limit waits, since an agent would only send a refused one again."""

    def __init__(self, at_once: int, rate: RateLimiter | None) -> None:
        self._places = anyio.Semaphore(at_once)
        self._rate = rate

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        async with self._places:
            while self._rate and (seconds := self._rate.spend()):
                await anyio.sleep(seconds)
            yield


def as_tool(method: Callable[..., Any], isolation: Isolation, turns: Turns) -> Callable[..., Any]:
    """A call keeps its turn until its work ends, though its client may have left before."""

    @functools.wraps(method)
    async def call(**arguments: Any) -> str:
        async with turns.take():
            with isolation.applied():
                if inspect.iscoroutinefunction(method):
                    return strip_controls(await method(**arguments))
                work = functools.partial(method, **arguments)
                return strip_controls(await anyio.to_thread.run_sync(work))

    return call


def _explained(error: Any, remedy: str) -> PulpieError:
    if isinstance(error, ValidationError):
        faults = (f"{each['loc'][0]}: {each['msg'].lower()}" for each in error.errors())
        return BadInput(f"{'; '.join(faults)}.", remedy=remedy)
    return error if isinstance(error, PulpieError) else internal_error(error, "this call")


def _failure(error: PulpieError) -> CallToolResult:
    told = _text(f"{clipped(error.cause)} {clipped(error.remedy)}")
    return CallToolResult(content=[told], is_error=True)


def _text(line: str) -> TextContent:
    return TextContent(type="text", text=one_line(line))


def _listed(names: Iterable[str]) -> str:
    return clipped(", ".join(names))
