"""Run one tool call: check its arguments, work on a thread, and report any failure in one line."""

import functools
import inspect
import threading
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

import anyio
import anyio.to_thread
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.shared.exceptions import MCPError
from mcp.types import INVALID_PARAMS, CallToolResult, InputRequiredResult, TextContent
from pydantic import ValidationError

from mcp_adapter.replies import truncate
from mcp_adapter.tools import Tools
from pulpie_cli.commands.rate_limit import RateLimiter
from pulpie_cli.core.errors import BadInput, PulpieError, internal_error
from pulpie_cli.sources.crawl.crawler import Progress
from pulpie_cli.text.strings import one_line, strip_controls

_PROGRESS_SECONDS = 0.2


class ToolServer(MCPServer[Any]):
    """An MCP server that forgives stray arguments, and explains each error."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        tools = {tool.name: tool for tool in await self.list_tools()}
        if name not in tools:
            # The specification makes this an error of the protocol; the SDK would blame the tool.
            raise MCPError(INVALID_PARAMS, f"Unknown tool: {truncate(name)}")
        tool = tools[name]
        accepted = tool.input_schema["properties"]
        # Agents often give null for what they mean to leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        unknown = _join_names(key for key in given if key not in accepted)
        remedy = f"{name} takes {_join_names(accepted)}."
        # Some clients add arguments of their own, but a misspelt dry_run must remove nothing.
        if unknown and tool.annotations and tool.annotations.destructive_hint:
            return _error_result(BadInput(f"There is no argument {unknown}.", remedy=remedy))
        try:
            result = await super().call_tool(name, given, context)
        except ToolError as error:
            return _error_result(_as_pulpie_error(error.__cause__, remedy))
        if unknown and isinstance(result, CallToolResult):
            result.content.append(_text_content(f"Ignored: {unknown}. {remedy}"))
        return result


class CallQueue:
    """Makes a call that is past a limit wait, since an agent would only resend a refused one."""

    def __init__(self, max_concurrent: int, rate_limiter: RateLimiter | None) -> None:
        self._slots = anyio.Semaphore(max_concurrent)
        self._rate_limiter = rate_limiter

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._slots:
            while self._rate_limiter and (seconds := self._rate_limiter.spend()):
                await anyio.sleep(seconds)
            yield


def make_handler(tools: Tools, name: str, queue: CallQueue) -> Callable[..., Any]:
    """Wrap the method `name` of `tools` for the SDK, which reads the wrapper's signature.

    A call keeps its slot until its work has ended, even if its client has left.
    """
    method = getattr(tools, name)

    @functools.wraps(method)
    async def handle(context: Context[Any, Any], **arguments: Any) -> str:
        def work(progress: Progress, cancel: threading.Event) -> str:
            own_tools = replace(tools, progress=progress, cancel=cancel)
            return strip_controls(getattr(own_tools, name)(**arguments))

        async with queue.slot():
            return await _run_on_thread(context, work)

    signature = inspect.signature(method)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    parameters = [*signature.parameters.values(), context]
    handle.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    handle.__annotations__ = {**method.__annotations__, "context": Context}
    return handle


async def _run_on_thread(
    context: Context[Any, Any], work: Callable[[Progress, threading.Event], str]
) -> str:
    """Run `work(progress, cancel)`. If the client cancels, set `cancel` and wait for the work."""
    cancel = threading.Event()
    latest = sent = (0, 0)
    quiet_until = anyio.current_time()

    def progress(done: int, total: int) -> None:
        nonlocal latest
        latest = done, total

    async def send_progress() -> None:
        nonlocal sent, quiet_until
        try:
            while True:
                await anyio.sleep(_PROGRESS_SECONDS)
                # The protocol wants progress to rise with each notification.
                if latest[0] > sent[0]:
                    sent, quiet_until = latest, anyio.current_time() + _PROGRESS_SECONDS
                    await context.report_progress(*sent)
        finally:
            cancel.set()

    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(send_progress)
            reply = await anyio.to_thread.run_sync(work, progress, cancel)
            tasks.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    # The TypeScript client takes progress that it reads together with the reply for an error.
    await anyio.sleep_until(quiet_until)
    return reply


def _as_pulpie_error(error: Any, remedy: str) -> PulpieError:
    if isinstance(error, ValidationError):
        faults = (f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors())
        return BadInput(f"{'; '.join(faults)}.", remedy=remedy)
    return error if isinstance(error, PulpieError) else internal_error(error, "this call")


def _error_result(error: PulpieError) -> CallToolResult:
    message = _text_content(f"{truncate(error.cause)} {truncate(error.remedy)}")
    return CallToolResult(content=[message], is_error=True)


def _text_content(line: str) -> TextContent:
    return TextContent(type="text", text=one_line(line))


def _join_names(names: Iterable[str]) -> str:
    return truncate(", ".join(names))
